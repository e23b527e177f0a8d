//! A layer's points and colours on the device.
//!
//! They are cut into pages that each fit one storage binding. New colours leave the points where
//! they are.

use std::sync::Arc;

use super::by_address::ByAddress;
use super::chunks::{self, CHUNK, Chunk, FARTHEST, Ordered};
use super::node_sizes::NodeSizes;
use super::triangles::Triangles;
use crate::data::{Matrix, Values, parallel, spread_rows, triangulate};
use crate::render::RowSet;
use crate::render::colour::buffer::{ColourEncoding, ColourSource, upload_colours};
use crate::render::gpu::pages::Pages;
use crate::render::gpu::shaders::{FILTERED_OUT, Point};
use crate::render::gpu::{Error, Gpu};

/// Far below the 65,535 workgroups that a dispatch may have along one axis, and 1 GiB of points.
const MOST_CHUNKS_PER_PAGE: usize = 1 << 14;
/// A smaller cloud is ready before its overview would be noticed.
const FEWEST_FOR_OVERVIEW: usize = 1_000_000;
/// An overview has one point in so many, and at most about one for each pixel of a view.
const OVERVIEW_STRIDE: usize = 16;
const MOST_IN_OVERVIEW: usize = 1 << 20;

/// All that decides where a layer's points are and how large.
#[derive(Clone, PartialEq)]
pub struct GeometrySource {
    pub positions: ByAddress<Matrix>,
    /// Present if the points are a graph's nodes.
    pub nodes: Option<NodeSizes>,
    /// The corners of each face, if they are a mesh's vertices.
    pub faces: Option<ByAddress<Values>>,
    /// Whether only a sample of the points is drawn.
    pub is_overview: bool,
    pub is_moving: bool,
    pub is_streamed: bool,
}

impl GeometrySource {
    /// What to show of a large cloud until all of it is ready.
    pub fn overview(&self) -> Option<Self> {
        let is_large = self.nodes.is_none() && self.positions.len() >= FEWEST_FOR_OVERVIEW;
        is_large.then(|| Self {
            faces: None,
            is_overview: true,
            ..self.clone()
        })
    }
}

pub struct Geometry {
    pub source: GeometrySource,
    pub chunks: Vec<Chunk>,
    /// The dataset's row for each point.
    pub rows: ByAddress<Vec<u32>>,
    pub pages: Vec<wgpu::Buffer>,
    pub chunks_per_page: usize,
    /// The most that a point's size counts for.
    pub max_size: f32,
    pub triangles: Triangles,
    /// By row.
    pub(super) node_sizes: Arc<Vec<f32>>,
}

pub struct PreparedPoints {
    pub geometry: Arc<Geometry>,
    /// One buffer for each page of points.
    pub colour_buffer: Vec<wgpu::Buffer>,
    pub colour_source: ColourSource,
    /// If present, the colour buffer hides all other rows.
    pub passing: Option<ByAddress<RowSet>>,
    pub encoding: ColourEncoding,
    /// The colour of each row, where the rows are nodes and the colours categories.
    pub categories: Option<ByAddress<Vec<[u8; 3]>>>,
}

impl PreparedPoints {
    pub fn new(
        gpu: &Gpu,
        source: &GeometrySource,
        colour_source: &ColourSource,
        passing: &Option<ByAddress<RowSet>>,
        previous: Option<&Self>,
    ) -> Result<Self, Error> {
        if let Some(previous) = previous.filter(|previous| {
            previous.passing == *passing && previous.can_follow(source, colour_source)
        }) {
            return previous.following(gpu, source);
        }
        let geometry = match previous.filter(|previous| previous.geometry.source == *source) {
            Some(previous) => previous.geometry.clone(),
            None if source.is_overview => Arc::new(Geometry::overview(gpu, source.clone())?),
            None => Arc::new(Geometry::new(gpu, source.clone())?),
        };
        let len = source.positions.len();
        let mut categories = None;
        let mut pages = Pages::new(
            gpu,
            "colour buffer",
            geometry.rows.len(),
            geometry.chunks_per_page * CHUNK,
        );
        let encoding = colour_source.encode(len, &mut |encode_row| {
            if geometry.is_nodes() && colour_source.groups_rows() {
                let colours = (0..len)
                    .map(|row| encode_row(row).to_le_bytes())
                    .map(|[colour @ .., _]| colour);
                categories = Some(ByAddress::new(colours.collect()));
            }
            let encode_passing = |row| match passing {
                Some(rows) if !rows.contains(row) => FILTERED_OUT,
                _ => encode_row(row),
            };
            upload_colours(&geometry.rows, len, &encode_passing, &mut pages)
        })?;
        Ok(Self {
            colour_buffer: pages.finish(),
            geometry,
            colour_source: colour_source.clone(),
            passing: passing.clone(),
            encoding,
            categories,
        })
    }

