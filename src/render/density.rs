//! Draws graphs' edges as density.
//!
//! Laid over one another in 8 bits, many edges end as a blot, or round to nothing if each is made
//! faint enough. So their ink is summed in floats, and a curve that never saturates turns the sum
//! into coverage.

use super::gpu::Gpu;
use super::layers::Shown;
use super::shaders::{Shader, StrokeBatch};
use super::targets::{Canvas, INK_FORMAT, OVER_PICTURE, begin_pass};

/// Much less would be lost when added to a 16-bit sum. A fair share of the fainter edges stands in
/// for them all, which also spares a weak adapter most of its pixels.
const LEAST_INK: f32 = 0.015;
/// Among edges fainter than this, arrows would only add to the crowd.
const FAINTEST_WITH_ARROWS: f32 = 0.08;

pub struct DensityPasses {
    lines: wgpu::RenderPipeline,
    arrows: wgpu::RenderPipeline,
    develop: wgpu::RenderPipeline,
}

impl DensityPasses {
    pub fn new(gpu: &Gpu) -> Self {
        let sum = wgpu::BlendComponent {
            dst_factor: wgpu::BlendFactor::One,
            ..wgpu::BlendComponent::REPLACE
        };
        let blend = Some(wgpu::BlendState {
            color: sum,
            alpha: sum,
        });
        let (strokes, ink) = (
            gpu.compile(Shader::Strokes),
            wgpu::ColorTargetState {
                blend,
                ..INK_FORMAT.into()
            },
        );
        Self {
            lines: gpu.pipeline(&strokes, ["corner", "paint"], ink.clone()),
            arrows: gpu.pipeline(&strokes, ["arrow_corner", "paint_arrow"], ink),
            develop: gpu.pipeline(
                &gpu.compile(Shader::Develop),
                ["whole_view", "develop"],
                OVER_PICTURE,
            ),
        }
    }

    /// Lays about `share` of the graph layers' edges over the layers' picture.
    pub fn draw(
        &self,
        canvas: &Canvas,
        encoder: &mut wgpu::CommandEncoder,
        layers: &[Shown],
        share: f64,
    ) {
        let graphs = layers
            .iter()
            .filter(|layer| layer.prepared.geometry.is_nodes());
        let graphs: Vec<_> = graphs
            .filter_map(|layer| Some((layer, layer.edges.as_deref()?)))
            .collect();
        if graphs.is_empty() {
            return;
        }
        let mut pass = begin_pass(
            encoder,
            &canvas.targets.ink,
            wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
        );
        for (layer, edges) in graphs {
            let (count, opacity) = (edges.count_for(share), edges.opacity(share, canvas.lens));
            let sizing = layer.sizing(canvas.lens);
            let style = StrokeBatch {
                opacity,
                least_alpha: LEAST_INK,
                node_scale: sizing.scale,
                node_radii: [sizing.least_radius, sizing.most_radius],
                ..edges.strokes.style
            };
            edges
                .strokes
                .draw(canvas, &mut pass, &self.lines, style, 6 * count);
            if edges.census.graph.is_directed() && opacity > FAINTEST_WITH_ARROWS {
                edges
                    .strokes
                    .draw(canvas, &mut pass, &self.arrows, style, 3 * count);
            }
        }
        drop(pass);
        let mut pass = begin_pass(encoder, &canvas.targets.layers, wgpu::LoadOp::Load);
        let ink = wgpu::BindingResource::TextureView(&canvas.targets.ink);
        canvas.gpu.draw(
            &mut pass,
            &self.develop,
            &[canvas.view.as_entire_binding(), ink],
            3,
        );
    }
}
