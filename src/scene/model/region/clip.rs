//! The part of space that is shown.

use serde::{Deserialize, Serialize};

use crate::data::Bounds;

/// A box along the axes. Points on its faces are inside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

/// A slab across one axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub axis: Axis,
    /// Of its middle.
    pub position: f64,
    pub thickness: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    pub fn name(self) -> &'static str {
        ["X", "Y", "Z"][self as usize]
    }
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

impl Slice {
    /// Through the middle of a box, and a round thickness near a thirtieth of it.
    pub fn across(axis: Axis, within: Clip) -> Self {
        let [low, high] = [within.min, within.max].map(|corner| corner[axis as usize]);
        let wanted = Some((high - low) / 30.0)
            .filter(|thickness| thickness.is_normal())
            .unwrap_or(1.0);
        let thickness = round_below(wanted);
        Self {
            axis,
            position: (low.midpoint(high) / thickness).round() * thickness + 0.0,
            thickness,
        }
    }

    /// Moved on by so many times its thickness.
    pub fn stepped(self, steps: f64) -> Self {
        Self {
            position: self.position + steps * self.thickness,
            ..self
        }
    }

    pub fn slab(self) -> Clip {
        let mut slab = Clip::EVERYTHING;
        slab.min[self.axis as usize] = self.position - self.thickness / 2.0;
        slab.max[self.axis as usize] = self.position + self.thickness / 2.0;
        slab
    }
}

/// The greatest length of 1, 2 or 5 times a power of ten that is no longer than `most`.
pub fn round_below(most: f64) -> f64 {
    let power = 10f64.powi(most.log10().floor() as i32);
    [5.0, 2.0]
        .into_iter()
        .map(|step| step * power)
        .find(|&length| length <= most)
        .unwrap_or(power)
}
