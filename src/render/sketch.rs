//! The layers' picture, which a weak adapter makes over several calls so that the window goes on
//! answering.

use super::Frame;
use super::density::DensityPasses;
use super::edges::Edges;
use super::faces::FacePass;
use super::gpu::{Error, Gpu};
use super::layers::Shown;
use super::lens::Lens;
use super::pace::Detail;
use super::plan::Plan;
use super::points::PointPasses;
use super::stopwatch::Lap;
use super::strokes::StrokePass;
use super::targets::{Canvas, Targets, begin_pass};

pub struct Passes {
    faces: FacePass,
    points: PointPasses,
    density: DensityPasses,
    pub strokes: StrokePass,
}

pub struct Sketch {
    pub lens: Lens,
    /// The same, or a coarser one.
    pub drawing_lens: Lens,
    pub layers: Vec<Shown>,
    pub plan: Plan,
    pub targets: Targets,
    detail: Detail,
    /// The rasteriser's steps so far.
    steps: usize,
}

impl Passes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            faces: FacePass::new(gpu),
            points: PointPasses::new(gpu),
            density: DensityPasses::new(gpu),
            strokes: StrokePass::new(gpu),
        }
    }
}

impl Sketch {
    /// Draws into `spare` if that has the size.
    pub fn new(
        gpu: &Gpu,
        lens: Lens,
        layers: Vec<Shown>,
        detail: Detail,
        spare: Option<Targets>,
    ) -> Result<Self, Error> {
        let drawing_lens = lens.coarser(detail.coarseness);
        let size = drawing_lens.viewport.size;
        let targets = spare
            .filter(|targets| targets.size == size)
            .map_or_else(|| Targets::new(gpu, size), Ok)?;
        let plan = Plan::new(gpu, &layers, &drawing_lens, detail)?;
        Ok(Self {
            lens,
            drawing_lens,
            layers,
            plan,
            targets,
            detail,
            steps: 0,
        })
    }

    /// Draws a further `share` of the points, and after the last of them all the rest. Tells
    /// whether it is done.
    pub fn advance(&mut self, gpu: &Gpu, passes: &Passes, share: f64) -> Result<bool, Error> {
        let all = passes.points.steps(&self.plan);
        let steps = self.steps..all.min(self.steps + (all as f64 * share).ceil() as usize);
        let canvas = Canvas::new(gpu, &self.targets, &self.drawing_lens);
        gpu.run(|encoder| {
            gpu.lap(encoder, Lap::Started);
            match steps.start {
                0 if self.plan.has_faces() => passes.faces.draw(&canvas, encoder, &self.plan)?,
                0 => encoder.clear_buffer(&self.targets.visibility, 0, None),
                _ => {}
            }
            gpu.lap(encoder, Lap::Cleared);
            passes
                .points
                .rasterise(&canvas, encoder, &self.plan, steps.clone());
            gpu.lap(encoder, Lap::Rasterised);
            if steps.end == all {
                passes.points.paint_clouds(&canvas, encoder, &self.plan);
                self.paint_edges(&canvas, encoder, passes);
                passes.points.paint_nodes(&canvas, encoder, &self.plan);
                gpu.lap(encoder, Lap::Finished);
            }
            Ok(())
        })?;
        self.steps = steps.end;
        Ok(steps.end == all)
    }

    /// Whether anything in view was left out.
    pub fn is_partial(&self) -> bool {
        let lacks_edges = self
            .edges()
            .any(|edges| edges.count_for(self.detail.share) < edges.strokes.count);
        self.detail.coarseness > 1 || self.plan.is_partial || lacks_edges
    }

    pub fn count(&self, frame: &mut Frame) {
        frame.points_drawn = self.plan.point_count();
        frame.points_total = self
            .layers
            .iter()
            .map(|layer| layer.prepared.geometry.rows.len() as u64)
            .sum();
        frame.edges_drawn = self
            .edges()
            .map(|edges| edges.count_for(self.detail.share) as u64)
            .sum();
        frame.edges_total = self
            .edges()
            .map(|edges| edges.census.edge_count as u64)
            .sum();
    }

    fn edges(&self) -> impl Iterator<Item = &Edges> {
        self.layers
            .iter()
            .filter_map(|layer| layer.edges.as_deref())
    }

    fn paint_edges(&self, canvas: &Canvas, encoder: &mut wgpu::CommandEncoder, passes: &Passes) {
        let clouds = self
            .layers
            .iter()
            .filter(|layer| !layer.prepared.geometry.is_nodes());
        for edges in clouds.filter_map(|layer| layer.edges.as_deref()) {
            let mut pass = begin_pass(encoder, &self.targets.layers, wgpu::LoadOp::Load);
            passes.strokes.draw(
                canvas,
                &mut pass,
                &edges.strokes,
                edges.count_for(self.detail.share),
            );
        }
        passes
            .density
            .draw(canvas, encoder, &self.layers, self.detail.share);
    }
}
