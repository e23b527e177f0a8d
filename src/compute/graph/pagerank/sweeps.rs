//! Gauss–Seidel sweeps over a set of nodes whose other sources have their ranks already.
//!
//! Plain sweeps are slow to find the sum of the ranks. So each sweep feeds in just what the set
//! loses, which leaves only their proportions to settle, and the scale is put right at the end.

use super::TOLERANCE;
use super::chain::Chain;
use crate::compute::Result;
use crate::data::{Progress, memory, parallel};

/// A large set is renewed in this many blocks in turn, each on all threads.
const BLOCKS: usize = 16;
const TASK_NODES: usize = 1 << 9;
/// A smaller set is renewed one node at a time.
const FEWEST_SHARED: usize = BLOCKS * TASK_NODES;

pub struct Sweeps<'a> {
    chain: &'a Chain<'a>,
    damping: f64,
    progress: &'a Progress,
    /// 0 until a node's set is solved.
    pub ranks: Vec<f64>,
    /// Each node's rank times its exit.
    flows: Vec<f64>,
    /// Whether a node's set is in hand or solved.
    is_reached: Vec<bool>,
}

struct Member {
    node: u32,
    rank: f64,
    /// What it gets from jumps and from earlier sets.
    supply: f64,
    /// The share of its rank that does not flow on within the set.
    leak: f64,
}

impl<'a> Sweeps<'a> {
    pub fn new(chain: &'a Chain, damping: f64, progress: &'a Progress) -> Self {
        let nodes = chain.exits.of.len();
        Self {
            chain,
            damping,
            progress,
            ranks: memory::zeroed(nodes),
            flows: memory::zeroed(nodes),
            is_reached: memory::zeroed(nodes),
        }
    }

    /// No arc may lead from `nodes` to an earlier set. An `estimate` has a rank for each of them.
    pub fn solve(&mut self, nodes: &[u32], estimate: Option<&[f64]>) -> Result<()> {
        for &node in nodes {
            self.is_reached[node as usize] = true;
        }
        let member = |place: usize| {
            let node = nodes[place];
            let supply = 1.0 + self.damping * self.chain.inflow(node, &self.flows);
            let staying = self
                .chain
                .exits
                .probability(node, |next| self.is_reached[next as usize]);
            let leak = 1.0 - self.damping * staying;
            let rank = estimate.map_or(supply / leak, |estimate| estimate[place]);
            Member {
                node,
                rank,
                supply,
                leak,
            }
        };
        let mut members = match nodes.len() {
            1 => {
                let Member {
                    node, supply, leak, ..
                } = member(0);
                self.set(node, supply / leak);
                return Ok(());
            }
            ..FEWEST_SHARED => (0..nodes.len()).map(member).collect(),
            _ => parallel::collect(nodes.len(), member),
        };
        self.set_all(&members, 1.0);
        let supply: f64 = members.iter().map(|member| member.supply).sum();
        let mut loss: f64 = members.iter().map(|member| member.rank * member.leak).sum();
        // Rounding at a hub may keep the change above the tolerance, long after the ranks are right.
        let most_sweeps = 10.0 + 2.0 * TOLERANCE.ln() / self.damping.ln();
        for _ in 0..most_sweeps as usize {
            self.progress.check()?;
            let sums = self.sweep(&mut members, loss / supply);
            loss = sums.loss;
            if sums.change <= TOLERANCE * sums.ranks {
                break;
            }
        }
        self.set_all(&members, supply / loss);
        Ok(())
    }

    /// Each member gets its supply times `feed`.
    fn sweep(&mut self, members: &mut [Member], feed: f64) -> Sums {
        let mut sums = Sums::default();
        if members.len() < FEWEST_SHARED {
            for member in members {
                sums.add(self.renew(member, feed));
                self.set(member.node, member.rank);
            }
            return sums;
        }
        for block in members.chunks_mut(members.len().div_ceil(BLOCKS)) {
            let parts = parallel::map(block.chunks_mut(TASK_NODES), |members| {
                let mut sums = Sums::default();
                for member in members {
                    sums.add(self.renew(member, feed));
                }
                sums
            });
            for part in parts {
                sums.add(part);
            }
            self.set_all(block, 1.0);
        }
        sums
    }

    #[inline]
    fn renew(&self, member: &mut Member, feed: f64) -> Sums {
        let unscaled = 1.0 + self.damping * self.chain.inflow(member.node, &self.flows);
        let rank = unscaled + (feed - 1.0) * member.supply;
        let change = (rank - member.rank).abs();
        member.rank = rank;
        Sums {
            ranks: rank,
            loss: rank * member.leak,
            change,
        }
    }

    #[inline]
    fn set(&mut self, node: u32, rank: f64) {
        self.ranks[node as usize] = rank;
        self.flows[node as usize] = rank * self.chain.exits.of[node as usize];
    }

    fn set_all(&mut self, members: &[Member], scale: f64) {
        for member in members {
            self.set(member.node, scale * member.rank);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    ranks: f64,
    loss: f64,
    change: f64,
}

impl Sums {
    #[inline]
    fn add(&mut self, other: Self) {
        self.ranks += other.ranks;
        self.loss += other.loss;
        self.change += other.change;
    }
}
