//! The selection's neighbourhood, enlarged. In a dense scan it lies within a pixel of the click.
//!
//! The projection is parallel and turns with the camera, so the ring at the furthest neighbour is a true sphere.

use eframe::egui::{Align2, Color32, CursorIcon, Id, Pos2, Rect, Sense, Stroke, Ui, UiBuilder, Vec2, vec2};
use nalgebra::Vector3;

use super::Shared;
use crate::app::icons::Icon;
use crate::app::{format, theme};
use crate::render::{NEIGHBOUR_COLOUR, SELECTION_COLOUR};
use crate::scene::{Action, ViewChange};

/// How near the pointer must be to a point, in points.
const REACH: f32 = 8.0;
/// Beyond this many, lines to the neighbours would hide them.
const MOST_SPOKES: usize = 128;

struct Dot {
    row: u32,
    at: Pos2,
    /// From −1 at the front of the ring's sphere to 1 at its back.
    depth: f32,
}

pub fn show(ui: &mut Ui, id: Id, rect: Rect, shared: &mut Shared) {
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::DEEP);
    let workspace = shared.workspace;
    let Some((selection, layer)) = workspace.selected() else { return };
    let Some(centre) = layer.position(selection.row).map(Vector3::from) else { return };

    let rotation = workspace.scene.camera.rotation();
    let offset = |row| Some((row, rotation * (Vector3::from(layer.position(row)?) - centre)));
    let offsets: Vec<_> = selection.neighbours.iter().filter_map(|&(row, _)| offset(row)).collect();
    let reach = offsets.iter().map(|(_, offset)| offset.norm()).fold(f64::MIN_POSITIVE, f64::max);
    let radius = (rect.height() / 2.0 - 9.0).max(1.0);
    let dot = |(row, offset): (u32, Vector3<f64>)| {
        let unit = (offset / reach).cast::<f32>();
        Dot { row, at: rect.center() + vec2(unit.x, -unit.y) * radius, depth: unit.z.clamp(-1.0, 1.0) }
    };
    let mut neighbours: Vec<_> = offsets.into_iter().map(dot).collect();
    neighbours.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    let around = workspace.surroundings.iter().filter_map(|&row| offset(row)).map(dot);
    let around: Vec<_> = around.filter(|dot| rect.contains(dot.at)).collect();

    let size = (radius * 0.3 / (neighbours.len() as f32).sqrt()).clamp(0.9, 3.2);
    let colour = theme::srgb(NEIGHBOUR_COLOUR);
    painter.circle(rect.center(), radius, Color32::from_white_alpha(3), Stroke::new(1.0, theme::LINE));
    for dot in &around {
        painter.circle_filled(dot.at, size * 0.65, theme::MUTED.gamma_multiply(0.45));
    }
    for dot in neighbours.iter().filter(|_| neighbours.len() <= MOST_SPOKES) {
        painter.line_segment([rect.center(), dot.at], Stroke::new(1.0, colour.gamma_multiply(0.4)));
    }
    for dot in &neighbours {
        painter.circle_filled(dot.at, size * (1.0 - 0.2 * dot.depth), colour.gamma_multiply(0.85 - 0.15 * dot.depth));
    }
    painter.circle(rect.center(), 4.5, theme::srgb(SELECTION_COLOUR), Stroke::new(1.5, theme::DEEP));
    if let Some(&(_, furthest)) = selection.neighbours.last() {
        let text = format!("r = {}", format::significant(furthest, 3));
        painter.text(rect.left_bottom() + vec2(7.0, -5.0), Align2::LEFT_BOTTOM, text, theme::small(), theme::MUTED);
    }

    let response = ui.interact(rect, id, Sense::click_and_drag()).accessible_name("Magnified neighbourhood");
    let dots = || neighbours.iter().chain(&around);
    if response.dragged() {
        let mut camera = workspace.scene.camera;
        camera.orbit(response.drag_delta().into(), (rect.size() * 2.0).into());
        shared.emit(Action::View(ViewChange::Set(camera)));
    } else if let Some(pointer) = response.hover_pos() {
        let distance = |dot: &Dot| dot.at.distance(pointer);
        let nearest = dots().filter(|dot| distance(dot) < REACH).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(dot) = nearest {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            shared.highlighted = Some(dot.row);
            shared.actions.extend(response.clicked().then_some(Action::GoTo(layer.id(), dot.row)));
        }
    }
    if let Some(dot) = dots().find(|dot| Some(dot.row) == shared.highlighted) {
        painter.circle_stroke(dot.at, size + 3.0, Stroke::new(1.5, theme::BRIGHT));
        let name = layer.dataset.name_of(dot.row as usize);
        painter.text(rect.right_bottom() - vec2(7.0, 5.0), Align2::RIGHT_BOTTOM, name, theme::small(), theme::TEXT);
    }

    let corner = Align2::RIGHT_TOP.align_size_within_rect(Vec2::splat(theme::ROW_HEIGHT), rect.shrink(3.0));
    if Icon::Fit.button(&mut ui.new_child(UiBuilder::new().max_rect(corner)), "Fly there (G)").clicked() {
        shared.emit(Action::View(ViewChange::FitSelection));
    }
}
