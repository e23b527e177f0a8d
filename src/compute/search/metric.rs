//! The ways to measure a distance.

use crate::data::Float;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Metric {
    /// The straight-line distance.
    #[default]
    L2,
    /// The sum of the absolute differences.
    L1,
    /// One less the cosine of the angle. A zero vector is at 1 from everything.
    Cosine,
    /// The dot product, negated so that the largest comes first.
    Dot,
}

impl Metric {
    pub const ALL: [Self; 4] = [Self::L2, Self::L1, Self::Cosine, Self::Dot];

    /// As options and keywords spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::L2 => "l2",
            Self::L1 => "l1",
            Self::Cosine => "cosine",
            Self::Dot => "dot",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|metric| metric.name() == name)
    }

    /// Adds one term to a distance made of differences.
    #[inline(always)]
    pub(super) fn accumulate<T: Float>(self, sum: T, difference: T) -> T {
        if self == Self::L1 {
            sum + difference.abs()
        } else {
            difference.mul_add(difference, sum)
        }
    }

    /// Search ranks by the square under L2. Under cosine it ranks by the squared distance between
    /// directions, which is twice the answer and, unlike one less a product, keeps its digits at
    /// small angles.
    #[inline(always)]
    pub(super) fn reported<T: Float>(self, distance: T) -> T {
        match self {
            Self::L2 => distance.sqrt(),
            Self::Cosine => distance * T::from_f64(0.5),
            Self::L1 | Self::Dot => distance,
        }
    }
}
