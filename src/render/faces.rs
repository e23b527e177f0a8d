//! A mesh's faces: their triangles, and the pass that draws them.
//!
//! Triangles name their corners by slot in the layer's points, so they share those points'
//! precision, colours and filter. That needs all the points in one page; a larger mesh is drawn as
//! its vertices.

use super::gpu::{Error, Gpu};
use super::pages::{PIECE, Pages};
use super::plan::Plan;
use super::shaders::Shader;
use super::targets::{Canvas, DEPTH_FORMAT, SURFACE_FORMAT, attachment};
use crate::data::NONE;

/// Three times as many vertices must fit a draw's 32-bit count.
const MOST_PER_PAGE: usize = 1 << 26;

#[derive(Default)]
pub struct Triangles {
    pub pages: Vec<wgpu::Buffer>,
    pub count: usize,
}

impl Triangles {
    /// `all` names their corners by row, of which there are `len`; `rows` has the row in each slot.
    pub fn upload(
        gpu: &Gpu,
        mut all: Vec<[u32; 3]>,
        len: usize,
        rows: &[u32],
    ) -> Result<Self, Error> {
        if all.is_empty() {
            return Ok(Self::default());
        }
        let mut slots = vec![NONE; len];
        (0..)
            .zip(rows)
            .for_each(|(slot, &row)| slots[row as usize] = slot);
        all.as_flattened_mut()
            .iter_mut()
            .for_each(|corner| *corner = slots[*corner as usize]);
        let mut pages = Pages::new(
            gpu,
            all.len(),
            gpu.capacity::<[u32; 3]>().min(MOST_PER_PAGE),
        );
        all.chunks(PIECE)
            .try_for_each(|piece| pages.append(piece))?;
        Ok(Self {
            pages: pages.finish(),
            count: all.len(),
        })
    }
}

pub struct FacePass(wgpu::RenderPipeline);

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
            &gpu.compile(Shader::Faces),
            ["face_corner", "paint_face"],
            &targets,
            Some(depth),
        ))
    }

    /// Replaces the surfaces and the visibility buffer with those of the faces.
    pub fn draw(
        &self,
        canvas: &Canvas,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
    ) -> Result<(), Error> {
        let Canvas {
            gpu, targets, view, ..
        } = canvas;
        let [keys, depths] = targets.for_faces(gpu)?;
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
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
        for batch in plan
            .batches
            .iter()
            .filter(|batch| batch.uniform.has_faces != 0)
        {
            let (uniform, [points, shades, chosen, ramp]) =
                (gpu.uniform(&batch.uniform), batch.buffers());
            for page in &batch.layer.prepared.geometry.triangles.pages {
                let buffers = [
                    view,
                    &uniform,
                    &plan.buffer,
                    points,
                    shades,
                    chosen,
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
