//! Opens a scene for a command, where nobody can be asked for a missing source.

use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;
use std::time::Duration;

use super::{Missing, Opening};
use crate::compute::Run;
use crate::data::{Dataset, Progress};
use crate::io::ReadOptions;
use crate::scene::error::JobError;
use crate::scene::{Action, LayerId, Scene, Workspace};

/// How often a wait for the scene's jobs looks for a cancellation.
const POLL: Duration = Duration::from_millis(50);

/// What a command takes from a scene.
pub struct FromScene<T> {
    pub content: T,
    /// The files that the scene refers to, which no output may replace.
    pub sources: Vec<PathBuf>,
}

/// The active layer's name, and its dataset as the window would export it. Other layers' sources
/// may be missing.
pub fn read_active_layer(
    path: &Path,
    progress: &Progress,
) -> Result<FromScene<(String, Dataset)>, JobError> {
    let mut opening = Opening::start(path.to_owned(), progress)?;
    if let Some(missing) = opening.missing_active() {
        return Err(missing.to_error());
    }
    let (snapshot, _) = opening.finish();
    let active = snapshot
        .active
        .and_then(|id| snapshot.layer(id))
        .ok_or("The scene has no layers.")?;
    if let Some(survey) = active.layer.survey() {
        let path = survey.path().display();
        return Err(
            format!("Its active layer is streamed. Give the command {path} itself.").into(),
        );
    }
    let dataset = active.layer.exported();
    let files = snapshot
        .layers
        .iter()
        .flat_map(|kept| kept.layer.source.paths());
    let sources = files.cloned().collect();
    Ok(FromScene {
        content: (active.layer.name.clone(), dataset),
        sources,
    })
}

/// All that the window would draw, once the selection's neighbours and any unfinished layout have
/// been computed, and the active layer.
pub fn read_scene(path: &Path, run: &Run) -> Result<FromScene<(Scene, LayerId)>, JobError> {
    let (wake, woken) = channel();
    let mut workspace = Workspace::new(ReadOptions::default(), run.device, move || {
        _ = wake.send(())
    });
    workspace.apply(Action::Open(path.to_owned()));
    while workspace.activities().next().is_some() {
        run.progress.check()?;
        _ = woken.recv_timeout(POLL);
        workspace.update(0.0);
    }
    if let Some(missing) = workspace.document.missing() {
        return Err(missing.to_error());
    }
    let active = workspace.active_layer().map(|layer| layer.id());
    for notice in workspace.notices.shown() {
        if notice.is_error && active.is_none() {
            return Err(notice.text.as_str().into());
        }
        run.progress
            .note(format!("{}: {}", notice.title, notice.text));
    }
    let active = active.ok_or("The scene has no layers.")?;
    Ok(FromScene {
        content: (workspace.scene.clone(), active),
        sources: workspace.files.inputs.clone(),
    })
}

impl Missing {
    fn to_error(&self) -> JobError {
        let cause = self
            .cause
            .clone()
            .unwrap_or_else(|| format!("{} is not there.", self.path));
        let remedy =
            "Put the file beside the scene, or open the scene in the window to say where it is.";
        format!(
            "The layer {} needs its source. {cause} {remedy}",
            self.layer
        )
        .into()
    }
}
