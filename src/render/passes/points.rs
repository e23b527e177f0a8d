//! The passes that take points to lit pixels: rasterise, resolve and light.
//!
//! The points go through a compute rasteriser, after Schütz, Kerbl and Wimmer: for splats of a
//! pixel or two, that is many times faster than the hardware's. It fills a visibility buffer with
//! the nearest point of each pixel. The resolve pass then fetches one colour for each pixel, and
//! eye-dome lighting shades the result.

use std::ops::Range;

use super::{PassContext, begin_pass};
use crate::render::gpu::Gpu;
use crate::render::gpu::pipeline::Pipeline;
use crate::render::gpu::shaders::{PointBatch, Shader, WORKGROUP_POINTS};
use crate::render::gpu::targets::{OVER_PICTURE, SURFACE_FORMAT};
use crate::render::gpu::timestamps::Timestamp;
use crate::render::prepare::draw_list::DrawList;

const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

pub struct PointPasses {
    rasterise: wgpu::ComputePipeline,
    /// How many times the rasteriser goes over the points.
    sweeps: u32,
    cloud: Pipeline,
    nodes: Pipeline,
    light: Pipeline,
}

impl PointPasses {
    pub fn new(gpu: &Gpu) -> Self {
        let (shader, sweeps) = if gpu.has_64_bit_atomics() {
            (Shader::Rasterise64, 1)
        } else {
            log::info!("the adapter has no 64-bit atomics, so points are rasterised in two sweeps");
            (Shader::Rasterise32, 2)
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
            cloud: gpu.pipeline(
                "resolve clouds",
                &resolve,
                ["full_screen_vertex", "resolve_cloud"],
                SURFACE_FORMAT.into(),
            ),
            nodes: gpu.pipeline(
                "resolve nodes",
                &resolve,
                ["full_screen_vertex", "resolve_nodes"],
                OVER_PICTURE,
            ),
            light: gpu.pipeline(
                "eye-dome lighting",
                &gpu.compile(Shader::EyeDomeLighting),
                ["full_screen_vertex", "eye_dome_lighting"],
                OVER_PICTURE.format.into(),
            ),
        }
    }

    /// The rasteriser takes a step for each draw in each sweep.
    pub fn steps(&self, draw_list: &DrawList) -> usize {
        self.sweeps as usize * draw_list.draws.len()
    }

    pub fn rasterise(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        draw_list: &DrawList,
        steps: Range<usize>,
    ) {
        let PassContext {
            gpu, targets, view, ..
        } = context;
        let layout = self.rasterise.get_bind_group_layout(0);
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("rasterise"),
            ..Default::default()
        });
        pass.set_pipeline(&self.rasterise);
        for (sweep, batch) in (0..self.sweeps)
            .flat_map(|sweep| draw_list.batches.iter().map(move |batch| (sweep, batch)))
        {
            let earlier = sweep as usize * draw_list.draws.len();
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
            let [points, colour_buffer, ..] = batch.buffers();
            let buffers = [
                view,
                &uniform,
                &draw_list.buffer,
                points,
                colour_buffer,
                &targets.visibility,
            ];
            pass.set_bind_group(
                0,
                &gpu.bind(
                    "rasterise",
                    &layout,
                    &buffers.map(wgpu::Buffer::as_entire_binding),
                ),
                &[],
            );
            pass.dispatch_workgroups(
                draws.len() as u32,
                batch.longest_draw.div_ceil(WORKGROUP_POINTS),
                1,
            );
        }
    }

    /// Gives the G-buffer the colours of the pixels that these clouds have won.
    pub fn resolve_clouds(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        draw_list: &DrawList,
        load: wgpu::LoadOp<wgpu::Color>,
    ) {
        let mut pass = begin_pass(encoder, "resolve clouds", &context.targets.surfaces, load);
        resolve(context, &mut pass, &self.cloud, draw_list, false);
    }

    /// Starts the layers' picture with the backdrop and the lit G-buffer.
    pub fn light(&self, context: &PassContext, encoder: &mut wgpu::CommandEncoder) {
        let PassContext {
            gpu, targets, view, ..
        } = context;
        gpu.write_timestamp(encoder, Timestamp::Coloured);
        let resources = [
            view.as_entire_binding(),
            wgpu::BindingResource::TextureView(&targets.surfaces),
        ];
        gpu.draw(
            &mut begin_pass(encoder, "eye-dome lighting", &targets.layers, CLEAR),
            &self.light,
            &resources,
            3,
        );
        gpu.write_timestamp(encoder, Timestamp::Lit);
    }

    pub fn paint_nodes(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        draw_list: &DrawList,
    ) {
        resolve(
            context,
            &mut begin_pass(
                encoder,
                "resolve nodes",
                &context.targets.layers,
                wgpu::LoadOp::Load,
            ),
            &self.nodes,
            draw_list,
            true,
        );
    }
}

fn resolve(
    context: &PassContext,
    pass: &mut wgpu::RenderPass,
    pipeline: &Pipeline,
    draw_list: &DrawList,
    is_nodes: bool,
) {
    let PassContext {
        gpu, targets, view, ..
    } = context;
    for batch in draw_list
        .batches
        .iter()
        .filter(|batch| batch.uniform.is_nodes == u32::from(is_nodes))
    {
        let uniform = gpu.uniform(&batch.uniform);
        let [points, colour_buffer, selected, ramp] = batch.buffers();
        let buffers = [
            view,
            &uniform,
            &draw_list.buffer,
            points,
            colour_buffer,
            selected,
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
