//! Reads a dataset's colour attributes, whatever their names and scale, as 8-bit sRGB.

use super::parallel::{self, BLOCK, blocks};
use super::{Dataset, Values};

const CHANNEL_NAMES: [[&str; 3]; 4] = [
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["color_r", "color_g", "color_b"],
];
const SPLAT_NAMES: [&str; 3] = ["f_dc_0", "f_dc_1", "f_dc_2"];

/// The constant spherical harmonic, 1 / (2√π), which weighs a Gaussian splat's base colour.
const HARMONIC_0: f64 = 0.282_094_791_773_878_14;

/// A view of three attributes as colours. The attributes themselves stay as the file had them.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Colours<'a> {
    channels: [&'a Values; 3],
    scale: f64,
    offset: f64,
}

impl Colours<'_> {
    #[inline]
    pub fn get(&self, row: usize) -> [u8; 3] {
        if let [Values::U8(red), Values::U8(green), Values::U8(blue)] = self.channels
            && self.scale == 1.0
        {
            return [red[row], green[row], blue[row]];
        }
        self.channels
            .map(|channel| (channel.number(row) * self.scale + self.offset + 0.5) as u8)
    }

    /// One channel in 16 bits.
    #[inline]
    pub fn channel_u16(&self, row: usize, channel: usize) -> u16 {
        ((self.channels[channel].number(row) * self.scale + self.offset) * 257.0 + 0.5) as u16
    }
}

impl Dataset {
    #[doc(hidden)]
    pub fn has_colours(&self) -> bool {
        self.colour_channels()
            .or_else(|| self.channels(SPLAT_NAMES))
            .is_some()
    }

    /// The rows' colours, if they have any. This reads 16-bit and float channels once, to learn
    /// their scale.
    #[doc(hidden)]
    pub fn colours(&self) -> Option<Colours<'_>> {
        if let Some(channels) = self.colour_channels() {
            return Some(Colours {
                channels,
                scale: 255.0 / full_scale(channels),
                offset: 0.0,
            });
        }
        let channels = self.channels(SPLAT_NAMES)?;
        Some(Colours {
            channels,
            scale: 255.0 * HARMONIC_0,
            offset: 127.5,
        })
    }

    fn colour_channels(&self) -> Option<[&Values; 3]> {
        CHANNEL_NAMES
            .into_iter()
            .find_map(|names| self.channels(names))
    }

    fn channels(&self, names: [&str; 3]) -> Option<[&Values; 3]> {
        let channel =
            |name| Some(&*self.attribute(name)?.values).filter(|values| values.is_numeric());
        Some([channel(names[0])?, channel(names[1])?, channel(names[2])?])
    }
}

/// The value that means full brightness. Types do not tell: many tools put 0 to 255 in 16 bits or
/// in floats.
fn full_scale(channels: [&Values; 3]) -> f64 {
    if channels
        .iter()
        .all(|channel| matches!(channel, Values::U8(_) | Values::I8(_)))
    {
        return 255.0;
    }
    let brightest = |channel: &Values| {
        let of_block =
            |rows: std::ops::Range<usize>| rows.map(|row| channel.number(row)).fold(0.0, f64::max);
        parallel::map(blocks(channel.len(), BLOCK), of_block)
            .into_iter()
            .fold(0.0, f64::max)
    };
    match channels.map(brightest).into_iter().fold(0.0, f64::max) {
        // Float colours overshoot 1 a little after tone mapping or interpolation.
        ..2.0 if !channels[0].is_integer() => 1.0,
        ..=255.0 => 255.0,
        _ => 65_535.0,
    }
}
