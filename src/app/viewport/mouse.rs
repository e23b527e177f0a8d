//! What clicks, drags, the wheel and a pinch do in the view.

use eframe::egui::{CursorIcon, PointerButton, Response, Vec2};

use crate::app::state::{Mode, ViewState};
use crate::app::widgets;
use crate::render::Pick;
use crate::scene::region::Ruler;
use crate::scene::{Action, RegionChange, Scene, ViewChange};

/// Scrolling this many points doubles the magnification.
const SCROLL_TO_DOUBLE: f32 = 160.0;

/// `pick` tells what is under the pointer.
pub fn click(
    response: &Response,
    view: &mut ViewState,
    pick: impl Fn() -> Option<Pick>,
) -> Option<Action> {
    // A click that misses keeps the selection: it is more often a slip than a wish to clear.
    let pick = response.clicked().then(pick)??;
    let is_same_point = view.ruler_start.is_none_or(|start| start == pick.position);
    if response.double_clicked() && is_same_point {
        view.ruler_start = None;
        return Some(Action::View(ViewChange::Pivot(pick.position)));
    }
    match view.mode {
        Mode::Measure if is_same_point => view.ruler_start = Some(pick.position),
        Mode::Measure => {
            let ruler = Ruler {
                from: view.ruler_start.take()?,
                to: pick.position,
            };
            return Some(Action::Region(RegionChange::Measure(ruler)));
        }
        Mode::Box | Mode::Lasso | Mode::Section => {}
        Mode::Pick | Mode::Clip => {
            let select = if response.ctx.input(widgets::is_shift_click) {
                Action::SelectSecond
            } else {
                Action::Select
            };
            return Some(select(pick.layer, pick.row));
        }
    }
    None
}

pub fn steer(
    response: &Response,
    mode: Mode,
    scene: &Scene,
    pick: impl Fn() -> Option<Pick>,
) -> Option<Action> {
    let before = scene.camera;
    let context = &response.ctx;
    let size = response.rect.size().into();
    let cursor = response.interact_pointer_pos().or(response.hover_pos())? - response.rect.min;
    let mut camera = before;
    let (modifiers, scroll, pinch) = context.input(|input| {
        (
            input.modifiers,
            input.smooth_scroll_delta().y,
            input.zoom_delta(),
        )
    });
    let is_steering =
        response.dragged() && !(mode.selects() && response.dragged_by(PointerButton::Primary));
    let orbit_button = if mode.selects() {
        PointerButton::Secondary
    } else {
        PointerButton::Primary
    };
    let delta = response.drag_delta();
    if is_steering && delta != Vec2::ZERO {
        if scene.is_flat() {
            // A saved scene may have it tilted.
            camera.top_view();
            camera.pan(delta.into(), size);
        } else if response.dragged_by(orbit_button)
            && !(modifiers.shift || modifiers.ctrl || modifiers.command)
        {
            camera.orbit(delta.into(), size);
        } else {
            camera.pan(delta.into(), size);
        }
    }
    if is_steering {
        context.set_cursor_icon(CursorIcon::Grabbing);
    } else if mode.selects() || matches!(mode, Mode::Measure | Mode::Section) {
        context.set_cursor_icon(CursorIcon::Crosshair);
    }
    let factor = pinch * (scroll / SCROLL_TO_DOUBLE).exp2();
    if response.hovered() && factor != 1.0 {
        // A survey is so wide that a zoom would otherwise end far above its ground, or under it.
        if scene.visible_layers().any(|layer| layer.survey().is_some())
            && let Some(pick) = pick()
        {
            camera.focus_on(pick.position);
        }
        camera.zoom(factor.into(), cursor.into(), size);
    }
    (camera != before).then_some(Action::View(ViewChange::Set(camera)))
}
