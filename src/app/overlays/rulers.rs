//! Measurements, as labelled lines.

use eframe::egui::{Align2, Painter, Pos2, Rect, Stroke, vec2};

use crate::app::paint::{AXIS_COLOURS, callout, project, project_line};
use crate::app::{format, theme};
use crate::geo::LengthUnit;
use crate::scene::Camera;
use crate::scene::region::Ruler;

/// The length, and its parts along the axes, to a thousandth or to four digits, whichever is finer.
pub fn readings(ruler: &Ruler, unit: Option<LengthUnit>) -> (String, [String; 3]) {
    let length = ruler.length();
    let text = |value: f64| {
        format::aligned(
            value + 0.0,
            length,
            4 + length.log10().clamp(0.0, 9.0) as usize,
        )
    };
    let [x, y, z] = ruler.offset().map(text);
    // The parts stand in one line, which ends with their unit.
    (
        format::length(text(length), unit),
        [x, y, format::length(z, unit)],
    )
}

pub fn paint(
    painter: &Painter,
    view: Rect,
    camera: &Camera,
    ruler: &Ruler,
    unit: Option<LengthUnit>,
) {
    let mut corner = ruler.from;
    for (axis, colour) in AXIS_COLOURS.into_iter().enumerate() {
        let start = corner;
        corner[axis] = ruler.to[axis];
        if let Some(leg) = project_line(camera, view, [start, corner]) {
            painter.line_segment(
                leg,
                Stroke::new(1.0, theme::ink(colour).gamma_multiply(0.8)),
            );
        }
    }
    let Some(ends) = project_line(camera, view, [ruler.from, ruler.to]) else {
        return;
    };
    painter.line_segment(
        ends,
        Stroke::new(4.0, theme::colours().deep.gamma_multiply(0.8)),
    );
    painter.line_segment(ends, Stroke::new(1.8, theme::colours().bright));
    for end in [ruler.from, ruler.to]
        .into_iter()
        .filter_map(|end| project(camera, view, end))
    {
        paint_end(painter, end);
    }

    let (length, [x, y, z]) = readings(ruler, unit);
    let middle = ends[0].lerp(ends[1], 0.5);
    if let Some(at) = [middle, ends[1], ends[0]]
        .into_iter()
        .find(|&at| view.contains(at))
        .filter(|_| ruler.length() > 0.0)
    {
        // Above the line and on the side where that falls away, so that the label covers none of
        // it.
        let along = ends[1] - ends[0];
        let is_level = along.y.abs() < 0.05 * along.x.abs();
        let (corner, across) = if is_level {
            (Align2::CENTER_BOTTOM, 0.0)
        } else if along.x * along.y > 0.0 {
            (Align2::LEFT_BOTTOM, 4.0)
        } else {
            (Align2::RIGHT_BOTTOM, -4.0)
        };
        callout(
            painter,
            view,
            corner,
            at + vec2(across, -7.0),
            [length, format!("Δx {x}   Δy {y}   Δz {z}")],
        );
    }
}

fn paint_end(painter: &Painter, at: Pos2) {
    painter.circle(
        at,
        3.5,
        theme::colours().bright,
        Stroke::new(1.5, theme::colours().deep),
    );
}
