//! Drives a workspace without its window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use nearwalk::compute::Device;
use nearwalk::io::ReadOptions;
use nearwalk::scene::{Action, Layer, LayerId, Workspace};
use nearwalk::tools::Tool;

use super::Files;

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

fn finish_jobs(workspace: &mut Workspace) {
    let started = Instant::now();
    while workspace.activities().next().is_some() {
        assert!(started.elapsed() < PATIENCE, "jobs never ended");
        std::thread::sleep(Duration::from_millis(1));
        workspace.update(0.0);
    }
}

pub fn perform(workspace: &mut Workspace, actions: impl IntoIterator<Item = Action>) {
    actions
        .into_iter()
        .for_each(|action| workspace.apply(action));
    finish_jobs(workspace);
}

pub fn empty() -> Workspace {
    Workspace::new(ReadOptions::default(), Device::Auto, || {})
}

pub fn opened(path: PathBuf) -> (Workspace, LayerId) {
    let mut workspace = empty();
    perform(&mut workspace, [Action::Open(path)]);
    let id = workspace.active_layer().expect("the file opens").id();
    (workspace, id)
}

pub fn grid() -> (Workspace, LayerId) {
    opened(Files::new().grid("grid.ply", [0.0; 2]))
}

pub fn selected(workspace: &Workspace) -> (u32, &[(u32, f64)]) {
    let selection = workspace
        .scene
        .selection
        .as_ref()
        .expect("something is selected");
    (selection.row, &selection.neighbours)
}

pub fn errors(workspace: &Workspace) -> Vec<&str> {
    workspace
        .notices
        .shown()
        .iter()
        .filter(|notice| notice.is_error)
        .map(|notice| notice.text.as_str())
        .collect()
}

pub fn figure(layer: &Layer, tool: &Tool, name: &str) -> f64 {
    layer.result(tool).unwrap().statistics.number(name)
}
