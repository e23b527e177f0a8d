//! The device, and the few ways in which the renderer uses it.

use std::sync::{Mutex, OnceLock, PoisonError};

use bytemuck::Pod;
use wgpu::util::DeviceExt;

use super::shaders::Shader;
use super::stopwatch::TIMESTAMPS;

const WIDE_ATOMICS: wgpu::Features =
    wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS);

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "no graphics adapter was found ({0}); install a Vulkan driver, such as Debian's mesa-vulkan-drivers, \
         which needs no graphics card"
    )]
    NoAdapter(String),
    #[error("the graphics adapter could not be started: {0}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
    #[error("this graphics adapter cannot draw a picture of {} × {} pixels", .0[0], .0[1])]
    PictureSize([u32; 2]),
    #[error(
        "the graphics adapter has too little memory for this scene; close a layer or thin the cloud"
    )]
    OutOfMemory,
    #[error("the graphics adapter stopped answering: {0}")]
    Lost(String),
    #[error("a layer could not be drawn: {0}")]
    Panic(String),
}

/// What to ask of an adapter: its own limits, since the defaults are small, and 64-bit atomics and
/// a clock if it has them.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("nearwalk"),
        required_features: adapter.features() & (WIDE_ATOMICS | TIMESTAMPS),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

/// One for the whole process: drivers do not expect to be started and stopped from several threads
/// at once.
fn adapter() -> Result<&'static wgpu::Adapter, Error> {
    static ADAPTER: OnceLock<Result<wgpu::Adapter, Error>> = OnceLock::new();
    let find = || {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        pollster::block_on(instance.request_adapter(&options))
            .map_err(|error| Error::NoAdapter(error.to_string()))
    };
    ADAPTER.get_or_init(find).as_ref().map_err(Error::clone)
}

/// Clones share the device, and may go to other threads.
#[derive(Clone)]
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Present while passes are timed.
    pub laps: Option<wgpu::QuerySet>,
}

impl Gpu {
    /// Devices are opened one at a time and then kept, since NVIDIA's driver can hang when threads
    /// open and close them.
    pub fn open(
        adjust: impl FnOnce(&mut wgpu::DeviceDescriptor),
    ) -> Result<(Self, wgpu::AdapterInfo), Error> {
        static OPEN: Mutex<Vec<((wgpu::Features, wgpu::Limits), Gpu)>> = Mutex::new(Vec::new());
        let adapter = adapter()?;
        let mut descriptor = device_descriptor(adapter);
        adjust(&mut descriptor);
        let wanted = (
            descriptor.required_features,
            descriptor.required_limits.clone(),
        );
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, gpu)) = open.iter().find(|(given, _)| *given == wanted) {
            return Ok((gpu.clone(), adapter.get_info()));
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let gpu = Self {
            device,
            queue,
            laps: None,
        };
        open.push((wanted, gpu.clone()));
        Ok((gpu, adapter.get_info()))
    }

    pub fn has_wide_atomics(&self) -> bool {
        self.device.features().contains(WIDE_ATOMICS)
    }

    /// How many values of a type fit one storage binding.
    pub fn capacity<T>(&self) -> usize {
        let limits = self.device.limits();
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size) as usize
            / size_of::<T>()
    }

    pub fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn uniform(&self, value: &impl Pod) -> wgpu::Buffer {
        let contents = bytemuck::bytes_of(value);
        self.device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage: wgpu::BufferUsages::UNIFORM,
            })
    }

    /// Uploads values for shaders to read. Their number comes from the user's data, so memory may
    /// run out.
    pub fn storage<T: Pod>(&self, values: &[T]) -> Result<wgpu::Buffer, Error> {
        // A binding may not be empty.
        let bytes = size_of_val(values).max(size_of::<T>());
        let buffer = self.within_memory(|| self.buffer(bytes, wgpu::BufferUsages::STORAGE))?;
        self.within_memory(|| {
            self.queue
                .write_buffer(&buffer, 0, bytemuck::cast_slice(values))
        })?;
        Ok(buffer)
    }

    pub fn within_memory<T>(&self, allocate: impl FnOnce() -> T) -> Result<T, Error> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let allocated = allocate();
        pollster::block_on(scope.pop()).map_or(Ok(allocated), |_| Err(Error::OutOfMemory))
    }

    /// Binds resources to consecutive numbers from 0.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry {
                binding,
                resource: resource.clone(),
            })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub fn compile(&self, shader: Shader) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(shader.source().into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(&format!("{shader:?}")),
                source,
            })
    }

    pub fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry_points: [&str; 2],
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        self.pipeline_with(module, entry_points, &[Some(target)], None)
    }

    pub fn pipeline_with(
        &self,
        module: &wgpu::ShaderModule,
        [vertex, fragment]: [&str; 2],
        targets: &[Option<wgpu::ColorTargetState>],
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> wgpu::RenderPipeline {
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets,
                }),
                primitive: Default::default(),
                depth_stencil,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
    }

    /// Draws `vertices` vertices, which fetch what they need from `resources`.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        resources: &[wgpu::BindingResource],
        vertices: u32,
    ) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &self.bind(&pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        pass.draw(0..vertices, 0..1);
    }

    /// Records commands, runs them and waits until they are done.
    pub fn run(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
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
        bytes: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>, Error> {
        let buffer = self.buffer(bytes, wgpu::BufferUsages::MAP_READ);
        let (sender, mapped) = std::sync::mpsc::channel();
        self.run(|encoder| {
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
