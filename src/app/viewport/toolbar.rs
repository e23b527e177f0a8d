//! The mouse's modes, and the switches for the slice and the projection.

use eframe::egui::{Area, Context, Frame, Id, Order, Rect, Separator, Ui, Vec2, pos2};

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::keys::{Command, rows, view};
use crate::app::paint::{MARGIN, plate_colour};
use crate::app::state::Mode;
use crate::app::theme;

const MODES: [(Mode, Icon, Command); 6] = [
    (Mode::Pick, Icon::Pointer, view::PICK),
    (Mode::Box, Icon::Marquee, view::BOX),
    (Mode::Lasso, Icon::Lasso, view::LASSO),
    (Mode::Measure, Icon::Ruler, view::MEASURE),
    (Mode::Section, Icon::Section, view::SECTION),
    (Mode::Clip, Icon::Crop, view::CLIP),
];
const HEIGHT: f32 = 228.0;
/// At the foot of the view.
const AXES_ROOM: f32 = 88.0;

/// A column at the middle of the view's left edge, which leaves the corners to what is written
/// there.
pub fn show(context: &Context, frame: &mut FrameContext, view: Rect) -> Rect {
    let lowest = view.bottom() - AXES_ROOM - HEIGHT;
    let top = (view.center().y - HEIGHT / 2.0).min(lowest);
    let corner = pos2(view.left() + MARGIN, top.max(view.top() + MARGIN));
    let plate = Frame::new()
        .fill(plate_colour())
        .corner_radius(6)
        .inner_margin(3);
    let area = Area::new(Id::unique("toolbar"))
        .order(Order::Background)
        .fade_in(false)
        .fixed_pos(corner)
        .show(context, |ui| {
            plate.show(ui, |ui| {
                ui.spacing_mut().item_spacing = Vec2::splat(2.0);
                ui.set_width(theme::ROW_HEIGHT);
                buttons(ui, frame);
            });
        });
    area.response.rect
}

fn buttons(ui: &mut Ui, frame: &mut FrameContext) {
    for (mode, icon, command) in MODES {
        let is_on = frame.window.view.mode == mode;
        toggle(ui, frame, icon, command, is_on);
    }
    ui.add(Separator::default().spacing(5.0));
    let scene = &frame.workspace.scene;
    toggle(
        ui,
        frame,
        Icon::Slice,
        view::SLICE,
        scene.region.slice.is_some(),
    );
    toggle(
        ui,
        frame,
        Icon::Cube,
        view::ORTHOGRAPHIC,
        scene.camera.orthographic,
    );
    let is_open = frame.workspace.controllers.table.settings().is_some();
    toggle(ui, frame, Icon::Table, rows::TABLE, is_open);
}

fn toggle(ui: &mut Ui, frame: &mut FrameContext, icon: Icon, command: Command, is_on: bool) {
    let name = format!("{} ({})", command.name, command.keys(ui.ctx()));
    if icon.toggle(ui, &name, is_on).clicked() {
        command.run(ui.ctx(), frame);
    }
}
