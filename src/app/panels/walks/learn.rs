//! Training an embedding, and what to do with it.

use eframe::egui::Ui;

use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::panels::{search, status};
use crate::app::plot::{Curve, Plot};
use crate::app::state::Tab;
use crate::app::{format, theme, widgets};
use crate::compute::embed::Settings;
use crate::io::Subject;
use crate::scene::{Action, Layer, StudyChange, Task, Training};

const LOSS_HEIGHT: f32 = 96.0;

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    if layer.is_projected() {
        widgets::hint(
            ui,
            "An embedding becomes a layer's features, and this layer is made of features already.",
        );
        return;
    }
    settings(ui, frame);
    let workspace = frame.workspace;
    let id = layer.id();
    let label = if layer.spaces.features().is_some() {
        "Train, and replace the features"
    } else {
        "Train"
    };
    search::start(ui, frame, Task::Train(id), label, Action::Train(id));
    let running = workspace
        .activities()
        .find(|activity| *activity.task == Task::Train(id));
    match &layer.training {
        Some(training) => loss(ui, training),
        None => {
            _ = widgets::hint(
                ui,
                "Learns a vector for each node, from walks with this p and q.",
            )
        }
    }
    if let Some(activity) = running {
        return status::progress_bar(ui, ui.available_width(), activity.progress.fraction());
    }
    if layer.spaces.features().is_none() {
        return;
    }
    if layer.is_graph() {
        let tooltip = "What places the nodes";
        let is_layout = layer.placement.projection.is_none();
        let chosen = widgets::switch(ui, "View", tooltip, is_layout, ["Layout", "Embedding"]);
        frame
            .actions
            .extend(chosen.map(|is_layout| Action::ShowEmbedding(id, !is_layout)));
    }
    ui.columns_const(|[left, right]| {
        let tooltip = "List the selection's neighbours in the graph and in the embedding";
        if widgets::wide_button(left, "List neighbours", false)
            .on_hover_text(tooltip)
            .clicked()
        {
            frame.window.tab = Tab::Neighbours;
        }
        if widgets::wide_button(right, "Export…", false)
            .on_hover_text("As .emb or .npz, with the names")
            .clicked()
        {
            frame.window.wants_dialog = Some(Dialog::Export(Subject::Embedding));
        }
    });
}

fn settings(ui: &mut Ui, frame: &mut FrameContext) {
    let before = frame.workspace.controllers.studies.embedding;
    let dim = widgets::slider(
        ui,
        "Dimension",
        "Numbers in a node's vector",
        before.dim,
        2..=512,
    );
    let window = widgets::slider(
        ui,
        "Window",
        "How far along a walk a node's context reaches",
        before.window,
        1..=40,
    );
    let settings = Settings {
        dim: dim.unwrap_or(before.dim),
        window: window.unwrap_or(before.window),
        ..before
    };
    if settings != before {
        frame.emit(Action::Study(StudyChange::Embedding(settings)));
    }
}

fn loss(ui: &mut Ui, training: &Training) {
    let [p, q] = [training.p, training.q].map(|value| format::compact(value, 3));
    let title = format!("Loss, at p = {p} and q = {q}");
    let losses = training.losses();
    let curves = [Curve {
        values: &losses,
        colour: theme::colours().accent,
    }];
    Plot {
        title: &title,
        curves: &curves,
        first: 0,
        marked: None,
        write: |loss| format!("{loss:.3}"),
    }
    .show(ui, LOSS_HEIGHT);
}
