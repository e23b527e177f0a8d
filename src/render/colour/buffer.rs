//! A layer's colour buffer: 32 bits for each point, which decide its colour and whether a filter
//! hides it.
//!
//! A scalar field's value is stored as a number, so that its map, range and filter can change
//! without a pass over the points. Anything else is stored as RGB, with a category's rank in the
//! top byte. A row that fails the layer's conditions has `FILTERED_OUT`, which is neither.

use std::cmp::Ordering;
use std::sync::Arc;

use super::histogram::Histogram;
use super::palette::{MISSING_COLOUR, category_colour};
use crate::data::{Categories, Colours, Dataset, parallel, spread_rows};
use crate::render::gpu::Error;
use crate::render::gpu::pages::Pages;
use crate::render::gpu::shaders::LISTED_CATEGORIES;
use crate::render::prepare::by_address::ByAddress;
use crate::render::prepare::chunks::SMALL_LAYER;
use crate::render::{CategoryOrder, NO_GROUP, ScalarField};

/// The brightness that a quarter of a scan's points should reach.
const WELL_EXPOSED: f64 = 0.55;
const EXPOSURE_SAMPLES: usize = 4096;
const ROWS_PER_TASK: usize = 1 << 18;

/// All that decides a layer's colour buffer.
#[derive(Clone, PartialEq)]
pub enum ColourSource {
    Rgb(RgbChannels),
    Uniform([u8; 3]),
    Scalar(ScalarField),
    Categories(ScalarField, CategoryOrder),
    /// Categories that are ASPRS classes, which have their usual colours.
    Classes(ScalarField),
}

/// What the values in a colour buffer stand for.
#[derive(Clone)]
pub enum ColourEncoding {
    Colours,
    /// Less `origin`, so that 32 bits tell times and map coordinates apart.
    Scalar {
        origin: f64,
        histogram: Arc<Histogram>,
    },
    Categories {
        entries: Vec<(String, [u8; 3])>,
        more: usize,
    },
}

/// Takes the encoded value of each row, and stores it.
type Store<'a> = &'a mut dyn FnMut(&(dyn Fn(usize) -> u32 + Sync)) -> Result<(), Error>;

/// A dataset, compared by the identity of its attributes.
#[derive(Clone)]
pub struct RgbChannels(pub Dataset);

impl PartialEq for RgbChannels {
    fn eq(&self, other: &Self) -> bool {
        let identities = |dataset: &Dataset| -> Vec<_> {
            dataset
                .attributes
                .iter()
                .map(|attribute| ByAddress(attribute.values.clone()))
                .collect()
        };
        identities(&self.0) == identities(&other.0)
    }
}

impl ColourSource {
    /// Whether rows of one colour form a group, and do not merely have similar values.
    pub fn groups_rows(&self) -> bool {
        matches!(self, Self::Rgb(_) | Self::Categories(..) | Self::Classes(_))
    }

    /// Encodes a layer of `len` rows.
    pub fn encode(&self, len: usize, store: Store) -> Result<ColourEncoding, Error> {
        match self {
            Self::Uniform(colour) => store(&|_| encode_rgb(*colour, None))?,
            Self::Rgb(RgbChannels(dataset)) => match dataset.colours() {
                Some(colours) => {
                    let levels = exposure(len, colours);
                    store(&|row| {
                        encode_rgb(colours.get(row).map(|level| levels[level as usize]), None)
                    })?;
                }
                None => store(&|_| encode_rgb(MISSING_COLOUR, None))?,
            },
            Self::Scalar(field) => {
                let histogram = Arc::new(Histogram::of(len, |row| field.number(row)));
                let [low, high] = histogram.usual;
                let origin = if low.abs() > 2.0 * (high - low) {
                    low
                } else {
                    0.0
                };
                store(&|row| encode_scalar(field.number(row) - origin))?;
                return Ok(ColourEncoding::Scalar { origin, histogram });
            }
            Self::Categories(field, _) | Self::Classes(field) => {
                let order = match self {
                    Self::Categories(_, order) => order.clone(),
                    _ => CategoryOrder::default(),
                };
                let field = field.single();
                // A class has one colour, whichever others are there.
                let class_colour = |&class: &f64| {
                    let colour = Categories::class_colour(class);
                    let colour = colour.or((class >= 0.0).then(|| category_colour(class as usize)));
                    colour.filter(|_| matches!(self, Self::Classes(_)))
                };
                return match field.texts() {
                    Some(texts) => by_category(
                        len,
                        |row| Some(&texts[row]).filter(|text| !text.is_empty()),
                        Ord::cmp,
                        |_| None,
                        &order,
                        store,
                    ),
                    None => by_category(
                        len,
                        |row| Some(field.number(row)).filter(|value| !value.is_nan()),
                        f64::total_cmp,
                        class_colour,
                        &order,
                        store,
                    ),
                };
            }
        }
        Ok(ColourEncoding::Colours)
    }
}

/// Bits that sort as the numbers do, and 0 for a missing value.
pub fn encode_scalar(value: f64) -> u32 {
    let bits = (value as f32 + 0.0).to_bits();
    match bits >> 31 {
        _ if value.is_nan() => 0,
        0 => bits | 1 << 31,
        _ => !bits,
    }
}

/// Sends the encoded values of `rows`, out of `len`, to `pages`, in that order.
pub fn upload_colours(
    rows: &[u32],
    len: usize,
    encode_row: &(dyn Fn(usize) -> u32 + Sync),
    pages: &mut Pages,
) -> Result<(), Error> {
    // The rows lie anywhere. Encoded in their own order first, each costs one cache miss, and not one
    // for each attribute.
    let by_row = (2 * rows.len() > len).then(|| parallel::collect(len, encode_row));
    let encode = |rows: &[u32]| {
        let rows = rows.iter().map(|&row| row as usize);
        Ok(match &by_row {
            Some(by_row) => Vec::from_iter(rows.map(|row| by_row[row])),
            None => Vec::from_iter(rows.map(encode_row)),
        })
    };
    parallel::stream(rows.chunks(ROWS_PER_TASK), encode, |values| {
        pages.append(&values)
    })
}

fn encode_rgb([red, green, blue]: [u8; 3], rank: Option<usize>) -> u32 {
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
    own_colour: impl Fn(&T) -> Option<[u8; 3]> + Sync,
    order: &CategoryOrder,
    store: Store,
) -> Result<ColourEncoding, Error> {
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
    let hues = order.hues(examples[ungrouped..].iter().map(T::to_string));
    let colour_of = |rank: usize| {
        own_colour(&examples[rank])
            .or_else(|| Some(category_colour(hues[rank.checked_sub(ungrouped)?])))
            .unwrap_or(MISSING_COLOUR)
    };
    store(&|row| {
        let rank =
            category_of(row).and_then(|own| examples.binary_search_by(|it| compare(it, &own)).ok());
        encode_rgb(rank.map_or(MISSING_COLOUR, colour_of), rank)
    })?;
    let listed = examples.iter().take(LISTED_CATEGORIES as usize).enumerate();
    let entries: Vec<_> = listed
        .map(|(rank, category)| (category.to_string(), colour_of(rank)))
        .collect();
    Ok(ColourEncoding::Categories {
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
