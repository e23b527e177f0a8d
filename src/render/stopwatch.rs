//! Times a frame's passes on the adapter's own clock.

use std::time::Duration;

use super::Renderer;
use super::gpu::Gpu;

pub(super) const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
/// What ends at each lap after the first.
const PASSES: [&str; 5] = ["clear", "rasterise", "colour", "light", "edges and nodes"];
const LAPS: u32 = PASSES.len() as u32 + 1;

#[derive(Clone, Copy)]
pub(super) enum Lap {
    Started,
    Cleared,
    Rasterised,
    Coloured,
    Lit,
    Finished,
}

impl Gpu {
    pub fn lap(&self, encoder: &mut wgpu::CommandEncoder, lap: Lap) {
        self.laps
            .iter()
            .for_each(|laps| encoder.write_timestamp(laps, lap as u32));
    }
}

impl Renderer {
    /// Starts to keep what [`Self::pass_times`] reports, if the adapter has a clock.
    pub fn time_passes(&mut self) {
        let laps = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: LAPS,
        };
        let device = &self.gpu.device;
        self.gpu.laps = device
            .features()
            .contains(TIMESTAMPS)
            .then(|| device.create_query_set(&laps));
    }

    /// The time of each pass of the last frame. One must have been drawn since
    /// [`Self::time_passes`].
    pub fn pass_times(&self) -> Option<Vec<(&'static str, Duration)>> {
        let (laps, bytes) = (self.gpu.laps.as_ref()?, LAPS as usize * size_of::<u64>());
        let resolved = self.gpu.buffer(
            bytes,
            wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        );
        let ticks = self.gpu.read(bytes, |encoder, buffer| {
            encoder.resolve_query_set(laps, 0..LAPS, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, buffer, 0, None);
        });
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&ticks.ok()?);
        let period = f64::from(self.gpu.queue.get_timestamp_period());
        let time = |laps: &[u64]| {
            Duration::from_nanos((laps[1].saturating_sub(laps[0]) as f64 * period) as u64)
        };
        Some(PASSES.into_iter().zip(ticks.windows(2).map(time)).collect())
    }
}
