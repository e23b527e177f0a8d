//! The buffers and textures that have the size of the view.

use std::sync::OnceLock;

use super::{Error, Gpu};

/// Holds sRGB values without saying so, which is what egui and PNG files expect.
const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const SURFACE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const DENSITY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Lays premultiplied colours over a picture.
pub const OVER_PICTURE: wgpu::ColorTargetState = wgpu::ColorTargetState {
    format: PICTURE_FORMAT,
    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    write_mask: wgpu::ColorWrites::ALL,
};

pub struct Targets {
    pub size: [u32; 2],
    pub stride: u32,
    /// For each pixel, the nearest point's nearness in the high half and its id in the low; 0 if
    /// there is none.
    pub visibility: wgpu::Buffer,
    /// The G-buffer: the clouds' colour, splat radius and depth.
    pub surfaces: wgpu::TextureView,
    /// The sum of the graphs' edges, premultiplied.
    pub density: wgpu::TextureView,
    /// The lit layers, kept so that new highlights do not need them drawn again.
    pub layers: wgpu::TextureView,
    pub picture: wgpu::TextureView,
    faces: OnceLock<Result<[wgpu::TextureView; 2], Error>>,
}

impl Targets {
    fn fit(gpu: &Gpu, [width, height]: [u32; 2]) -> bool {
        let sides = 1..=gpu.device.limits().max_texture_dimension_2d;
        sides.contains(&width)
            && sides.contains(&height)
            && stride(width) as usize * height as usize <= gpu.capacity::<u64>()
    }

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        if !Self::fit(gpu, size) {
            return Err(Error::PictureSize(size));
        }
        log::debug!("making render targets of {} × {} pixels", size[0], size[1]);
        let stride = stride(size[0]);
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let bytes = stride as usize * size[1] as usize * size_of::<u64>();
        let visibility = gpu.within_memory(|| gpu.buffer("visibility buffer", bytes, usage))?;
        let [surfaces, density, layers, picture] = textures(
            gpu,
            size,
            [
                ("surfaces", SURFACE_FORMAT),
                ("edge density", DENSITY_FORMAT),
                ("layers", PICTURE_FORMAT),
                ("picture", PICTURE_FORMAT),
            ],
        )?;
        Ok(Self {
            size,
            stride,
            visibility,
            surfaces,
            density,
            layers,
            picture,
            faces: OnceLock::new(),
        })
    }

    /// Keys and depths, made when a mesh first needs them.
    pub fn for_faces(&self, gpu: &Gpu) -> Result<&[wgpu::TextureView; 2], Error> {
        let formats = [("face keys", SURFACE_FORMAT), ("face depths", DEPTH_FORMAT)];
        self.faces
            .get_or_init(|| textures(gpu, self.size, formats))
            .as_ref()
            .map_err(Error::clone)
    }

    pub fn bytes(&self) -> u64 {
        let of_faces = self.faces.get().into_iter().flatten().flatten();
        let views = [&self.surfaces, &self.density, &self.layers, &self.picture]
            .into_iter()
            .chain(of_faces);
        let per_pixel: u32 = views
            .filter_map(|view| view.texture().format().block_copy_size(None))
            .sum();
        self.visibility.size()
            + u64::from(per_pixel) * u64::from(self.size[0]) * u64::from(self.size[1])
    }
}

/// Keys in a line of the visibility buffer, which is padded so that a texture can be copied into
/// it.
pub fn stride(width: u32) -> u32 {
    width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / size_of::<u64>() as u32)
}

/// A texture for each label and format.
fn textures<const N: usize>(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    formats: [(&str, wgpu::TextureFormat); N],
) -> Result<[wgpu::TextureView; N], Error> {
    let texture = |(label, format)| {
        use wgpu::TextureUsages as Usage;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usage::RENDER_ATTACHMENT
                | Usage::TEXTURE_BINDING
                | Usage::COPY_SRC
                | Usage::COPY_DST,
            view_formats: &[],
        });
        (label, texture)
    };
    let textures = gpu.within_memory(|| formats.map(texture))?;
    Ok(textures.map(|(label, texture)| {
        texture.create_view(&wgpu::TextureViewDescriptor {
            label: Some(label),
            ..Default::default()
        })
    }))
}
