//! Chooses the chunks that one frame draws, how much of each, and at what size.

use std::f64::consts::PI;

use super::chunks::{CHUNK, Chunk, offset_from};
use super::geometry::Geometry;
use super::layers::PreparedLayer;
use super::sizing::Sizing;
use crate::render::gpu::shaders::{Draw, PointBatch};
use crate::render::gpu::{Error, Gpu};
use crate::render::view_projection::ViewProjection;

/// How many times over a layer's splats may cover the view. A surface needs a few; a solid cloud
/// would need hundreds, and has its splats shrunk instead.
const MOST_OVERDRAW: f64 = 24.0;
const OVERDRAW_SAMPLES: usize = 1024;
/// A cloud steps back so that its edges show.
const STRENGTH_UNDER_EDGES: f32 = 0.62;
/// Enough to clear the points around a marker, and too little to bring it through from the far side
/// of an object.
const OVERLAY_LIFT: f32 = 0.02;
/// A share of the points never means fewer than this, so that small layers stay whole.
pub const FEWEST_POINTS: f64 = 50_000.0;
/// A mesh with no more triangles keeps them, since its vertices alone would not show its shape.
const FEW_TRIANGLES: usize = 100_000;

/// How much of the scene a frame draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    pub share: f64,
    /// The side of a pixel that is drawn, in those of the view.
    pub coarseness: u32,
    /// Whether fine meshes are drawn as their vertices. Once set it stays set, since the faces are
    /// then no longer timed.
    pub drops_faces: bool,
}

impl Detail {
    pub const FULL: Self = Self {
        share: 1.0,
        coarseness: 1,
        drops_faces: false,
    };
}

/// The draws from one page of one layer.
pub struct Batch {
    pub layer: PreparedLayer,
    pub page: usize,
    pub uniform: PointBatch,
    /// The most points in any of its draws.
    pub longest_draw: u32,
}

pub struct DrawList {
    pub batches: Vec<Batch>,
    pub draws: Vec<Draw>,
    /// The draws, for shaders.
    pub buffer: wgpu::Buffer,
    /// Whether points or faces in view were left out.
    pub is_partial: bool,
}

#[derive(Default)]
struct DrawListBuilder {
    batches: Vec<Batch>,
    draws: Vec<Draw>,
    is_partial: bool,
    max_depth: f64,
}

impl Batch {
    /// The points, the colour buffer, the selection mask and the ramp.
    pub fn buffers(&self) -> [&wgpu::Buffer; 4] {
        let PreparedLayer {
            prepared,
            selection_mask,
            ramp,
            ..
        } = &self.layer;
        // With nothing selected the shader reads no mask, so any buffer can stand in.
        let selected = selection_mask
            .as_ref()
            .map_or(ramp, |mask| &mask.pages[self.page]);
        [
            &prepared.geometry.pages[self.page],
            &prepared.colour_buffer[self.page],
            selected,
            ramp,
        ]
    }
}

