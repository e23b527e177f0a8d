//! Chooses the chunks that one frame draws, how much of each, and at what size.

use std::f64::consts::PI;

use super::chunks::{CHUNK, Chunk, offset_from};
use super::gpu::{Error, Gpu};
use super::layers::Shown;
use super::lens::Lens;
use super::pace::{Detail, FEW_TRIANGLES};
use super::prepared::Geometry;
use super::shaders::{Draw, PointBatch};
use super::sizing::Sizing;

/// How many times over a layer's splats may cover the view. A surface needs a few; a solid cloud
/// would need hundreds, and has its splats shrunk instead.
const MOST_OVERDRAW: f64 = 24.0;
const OVERDRAW_SAMPLES: usize = 1024;
/// A cloud steps back so that its edges show.
const STRENGTH_UNDER_EDGES: f32 = 0.62;
/// Enough to clear the points around a mark, and too little to bring it through from the far side
/// of an object.
const OVERLAY_LIFT: f32 = 0.02;
/// A share of the points never means fewer than this, so that small layers stay whole.
pub const FEWEST_POINTS: f64 = 50_000.0;

/// The draws from one page of one layer.
pub struct Batch {
    pub layer: Shown,
    pub page: usize,
    pub uniform: PointBatch,
    /// The most points in any of its draws.
    pub longest_draw: u32,
}

pub struct Plan {
    pub batches: Vec<Batch>,
    pub draws: Vec<Draw>,
    /// The draws, for shaders.
    pub buffer: wgpu::Buffer,
    /// Whether points or faces in view were left out.
    pub is_partial: bool,
}

#[derive(Default)]
struct Draft {
    batches: Vec<Batch>,
    draws: Vec<Draw>,
    is_partial: bool,
    deepest: f64,
}

impl Batch {
    /// The points, their shades, which are chosen, and the ramp.
    pub fn buffers(&self) -> [&wgpu::Buffer; 4] {
        let Shown {
            prepared,
            marks,
            ramp,
            ..
        } = &self.layer;
        // Without marks the shader reads none, and any buffer can stand in.
        let chosen = marks.as_ref().map_or(ramp, |marks| &marks.pages[self.page]);
        [
            &prepared.geometry.pages[self.page],
            &prepared.shades[self.page],
            chosen,
            ramp,
        ]
    }
}

impl Plan {
    pub fn new(gpu: &Gpu, layers: &[Shown], lens: &Lens, detail: Detail) -> Result<Self, Error> {
        let mut draft = Draft::default();
        layers
            .iter()
            .for_each(|layer| draft.add(layer, lens, detail));
        let Draft {
            mut batches,
            draws,
            is_partial,
            deepest,
        } = draft;
        batches
            .iter_mut()
            .for_each(|batch| batch.uniform.deepest = 2.0 * deepest.min(1e30) as f32);
        Ok(Self {
            batches,
            buffer: gpu.storage(&draws)?,
            draws,
            is_partial,
        })
    }

    pub fn has_faces(&self) -> bool {
        self.batches
            .iter()
            .any(|batch| batch.uniform.has_faces != 0)
    }

    pub fn point_count(&self) -> u64 {
        self.draws.iter().map(|draw| u64::from(draw.count)).sum()
    }

    /// The batch and the row of the point that has an id.
    pub fn find(&self, id: u32) -> Option<(&Batch, u32)> {
        let (draw, place) = (id as usize / CHUNK, id as usize % CHUNK);
        let batch = self
            .batches
            .iter()
            .rfind(|batch| batch.uniform.first_draw as usize <= draw)?;
        let geometry = &batch.layer.prepared.geometry;
        let page_start = batch.page * geometry.chunks_per_page * CHUNK;
        Some((
            batch,
            *geometry
                .rows
                .get(page_start + self.draws.get(draw)?.first_point as usize + place)?,
        ))
    }
}

