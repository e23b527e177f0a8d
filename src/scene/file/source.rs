//! A scene's reference to the file or the tiles that a layer was read from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::plain::{FingerprintRecord, OptionsRecord, PlainRecord};
use crate::data::memory::Budget;
use crate::data::{Dataset, Progress};
use crate::io::Tiles;
use crate::scene::Reading;
use crate::scene::actions::{read_file, stream};
use crate::scene::error::JobError;
use crate::scene::model::{Fingerprint, Origin, file_name};

#[derive(Clone, Serialize, Deserialize)]
pub struct SourceRecord {
    /// From the scene's folder, with forward slashes. Another drive has no such path.
    relative: Option<String>,
    pub absolute: String,
    options: OptionsRecord,
    fingerprint: FingerprintRecord,
    /// If it is a folder: the tiles that were read, in the order of their rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tiles: Vec<TileRecord>,
    /// Whether those were all of the folder's scans.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    whole_folder: bool,
    /// If it was streamed: the budget, in bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    streamed: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct TileRecord {
    /// Within the folder, with forward slashes.
    path: String,
    fingerprint: FingerprintRecord,
}

impl SourceRecord {
    /// `None` unless the file is still there as it was read, under a name that JSON can hold.
    pub fn of(origin: &Origin, scene_folder: &Path) -> Option<Self> {
        let streamed = origin.survey.as_ref().map(|survey| survey.budget().0);
        let file = origin.file.as_ref();
        let (reading, _) = file.filter(|(_, stamp)| streamed.is_some() || stamp.holds())?;
        let path = real_place(&reading.path).ok()?;
        let tile = |(name, fingerprint): &(PathBuf, Fingerprint)| {
            let steps: Option<Vec<_>> = name.iter().map(|step| step.to_str()).collect();
            Some(TileRecord {
                path: steps?.join("/"),
                fingerprint: FingerprintRecord::of(fingerprint),
            })
        };
        Some(Self {
            tiles: origin.tiles.iter().map(tile).collect::<Option<_>>()?,
            whole_folder: !origin.tiles.is_empty() && reading.chosen.is_empty(),
            streamed,
            absolute: path.to_str()?.to_owned(),
            relative: relative(&path, scene_folder),
            options: OptionsRecord::of(&reading.options),
            fingerprint: FingerprintRecord::of(&origin.fingerprint),
        })
    }

    /// Whichever system wrote the path.
    pub fn file_name(&self) -> &str {
        self.absolute.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub fn is_folder(&self) -> bool {
        !self.tiles.is_empty()
    }

    /// Whether there is something at `path` that is worth reading as this source.
    pub fn may_be_at(&self, path: &Path) -> bool {
        if self.is_folder() {
            self.tiles
                .iter()
                .any(|tile| path.join(&tile.path).is_file())
        } else {
            path.is_file()
        }
    }

    /// Where to look, the likeliest first.
    pub fn places(&self, scene_folder: &Path) -> Vec<PathBuf> {
        let near = self
            .relative
            .iter()
            .map(|relative| scene_folder.join(relative));
        near.chain([
            PathBuf::from(&self.absolute),
            scene_folder.join(self.file_name()),
        ])
        .collect()
    }

    /// Fails unless the file has the very rows that the scene's results belong to.
    pub fn read(
        &self,
        path: &Path,
        progress: &Progress,
    ) -> Result<(Dataset, Arc<Origin>), JobError> {
        let mut options = self.options.to_model();
        options.memory = self
            .streamed
            .map(|bytes| Budget(bytes.min(Budget::of_free_memory().0)));
        let reading = if self.is_folder() {
            let names = self.tiles.iter().map(|tile| PathBuf::from(&tile.path));
            let tiles = Tiles {
                folder: path.canonicalize()?,
                names: names.collect(),
            };
            Reading::of_tiles(tiles, options)
        } else {
            Reading::new(path.to_owned(), options)
        };
        let reader = if self.streamed.is_some() {
            stream::read
        } else {
            read_file
        };
        let read = reader(&reading, progress);
        // The reader's remarks were shown when the file was first opened.
        progress.take_notes();
        let (dataset, origin) = read?;
        for (name, saved, found) in self.fingerprints(path, &origin) {
            if found.rows != saved.rows {
                return Err(format!(
                    "{name} has {} rows, and the scene was saved with {}.",
                    found.rows, saved.rows
                )
                .into());
            }
            if found.shape != saved.shape {
                return Err(format!(
                    "{name} has other points or edges than the scene was saved with."
                )
                .into());
            }
        }
        Ok((dataset, origin))
    }

    /// How what was read from `path` differs, in ways that leave the scene's results true.
    pub fn changes(&self, path: &Path, origin: &Origin) -> Vec<String> {
        let mut changed = self.fingerprints(path, origin);
        let changed = changed.find(|(_, saved, found)| saved.attributes != found.attributes);
        let of_attributes = changed.map(|(name, ..)| {
            format!("{name} has the same points, but its attributes have changed since the scene was saved.")
        });
        let is_part = origin
            .file
            .as_ref()
            .is_some_and(|(reading, _)| !reading.chosen.is_empty());
        let of_folder = (self.whole_folder && is_part).then(|| {
            let name = file_name(path);
            format!(
                "{name} has gained scans since the scene was saved. Open it anew to have them too."
            )
        });
        of_attributes.into_iter().chain(of_folder).collect()
    }

    /// Of each tile, or else of the file: its name, and its fingerprints as saved and as found.
    fn fingerprints(
        &self,
        path: &Path,
        origin: &Origin,
    ) -> impl Iterator<Item = (String, Fingerprint, Fingerprint)> {
        let tiles = self.tiles.iter().zip(&origin.tiles);
        let tiles =
            tiles.map(|(saved, found)| (saved.path.clone(), saved.fingerprint.to_model(), found.1));
        // Tiles that were reprojected may differ in their last bits on another machine.
        let whole = (
            file_name(path),
            self.fingerprint.to_model(),
            origin.fingerprint,
        );
        // A streamed layer's sample depends on the budget, and nothing is stored for its rows.
        tiles.chain((!self.is_folder() && self.streamed.is_none()).then_some(whole))
    }
}

/// The path with its folder resolved. A link keeps its own name, whose extension may be what tells
/// its format.
pub fn real_place(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    Ok(path
        .parent()
        .unwrap_or(&path)
        .canonicalize()?
        .join(path.file_name().unwrap_or_default()))
}

fn relative(path: &Path, folder: &Path) -> Option<String> {
    let shared = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| Some(".."));
    let steps: Option<Vec<_>> = up
        .chain(path.iter().skip(shared).map(|name| name.to_str()))
        .collect();
    Some(steps.filter(|_| shared > 0)?.join("/"))
}
