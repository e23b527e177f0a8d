//! Smooth lines and markers whose width is set on screen and not in the world.

use super::chunks::offset_from;
use super::gpu::{Error, Gpu};
use super::shaders::{Shader, Stroke, StrokeBatch};
use super::targets::{Canvas, OVER_PICTURE};

impl Stroke {
    pub fn line(start: [f32; 3], end: [f32; 3], width: f32, colour: [u8; 4]) -> Self {
        Self {
            start,
            end,
            start_colour: colour,
            end_colour: colour,
            radius: width / 2.0,
            ..Self::default()
        }
    }

    pub fn dot(centre: [f32; 3], radius: f32, colour: [u8; 4]) -> Self {
        Self::line(centre, centre, 2.0 * radius, colour)
    }

    pub fn ring(centre: [f32; 3], hole: f32, width: f32, colour: [u8; 4]) -> Self {
        Self {
            hole,
            ..Self::dot(centre, hole + width, colour)
        }
    }

    /// Brightest at its centre, and gone at `radius`.
    pub fn glow(centre: [f32; 3], radius: f32, colour: [u8; 4]) -> Self {
        Self {
            blur: radius,
            ..Self::dot(centre, radius / 2.0, colour)
        }
    }
}

/// Strokes on the device, their ends given as offsets from one origin.
pub struct Strokes {
    buffer: wgpu::Buffer,
    pub count: usize,
    origin: [f64; 3],
    pub style: StrokeBatch,
}

impl Strokes {
    /// Keeps as many as fit one binding. The origin and opacity in `style` are set at each draw.
    pub fn upload(
        gpu: &Gpu,
        strokes: &[Stroke],
        origin: [f64; 3],
        style: StrokeBatch,
    ) -> Result<Self, Error> {
        let count = strokes.len().min(gpu.capacity::<Stroke>());
        Ok(Self {
            buffer: gpu.storage(&strokes[..count])?,
            count,
            origin,
            style,
        })
    }

    pub fn draw(
        &self,
        canvas: &Canvas,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        style: StrokeBatch,
        vertices: usize,
    ) {
        let origin = offset_from([0.0; 3], canvas.lens.view_of(self.origin).into());
        let batch = canvas.gpu.uniform(&StrokeBatch { origin, ..style });
        let resources = [
            canvas.view.as_entire_binding(),
            batch.as_entire_binding(),
            self.buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(&canvas.targets.surfaces),
        ];
        canvas.gpu.draw(pass, pipeline, &resources, vertices as u32);
    }
}

pub struct StrokePass(wgpu::RenderPipeline);

impl StrokePass {
    pub fn new(gpu: &Gpu) -> Self {
        Self(gpu.pipeline(
            &gpu.compile(Shader::Strokes),
            ["corner", "paint"],
            OVER_PICTURE,
        ))
    }

    /// Draws the first `count` strokes, in order.
    pub fn draw(
        &self,
        canvas: &Canvas,
        pass: &mut wgpu::RenderPass,
        strokes: &Strokes,
        count: usize,
    ) {
        strokes.draw(
            canvas,
            pass,
            &self.0,
            StrokeBatch {
                opacity: 1.0,
                ..strokes.style
            },
            6 * count,
        );
    }
}
