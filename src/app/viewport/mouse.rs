//! What clicks, drags, the wheel and a pinch do in the view.

use eframe::egui::{CursorIcon, PointerButton, Response, Vec2};

use crate::app::widgets;
use crate::render::Renderer;
use crate::scene::{Action, Camera, ViewChange};

/// Scrolling this many points doubles the magnification.
const SCROLL_TO_DOUBLE: f32 = 160.0;

pub fn action(response: &Response, before: Camera, renderer: &Renderer) -> Option<Action> {
    let context = &response.ctx;
    let size = response.rect.size().into();
    let cursor = response.interact_pointer_pos().or(response.hover_pos())? - response.rect.min;
    let pick = || renderer.pick((cursor * context.pixels_per_point()).into());
    if response.double_clicked() {
        return pick().map(|pick| Action::View(ViewChange::Pivot(pick.position)));
    }
    // A click that misses keeps the selection: it is more often a slip than a wish to clear.
    if response.clicked() {
        let select = if context.input(widgets::is_shift_click) { Action::SelectSecond } else { Action::Select };
        return pick().map(|pick| select(pick.layer, pick.row));
    }

    let mut camera = before;
    let (modifiers, scroll, pinch) =
        context.input(|input| (input.modifiers, input.smooth_scroll_delta().y, input.zoom_delta()));
    let delta = response.drag_delta();
    if delta != Vec2::ZERO {
        if response.dragged_by(PointerButton::Primary) && !(modifiers.shift || modifiers.ctrl || modifiers.command) {
            camera.orbit(delta.into(), size);
        } else {
            camera.pan(delta.into(), size);
        }
    }
    if response.dragged() {
        context.set_cursor_icon(CursorIcon::Grabbing);
    }
    let factor = pinch * (scroll / SCROLL_TO_DOUBLE).exp2();
    if response.hovered() && factor != 1.0 {
        camera.zoom(factor.into(), cursor.into(), size);
    }
    (camera != before).then_some(Action::View(ViewChange::Set(camera)))
}
