//! The part of a layer's colouring that costs nothing to change, and the legend that explains the
//! whole.

use std::sync::Arc;

use super::histogram::Histogram;
use super::palette::{MISSING_COLOUR, ramp, with_alpha};
use super::shaders::{RAMP_STEPS, Tint};
use super::shades::{Meaning, shade_of};
use crate::scene::region::Filter;
use crate::scene::{Appearance, ColourMap};

/// What a layer's colours mean.
#[derive(Clone, Debug, PartialEq)]
pub enum Legend {
    /// Paint it with [`ramp`].
    Ramp {
        title: String,
        range: [f64; 2],
        map: ColourMap,
        histogram: Arc<Histogram>,
    },
    /// `more` counts the values that are not listed.
    Categories {
        title: String,
        entries: Vec<(String, [u8; 3])>,
        more: usize,
    },
}

impl Meaning {
    pub fn tint(&self, appearance: &Appearance) -> (Tint, Option<Legend>) {
        let (title, map, mut tint) = (
            appearance.colour_by.name().to_owned(),
            appearance.map,
            Tint::default(),
        );
        match self {
            Self::Colours => (tint, None),
            Self::Amounts { origin, histogram } => {
                let suited = if map == ColourMap::Diverging {
                    histogram.centred()
                } else {
                    histogram.usual
                };
                let range = appearance.range.unwrap_or(suited);
                (tint.is_ramp, tint.range) =
                    (1, range.map(|end| (end - origin).clamp(-1e37, 1e37) as f32));
                if let Some(Filter::Within(limits)) = appearance.filter {
                    (tint.is_filtered, tint.limits) =
                        (1, limits.map(|limit| shade_of(limit - origin)));
                }
                (
                    tint,
                    Some(Legend::Ramp {
                        title,
                        range,
                        map,
                        histogram: histogram.clone(),
                    }),
                )
            }
            Self::Categories { entries, more } => {
                if let Some(Filter::Without(hidden)) = &appearance.filter {
                    tint.is_filtered = 1;
                    let ranks =
                        (0..entries.len()).filter(|&rank| hidden.contains(&entries[rank].0));
                    ranks.for_each(|rank| tint.hidden[rank / 32] |= 1 << (rank % 32));
                }
                (
                    tint,
                    Some(Legend::Categories {
                        title,
                        entries: entries.clone(),
                        more: *more,
                    }),
                )
            }
        }
    }
}

/// A map as the shaders read it.
pub fn steps_of(map: ColourMap) -> Vec<[u8; 4]> {
    let steps = (0..RAMP_STEPS).map(|step| ramp(map, f64::from(step) / f64::from(RAMP_STEPS - 1)));
    steps
        .chain([MISSING_COLOUR])
        .map(|colour| with_alpha(colour, 1.0))
        .collect()
}
