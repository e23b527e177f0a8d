//! Dims the layers under the highlights, except where spotlights fall.

use super::PassContext;
use super::strokes::Strokes;
use crate::render::gpu::Gpu;
use crate::render::gpu::pipeline::Pipeline;
use crate::render::gpu::shaders::{Dimming, Shader};
use crate::render::gpu::targets::OVER_PICTURE;

pub struct DimmingPass {
    dim: Pipeline,
    spotlights: Pipeline,
}

impl DimmingPass {
    pub fn new(gpu: &Gpu) -> Self {
        let opaque = wgpu::ColorTargetState {
            blend: None,
            ..OVER_PICTURE
        };
        Self {
            dim: gpu.pipeline(
                "dimming",
                &gpu.compile(Shader::Dim),
                ["full_screen_vertex", "dim"],
                opaque,
            ),
            spotlights: gpu.pipeline(
                "spotlights",
                &gpu.compile(Shader::Strokes),
                ["stroke_vertex", "spotlight_fragment"],
                OVER_PICTURE,
            ),
        }
    }

    /// Fills the pass's target with the layers, which keep `strength` of their contrast.
    pub fn draw(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        strength: f32,
        spotlights: &Strokes,
    ) {
        let layers = &context.targets.layers;
        let dimming = context.gpu.uniform(&Dimming { strength });
        let resources = [
            context.view.as_entire_binding(),
            dimming.as_entire_binding(),
            wgpu::BindingResource::TextureView(layers),
        ];
        context.gpu.draw(pass, &self.dim, &resources, 3);
        let vertices = 6 * spotlights.count;
        spotlights.draw_reading(
            layers,
            context,
            pass,
            &self.spotlights,
            spotlights.style,
            vertices,
        );
    }
}
