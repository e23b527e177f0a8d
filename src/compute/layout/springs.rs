//! A graph as the layout sees it: undirected springs of bounded strength.

use std::ops::{Range, RangeInclusive};

use bytemuck::{Pod, Zeroable};

use crate::compute::Result;
use crate::data::{Graph, Progress, Repeats, memory, parallel, sample_rows};

/// Relative to a typical edge. Weaker springs would let nodes drift out of view, and stronger ones
/// fuse them.
const STRENGTHS: RangeInclusive<f64> = 0.25..=4.0;
const BLOCKS_PER_THREAD: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spring {
    pub far: u32,
    pub strength: f32,
}

/// Each node's springs. A spring is listed at both of its ends.
pub struct Springs {
    pub offsets: Vec<u64>,
    pub ends: Vec<Spring>,
}

/// The springs of some consecutive nodes.
pub struct Block {
    pub lengths: Vec<usize>,
    pub ends: Vec<Spring>,
}

impl Springs {
    pub fn new(graph: &Graph, progress: &Progress) -> Result<Self> {
        let count = graph.node_count();
        let weights = graph.weights();
        if graph.is_directed() {
            let (arcs, arc_at) = (graph.targets().len(), graph.arc_finder());
            let (undirected, _) = Graph::listed(
                count,
                arcs,
                &arc_at,
                false,
                weights.is_some(),
                Repeats::Kept,
            )?;
            return Self::new(&undirected, progress);
        }
        let typical = typical_weight(weights.unwrap_or_default());
        let strength = |weight: f64| {
            // Unlike `clamp`, this leaves no NaN.
            let relative = (weight / typical).sqrt().max(*STRENGTHS.start());
            relative.min(*STRENGTHS.end()) as f32
        };
        let spring = |arc: usize| Spring {
            far: graph.targets()[arc],
            strength: weights.map_or(1.0, |weights| strength(weights[arc])),
        };
        Self::from_blocks(count, progress, |nodes| {
            let arcs = graph.offsets()[nodes.end] - graph.offsets()[nodes.start];
            let mut ends = Vec::with_capacity(arcs as usize);
            let add_row = |node: usize| {
                let start = ends.len();
                let springs = graph.arcs_of(node as u32).map(spring);
                ends.extend(springs.filter(|spring| spring.far as usize != node));
                ends.len() - start
            };
            let lengths = nodes.map(add_row).collect();
            Block { lengths, ends }
        })
    }

    /// The springs of `count` nodes, made a block at a time on all threads.
    pub fn from_blocks(
        count: usize,
        progress: &Progress,
        make: impl Fn(Range<usize>) -> Block + Sync,
    ) -> Result<Self> {
        let size = count.div_ceil(BLOCKS_PER_THREAD * rayon::current_num_threads());
        let blocks = parallel::try_map(parallel::blocks(count, size.max(1)), |nodes| {
            progress.check().map(|()| make(nodes))
        })?;
        let mut offsets = Vec::with_capacity(count + 1);
        let mut total = 0;
        offsets.push(0);
        for length in blocks.iter().flat_map(|block| &block.lengths) {
            total += length;
            offsets.push(total as u64);
        }
        let mut ends = memory::zeroed(total);
        let mut rest = &mut ends[..];
        let with_room = blocks.into_iter().map(|block| {
            let room = rest.split_off_mut(..block.ends.len());
            (block, room.expect("the total counts every block"))
        });
        parallel::for_each(with_room, |(block, room)| room.copy_from_slice(&block.ends));
        Ok(Self { offsets, ends })
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[Spring] {
        &self.ends[self.offsets[node] as usize..self.offsets[node + 1] as usize]
    }
}

/// The median of a sample of the positive weights.
fn typical_weight(weights: &[f64]) -> f64 {
    let mut sample = Vec::from_iter(sample_rows(weights.len()).map(|arc| weights[arc]));
    sample.retain(|&weight| weight > 0.0 && weight.is_finite());
    sample.sort_unstable_by(f64::total_cmp);
    sample.get(sample.len() / 2).copied().unwrap_or(1.0)
}
