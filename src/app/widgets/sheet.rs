//! Modal sheets and their buttons.

use eframe::egui::{Context, Id, Modal, Ui};

use super::{heading, wide_button};
use crate::app::icons::Icon;
use crate::app::theme;

/// A box in the middle of the window, which keeps the mouse from the rest. Returns whether it
/// stays open.
pub fn sheet(
    context: &Context,
    id: &str,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) -> bool {
    let modal = Modal::new(Id::unique(id)).frame(theme::floating().inner_margin(theme::PADDING));
    let sheet = modal.show(context, |ui| {
        ui.set_width(width);
        heading(ui, title, |ui| {
            if Icon::Close.button(ui, "Close").clicked() {
                ui.close();
            }
        });
        contents(ui);
    });
    !sheet.should_close()
}

/// The buttons at the foot of a sheet, the first being the usual answer. Returns the place of the
/// one clicked.
pub fn answers(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    ui.columns(labels.len(), |columns| {
        let buttons = columns.iter_mut().zip(labels).enumerate();
        let clicked = buttons.map(|(place, (ui, label))| {
            wide_button(ui, label, place == 0)
                .clicked()
                .then_some(place)
        });
        clicked.fold(None, Option::or)
    })
}
