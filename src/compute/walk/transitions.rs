//! One step of a walk: where it can go, how likely the formula makes each way, and how often the
//! sampler takes it.

use crate::compute::Result;
use crate::compute::walk::{Turn, Walker};

/// Samples for each candidate, as far as the bounds below allow. They keep a slider live on a hub.
const SAMPLES_EACH: u64 = 200;
const FEWEST_SAMPLES: u64 = 100_000;
const MOST_SAMPLES: u64 = 1_000_000;

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct TransitionDistribution {
    pub previous: Option<u32>,
    pub node: u32,
    /// Every candidate, those of a kind together and the likeliest of them first. A dead end has
    /// none.
    pub branches: Vec<Branch>,
    /// The kinds that occur, in the order of `branches`.
    pub shares: Vec<Share>,
    /// How many steps were sampled.
    pub samples: u64,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub target: u32,
    pub turn: Turn,
    pub probability: f64,
    pub frequency: f64,
}

/// All the candidates of one kind.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub turn: Turn,
    pub count: usize,
    pub probability: f64,
    pub frequency: f64,
}

impl TransitionDistribution {
    /// The step from `node`, having come from `previous`.
    pub fn at(
        walker: &Walker,
        previous: Option<u32>,
        node: u32,
        [p, q]: [f64; 2],
        seed: u64,
    ) -> Result<Self> {
        let candidates = walker.candidates(previous, node, p, q)?;
        let samples = (candidates.len() as u64 * SAMPLES_EACH).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        let taken = walker.sample_steps(previous, node, p, q, samples, seed)?;
        let mut branches: Vec<_> = std::iter::zip(candidates, taken)
            .map(|(candidate, taken)| Branch {
                target: candidate.target,
                turn: candidate.turn,
                probability: candidate.probability,
                frequency: taken as f64 / samples as f64,
            })
            .collect();
        // Within a kind only the weights differ, so no row changes place as p and q move.
        branches.sort_by(|a, b| {
            (a.turn as u8)
                .cmp(&(b.turn as u8))
                .then(b.probability.total_cmp(&a.probability))
        });
        let share = |kind: &[Branch]| Share {
            turn: kind[0].turn,
            count: kind.len(),
            probability: kind.iter().map(|branch| branch.probability).sum(),
            frequency: kind.iter().map(|branch| branch.frequency).sum(),
        };
        let shares = branches
            .chunk_by(|a, b| a.turn == b.turn)
            .map(share)
            .collect();
        Ok(Self {
            previous,
            node,
            branches,
            shares,
            samples,
        })
    }

    /// The branches of each kind that occurs.
    pub fn kinds(&self) -> impl Iterator<Item = &[Branch]> {
        let mut rest = &self.branches[..];
        self.shares
            .iter()
            .filter_map(move |share| rest.split_off(..share.count))
    }
}
