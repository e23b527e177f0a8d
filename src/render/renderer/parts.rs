//! Draws a cloud that does not fit in memory, a part at a time, into a finished picture's visibility
//! buffer and G-buffer. The lighting is then done again.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::Renderer;
use crate::data::Matrix;
use crate::render::colour::buffer::upload_colours;
use crate::render::draw_data::LayerData;
use crate::render::gpu::pages::Pages;
use crate::render::gpu::shaders::Draw;
use crate::render::passes::PassContext;
use crate::render::prepare::by_address::ByAddress;
use crate::render::prepare::chunks::CHUNK;
use crate::render::prepare::draw_list::{Detail, DrawList};
use crate::render::prepare::geometry::{Geometry, GeometrySource, PreparedPoints};
use crate::render::prepare::layers::PreparedLayer;
use crate::render::{Error, LayerId};

impl Renderer {
    /// Adds `points` in the style of a layer of the last picture. `joined` has that layer's rows, which
    /// decide the colours, and then those of the points.
    pub(crate) fn add_part(
        &mut self,
        like: LayerId,
        joined: &LayerData,
        points: Arc<Matrix>,
    ) -> Result<(), Error> {
        let (gpu, passes) = (&self.gpu, &self.passes.points);
        let drawn = self.drawn.as_ref().expect("a picture has been drawn");
        let like = drawn.layers.iter().find(|layer| layer.id == like);
        let like = like.expect("the layer is in the picture");
        let (len, first) = (points.len(), joined.positions.len() - points.len());
        let source = GeometrySource {
            positions: ByAddress(points),
            ..like.prepared.geometry.source.clone()
        };
        let geometry = Arc::new(Geometry::new(gpu, source)?);
        let page_len = geometry.chunks_per_page * CHUNK;
        let mut pages = Pages::new(gpu, "colour buffer", geometry.rows.len(), page_len);
        let encoding = joined.colour_source.encode(first, &mut |encode_row| {
            upload_colours(
                &geometry.rows,
                len,
                &|row| encode_row(first + row),
                &mut pages,
            )
        })?;
        let part = PreparedLayer {
            prepared: ByAddress::new(PreparedPoints {
                geometry,
                colour_buffer: pages.finish(),
                colour_source: joined.colour_source.clone(),
                passing: None,
                encoding,
                categories: None,
            }),
            ..like.clone()
        };

        // The picture's own draws keep their numbers, and the next stands for all earlier parts.
        let earlier = drawn.draw_list.draws.len();
        let mut list = DrawList::new(gpu, &[part], &drawn.drawing_projection, Detail::FULL)?;
        if list.draws.is_empty() {
            return Ok(());
        }
        list.draws.splice(..0, vec![Draw::zeroed(); earlier + 1]);
        list.buffer = gpu.storage("draw list", &list.draws)?;
        for batch in &mut list.batches {
            batch.uniform.first_draw += earlier as u32 + 1;
        }
        let context = PassContext::new(gpu, &drawn.targets, &drawn.drawing_projection);
        let visibility = &drawn.targets.visibility;
        let bytes = gpu.read("part", visibility.size() as usize, |encoder, buffer| {
            passes.rasterise(&context, encoder, &list, 0..passes.steps(&list));
            passes.resolve_clouds(&context, encoder, &list, wgpu::LoadOp::Load);
            encoder.copy_buffer_to_buffer(visibility, 0, buffer, 0, buffer.size());
        })?;
        let mut keys: Vec<[u32; 2]> = bytemuck::pod_collect_to_vec(&bytes);
        for [id, _] in &mut keys {
            *id = (*id).min((earlier * CHUNK) as u32);
        }
        (gpu.queue).write_buffer(visibility, 0, bytemuck::cast_slice(&keys));
        Ok(())
    }

    /// Lights the picture with the parts that were added. The next render puts it in the view.
    pub(crate) fn finish_parts(&mut self) -> Result<(), Error> {
        let drawn = self.drawn.as_ref().expect("a picture has been drawn");
        let context = PassContext::new(&self.gpu, &drawn.targets, &drawn.drawing_projection);
        self.highlights = None;
        self.gpu.run("lighting", |encoder| {
            drawn.paint(&context, encoder, &self.passes);
            Ok(())
        })
    }
}
