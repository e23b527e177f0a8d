//! The Markov chain of a surfer who follows a graph's arcs.

use super::exits::Exits;
use crate::data::{Graph, parallel};

pub struct Chain<'a> {
    pub exits: Exits<'a>,
    pub incoming: &'a Graph,
    /// For each arc of `incoming`, its [share](Exits::shares).
    shares: Option<Vec<f64>>,
}

impl<'a> Chain<'a> {
    pub fn new(exits: Exits<'a>, incoming: &'a Graph) -> Self {
        let shares = incoming.weights().map(|weights| {
            let heaviest = |arc: usize| exits.heaviest[incoming.targets()[arc] as usize];
            parallel::collect(weights.len(), |arc| weights[arc] / heaviest(arc))
        });
        Self {
            exits,
            incoming,
            shares,
        }
    }

    /// `flows` has each node's rank times its exit.
    #[inline]
    pub fn inflow(&self, node: u32, flows: &[f64]) -> f64 {
        let sources = self.incoming.neighbours(node);
        let flows = sources.iter().map(|&source| flows[source as usize]);
        match &self.shares {
            None => flows.sum(),
            Some(shares) => {
                let shares = &shares[self.incoming.arcs_of(node)];
                flows.zip(shares).map(|(flow, share)| flow * share).sum()
            }
        }
    }
}
