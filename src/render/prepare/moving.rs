//! Follows a layout that is still moving. Its nodes keep their order, sizes and colours on the
//! device, and only their positions are sent. They are sorted once more when they come to rest.

use std::sync::Arc;

use nalgebra::Vector3;

use super::chunks::{CHUNK, Chunk, SMALL_LAYER, offset_from};
use super::geometry::{Geometry, GeometrySource, PreparedPoints};
use super::triangles::Triangles;
use crate::data::parallel;
use crate::render::colour::buffer::ColourSource;
use crate::render::gpu::pages::{PIECE, Pages};
use crate::render::gpu::shaders::Point;
use crate::render::gpu::{Error, Gpu};

impl PreparedPoints {
    /// Whether these are the same nodes in the same colours, at an earlier step.
    pub(super) fn can_follow(&self, source: &GeometrySource, colours: &ColourSource) -> bool {
        let own = &self.geometry.source;
        let (before, now) = (&own.positions, &source.positions);
        let is_finite = |position: [f64; 3]| position.iter().all(|value| value.is_finite());
        let comes_or_goes = |row| is_finite(before.position(row)) != is_finite(now.position(row));
        source.is_moving
            && source.nodes.is_some()
            && source.nodes == own.nodes
            && *colours == self.colour_source
            && before.len() == now.len()
            && parallel::position(now.len(), comes_or_goes).is_none()
    }

    pub(super) fn following(&self, gpu: &Gpu, source: &GeometrySource) -> Result<Self, Error> {
        Ok(Self {
            geometry: Arc::new(self.geometry.following(gpu, source)?),
            colour_buffer: self.colour_buffer.clone(),
            colour_source: self.colour_source.clone(),
            passing: self.passing.clone(),
            encoding: self.encoding.clone(),
            categories: self.categories.clone(),
        })
    }
}

impl Geometry {
    pub fn holds_moving_nodes(&self) -> bool {
        self.source.is_moving && self.is_nodes()
    }

    fn following(&self, gpu: &Gpu, source: &GeometrySource) -> Result<Self, Error> {
        let place = |rows: &[u32]| {
            let origin = source.positions.position(rows[0] as usize);
            let point = |&row: &u32| Point {
                offset: offset_from(origin, source.positions.position(row as usize)),
                size: self.node_size(row),
            };
            let points = Vec::from_iter(rows.iter().map(point));
            let reach = |point: &Point| Vector3::from(point.offset).cast::<f64>().norm();
            let chunk = Chunk {
                origin,
                radius: points.iter().map(reach).fold(0.0, f64::max),
                size: 1.0,
            };
            (chunk, points)
        };
        let per_page = self.chunks_per_page * CHUNK;
        let mut pages = Pages::new(gpu, "moving points", self.rows.len(), per_page);
        let mut chunks = Vec::new();
        for rows in self.rows.chunks(PIECE) {
            let tasks = parallel::map(rows.chunks(SMALL_LAYER), |rows| {
                Vec::from_iter(rows.chunks(CHUNK).map(place))
            });
            let (placed, points): (Vec<_>, Vec<_>) = tasks.into_iter().flatten().unzip();
            chunks.extend(placed);
            pages.append(&points.concat())?;
        }
        Ok(Self {
            source: source.clone(),
            chunks,
            rows: self.rows.clone(),
            pages: pages.finish(),
            chunks_per_page: self.chunks_per_page,
            max_size: self.max_size,
            triangles: Triangles::default(),
            node_sizes: self.node_sizes.clone(),
        })
    }
}
