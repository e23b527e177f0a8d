//! The filter on the CPU: rows rounded to 16-bit integers, whose products are exact and twice as
//! fast as floats'.

use super::rounding::{Terms, Values, for_maxima, for_products};
use super::rows::{Kind, Rows};
use super::scores::{PANEL, Pair, QUERIES, passing};
use crate::compute::host::with_simd;
use crate::compute::search::FilterKind;
use crate::compute::search::brute_force::{SAMPLE, Scaling, Side, usual_reach};
use crate::compute::sums::sum_over;
use crate::data::{Float, memory, parallel};

pub struct Filter<T> {
    centre: Vec<T>,
    pub scaling: Scaling,
    /// By panel of consecutive places, then by pair of dimensions.
    panels: Vec<[Pair; PANEL]>,
    /// By panel: each point's half square less its margin, or NaN.
    biases: Vec<[f32; PANEL]>,
    margins: Vec<[f32; PANEL]>,
    /// The largest distance of a point from the centre.
    pub reach: f64,
}

impl<T: Float> Filter<T> {
    /// Rounds the points that `order` names, which gives them their places.
    pub fn new(points: Rows<T>, order: &[u32], kind: FilterKind) -> Option<Self> {
        let is_ordinary = |row: &&u32| points.kind(**row) == Kind::Ordinary;
        let step = order.len().div_ceil(SAMPLE).max(1);
        let sample = order.iter().step_by(step).filter(is_ordinary);
        let sample = Vec::from_iter(sample.map(|&row| points.row(row)));
        let centre = centre(&sample, points.dim, kind);
        let length = |row: &[T]| {
            with_simd(
                #[inline(always)]
                || sum_over(row, &centre, |sum, a, b| (a - b).mul_add(a - b, sum)),
            )
            .into()
            .sqrt()
        };
        let longest = || {
            let lengths = parallel::map(order.chunks(1 << 10), |rows| {
                let rows = rows.iter().filter(is_ordinary);
                rows.map(|&row| length(points.row(row))).fold(0.0, f64::max)
            });
            lengths.into_iter().fold(0.0, f64::max)
        };
        let widest = |row: &[T]| {
            let offsets = row.iter().zip(&centre).map(|(&a, &b)| (a - b).abs().into());
            offsets.fold(0.0, f64::max)
        };
        let rows = sample.iter().copied();
        let reach = match kind {
            // Balls take care of wild rows.
            FilterKind::Euclidean => longest(),
            FilterKind::InnerProduct => {
                longest().min(usual_reach(rows.map(length)).unwrap_or(f64::INFINITY))
            }
            FilterKind::Manhattan => usual_reach(rows.map(widest)).unwrap_or_else(longest),
        };
        let scaling = Scaling::new::<T>(kind, reach, points.dim)?;

        let mut filter = Self {
            centre,
            scaling,
            panels: Vec::new(),
            biases: Vec::new(),
            margins: Vec::new(),
            reach,
        };
        let pairs = filter.pairs();
        let count = order.len().div_ceil(PANEL);
        let mut panels = memory::zeroed::<[Pair; PANEL]>(count * pairs);
        let mut biases = vec![[f32::NAN; PANEL]; count];
        let mut margins = biases.clone();
        parallel::for_each(
            order
                .chunks(PANEL)
                .zip(panels.chunks_mut(pairs))
                .zip(biases.iter_mut().zip(&mut margins)),
            |((rows, panel), (biases, margins))| {
                let mut rounded = vec![[0; 2]; pairs];
                for (lane, &row) in rows.iter().enumerate() {
                    let terms = filter.round(points, row, Side::Points, &mut rounded);
                    biases[lane] = (terms.half_square - terms.margin) as f32;
                    margins[lane] = terms.margin as f32;
                    panel
                        .iter_mut()
                        .zip(&rounded)
                        .for_each(|(lanes, &pair)| lanes[lane] = pair);
                }
            },
        );
        filter.panels = panels;
        filter.biases = biases;
        filter.margins = margins;
        Some(filter)
    }

    /// The exact `distance` between two places, in multiples of their margins.
    #[inline(always)]
    pub fn in_margins(&self, distance: T, places: [usize; 2]) -> f32 {
        let [a, b] = places.map(|place| self.margins.as_flattened()[place]);
        (distance.into() * self.scaling.units()) as f32 / (a + b)
    }

    pub fn pairs(&self) -> usize {
        self.centre.len().div_ceil(2)
    }

    /// The margin is infinite for a row that the filter cannot judge, and NaN for one that takes no
    /// part.
    pub(super) fn round(&self, rows: Rows<T>, row: u32, side: Side, rounded: &mut [Pair]) -> Terms {
        let values = Values {
            row: rows.row(row),
            centre: &self.centre,
            scale: self.scaling.scale,
            wholes: rounded.as_flattened_mut(),
        };
        let terms = with_simd(
            #[inline(always)]
            || match self.scaling.kind {
                FilterKind::Euclidean | FilterKind::InnerProduct => {
                    for_products(values, self.scaling, side)
                }
                FilterKind::Manhattan => for_maxima(values, self.scaling, side),
            },
        );
        let unjudged = |margin| Terms {
            half_square: 0.0,
            margin,
        };
        match (rows.kind(row), terms) {
            (Kind::Ordinary, Some(terms)) => terms,
            (Kind::NotFinite, _) => unjudged(f64::NAN),
            _ => unjudged(f64::INFINITY),
        }
    }

    /// The score that a point must reach if its exact distance from a query is at most `bound`.
    #[inline(always)]
    pub fn floor(&self, query: Terms, bound: T) -> f32 {
        if query.margin == f64::INFINITY {
            return f32::NEG_INFINITY;
        }
        let floor = query.half_square - query.margin - bound.into() * self.scaling.units();
        (floor as f32).next_down()
    }

    /// For each query, the mask of the panel's points that reach its floor.
    #[inline(always)]
    pub fn passing(
        &self,
        panel: usize,
        queries: &[[Pair; QUERIES]],
        floors: &[f32; QUERIES],
    ) -> [u32; QUERIES] {
        let points = &self.panels[panel * queries.len()..][..queries.len()];
        let biases = &self.biases[panel];
        match self.scaling.kind {
            FilterKind::Euclidean | FilterKind::InnerProduct => {
                passing::<false>(points, biases, queries, floors)
            }
            FilterKind::Manhattan => passing::<true>(points, biases, queries, floors),
        }
    }
}

/// Any centre keeps the filter exact.
fn centre<T: Float>(sample: &[&[T]], dim: usize, kind: FilterKind) -> Vec<T> {
    let mut centre = vec![0.0; dim];
    match kind {
        FilterKind::Euclidean => {
            let weight = 1.0 / sample.len() as f64;
            for &row in sample {
                for (mean, &value) in centre.iter_mut().zip(row) {
                    *mean += weight * value.into();
                }
            }
        }
        FilterKind::Manhattan if !sample.is_empty() => {
            // A few rows give a median that is good enough.
            let rows = sample.iter().step_by(sample.len().isqrt());
            let mut column: Vec<f64> = Vec::new();
            for (axis, median) in centre.iter_mut().enumerate() {
                column.clear();
                column.extend(rows.clone().map(|row| row[axis].into()));
                let middle = column.len() / 2;
                *median = *column.select_nth_unstable_by(middle, f64::total_cmp).1;
            }
        }
        FilterKind::Manhattan | FilterKind::InnerProduct => {}
    }
    centre.into_iter().map(T::from_f64).collect()
}
