//! The view's keys and its menu.

use eframe::egui::{Key, Ui};

use super::Mode;
use crate::app::keys::{Command, plain};
use crate::app::panels::Shared;
use crate::scene::region::{Axis, Clip, Combine, Slice};
use crate::scene::{Action, Side, Up, ViewChange};
use crate::scene::{Cut, RegionChange};

pub const FIT: Command = plain("Fit everything", Key::F, |_, shared| {
    view(shared, ViewChange::Fit)
});
pub const FLY: Command = plain("Fly to the selection", Key::G, |_, shared| {
    view(shared, ViewChange::FitSelection)
});
pub const ORTHOGRAPHIC: Command = plain("Orthographic or perspective", Key::O, |_, shared| {
    view(
        shared,
        ViewChange::SetOrthographic(!shared.workspace.scene.camera.orthographic),
    );
});
const TOP: Command = plain("View from the top", Key::T, |_, shared| {
    look(shared, Side::Top)
});
const FRONT: Command = plain("View from the front", Key::Num1, |_, shared| {
    look(shared, Side::Front)
});
const BACK: Command = plain("View from the back", Key::Num2, |_, shared| {
    look(shared, Side::Back)
});
const LEFT: Command = plain("View from the left", Key::Num3, |_, shared| {
    look(shared, Side::Left)
});
const RIGHT: Command = plain("View from the right", Key::Num4, |_, shared| {
    look(shared, Side::Right)
});
const BOTTOM: Command = plain("View from the bottom", Key::Num5, |_, shared| {
    look(shared, Side::Bottom)
});
const ISOMETRIC: Command = plain("Isometric view", Key::Num6, |_, shared| {
    look(shared, Side::Isometric)
});

pub const PICK: Command = plain("Orbit and pick", Key::V, |_, shared| {
    enter(shared, Mode::Pick)
});
pub const BOX: Command = plain("Select with a box", Key::B, |_, shared| {
    enter(shared, Mode::Box)
});
pub const LASSO: Command = plain("Select with a lasso", Key::L, |_, shared| {
    enter(shared, Mode::Lasso)
});
pub const MEASURE: Command = plain("Measure", Key::M, |_, shared| enter(shared, Mode::Measure));
pub const CLIP: Command = plain("Clip with a box", Key::C, |_, shared| {
    enter(shared, Mode::Clip)
});
pub const SLICE: Command = plain("Slice", Key::X, |_, shared| toggle_slice(shared));
const SLICE_BACK: Command = plain("Step the slice back", Key::OpenBracket, |_, shared| {
    step_slice(shared, -1.0)
});
const SLICE_ON: Command = plain("Step the slice on", Key::CloseBracket, |_, shared| {
    step_slice(shared, 1.0)
});
const ALL_IN_SIGHT: Command = plain("Select all in sight", Key::A, |_, shared| {
    region(shared, RegionChange::Select(Combine::Replace, None))
});
const INVERT: Command = plain("Invert the selection", Key::I, |_, shared| {
    region(shared, RegionChange::Select(Combine::Invert, None))
});
const DELETE: Command = plain("Delete the selected points", Key::Delete, |_, shared| {
    if shared.workspace.active_layer().is_some_and(|layer| {
        shared
            .workspace
            .scene
            .region
            .selected_in(layer.id())
            .is_some()
    }) {
        region(shared, RegionChange::Cut(Cut::Delete));
    }
});

const SIDES: [Command; 7] = [TOP, FRONT, BACK, LEFT, RIGHT, BOTTOM, ISOMETRIC];
#[rustfmt::skip]
pub const ALL: &[Command] = &[
    FIT, FLY, ORTHOGRAPHIC, TOP, FRONT, BACK, LEFT, RIGHT, BOTTOM, ISOMETRIC,
    PICK, BOX, LASSO, MEASURE, CLIP, SLICE, SLICE_BACK, SLICE_ON, ALL_IN_SIGHT, INVERT, DELETE,
];

