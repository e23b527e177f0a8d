//! Local moving: each node joins the community that raises modularity most.
//!
//! The nodes come in batches. All threads weigh a batch's moves against the same communities, and
//! then one makes them in order, if they still pay. That reads no edges.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::level::{Level, Volume};
use super::ties::Ties;
use crate::compute::Result;
use crate::compute::graph::tasks::TASK_SIZE;
use crate::compute::host::prefetch;
use crate::data::{NONE, Progress, parallel};

/// In a sweep. With fewer, more neighbours would move at once, each blind to the other.
const BATCHES: usize = 16;
/// Later sweeps move next to nothing, and the next level makes up for them.
const MOST_SWEEPS: usize = 32;
/// A sweep over fewer arcs than this moves one node at a time.
const FEWEST_SHARED_ARCS: usize = BATCHES * TASK_SIZE / 2;
const PREFETCH_MOVES: usize = 8;

#[derive(Clone, Copy, Default)]
struct Community {
    volume: Volume,
    size: u32,
}

#[derive(Clone, Copy)]
struct Move {
    node: u32,
    from: u32,
    /// `NONE` for a community of its own.
    to: u32,
    /// The weight of its edges into the new community, less that into the old.
    ties_gained: f32,
    volume: Volume,
}

struct Partition<'a> {
    level: &'a Level<'a>,
    labels: &'a mut [u32],
    margin: f64,
    communities: Vec<Community>,
    empty: Vec<u32>,
    /// In this sweep.
    moved: Vec<u32>,
    /// The modularity that the moves gained, times the graph's weight.
    gain: f64,
}

/// Sweeps over the nodes in `order`, and then over those whose neighbours have moved, until a sweep
/// gains less than `least_gain`. Gives the whole gain, in units of weight. A community displaces
/// an earlier candidate only if its ties are `margin` times that one's gain.
pub fn move_nodes(
    level: &Level,
    labels: &mut [u32],
    order: &[u32],
    least_gain: f64,
    margin: f64,
    progress: &Progress,
) -> Result<f64> {
    let mut partition = Partition::new(level, labels, margin);
    let mut waiting = None;
    for _ in 0..MOST_SWEEPS {
        let before = partition.gain;
        partition.sweep(waiting.as_deref().unwrap_or(order), progress)?;
        if partition.gain - before <= least_gain {
            break;
        }
        waiting = partition.disturbed(order);
    }
    Ok(partition.gain)
}

impl<'a> Partition<'a> {
    fn new(level: &'a Level<'a>, labels: &'a mut [u32], margin: f64) -> Self {
        let mut communities = parallel::collect(labels.len(), |_| Community::default());
        for (&label, &volume) in labels.iter().zip(&level.volumes) {
            communities[label as usize].volume += volume;
            communities[label as usize].size += 1;
        }
        let is_empty = |&label: &u32| communities[label as usize].size == 0;
        Self {
            level,
            empty: (0..labels.len() as u32).filter(is_empty).collect(),
            labels,
            margin,
            communities,
            moved: Vec::new(),
            gain: 0.0,
        }
    }

    fn node_cost(&self) -> usize {
        self.level.arc_count() / self.level.node_count().max(1) + 1
    }

    fn sweep(&mut self, nodes: &[u32], progress: &Progress) -> Result<()> {
        self.moved.clear();
        if nodes.len() * self.node_cost() < FEWEST_SHARED_ARCS {
            let mut ties = Ties::default();
            for &node in nodes {
                if let Some(best) = self.best_move(node, &mut ties) {
                    self.make(best);
                }
            }
            return Ok(progress.check()?);
        }
        for batch in nodes.chunks(nodes.len().div_ceil(BATCHES)) {
            let tasks = batch.chunks((TASK_SIZE / 2).div_ceil(self.node_cost()));
            let proposals = parallel::map(tasks, |nodes| {
                let mut ties = Ties::default();
                let mut moves = Vec::with_capacity(nodes.len());
                for (place, &node) in nodes.iter().enumerate() {
                    self.level.prefetch(&nodes[place..], self.labels);
                    moves.extend(self.best_move(node, &mut ties));
                }
                moves
            });
            for moves in proposals {
                for (place, &best) in moves.iter().enumerate() {
                    if let Some(later) = moves.get(place + PREFETCH_MOVES) {
                        prefetch(&self.labels[later.node as usize]);
                        prefetch(&self.communities[later.from as usize]);
                        prefetch(self.communities.as_ptr().wrapping_add(later.to as usize));
                    }
                    self.make(best);
                }
            }
            progress.check()?;
        }
        Ok(())
    }

