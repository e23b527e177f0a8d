//! Draws graphs' edges as density.
//!
//! Blended in 8 bits, many edges become a blot, or round to nothing if each is made faint enough.
//! So they are added up in a floating-point target, and a tone map that never saturates turns the
//! sum into coverage.

use super::{PassContext, begin_pass};
use crate::render::gpu::Gpu;
use crate::render::gpu::pipeline::Pipeline;
use crate::render::gpu::shaders::{Shader, StrokeBatch};
use crate::render::gpu::targets::{DENSITY_FORMAT, OVER_PICTURE};
use crate::render::prepare::layers::PreparedLayer;

/// Much less would be lost when added to a 16-bit sum. A random sample of the fainter edges stands
/// in for them all, which also spares a weak adapter most of its pixels.
const MIN_ALPHA: f32 = 0.015;
/// Among edges fainter than this, arrows would only add to the crowd.
pub const FAINTEST_WITH_ARROWS: f32 = 0.08;
/// What is left of the edges while some nodes are selected.
const BEHIND_SELECTED_NODES: f32 = 0.25;

/// Edges step back behind selected nodes, even where there is room for their `own` opacity to pass 1.
pub fn edge_opacity(layer: &PreparedLayer, own: f32) -> f32 {
    match layer.selection_mask {
        Some(_) => own.min(1.0) * BEHIND_SELECTED_NODES,
        None => own,
    }
}

pub struct DensityPasses {
    lines: Pipeline,
    arrows: Pipeline,
    tone_map: Pipeline,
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
        let strokes = gpu.compile(Shader::Strokes);
        let tone_map = gpu.compile(Shader::ToneMap);
        let target = wgpu::ColorTargetState {
            blend,
            ..DENSITY_FORMAT.into()
        };
        Self {
            lines: gpu.pipeline(
                "edge density",
                &strokes,
                ["stroke_vertex", "stroke_fragment"],
                target.clone(),
            ),
            arrows: gpu.pipeline(
                "arrow density",
                &strokes,
                ["arrow_vertex", "arrow_fragment"],
                target,
            ),
            tone_map: gpu.pipeline(
                "tone map",
                &tone_map,
                ["full_screen_vertex", "tone_map"],
                OVER_PICTURE,
            ),
        }
    }

    /// Lays about `share` of the graph layers' edges over the layers' picture.
    pub fn draw(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        layers: &[PreparedLayer],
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
            "edge density",
            &context.targets.density,
            wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
        );
        for (layer, edges) in graphs {
            let count = edges.count_for(share);
            let opacity = edge_opacity(layer, edges.opacity(share, context.projection));
            let sizing = layer.sizing(context.projection);
            let style = StrokeBatch {
                opacity,
                min_alpha: MIN_ALPHA,
                node_scale: sizing.scale,
                node_radii: [sizing.min_radius, sizing.max_radius],
                ..edges.strokes.style
            };
            edges
                .strokes
                .draw(context, &mut pass, &self.lines, style, 6 * count);
            if edges.stats.graph.is_directed() && opacity > FAINTEST_WITH_ARROWS {
                edges
                    .strokes
                    .draw(context, &mut pass, &self.arrows, style, 3 * count);
            }
        }
        drop(pass);
        let mut pass = begin_pass(
            encoder,
            "tone map",
            &context.targets.layers,
            wgpu::LoadOp::Load,
        );
        let density = wgpu::BindingResource::TextureView(&context.targets.density);
        context.gpu.draw(
            &mut pass,
            &self.tone_map,
            &[context.view.as_entire_binding(), density],
            3,
        );
    }
}
