//! Works out each point's colour from a layer's appearance, and the legend that explains it.

use std::cmp::Ordering;

use foldhash::HashMap;
use rayon::prelude::*;

use super::chunks::SMALL_LAYER;
use super::latest::Same;
use super::palette::{MISSING_COLOUR, category_colour, ramp, with_alpha};
use crate::data::{Colours, Dataset, Graph, Lists, Matrix, Values};
use crate::scene::{ColourBy, ColourMap, Layer, Up, robust_range};

const LISTED_CATEGORIES: usize = 12;
const RAMP_STEPS: usize = 1024;
/// The brightness that a quarter of a scan's points should reach.
const WELL_EXPOSED: f64 = 0.55;
const EXPOSURE_SAMPLES: usize = 4096;

/// What a layer's colours mean.
#[derive(Clone, Debug, PartialEq)]
pub enum Legend {
    /// Paint it with [`ramp`].
    Ramp { title: String, range: [f64; 2], map: ColourMap },
    /// `more` counts the values that are not listed.
    Categories { title: String, entries: Vec<(String, [u8; 3])>, more: usize },
}

/// All that decides a layer's colours, apart from its positions.
#[derive(Clone, PartialEq)]
pub(super) struct Colouring {
    source: Source,
    title: String,
    map: ColourMap,
    range: Option<[f64; 2]>,
}

#[derive(Clone, PartialEq)]
enum Source {
    Rgb(Channels),
    Coordinate(usize),
    Degree(Same<Graph>),
    Column(Same<Values>),
    Uniform([u8; 3]),
}

/// A dataset, compared by the identity of its attributes.
#[derive(Clone)]
struct Channels(Dataset);

impl PartialEq for Channels {
    fn eq(&self, other: &Self) -> bool {
        let identities = |dataset: &Dataset| -> Vec<_> {
            dataset.attributes.iter().map(|attribute| Same(attribute.values.clone())).collect()
        };
        identities(&self.0) == identities(&other.0)
    }
}

type Painted = (Vec<[u8; 4]>, Option<Legend>);

impl Colouring {
    pub fn of(layer: &Layer, up: Up) -> Self {
        let appearance = &layer.appearance;
        let source = match &appearance.colour_by {
            ColourBy::Rgb => Some(Source::Rgb(Channels(layer.dataset.clone()))),
            ColourBy::Height => Some(Source::Coordinate(up.axis())),
            ColourBy::Degree => layer.graph.clone().map(|graph| Source::Degree(Same(graph))),
            ColourBy::Attribute(name) => {
                layer.dataset.attribute(name).map(|found| Source::Column(Same(found.values.clone())))
            }
            ColourBy::Uniform(colour) => Some(Source::Uniform(*colour)),
        };
        Self {
            source: source.unwrap_or(Source::Uniform(MISSING_COLOUR)),
            title: appearance.colour_by.name().to_owned(),
            map: appearance.map,
            range: appearance.range,
        }
    }

    /// Whether rows of one colour form a group, and do not merely have similar values.
    pub fn groups_rows(&self, legend: Option<&Legend>) -> bool {
        matches!(self.source, Source::Rgb(_)) || matches!(legend, Some(Legend::Categories { .. }))
    }

    /// The colours of `rows`, in that order.
    pub fn paint(&self, positions: &Matrix, rows: &[u32]) -> Painted {
        match &self.source {
            Source::Uniform(colour) => (each(rows, |_| *colour), None),
            Source::Rgb(Channels(dataset)) => match dataset.colours() {
                Some(colours) => {
                    let levels = exposure(rows, colours);
                    (each(rows, |row| colours.get(row).map(|level| levels[level as usize])), None)
                }
                None => (each(rows, |_| MISSING_COLOUR), None),
            },
            Source::Coordinate(axis) => self.by_number(rows, |row| positions.position(row)[*axis]),
            Source::Degree(graph) => self.by_number(rows, |row| graph.arcs_of(row as u32).len() as f64),
            Source::Column(values) => match &**values {
                Values::Text(texts) => {
                    self.by_category(rows, |row| Some(&texts[row]).filter(|text| !text.is_empty()), Ord::cmp)
                }
                Values::List(lists) => self.by_rarest(rows, lists),
                numbers => self.by_number(rows, |row| numbers.number(row)),
            },
        }
    }

