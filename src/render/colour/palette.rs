//! Colour ramps, and the hues of categories.

use crate::render::ColourMap;

/// For a value that is not a number.
pub const MISSING_COLOUR: [u8; 3] = [110, 114, 122];
/// Small marks in these show on a dark backdrop and on a light one. The earlier are the furthest apart.
const CATEGORY_HUES: [u32; 20] = [
    0x4c9be8, 0xf59a38, 0x56c45c, 0xe8504f, 0xa97cf0, 0x40d6d0, 0xf2dc48, 0xf58cc8, 0xb07a50,
    0xb4b9c2, 0x5660f0, 0xb4e664, 0xd83cb4, 0x1f9680, 0xffc4a0, 0xa6d4ff, 0x9a9a30, 0xb83c64,
    0xa0f0c8, 0xd8bcff,
];

/// A map's sRGB colour at `position`, from 0 to 1. Maps stop short of ends that would vanish in the
/// background.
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
    gradient
        .eval_continuous(start + (end - start) * position.clamp(0.0, 1.0))
        .as_array()
}

/// Beyond the hues, they come again lighter and then darker.
pub fn category_colour(rank: usize) -> [u8; 3] {
    let [_, hue @ ..] = CATEGORY_HUES[rank % CATEGORY_HUES.len()].to_be_bytes();
    match rank / CATEGORY_HUES.len() % 3 {
        0 => hue,
        1 => lighten(hue, 0.4),
        _ => hue.map(|channel| channel / 3 * 2),
    }
}

/// Mixes in a share of white.
pub fn lighten(colour: [u8; 3], share: f32) -> [u8; 3] {
    colour.map(|channel| channel + (f32::from(255 - channel) * share) as u8)
}

/// Keeps the hue and swaps light for dark, so that what stood out on black stands out on white.
pub fn invert_lightness([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let least = red.min(green).min(blue);
    let headroom = u8::MAX - red.max(green).max(blue);
    let [red, green, blue] = [red, green, blue].map(|channel| channel - least + headroom);
    [red, green, blue, alpha]
}

pub fn with_alpha([red, green, blue]: [u8; 3], alpha: f32) -> [u8; 4] {
    [red, green, blue, (alpha * 255.0).round() as u8]
}
