//! Draws meshes' triangles with the hardware rasteriser.

use super::{PassContext, attachment};
use crate::render::gpu::pipeline::Pipeline;
use crate::render::gpu::shaders::Shader;
use crate::render::gpu::targets::{DEPTH_FORMAT, SURFACE_FORMAT};
use crate::render::gpu::{Error, Gpu};
use crate::render::prepare::draw_list::DrawList;

pub struct FacePass(Pipeline);

impl FacePass {
    pub fn new(gpu: &Gpu) -> Self {
        let depth = wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let targets = [Some(SURFACE_FORMAT.into()), Some(SURFACE_FORMAT.into())];
        Self(gpu.pipeline_with(
            "faces",
            &gpu.compile(Shader::Faces),
            ["face_vertex", "face_fragment"],
            &targets,
            Some(depth),
        ))
    }

    /// Replaces the surfaces and the visibility buffer with those of the faces.
    pub fn draw(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        draw_list: &DrawList,
    ) -> Result<(), Error> {
        let PassContext {
            gpu, targets, view, ..
        } = context;
        let [keys, depths] = targets.for_faces(gpu)?;
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("faces"),
            color_attachments: &[
                attachment(&targets.surfaces, clear),
                attachment(keys, clear),
            ],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depths,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        for batch in draw_list
            .batches
            .iter()
            .filter(|batch| batch.uniform.has_faces != 0)
        {
            let uniform = gpu.uniform(&batch.uniform);
            let [points, colour_buffer, selected, ramp] = batch.buffers();
            for page in &batch.layer.prepared.geometry.triangles.pages {
                let buffers = [
                    view,
                    &uniform,
                    &draw_list.buffer,
                    points,
                    colour_buffer,
                    selected,
                    ramp,
                    page,
                ];
                gpu.draw(
                    &mut pass,
                    &self.0,
                    &buffers.map(wgpu::Buffer::as_entire_binding),
                    (page.size() / 4) as u32,
                );
            }
        }
        drop(pass);
        let bytes_per_row = Some(targets.stride * size_of::<u64>() as u32);
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row,
            ..Default::default()
        };
        let visibility = wgpu::TexelCopyBufferInfo {
            buffer: &targets.visibility,
            layout,
        };
        encoder.copy_texture_to_buffer(
            keys.texture().as_image_copy(),
            visibility,
            keys.texture().size(),
        );
        Ok(())
    }
}
