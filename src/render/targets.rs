//! The buffers and textures that have the size of the view.

use super::gpu::{Error, Gpu};
use super::lens::Lens;

/// Holds sRGB values without saying so, which is what egui and PNG files expect.
const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const SURFACE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;
pub const INK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Lays premultiplied colours over a picture.
pub const OVER_PICTURE: wgpu::ColorTargetState = wgpu::ColorTargetState {
    format: PICTURE_FORMAT,
    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    write_mask: wgpu::ColorWrites::ALL,
};

pub struct Targets {
    pub size: [u32; 2],
    /// For each pixel, the nearest point's nearness in the high half and its id in the low; 0 if there is none.
    pub visibility: wgpu::Buffer,
    /// The clouds' colour, splat radius and depth.
    pub surfaces: wgpu::TextureView,
    /// The sum of the graphs' edges, premultiplied.
    pub ink: wgpu::TextureView,
    /// The lit layers, kept so that a new selection or a step of the walks need not draw them again.
    pub layers: wgpu::TextureView,
    pub picture: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        let [width, height] = size;
        let pixels = width as usize * height as usize;
        if pixels == 0
            || pixels > gpu.capacity::<u64>()
            || width.max(height) > gpu.device.limits().max_texture_dimension_2d
        {
            return Err(Error::PictureSize(size));
        }
        let texture = |format| {
            use wgpu::TextureUsages as Usage;
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
                view_formats: &[],
            })
        };
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let (visibility, textures) = gpu.within_memory(|| {
            (
                gpu.buffer(pixels * size_of::<u64>(), usage),
                [SURFACE_FORMAT, INK_FORMAT, PICTURE_FORMAT, PICTURE_FORMAT].map(texture),
            )
        })?;
        let [surfaces, ink, layers, picture] = textures.map(|texture| texture.create_view(&Default::default()));
        Ok(Self { size, visibility, surfaces, ink, layers, picture })
    }
}

/// What every pass of one frame draws with.
pub struct Canvas<'a> {
    pub gpu: &'a Gpu,
    pub targets: &'a Targets,
    pub lens: &'a Lens,
    /// The lens, for shaders.
    pub view: wgpu::Buffer,
}

impl<'a> Canvas<'a> {
    pub fn new(gpu: &'a Gpu, targets: &'a Targets, lens: &'a Lens) -> Self {
        Self { gpu, targets, lens, view: gpu.uniform(&lens.uniform()) }
    }
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    })
}