/// What the mouse can do in the view, and how.
pub const MOUSE: &[(&str, &str)] = &[
    ("Select", "Click"),
    ("Compare with a second", "Shift click"),
    ("Orbit", "Left drag"),
    ("Pan", "Right, middle, Shift or Ctrl drag"),
    ("Zoom at the cursor", "Wheel or pinch"),
    ("Set the pivot", "Double-click"),
    ("Select, add, subtract", "Drag, Shift drag, Ctrl drag"),
    ("Orbit while selecting", "Right drag"),
    ("Resize, move the clipping box", "Drag, Shift drag a handle"),
    ("Measure", "Click two points"),
];

pub fn menu(ui: &mut Ui, shared: &mut Shared) {
    let items = |ui: &mut Ui, shared: &mut Shared, commands: &[Command]| {
        commands
            .iter()
            .for_each(|command| command.menu_item(ui, shared));
    };
    items(ui, shared, &[FIT, FLY, ORTHOGRAPHIC]);
    ui.menu_button("Standard views", |ui| items(ui, shared, &SIDES));
    ui.separator();
    items(ui, shared, &[PICK, MEASURE, CLIP, SLICE]);
    ui.menu_button("Select points", |ui| {
        items(ui, shared, &[BOX, LASSO, ALL_IN_SIGHT, INVERT, DELETE])
    });
    ui.separator();
    for (up, label) in [(Up::Z, "Z is up"), (Up::Y, "Y is up")] {
        if ui
            .radio(shared.workspace.scene.camera.up == up, label)
            .clicked()
        {
            view(shared, ViewChange::SetUp(up));
        }
    }
    ui.separator();
    let overlays = &mut shared.controls.view.overlays;
    ui.checkbox(&mut overlays.axes, "Axes and scale");
    ui.checkbox(&mut overlays.legend, "Legend");
    ui.checkbox(&mut overlays.labels, "Names");
}

/// Takes one step back: out of a measurement, out of a mode, or else from the selected points.
pub fn escape(shared: &mut Shared) {
    let view = &mut shared.controls.view;
    if view.ruler_start.take().is_none() && std::mem::take(&mut view.mode) == Mode::Pick {
        region(shared, RegionChange::Deselect);
    }
}

/// Asking for the present mode leaves it.
pub fn enter(shared: &mut Shared, mode: Mode) {
    let (controls, scene) = (&mut shared.controls.view, &shared.workspace.scene);
    controls.mode = if controls.mode == mode {
        Mode::Pick
    } else {
        mode
    };
    controls.ruler_start = None;
    if controls.mode == Mode::Clip && scene.region.clip.is_none() {
        region(
            shared,
            RegionChange::SetClip(scene.bounds().map(Clip::from)),
        );
    }
}

pub fn toggle_slice(shared: &mut Shared) {
    let scene = &shared.workspace.scene;
    let within = scene
        .region
        .clip
        .or(scene.bounds().map(Clip::from))
        .filter(|_| scene.region.slice.is_none());
    // A flat layer cannot be cut across its height.
    let up = scene.camera.up.axis();
    let slice = within.map(|within| {
        Slice::across(
            Axis::ALL[if within.min[up] < within.max[up] {
                up
            } else {
                0
            }],
            within,
        )
    });
    region(shared, RegionChange::SetSlice(slice));
}

pub fn step_slice(shared: &mut Shared, steps: f64) {
    let slice = shared.workspace.scene.region.slice;
    region(
        shared,
        RegionChange::SetSlice(slice.map(|slice| slice.stepped(steps))),
    );
}

pub fn region(shared: &mut Shared, change: RegionChange) {
    shared.emit(Action::Region(change));
}

pub(super) fn view(shared: &mut Shared, change: ViewChange) {
    shared.emit(Action::View(change));
}

fn look(shared: &mut Shared, side: Side) {
    view(shared, ViewChange::From(side));
}
