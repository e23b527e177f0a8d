//! The part of space that is shown.

use crate::data::Bounds;

/// A box along the axes. Points on its faces are inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Clip {
    pub const EVERYTHING: Self = Self {
        min: [f64::MIN; 3],
        max: [f64::MAX; 3],
    };

    pub fn contains(&self, point: [f64; 3]) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// Whether any of a ball may be inside.
    pub fn touches(&self, centre: [f64; 3], radius: f64) -> bool {
        (0..3)
            .all(|axis| (self.min[axis] - radius..=self.max[axis] + radius).contains(&centre[axis]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].max(other.min[axis])),
            max: std::array::from_fn(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    pub fn is_empty(&self) -> bool {
        !(0..3).all(|axis| self.min[axis] <= self.max[axis])
    }

    /// Bit `axis` of a corner's place tells whether it is at that axis's upper end.
    pub fn corners(&self) -> [[f64; 3]; 8] {
        std::array::from_fn(|corner| {
            std::array::from_fn(|axis| [self.min, self.max][corner >> axis & 1][axis])
        })
    }
}

impl From<Bounds> for Clip {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min, max }
    }
}