    fn by_number(&self, rows: &[u32], value_of: impl Fn(usize) -> f64 + Sync) -> Painted {
        if self.map == ColourMap::Categories {
            return self.by_category(rows, |row| Some(value_of(row)).filter(|value| !value.is_nan()), f64::total_cmp);
        }
        let range = self.range.unwrap_or_else(|| robust_range(rows.len(), |slot| value_of(rows[slot] as usize)));
        let last = (RAMP_STEPS - 1) as f64;
        let steps: Vec<_> = (0..RAMP_STEPS).map(|step| ramp(self.map, step as f64 / last)).collect();
        let colours = each(rows, |row| match value_of(row) {
            value if value.is_nan() => MISSING_COLOUR,
            value if value == range[0] && value == range[1] => steps[RAMP_STEPS / 2],
            value => steps[(((value - range[0]) / (range[1] - range[0])).clamp(0.0, 1.0) * last).round() as usize],
        });
        (colours, Some(Legend::Ramp { title: self.title.clone(), range, map: self.map }))
    }

    /// Of a row's several labels, the rarest says most about it.
    fn by_rarest(&self, rows: &[u32], Lists { offsets, items }: &Lists) -> Painted {
        let labels: Vec<_> = (0..items.len()).map(|item| items.text(item)).collect();
        let mut counts = HashMap::<&str, usize>::default();
        labels.iter().for_each(|label| *counts.entry(label).or_default() += 1);
        let rarest = |row: usize| (offsets[row]..offsets[row + 1]).min_by_key(|&item| counts[&*labels[item]]);
        match items.is_numeric() {
            true => self.by_category(rows, |row| Some(items.number(rarest(row)?)), f64::total_cmp),
            false => self.by_category(rows, |row| Some(&labels[rarest(row)?]), Ord::cmp),
        }
    }

    fn by_category<T: ToString + Send + Sync>(
        &self,
        rows: &[u32],
        category_of: impl Fn(usize) -> Option<T> + Sync,
        compare: impl Fn(&T, &T) -> Ordering + Sync,
    ) -> Painted {
        let one_of_each = |mut categories: Vec<T>| {
            categories.sort_unstable_by(&compare);
            categories.dedup_by(|a, b| compare(a, b).is_eq());
            categories
        };
        let of_block = |block: &[u32]| one_of_each(block.iter().filter_map(|&row| category_of(row as usize)).collect());
        let blocks: Vec<_> = rows.par_chunks(SMALL_LAYER).map(of_block).collect();
        let examples = one_of_each(blocks.into_iter().flatten().collect());
        let rank = |category: T| examples.partition_point(|example| compare(example, &category).is_lt());
        let colours = each(rows, |row| category_of(row).map(rank).map_or(MISSING_COLOUR, category_colour));
        let listed = examples.iter().take(LISTED_CATEGORIES).enumerate();
        let entries: Vec<_> = listed.map(|(rank, category)| (category.to_string(), category_colour(rank))).collect();
        (colours, Some(Legend::Categories { title: self.title.clone(), more: examples.len() - entries.len(), entries }))
    }
}

/// The level to show for each level in the file. Most files are shown as they are; a dark one, which usually holds
/// linear light where sRGB is expected, is lifted by at most that difference.
fn exposure(rows: &[u32], colours: Colours) -> [u8; 256] {
    let sample = rows.iter().step_by(rows.len() / EXPOSURE_SAMPLES + 1);
    let mut brightest: Vec<_> = sample.filter_map(|&row| colours.get(row as usize).into_iter().max()).collect();
    brightest.sort_unstable();
    let upper_quartile = brightest.get(brightest.len() * 3 / 4).map_or(0.0, |&level| f64::from(level) / 255.0);
    let is_dark = upper_quartile > 0.0 && upper_quartile < WELL_EXPOSED;
    let power = if is_dark { WELL_EXPOSED.log(upper_quartile).max(1.0 / 2.2) } else { 1.0 };
    std::array::from_fn(|level| ((level as f64 / 255.0).powf(power) * 255.0).round() as u8)
}

fn each(rows: &[u32], colour_of: impl Fn(usize) -> [u8; 3] + Sync) -> Vec<[u8; 4]> {
    rows.par_iter().with_min_len(SMALL_LAYER).map(|&row| with_alpha(colour_of(row as usize), 1.0)).collect()
}
