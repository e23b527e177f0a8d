//! Sorts a listing of edges into arcs, by source and then by target, on all threads.
//!
//! Threads deal their shares of the edges into buckets of consecutive sources, at places that a
//! count has reserved for them. Each bucket is then small enough to be radix sorted in the cache.
//! Both steps are stable, so arcs between the same nodes stay in the order of the listing.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{Edge, GraphError};
use crate::data::{MAX_ROWS, memory, parallel, radix_sort};

const BUCKET_ARCS: usize = 1 << 13;
/// Dealing into more than this many would miss the cache at every arc.
const MOST_BUCKETS: usize = 1 << 10;
const FEWEST_SHARE_EDGES: usize = 1 << 15;
/// Fewer arcs than this do not repay a radix sort's counts.
const FEWEST_FOR_RADIX: usize = 512;

/// Gives the edge at each place of a listing.
pub type EdgeAt<'a> = &'a (dyn Fn(usize) -> Edge + Sync);

/// `f64`, or `()` where there are no weights to carry.
pub trait Weight: Copy + Send + Sync + Zeroable {
    fn of(edge: Edge) -> Self;
    fn get(self) -> f64;
}

impl Weight for f64 {
    fn of(edge: Edge) -> Self {
        edge.weight
    }

    fn get(self) -> f64 {
        self
    }
}

impl Weight for () {
    fn of(_: Edge) {}

    fn get(self) -> f64 {
        1.0
    }
}

/// One direction of a listed edge.
#[derive(Clone, Copy, Zeroable)]
pub struct ListedArc<W> {
    pub source: u32,
    /// The target, above a bit that is set if the edge was listed the other way.
    end: u32,
    pub weight: W,
}

impl<W> ListedArc<W> {
    pub fn target(&self) -> u32 {
        self.end >> 1
    }

    pub fn is_reversed(&self) -> bool {
        self.end & 1 == 1
    }

    pub fn has_ends_of(&self, other: &Self) -> bool {
        self.source == other.source && self.target() == other.target()
    }
}

/// All arcs, in buckets of consecutive sources.
pub struct Buckets<W> {
    arcs: Vec<ListedArc<W>>,
    sizes: Vec<usize>,
    node_count: usize,
    /// A bucket has this power of two of sources.
    source_bits: u32,
}

impl<W: Weight> Buckets<W> {
    /// An undirected edge gives two arcs, unless it is a self-loop.
    pub fn deal(
        node_count: usize,
        edge_count: usize,
        edge_at: EdgeAt,
        directed: bool,
    ) -> Result<Self, GraphError> {
        if node_count > MAX_ROWS {
            return Err(GraphError::TooManyNodes(node_count));
        }
        let wanted = (edge_count.max(node_count) / BUCKET_ARCS).clamp(1, MOST_BUCKETS);
        let source_bits = node_count.div_ceil(wanted).next_power_of_two().ilog2();
        let bucket_count = node_count.div_ceil(1 << source_bits);
        let share = edge_count.div_ceil(4 * rayon::current_num_threads());
        let shares = || parallel::blocks(edge_count, share.max(FEWEST_SHARE_EDGES));
        let bucket_of = |node: u32| (node >> source_bits) as usize;
        let is_two_way = |edge: Edge| !directed && edge.source != edge.target;

        let counts = parallel::try_map(shares(), |share| {
            let mut counts = vec![0; bucket_count];
            for edge in share.map(edge_at) {
                let node = edge.source.max(edge.target);
                if node as usize >= node_count {
                    return Err(GraphError::UnknownNode { node, node_count });
                }
                counts[bucket_of(edge.source)] += 1;
                counts[bucket_of(edge.target)] += usize::from(is_two_way(edge));
            }
            Ok(counts)
        })?;
        let size = |bucket: usize| counts.iter().map(|counts| counts[bucket]).sum();
        let sizes: Vec<usize> = (0..bucket_count).map(size).collect();

        let mut arcs = memory::zeroed(sizes.iter().sum());
        let mut rest = &mut arcs[..];
        let mut places = Vec::from_iter(counts.iter().map(|_| Vec::with_capacity(bucket_count)));
        for bucket in 0..bucket_count {
            for (places, counts) in places.iter_mut().zip(&counts) {
                places.extend(rest.split_off_mut(..counts[bucket]).map(<[_]>::iter_mut));
            }
        }
        parallel::for_each(shares().zip(places), |(share, mut places)| {
            for edge in share.map(edge_at) {
                let mut put = |source: u32, end: u32| {
                    let place = places[bucket_of(source)].next();
                    *place.expect("the edges are those that were counted") = ListedArc {
                        source,
                        end,
                        weight: W::of(edge),
                    };
                };
                put(edge.source, edge.target << 1);
                if is_two_way(edge) {
                    put(edge.target, edge.source << 1 | 1);
                }
            }
        });
        Ok(Self {
            arcs,
            sizes,
            node_count,
            source_bits,
        })
    }

    /// Sorts each bucket, and inspects it while it is in the cache.
    pub fn sort<T: Send>(&mut self, inspect: impl Fn(&[ListedArc<W>]) -> T + Sync) -> Vec<T> {
        let target_bits = self.node_count.next_power_of_two().ilog2();
        let key_bits = self.source_bits + target_bits;
        let key =
            |arc: &ListedArc<W>| u64::from(arc.source) << target_bits | u64::from(arc.target());
        let mut rest = &mut self.arcs[..];
        let buckets = self
            .sizes
            .iter()
            .filter_map(|&size| rest.split_off_mut(..size));
        parallel::map(buckets, |arcs| {
            if arcs.len() < FEWEST_FOR_RADIX {
                arcs.sort_by_key(key);
            } else if !arcs.is_sorted_by_key(key) {
                radix_sort(arcs, key_bits, key);
            }
            inspect(arcs)
        })
    }

    /// Each bucket's sources and arcs.
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, &[ListedArc<W>])> {
        let mut rest = &self.arcs[..];
        let arcs = self
            .sizes
            .iter()
            .filter_map(move |&size| rest.split_off(..size));
        parallel::blocks(self.node_count, 1 << self.source_bits).zip(arcs)
    }
}
