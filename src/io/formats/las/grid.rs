//! LAS holds a coordinate as a 32-bit count of steps from an offset.

use las::raw::Header;

use super::invalid;
use crate::data::Remedy;
use crate::data::parallel::{self, BLOCK};
use crate::data::{Bounds, Matrix};
use crate::io::ErrorKind;

/// The spread of a cloud is measured on about this many points.
const SAMPLE: usize = 1 << 10;
/// Rounding may move a coordinate by this share of the spread along its axis, or by this share of
/// the widest spread.
const OWN_SHARE: f64 = 1e-4;
const WIDEST_SHARE: f64 = 1e-7;
/// And by this much where there are too few points for a spread: half of the usual scale.
const USUAL_ROUNDING: f64 = 5e-4;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    pub scale: f64,
    pub offset: f64,
}

impl Axis {
    #[inline]
    pub fn value(self, steps: i32) -> f64 {
        f64::from(steps) * self.scale + self.offset
    }

    #[inline]
    pub fn steps(self, value: f64) -> i32 {
        ((value - self.offset) / self.scale).round() as i32
    }

    fn reaches(self, value: f64) -> bool {
        ((value - self.offset) / self.scale).abs() < f64::from(i32::MAX)
    }

    #[inline]
    fn error(self, value: f64) -> f64 {
        (self.value(self.steps(value)) - value).abs()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Grid(pub [Axis; 3]);

impl Grid {
    pub fn of(header: &Header) -> Result<Self, ErrorKind> {
        let axes = [
            Axis {
                scale: header.x_scale_factor,
                offset: header.x_offset,
            },
            Axis {
                scale: header.y_scale_factor,
                offset: header.y_offset,
            },
            Axis {
                scale: header.z_scale_factor,
                offset: header.z_offset,
            },
        ];
        match axes
            .iter()
            .find(|axis| !axis.scale.is_normal() || !axis.offset.is_finite())
        {
            Some(Axis { scale, offset }) => Err(invalid(format!(
                "a scale of {scale:e} and an offset of {offset:e} are impossible"
            ))),
            None => Ok(Self(axes)),
        }
    }

    pub fn write_to(&self, header: &mut Header) {
        [
            header.x_scale_factor,
            header.y_scale_factor,
            header.z_scale_factor,
        ] = self.0.map(|axis| axis.scale);
        [header.x_offset, header.y_offset, header.z_offset] = self.0.map(|axis| axis.offset);
    }

    /// Keeps each axis that still holds its coordinates. Any other keeps its scale if asked to, and
    /// otherwise gets the coarsest power of ten that loses nothing, which compresses best, or else
    /// the finest that spans the cloud. That is refused where a few far points make it too coarse
    /// for the rest. Also gives how far it moves a point at most.
    pub fn fitted(
        mut self,
        positions: &Matrix,
        keeps_scales: bool,
    ) -> Result<(Self, f64), ErrorKind> {
        let mut moved = 0.0_f64;
        for (axis, coordinates) in self.0.iter_mut().zip(Coordinates::of(positions)) {
            let error;
            (*axis, error) = coordinates.fit(*axis, keeps_scales)?;
            moved = moved.max(error);
        }
        Ok((self, moved))
    }

    /// How far it moves a point at most, if it reaches them all.
    pub fn greatest_move(self, positions: &Matrix) -> Option<f64> {
        let mut moved = 0.0_f64;
        for (axis, coordinates) in self.0.into_iter().zip(Coordinates::of(positions)) {
            if !coordinates.lie_on(axis) {
                (axis.reaches(coordinates.min) && axis.reaches(coordinates.max)).then_some(())?;
                moved = moved.max(coordinates.greatest_move(axis));
            }
        }
        Some(moved)
    }
}

/// Those of the finite points, along one axis.
struct Coordinates<'a> {
    positions: &'a Matrix,
    index: usize,
    min: f64,
    max: f64,
    /// How far rounding may move them.
    tolerance: f64,
}

impl<'a> Coordinates<'a> {
    /// For each axis, if any point is finite.
    fn of(positions: &'a Matrix) -> Vec<Self> {
        let Some(Bounds { min, max }) = positions.bounds() else {
            return Vec::new();
        };
        let along = |(index, tolerance): (usize, f64)| Self {
            positions,
            index,
            min: min[index],
            max: max[index],
            tolerance,
        };
        let tolerances = tolerances(positions).into_iter();
        tolerances.enumerate().map(along).collect()
    }

