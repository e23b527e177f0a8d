//! The pieces of what is drawn over the view: projected positions, plates, tags and colour ramps.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align2, Color32, FontId, Galley, Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};
use nalgebra::Vector3;

use super::{format, theme};
use crate::render::ramp;
use crate::scene::{Camera, ColourMap};

/// Between the view's edge and what is written over it.
pub const MARGIN: f32 = 14.0;
pub const AXIS_COLOURS: [[u8; 3]; 3] = [[240, 113, 113], [126, 211, 133], [88, 166, 255]];

/// Where a position appears in the window, unless it is behind the eye.
pub fn project(camera: &Camera, view: Rect, point: [f64; 3]) -> Option<Pos2> {
    camera
        .project(point, view.size().into())
        .map(|(pixel, _)| view.min + Vec2::from(pixel))
}

/// The part of a line that is ahead of the eye.
pub fn project_line(camera: &Camera, view: Rect, ends: [[f64; 3]; 2]) -> Option<[Pos2; 2]> {
    let ahead = ends.map(|end| camera.to_view(end).z - camera.near());
    let end = |own: usize| match (ahead[own], ahead[1 - own]) {
        (0.0.., _) => project(camera, view, ends[own]),
        (behind, other @ 0.0..) => project(
            camera,
            view,
            Vector3::from(ends[own])
                .lerp(&ends[1 - own].into(), behind / (behind - other))
                .into(),
        ),
        _ => None,
    };
    Some([end(0)?, end(1)?])
}

/// A plate, which keeps writing legible over any picture.
pub fn plate(painter: &Painter, rect: Rect) {
    painter.rect_filled(rect, theme::RADIUS, plate_colour());
}

/// Dark writing needs more cover than bright.
pub fn plate_colour() -> Color32 {
    theme::colours()
        .deep
        .gamma_multiply(if theme::colours().is_light {
            0.94
        } else {
            0.82
        })
}

/// One line of text, which ends in an ellipsis if it is longer than `width`.
pub fn line_within(
    painter: &Painter,
    text: &str,
    font: FontId,
    colour: Color32,
    width: f32,
) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}

/// A name that fits `width` in the body's font. Its middle goes, since files often differ only at
/// their ends.
pub fn name_within(painter: &Painter, name: &str, width: f32) -> String {
    let fits = |text: &String| {
        let galley = painter.layout_no_wrap(text.clone(), theme::body(), Color32::PLACEHOLDER);
        galley.size().x <= width
    };
    let letters = name.chars().count();
    let lengths = Vec::from_iter(3..=letters);
    let fitting = lengths.partition_point(|&most| fits(&format::without_middle(name, most)));
    format::without_middle(name, 2 + fitting.max(1))
}

/// Small text on a plate.
pub fn tag(painter: &Painter, corner: Pos2, text: String, colour: Color32) {
    let galley = painter.layout(
        text,
        theme::small(),
        colour,
        painter.clip_rect().width() - 4.0 * MARGIN,
    );
    let padding = vec2(8.0, 5.0);
    let rect = Rect::from_min_size(corner, galley.size() + 2.0 * padding);
    plate(painter, rect);
    painter.galley(rect.min + padding, galley, colour);
}

/// A title and a line of facts, with its `corner` at a place as far as the view allows.
pub fn callout(
    painter: &Painter,
    view: Rect,
    corner: Align2,
    at: Pos2,
    [title, facts]: [String; 2],
) {
    let title = painter.layout(
        title,
        theme::strong(),
        theme::colours().bright,
        view.width() / 2.0,
    );
    let facts = painter.layout(
        facts,
        theme::small(),
        theme::colours().text,
        view.width() / 2.0,
    );
    let padding = vec2(7.0, 4.0);
    let below = vec2(0.0, title.size().y);
    let size = vec2(title.size().x.max(facts.size().x), below.y + facts.size().y) + 2.0 * padding;
    let wanted = corner.anchor_size(at, size);
    let rect = Rect::from_min_size(wanted.min.min(view.max - size).max(view.min), size);
    // Twice, so that names beneath it do not show through.
    plate(painter, rect);
    plate(painter, rect);
    painter.galley(rect.min + padding, title, theme::colours().bright);
    painter.galley(rect.min + padding + below, facts, theme::colours().text);
}

pub fn paint_ramp(painter: &Painter, rect: Rect, map: ColourMap) {
    const STRIPS: u32 = 32;
    let mut mesh = Mesh::default();
    for edge in 0..=STRIPS {
        let share = edge as f32 / STRIPS as f32;
        let x = rect.left() + rect.width() * share;
        let colour = theme::srgb(ramp(map, share.into()));
        mesh.colored_vertex(pos2(x, rect.top()), colour);
        mesh.colored_vertex(pos2(x, rect.bottom()), colour);
    }
    for corner in 0..2 * STRIPS {
        mesh.add_triangle(corner, corner + 1, corner + 2);
    }
    painter.add(mesh);
}
