//! A folder that holds one window's recovery scene.
//!
//! Whoever holds the lock in it may write or remove it. The system frees that lock however the
//! process ends, so a slot that can be locked was left behind.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::data::Progress;
use crate::io::write_atomically;
use crate::scene::JobError;
use crate::scene::file::{self, Saving};

const SCENE: &str = "recovery.nearwalk";
const SUMMARY: &str = "summary.json";
const LOCK: &str = "lock";

/// What is known of a recovery scene without opening it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// The scene file that the work belongs to, if it was ever saved.
    pub scene_file: Option<PathBuf>,
    /// The layers' names.
    pub layers: Vec<String>,
    /// As the Edit menu names it.
    pub last_edit: Option<String>,
}

impl Summary {
    /// Of the recovery scene at `scene`. A summary that cannot be read must not hide the work, so
    /// that is empty.
    pub(super) fn beside(scene: &Path) -> Self {
        let text = fs::read(scene.with_file_name(SUMMARY)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }
}

/// Dropping it leaves its files for the next window.
pub(super) struct Slot {
    folder: PathBuf,
    lock: File,
}

impl Slot {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let mut private = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        private.recursive(true).create(parent)?;
        Self::lock(
            tempfile::Builder::new()
                .prefix("window-")
                .tempdir_in(parent)?
                .keep(),
        )
    }

    /// `None` if a running window has it.
    pub fn claim(folder: &Path) -> Option<Self> {
        // A new slot has neither file until its own window has locked it.
        let is_in_use = [SUMMARY, SCENE]
            .iter()
            .any(|name| folder.join(name).exists());
        is_in_use.then(|| Self::lock(folder.to_owned()).ok())?
    }

    fn lock(folder: PathBuf) -> io::Result<Self> {
        let lock = OpenOptions::new()
            .create(true)
            .write(true)
            .truncate(false)
            .open(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    /// The slot in `parent` whose scene this is, by whatever path it was reached.
    pub fn folder_of(scene: &Path, parent: &Path) -> Option<PathBuf> {
        let scene = scene
            .canonicalize()
            .ok()
            .filter(|scene| scene.ends_with(SCENE))?;
        let folder = scene.parent()?;
        (folder.parent()? == parent.canonicalize().ok()?).then(|| folder.to_owned())
    }

    pub fn scene(&self) -> PathBuf {
        self.folder.join(SCENE)
    }

    pub fn write(
        &self,
        summary: &Summary,
        saving: &Saving,
        progress: &Progress,
    ) -> Result<(), JobError> {
        write_atomically(&self.folder.join(SUMMARY), |file| {
            Ok(serde_json::to_writer_pretty(file, summary)?)
        })?;
        file::write(&self.scene(), saving, progress)
    }

    /// With it go the unfinished files of a window that was killed while writing.
    pub fn remove(self) -> io::Result<()> {
        // These go before the lock, or another window could claim what is left.
        _ = fs::remove_file(self.scene());
        _ = fs::remove_file(self.folder.join(SUMMARY));
        fs::remove_dir_all(&self.folder)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is starting has a copy of the handle.
        _ = self.lock.unlock();
    }
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
