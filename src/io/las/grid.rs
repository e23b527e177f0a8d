//! LAS holds a coordinate as a 32-bit count of steps from an offset.

use las::raw::Header;

use super::fault;
use crate::data::parallel::{self, BLOCK};
use crate::data::{Matrix, Progress};
use crate::io::Fault;

#[derive(Clone, Copy)]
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

    #[inline]
    fn error(self, value: f64) -> f64 {
        (self.value(self.steps(value)) - value).abs()
    }
}

pub struct Grid(pub [Axis; 3]);

impl Grid {
    pub fn of(header: &Header) -> Result<Self, Fault> {
        let axes = [
            Axis { scale: header.x_scale_factor, offset: header.x_offset },
            Axis { scale: header.y_scale_factor, offset: header.y_offset },
            Axis { scale: header.z_scale_factor, offset: header.z_offset },
        ];
        match axes.iter().find(|axis| !axis.scale.is_normal() || !axis.offset.is_finite()) {
            Some(Axis { scale, offset }) => {
                Err(fault(format!("a scale of {scale:e} and an offset of {offset:e} are impossible")))
            }
            None => Ok(Self(axes)),
        }
    }

    /// Keeps each axis that still holds its coordinates. Any other gets the coarsest power of ten that loses nothing,
    /// which compresses best, or else the finest that spans the cloud.
    pub fn fitted(self, positions: &Matrix, progress: &Progress) -> Self {
        let Some(bounds) = positions.bounds() else { return self };
        let finite = |row| Some(positions.position(row)).filter(|point| point.iter().all(|value| value.is_finite()));
        let mut moved = 0.0_f64;
        let axes = std::array::from_fn(|index| {
            let (min, max) = (bounds.min[index], bounds.max[index]);
            let noise = 2.0 * f64::EPSILON * min.abs().max(max.abs());
            // Such a float stands for any decimal that rounds to it, unless that is far beside the cloud's size.
            let slack = if let Matrix::F32(_) = positions { f64::from(f32::EPSILON) / 2.0 } else { 0.0 };
            let holds = |axis: &Axis| {
                let misses = |value: f64| axis.error(value) > noise.max(slack * value.abs().min(max - min));
                parallel::position(positions.len(), |row| finite(row).is_some_and(|point| misses(point[index])))
                    .is_none()
            };
            if holds(&self.0[index]) {
                return self.0[index];
            }
            if min == max {
                return Axis { offset: min, ..self.0[index] };
            }
            let unit = power_of_ten((max / 2.0 - min / 2.0).log10().floor() as i32);
            let offset = (min.midpoint(max) / unit).round() * unit;
            let finest = ((max - offset).max(offset - min) / f64::from(i32::MAX - 1)).log10().ceil() as i32;
            let axis = |exponent| Axis { scale: power_of_ten(exponent), offset };
            (finest..=finest.max(-3)).rev().map(axis).find(holds).unwrap_or_else(|| {
                let error = |row| finite(row).map_or(0.0, |point| axis(finest).error(point[index]));
                let worst =
                    parallel::map(parallel::blocks(positions.len(), BLOCK), |rows| rows.map(error).fold(0.0, f64::max));
                moved = worst.into_iter().fold(moved, f64::max);
                axis(finest)
            })
        });
        if moved > 0.0 {
            progress.note(format!("LAS holds coordinates as 32-bit integers, which moved them by up to {moved:.1e}."));
        }
        Self(axes)
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    let exponent = exponent.clamp(-300, 300);
    if exponent < 0 { 1.0 / 10_f64.powi(-exponent) } else { 10_f64.powi(exponent) }
}