    pub fn buffers(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.geometry
            .pages
            .iter()
            .chain(&self.geometry.triangles.pages)
            .chain(&self.colour_buffer)
    }
}

impl Geometry {
    fn overview(gpu: &Gpu, source: GeometrySource) -> Result<Self, Error> {
        let len = source.positions.len();
        let sample = spread_rows(len, MOST_IN_OVERVIEW.min(len / OVERVIEW_STRIDE));
        let sample = Vec::from_iter(sample.map(|row| row as u32));
        let of_sample = GeometrySource {
            positions: ByAddress::new(source.positions.select(&sample)),
            ..source.clone()
        };
        let geometry = Self::new(gpu, of_sample)?;
        let rows = geometry.rows.iter().map(|&row| sample[row as usize]);
        Ok(Self {
            source,
            rows: ByAddress::new(rows.collect()),
            ..geometry
        })
    }

    pub fn new(gpu: &Gpu, source: GeometrySource) -> Result<Self, Error> {
        let positions = &*source.positions;
        let is_nodes = source.nodes.is_some();
        let chunks_per_page = (gpu.capacity::<Point>() / CHUNK).min(MOST_CHUNKS_PER_PAGE);
        let node_sizes = source
            .nodes
            .as_ref()
            .map_or_else(Vec::new, |nodes| nodes.measure(positions.len()));
        let triangles = match source.faces.as_deref() {
            Some(Values::List(faces)) if !is_nodes => {
                if positions.len() <= chunks_per_page * CHUNK {
                    triangulate(faces, positions)
                } else {
                    log::warn!(
                        "a mesh's vertices do not fit one binding, so its faces are left out"
                    );
                    Vec::new()
                }
            }
            _ => Vec::new(),
        };
        let mut is_corner = Vec::new();
        if !triangles.is_empty() {
            is_corner = vec![false; positions.len()];
        }
        for &row in triangles.as_flattened() {
            is_corner[row as usize] = true;
        }
        let resize = |row: u32, size: f32| match is_corner.get(row as usize) {
            Some(true) => -size,
            _ => node_sizes.get(row as usize).copied().unwrap_or(size),
        };

        let mut pages = Pages::new(gpu, "points", positions.len(), chunks_per_page * CHUNK);
        let Ordered { mut chunks, rows } = chunks::order(positions, &resize, &mut pages)?;
        // A streamed layer's sparse parts are no strays, but a surface that has not been read.
        let mut max_size = FARTHEST as f32;
        if !source.is_streamed {
            max_size = chunks::limit_sizes(&mut chunks);
        }
        if is_nodes {
            for chunk in &mut chunks {
                chunk.size = 1.0;
            }
            max_size = FARTHEST as f32;
        }
        let triangles = Triangles::upload(gpu, triangles, positions.len(), &rows)?;
        Ok(Self {
            source,
            chunks,
            rows: ByAddress::new(rows),
            pages: pages.finish(),
            chunks_per_page,
            max_size,
            triangles,
            node_sizes: Arc::new(node_sizes),
        })
    }

    /// For each page, a bit a point that tells whether it is in a set.
    pub fn upload_mask(&self, gpu: &Gpu, set: &RowSet) -> Result<Vec<wgpu::Buffer>, Error> {
        let of_page = |rows: &[u32]| {
            let word = |word: usize| {
                let rows = rows[32 * word..].iter().take(32).enumerate();
                rows.fold(0u32, |bits, (bit, &row)| {
                    bits | u32::from(set.contains(row as usize)) << bit
                })
            };
            gpu.storage(
                "selection mask",
                &parallel::collect(rows.len().div_ceil(32), word),
            )
        };
        self.rows
            .chunks(self.chunks_per_page * CHUNK)
            .map(of_page)
            .collect()
    }

    pub fn is_nodes(&self) -> bool {
        self.source.nodes.is_some()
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
        finite_position(&self.source.positions, row)
    }

    /// About `count` positions, spread evenly over the layer.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = [f64; 3]> {
        self.rows
            .iter()
            .step_by(self.rows.len() / count + 1)
            .filter_map(|&row| self.position(row))
    }
}

pub fn finite_position(positions: &Matrix, row: u32) -> Option<[f64; 3]> {
    let position = ((row as usize) < positions.len()).then(|| positions.position(row as usize));
    position.filter(|position| position.iter().all(|value| value.is_finite()))
}
