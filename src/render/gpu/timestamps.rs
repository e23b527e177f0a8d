//! Times a frame's passes with GPU timestamp queries.

use std::time::Duration;

use super::Gpu;

pub const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
/// What ends at each timestamp after the first.
const PASSES: [&str; 5] = ["clear", "rasterise", "colour", "light", "edges and nodes"];
const TIMESTAMP_COUNT: u32 = PASSES.len() as u32 + 1;

#[derive(Clone, Copy)]
pub enum Timestamp {
    Started,
    Cleared,
    Rasterised,
    Coloured,
    Lit,
    Finished,
}

impl Gpu {
    pub fn enable_timestamps(&mut self) {
        if !self.device.features().contains(TIMESTAMPS) {
            log::info!("the adapter has no timestamp queries, so passes are not timed");
            return;
        }
        self.timestamps = Some(self.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: Some("pass timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: TIMESTAMP_COUNT,
        }));
    }

    pub fn write_timestamp(&self, encoder: &mut wgpu::CommandEncoder, timestamp: Timestamp) {
        if let Some(queries) = &self.timestamps {
            encoder.write_timestamp(queries, timestamp as u32);
        }
    }

    pub fn pass_times(&self) -> Option<Vec<(&'static str, Duration)>> {
        let queries = self.timestamps.as_ref()?;
        let bytes = TIMESTAMP_COUNT as usize * size_of::<u64>();
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = self.buffer("resolved timestamps", bytes, usage);
        let ticks = self.read("timestamp readback", bytes, |encoder, buffer| {
            encoder.resolve_query_set(queries, 0..TIMESTAMP_COUNT, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, buffer, 0, None);
        });
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&ticks.ok()?);
        let period = f64::from(self.queue.get_timestamp_period());
        let time = |ends: &[u64]| {
            Duration::from_nanos((ends[1].saturating_sub(ends[0]) as f64 * period) as u64)
        };
        Some(PASSES.into_iter().zip(ticks.windows(2).map(time)).collect())
    }
}
