//! Modal sheets and their buttons.

use eframe::egui::{Context, Event, Id, Key, Modal, Ui};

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

/// Whether Enter gave a sheet its usual answer. A button in focus or an open menu takes the key
/// instead, and a key that is held down answers only the sheet that it was pressed on.
pub fn is_confirmed(ui: &Ui) -> bool {
    let context = ui.ctx();
    let is_on_top = ui.memory(|memory| memory.top_modal_layer()) == Some(ui.layer_id());
    let is_taken = context.any_popup_open()
        || (context.egui_wants_keyboard_input() && !context.text_edit_focused());
    let is_enter = |event: &Event| {
        matches!(
            event,
            Event::Key {
                key: Key::Enter,
                pressed: true,
                repeat: false,
                ..
            }
        )
    };
    is_on_top && !is_taken && ui.input(|input| input.events.iter().any(is_enter))
}

/// The buttons at the foot of a sheet, the first being the usual answer, which Enter gives. Returns
/// the place of the answer.
pub fn answers(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let clicked = ui.columns(labels.len(), |columns| {
        let buttons = columns.iter_mut().zip(labels).enumerate();
        let clicked = buttons.map(|(place, (ui, label))| {
            wide_button(ui, label, place == 0)
                .clicked()
                .then_some(place)
        });
        clicked.fold(None, Option::or)
    });
    clicked.or(is_confirmed(ui).then_some(0))
}
