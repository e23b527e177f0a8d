//! Makes a graph's rows of sorted arcs, and merges those between the same nodes.

use super::sort::{Buckets, EdgeAt, ListedArc, Weight};
use super::{Graph, GraphError, Merges};
use crate::data::{NONE, memory, parallel};

/// What becomes of several edges between the same nodes.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    Kept,
    /// As [`Graph::merged`] says.
    Merged,
    /// The same, but a pair that is listed both ways keeps the larger weight, whatever the other
    /// pairs are.
    MergedAsSymmetric,
    /// They become one, with the sum of their weights, even in a symmetric listing.
    Summed,
    /// They become one, with the least of their weights, as suits lengths.
    Least,
}

/// What one bucket holds, once its repeats are merged.
struct BucketStats {
    arcs: usize,
    merges: Merges,
}

pub fn build<W: Weight>(
    node_count: usize,
    edge_count: usize,
    edge_at: EdgeAt,
    directed: bool,
    repeats: Repeats,
) -> Result<(Graph, Merges), GraphError> {
    let is_repeat =
        |a: &ListedArc<W>, b: &ListedArc<W>| repeats != Repeats::Kept && a.has_ends_of(b);
    let mut buckets = Buckets::<W>::deal(node_count, edge_count, edge_at, directed)?;
    let stats = buckets.sort(|arcs| BucketStats::of(arcs.chunk_by(is_repeat), directed));
    let merges = Merges {
        repeated: stats.iter().map(|stats| stats.merges.repeated).sum(),
        reversed: stats.iter().map(|stats| stats.merges.reversed).sum(),
        is_symmetric: match repeats {
            Repeats::Kept | Repeats::Summed | Repeats::Least => false,
            Repeats::Merged => !directed && stats.iter().all(|stats| stats.merges.is_symmetric),
            Repeats::MergedAsSymmetric => !directed,
        },
    };
    let arc_count: usize = stats.iter().map(|stats| stats.arcs).sum();
    if arc_count >= NONE as usize {
        return Err(GraphError::TooManyEdges(arc_count));
    }

    let weighted = size_of::<W>() > 0;
    let mut offsets = memory::zeroed::<u32>(node_count + 1);
    let mut targets = memory::zeroed::<u32>(arc_count);
    let mut weights = memory::zeroed::<f64>(if weighted { arc_count } else { 0 });
    let mut rest = (&mut offsets[1..], &mut targets[..], &mut weights[..]);
    let parts = buckets.iter().zip(&stats).map(|((nodes, arcs), stats)| {
        let first_arc = arc_count - rest.1.len();
        let ends = rest.0.split_off_mut(..nodes.len()).unwrap_or_default();
        let targets = rest.1.split_off_mut(..stats.arcs).unwrap_or_default();
        let weights = rest.2.split_off_mut(..stats.arcs).unwrap_or_default();
        (nodes.start, first_arc as u32, arcs, ends, targets, weights)
    });
    parallel::for_each(
        parts,
        |(first_node, first_arc, arcs, ends, targets, weights)| {
            for (place, pair) in arcs.chunk_by(is_repeat).enumerate() {
                ends[pair[0].source as usize - first_node] = place as u32 + 1;
                targets[place] = pair[0].target();
                if weighted {
                    weights[place] = match repeats {
                        Repeats::Least => least_weight(pair),
                        _ => merged_weight(pair, merges.is_symmetric),
                    };
                }
            }
            // A node without arcs ends where the one before it does.
            let mut latest = 0;
            for end in ends {
                latest = latest.max(*end);
                *end = first_arc + latest;
            }
        },
    );
    let graph = Graph {
        offsets,
        targets,
        weights: weighted.then_some(weights),
        directed,
        in_degrees: Default::default(),
    };
    Ok((graph, merges))
}

impl BucketStats {
    /// Each of `pairs` has the arcs from one node to another.
    fn of<'a, W: Weight + 'a>(
        pairs: impl Iterator<Item = &'a [ListedArc<W>]>,
        directed: bool,
    ) -> Self {
        let mut arcs = 0;
        let mut merges = Merges {
            is_symmetric: true,
            ..Merges::default()
        };
        for pair in pairs {
            arcs += 1;
            let (source, target) = (pair[0].source, pair[0].target());
            if pair.len() == 1 {
                merges.is_symmetric &= source == target;
            } else if directed || source <= target {
                let both_ways = weights_each_way(pair);
                merges.reversed += usize::from(both_ways.is_some());
                merges.repeated += pair.len() - 1 - usize::from(both_ways.is_some());
                merges.is_symmetric &= source == target || both_ways.is_some_and(are_alike);
            }
        }
        Self { arcs, merges }
    }
}

fn merged_weight<W: Weight>(pair: &[ListedArc<W>], is_symmetric: bool) -> f64 {
    match is_symmetric.then(|| weights_each_way(pair)).flatten() {
        // A NaN must survive, so that walking refuses it.
        Some([up, down]) if down > up || down.is_nan() => down,
        Some([up, _]) => up,
        None => pair.iter().map(|arc| arc.weight.get()).sum(),
    }
}

/// A NaN survives here too.
fn least_weight<W: Weight>(pair: &[ListedArc<W>]) -> f64 {
    let lesser = |a: f64, b: f64| if b < a || b.is_nan() { b } else { a };
    let weights = pair.iter().map(|arc| arc.weight.get());
    weights.fold(f64::INFINITY, lesser)
}

/// The total weight that is listed from the lower node and from the higher, if both are.
fn weights_each_way<W: Weight>(pair: &[ListedArc<W>]) -> Option<[f64; 2]> {
    let total = |is_reversed: bool| {
        let way = pair.iter().filter(|arc| arc.is_reversed() == is_reversed);
        way.map(|arc| arc.weight.get())
            .reduce(|sum, weight| sum + weight)
    };
    let falls = pair[0].source > pair[0].target();
    Some([total(falls)?, total(!falls)?])
}

/// Weights that were computed once for each direction may differ by a 32-bit float's rounding.
pub fn are_alike([up, down]: [f64; 2]) -> bool {
    let differ = (up - down).abs() > 1e-6 * up.abs().min(down.abs());
    !differ
}
