//! A file, or a scene's active layer, for the commands that take either.

use std::path::{Path, PathBuf};

use super::{Context, Error, Result};
use crate::compute::{self, Run};
use crate::data::Dataset;
use crate::scene::{self, FromScene, JobError};

pub struct Input {
    pub dataset: Dataset,
    /// The layer's name, if it came from a scene.
    pub layer: Option<String>,
    /// The files that the scene refers to.
    pub sources: Vec<PathBuf>,
}

pub fn read(path: &Path, context: &Context) -> Result<Input> {
    if !scene::is_scene(path) {
        return Ok(Input {
            dataset: context.read(path)?,
            layer: None,
            sources: Vec::new(),
        });
    }
    let FromScene {
        content: (name, dataset),
        sources,
    } = from_scene(path, context, |run| {
        scene::read_active_layer(path, &run.progress)
    })?;
    Ok(Input {
        dataset,
        layer: Some(name),
        sources,
    })
}

/// Shows the progress of reading a scene, and names the scene in an error.
pub fn from_scene<T>(
    path: &Path,
    context: &Context,
    read: impl FnOnce(&Run) -> std::result::Result<T, JobError>,
) -> Result<T> {
    context.watch(|run| {
        let content = read(run);
        run.progress.check().map_err(compute::Error::from)?;
        content.map_err(|cause| Error::unsuitable(path, cause.to_string()))
    })
}
