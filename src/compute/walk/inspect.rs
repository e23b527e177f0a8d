//! One step under the magnifier: what it may do, how likely each choice is, and what the sampler
//! does.

use super::draws::Draws;
use super::{Walker, check_bias, check_node};
use crate::compute::{Backend, Result, Timings};
use crate::data::{NONE, parallel};

/// How a step relates to the node before.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// There is no node before.
    First,
    Return,
    /// To a neighbour of the node before.
    Common,
    Outward,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// A position in [`Graph::targets`](crate::data::Graph::targets).
    pub arc: usize,
    pub target: u32,
    pub turn: Turn,
    pub probability: f64,
}

#[doc(hidden)]
impl Walker {
    fn check_step(&self, previous: Option<u32>, node: u32, p: f64, q: f64) -> Result<()> {
        check_bias(p, q)?;
        previous
            .into_iter()
            .chain([node])
            .try_for_each(|node| check_node(&self.graph, node))
    }

    /// Every arc that leaves `node`, for a walk that came from `previous`, straight from the
    /// formula.
    pub fn candidates(
        &self,
        previous: Option<u32>,
        node: u32,
        p: f64,
        q: f64,
    ) -> Result<Vec<Candidate>> {
        self.check_step(previous, node, p, q)?;
        let graph = &self.graph;
        let tables = self.tables(&mut Timings::new(Backend::Cpu))?;
        let candidate = |arc: usize| {
            let target = graph.targets()[arc];
            let turn = match previous {
                None => Turn::First,
                Some(previous) if target == previous => Turn::Return,
                Some(previous) if graph.neighbours(previous).binary_search(&target).is_ok() => {
                    Turn::Common
                }
                Some(_) => Turn::Outward,
            };
            Candidate {
                arc,
                target,
                turn,
                probability: tables
                    .weighting
                    .as_ref()
                    .map_or(1.0, |table| table.shares[arc]),
            }
        };
        let mut candidates: Vec<_> = graph.arcs_of(node).map(candidate).collect();
        let divisor = |candidate: &Candidate| [1.0, p, 1.0, q][candidate.turn as usize];
        let mut possible: Vec<_> = candidates
            .iter_mut()
            .filter(|candidate| candidate.probability > 0.0)
            .collect();
        let least = possible
            .iter()
            .map(|candidate| divisor(candidate))
            .fold(f64::MAX, f64::min);
        possible
            .iter_mut()
            .for_each(|candidate| candidate.probability *= least / divisor(candidate));
        let total: f64 = possible.iter().map(|candidate| candidate.probability).sum();
        possible
            .iter_mut()
            .for_each(|candidate| candidate.probability /= total);
        Ok(candidates)
    }

    /// How often each of those [`candidates`](Self::candidates) is taken, in `count` tries of the
    /// walks' own sampler.
    pub fn sample_steps(
        &self,
        previous: Option<u32>,
        node: u32,
        p: f64,
        q: f64,
        count: u64,
        seed: u64,
    ) -> Result<Vec<u64>> {
        self.check_step(previous, node, p, q)?;
        let stepper = self.stepper(p, q, count, &mut Timings::new(Backend::Cpu))?;
        let arcs = self.graph.arcs_of(node);
        let step = |walk: usize| {
            stepper.step(
                previous.unwrap_or(NONE),
                node,
                Draws::new(Draws::walk_key(seed, walk as u64), 1),
                &mut 0,
            )
        };
        let mut counts = vec![0; arcs.len()];
        for round in parallel::blocks(count as usize, 1 << 20) {
            let taken = parallel::collect(round.len(), |walk| step(round.start + walk));
            taken
                .into_iter()
                .filter(|&arc| arc != NONE)
                .for_each(|arc| counts[arc as usize - arcs.start] += 1);
        }
        Ok(counts)
    }
}
