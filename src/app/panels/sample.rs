//! The Sample tool: an evenly spread subset of the points, as a new layer.

use eframe::egui::Ui;

use super::search;
use crate::app::frame::FrameContext;
use crate::app::widgets;
use crate::scene::{Action, Layer, Searcher, Setting, Task};

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    let id = layer.id();
    let most = layer.dataset.len();
    let size = frame.workspace.settings.sample_size.min(most);
    frame.set(
        widgets::slider(
            ui,
            "Points",
            "How many to take from each batch",
            size,
            1..=most,
        )
        .map(Setting::SampleSize),
    );
    search::scope(ui, frame, layer, searcher);
    search::start(
        ui,
        frame,
        Task::Sample(id),
        "Sample into a new layer",
        Action::Sample(id),
    );
    let text = "Farthest-point sampling takes the point furthest from those it has, again and again, so the sample \
        covers the cloud evenly. Its points keep their attributes.";
    widgets::hint(ui, text);
}
