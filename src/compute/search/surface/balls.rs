//! The normal of the points in a ball; `kernels/search/surface/balls.cu` does the same.
//!
//! Points count by their cells in a lattice, of which a radius has up to 2²⁴. Their sums wrap
//! around, yet those about a ball's centre come out exact, since they fit 64 bits. So the sums of a
//! whole box of points can be made once, and added to any ball that holds it.

use std::ops::{Add, Sub};

use super::patch::{Moments, Patch, Vector, minus};
use super::{Size, square_of, units_for};
use crate::data::Matrix;
use crate::data::parallel::{self, BLOCK, blocks};

/// A 32-bit normal would gain nothing from more.
const MOST_BITS: i32 = 24;
/// The axes of each product, in the order of [`Moments::products`].
const PAIRS: [[usize; 2]; 6] = [[0, 0], [0, 1], [0, 2], [1, 1], [1, 2], [2, 2]];

/// Balls of one radius, and their lattice.
#[derive(Clone, Copy)]
pub struct Balls {
    pub radius: f64,
    /// Cells in a unit of length.
    pub(in crate::compute::search) units: f64,
}

/// Over some points' cells: their count, three sums and six products.
#[derive(Clone, Copy, Default)]
pub struct Sums([i64; 10]);

impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        for (sum, term) in self.0.iter_mut().zip(other.0) {
            *sum = sum.wrapping_add(term);
        }
        self
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(mut self, other: Self) -> Self {
        for (sum, term) in self.0.iter_mut().zip(other.0) {
            *sum = sum.wrapping_sub(term);
        }
        self
    }
}

impl Balls {
    /// Around the `centres`, for the points of the `scan`.
    pub fn new(radius: f64, centres: Size, scan: Size) -> Self {
        let bits = (scan.bits_of_a_term() / 2).min(MOST_BITS);
        let units = units_for(radius.min(Size::diagonal_of(&[centres, scan])), bits);
        Self { radius, units }
    }

    /// One ball's normal, from a look at every point.
    pub fn normal_at(self, centre: Vector, scan: &Matrix) -> [f32; 3] {
        let is_inside =
            |&point: &Vector| square_of(minus(point, centre)) <= self.radius * self.radius;
        let parts = parallel::map(blocks(scan.len(), BLOCK), |rows| {
            let inside = rows.map(|row| scan.position(row)).filter(is_inside);
            inside.fold(Sums::default(), |sums, point| sums + self.sums_of(point))
        });
        let sums = parts.into_iter().fold(Sums::default(), Sums::add);
        self.normal(centre, sums).map(|part| part as f32)
    }

    #[inline(always)]
    fn cell_of(self, [x, y, z]: Vector) -> [i64; 3] {
        let cell = |value: f64| (value * self.units) as i64;
        [cell(x), cell(y), cell(z)]
    }

    #[inline(always)]
    pub(in crate::compute::search) fn sums_of(self, point: Vector) -> Sums {
        let [x, y, z] = self.cell_of(point);
        let times = i64::wrapping_mul;
        let [xx, xy, xz] = [times(x, x), times(x, y), times(x, z)];
        Sums([
            1,
            x,
            y,
            z,
            xx,
            xy,
            xz,
            times(y, y),
            times(y, z),
            times(z, z),
        ])
    }

    /// NaN if the points fit no plane.
    #[inline]
    pub(in crate::compute::search) fn normal(self, centre: Vector, sums: Sums) -> Vector {
        let Sums([count, x, y, z, products @ ..]) = sums;
        let (sum, centre) = ([x, y, z], self.cell_of(centre));
        let offsets =
            [0, 1, 2].map(|axis| sum[axis].wrapping_sub(centre[axis].wrapping_mul(count)));
        let about_centre = |pair: usize| {
            let [a, b] = PAIRS[pair];
            let moved = products[pair].wrapping_sub(centre[a].wrapping_mul(sum[b]));
            moved.wrapping_sub(centre[b].wrapping_mul(offsets[a])) as f64
        };
        let moments = Moments {
            count: count as usize,
            sum: offsets.map(|offset| offset as f64),
            products: std::array::from_fn(about_centre),
        };
        Patch::of(&moments).map_or([f64::NAN; 3], |patch| patch.normal)
    }
}
