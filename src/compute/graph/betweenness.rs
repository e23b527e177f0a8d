//! Betweenness, by Brandes's method (2001).
//!
//! Each thread takes whole sources. A search lists the arcs that lie on shortest paths, one pass
//! along that list counts the paths, and one pass back shares them out. The shares are added in
//! fixed point, so their order does not matter.

use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::path::Dijkstra;
use super::tasks::with_scratch;
use super::weights::{check_weights, find_arc};
use crate::compute::{Error, Result};
use crate::data::{Cancelled, Graph, NONE, Progress, memory, parallel};

const FRACTION_BITS: u32 = 62;
/// 1 in fixed point.
const ONE: f64 = (1u64 << FRACTION_BITS) as f64;
/// The sources are dealt out in about this many tasks.
const TASKS: usize = 1 << 12;

/// Where the paths that are counted start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sources {
    /// At every node, for the exact values.
    All,
    /// At some, for an unbiased estimate.
    Sample {
        /// How many.
        count: usize,
        /// Picks them.
        seed: u64,
    },
}

/// For each node, the share of the shortest paths between two others that pass through it, averaged
/// over all such pairs, as NetworkX's `betweenness_centrality` gives it. Weights are lengths, and
/// must be above 0.
pub fn betweenness(graph: &Graph, sources: Sources, progress: &Progress) -> Result<Vec<f64>> {
    check_weights(graph)?;
    if find_arc(graph, |weight| weight == 0.0).is_some() {
        return Err(Error::parameter(
            "for betweenness, every weight",
            "above 0",
            0,
        ));
    }
    let nodes = graph.node_count();
    let sources = sources.among(nodes)?;
    progress.begin("Counting shortest paths", sources.len() as u64);
    let tasks = sources.chunks(sources.len().div_ceil(TASKS).max(1));
    let tallies = with_scratch(
        tasks,
        || Tally::new(graph),
        |tally, sources| {
            for &source in sources {
                tally.add_paths_from(source, progress)?;
            }
            progress.advance(sources.len() as u64)
        },
    )?;
    Ok(parallel::collect(nodes, |node| {
        let sum: u128 = tallies.iter().map(|tally| tally.sums[node]).sum();
        // No node lies on the paths that start at it.
        let others = sources.len() - usize::from(sources.binary_search(&(node as u32)).is_ok());
        match sum {
            0 => 0.0,
            _ => sum as f64 / ONE / (others as f64 * (nodes - 2) as f64),
        }
    }))
}

impl Sources {
    /// In ascending order.
    fn among(self, nodes: usize) -> Result<Vec<u32>> {
        match self {
            Self::Sample { count: 0, .. } => {
                Err(Error::parameter("the sample", "1 node or more", 0))
            }
            Self::Sample { count, seed } if count < nodes => {
                let mut random = SmallRng::seed_from_u64(seed);
                let drawn = rand::seq::index::sample(&mut random, nodes, count);
                let mut sources = Vec::from_iter(drawn.iter().map(|node| node as u32));
                sources.sort_unstable();
                Ok(sources)
            }
            Self::All | Self::Sample { .. } => Ok((0..nodes as u32).collect()),
        }
    }
}

/// One thread's sums, and its space for a search.
struct Tally<'a> {
    search: Search<'a>,
    /// The arcs on shortest paths. All that lead to a node come before any that leave it.
    steps: Vec<[u32; 2]>,
    /// By node, how many shortest paths lead to it.
    paths: Vec<f64>,
    /// By node, the paths that go on through it, each as a share of those to its end.
    dependencies: Vec<f64>,
    sums: Vec<u128>,
}

impl<'a> Tally<'a> {
    fn new(graph: &'a Graph) -> Self {
        let nodes = graph.node_count();
        Self {
            search: Search::new(graph),
            steps: Vec::new(),
            paths: memory::zeroed(nodes),
            dependencies: memory::zeroed(nodes),
            sums: memory::zeroed(nodes),
        }
    }

