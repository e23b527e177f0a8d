//! The filter on the CPU: rows rounded to 16-bit integers, whose products are exact and twice as
//! fast as floats'.

use super::rows::{Kind, Rows};
use crate::compute::host::with_simd;
use crate::compute::search::FilterKind;
use crate::compute::search::brute_force::{LONGEST_QUERY, Scaling};
use crate::compute::sums::sum_over;
use crate::data::{Float, memory, parallel};

/// The sides of the tile of products that stays in AVX2's registers.
pub const PANEL: usize = 16;
pub const QUERIES: usize = 6;
/// Rows that give the centre.
const SAMPLE: usize = 512;

/// Two consecutive values of a row.
pub type Pair = [i16; 2];

/// A row's part of every distance in the filter, and of every error.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub half_square: f64,
    pub margin: f64,
}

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
        let mut mean = vec![0.0; points.dim];
        if matches!(kind, FilterKind::Euclidean) {
            let step = order.len().div_ceil(SAMPLE).max(1);
            let sample = order.iter().step_by(step).filter(is_ordinary);
            let weight = 1.0 / sample.clone().count() as f64;
            for &row in sample {
                for (mean, &value) in mean.iter_mut().zip(points.row(row)) {
                    *mean += weight * value.into();
                }
            }
        }
        let centre = Vec::from_iter(mean.into_iter().map(T::from_f64));
        let square = |&row: &u32| {
            with_simd(
                #[inline(always)]
                || {
                    sum_over(points.row(row), &centre, |sum, a, b| {
                        (a - b).mul_add(a - b, sum)
                    })
                },
            )
            .into()
        };
        let squares = parallel::map(order.chunks(1 << 10), |rows| {
            rows.iter()
                .filter(is_ordinary)
                .map(square)
                .fold(0.0, f64::max)
        });
        let reach = squares.into_iter().fold(0.0, f64::max).sqrt();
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
                    let terms = filter.round(points, row, &mut rounded);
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
    pub fn round(&self, rows: Rows<T>, row: u32, rounded: &mut [Pair]) -> Terms {
        let scaling = self.scaling;
        let rounded = rounded.as_flattened_mut();
        let (square, residual_square) = with_simd(
            #[inline(always)]
            || {
                let scaled = |value: T, centre: T| (value - centre).into() * scaling.scale;
                let nearest = |scaled: f64| {
                    scaled
                        .round_ties_even()
                        .clamp(-f64::from(i16::MAX), i16::MAX.into())
                };
                let mut square = 0.0;
                let mut residual_square = 0.0;
                for ((whole, &value), &centre) in
                    rounded.iter_mut().zip(rows.row(row)).zip(&self.centre)
                {
                    let value = scaled(value, centre);
                    *whole = nearest(value) as i16;
                    square += value * value;
                    residual_square += (value - nearest(value)).powi(2);
                }
                (square, residual_square)
            },
        );
        let residual = f64::sqrt(residual_square) + square.sqrt() * 2f64.powi(-22);
        let norm = square.sqrt() + residual;
        let margin = scaling.residual_weight * residual.powi(2)
            + scaling.norm_weight * norm.powi(2)
            + scaling.floor;
        match rows.kind(row) {
            Kind::Ordinary if norm <= LONGEST_QUERY => Terms {
                half_square: match scaling.kind {
                    FilterKind::Euclidean => square / 2.0,
                    FilterKind::InnerProduct => 0.0,
                },
                margin,
            },
            Kind::NotFinite => Terms {
                half_square: 0.0,
                margin: f64::NAN,
            },
            _ => Terms {
                half_square: 0.0,
                margin: f64::INFINITY,
            },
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
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            return passing_avx2(simd, points, biases, queries, floors);
        }
        passing_plainly(points, biases, queries, floors)
    }
}

fn passing_plainly(
    points: &[[Pair; PANEL]],
    biases: &[f32; PANEL],
    queries: &[[Pair; QUERIES]],
    floors: &[f32; QUERIES],
) -> [u32; QUERIES] {
    std::array::from_fn(|query| {
        let mut products = [0i32; PANEL];
        for (points, queries) in points.iter().zip(queries) {
            let [a, b] = queries[query].map(i32::from);
            products.iter_mut().zip(points).for_each(|(sum, &[x, y])| {
                *sum = sum.wrapping_add(a * i32::from(x) + b * i32::from(y))
            });
        }
        (0..PANEL).fold(0, |mask, lane| {
            mask | u32::from(products[lane] as f32 - biases[lane] >= floors[query]) << lane
        })
    })
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn passing_avx2(
    pulp::x86::V3 { avx, avx2, .. }: pulp::x86::V3,
    points: &[[Pair; PANEL]],
    biases: &[f32; PANEL],
    queries: &[[Pair; QUERIES]],
    floors: &[f32; QUERIES],
) -> [u32; QUERIES] {
    use std::arch::x86_64::{__m256, __m256i, _CMP_GE_OQ};
    let mut products = [[avx._mm256_setzero_si256(); 2]; QUERIES];
    for (points, queries) in points.iter().zip(queries) {
        let halves: [__m256i; 2] = pulp::cast(*points);
        for query in 0..QUERIES {
            let pair = avx._mm256_set1_epi32(pulp::cast(queries[query]));
            for half in 0..2 {
                products[query][half] = avx2._mm256_add_epi32(
                    products[query][half],
                    avx2._mm256_madd_epi16(pair, halves[half]),
                );
            }
        }
    }
    let (biases, mut masks): ([__m256; 2], _) = (pulp::cast(*biases), [0; QUERIES]);
    for query in 0..QUERIES {
        for half in 0..2 {
            let scores =
                avx._mm256_sub_ps(avx._mm256_cvtepi32_ps(products[query][half]), biases[half]);
            let passes = avx._mm256_cmp_ps::<_CMP_GE_OQ>(scores, avx._mm256_set1_ps(floors[query]));
            masks[query] |= (avx._mm256_movemask_ps(passes) as u32) << (8 * half);
        }
    }
    masks
}
