//! The Sample tool: an evenly spread subset of the points, as a new layer.

use eframe::egui::Ui;

use super::{Shared, search};
use crate::app::widgets;
use crate::scene::{Action, Layer, Searcher, Setting, Task};

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    let (id, most) = (layer.id(), layer.dataset.len());
    let size = shared.workspace.settings.sample_size.min(most);
    shared.set(
        widgets::slider(
            ui,
            "Points",
            "How many to take from each batch",
            size,
            1..=most,
        )
        .map(Setting::SampleSize),
    );
    search::scope(ui, shared, layer, searcher);
    search::start(
        ui,
        shared,
        Task::Sample(id),
        "Sample into a new layer",
        Action::Sample(id),
    );
    let text = "Farthest-point sampling takes the point furthest from those it has, again and again, so the sample \
        covers the cloud evenly. Its points keep their attributes.";
    widgets::hint(ui, text);
}
