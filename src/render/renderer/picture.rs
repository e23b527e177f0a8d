//! A finished frame in ordinary memory.

use std::io::Write;

use super::Renderer;
use crate::render::{DrawData, Error, Viewport};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: [u32; 2],
    /// sRGB and alpha, row by row from the top.
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        let start = 4 * (y as usize * self.size[0] as usize + x as usize);
        std::array::from_fn(|channel| self.rgba[start + channel])
    }

    pub fn write_png(&self, out: impl Write) -> std::io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgba)?;
        Ok(writer.finish()?)
    }
}

impl Renderer {
    /// Draws everything, however long that takes, and reads the picture back.
    pub fn picture(&mut self, data: &DrawData, viewport: Viewport) -> Result<Picture, Error> {
        self.render_whole(data, viewport)?;
        let texture = self
            .view()
            .ok_or(Error::PictureSize(viewport.size))?
            .texture();
        let line_bytes = 4 * viewport.size[0] as usize;
        let stride = line_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let padded = self.gpu.read(
            "picture readback",
            stride * viewport.size[1] as usize,
            |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(stride as u32),
                    ..Default::default()
                };
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    texture.size(),
                );
            },
        )?;
        Ok(Picture {
            size: viewport.size,
            rgba: padded
                .chunks(stride)
                .flat_map(|line| &line[..line_bytes])
                .copied()
                .collect(),
        })
    }
}
