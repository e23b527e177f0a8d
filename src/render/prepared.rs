//! A layer's points and colours on the device.
//!
//! They are cut into pages that each fit one storage binding. New colours leave the points where
//! they are.

use std::sync::Arc;

use super::chunks::{self, CHUNK, Chunk, FARTHEST, Ordered};
use super::faces::Triangles;
use super::gpu::{Error, Gpu};
use super::latest::Same;
use super::node_sizes::NodeSizes;
use super::pages::Pages;
use super::polygons::triangulate;
use super::shaders::Point;
use super::shades::{self, Meaning, Shading};
use crate::data::{Matrix, Values, parallel};
use crate::scene::region::RowSet;

/// Far below the 65,535 workgroups that a dispatch may have along one axis, and 1 GiB of points.
const MOST_CHUNKS_PER_PAGE: usize = 1 << 14;

/// All that decides where a layer's points are and how large.
#[derive(Clone, PartialEq)]
pub struct Placement {
    pub positions: Same<Matrix>,
    /// Present if the points are a graph's nodes.
    pub nodes: Option<NodeSizes>,
    /// The corners of each face, if they are a mesh's vertices.
    pub faces: Option<Same<Values>>,
}

pub struct Geometry {
    pub placement: Placement,
    pub chunks: Vec<Chunk>,
    /// The dataset's row for each point.
    pub rows: Vec<u32>,
    pub pages: Vec<wgpu::Buffer>,
    pub chunks_per_page: usize,
    /// The most that a point's size counts for.
    pub widest: f32,
    pub triangles: Triangles,
    /// By row.
    node_sizes: Vec<f32>,
}

pub struct Prepared {
    pub geometry: Arc<Geometry>,
    /// One buffer for each page.
    pub shades: Vec<wgpu::Buffer>,
    pub shading: Shading,
    pub meaning: Meaning,
    /// The colour of each row, where the rows are nodes and the colours categories.
    pub categories: Option<Same<Vec<[u8; 3]>>>,
}

impl Prepared {
    pub fn new(
        gpu: &Gpu,
        placement: &Placement,
        shading: &Shading,
        previous: Option<&Self>,
    ) -> Result<Self, Error> {
        let geometry = match previous.filter(|previous| previous.geometry.placement == *placement) {
            Some(previous) => previous.geometry.clone(),
            None => Arc::new(Geometry::new(gpu, placement.clone())?),
        };
        let (len, mut categories) = (placement.positions.len(), None);
        let mut pages = Pages::new(gpu, geometry.rows.len(), geometry.chunks_per_page * CHUNK);
        let meaning = shading.shade(len, &mut |shade_of| {
            if geometry.is_nodes() && shading.groups_rows() {
                let colours = (0..len)
                    .map(|row| shade_of(row).to_le_bytes())
                    .map(|[colour @ .., _]| colour);
                categories = Some(Same(Arc::new(colours.collect())));
            }
            shades::upload(&geometry.rows, shade_of, &mut pages)
        })?;
        Ok(Self {
            shades: pages.finish(),
            geometry,
            shading: shading.clone(),
            meaning,
            categories,
        })
    }

    pub fn buffers(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.geometry
            .pages
            .iter()
            .chain(&self.geometry.triangles.pages)
            .chain(&self.shades)
    }
}

impl Geometry {
    fn new(gpu: &Gpu, placement: Placement) -> Result<Self, Error> {
        let (positions, is_nodes) = (&*placement.positions, placement.nodes.is_some());
        let chunks_per_page = (gpu.capacity::<Point>() / CHUNK).min(MOST_CHUNKS_PER_PAGE);
        let node_sizes = placement
            .nodes
            .as_ref()
            .map_or_else(Vec::new, |nodes| nodes.measure(positions.len()));
        let triangles = match placement.faces.as_deref() {
            Some(Values::List(faces))
                if !is_nodes && positions.len() <= chunks_per_page * CHUNK =>
            {
                triangulate(faces, positions)
            }
            _ => Vec::new(),
        };
        let mut is_corner = vec![
            false;
            if triangles.is_empty() {
                0
            } else {
                positions.len()
            }
        ];
        triangles
            .as_flattened()
            .iter()
            .for_each(|&row| is_corner[row as usize] = true);
        let resize = |row: u32, size: f32| match is_corner.get(row as usize) {
            Some(true) => -size,
            _ => node_sizes.get(row as usize).copied().unwrap_or(size),
        };

        let mut pages = Pages::new(gpu, positions.len(), chunks_per_page * CHUNK);
        let Ordered {
            mut chunks,
            rows,
            mut widest,
        } = chunks::order(positions, &resize, &mut pages)?;
        if is_nodes {
            chunks.iter_mut().for_each(|chunk| chunk.size = 1.0);
            widest = FARTHEST as f32;
        }
        let triangles = Triangles::upload(gpu, triangles, positions.len(), &rows)?;
        Ok(Self {
            placement,
            chunks,
            rows,
            pages: pages.finish(),
            chunks_per_page,
            widest,
            triangles,
            node_sizes,
        })
    }

    /// For each page, a bit a point that tells whether it is in a set.
    pub fn mark(&self, gpu: &Gpu, set: &RowSet) -> Result<Vec<wgpu::Buffer>, Error> {
        let of_page = |rows: &[u32]| {
            let word = |word: usize| {
                let rows = rows[32 * word..].iter().take(32).enumerate();
                rows.fold(0u32, |bits, (bit, &row)| {
                    bits | u32::from(set.contains(row as usize)) << bit
                })
            };
            gpu.storage(&parallel::collect(rows.len().div_ceil(32), word))
        };
        self.rows
            .chunks(self.chunks_per_page * CHUNK)
            .map(of_page)
            .collect()
    }

    pub fn is_nodes(&self) -> bool {
        self.placement.nodes.is_some()
    }

    /// Points that are not nodes have size 0.
    pub fn node_size(&self, row: u32) -> f32 {
        self.node_sizes.get(row as usize).copied().unwrap_or(0.0)
    }

    pub fn rows_of(&self, chunk: usize) -> &[u32] {
        &self.rows[chunk * CHUNK..self.rows.len().min((chunk + 1) * CHUNK)]
    }

    /// Where a row is drawn, if it is.
    pub fn position(&self, row: u32) -> Option<[f64; 3]> {
        let positions = &self.placement.positions;
        let position =
            ((row as usize) < positions.len()).then(|| positions.position(row as usize))?;
        position
            .iter()
            .all(|value| value.is_finite())
            .then_some(position)
    }

    /// About `count` positions, spread fairly over the layer.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = [f64; 3]> {
        self.rows
            .iter()
            .step_by(self.rows.len() / count + 1)
            .filter_map(|&row| self.position(row))
    }
}
