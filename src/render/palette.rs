//! The colours that the renderer uses, for panels and legends to match.

use crate::scene::ColourMap;

pub const SELECTION_COLOUR: [u8; 3] = [255, 196, 61];
pub const NEIGHBOUR_COLOUR: [u8; 3] = [92, 225, 255];
/// For a neighbour by features, shown beside those by position.
pub const FEATURE_COLOUR: [u8; 3] = [255, 110, 220];
/// For a row that is a neighbour in both spaces.
pub const OVERLAP_COLOUR: [u8; 3] = [245, 245, 255];
pub const GRADIENT_COLOUR: [u8; 3] = [150, 255, 110];
/// For a neighbour that a cap left out.
pub const DROPPED_COLOUR: [u8; 3] = [255, 128, 112];
/// For a value that is not a number.
pub(super) const MISSING_COLOUR: [u8; 3] = [110, 114, 122];

/// A map's sRGB colour at `position`, from 0 to 1. Maps stop short of ends that would vanish in the background.
pub fn ramp(map: ColourMap, position: f64) -> [u8; 3] {
    let (gradient, start, end) = match map {
        ColourMap::Viridis => (colorous::VIRIDIS, 0.16, 1.0),
        ColourMap::Plasma => (colorous::PLASMA, 0.2, 0.97),
        ColourMap::Inferno => (colorous::INFERNO, 0.2, 1.0),
        ColourMap::Turbo => (colorous::TURBO, 0.05, 0.95),
        ColourMap::Cool => (colorous::COOL, 0.2, 1.0),
        ColourMap::Greys => (colorous::GREYS, 0.8, 0.0),
        ColourMap::Diverging => (colorous::RED_BLUE, 0.92, 0.08),
        ColourMap::Categories => return category_colour((position * 10.0).min(9.0) as usize),
    };
    gradient.eval_continuous(start + (end - start) * position.clamp(0.0, 1.0)).as_array()
}

/// Bright hues that stay apart for any run of consecutive walks.
pub fn walk_colour(walk: usize) -> [u8; 3] {
    let hue = (0.45 + walk as f64 * std::f64::consts::GOLDEN_RATIO).fract();
    lighten(colorous::SINEBOW.eval_continuous(hue).as_array(), 0.25)
}

pub(super) fn category_colour(rank: usize) -> [u8; 3] {
    let hues = || colorous::TABLEAU10.iter().chain(&colorous::SET3);
    hues().nth(rank % hues().count()).map_or(MISSING_COLOUR, colorous::Color::as_array)
}

/// Mixes in a share of white.
pub(super) fn lighten(colour: [u8; 3], share: f32) -> [u8; 3] {
    colour.map(|channel| channel + (f32::from(255 - channel) * share) as u8)
}

pub(super) fn with_alpha([red, green, blue]: [u8; 3], alpha: f32) -> [u8; 4] {
    [red, green, blue, (alpha * 255.0).round() as u8]
}
