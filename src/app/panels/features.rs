//! The sheet that gives the active layer features, from a file or from its attributes.

use eframe::egui::{Context, ScrollArea, Ui};

use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::{format, widgets};
use crate::scene::{Action, Layer};

pub fn show(context: &Context, frame: &mut FrameContext) {
    let (Some(mut ticked), Some(layer)) = (
        frame.window.feature_sheet.take(),
        frame.workspace.active_layer(),
    ) else {
        return;
    };
    let stays_open = widgets::sheet(
        context,
        "features",
        &format!("Features for {}", layer.name),
        340.0,
        |ui| {
            widgets::hint(
                ui,
                "Rows are matched by name if both have names, and otherwise by their order.",
            );
            let from_file = widgets::wide_button(ui, "From a file…", ticked.is_empty());
            if from_file.clicked() || (ticked.is_empty() && widgets::is_confirmed(ui)) {
                frame.window.wants_dialog = Some(Dialog::Read(
                    "Attach features",
                    layer.id(),
                    Action::AttachFeatures,
                ));
                ui.close();
            }
            attributes(ui, frame, layer, &mut ticked);
        },
    );
    frame.window.feature_sheet = stays_open.then_some(ticked);
}

fn attributes(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, ticked: &mut Vec<String>) {
    let numeric: Vec<_> = layer
        .dataset
        .attributes
        .iter()
        .filter(|attribute| attribute.values.is_numeric())
        .collect();
    if numeric.is_empty() {
        return;
    }
    widgets::divider(ui);
    widgets::hint(ui, "Or choose attributes. They count in their own units.");
    ScrollArea::vertical()
        .max_height(280.0)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for name in numeric.iter().map(|attribute| &attribute.name) {
                let mut is_ticked = ticked.contains(name);
                if ui.checkbox(&mut is_ticked, name).changed() {
                    ticked.retain(|other| other != name);
                    ticked.extend(is_ticked.then(|| name.clone()));
                }
            }
        });
    let label = format!("Use {}", format::count(ticked.len(), "attribute"));
    let any = !ticked.is_empty();
    let button = ui.add_enabled_ui(any, |ui| widgets::wide_button(ui, &label, any));
    if button.inner.clicked() || (any && widgets::is_confirmed(ui)) {
        frame.emit(Action::UseAsFeatures(layer.id(), ticked.clone()));
        ui.close();
    }
}
