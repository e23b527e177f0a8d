//! Makes a graph of neighbour lists without leaving the GPU; see `kernels/search/link.cu`.

use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::{Result, Timings};
use crate::data::{GraphError, NONE};

/// The sort holds two keys and two values for each of up to two arcs, against 8 bytes for a list's
/// entry.
pub const SIZE_OVER_LISTS: usize = 7;

pub fn program(is_f64: bool) -> Program {
    Program::new("search/link.cu").define("DOUBLE", is_f64)
}

pub struct Linker {
    gpu: &'static Gpu,
    kernels: Module,
    primitives: Primitives,
}

impl Linker {
    pub fn load<T>(gpu: &'static Gpu, timings: &mut Timings) -> Result<Self> {
        Ok(Self {
            gpu,
            kernels: gpu.module(program(size_of::<T>() == 8), timings)?,
            primitives: Primitives::load(gpu, timings)?,
        })
    }

    /// The offsets and targets of the graph in which each of the `nodes` has its list.
    pub fn link<T>(
        &self,
        nodes: usize,
        shape: Shape,
        (indices, distances): (Buffer<u32>, Buffer<T>),
        mutual: bool,
    ) -> Result<[Buffer<u32>; 2]> {
        let gpu = self.gpu;
        let kernels = &self.kernels;
        let columns = Columns::Neighbours {
            indices: &indices,
            distances: &distances,
        };
        let lists = Lists {
            shape,
            columns,
            limit: f64::INFINITY,
        };
        let counts = gpu.allocate(nodes)?;
        let grid = Grid::covering(nodes);
        let node_bits = bits_for(nodes);
        // SAFETY: every node has a list and a count.
        unsafe { kernels.count_arcs(grid, &lists, nodes, mutual, &counts) }?;
        let starts = self.primitives.offsets(&counts, u32::MAX)?;
        let arcs = gpu.read(&starts, nodes)? as usize;
        if arcs >= NONE as usize {
            return Err(GraphError::TooManyEdges(arcs).into());
        }
        let pairs = Pairs::allocate(gpu, arcs)?;
        // SAFETY: this writes the arcs that were just counted.
        unsafe {
            kernels.write_arcs(
                grid,
                &lists,
                nodes,
                mutual,
                &starts,
                node_bits,
                &pairs.keys,
                &pairs.values,
            )
        }?;
        drop((indices, distances));
        let sorted = self.primitives.sort(pairs, 2 * node_bits)?;
        let offsets = gpu.allocate(nodes + 1)?;
        // SAFETY: there are `arcs` keys, and an offset for every node and for the end.
        unsafe {
            kernels.find_rows(
                Grid::covering(nodes + 1),
                &sorted.keys,
                arcs,
                nodes,
                node_bits,
                &offsets,
            )
        }?;
        Ok([offsets, sorted.values])
    }

    /// For each node of such a graph, the lowest that it is connected to.
    pub fn roots(&self, offsets: &Buffer<u32>, targets: &Buffer<u32>) -> Result<Buffer<u32>> {
        let nodes = offsets.len() - 1;
        let grid = Grid::covering(nodes);
        let parents = self.gpu.allocate::<u32>(nodes)?;
        let roots = self.gpu.allocate(nodes)?;
        // SAFETY: every node has a row, a root and a parent, which the first kernel sets to a node that
        // is no higher.
        unsafe {
            (self.kernels).seed_nodes(grid, offsets, targets, nodes, &parents)?;
            (self.kernels).find_roots(grid, &parents, nodes, &roots)?;
            (self.kernels).join_nodes(grid, offsets, targets, nodes, &roots)?;
            (self.kernels).find_roots(grid, &roots, nodes, &parents)?;
        }
        Ok(parents)
    }
}
