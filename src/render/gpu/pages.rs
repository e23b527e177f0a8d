//! An array on the device, cut into pages that each fit one storage binding.

use bytemuck::Pod;

use super::{Error, Gpu};

/// The queue is flushed after this many values, so that the host never holds a copy of them all.
pub const PIECE: usize = 1 << 21;

pub struct Pages<'a> {
    gpu: &'a Gpu,
    label: &'static str,
    per_page: usize,
    /// The most values that there will be.
    capacity: usize,
    len: usize,
    flushed: usize,
    buffers: Vec<wgpu::Buffer>,
}

impl<'a> Pages<'a> {
    pub fn new(gpu: &'a Gpu, label: &'static str, capacity: usize, per_page: usize) -> Self {
        Self {
            gpu,
            label,
            per_page,
            capacity,
            len: 0,
            flushed: 0,
            buffers: Vec::new(),
        }
    }

    pub fn append<T: Pod>(&mut self, mut values: &[T]) -> Result<(), Error> {
        let gpu = self.gpu;
        while !values.is_empty() {
            let start = self.len % self.per_page;
            if start == 0 {
                let bytes = self.per_page.min(self.capacity - self.len) * size_of::<T>();
                let allocate = || gpu.buffer(self.label, bytes, wgpu::BufferUsages::STORAGE);
                self.buffers.push(gpu.within_memory(allocate)?);
            }
            let (here, rest) = values.split_at(values.len().min(self.per_page - start));
            let page = &self.buffers[self.len / self.per_page];
            let offset = (start * size_of::<T>()) as u64;
            gpu.within_memory(|| {
                gpu.queue
                    .write_buffer(page, offset, bytemuck::cast_slice(here))
            })?;
            self.len += here.len();
            values = rest;
        }
        // The queue holds a staging copy until it has run, so a large upload is flushed as it goes.
        if self.len - self.flushed >= PIECE {
            self.flushed = self.len;
            gpu.run(self.label, |_| Ok(()))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<wgpu::Buffer> {
        log::debug!(
            "uploaded {}: {} values in {} pages",
            self.label,
            self.len,
            self.buffers.len()
        );
        self.buffers
    }
}
