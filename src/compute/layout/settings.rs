//! What a user can choose about a layout.

use std::ops::RangeInclusive;

/// The settings of a [`Layout`](super::Layout). A number outside its range counts as the nearer end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayoutSettings {
    /// Above 1 the nodes fill a disc more evenly, and below 1 the edges draw them tighter.
    pub gravity: f32,
    /// Scales the distance that close nodes keep from each other.
    pub spacing: f32,
    /// Whether a long edge pulls no harder than a short one, which parts communities. `None` decides
    /// from the graph.
    pub lin_log: Option<bool>,
    /// Whether a heavier edge pulls harder.
    pub uses_weights: bool,
    /// Picks the starting positions.
    pub seed: u64,
}

impl LayoutSettings {
    /// What `gravity` may be.
    pub const GRAVITIES: RangeInclusive<f32> = 0.1..=10.0;
    /// What `spacing` may be.
    pub const SPACINGS: RangeInclusive<f32> = 0.25..=4.0;

    pub(super) fn clamped(self) -> Self {
        // Unlike `clamp`, this leaves no NaN.
        let within =
            |value: f32, range: RangeInclusive<f32>| value.max(*range.start()).min(*range.end());
        Self {
            gravity: within(self.gravity, Self::GRAVITIES),
            spacing: within(self.spacing, Self::SPACINGS),
            ..self
        }
    }
}

impl Default for LayoutSettings {
    fn default() -> Self {
        Self {
            gravity: 1.0,
            spacing: 1.0,
            lin_log: None,
            uses_weights: true,
            seed: 0,
        }
    }
}
