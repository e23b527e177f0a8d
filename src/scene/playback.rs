//! Walks and how far they have played.

use std::sync::Arc;

use super::LayerId;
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
}

impl Playback {
    /// Playing, from the start.
    pub fn new(layer: LayerId, walks: Arc<Walks>) -> Self {
        Self { layer, walks, step: 0.0, playing: true, speed: DEFAULT_SPEED }
    }
}
