//! A shortest path: a bright line through its nodes, with a ring at each end.

use super::palette::{OVERLAP_COLOUR, PATH_COLOURS};
use crate::data::spread_rows;
use crate::render::{Anchor, DrawnLayer, Stroke, with_alpha, with_casing};

/// A longer path is drawn through an even sample of its nodes.
const MOST_NODES: usize = 20_000;
/// On a longer path, marks on the nodes would run together.
const MOST_MARKED: usize = 64;

pub fn strokes(layer: &DrawnLayer, rows: &[u32]) -> Vec<Stroke> {
    let sample = spread_rows(rows.len(), MOST_NODES).map(|place| rows[place]);
    let mut drawn = Vec::from_iter(sample.chain(rows.last().copied()));
    drawn.dedup();
    let anchors = Vec::from_iter(drawn.into_iter().filter_map(|row| layer.anchor(row)));
    let white = with_alpha(OVERLAP_COLOUR, 1.0);
    let line = |pair: &[Anchor]| {
        let [start, end] = pair[0].line_to(pair[1], 1.0)?;
        Some(Stroke::line(start, end, 3.0, white))
    };
    let lines = anchors.windows(2).filter_map(line).collect();

    let ring = |anchor: &Anchor, gap: f32, width: f32, colour| {
        Stroke::ring(
            anchor.offset,
            anchor.disc.unwrap_or(2.0) + gap,
            width,
            colour,
        )
    };
    let mut rings = Vec::new();
    if anchors.len() <= MOST_MARKED {
        rings.extend(anchors.iter().map(|anchor| ring(anchor, 0.5, 2.0, white)));
    }
    let ends = [anchors.first(), anchors.last()].into_iter().flatten();
    rings.extend(
        ends.zip(PATH_COLOURS)
            .map(|(end, colour)| ring(end, 4.0, 2.6, with_alpha(colour, 1.0))),
    );
    [lines, rings].map(with_casing).concat()
}
