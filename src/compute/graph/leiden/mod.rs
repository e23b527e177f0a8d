//! Communities by the Leiden method (Traag, Waltman and van Eck, 2019).
//!
//! Nodes move between communities, each community is split into connected pieces, and the pieces
//! become the nodes of a smaller graph, until no two of them join. That is one iteration, and the
//! next starts from its communities.

mod groups;
mod level;
mod moving;
mod objective;
mod refine;
mod ties;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use self::groups::{Groups, close_gaps};
use self::level::Level;
use self::moving::move_nodes;
use self::objective::Objective;
use super::components::numbered_by_size;
use super::weights::both_ways;
use crate::compute::{Error, Result};
use crate::data::{Graph, Progress, parallel};

/// A search can end at a poor split, so a graph of up to so many arcs and nodes gets so many trials.
const TRIALS: [(usize, usize); 2] = [(1 << 18, 4), (1 << 20, 2)];
/// Among more nodes than this, good and bad luck even out within one trial.
const MOST_RETRIED_NODES: usize = 1 << 15;
const MOST_ITERATIONS: usize = 20;
/// The modularity that a sweep must gain for another to follow.
const SWEEP_GAIN: f64 = 1e-3;

/// The modularity that an iteration must gain for another to follow, on a small graph and a large.
const ITERATION_GAINS: [f64; 2] = [1e-4, 3e-4];
/// Nodes are settled if moving them gains less than this.
const SETTLED_GAIN: f64 = 1e-5;
/// In a large graph, most of a node's choices gain nearly the same. Taking the first within this
/// factor of the best spares a fetch for each of the rest, and lets groups grow much faster. It
/// serves for the first iteration, and for those that start from settled nodes.
const HASTY_MARGIN: f64 = 1.02;

/// A graph's nodes, split into groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Communities {
    /// Each node's community. They are numbered from the largest, and equal ones by their first
    /// node.
    pub labels: Vec<u32>,
    /// At the resolution that was asked for, as NetworkX's `modularity` gives it. It is NaN if no
    /// edge has any weight.
    pub modularity: f64,
}

/// Each node's community, by [`leiden`] at resolution 1.
pub fn communities(graph: &Graph, progress: &Progress) -> Result<Vec<u32>> {
    Ok(leiden(graph, 1.0, 0, progress)?.labels)
}

/// Splits a graph into connected communities of high modularity, which for a directed graph is
/// Leicht and Newman's. A higher `resolution` gives smaller ones. An edge whose weight is not a
/// positive number counts for nothing. The result is a good split, and not always the best.
pub fn leiden(
    graph: &Graph,
    resolution: f64,
    seed: u64,
    progress: &Progress,
) -> Result<Communities> {
    if !(resolution.is_finite() && resolution >= 0.0) {
        return Err(Error::parameter(
            "the resolution",
            "a number of 0 or more",
            resolution,
        ));
    }
    progress.begin("Finding communities", 0);
    let objective = Objective::new(graph, resolution);
    let weigh = |weight: f64| objective.weigh(weight);
    let joined = graph
        .is_directed()
        .then(|| both_ways(graph, weigh))
        .transpose()?;
    let chance = resolution / objective.total.max(f64::MIN_POSITIVE);
    let volumes = objective.volumes.clone();
    let level = match &joined {
        Some(joined) => Level::of(joined, |weight| weight, volumes, chance),
        None => Level::of(graph, weigh, volumes, chance),
    };
    let mut random = SmallRng::seed_from_u64(seed);
    let size = level.arc_count() + level.node_count();
    let trials = TRIALS.iter().find(|&&(most, _)| size <= most);
    let trials = trials.filter(|_| level.node_count() <= MOST_RETRIED_NODES);
    let trials = trials.map_or(1, |&(_, trials)| trials);
    let searches = Vec::from_iter((0..trials).map(|_| Search {
        objective: &objective,
        random: SmallRng::from_rng(&mut random),
        margin: 1.0,
        progress,
    }));
    let found = parallel::try_map(searches, |search| search.run(&level, trials == 1))?;
    let best = found
        .into_iter()
        .max_by(|a, b| a.modularity.total_cmp(&b.modularity));
    let best = best.expect("there is at least one trial");
    Ok(Communities {
        labels: numbered_by_size(best.labels),
        ..best
    })
}

/// One trial.
struct Search<'a> {
    objective: &'a Objective<'a>,
    random: SmallRng,
    /// By what factor a node's later choice must beat an earlier one.
    margin: f64,
    progress: &'a Progress,
}

/// A level's communities, and the order in which its nodes are visited.
struct Split {
    labels: Vec<u32>,
    order: Vec<u32>,
    /// The modularity that its moves gained.
    gain: f64,
}

impl Search<'_> {
    fn run(mut self, level: &Level, is_large: bool) -> Result<Communities> {
        let hasty = if is_large { HASTY_MARGIN } else { 1.0 };
        self.margin = hasty;
        let first = self.moved(level, (0..level.node_count() as u32).collect())?;
        let mut best = self.coarsened(level, first)?;
        for _ in 1..MOST_ITERATIONS {
            self.margin = 1.0;
            let split = self.moved(level, best.labels.clone())?;
            if split.gain < SETTLED_GAIN {
                self.margin = hasty;
            }
            let found = self.coarsened(level, split)?;
            let gain = found.modularity - best.modularity;
            if gain > 0.0 {
                best = found;
            }
            if gain.is_nan() || gain < ITERATION_GAINS[usize::from(is_large)] {
                break;
            }
        }
        Ok(best)
    }

    fn moved(&mut self, level: &Level, mut labels: Vec<u32>) -> Result<Split> {
        let total = self.objective.total;
        let order = shuffled(level.node_count(), &mut self.random);
        let gain = move_nodes(
            level,
            &mut labels,
            &order,
            SWEEP_GAIN * total,
            self.margin,
            self.progress,
        )?;
        Ok(Split {
            labels,
            order,
            gain: gain / total,
        })
    }

    /// The rest of an iteration. Its communities are the nodes of the last level, which are
    /// connected, since they grew along edges.
    fn coarsened(&mut self, first: &Level, mut split: Split) -> Result<Communities> {
        let mut labels = Vec::from_iter(0..first.node_count() as u32);
        let mut coarse = None;
        loop {
            let level = coarse.as_ref().unwrap_or(first);
            let count = close_gaps(&mut split.labels);
            let communities = Groups::new(split.order.iter().copied(), &split.labels, count);
            let mut piece_of = refine::refine(level, &communities, self.margin, self.progress)?;
            let piece_count = close_gaps(&mut piece_of);
            if piece_count == level.node_count() {
                let modularity = self.objective.modularity(&labels);
                return Ok(Communities { labels, modularity });
            }
            labels = parallel::collect(labels.len(), |node| piece_of[labels[node] as usize]);
            let pieces = Groups::new(0..piece_of.len() as u32, &piece_of, piece_count);
            let community_of =
                |piece: usize| split.labels[pieces.members_of(piece..piece + 1)[0] as usize];
            let start = parallel::collect(piece_count, community_of);
            let next = level.aggregated(&piece_of, &pieces, self.progress)?;
            split = self.moved(coarse.insert(next), start)?;
        }
    }
}

/// The nodes, dealt at random into piles that each ascend. That mixes them well enough, and keeps
/// near in memory those that a numbering has near.
fn shuffled(nodes: usize, random: &mut SmallRng) -> Vec<u32> {
    const PILES: usize = 64;
    let piles = Vec::from_iter((0..nodes).map(|_| random.random::<u32>() % PILES as u32));
    Groups::new(0..nodes as u32, &piles, PILES).members
}
