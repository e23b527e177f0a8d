//! A thin slab of the scene, which can be stepped along an axis.

use super::Clip;

/// A slab across one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub axis: Axis,
    /// Of its middle.
    pub position: f64,
    pub thickness: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
