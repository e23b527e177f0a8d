//! What the operators give back, and the writers and the window take.

use std::ops::Range;

use super::{Matrix, NONE};

/// A list of points for each query, ordered by distance and then by index.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    /// The lists end to end. Those of one length are padded with [`NONE`].
    pub indices: Vec<u32>,
    /// Queries × k, padded with infinity; or one column, if there are offsets.
    pub distances: Matrix,
    /// For lists of uneven length: where each starts, and where the last ends.
    pub offsets: Option<Vec<u64>>,
}

impl Neighbours {
    /// The length of every list, if there are no offsets.
    pub fn k(&self) -> usize {
        self.distances.dim()
    }

    /// The number of lists.
    pub fn query_count(&self) -> usize {
        self.offsets
            .as_ref()
            .map_or(self.distances.len(), |offsets| offsets.len() - 1)
    }

    /// Where a query's list lies in `indices`, padding included.
    #[inline]
    pub fn entries(&self, query: usize) -> Range<usize> {
        match &self.offsets {
            Some(offsets) => offsets[query] as usize..offsets[query + 1] as usize,
            None => query * self.k()..(query + 1) * self.k(),
        }
    }

    /// The distance beside `indices[entry]`.
    #[inline]
    pub fn distance(&self, entry: usize) -> f64 {
        match &self.distances {
            Matrix::F32(rows) => rows.values()[entry].into(),
            Matrix::F64(rows) => rows.values()[entry],
        }
    }

    /// One query's neighbours, without the padding.
    #[inline]
    pub fn indices_of(&self, query: usize) -> &[u32] {
        without_padding(&self.indices[self.entries(query)])
    }

    /// One query's neighbours and their distances.
    pub fn of(&self, query: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.indices_of(query)
            .iter()
            .zip(self.entries(query))
            .map(|(&index, entry)| (index, self.distance(entry)))
    }
}

/// A list of neighbours, up to its first [`NONE`].
#[inline]
pub(crate) fn without_padding(list: &[u32]) -> &[u32] {
    match list {
        [.., NONE] => &list[..list.partition_point(|&index| index != NONE)],
        _ => list,
    }
}

/// The result of a radius search.
#[derive(Clone, Debug, PartialEq)]
pub struct Within {
    /// Each query's points inside the radius.
    pub neighbours: Neighbours,
    /// Neighbours inside the radius that the cap left out.
    pub dropped: u64,
}

/// A run of consecutive walks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walks {
    /// Steps in a walk that meets no dead end.
    pub length: usize,
    /// Walks × (length + 1), with [`NONE`] after a dead end.
    pub nodes: Vec<u32>,
    /// Walks × length, if asked for: each step's position in
    /// [`Graph::targets`](super::Graph::targets).
    pub edges: Option<Vec<u32>>,
}

impl Walks {
    /// The number of walks.
    pub fn count(&self) -> usize {
        self.nodes.len() / (self.length + 1)
    }

    /// One walk's nodes, up to its dead end if it has one.
    pub fn path(&self, walk: usize) -> &[u32] {
        let row = &self.nodes[walk * (self.length + 1)..][..=self.length];
        &row[..row.partition_point(|&node| node != NONE)]
    }
}
