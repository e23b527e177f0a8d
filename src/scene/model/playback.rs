//! Walks and how far they have played.

use std::sync::Arc;

use nalgebra::Vector3;

use super::{Layer, LayerId};
use crate::compute::walk::TransitionDistribution;
use crate::data::Walks;

/// Steps a second: slow enough to follow one walk by eye.
const DEFAULT_SPEED: f64 = 4.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Playback {
    pub layer: LayerId,
    pub walks: Arc<Walks>,
    /// From 0 to the walks' length. At 2.5 each head is halfway along its third edge.
    pub step: f64,
    pub playing: bool,
    /// Steps a second.
    pub speed: f64,
    /// The walk that the step inspector and the camera go by.
    pub followed: usize,
    /// Whether the camera goes along with the followed walk.
    pub rides: bool,
    /// The followed walk's next step, while that is being inspected.
    pub transitions: Option<Arc<TransitionDistribution>>,
    /// Walks from the same start under another p and q.
    pub rivals: Option<Arc<Walks>>,
}

impl Playback {
    /// Playing, from the start.
    pub fn new(layer: LayerId, walks: Arc<Walks>) -> Self {
        Self {
            layer,
            walks,
            step: 0.0,
            playing: true,
            speed: DEFAULT_SPEED,
            followed: 0,
            rides: false,
            transitions: None,
            rivals: None,
        }
    }

    /// Singles out a walk, or the last one if there are not that many.
    pub(crate) fn follow(&mut self, walk: usize) {
        self.followed = walk.min(self.walks.count().saturating_sub(1));
    }

    /// The node before the followed walk's latest one, if there is any, and that latest one.
    pub fn place(&self) -> Option<(Option<u32>, u32)> {
        let mut so_far = self
            .path(self.followed)
            .iter()
            .take(self.step as usize + 1)
            .rev()
            .copied();
        let node = so_far.next()?;
        Some((so_far.next(), node))
    }

    /// Where the followed walk's head is in its layer.
    pub fn head(&self, layer: &Layer) -> Option<[f64; 3]> {
        self.head_of(self.followed, layer)
    }

    /// The row that a walk's head is closest to, by steps.
    pub fn nearest_row(&self, walk: usize) -> Option<u32> {
        let path = self.path(walk);
        path.get(self.step.round() as usize)
            .or(path.last())
            .copied()
    }

    pub fn head_of(&self, walk: usize, layer: &Layer) -> Option<[f64; 3]> {
        let path = self.path(walk);
        let reached = self.step.min(path.len().checked_sub(1)? as f64);
        let [from, to] =
            [reached.floor(), reached.ceil()].map(|step| layer.position(path[step as usize]));
        Some(
            Vector3::from(from?)
                .lerp(&to?.into(), reached.fract())
                .into(),
        )
    }

    fn path(&self, walk: usize) -> &[u32] {
        if walk < self.walks.count() {
            self.walks.path(walk)
        } else {
            &[]
        }
    }
}
