//! How a colour buffer's values become colours, and the legend that explains them. Changing these
//! needs no pass over the points.

use std::sync::Arc;

use super::buffer::{ColourEncoding, encode_scalar};
use super::histogram::Histogram;
use super::palette::{MISSING_COLOUR, ramp, with_alpha};
use crate::render::gpu::shaders::{ColourParams, RAMP_STEPS};
use crate::render::{ColourMap, Filter};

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

pub struct ColourMapping {
    /// For the legend.
    pub title: String,
    pub map: ColourMap,
    /// The values at the two ends of the map; `None` follows the data.
    pub range: Option<[f64; 2]>,
    pub filter: Option<Filter>,
}

impl Default for ColourMapping {
    fn default() -> Self {
        Self {
            title: String::new(),
            map: ColourMap::Viridis,
            range: None,
            filter: None,
        }
    }
}

impl ColourMapping {
    /// The shaders' parameters and the legend, for a colour buffer with this encoding.
    pub fn resolve(&self, encoding: &ColourEncoding) -> (ColourParams, Option<Legend>) {
        let mut params = ColourParams::default();
        let legend = match encoding {
            ColourEncoding::Colours => None,
            ColourEncoding::Scalar { origin, histogram } => {
                let automatic = if self.map == ColourMap::Diverging {
                    histogram.centred()
                } else {
                    histogram.usual
                };
                let range = self.range.unwrap_or(automatic);
                params.is_ramp = 1;
                params.range = range.map(|end| (end - origin).clamp(-1e37, 1e37) as f32);
                if let Some(Filter::Within(limits)) = self.filter {
                    params.is_filtered = 1;
                    params.limits = limits.map(|limit| encode_scalar(limit - origin));
                }
                Some(Legend::Ramp {
                    title: self.title.clone(),
                    range,
                    map: self.map,
                    histogram: histogram.clone(),
                })
            }
            ColourEncoding::Categories { entries, more } => {
                if let Some(Filter::Without(hidden)) = &self.filter {
                    params.is_filtered = 1;
                    for (rank, (name, _)) in entries.iter().enumerate() {
                        if hidden.contains(name) {
                            params.hidden[rank / 32] |= 1 << (rank % 32);
                        }
                    }
                }
                Some(Legend::Categories {
                    title: self.title.clone(),
                    entries: entries.clone(),
                    more: *more,
                })
            }
        };
        (params, legend)
    }
}

/// A map as the shaders read it.
pub fn ramp_steps(map: ColourMap) -> Vec<[u8; 4]> {
    let steps = (0..RAMP_STEPS).map(|step| ramp(map, f64::from(step) / f64::from(RAMP_STEPS - 1)));
    steps
        .chain([MISSING_COLOUR])
        .map(|colour| with_alpha(colour, 1.0))
        .collect()
}
