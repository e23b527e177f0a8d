//! Drags the nodes of a flat graph, and marks those that are pinned.

use eframe::egui::{CursorIcon, Painter, PointerButton, Pos2, Rect, Response, Stroke, Vec2};

use crate::app::paint::project;
use crate::app::state::Mode;
use crate::app::theme;
use crate::render::Renderer;
use crate::scene::region::VisibilityFilter;
use crate::scene::{Action, Arrangement, LayerId, Scene};

/// In points. Smaller nodes are too dense to pan between, so a drag on one pans too.
const SMALLEST_RADIUS: f32 = 2.0;
/// Bounds a frame's work.
const MOST_MARKED: usize = 2000;

#[derive(Default)]
pub struct NodeDrag {
    /// The node under the button, and its offset from the pointer.
    held: Option<(LayerId, u32, Vec2)>,
}

impl NodeDrag {
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn follow(
        &mut self,
        view: &Response,
        mode: Mode,
        scene: &Scene,
        renderer: &Renderer,
    ) -> Option<Action> {
        if view.drag_started_by(PointerButton::Primary) {
            let (origin, modifiers) = view
                .ctx
                .input(|input| (input.pointer.press_origin(), input.modifiers));
            let may_hold = mode == Mode::Pick && modifiers.is_none() && scene.is_flat();
            self.held = origin
                .filter(|_| may_hold)
                .and_then(|at| node_at(view, at, scene, renderer));
        }
        if !view.dragged() && !view.drag_stopped() {
            self.held = None;
        }
        let (id, row, offset) = self.held?;
        view.ctx.set_cursor_icon(CursorIcon::Grabbing);
        let pointer = view.rect.clamp(view.interact_pointer_pos()?);
        if view.drag_delta() == Vec2::ZERO {
            return None;
        }
        let (camera, size) = (&scene.camera, view.rect.size().into());
        let from = scene.layer(id)?.position(row)?;
        let pixel = pointer + offset - view.rect.min;
        let [x, y, _] = camera.unproject(pixel.into(), camera.to_view(from).z, size);
        Some(Action::Arrange(id, Arrangement::Drag(row, [x, y, from[2]])))
    }
}

fn node_at(
    view: &Response,
    at: Pos2,
    scene: &Scene,
    renderer: &Renderer,
) -> Option<(LayerId, u32, Vec2)> {
    let pick = renderer.pick(((at - view.rect.min) * view.ctx.pixels_per_point()).into())?;
    let layer = scene.layer(pick.layer).filter(|layer| layer.can_pin())?;
    let offset = project(&scene.camera, view.rect, layer.position(pick.row)?)? - at;
    let radius = renderer.node_radii(pick.layer)?(pick.row);
    (radius >= SMALLEST_RADIUS && offset.length() <= radius + 1.5)
        .then_some((pick.layer, pick.row, offset))
}

/// A dot on each pinned node of the active layer. Saved pictures go without.
pub fn paint_pins(painter: &Painter, view: Rect, scene: &Scene) {
    let Some(layer) = scene.active_layer().filter(|layer| layer.visible) else {
        return;
    };
    let mut pins = layer.pins().take(MOST_MARKED).peekable();
    if pins.peek().is_none() {
        return;
    }
    let visibility = VisibilityFilter::of(scene, layer);
    let in_sight = visibility.test();
    let colours = theme::colours();
    for at in pins.filter_map(|(row, _)| project(&scene.camera, view, in_sight(row as usize)?)) {
        painter.circle(at, 2.0, colours.bright, Stroke::new(1.0, colours.deep));
    }
}
