//! The two precisions that work runs in.

use std::fmt::{Debug, Display};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Matrix, Rows};

/// `f32` or `f64`. Work runs in the precision that the data came in.
pub trait Float:
    bytemuck::Pod
    + Debug
    + Display
    + Default
    + PartialOrd
    + Send
    + Sync
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Zero.
    const ZERO: Self;
    /// The largest finite value.
    const MAX: Self;
    /// Positive infinity.
    const INFINITY: Self;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
    /// Whether it is neither NaN nor infinite.
    fn is_finite(self) -> bool;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// `self * factor + addend`, rounded once.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// The [`Matrix`] that holds these rows.
    fn wrap(rows: Rows<Self>) -> Matrix;
    /// The matrix's rows, if they have this precision.
    fn rows_of(matrix: &Matrix) -> Option<&Rows<Self>>;
}

macro_rules! impl_float {
    ($type:ty, $variant:ident) => {
        impl Float for $type {
            const ZERO: Self = 0.0;
            const MAX: Self = <$type>::MAX;
            const INFINITY: Self = <$type>::INFINITY;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn is_finite(self) -> bool {
                self.is_finite()
            }
            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
            fn wrap(rows: Rows<Self>) -> Matrix {
                Matrix::$variant(rows)
            }
            fn rows_of(matrix: &Matrix) -> Option<&Rows<Self>> {
                if let Matrix::$variant(rows) = matrix {
                    Some(rows)
                } else {
                    None
                }
            }
        }
    };
}
impl_float!(f32, F32);
impl_float!(f64, F64);
