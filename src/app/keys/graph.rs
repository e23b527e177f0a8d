//! The commands for a graph's selected nodes.

use eframe::egui::Key;

use super::command::{Command, plain};
use super::view::region;
use crate::scene::{Action, Arrangement, Hop, RegionChange};

pub const GROW: Command = plain("Grow the selection by a hop", Key::H, |_, frame| {
    region(frame, RegionChange::Grow(Hop::Either))
});
pub const PIN: Command = plain("Pin or free the selected nodes", Key::P, |_, frame| {
    let pin = |layer| Action::Arrange(layer, Arrangement::TogglePins);
    frame.actions.extend(frame.workspace.scene.active.map(pin));
});

pub const ALL: &[Command] = &[GROW, PIN];
