//! The mouse's modes, and the switches for the slice and the projection.

use eframe::egui::{Area, Context, Frame, Id, Order, Rect, Separator, Ui, Vec2, vec2};

use super::{MARGIN, commands, plate_colour};
use crate::app::icons::Icon;
use crate::app::keys::Command;
use crate::app::panels::Shared;
use crate::app::theme;
use crate::scene::ViewChange;

/// What the left button does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Pick,
    Box,
    Lasso,
    Measure,
    Clip,
}

const MODES: [(Mode, Icon, Command); 5] = [
    (Mode::Pick, Icon::Pointer, commands::PICK),
    (Mode::Box, Icon::Marquee, commands::BOX),
    (Mode::Lasso, Icon::Lasso, commands::LASSO),
    (Mode::Measure, Icon::Ruler, commands::MEASURE),
    (Mode::Clip, Icon::Crop, commands::CLIP),
];

impl Mode {
    pub fn selects(self) -> bool {
        matches!(self, Self::Box | Self::Lasso)
    }

    pub(super) fn hint(self, has_start: bool) -> Option<&'static str> {
        match self {
            Self::Pick => None,
            Self::Box | Self::Lasso => {
                Some("Drag round points. Shift adds, Ctrl subtracts, right drag orbits")
            }
            Self::Measure if has_start => Some("Click the point to measure to"),
            Self::Measure => Some("Click the point to measure from"),
            Self::Clip => Some("Drag a handle to move its face, with Shift the whole box"),
        }
    }
}

/// A column at the middle of the view's left edge, which leaves the corners to what is written
/// there.
pub fn show(context: &Context, shared: &mut Shared, view: Rect) -> Rect {
    let corner = view.left_center() - vec2(-MARGIN, 4.0 * theme::ROW_HEIGHT);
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
                buttons(ui, shared);
            });
        });
    area.response.rect
}

fn buttons(ui: &mut Ui, shared: &mut Shared) {
    let is_clicked = |ui: &mut Ui, icon: Icon, command: Command, is_on| {
        icon.toggle(
            ui,
            &format!("{} ({})", command.name, command.keys(ui.ctx())),
            is_on,
        )
        .clicked()
    };
    let scene = &shared.workspace.scene;
    for (mode, icon, command) in MODES {
        if is_clicked(ui, icon, command, shared.controls.view.mode == mode) {
            commands::enter(shared, mode);
        }
    }
    ui.add(Separator::default().spacing(5.0));
    if is_clicked(
        ui,
        Icon::Slice,
        commands::SLICE,
        scene.region.slice.is_some(),
    ) {
        commands::toggle_slice(shared);
    }
    if is_clicked(
        ui,
        Icon::Cube,
        commands::ORTHOGRAPHIC,
        scene.camera.orthographic,
    ) {
        commands::view(
            shared,
            ViewChange::SetOrthographic(!scene.camera.orthographic),
        );
    }
}
