//! What the operators give back, and the writers and the window take.

use super::{Matrix, NONE};

/// The k nearest points of each query, ordered by distance and then by index.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    /// Queries × k, padded with [`NONE`].
    pub indices: Vec<u32>,
    /// Queries × k, padded with infinity.
    pub distances: Matrix,
}

impl Neighbours {
    pub fn k(&self) -> usize {
        self.distances.dim()
    }

    pub fn query_count(&self) -> usize {
        self.distances.len()
    }

    /// One query's neighbours, without the padding.
    pub fn indices_of(&self, query: usize) -> &[u32] {
        let padded = &self.indices[query * self.k()..][..self.k()];
        &padded[..padded.partition_point(|&index| index != NONE)]
    }

    /// One query's neighbours and their distances.
    pub fn of(&self, query: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.indices_of(query).iter().enumerate().map(move |(rank, &index)| (index, self.distances.get(query, rank)))
    }
}

/// A run of consecutive walks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walks {
    /// Steps in a walk that meets no dead end.
    pub length: usize,
    /// Walks × (length + 1), with [`NONE`] after a dead end.
    pub nodes: Vec<u32>,
    /// Walks × length, if asked for: each step's position in [`Graph::targets`](super::Graph::targets).
    pub edges: Option<Vec<u32>>,
}

impl Walks {
    pub fn count(&self) -> usize {
        self.nodes.len() / (self.length + 1)
    }

    /// One walk's nodes, up to its dead end if it has one.
    pub fn path(&self, walk: usize) -> &[u32] {
        let row = &self.nodes[walk * (self.length + 1)..][..=self.length];
        &row[..row.partition_point(|&node| node != NONE)]
    }
}
