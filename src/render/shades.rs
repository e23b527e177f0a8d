//! The 32 bits that decide each point's colour, and whether a filter hides it.
//!
//! An amount stays a number, so that its map, range and filter can change without a pass over the
//! points. Any other shade is a colour, with a category's rank in its top byte.

use std::cmp::Ordering;
use std::sync::Arc;

use super::ScalarField;
use super::chunks::SMALL_LAYER;
use super::gpu::Error;
use super::histogram::Histogram;
use super::latest::Same;
use super::pages::{PIECE, Pages};
use super::palette::{MISSING_COLOUR, category_colour};
use super::shaders::LISTED_CATEGORIES;
use crate::data::{Colours, Dataset, parallel};
use crate::scene::{ColourBy, Layer, Up, spread_rows};

/// The brightness that a quarter of a scan's points should reach.
const WELL_EXPOSED: f64 = 0.55;
const EXPOSURE_SAMPLES: usize = 4096;
/// The label that clusterings and classifiers give to rows of no group.
const NO_GROUP: &str = "-1";

/// All that decides a layer's shades.
#[derive(Clone, PartialEq)]
pub enum Shading {
    Rgb(Channels),
    Uniform([u8; 3]),
    Amounts(ScalarField),
    Categories(ScalarField),
}

/// What the shades stand for.
pub enum Meaning {
    Colours,
    /// Less `origin`, so that 32 bits tell times and map coordinates apart.
    Amounts {
        origin: f64,
        histogram: Arc<Histogram>,
    },
    Categories {
        entries: Vec<(String, [u8; 3])>,
        more: usize,
    },
}

/// Takes the shade of each row, and stores it somewhere.
type Store<'a> = &'a mut dyn FnMut(&(dyn Fn(usize) -> u32 + Sync)) -> Result<(), Error>;

/// A dataset, compared by the identity of its attributes.
#[derive(Clone)]
pub struct Channels(Dataset);

impl PartialEq for Channels {
    fn eq(&self, other: &Self) -> bool {
        let identities = |dataset: &Dataset| -> Vec<_> {
            dataset
                .attributes
                .iter()
                .map(|attribute| Same(attribute.values.clone()))
                .collect()
        };
        identities(&self.0) == identities(&other.0)
    }
}

impl Shading {
    pub fn of(layer: &Layer, up: Up) -> Self {
        match (
            &layer.appearance.colour_by,
            layer.scalar_field(&layer.appearance.colour_by, up),
        ) {
            (_, Some(field)) if field.is_categorical(layer.appearance.map) => {
                Self::Categories(field)
            }
            (_, Some(field)) => Self::Amounts(field),
            (ColourBy::Rgb, _) => Self::Rgb(Channels(layer.dataset.clone())),
            (ColourBy::Uniform(colour), _) => Self::Uniform(*colour),
            _ => Self::Uniform(MISSING_COLOUR),
        }
    }

    /// Whether rows of one colour form a group, and do not merely have similar values.
    pub fn groups_rows(&self) -> bool {
        matches!(self, Self::Rgb(_) | Self::Categories(_))
    }

    /// Shades a layer of `len` rows.
    pub fn shade(&self, len: usize, store: Store) -> Result<Meaning, Error> {
        match self {
            Self::Uniform(colour) => store(&|_| coloured(*colour, None))?,
            Self::Rgb(Channels(dataset)) => match dataset.colours() {
                Some(colours) => {
                    let levels = exposure(len, colours);
                    store(&|row| {
                        coloured(colours.get(row).map(|level| levels[level as usize]), None)
                    })?;
                }
                None => store(&|_| coloured(MISSING_COLOUR, None))?,
            },
            Self::Amounts(field) => {
                let histogram = Arc::new(Histogram::of(len, |row| field.number(row)));
                let [low, high] = histogram.usual;
                let origin = if low.abs() > 2.0 * (high - low) {
                    low
                } else {
                    0.0
                };
                store(&|row| shade_of(field.number(row) - origin))?;
                return Ok(Meaning::Amounts { origin, histogram });
            }
            Self::Categories(field) => {
                let field = field.single();
                return match field.texts() {
                    Some(texts) => by_category(
                        len,
                        |row| Some(&texts[row]).filter(|text| !text.is_empty()),
                        Ord::cmp,
                        store,
                    ),
                    None => by_category(
                        len,
                        |row| Some(field.number(row)).filter(|value| !value.is_nan()),
                        f64::total_cmp,
                        store,
                    ),
                };
            }
        }
        Ok(Meaning::Colours)
    }
}

