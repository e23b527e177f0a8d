//! Recovery scenes: unsaved work is kept on disk, so that it outlives a window that is killed or
//! fails.
//!
//! [`Recovery`] watches a workspace from outside. A recovery scene is an ordinary scene file, and
//! opening it restores it.

mod autosave;
mod slot;

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use autosave::Work;
pub use autosave::{Autosave, Outcome};
pub use slot::Summary;
use slot::{Slot, modified};

use crate::scene::file::Saving;
use crate::scene::history::Snapshot;
use crate::scene::model::file_name;
use crate::scene::{Notice, Workspace};

/// Work that an earlier window left behind. No other window offers it while this exists.
pub struct Offer {
    pub summary: Summary,
    pub written: SystemTime,
    slot: Slot,
}

impl Offer {
    /// The recovery scene. Opening it restores the work.
    pub fn path(&self) -> PathBuf {
        self.slot.scene()
    }

    pub fn discard(self) -> std::io::Result<()> {
        self.slot.remove()
    }

    fn claim(folder: &Path) -> Option<Self> {
        let slot = Slot::claim(folder)?;
        match slot.scene().metadata().and_then(|scene| scene.modified()) {
            Ok(written) => {
                return Some(Self {
                    summary: Summary::beside(&slot.scene()),
                    written,
                    slot,
                });
            }
            // Its window ended before the first write did.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => _ = slot.remove(),
            Err(_) => {}
        }
        None
    }
}

/// Tells one unsaved state from another. The camera and the selection are not worth a write of
/// their own.
#[derive(PartialEq)]
struct Version {
    revision: u64,
    /// A layout is one edit from start to rest, but its end is worth keeping.
    running_layouts: usize,
    scene_file: Option<PathBuf>,
}

/// One window's recovery scene. Dropping it writes what is still waiting, and leaves the scene for
/// the next window.
pub struct Recovery {
    /// The latest first.
    pub offers: Vec<Offer>,
    folder: PathBuf,
    autosave: Autosave,
    /// What the autosave was last given.
    kept: Option<Version>,
    /// The workspace's scene file when it was last looked at.
    scene_file: Option<PathBuf>,
}

impl Recovery {
    /// Where this user's recovery scenes are kept.
    pub fn user_folder() -> Option<PathBuf> {
        Some(
            dirs::state_dir()
                .or_else(dirs::data_local_dir)?
                .join("nearwalk")
                .join("recovery"),
        )
    }

    /// All windows share `folder`. `report` is called from another thread when a write fails.
    pub fn new(folder: PathBuf, report: impl Fn(Notice) + Send + 'static) -> Self {
        let autosave = Autosave::start(folder.clone(), report);
        let mut recovery = Self {
            offers: Vec::new(),
            folder,
            autosave,
            kept: None,
            scene_file: None,
        };
        recovery.find_offers();
        recovery
    }

    pub fn autosave(&self) -> &Autosave {
        &self.autosave
    }

    pub fn find_offers(&mut self) {
        self.offers.clear();
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        self.offers
            .extend(entries.filter_map(|entry| Offer::claim(&entry.path())));
        self.offers.sort_by_key(|offer| Reverse(offer.written));
    }

    /// Call it after the workspace may have changed. It never waits for a write.
    pub fn follow(&mut self, workspace: &mut Workspace) {
        if self.scene_file != workspace.document.path {
            self.take_over_if_restored(workspace);
            self.scene_file.clone_from(&workspace.document.path);
        }
        if !workspace.has_unsaved_work() || workspace.document.is_closed {
            if self.kept.take().is_some() {
                self.autosave.replace_slot(None);
            }
            return;
        }
        let version = Some(Version {
            revision: workspace.history.revision(),
            running_layouts: workspace
                .history
                .present()
                .layers
                .iter()
                .filter(|kept| kept.is_moving)
                .count(),
            scene_file: self.scene_file.clone(),
        });
        if self.kept != version {
            self.kept = version;
            self.autosave.keep(work_of(workspace));
        }
    }

    /// A recovery scene that has been opened becomes this window's own, so the work is on disk at
    /// every moment.
    fn take_over_if_restored(&mut self, workspace: &mut Workspace) {
        let Some(scene) = workspace.document.path.clone() else {
            return;
        };
        let Some(folder) = Slot::folder_of(&scene, &self.folder) else {
            return;
        };
        let scene = scene.canonicalize().unwrap_or(scene);
        let mut scene_file = Summary::beside(&scene).scene_file;
        if let Some(newer) = scene_file.take_if(|file| modified(file) > modified(&scene)) {
            let text = format!(
                "{} has been saved since, so Save will ask for a name.",
                file_name(&newer)
            );
            workspace
                .notices
                .post(Notice::note("Restored as a new scene", text));
        }
        workspace.mark_restored(scene_file);
        self.offers.clear();
        self.autosave.replace_slot(Slot::claim(&folder));
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        self.autosave.stop();
    }
}

fn work_of(workspace: &Workspace) -> Work {
    // The next window may start in another folder, and JSON can only hold Unicode.
    let scene_file = workspace
        .document
        .path
        .as_ref()
        .and_then(|path| std::path::absolute(path).ok());
    let summary = Summary {
        scene_file: scene_file.filter(|path| path.to_str().is_some()),
        layers: workspace
            .scene
            .layers
            .iter()
            .map(|layer| layer.name.clone())
            .collect(),
        last_edit: workspace.history.to_undo().map(str::to_owned),
    };
    Work {
        summary,
        saving: Saving {
            snapshot: Snapshot::of(workspace),
            state: workspace.state(),
        },
    }
}
