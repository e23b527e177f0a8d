//! Finds the point under the cursor in the visibility buffer, so a pick is always what the picture
//! shows.

use super::Renderer;
use crate::render::LayerId;

/// How far a click may miss, in points.
const PICK_RADIUS: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub layer: LayerId,
    /// The row in the layer's file.
    pub row: u32,
    pub position: [f64; 3],
}

impl Renderer {
    /// What the last frame shows at a physical pixel, or else nearest to it within a few points.
    pub fn pick(&self, pixel: [f32; 2]) -> Option<Pick> {
        let drawn = self.drawn.as_ref()?;
        let targets = &drawn.targets;
        let pixels_per_point = drawn.drawing_projection.viewport.pixels_per_point;
        let pixel = pixel
            .map(|along| along * pixels_per_point / drawn.projection.viewport.pixels_per_point);
        let radius = (PICK_RADIUS * pixels_per_point).max(1.0);
        let [width, height] = [targets.stride, targets.size[1]].map(|pixels| pixels as usize);
        let lines = (pixel[1] - radius) as usize..height.min((pixel[1] + radius + 1.0) as usize);
        if lines.is_empty() {
            return None;
        }
        let line_bytes = width * size_of::<u64>();
        let bytes = self.gpu.read(
            "pick readback",
            lines.len() * line_bytes,
            |encoder, buffer| {
                encoder.copy_buffer_to_buffer(
                    &targets.visibility,
                    (lines.start * line_bytes) as u64,
                    buffer,
                    0,
                    buffer.size(),
                );
            },
        );
        let keys: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes.ok()?);

        let miss = |index: usize| {
            let (x, y) = (index % width, lines.start + index / width);
            (x as f32 + 0.5 - pixel[0]).hypot(y as f32 + 0.5 - pixel[1])
        };
        let covered = (0..keys.len()).filter(|&index| keys[index] != 0 && miss(index) <= radius);
        let closest = covered.min_by(|&a, &b| miss(a).total_cmp(&miss(b)))?;
        let (batch, row) = drawn.draw_list.find(keys[closest] as u32)?;
        Some(Pick {
            layer: batch.layer.id,
            row,
            position: batch.layer.prepared.geometry.position(row)?,
        })
    }
}
