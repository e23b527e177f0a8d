//! The box or lasso that is being dragged.

use eframe::egui::{Event, Modifiers, Painter, PointerButton, Pos2, Rect, Response, Shape, Stroke};

use crate::app::state::Mode;
use crate::app::theme;
use crate::scene::draw::REGION_COLOUR;
use crate::scene::region::{Combine, Outline};
use crate::scene::{Camera, RegionChange};

/// In points: the shortest side of a lasso, and the least size of a shape that is more than a
/// slipped click.
const LEAST_STEP: f32 = 3.0;

#[derive(Default)]
pub struct Lasso {
    /// Where the pointer has been since the button went down.
    path: Vec<Pos2>,
    modifiers: Modifiers,
}

impl Lasso {
    /// Reads the events themselves, since one slow frame may hold a whole stroke.
    pub fn follow(&mut self, view: &Response, mode: Mode, camera: Camera) -> Vec<RegionChange> {
        if !mode.selects() {
            self.path.clear();
            return Vec::new();
        }
        let is_on_view = |at| {
            view.rect.shrink(4.0).contains(at)
                && view
                    .ctx
                    .layer_id_at(at)
                    .is_none_or(|layer| layer == view.layer_id)
        };
        let mut changes = Vec::new();
        for event in view.ctx.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed: true,
                    modifiers,
                } => {
                    self.path = Vec::from_iter(is_on_view(pos).then_some(pos));
                    self.modifiers = modifiers;
                }
                Event::PointerMoved(at)
                    if self.path.last().is_some_and(|last| {
                        mode == Mode::Box || last.distance(at) >= LEAST_STEP
                    }) =>
                {
                    self.path.push(at);
                }
                Event::PointerButton {
                    button: PointerButton::Primary,
                    ..
                } => {
                    changes.extend(self.finish(view.rect, mode, camera));
                    self.path.clear();
                }
                _ => {}
            }
        }
        changes
    }

    pub fn paint(&self, painter: &Painter, mode: Mode) {
        let mut corners = self.corners(mode);
        corners.extend(corners.first().copied());
        painter.line(
            corners.clone(),
            Stroke::new(3.0, theme::colours().deep.gamma_multiply(0.7)),
        );
        painter.extend(Shape::dashed_line(
            &corners,
            Stroke::new(1.5, theme::srgb(REGION_COLOUR)),
            6.0,
            3.0,
        ));
    }

    fn corners(&self, mode: Mode) -> Vec<Pos2> {
        match (mode, &self.path[..]) {
            (Mode::Box, &[first, .., last]) => {
                vec![
                    first,
                    Pos2::new(last.x, first.y),
                    last,
                    Pos2::new(first.x, last.y),
                ]
            }
            _ => self.path.clone(),
        }
    }

    fn finish(&self, view: Rect, mode: Mode, camera: Camera) -> Option<RegionChange> {
        let corners = self.corners(mode);
        if corners.len() < 3 || Rect::from_points(&corners).size().max_elem() < 2.0 * LEAST_STEP {
            return None;
        }
        let combine = match self.modifiers {
            Modifiers { shift: true, .. } => Combine::Add,
            modifiers if modifiers.any() => Combine::Subtract,
            _ => Combine::Replace,
        };
        // What lies beyond the view's edge was not seen, and so is not meant.
        let corners = corners
            .into_iter()
            .map(|corner| (view.clamp(corner) - view.min).into())
            .collect();
        Some(RegionChange::Select(
            combine,
            Some(Outline {
                camera,
                size: view.size().into(),
                corners,
            }),
        ))
    }
}
