//! The time of each pass, for benchmarks.

use std::time::Duration;

use super::Renderer;

impl Renderer {
    /// Starts to keep what [`Self::pass_times`] reports, if the adapter has timestamp queries.
    pub fn time_passes(&mut self) {
        self.gpu.enable_timestamps();
    }

    /// The time of each pass of the last frame. One must have been drawn since
    /// [`Self::time_passes`].
    pub fn pass_times(&self) -> Option<Vec<(&'static str, Duration)>> {
        self.gpu.pass_times()
    }
}