impl Draft {
    fn add(&mut self, layer: &Shown, lens: &Lens, detail: Detail) {
        let geometry = &*layer.prepared.geometry;
        let has_faces =
            layer.has_faces && (!detail.drops_faces || geometry.triangles.count <= FEW_TRIANGLES);
        // A face may show though none of its corners does.
        let seen = if has_faces {
            (0..geometry.chunks.len()).collect()
        } else {
            seen_chunks(geometry, lens)
        };
        let share = detail
            .share
            .max(FEWEST_POINTS / (seen.len() * CHUNK) as f64)
            .min(1.0);
        self.is_partial |= share < 1.0 || has_faces != layer.has_faces;
        if has_faces {
            let depths = geometry
                .chunks
                .iter()
                .map(|chunk| lens.view_of(chunk.origin).z.abs() + chunk.reach);
            self.deepest = depths.fold(self.deepest, f64::max);
        }

        let mut sizing = layer.sizing(lens);
        if !layer.has_discs() {
            sizing = sizing.times(
                (MOST_OVERDRAW / overdraw(geometry, &seen, sizing, lens))
                    .sqrt()
                    .min(1.0) as f32,
            );
            // Fewer points leave wider gaps. Closing them fully would cost as much as drawing every
            // point.
            sizing.scale *= share.powf(-0.42) as f32;
        }
        let page_of = |chunk: usize| chunk / geometry.chunks_per_page;
        for chunks in seen.chunk_by(|&a, &b| page_of(a) == page_of(b)) {
            let first_draw = self.draws.len();
            self.draws.extend(chunks.iter().map(|&chunk| {
                let (origin, len) = (geometry.chunks[chunk].origin, geometry.rows_of(chunk).len());
                Draw {
                    origin: offset_from([0.0; 3], lens.view_of(origin).into()),
                    first_point: (chunk % geometry.chunks_per_page * CHUNK) as u32,
                    count: if share < 1.0 {
                        (len as f64 * share).ceil() as u32
                    } else {
                        len as u32
                    },
                    low: offset_from(origin, lens.clip.min),
                    high: offset_from(origin, lens.clip.max),
                    padding: 0,
                }
            }));
            let steps_back = layer.edges.is_some() && !geometry.is_nodes();
            let uniform = PointBatch {
                tint: layer.tint,
                widest: geometry.widest,
                has_faces: has_faces.into(),
                first_draw: first_draw as u32,
                draw_count: chunks.len() as u32,
                scale: sizing.scale,
                least_radius: sizing.least_radius,
                most_radius: sizing.most_radius,
                strength: if steps_back {
                    STRENGTH_UNDER_EDGES
                } else {
                    1.0
                },
                lift: if layer.is_overlay { OVERLAY_LIFT } else { 0.0 },
                is_nodes: layer.has_discs().into(),
                ..PointBatch::default()
            };
            let longest_draw = self.draws[first_draw].count;
            self.batches.push(Batch {
                layer: layer.clone(),
                page: page_of(chunks[0]),
                uniform,
                longest_draw,
            });
        }
    }
}

pub fn seen_chunks(geometry: &Geometry, lens: &Lens) -> Vec<usize> {
    let is_seen = |&Chunk { origin, reach, .. }| {
        lens.sees(lens.view_of(origin), reach) && lens.clip.touches(origin, reach)
    };
    (0..geometry.chunks.len())
        .filter(|&chunk| is_seen(&geometry.chunks[chunk]))
        .collect()
}

/// The area of the splats in view over that of the view, estimated from a sample.
fn overdraw(geometry: &Geometry, seen: &[usize], sizing: Sizing, lens: &Lens) -> f64 {
    let stride = seen.len() / OVERDRAW_SAMPLES + 1;
    let area_of = |&chunk: &usize| {
        let rows = geometry.rows_of(chunk);
        let sample = &rows[..rows.len().min(OVERDRAW_SAMPLES * stride / seen.len())];
        let positions = sample
            .iter()
            .filter_map(|&row| geometry.position(row))
            .map(|position| lens.view_of(position));
        let radii = positions
            .filter(|&point| lens.sees(point, 0.0))
            .map(|point| sizing.radius(geometry.chunks[chunk].size, lens.camera.spread(point.z)));
        radii
            .map(|radius| PI * f64::from(radius).powi(2))
            .sum::<f64>()
            * rows.len() as f64
            / sample.len() as f64
    };
    seen.iter().step_by(stride).map(area_of).sum::<f64>() * stride as f64 / lens.pixel_count()
}