impl DrawList {
    pub fn new(
        gpu: &Gpu,
        layers: &[PreparedLayer],
        projection: &ViewProjection,
        detail: Detail,
    ) -> Result<Self, Error> {
        let mut builder = DrawListBuilder::default();
        for layer in layers {
            builder.add(layer, projection, detail);
        }
        let DrawListBuilder {
            mut batches,
            draws,
            is_partial,
            max_depth,
        } = builder;
        for batch in &mut batches {
            batch.uniform.max_depth = 2.0 * max_depth.min(1e30) as f32;
        }
        Ok(Self {
            batches,
            buffer: gpu.storage("draw list", &draws)?,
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

impl DrawListBuilder {
    fn add(&mut self, layer: &PreparedLayer, projection: &ViewProjection, detail: Detail) {
        let geometry = &*layer.prepared.geometry;
        let has_faces =
            layer.has_faces && (!detail.drops_faces || geometry.triangles.count <= FEW_TRIANGLES);
        // A face may show though none of its corners does.
        let visible = if has_faces {
            (0..geometry.chunks.len()).collect()
        } else {
            visible_chunks(geometry, projection)
        };
        let share = detail
            .share
            .max(FEWEST_POINTS / (visible.len() * CHUNK) as f64)
            .min(1.0);
        self.is_partial |= share < 1.0 || has_faces != layer.has_faces;
        if has_faces {
            let depths = geometry
                .chunks
                .iter()
                .map(|chunk| projection.view_of(chunk.origin).z.abs() + chunk.radius);
            self.max_depth = depths.fold(self.max_depth, f64::max);
        }

        let mut sizing = layer.sizing(projection);
        if !layer.has_discs() {
            sizing = sizing.times(
                (MOST_OVERDRAW / overdraw(geometry, &visible, sizing, projection))
                    .sqrt()
                    .min(1.0) as f32,
            );
            // Fewer points leave wider gaps. Closing them fully would cost as much as drawing every
            // point.
            sizing.scale *= share.powf(-0.42) as f32;
        }
        let page_of = |chunk: usize| chunk / geometry.chunks_per_page;
        for chunks in visible.chunk_by(|&a, &b| page_of(a) == page_of(b)) {
            let first_draw = self.draws.len();
            self.draws.extend(chunks.iter().map(|&chunk| {
                let origin = geometry.chunks[chunk].origin;
                let len = geometry.rows_of(chunk).len();
                Draw {
                    origin: offset_from([0.0; 3], projection.view_of(origin).into()),
                    first_point: (chunk % geometry.chunks_per_page * CHUNK) as u32,
                    count: if share < 1.0 {
                        (len as f64 * share).ceil() as u32
                    } else {
                        len as u32
                    },
                    low: offset_from(origin, projection.clip.min),
                    high: offset_from(origin, projection.clip.max),
                    padding: 0,
                }
            }));
            let steps_back = layer.edges.is_some() && !geometry.is_nodes();
            let uniform = PointBatch {
                colour_params: layer.colour_params,
                max_size: geometry.max_size,
                has_faces: has_faces.into(),
                first_draw: first_draw as u32,
                draw_count: chunks.len() as u32,
                scale: sizing.scale,
                min_radius: sizing.min_radius,
                max_radius: sizing.max_radius,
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

/// Frustum culling of the chunks' bounding spheres, and the same against the clip box.
pub fn visible_chunks(geometry: &Geometry, projection: &ViewProjection) -> Vec<usize> {
    let is_visible = |&Chunk { origin, radius, .. }| {
        projection.intersects_frustum(projection.view_of(origin), radius)
            && projection.clip.touches(origin, radius)
    };
    (0..geometry.chunks.len())
        .filter(|&chunk| is_visible(&geometry.chunks[chunk]))
        .collect()
}

/// The area of the splats in view over that of the view, estimated from a sample.
fn overdraw(
    geometry: &Geometry,
    visible: &[usize],
    sizing: Sizing,
    projection: &ViewProjection,
) -> f64 {
    let stride = visible.len() / OVERDRAW_SAMPLES + 1;
    let area_of = |&chunk: &usize| {
        let rows = geometry.rows_of(chunk);
        let sample = &rows[..rows.len().min(OVERDRAW_SAMPLES * stride / visible.len())];
        let positions = sample
            .iter()
            .filter_map(|&row| geometry.position(row))
            .map(|position| projection.view_of(position));
        let radii = positions
            .filter(|&point| projection.intersects_frustum(point, 0.0))
            .map(|point| {
                sizing.radius(
                    geometry.chunks[chunk].size,
                    projection.camera.spread(point.z),
                )
            });
        radii
            .map(|radius| PI * f64::from(radius).powi(2))
            .sum::<f64>()
            * rows.len() as f64
            / sample.len() as f64
    };
    visible.iter().step_by(stride).map(area_of).sum::<f64>() * stride as f64
        / projection.pixel_count()
}