    /// The weight that chance would put between a node and a community that it is not in.
    #[inline]
    fn expected(&self, volume: Volume, label: u32) -> f64 {
        self.level.chance * volume.times(self.communities[label as usize].volume)
    }

    /// The same for the rest of its own.
    #[inline]
    fn expected_at_home(&self, volume: Volume, label: u32) -> f64 {
        let mut rest = self.communities[label as usize].volume;
        rest -= volume;
        self.level.chance * volume.times(rest)
    }

    #[inline]
    fn best_move(&self, node: u32, ties: &mut Ties) -> Option<Move> {
        let level = self.level;
        let labels = &*self.labels;
        let (from, volume) = (labels[node as usize], level.volumes[node as usize]);
        ties.prepare(level.arcs_of(node).len() + 1, labels.len());
        // Its own community comes first.
        ties.add_all([(from, 0.0)].into_iter());
        level.add_ties(node, ties, |other| labels[other as usize]);
        let mut candidates = ties.drain();
        let (_, home_ties) = candidates.next()?;
        let staying = f64::from(home_ties) - self.expected_at_home(volume, from);
        let is_alone = self.communities[from as usize].size == 1;
        let (mut to, mut to_ties, mut most) = match staying {
            ..0.0 if !is_alone => (NONE, 0.0, 0.0),
            _ => (from, home_ties, staying.max(0.0)),
        };
        for (label, weight) in candidates {
            let margin = if to == from { 1.0 } else { self.margin };
            // Most are ruled out before their volume is fetched.
            if f64::from(weight) > most * margin {
                let gain = f64::from(weight) - self.expected(volume, label);
                if gain > most {
                    (to, to_ties, most) = (label, weight, gain);
                }
            }
        }
        (to != from).then_some(Move {
            node,
            from,
            to,
            ties_gained: to_ties - home_ties,
            volume,
        })
    }

    /// Earlier moves of its batch may have changed both communities.
    #[inline]
    fn make(
        &mut self,
        Move {
            node,
            from,
            to,
            ties_gained,
            volume,
        }: Move,
    ) {
        let is_possible = match to {
            NONE => self.communities[from as usize].size > 1,
            _ => self.communities[to as usize].size > 0,
        };
        let expected = if to == NONE {
            0.0
        } else {
            self.expected(volume, to)
        };
        let gain = f64::from(ties_gained) - expected + self.expected_at_home(volume, from);
        if !is_possible || gain <= 0.0 {
            // It gets another turn, with its neighbours.
            self.moved.push(node);
            return;
        }
        let to = match to {
            NONE => self.take_empty(),
            _ => to,
        };
        self.labels[node as usize] = to;
        self.communities[to as usize].volume += volume;
        self.communities[to as usize].size += 1;
        let left = &mut self.communities[from as usize];
        left.volume -= volume;
        left.size -= 1;
        if left.size == 0 {
            left.volume = Volume::default();
            self.empty.push(from);
        }
        self.moved.push(node);
        self.gain += gain;
    }

    fn take_empty(&mut self) -> u32 {
        self.empty
            .pop()
            .expect("there are as many labels as nodes, and two nodes share one")
    }

    /// In `order`, the nodes that have moved, and their neighbours in other communities. `None`
    /// stands for all nodes.
    fn disturbed(&self, order: &[u32]) -> Option<Vec<u32>> {
        if self.moved.len() > order.len() / 4 {
            return None;
        }
        let is_disturbed = parallel::collect(order.len(), |_| AtomicBool::new(false));
        let disturb = |node: u32| is_disturbed[node as usize].store(true, Relaxed);
        let tasks = self.moved.chunks(TASK_SIZE.div_ceil(self.node_cost()));
        parallel::for_each(tasks, |nodes| {
            for (place, &node) in nodes.iter().enumerate() {
                self.level.prefetch(&nodes[place..], self.labels);
                disturb(node);
                for &other in self.level.neighbours(node) {
                    if self.labels[other as usize] != self.labels[node as usize] {
                        disturb(other);
                    }
                }
            }
        });
        let parts = parallel::map(order.chunks(parallel::BLOCK), |nodes| {
            let is_disturbed = |&node: &u32| is_disturbed[node as usize].load(Relaxed);
            Vec::from_iter(nodes.iter().copied().filter(is_disturbed))
        });
        Some(parts.concat())
    }
}
