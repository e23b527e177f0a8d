//! The view's keys and its menu.

use eframe::egui::{Key, Ui};

use super::command::{Command, plain};
use crate::app::frame::FrameContext;
use crate::app::state::Mode;
use crate::scene::region::{Axis, Clip, Combine, Slice};
use crate::scene::{Action, Cut, RegionChange, Side, ToolChange, Up, ViewChange};
use crate::tools::graph::path;

pub const FIT: Command = plain("Fit everything", Key::F, |_, frame| {
    view(frame, ViewChange::Fit)
});
pub const FLY: Command = plain("Fly to the selection", Key::G, |_, frame| {
    view(frame, ViewChange::FitSelection)
});
pub const ORTHOGRAPHIC: Command = plain("Orthographic or perspective", Key::O, |_, frame| {
    view(
        frame,
        ViewChange::SetOrthographic(!frame.workspace.scene.camera.orthographic),
    );
});
const TOP: Command = plain("View from the top", Key::T, |_, frame| {
    look(frame, Side::Top)
});
const FRONT: Command = plain("View from the front", Key::Num1, |_, frame| {
    look(frame, Side::Front)
});
const BACK: Command = plain("View from the back", Key::Num2, |_, frame| {
    look(frame, Side::Back)
});
const LEFT: Command = plain("View from the left", Key::Num3, |_, frame| {
    look(frame, Side::Left)
});
const RIGHT: Command = plain("View from the right", Key::Num4, |_, frame| {
    look(frame, Side::Right)
});
const BOTTOM: Command = plain("View from the bottom", Key::Num5, |_, frame| {
    look(frame, Side::Bottom)
});
const ISOMETRIC: Command = plain("Isometric view", Key::Num6, |_, frame| {
    look(frame, Side::Isometric)
});

pub const PICK: Command = plain("Orbit and pick", Key::V, |_, frame| {
    enter(frame, Mode::Pick)
});
pub const BOX: Command = plain("Select with a box", Key::B, |_, frame| {
    enter(frame, Mode::Box)
});
pub const LASSO: Command = plain("Select with a lasso", Key::L, |_, frame| {
    enter(frame, Mode::Lasso)
});
pub const MEASURE: Command = plain("Measure", Key::M, |_, frame| enter(frame, Mode::Measure));
pub const SECTION: Command = plain("Draw a section", Key::S, |_, frame| {
    enter(frame, Mode::Section)
});
pub const CLIP: Command = plain("Clip with a box", Key::C, |_, frame| {
    enter(frame, Mode::Clip)
});
pub const SLICE: Command = plain("Slice", Key::X, |_, frame| toggle_slice(frame));
const SLICE_BACK: Command = plain("Step the slice back", Key::OpenBracket, |_, frame| {
    step_slice(frame, -1.0)
});
const SLICE_ON: Command = plain("Step the slice on", Key::CloseBracket, |_, frame| {
    step_slice(frame, 1.0)
});
const ALL_IN_SIGHT: Command = plain("Select all in sight", Key::A, |_, frame| {
    region(frame, RegionChange::Select(Combine::Replace, None))
});
const INVERT: Command = plain("Invert the selection", Key::I, |_, frame| {
    region(frame, RegionChange::Select(Combine::Invert, None))
});
const DELETE: Command = plain("Delete the selected points", Key::Delete, |_, frame| {
    if frame.workspace.active_layer().is_some_and(|layer| {
        frame
            .workspace
            .scene
            .region
            .selected_in(layer.id())
            .is_some()
    }) {
        region(frame, RegionChange::Cut(Cut::Delete));
    }
});

const SIDES: [Command; 7] = [TOP, FRONT, BACK, LEFT, RIGHT, BOTTOM, ISOMETRIC];
#[rustfmt::skip]
pub const ALL: &[Command] = &[
    FIT, FLY, ORTHOGRAPHIC, TOP, FRONT, BACK, LEFT, RIGHT, BOTTOM, ISOMETRIC,
    PICK, BOX, LASSO, MEASURE, SECTION, CLIP, SLICE, SLICE_BACK, SLICE_ON, ALL_IN_SIGHT, INVERT, DELETE,
];

pub fn menu(ui: &mut Ui, frame: &mut FrameContext) {
    let items = |ui: &mut Ui, frame: &mut FrameContext, commands: &[Command]| {
        for command in commands {
            command.menu_item(ui, frame);
        }
    };
    items(ui, frame, &[super::rows::TABLE, FIT, FLY, ORTHOGRAPHIC]);
    let has_depth = !frame.workspace.scene.is_flat();
    if has_depth {
        ui.menu_button("Standard views", |ui| items(ui, frame, &SIDES));
    }
    ui.separator();
    items(ui, frame, &[PICK, MEASURE, SECTION, CLIP, SLICE]);
    ui.menu_button("Select points", |ui| {
        items(
            ui,
            frame,
            &[BOX, LASSO, ALL_IN_SIGHT, INVERT, super::graph::GROW, DELETE],
        )
    });
    if has_depth {
        ui.separator();
        for (up, label) in [(Up::Z, "Z is up"), (Up::Y, "Y is up")] {
            if ui
                .radio(frame.workspace.scene.camera.up == up, label)
                .clicked()
            {
                view(frame, ViewChange::SetUp(up));
            }
        }
    }
    ui.separator();
    for (name, is_on) in frame.window.view.overlays.switches() {
        ui.checkbox(is_on, name);
    }
}

/// Takes one step back: out of a measurement, out of a mode, from the selection, or else from a path.
pub fn escape(frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    let has_selection = scene.selection.is_some() || scene.region.selection.is_some();
    let view = &mut frame.window.view;
    if view.ruler_start.is_some() {
        view.ruler_start = None;
    } else if view.mode != Mode::Pick {
        view.mode = Mode::Pick;
    } else if let Some((layer, _)) = scene.shown_path().filter(|_| !has_selection) {
        frame.emit(Action::Tool(ToolChange::Clear(&path::TOOL, layer)));
    } else {
        region(frame, RegionChange::Deselect);
    }
}

/// Asking for the present mode leaves it.
fn enter(frame: &mut FrameContext, mode: Mode) {
    let scene = &frame.workspace.scene;
    let view = &mut frame.window.view;
    view.mode = if view.mode == mode { Mode::Pick } else { mode };
    view.ruler_start = None;
    view.extends_section = false;
    if view.mode == Mode::Clip && scene.region.clip.is_none() {
        region(frame, RegionChange::SetClip(scene.bounds().map(Clip::from)));
    }
}

pub fn toggle_slice(frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    let within = scene
        .region
        .clip
        .or(scene.bounds().map(Clip::from))
        .filter(|_| scene.region.slice.is_none());
    // A flat layer cannot be cut across its height.
    let up = scene.camera.up.axis();
    let slice = within.map(|within| {
        let has_height = within.min[up] < within.max[up];
        let axis = if has_height { Axis::ALL[up] } else { Axis::X };
        Slice::across(axis, within)
    });
    region(frame, RegionChange::SetSlice(slice));
}

pub fn step_slice(frame: &mut FrameContext, steps: f64) {
    let slice = frame.workspace.scene.region.slice;
    region(
        frame,
        RegionChange::SetSlice(slice.map(|slice| slice.stepped(steps))),
    );
}

pub fn region(frame: &mut FrameContext, change: RegionChange) {
    frame.emit(Action::Region(change));
}

fn view(frame: &mut FrameContext, change: ViewChange) {
    frame.emit(Action::View(change));
}

fn look(frame: &mut FrameContext, side: Side) {
    view(frame, ViewChange::From(side));
}
