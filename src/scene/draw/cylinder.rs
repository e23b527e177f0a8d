//! The selected point's M3C2 cylinder, with both clouds' points and a ring at each one's mean.

use std::f64::consts::TAU;

use nalgebra::Vector3;

use super::palette::{CYLINDER_COLOURS, SELECTION_COLOUR};
use crate::data::spread_rows;
use crate::render::{Anchor, Stroke, with_alpha, with_casing};
use crate::tools::compare::Cylinder;

/// Of more of a cloud's points than this, an even sample is marked.
const MOST_MARKED: usize = 4096;
const RING_PIECES: usize = 48;
const SIDE_LINES: usize = 8;

pub fn strokes(centre: Anchor, cylinder: &Cylinder) -> Vec<Stroke> {
    let axis = Vector3::from(cylinder.axis);
    let across = axis.cross(&Vector3::ith(axis.iamin(), 1.0)).normalize();
    let place = |offset: Vector3<f64>| (Vector3::from(centre.offset) + offset.cast()).into();
    let on_wall = |height: f64, turns: f64| {
        let (sin, cos) = (TAU * turns).sin_cos();
        place(axis * height + (across * cos + axis.cross(&across) * sin) * cylinder.radius)
    };
    let ring = |height: f64, width: f32, colour: [u8; 4]| {
        let at = move |piece: usize| on_wall(height, piece as f64 / RING_PIECES as f64);
        (0..RING_PIECES).map(move |piece| Stroke::line(at(piece), at(piece + 1), width, colour))
    };

    let wall_colour = with_alpha(SELECTION_COLOUR, 0.7);
    let mut wall = Vec::new();
    for height in cylinder.ends {
        wall.extend(ring(height, 1.2, wall_colour));
    }
    wall.extend((0..SIDE_LINES).map(|line| {
        let [start, end] = cylinder
            .ends
            .map(|height| on_wall(height, line as f64 / SIDE_LINES as f64));
        Stroke::line(start, end, 0.9, wall_colour)
    }));

    // Dots shrink as the cylinder does on screen, so that they never become one blot.
    let span = cylinder.radius as f32 / centre.unit;
    let mut dots = Vec::new();
    let mut means = Vec::new();
    for (cloud, points) in cylinder.points.iter().enumerate() {
        let colour = with_alpha(CYLINDER_COLOURS[cloud], 1.0);
        let radius = (0.3 * span / (points.len() as f32).sqrt()).clamp(1.2, 4.0);
        let marked = spread_rows(points.len(), MOST_MARKED);
        dots.extend(marked.map(|point| Stroke::dot(place(points[point].into()), radius, colour)));
        if !points.is_empty() {
            means.extend(ring(cylinder.means[cloud], 2.0, colour));
        }
    }
    if cylinder.has_data {
        let [start, end] = cylinder.means.map(|height| place(axis * height));
        means.push(Stroke::line(
            start,
            end,
            2.4,
            with_alpha(SELECTION_COLOUR, 1.0),
        ));
    }
    [wall, means, dots].map(with_casing).concat()
}