/// Ordered as the amounts are, and 0 for a missing one.
pub fn shade_of(amount: f64) -> u32 {
    let bits = (amount as f32 + 0.0).to_bits();
    match bits >> 31 {
        _ if amount.is_nan() => 0,
        0 => bits | 1 << 31,
        _ => !bits,
    }
}

/// Sends the shades of `rows` to `pages`, in that order.
pub fn upload(
    rows: &[u32],
    shade_of: &(dyn Fn(usize) -> u32 + Sync),
    pages: &mut Pages,
) -> Result<(), Error> {
    rows.chunks(PIECE).try_for_each(|rows| {
        pages.append(&parallel::collect(rows.len(), |slot| {
            shade_of(rows[slot] as usize)
        }))
    })
}

fn coloured([red, green, blue]: [u8; 3], rank: Option<usize>) -> u32 {
    u32::from_le_bytes([
        red,
        green,
        blue,
        rank.and_then(|rank| rank.try_into().ok())
            .unwrap_or(u8::MAX),
    ])
}

fn by_category<T: ToString + Send + Sync>(
    len: usize,
    category_of: impl Fn(usize) -> Option<T> + Sync,
    compare: impl Fn(&T, &T) -> Ordering + Sync,
    store: Store,
) -> Result<Meaning, Error> {
    let one_of_each = |mut categories: Vec<T>| {
        categories.sort_unstable_by(&compare);
        categories.dedup_by(|a, b| compare(a, b).is_eq());
        categories.shrink_to_fit();
        categories
    };
    let blocks = parallel::map(parallel::blocks(len, SMALL_LAYER), |rows| {
        one_of_each(rows.filter_map(&category_of).collect())
    });
    let examples = one_of_each(blocks.into_iter().flatten().collect());
    let ungrouped = usize::from(
        examples
            .first()
            .is_some_and(|first| first.to_string() == NO_GROUP),
    );
    let colour_of = |rank: usize| {
        rank.checked_sub(ungrouped)
            .map_or(MISSING_COLOUR, category_colour)
    };
    store(&|row| {
        let rank = category_of(row)
            .map(|own| examples.partition_point(|example| compare(example, &own).is_lt()));
        coloured(rank.map_or(MISSING_COLOUR, colour_of), rank)
    })?;
    let listed = examples.iter().take(LISTED_CATEGORIES as usize).enumerate();
    let entries: Vec<_> = listed
        .map(|(rank, category)| (category.to_string(), colour_of(rank)))
        .collect();
    Ok(Meaning::Categories {
        more: examples.len() - entries.len(),
        entries,
    })
}

/// The level to show for each level in the file. Most files are shown as they are; a dark one,
/// which usually holds linear light where sRGB is expected, is lifted by at most that difference.
fn exposure(len: usize, colours: Colours) -> [u8; 256] {
    let mut brightest: Vec<_> = spread_rows(len, EXPOSURE_SAMPLES)
        .filter_map(|row| colours.get(row).into_iter().max())
        .collect();
    brightest.sort_unstable();
    let upper_quartile = brightest
        .get(brightest.len() * 3 / 4)
        .map_or(0.0, |&level| f64::from(level) / 255.0);
    let is_dark = upper_quartile > 0.0 && upper_quartile < WELL_EXPOSED;
    let power = if is_dark {
        WELL_EXPOSED.log(upper_quartile).max(1.0 / 2.2)
    } else {
        1.0
    };
    std::array::from_fn(|level| ((level as f64 / 255.0).powf(power) * 255.0).round() as u8)
}
