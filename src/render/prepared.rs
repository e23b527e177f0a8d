//! A layer's points and colours on the device.
//!
//! They are cut into pages that each fit one storage binding. New colours leave the points where they are.

use std::sync::Arc;

use rayon::prelude::*;

use super::chunks::{self, CHUNK, Chunk, Ordered, SMALL_LAYER};
use super::colouring::{Colouring, Legend};
use super::gpu::{Error, Gpu};
use super::latest::Same;
use super::node_sizes::NodeSizes;
use super::shaders::Point;
use crate::data::Matrix;

/// Far below the 65,535 workgroups that a dispatch may have along one axis, and 1 GiB of points.
const MOST_CHUNKS_PER_PAGE: usize = 1 << 14;

/// All that decides where a layer's points are and how large.
#[derive(Clone, PartialEq)]
pub struct Placement {
    pub positions: Same<Matrix>,
    /// Present if the points are a graph's nodes.
    pub nodes: Option<NodeSizes>,
}

pub struct Geometry {
    pub placement: Placement,
    pub chunks: Vec<Chunk>,
    /// The dataset's row for each point.
    pub rows: Vec<u32>,
    pub pages: Vec<wgpu::Buffer>,
    pub chunks_per_page: usize,
    /// By row.
    node_sizes: Vec<f32>,
}

pub struct Prepared {
    pub geometry: Arc<Geometry>,
    /// One buffer for each page.
    pub colours: Vec<wgpu::Buffer>,
    pub legend: Option<Legend>,
    /// The colour of each row, where the rows are nodes and the colours categories.
    pub categories: Option<Same<Vec<[u8; 3]>>>,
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
        let categories = (geometry.is_nodes() && colouring.groups_rows(legend.as_ref())).then(|| {
            let mut by_row = vec![[0; 3]; placement.positions.len()];
            geometry.rows.iter().zip(&colours).for_each(|(&row, &[rgb @ .., _])| by_row[row as usize] = rgb);
            Same(Arc::new(by_row))
        });
        Ok(Self { colours: upload(gpu, &colours, geometry.chunks_per_page)?, geometry, legend, categories })
    }
}

impl Geometry {
    fn new(gpu: &Gpu, placement: Placement) -> Result<Self, Error> {
        let Ordered { chunks, rows, mut points } = chunks::order(&placement.positions);
        let node_sizes =
            placement.nodes.as_ref().map_or_else(Vec::new, |nodes| nodes.measure(placement.positions.len()));
        let chunks_per_page = (gpu.capacity::<Point>() / CHUNK).min(MOST_CHUNKS_PER_PAGE);
        let mut geometry = Self { placement, chunks, rows, pages: Vec::new(), chunks_per_page, node_sizes };
        if geometry.is_nodes() {
            let nodes = points.par_iter_mut().zip(&geometry.rows).with_min_len(SMALL_LAYER);
            nodes.for_each(|(point, &row)| point.size = geometry.node_size(row));
            geometry.chunks.iter_mut().for_each(|chunk| chunk.size = 1.0);
        }
        geometry.pages = upload(gpu, &points, chunks_per_page)?;
        Ok(geometry)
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
