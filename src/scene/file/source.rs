//! A scene's reference to the file that a layer was read from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::plain::{FingerprintRecord, OptionsRecord, PlainRecord};
use crate::data::{Dataset, Progress};
use crate::scene::Reading;
use crate::scene::actions::read_file;
use crate::scene::error::JobError;
use crate::scene::model::{Origin, file_name};

#[derive(Clone, Serialize, Deserialize)]
pub struct SourceRecord {
    /// From the scene's folder, with forward slashes. Another drive has no such path.
    relative: Option<String>,
    pub absolute: String,
    options: OptionsRecord,
    fingerprint: FingerprintRecord,
}

impl SourceRecord {
    /// `None` unless the file is still there as it was read, under a name that JSON can hold.
    pub fn of(origin: &Origin, scene_folder: &Path) -> Option<Self> {
        let (reading, _) = origin
            .file
            .as_ref()
            .filter(|(reading, stamp)| stamp.holds_for(&reading.path))?;
        let path = real_place(&reading.path).ok()?;
        Some(Self {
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
        let reading = Reading {
            path: path.to_owned(),
            options: self.options.to_model(),
        };
        let read = read_file(&reading, progress);
        // The reader's remarks were shown when the file was first opened.
        progress.take_notes();
        let (dataset, origin) = read?;
        let saved = self.fingerprint.to_model();
        let found = origin.fingerprint;
        let name = file_name(path);
        if found.rows != saved.rows {
            return Err(format!(
                "{name} has {} rows, and the scene was saved with {}.",
                found.rows, saved.rows
            )
            .into());
        }
        if found.shape != saved.shape {
            return Err(
                format!("{name} has other points or edges than the scene was saved with.").into(),
            );
        }
        Ok((dataset, origin))
    }

    pub fn has_attributes_of(&self, origin: &Origin) -> bool {
        self.fingerprint.to_model().attributes == origin.fingerprint.attributes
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
