//! A section's line, the edges of its strip, and the letters at its ends.

use eframe::egui::{Align2, Painter, Rect, Stroke};
use nalgebra::Vector3;

use crate::app::paint::{project, project_line};
use crate::app::theme;
use crate::scene::Camera;
use crate::scene::region::SectionLine;

/// At the start and the end, in the view and in the plot alike.
pub const END_NAMES: [&str; 2] = ["A", "B"];

pub fn paint(painter: &Painter, view: Rect, camera: &Camera, line: &SectionLine) {
    let colours = theme::colours();
    let stroke = |ends: [Vector3<f64>; 2], stroke: Stroke| {
        if let Some(ends) = project_line(camera, view, ends.map(Into::into)) {
            painter.line_segment(ends, stroke);
        }
    };
    for leg in line.corners.windows(2) {
        let ends = [leg[0], leg[1]].map(Vector3::from);
        let right = (ends[1] - ends[0]).cross(&Vector3::ith(line.up.axis(), 1.0));
        let half = right.try_normalize(0.0).unwrap_or_default() * line.width / 2.0;
        for side in [half, -half] {
            stroke(
                ends.map(|end| end + side),
                Stroke::new(1.0, colours.bright.gamma_multiply(0.55)),
            );
        }
        stroke(ends, Stroke::new(4.0, colours.deep.gamma_multiply(0.8)));
        stroke(ends, Stroke::new(1.8, colours.bright));
    }
    for (number, &corner) in line.corners.iter().enumerate() {
        let Some(at) = project(camera, view, corner) else {
            continue;
        };
        let end = [0, line.corners.len() - 1]
            .iter()
            .position(|&end| end == number);
        let radius = if end.is_some() { 9.0 } else { 3.5 };
        painter.circle(at, radius, colours.bright, Stroke::new(1.5, colours.deep));
        if let Some(end) = end {
            painter.text(
                at,
                Align2::CENTER_CENTER,
                END_NAMES[end],
                theme::strong(),
                colours.deep,
            );
        }
    }
}
