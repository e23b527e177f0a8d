//! A mesh's triangles on the GPU.
//!
//! Triangles name their corners by slot in the layer's points, so they share those points'
//! precision, colours and filter. That needs all the points in one page; a larger mesh is drawn as
//! its vertices.

use crate::data::NONE;
use crate::render::gpu::pages::{PIECE, Pages};
use crate::render::gpu::{Error, Gpu};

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
        for (slot, &row) in (0..).zip(rows) {
            slots[row as usize] = slot;
        }
        for corner in all.as_flattened_mut() {
            *corner = slots[*corner as usize];
        }
        let mut pages = Pages::new(
            gpu,
            "triangles",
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