    /// An axis, and how far it moves a point at most.
    fn fit(&self, given: Axis, keeps_scale: bool) -> Result<(Axis, f64), ErrorKind> {
        let Self { min, max, .. } = *self;
        if self.lie_on(given) {
            return Ok((given, 0.0));
        }
        if min == max {
            return Ok((
                Axis {
                    offset: min,
                    ..given
                },
                0.0,
            ));
        }
        let unit = power_of_ten((max / 2.0 - min / 2.0).log10().floor() as i32);
        let offset = (min.midpoint(max) / unit).round() * unit;
        let spans = |axis: &Axis| keeps_scale && axis.reaches(min) && axis.reaches(max);
        if let Some(axis) = [given, Axis { offset, ..given }].into_iter().find(spans) {
            return Ok((axis, self.greatest_move(axis)));
        }
        let finest = ((max - offset).max(offset - min) / f64::from(i32::MAX - 1))
            .log10()
            .ceil() as i32;
        let axis = |exponent| Axis {
            scale: power_of_ten(exponent),
            offset,
        };
        if let Some(exact) = (finest..=finest.max(-3))
            .rev()
            .map(axis)
            .find(|&axis| self.lie_on(axis))
        {
            return Ok((exact, 0.0));
        }
        match self.greatest_move(axis(finest)) {
            moved if moved <= self.tolerance => Ok((axis(finest), moved)),
            moved => Err(ErrorKind::Inexact {
                cause: format!(
                    "{} runs from {min:.3e} to {max:.3e}, and the 32-bit steps of LAS would move points by up to \
                 {moved:.1e} to span that",
                    ["x", "y", "z"][self.index]
                ),
                remedy: Remedy::RemoveOutliers,
            }),
        }
    }

    fn get(&self, row: usize) -> Option<f64> {
        finite(self.positions, row).map(|point| point[self.index])
    }

    fn lie_on(&self, axis: Axis) -> bool {
        // Adding the offset rounds too, but a far offset must not excuse a real loss.
        let noise = (2.0 * f64::EPSILON * self.min.abs().max(self.max.abs())).min(self.tolerance);
        // Such a float stands for any decimal that rounds to it, unless that is far beside the
        // cloud's size.
        let slack = if let Matrix::F32(_) = self.positions {
            f64::from(f32::EPSILON) / 2.0
        } else {
            0.0
        };
        let misses = |value: f64| {
            axis.error(value) > noise.max(slack * value.abs().min(self.max - self.min))
        };
        parallel::position(self.positions.len(), |row| {
            self.get(row).is_some_and(misses)
        })
        .is_none()
    }

    fn greatest_move(&self, axis: Axis) -> f64 {
        let error = |row| self.get(row).map_or(0.0, |value| axis.error(value));
        let of_block = |rows: std::ops::Range<usize>| rows.map(error).fold(0.0, f64::max);
        parallel::map(parallel::blocks(self.positions.len(), BLOCK), of_block)
            .into_iter()
            .fold(0.0, f64::max)
    }
}

fn finite(positions: &Matrix, row: usize) -> Option<[f64; 3]> {
    Some(positions.position(row)).filter(|point| point.iter().all(|value| value.is_finite()))
}

/// The spread is the median distance from the median, among distinct values, so that no-data values
/// do not widen it.
fn tolerances(positions: &Matrix) -> [f64; 3] {
    let rows = (0..positions.len()).step_by(positions.len() / SAMPLE + 1);
    let sample = Vec::from_iter(rows.filter_map(|row| finite(positions, row)));
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values
            .get(values.len().saturating_sub(1) / 2)
            .copied()
            .unwrap_or(0.0)
    };
    let spreads = [0, 1, 2].map(|index| {
        let mut values = Vec::from_iter(sample.iter().map(|point| point[index]));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let centre = median(values.clone());
        median(values.iter().map(|value| (value - centre).abs()).collect())
    });
    match spreads.into_iter().fold(0.0, f64::max) {
        0.0 => [USUAL_ROUNDING; 3],
        widest => spreads.map(|spread| (OWN_SHARE * spread).max(WIDEST_SHARE * widest)),
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    let exponent = exponent.clamp(-300, 300);
    if exponent < 0 {
        1.0 / 10_f64.powi(-exponent)
    } else {
        10_f64.powi(exponent)
    }
}
