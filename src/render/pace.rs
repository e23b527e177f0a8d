//! Keeps the view fluid on a weak adapter, by drawing a share of the scene while it moves.
//!
//! The share follows the measured time of the frames, so a fast adapter always draws everything.

use std::time::{Duration, Instant};

/// A moving frame should take no longer.
const FRAME_TIME: Duration = Duration::from_millis(50);
/// The view counts as still after this long. Gaps between the events of one drag are shorter.
const STILL_AFTER: Duration = Duration::from_millis(200);
const LEAST_SHARE: f64 = 0.002;
/// The points that a software adapter is first trusted with, before any frame has been timed.
const SOFTWARE_POINTS: f64 = 1e6;

pub struct Pace {
    is_software: bool,
    share: f64,
    point_count: u64,
    last_change: Instant,
}

impl Pace {
    pub fn new(is_software: bool) -> Self {
        Self { is_software, share: 1.0, point_count: 0, last_change: Instant::now() }
    }

    /// The share to draw of a moving scene that has `point_count` points in all.
    pub fn moving_share(&mut self, point_count: u64) -> f64 {
        if point_count != self.point_count {
            self.point_count = point_count;
            self.share = if self.is_software { (SOFTWARE_POINTS / point_count as f64).min(1.0) } else { 1.0 };
        }
        self.share
    }

    /// Learns from a moving frame. Times near the goal change nothing, so that the picture does not shimmer.
    pub fn record(&mut self, time: Duration) {
        let headroom = FRAME_TIME.div_duration_f64(time);
        if !(0.8..1.3).contains(&headroom) {
            self.share = (self.share * headroom.clamp(0.5, 1.5)).clamp(LEAST_SHARE, 1.0);
        }
        self.last_change = Instant::now();
    }

    pub fn is_still(&self) -> bool {
        self.last_change.elapsed() >= STILL_AFTER
    }
}
