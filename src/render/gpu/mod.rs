//! The device, and the few ways in which the renderer uses it.

mod adapter;
mod error;
pub mod pages;
pub mod pipeline;
pub mod shaders;
pub mod targets;
pub mod timestamps;

pub use adapter::device_descriptor;
use bytemuck::Pod;
pub use error::Error;
use wgpu::util::DeviceExt;

/// Clones share the device, and may go to other threads.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Present while passes are timed.
    pub timestamps: Option<wgpu::QuerySet>,
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            device,
            queue,
            timestamps: None,
        }
    }

    /// How many values of a type fit one storage binding.
    pub fn capacity<T>(&self) -> usize {
        let limits = self.device.limits();
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size) as usize
            / size_of::<T>()
    }

    pub fn buffer(&self, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Labelled with the name of its type.
    pub fn uniform<T: Pod>(&self, value: &T) -> wgpu::Buffer {
        let contents = bytemuck::bytes_of(value);
        self.device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some(std::any::type_name::<T>()),
                contents,
                usage: wgpu::BufferUsages::UNIFORM,
            })
    }

    /// Uploads values for shaders to read. Their number comes from the user's data, so memory may
    /// run out.
    pub fn storage<T: Pod>(&self, label: &str, values: &[T]) -> Result<wgpu::Buffer, Error> {
        log::trace!("uploading {label}: {} bytes", size_of_val(values));
        // A binding may not be empty.
        let bytes = size_of_val(values).max(size_of::<T>());
        let buffer =
            self.within_memory(|| self.buffer(label, bytes, wgpu::BufferUsages::STORAGE))?;
        self.within_memory(|| {
            self.queue
                .write_buffer(&buffer, 0, bytemuck::cast_slice(values))
        })?;
        Ok(buffer)
    }

    /// Turns running out of GPU memory during `allocate` into an error.
    pub fn within_memory<T>(&self, allocate: impl FnOnce() -> T) -> Result<T, Error> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let allocated = allocate();
        pollster::block_on(scope.pop()).map_or(Ok(allocated), |_| Err(Error::OutOfMemory))
    }

    /// Records commands, runs them and waits until they are done.
    pub fn run(
        &self,
        label: &str,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut encoder = self
            .device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        record(&mut encoder)?;
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        self.device
            .poll(wgpu::PollType::Wait {
                submission_index,
                timeout: None,
            })
            .map_err(lost)?;
        Ok(())
    }

    /// The bytes that `copy` puts in the buffer it is given.
    pub fn read(
        &self,
        label: &str,
        bytes: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>, Error> {
        let buffer = self.buffer(label, bytes, wgpu::BufferUsages::MAP_READ);
        let (sender, mapped) = std::sync::mpsc::channel();
        self.run(label, |encoder| {
            copy(encoder, &buffer);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
                _ = sender.send(result)
            });
            Ok(())
        })?;
        mapped.recv().map_err(lost)?.map_err(lost)?;
        Ok(buffer.get_mapped_range(..).map_err(lost)?.to_vec())
    }
}

fn lost(cause: impl std::error::Error) -> Error {
    Error::Lost(cause.to_string())
}