    fn add_paths_from(&mut self, source: u32, progress: &Progress) -> Result<(), Cancelled> {
        progress.check()?;
        let (reached, steps) = self.search.run(source, &mut self.steps, progress)?;
        let (paths, dependencies) = (&mut self.paths[..], &mut self.dependencies[..]);
        count_paths(paths, reached, steps, [0.0, 1.0], |sum, more| sum + more);
        if reached.iter().all(|&node| paths[node as usize].is_finite()) {
            share_out(dependencies, paths, steps, |part, whole| part / whole);
        } else {
            // Across a large grid there are more paths than a float holds, but not their logarithm.
            let add = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
            count_paths(paths, reached, steps, [f64::NEG_INFINITY, 0.0], add);
            share_out(dependencies, paths, steps, |part, whole| {
                (part - whole).exp()
            });
        }
        dependencies[source as usize] = 0.0;
        for &node in reached {
            let dependency = std::mem::take(&mut dependencies[node as usize]);
            let whole = dependency as i64;
            let fraction = ((dependency - whole as f64) * ONE) as i64;
            self.sums[node as usize] += ((whole as u128) << FRACTION_BITS) + fraction as u128;
        }
        Ok(())
    }
}

/// The first of `reached` is the source.
fn count_paths(
    paths: &mut [f64],
    reached: &[u32],
    steps: &[[u32; 2]],
    [zero, one]: [f64; 2],
    add: impl Fn(f64, f64) -> f64,
) {
    for &node in reached {
        paths[node as usize] = zero;
    }
    paths[reached[0] as usize] = one;
    for &[from, to] in steps {
        paths[to as usize] = add(paths[to as usize], paths[from as usize]);
    }
}

fn share_out(
    dependencies: &mut [f64],
    paths: &[f64],
    steps: &[[u32; 2]],
    divide: impl Fn(f64, f64) -> f64,
) {
    for &[from, to] in steps.iter().rev() {
        let (from, to) = (from as usize, to as usize);
        dependencies[from] += divide(paths[from], paths[to]) * (1.0 + dependencies[to]);
    }
}

struct Search<'a> {
    graph: &'a Graph,
    /// With weights. Without, the search is breadth first.
    dijkstra: Option<Dijkstra<'a>>,
    hops: Vec<u32>,
    /// With a slot to spare.
    queue: Vec<u32>,
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph) -> Self {
        let dijkstra = graph.weights().map(|_| Dijkstra::new(graph));
        let nodes = if dijkstra.is_some() {
            0
        } else {
            graph.node_count()
        };
        Self {
            graph,
            dijkstra,
            hops: vec![NONE; nodes],
            queue: vec![0; nodes + 1],
        }
    }

    /// The nodes that are reached, nearest first, and the arcs on shortest paths to them.
    fn run<'s>(
        &'s mut self,
        source: u32,
        steps: &'s mut Vec<[u32; 2]>,
        progress: &Progress,
    ) -> Result<(&'s [u32], &'s [[u32; 2]]), Cancelled> {
        let graph = self.graph;
        let Some(dijkstra) = &mut self.dijkstra else {
            let [reached, taken] =
                breadth_first(graph, source, &mut self.hops, &mut self.queue, steps);
            return Ok((&self.queue[..reached], &steps[..taken]));
        };
        dijkstra.run(source, None, progress)?;
        steps.clear();
        for &node in &dijkstra.settled {
            let arcs = graph
                .arcs_of(node)
                .filter(|&arc| dijkstra.is_shortest(node, arc));
            steps.extend(arcs.map(|arc| [node, graph.targets()[arc]]));
        }
        Ok((&dijkstra.settled, steps))
    }
}

/// Gives how much of `queue` and of `steps` it filled, and leaves `hops` as it was.
fn breadth_first(
    graph: &Graph,
    source: u32,
    hops: &mut [u32],
    queue: &mut [u32],
    steps: &mut Vec<[u32; 2]>,
) -> [usize; 2] {
    queue[0] = source;
    hops[source as usize] = 0;
    let (mut head, mut reached, mut taken) = (0, 1, 0);
    while head < reached {
        let node = queue[head];
        head += 1;
        let next_hops = hops[node as usize] + 1;
        if reached == hops.len() && next_hops > hops[queue[reached - 1] as usize] {
            // The furthest nodes lead to none that are further.
            break;
        }
        let row = graph.neighbours(node);
        if steps.len() < taken + row.len() {
            steps.resize(2 * (taken + row.len()), [0; 2]);
        }
        let steps = &mut steps[..];
        // No branch here could be predicted, so every arc is written, and only some are kept.
        for &next in row {
            let known = hops[next as usize];
            hops[next as usize] = known.min(next_hops);
            queue[reached] = next;
            reached += usize::from(known == NONE);
            steps[taken] = [node, next];
            taken += usize::from(known >= next_hops);
        }
    }
    for &node in &queue[..reached] {
        hops[node as usize] = NONE;
    }
    [reached, taken]
}
