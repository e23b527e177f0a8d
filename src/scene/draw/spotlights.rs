//! What keeps its brightness while the rest is dimmed.

use std::collections::BTreeSet;

use crate::data::spread_rows;
use crate::render::{DrawnLayer, Stroke};
use crate::scene::Selection;

/// The share of their contrast that the layers keep behind a neighbourhood. The user is still
/// finding their way in them.
pub const BEHIND_SELECTION: f32 = 0.55;
/// The same behind walks or a path.
pub const BEHIND_ROUTES: f32 = 0.3;
/// Of more rows than this, an even sample is lit.
const MOST_LIT: usize = 8192;
/// In points: the least radius of the light round a neighbourhood on a surface.
const SMALLEST_POOL: f32 = 36.0;

/// Each row's disc. A surface has none.
pub fn on_discs(layer: &DrawnLayer, rows: impl IntoIterator<Item = u32>) -> Vec<Stroke> {
    let rows = Vec::from_iter(BTreeSet::from_iter(rows));
    let light = |place: usize| {
        let anchor = layer.anchor(rows[place])?;
        Some(Stroke::spotlight(anchor.offset, anchor.disc?, 0.0))
    };
    spread_rows(rows.len(), MOST_LIT)
        .filter_map(light)
        .collect()
}

/// The discs of the selection and its neighbours, or on a surface a soft pool of light round them.
pub fn on_selection(layer: &DrawnLayer, selection: &Selection) -> Vec<Stroke> {
    let sample = |rows: &[(u32, f64)]| {
        Vec::from_iter(spread_rows(rows.len(), MOST_LIT).map(|place| rows[place].0))
    };
    let neighbours = sample(&selection.neighbours);
    if layer.has_discs() {
        let rows = [
            vec![selection.row],
            neighbours,
            sample(&selection.incoming),
            sample(&selection.by_features),
        ];
        return on_discs(layer, rows.concat());
    }
    let Some(centre) = layer.anchor(selection.row) else {
        return Vec::new();
    };
    let span = neighbours
        .into_iter()
        .filter_map(|row| Some(centre.vector_to(layer.anchor(row)?).norm() / centre.unit))
        .fold(SMALLEST_POOL, f32::max);
    vec![Stroke::spotlight(centre.offset, span, 1.5 * span)]
}
