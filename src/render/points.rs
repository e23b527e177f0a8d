//! The passes that take points to lit pixels: rasterise, resolve and light.
//!
//! A compute shader draws the points, since for splats of a pixel or two that is many times faster than the
//! fixed pipeline. It records only which point is nearest in each pixel, so colours are fetched once a pixel.

use super::gpu::{Error, Gpu};
use super::plan::Plan;
use super::shaders::{PointBatch, Shader, WORKGROUP_POINTS};
use super::targets::{Canvas, OVER_PICTURE, SURFACE_FORMAT, begin_pass};

const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

pub struct PointPasses {
    rasterise: wgpu::ComputePipeline,
    /// How many times the rasteriser goes over the points.
    sweeps: u32,
    cloud: wgpu::RenderPipeline,
    nodes: wgpu::RenderPipeline,
    light: wgpu::RenderPipeline,
}

impl PointPasses {
    pub fn new(gpu: &Gpu) -> Self {
        let (shader, sweeps) =
            if gpu.has_wide_atomics() { (Shader::RasteriseWide, 1) } else { (Shader::RasteriseNarrow, 2) };
        let resolve = gpu.compile(Shader::Resolve);
        Self {
            rasterise: gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("rasterise"),
                layout: None,
                module: &gpu.compile(shader),
                entry_point: Some("rasterise"),
                compilation_options: Default::default(),
                cache: None,
            }),
            sweeps,
            cloud: gpu.pipeline(&resolve, ["whole_view", "cloud"], SURFACE_FORMAT.into()),
            nodes: gpu.pipeline(&resolve, ["whole_view", "nodes"], OVER_PICTURE),
            light: gpu.pipeline(&gpu.compile(Shader::Light), ["whole_view", "light"], OVER_PICTURE.format.into()),
        }
    }

    /// Paints the layers' picture: the lit clouds, then whatever `draw_edges` adds, then the graphs' nodes.
    pub fn draw(
        &self,
        canvas: &Canvas,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        draw_edges: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<(), Error> {
        let Canvas { gpu, targets, view, .. } = canvas;
        let draws = gpu.storage(&plan.draws)?;
        self.rasterise(canvas, encoder, plan, &draws);

        let resolve = |pass: &mut wgpu::RenderPass, pipeline, is_nodes: bool| {
            for batch in plan.batches.iter().filter(|batch| batch.uniform.is_nodes == u32::from(is_nodes)) {
                let (points, colours) =
                    (&batch.prepared.geometry.pages[batch.page], &batch.prepared.colours[batch.page]);
                let buffers = [view, &gpu.uniform(&batch.uniform), &draws, points, &targets.visibility, colours];
                gpu.draw(pass, pipeline, &buffers.map(wgpu::Buffer::as_entire_binding), 3);
            }
        };
        resolve(&mut begin_pass(encoder, &targets.surfaces, CLEAR), &self.cloud, false);

        let mut pass = begin_pass(encoder, &targets.layers, CLEAR);
        let surfaces = wgpu::BindingResource::TextureView(&targets.surfaces);
        gpu.draw(&mut pass, &self.light, &[view.as_entire_binding(), surfaces], 3);
        drop(pass);
        draw_edges(encoder);
        resolve(&mut begin_pass(encoder, &targets.layers, wgpu::LoadOp::Load), &self.nodes, true);
        Ok(())
    }

    fn rasterise(&self, canvas: &Canvas, encoder: &mut wgpu::CommandEncoder, plan: &Plan, draws: &wgpu::Buffer) {
        let Canvas { gpu, targets, view, .. } = canvas;
        encoder.clear_buffer(&targets.visibility, 0, None);
        let layout = self.rasterise.get_bind_group_layout(0);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.rasterise);
        for sweep in 0..self.sweeps {
            for batch in &plan.batches {
                let uniform = gpu.uniform(&PointBatch { sweep, ..batch.uniform });
                let buffers = [view, &uniform, draws, &batch.prepared.geometry.pages[batch.page], &targets.visibility];
                pass.set_bind_group(0, &gpu.bind(&layout, &buffers.map(wgpu::Buffer::as_entire_binding)), &[]);
                pass.dispatch_workgroups(batch.longest_draw.div_ceil(WORKGROUP_POINTS), batch.uniform.draw_count, 1);
            }
        }
    }
}
