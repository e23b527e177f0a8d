//! The layers' picture. A weak adapter draws it over several calls, so that the window stays
//! responsive.

use super::Frame;
use crate::render::gpu::targets::Targets;
use crate::render::gpu::timestamps::Timestamp;
use crate::render::gpu::{Error, Gpu};
use crate::render::passes::{PassContext, Passes, begin_pass};
use crate::render::prepare::draw_list::{Detail, DrawList};
use crate::render::prepare::edges::Edges;
use crate::render::prepare::layers::PreparedLayer;
use crate::render::view_projection::ViewProjection;

pub struct ProgressiveFrame {
    pub projection: ViewProjection,
    /// What the passes draw with: the same, or one of lower resolution.
    pub drawing_projection: ViewProjection,
    pub layers: Vec<PreparedLayer>,
    pub draw_list: DrawList,
    pub targets: Targets,
    detail: Detail,
    /// The rasteriser's steps so far.
    steps: usize,
}

impl ProgressiveFrame {
    /// Draws into `spare` if that has the size.
    pub fn new(
        gpu: &Gpu,
        projection: ViewProjection,
        layers: Vec<PreparedLayer>,
        detail: Detail,
        spare: Option<Targets>,
    ) -> Result<Self, Error> {
        let drawing_projection = projection.coarser(detail.coarseness);
        let size = drawing_projection.viewport.size;
        let targets = spare
            .filter(|targets| targets.size == size)
            .map_or_else(|| Targets::new(gpu, size), Ok)?;
        let draw_list = DrawList::new(gpu, &layers, &drawing_projection, detail)?;
        Ok(Self {
            projection,
            drawing_projection,
            layers,
            draw_list,
            targets,
            detail,
            steps: 0,
        })
    }

    /// Rasterises a further `share` of the points. After the last of them it runs the other passes,
    /// and returns true.
    pub fn advance(&mut self, gpu: &Gpu, passes: &Passes, share: f64) -> Result<bool, Error> {
        let all = passes.points.steps(&self.draw_list);
        let steps = self.steps..all.min(self.steps + (all as f64 * share).ceil() as usize);
        let context = PassContext::new(gpu, &self.targets, &self.drawing_projection);
        gpu.run("layers", |encoder| {
            gpu.write_timestamp(encoder, Timestamp::Started);
            match steps.start {
                0 if self.draw_list.has_faces() => {
                    passes.faces.draw(&context, encoder, &self.draw_list)?
                }
                0 => encoder.clear_buffer(&self.targets.visibility, 0, None),
                _ => {}
            }
            gpu.write_timestamp(encoder, Timestamp::Cleared);
            passes
                .points
                .rasterise(&context, encoder, &self.draw_list, steps.clone());
            gpu.write_timestamp(encoder, Timestamp::Rasterised);
            if steps.end == all {
                let load = match self.draw_list.has_faces() {
                    true => wgpu::LoadOp::Load,
                    false => wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                };
                (passes.points).resolve_clouds(&context, encoder, &self.draw_list, load);
                self.paint(&context, encoder, passes);
                gpu.write_timestamp(encoder, Timestamp::Finished);
            }
            Ok(())
        })?;
        self.steps = steps.end;
        Ok(steps.end == all)
    }

    /// Lights the G-buffer, and puts the edges and nodes over it.
    pub fn paint(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        passes: &Passes,
    ) {
        passes.points.light(context, encoder);
        self.paint_edges(context, encoder, passes);
        passes.points.paint_nodes(context, encoder, &self.draw_list);
    }

    /// Whether anything in view was left out.
    pub fn is_partial(&self) -> bool {
        let lacks_edges = self
            .edges()
            .any(|edges| edges.count_for(self.detail.share) < edges.strokes.count);
        self.detail.coarseness > 1 || self.draw_list.is_partial || lacks_edges
    }

    pub fn count(&self, frame: &mut Frame) {
        frame.points_drawn = self.draw_list.point_count();
        frame.points_total = self
            .layers
            .iter()
            .map(|layer| layer.prepared.geometry.rows.len() as u64)
            .sum();
        frame.has_overview = self
            .layers
            .iter()
            .any(|layer| layer.prepared.geometry.source.is_overview);
        frame.edges_drawn = self
            .edges()
            .map(|edges| edges.count_for(self.detail.share) as u64)
            .sum();
        frame.exceeds_edge_budget = self.edges().any(|edges| edges.is_over_budget);
        frame.edges_total = self
            .edges()
            .map(|edges| edges.stats.edge_count as u64)
            .sum();
    }

    fn edges(&self) -> impl Iterator<Item = &Edges> {
        self.layers
            .iter()
            .filter_map(|layer| layer.edges.as_deref())
    }

    fn paint_edges(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        passes: &Passes,
    ) {
        let clouds = self
            .layers
            .iter()
            .filter(|layer| !layer.prepared.geometry.is_nodes());
        for edges in clouds.filter_map(|layer| layer.edges.as_deref()) {
            let mut pass = begin_pass(
                encoder,
                "cloud edges",
                &self.targets.layers,
                wgpu::LoadOp::Load,
            );
            passes.strokes.draw(
                context,
                &mut pass,
                &edges.strokes,
                edges.count_for(self.detail.share),
            );
        }
        passes
            .density
            .draw(context, encoder, &self.layers, self.detail.share);
    }
}
