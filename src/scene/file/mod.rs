//! Scene files: a zip archive of a JSON manifest and NPY arrays, as `docs/scenes.md` describes.
//!
//! The types here and in the files beside it are that format. Every scene ever saved must still
//! open, so a new field needs a default, and anything that an older release would misread needs a
//! new [`VERSION`].

mod archive;
mod columns;
mod dataset;
mod document;
mod frame;
mod headless;
mod las;
mod layer;
mod migrate;
mod opening;
mod packed;
mod plain;
pub mod recovery;
mod source;
mod tools;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use archive::{Reader, Writer};
pub use document::{Document, DocumentStep, Leaving, is_scene};
pub use headless::{FromScene, read_active_layer, read_scene};
use layer::LayerRecord;
pub use opening::Missing;
use opening::Opening;
pub use packed::{pack, unpack};
use plain::{CameraRecord, IdRecord, PlainRecord, RegionRecord, SettingsRecord};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tools::SetupRecord;

use super::error::JobError;
use super::{Assignment, LayerId, Workspace};
use crate::data::{NONE, Progress};
use crate::io;
use crate::scene::history::Snapshot;

/// Without the dot.
pub const SCENE_EXTENSION: &str = "nearwalk";
const FORMAT: &str = "nearwalk scene";
const VERSION: u64 = 2;

/// The part of the manifest that every version has.
#[derive(Clone, Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    /// The release that wrote it.
    writer: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct Manifest {
    #[serde(flatten)]
    header: Header,
    layers: Vec<LayerRecord>,
    active: Option<IdRecord>,
    /// Above that of any layer that the scene speaks of, though it may be gone.
    unused_id: IdRecord,
    state: StateRecord,
    links: Option<LinksRecord>,
    region: RegionRecord,
}

/// What is saved with a scene, but never undone.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct StateRecord {
    pub camera: CameraRecord,
    pub selection: Option<SelectionRecord>,
    pub settings: SettingsRecord,
    pub tools: BTreeMap<IdRecord, SetupRecord>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct SelectionRecord {
    pub layer: IdRecord,
    pub row: u32,
    /// The row that it is compared with.
    pub second: Option<u32>,
}

/// An [`Assignment`].
#[derive(Clone, Serialize, Deserialize)]
struct LinksRecord {
    from: IdRecord,
    to: IdRecord,
    nearest: String,
    mean: Option<f64>,
    furthest: Option<f64>,
    shown: bool,
}

struct Saving {
    pub snapshot: Snapshot,
    pub state: StateRecord,
}

impl Workspace {
    fn state(&self) -> StateRecord {
        let second = self.scene.pair.as_ref().map(|pair| pair.row);
        // A streamed layer opens with other rows than it shows now.
        let selection = self
            .scene
            .selected()
            .filter(|(_, layer)| layer.survey().is_none());
        StateRecord {
            camera: CameraRecord::of(&self.scene.camera),
            selection: selection.map(|(it, _)| SelectionRecord {
                layer: IdRecord::of(&it.layer),
                row: it.row,
                second,
            }),
            settings: SettingsRecord::of(&self.settings),
            tools: self
                .controllers
                .tools
                .setups
                .iter()
                .map(|(id, setup)| (IdRecord::of(id), SetupRecord::of(setup)))
                .collect(),
        }
    }
}

fn write(path: &Path, saving: &Saving, progress: &Progress) -> Result<(), JobError> {
    progress.begin("Writing", 0);
    let folder = source::real_place(path)?
        .parent()
        .unwrap_or(path)
        .to_owned();
    let Saving { snapshot, state } = saving;
    let write = |mut out: Writer| -> Result<(), JobError> {
        let layers = snapshot
            .layers
            .iter()
            .map(|kept| LayerRecord::write(kept, &folder, &mut out));
        let manifest = Manifest {
            header: Header {
                format: FORMAT.into(),
                version: VERSION,
                writer: env!("CARGO_PKG_VERSION").into(),
            },
            layers: layers.collect::<Result<_, _>>()?,
            active: PlainRecord::of(&snapshot.active),
            unused_id: IdRecord::of(&LayerId::fresh()),
            state: state.clone(),
            links: snapshot
                .assignment
                .as_ref()
                .map(|links| LinksRecord::write(links, &mut out))
                .transpose()?,
            region: RegionRecord::of(&snapshot.region),
        };
        let text = serde_json::to_vec_pretty(&manifest)?;
        // JSON has no NaN, so what can be written cannot always be read. That must not replace a
        // good file.
        Manifest::parse(&text).map_err(|cause| format!("It could not be opened again. {cause}"))?;
        out.finish(&text)
    };
    Ok(io::write_atomically(path, |file| {
        write(Writer::new(file, progress)).map_err(std::io::Error::other)
    })?)
}

impl Manifest {
    fn parse(text: &[u8]) -> Result<Self, JobError> {
        let Header {
            format,
            version,
            writer,
        } = serde_json::from_slice(text).map_err(damaged)?;
        if format != FORMAT {
            return Err("This is not a Nearwalk scene.".into());
        }
        if version > VERSION {
            let cause = format!("Nearwalk {writer} saved it in version {version} of the format");
            return Err(format!(
                "{cause}, and this release reads up to version {VERSION}. Update Nearwalk."
            )
            .into());
        }
        let mut manifest: Value = serde_json::from_slice(text).map_err(damaged)?;
        if version == 1 {
            migrate::from_version_1(&mut manifest)
                .ok_or_else(|| damaged("its manifest lacks a part"))?;
        }
        serde_json::from_value(manifest).map_err(damaged)
    }
}

impl LinksRecord {
    fn write(links: &Assignment, out: &mut Writer) -> Result<Self, JobError> {
        Ok(Self {
            from: IdRecord::of(&links.from),
            to: IdRecord::of(&links.to),
            nearest: out.array(&links.nearest)?,
            mean: Some(links.mean),
            furthest: Some(links.furthest),
            shown: links.show_links,
        })
    }

    /// `rows` are those of the two layers.
    fn read(&self, archive: &mut Reader, rows: [usize; 2]) -> Result<Assignment, JobError> {
        let nearest: Vec<u32> = archive.array(&self.nearest)?;
        let known = || nearest.iter().filter(|&&row| row != NONE);
        check(
            nearest.len() == rows[0] && known().all(|&row| (row as usize) < rows[1]),
            "the links suit other layers",
        )?;
        let [mean, furthest] =
            [self.mean, self.furthest].map(|distance| distance.unwrap_or(f64::NAN));
        Ok(Assignment {
            from: self.from.to_model(),
            to: self.to.to_model(),
            assigned: known().count(),
            nearest: Arc::new(nearest),
            mean,
            furthest,
            show_links: self.shown,
        })
    }
}

fn damaged(cause: impl std::fmt::Display) -> JobError {
    format!("The scene file is damaged or cut short: {cause}.").into()
}

fn check(holds: bool, otherwise: &str) -> Result<(), JobError> {
    if holds {
        Ok(())
    } else {
        Err(damaged(otherwise))
    }
}
