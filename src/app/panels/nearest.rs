//! The Nearest tool: assign each point of one layer to its nearest in another.

use eframe::egui::Ui;

use super::search;
use crate::app::frame::FrameContext;
use crate::app::{format, widgets};
use crate::scene::roles::{NEAREST_DISTANCE, NEAREST_INDEX};
use crate::scene::{Action, Assignment, Layer, LayerId, Searcher, Task};

/// The chosen layer, or that of the present assignment, or the newest.
pub fn target(frame: &FrameContext, layer: &Layer) -> Option<LayerId> {
    let assignment = frame
        .workspace
        .scene
        .assignment
        .as_ref()
        .filter(|assignment| assignment.from == layer.id());
    let wanted = frame
        .window
        .tools
        .nearest_in
        .or(assignment.map(|assignment| assignment.to));
    frame
        .workspace
        .scene
        .partners(layer)
        .map(Layer::id)
        .max_by_key(|&id| Some(id) == wanted)
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    let workspace = frame.workspace;
    let from = layer.id();
    let partners: Vec<_> = workspace
        .scene
        .partners(layer)
        .map(|other| (other.id(), other.name.as_str()))
        .collect();
    let Some(to) = target(frame, layer) else {
        let text = "This needs a second layer in the same frame. Open another file, or make one under Clean.";
        widgets::hint(ui, text);
        return;
    };
    let assignment = workspace
        .scene
        .assignment
        .as_ref()
        .filter(|assignment| assignment.from == from);

    let sources = [&[(from, layer.name.as_str())], &partners[..]].concat();
    let source = widgets::pick(
        ui,
        "From",
        "Each point of this layer asks for its nearest",
        from,
        &sources,
    );
    frame.actions.extend(source.map(Action::Activate));
    if let Some(to) = widgets::pick(
        ui,
        "To",
        "The layer in which the nearest is found",
        to,
        &partners,
    ) {
        frame.window.tools.nearest_in = Some(to);
        frame
            .actions
            .extend(assignment.map(|_| Action::Assign { from, to }));
    }
    search::scope(ui, frame, layer, searcher);
    let target = workspace
        .scene
        .layer(to)
        .and_then(|target| target.spaces.main.as_ref());
    if searcher.batch().is_some() != target.and_then(Searcher::batch).is_some() {
        widgets::hint(
            ui,
            "Only one of the two layers has batches, so the search ignores them.",
        );
    }
    match assignment.filter(|assignment| assignment.to == to) {
        Some(assignment) => result(ui, frame, layer, assignment),
        None => search::start(
            ui,
            frame,
            Task::Assign,
            "Find each point's nearest",
            Action::Assign { from, to },
        ),
    }
}

fn result(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, assignment: &Assignment) {
    let tooltip = "A line from each point to its nearest";
    let shown = widgets::switch(
        ui,
        "Links",
        tooltip,
        assignment.show_links,
        ["Shown", "Hidden"],
    );
    frame.actions.extend(shown.map(Action::ShowLinks));
    let [index, distance] =
        [NEAREST_INDEX, NEAREST_DISTANCE].map(|role| layer.role_colouring(role));
    search::colouring(
        ui,
        frame,
        layer,
        &[("Assigned", index), ("Distance", distance)],
    );
    if widgets::wide_button(ui, "Remove the assignment", false).clicked() {
        frame.emit(Action::RemoveAssignment);
    }
    ui.add_space(2.0);
    let [assigned, all] = [assignment.assigned, assignment.nearest.len()].map(format::grouped);
    widgets::fact(ui, "Points assigned", format!("{assigned} of {all}"));
    if assignment.assigned > 0 {
        let is_length = frame.workspace.settings.metric.is_length();
        let unit = frame.workspace.scene.unit().filter(|_| is_length);
        let length = |value| format::length(format::significant(value, 4), unit);
        widgets::fact(ui, "Mean distance", length(assignment.mean));
        widgets::fact(ui, "Greatest distance", length(assignment.furthest));
    }
    if assignment.show_links && assignment.nearest.len() > Assignment::MOST_LINKS {
        widgets::hint(
            ui,
            format!(
                "The view draws the links of {}.",
                format::count(Assignment::MOST_LINKS, "point")
            ),
        );
    }
}
