//! An array on the device, cut into pages that each fit one storage binding.

use bytemuck::Pod;

use super::gpu::{Error, Gpu};

/// Values are made and sent in pieces of this many, so that the host never holds a copy of them
/// all.
pub const PIECE: usize = 1 << 21;

pub struct Pages<'a> {
    gpu: &'a Gpu,
    per_page: usize,
    /// The most values that there will be.
    capacity: usize,
    len: usize,
    buffers: Vec<wgpu::Buffer>,
}

impl<'a> Pages<'a> {
    pub fn new(gpu: &'a Gpu, capacity: usize, per_page: usize) -> Self {
        Self {
            gpu,
            per_page,
            capacity,
            len: 0,
            buffers: Vec::new(),
        }
    }

    pub fn append<T: Pod>(&mut self, mut values: &[T]) -> Result<(), Error> {
        while !values.is_empty() {
            let (gpu, start) = (self.gpu, self.len % self.per_page);
            if start == 0 {
                let bytes = self.per_page.min(self.capacity - self.len) * size_of::<T>();
                self.buffers
                    .push(gpu.within_memory(|| gpu.buffer(bytes, wgpu::BufferUsages::STORAGE))?);
            }
            let (here, rest) = values.split_at(values.len().min(self.per_page - start));
            let (page, offset) = (
                &self.buffers[self.len / self.per_page],
                (start * size_of::<T>()) as u64,
            );
            gpu.within_memory(|| {
                gpu.queue
                    .write_buffer(page, offset, bytemuck::cast_slice(here))
            })?;
            (self.len, values) = (self.len + here.len(), rest);
        }
        // The queue keeps its own copy until it has run.
        if self.capacity > PIECE {
            self.gpu.run(|_| Ok(()))
        } else {
            Ok(())
        }
    }

    pub fn finish(self) -> Vec<wgpu::Buffer> {
        self.buffers
    }
}
