//! The passes that take points to lit pixels: rasterise, resolve and light.
//!
//! A compute shader draws the points, since for splats of a pixel or two that is many times faster
//! than the fixed pipeline. It records only which point is nearest in each pixel, so colours are
//! fetched once a pixel.

use std::ops::Range;

use super::gpu::Gpu;
use super::plan::Plan;
use super::shaders::{PointBatch, Shader, WORKGROUP_POINTS};
use super::stopwatch::Lap;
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
        let (shader, sweeps) = if gpu.has_wide_atomics() {
            (Shader::RasteriseWide, 1)
        } else {
            (Shader::RasteriseNarrow, 2)
        };
        let resolve = gpu.compile(Shader::Resolve);
        Self {
            rasterise: gpu
                .device
                .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
            light: gpu.pipeline(
                &gpu.compile(Shader::Light),
                ["whole_view", "light"],
                OVER_PICTURE.format.into(),
            ),
        }
    }

    /// The rasteriser takes a step for each draw in each sweep.
    pub fn steps(&self, plan: &Plan) -> usize {
        self.sweeps as usize * plan.draws.len()
    }

    pub fn rasterise(
        &self,
        canvas: &Canvas,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        steps: Range<usize>,
    ) {
        let Canvas {
            gpu, targets, view, ..
        } = canvas;
        let layout = self.rasterise.get_bind_group_layout(0);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.rasterise);
        for (sweep, batch) in
            (0..self.sweeps).flat_map(|sweep| plan.batches.iter().map(move |batch| (sweep, batch)))
        {
            let earlier = sweep as usize * plan.draws.len();
            let [first, end] =
                [steps.start, steps.end].map(|step| step.saturating_sub(earlier) as u32);
            let draws = first.max(batch.uniform.first_draw)
                ..end.min(batch.uniform.first_draw + batch.uniform.draw_count);
            if draws.is_empty() {
                continue;
            }
            let uniform = gpu.uniform(&PointBatch {
                sweep,
                first_draw: draws.start,
                ..batch.uniform
            });
            let [points, shades, ..] = batch.buffers();
            let buffers = [
                view,
                &uniform,
                &plan.buffer,
                points,
                shades,
                &targets.visibility,
            ];
            pass.set_bind_group(
                0,
                &gpu.bind(&layout, &buffers.map(wgpu::Buffer::as_entire_binding)),
                &[],
            );
            pass.dispatch_workgroups(
                draws.len() as u32,
                batch.longest_draw.div_ceil(WORKGROUP_POINTS),
                1,
            );
        }
    }

    /// Starts the layers' picture with the backdrop and the lit clouds.
    pub fn paint_clouds(&self, canvas: &Canvas, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        let Canvas {
            gpu, targets, view, ..
        } = canvas;
        let load = if plan.has_faces() {
            wgpu::LoadOp::Load
        } else {
            CLEAR
        };
        resolve(
            canvas,
            &mut begin_pass(encoder, &targets.surfaces, load),
            &self.cloud,
            plan,
            false,
        );
        gpu.lap(encoder, Lap::Coloured);
        let resources = [
            view.as_entire_binding(),
            wgpu::BindingResource::TextureView(&targets.surfaces),
        ];
        gpu.draw(
            &mut begin_pass(encoder, &targets.layers, CLEAR),
            &self.light,
            &resources,
            3,
        );
        gpu.lap(encoder, Lap::Lit);
    }

    pub fn paint_nodes(&self, canvas: &Canvas, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        resolve(
            canvas,
            &mut begin_pass(encoder, &canvas.targets.layers, wgpu::LoadOp::Load),
            &self.nodes,
            plan,
            true,
        );
    }
}

fn resolve(
    canvas: &Canvas,
    pass: &mut wgpu::RenderPass,
    pipeline: &wgpu::RenderPipeline,
    plan: &Plan,
    is_nodes: bool,
) {
    let Canvas {
        gpu, targets, view, ..
    } = canvas;
    for batch in plan
        .batches
        .iter()
        .filter(|batch| batch.uniform.is_nodes == u32::from(is_nodes))
    {
        let (uniform, [points, shades, chosen, ramp]) =
            (gpu.uniform(&batch.uniform), batch.buffers());
        let buffers = [
            view,
            &uniform,
            &plan.buffer,
            points,
            shades,
            chosen,
            ramp,
            &targets.visibility,
        ];
        gpu.draw(
            pass,
            pipeline,
            &buffers.map(wgpu::Buffer::as_entire_binding),
            3,
        );
    }
}
