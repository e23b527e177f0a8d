//! The render and compute passes of a frame.

mod density;
mod dimming;
mod faces;
mod points;
pub mod strokes;

use self::density::DensityPasses;
pub(super) use self::density::{FAINTEST_WITH_ARROWS, edge_opacity};
use self::dimming::DimmingPass;
use self::faces::FacePass;
use self::points::PointPasses;
use self::strokes::StrokePass;
use super::gpu::Gpu;
use super::gpu::targets::Targets;
use super::view_projection::ViewProjection;

pub struct Passes {
    pub faces: FacePass,
    pub points: PointPasses,
    pub density: DensityPasses,
    pub dimming: DimmingPass,
    pub strokes: StrokePass,
}

impl Passes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            faces: FacePass::new(gpu),
            points: PointPasses::new(gpu),
            density: DensityPasses::new(gpu),
            dimming: DimmingPass::new(gpu),
            strokes: StrokePass::new(gpu),
        }
    }
}

/// What every pass of one frame draws with.
pub struct PassContext<'a> {
    pub gpu: &'a Gpu,
    pub targets: &'a Targets,
    pub projection: &'a ViewProjection,
    /// The projection, as a uniform buffer.
    pub view: wgpu::Buffer,
}

impl<'a> PassContext<'a> {
    pub fn new(gpu: &'a Gpu, targets: &'a Targets, projection: &'a ViewProjection) -> Self {
        Self {
            gpu,
            targets,
            projection,
            view: gpu.uniform(&projection.uniform()),
        }
    }
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let color_attachments = &[attachment(view, load)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        ..Default::default()
    })
}

fn attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations {
        load,
        store: wgpu::StoreOp::Store,
    };
    Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops,
    })
}
