//! Smooth lines and markers whose width is set on screen and not in the world.

use super::PassContext;
use crate::render::gpu::pipeline::Pipeline;
use crate::render::gpu::shaders::{Shader, Stroke, StrokeBatch};
use crate::render::gpu::targets::OVER_PICTURE;
use crate::render::gpu::{Error, Gpu};
use crate::render::prepare::chunks::offset_from;

/// Goes under bright strokes, so that they read on a bright cloud too.
const CASING: [u8; 4] = [8, 10, 14, 190];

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

    /// Undoes the dimming within `radius`, and less and less of it for `fade` beyond that.
    pub fn spotlight(centre: [f32; 3], radius: f32, fade: f32) -> Self {
        Self {
            blur: fade,
            ..Self::dot(centre, radius + fade / 2.0, [u8::MAX; 4])
        }
    }
}

/// The strokes, over slightly wider dark ones.
pub fn with_casing(strokes: Vec<Stroke>) -> Vec<Stroke> {
    let darken = |colour: [u8; 4]| {
        let [red, green, blue, alpha] = CASING;
        let alpha = u32::from(alpha) * u32::from(colour[3]) / 255;
        [red, green, blue, alpha as u8]
    };
    let casing = |stroke: &Stroke| Stroke {
        start_colour: darken(stroke.start_colour),
        end_colour: darken(stroke.end_colour),
        radius: stroke.radius + 1.0,
        hole: (stroke.hole - 1.0).max(0.0),
        ..*stroke
    };
    [strokes.iter().map(casing).collect(), strokes].concat()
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
        label: &str,
        strokes: &[Stroke],
        origin: [f64; 3],
        style: StrokeBatch,
    ) -> Result<Self, Error> {
        let count = strokes.len().min(gpu.capacity::<Stroke>());
        if count < strokes.len() {
            log::warn!("only {count} of {} {label} fit one binding", strokes.len());
        }
        Ok(Self {
            buffer: gpu.storage(label, &strokes[..count])?,
            count,
            origin,
            style,
        })
    }

    pub fn draw(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        pipeline: &Pipeline,
        style: StrokeBatch,
        vertices: usize,
    ) {
        let surfaces = &context.targets.surfaces;
        self.draw_reading(surfaces, context, pass, pipeline, style, vertices);
    }

    /// For a pipeline that reads another texture in the place of the G-buffer.
    pub fn draw_reading(
        &self,
        texture: &wgpu::TextureView,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        pipeline: &Pipeline,
        style: StrokeBatch,
        vertices: usize,
    ) {
        let origin = offset_from([0.0; 3], context.projection.view_of(self.origin).into());
        let batch = context.gpu.uniform(&StrokeBatch { origin, ..style });
        let resources = [
            context.view.as_entire_binding(),
            batch.as_entire_binding(),
            self.buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(texture),
        ];
        context
            .gpu
            .draw(pass, pipeline, &resources, vertices as u32);
    }
}

pub struct StrokePass(Pipeline);

impl StrokePass {
    pub fn new(gpu: &Gpu) -> Self {
        Self(gpu.pipeline(
            "strokes",
            &gpu.compile(Shader::Strokes),
            ["stroke_vertex", "stroke_fragment"],
            OVER_PICTURE,
        ))
    }

    /// Draws the first `count` strokes, in order.
    pub fn draw(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        strokes: &Strokes,
        count: usize,
    ) {
        strokes.draw(
            context,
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
