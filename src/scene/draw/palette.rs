//! The colours of the highlights, for panels and legends to match.

use crate::compute::walk::Turn;
use crate::render::lighten;

/// For the selected row.
pub const SELECTION_COLOUR: [u8; 3] = [255, 196, 61];
pub const NEIGHBOUR_COLOUR: [u8; 3] = [92, 225, 255];
/// For an edge that comes in, which is warm where those that leave are cool.
pub const INCOMING_COLOUR: [u8; 3] = [255, 150, 100];
/// For a neighbour by features, shown beside those by position.
pub const FEATURE_COLOUR: [u8; 3] = [255, 110, 220];
/// For a row that is a neighbour in both spaces.
pub const OVERLAP_COLOUR: [u8; 3] = [245, 245, 255];
pub const GRADIENT_COLOUR: [u8; 3] = [150, 255, 110];
/// For a neighbour that a cap left out.
pub const DROPPED_COLOUR: [u8; 3] = [255, 128, 112];
/// For two sets of walks side by side.
pub const CONTRAST_COLOURS: [[u8; 3]; 2] = [[255, 158, 66], [214, 132, 255]];
/// For the scan's points in an M3C2 cylinder, and the reference's. Neither is on the diverging map.
pub const CYLINDER_COLOURS: [[u8; 3]; 2] = [GRADIENT_COLOUR, FEATURE_COLOUR];
/// For a shortest path's start and its end.
pub const PATH_COLOURS: [[u8; 3]; 2] = [GRADIENT_COLOUR, FEATURE_COLOUR];
/// For the points selected with a box or a lasso.
pub const REGION_COLOUR: [u8; 3] = [255, 84, 128];

/// Bright hues that stay apart for any run of consecutive walks.
pub fn walk_colour(walk: usize) -> [u8; 3] {
    let hue = (0.45 + walk as f64 * std::f64::consts::GOLDEN_RATIO).fract();
    lighten(colorous::SINEBOW.eval_continuous(hue).as_array(), 0.25)
}

/// For a step's candidates of one kind.
pub fn turn_colour(turn: Turn) -> [u8; 3] {
    match turn {
        Turn::First => NEIGHBOUR_COLOUR,
        Turn::Return => [255, 110, 168],
        Turn::Common => [126, 231, 135],
        Turn::Outward => [255, 166, 66],
    }
}
