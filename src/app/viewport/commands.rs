//! The view's keys and its menu.

use eframe::egui::{Key, Ui};

use crate::app::keys::{Command, plain};
use crate::app::panels::Shared;
use crate::scene::{Action, Side, Up, ViewChange};

pub const FIT: Command = plain("Fit everything", Key::F, |_, shared| shared.emit(Action::View(ViewChange::Fit)));
pub const FLY: Command =
    plain("Fly to the selection", Key::G, |_, shared| shared.emit(Action::View(ViewChange::FitSelection)));
pub const TOP: Command =
    plain("View from the top", Key::T, |_, shared| shared.emit(Action::View(ViewChange::From(Side::Top))));

pub const ALL: &[Command] = &[FIT, FLY, TOP];

pub fn menu(ui: &mut Ui, shared: &mut Shared) {
    for command in [FIT, FLY, TOP] {
        command.menu_item(ui, shared);
    }
    ui.separator();
    for (up, label) in [(Up::Z, "Z is up"), (Up::Y, "Y is up")] {
        if ui.radio(shared.workspace.scene.camera.up == up, label).clicked() {
            shared.emit(Action::View(ViewChange::SetUp(up)));
        }
    }
    ui.separator();
    let overlays = &mut shared.controls.view.overlays;
    ui.checkbox(&mut overlays.axes, "Axes and scale");
    ui.checkbox(&mut overlays.legend, "Legend");
    ui.checkbox(&mut overlays.labels, "Names");
}
