//! The selected row, its neighbours, and the ball that a radius search looked in.

use nalgebra::Vector3;

use super::palette::{
    DROPPED_COLOUR, FEATURE_COLOUR, INCOMING_COLOUR, NEIGHBOUR_COLOUR, OVERLAP_COLOUR,
    SELECTION_COLOUR,
};
use crate::data::spread_rows;
use crate::render::{Anchor, DrawnLayer, Stroke, lighten, with_alpha, with_casing};
use crate::scene::{Ball, Selection, Wire};

/// Of more neighbours than this, an even sample is marked.
const MOST_MARKED: usize = 8192;
/// Beyond this many neighbours, their lines fade and their discs get no rings, or a hub would be one
/// blot. The discs stand out even so, since all else is dimmed.
const FEW_NEIGHBOURS: usize = 48;

type Marker = (Anchor, [u8; 3]);

pub fn strokes(layer: &DrawnLayer, selection: &Selection) -> Vec<Stroke> {
    let Some(centre) = layer.anchor(selection.row) else {
        return Vec::new();
    };
    let overlap = selection.overlap();
    let markers_of = |rows: &[(u32, f64)], colour| -> Vec<Marker> {
        let marker = |place: usize| {
            let row = rows[place].0;
            let colour = if overlap.contains(&row) {
                OVERLAP_COLOUR
            } else {
                colour
            };
            Some((layer.anchor(row)?, colour))
        };
        spread_rows(rows.len(), MOST_MARKED)
            .filter_map(marker)
            .collect()
    };
    let neighbours = markers_of(&selection.neighbours, NEIGHBOUR_COLOUR);
    let incoming = markers_of(&selection.incoming, INCOMING_COLOUR);
    let dropped = markers_of(&selection.dropped, DROPPED_COLOUR);
    let mut by_features = markers_of(&selection.by_features, FEATURE_COLOUR);
    by_features.retain(|&(_, colour)| colour != OVERLAP_COLOUR);

    // Dots shrink as the neighbourhood does on screen, so that it never becomes one blot.
    let span = match selection.ball {
        Some(ball) => ball.radius as f32 / centre.unit,
        None => neighbours
            .iter()
            .chain(&incoming)
            .map(|&(anchor, _)| centre.vector_to(anchor).norm() / centre.unit)
            .fold(0.0, f32::max),
    };
    let count = neighbours.len() + incoming.len() + dropped.len();
    let dot_radius = (0.3 * span / (count as f32).sqrt()).clamp(1.2, 4.0);
    let line_width = (0.5 * dot_radius).clamp(0.8, 1.8);
    // Neighbours by features may lie anywhere, so their dots stay large enough to see from afar.
    let far_radius = (16.0 / (by_features.len() as f32).sqrt())
        .clamp(1.2, 4.0)
        .max(dot_radius);

    // With two spaces shown, a colour says which one a neighbour is from, so it is kept pure.
    let has_two_spaces = !selection.by_features.is_empty();
    let whiteness = if has_two_spaces { 0.0 } else { 0.2 };
    let mut lines = Vec::new();
    let mut markers = Vec::new();
    for (group, radius) in [
        (by_features, far_radius),
        (incoming, dot_radius),
        (neighbours, dot_radius),
    ] {
        let strength = (FEW_NEIGHBOURS as f32 / group.len() as f32).min(1.0);
        let has_rings = strength == 1.0 || has_two_spaces;
        // Lines overlap the most where they start.
        let alphas = [strength.max(0.02), strength.sqrt().max(0.1)];
        for (anchor, colour) in group {
            if let Some([start, end]) = centre.line_to(anchor, 1.0) {
                let start_colour = if has_two_spaces {
                    colour
                } else {
                    SELECTION_COLOUR
                };
                lines.push(Stroke {
                    start_colour: with_alpha(start_colour, alphas[0]),
                    ..Stroke::line(start, end, line_width, with_alpha(colour, alphas[1]))
                });
            }
            markers.push(match anchor.disc {
                Some(_) if !has_rings => continue,
                Some(disc) => Stroke::ring(
                    anchor.offset,
                    disc + 0.5,
                    1.6,
                    opaque(lighten(colour, whiteness)),
                ),
                None => Stroke::dot(anchor.offset, radius, opaque(colour)),
            });
        }
    }
    let hollow_dot = |&(anchor, colour): &Marker| {
        Stroke::ring(
            anchor.offset,
            0.55 * dot_radius,
            0.45 * dot_radius,
            opaque(colour),
        )
    };
    let wires = selection.ball.map(|ball| wireframe(layer, centre, ball));
    let parts = [
        dropped.iter().map(hollow_dot).collect(),
        lines,
        markers,
        wires.unwrap_or_default(),
        centre_markers(centre, span, dot_radius),
    ];
    parts.map(with_casing).concat()
}

/// `span` is the neighbourhood's radius on screen.
fn centre_markers(centre: Anchor, span: f32, dot_radius: f32) -> Vec<Stroke> {
    let colour = opaque(SELECTION_COLOUR);
    if let Some(disc) = centre.disc {
        return vec![Stroke::ring(centre.offset, disc + 1.0, 2.6, colour)];
    }
    // While the neighbourhood is too small to catch the eye, the ring goes around all of it.
    let ring_radius = if span < 18.0 {
        (span + 4.0).max(10.0)
    } else {
        1.4 * dot_radius + 3.0
    };
    vec![
        Stroke::dot(centre.offset, (1.4 * dot_radius).max(2.4), colour),
        Stroke::ring(centre.offset, ring_radius, 1.8, colour),
    ]
}

fn wireframe(layer: &DrawnLayer, centre: Anchor, ball: Ball) -> Vec<Stroke> {
    let stroke = |Wire { ends, strength }| {
        let [start, end] = ends.map(|end| (Vector3::from(centre.offset) + end.cast()).into());
        Stroke::line(
            start,
            end,
            0.8 + strength,
            with_alpha(SELECTION_COLOUR, strength),
        )
    };
    let wires = ball.wires(&layer.camera().rotation());
    wires.into_iter().map(stroke).collect()
}

fn opaque(colour: [u8; 3]) -> [u8; 4] {
    with_alpha(colour, 1.0)
}
