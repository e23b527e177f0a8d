//! A layer's points and colours on the device.
//!
//! They are cut into pages that each fit one storage binding. New colours leave the points where they are.

use std::sync::Arc;

use rayon::prelude::*;

use super::chunks::{self, CHUNK, Chunk, Ordered, SMALL_LAYER};
use super::colouring::{Colouring, Legend};
use super::gpu::{Error, Gpu};
use super::latest::Same;
use super::shaders::Point;
use crate::data::{Graph, Matrix};

/// Far below the 65,535 workgroups that a dispatch may have along one axis, and 1 GiB of points.
const MOST_CHUNKS_PER_PAGE: usize = 1 << 14;
/// The sizes of a node without edges and of the node with the most.
const NODE_SIZES: [f32; 2] = [0.55, 2.0];

/// All that decides where a layer's points are and how large.
#[derive(Clone, PartialEq)]
pub struct Placement {
    pub positions: Same<Matrix>,
    /// Present if the points are this graph's nodes.
    pub nodes_of: Option<Same<Graph>>,
}

pub struct Geometry {
    pub placement: Placement,
    pub chunks: Vec<Chunk>,
    /// The dataset's row for each point.
    pub rows: Vec<u32>,
    pub pages: Vec<wgpu::Buffer>,
    pub chunks_per_page: usize,
    highest_degree: usize,
}

pub struct Prepared {
    pub geometry: Arc<Geometry>,
    /// One buffer for each page.
    pub colours: Vec<wgpu::Buffer>,
    pub legend: Option<Legend>,
}

impl Prepared {
    pub fn new(
        gpu: &Gpu,
        placement: &Placement,
        colouring: &Colouring,
        previous: Option<&Self>,
    ) -> Result<Self, Error> {
        let geometry = match previous.filter(|previous| previous.geometry.placement == *placement) {
            Some(previous) => previous.geometry.clone(),
            None => Arc::new(Geometry::new(gpu, placement.clone())?),
        };
        let (colours, legend) = colouring.paint(&placement.positions, &geometry.rows);
        Ok(Self { colours: upload(gpu, &colours, geometry.chunks_per_page)?, geometry, legend })
    }
}

impl Geometry {
    fn new(gpu: &Gpu, placement: Placement) -> Result<Self, Error> {
        let Ordered { chunks, rows, mut points } = chunks::order(&placement.positions);
        let degrees =
            placement.nodes_of.iter().flat_map(|graph| graph.offsets().windows(2).map(|ends| ends[1] - ends[0]));
        let highest_degree = degrees.max().unwrap_or(0) as usize;
        let chunks_per_page = (gpu.capacity::<Point>() / CHUNK).min(MOST_CHUNKS_PER_PAGE);
        let mut geometry = Self { placement, chunks, rows, pages: Vec::new(), chunks_per_page, highest_degree };
        if geometry.is_nodes() {
            let nodes = points.par_iter_mut().zip(&geometry.rows).with_min_len(SMALL_LAYER);
            nodes.for_each(|(point, &row)| point.size = geometry.node_size(row));
            geometry.chunks.iter_mut().for_each(|chunk| chunk.size = 1.0);
        }
        geometry.pages = upload(gpu, &points, chunks_per_page)?;
        Ok(geometry)
    }

    pub fn is_nodes(&self) -> bool {
        self.placement.nodes_of.is_some()
    }

    /// A node's area grows with its degree. Points that are not nodes have size 0.
    pub fn node_size(&self, row: u32) -> f32 {
        self.placement.nodes_of.as_ref().map_or(0.0, |graph| {
            // Where all degrees are low, none of the nodes is a hub.
            let share = graph.arcs_of(row).len() as f32 / self.highest_degree.max(16) as f32;
            NODE_SIZES[0] + (NODE_SIZES[1] - NODE_SIZES[0]) * share.sqrt()
        })
    }

    pub fn rows_of(&self, chunk: usize) -> &[u32] {
        &self.rows[chunk * CHUNK..self.rows.len().min((chunk + 1) * CHUNK)]
    }

    /// Where a row is drawn, if it is.
    pub fn position(&self, row: u32) -> Option<[f64; 3]> {
        let positions = &self.placement.positions;
        let position = ((row as usize) < positions.len()).then(|| positions.position(row as usize))?;
        position.iter().all(|value| value.is_finite()).then_some(position)
    }

    /// About `count` positions, spread fairly over the layer.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = [f64; 3]> {
        self.rows.iter().step_by(self.rows.len() / count + 1).filter_map(|&row| self.position(row))
    }
}

fn upload<T: bytemuck::Pod>(gpu: &Gpu, values: &[T], chunks_per_page: usize) -> Result<Vec<wgpu::Buffer>, Error> {
    values.chunks(chunks_per_page * CHUNK).map(|page| gpu.storage(page)).collect()
}
