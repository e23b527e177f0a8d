//! Where a search on the card writes its lists; see `kernels/rank.cuh`.

use crate::compute::cuda::{Arg, Buffer};

/// The shape of the result: lists of `longest` entries, or of the lengths between `offsets`.
#[derive(Clone, Copy, Default)]
pub struct Shape<'a> {
    pub offsets: Option<&'a Buffer<u64>>,
    pub longest: usize,
    pub total: usize,
}

/// Arrays with a value for each entry of the lists.
#[derive(Clone, Copy)]
pub enum Columns<'a, T> {
    /// For a search that only counts.
    None,
    Neighbours {
        indices: &'a Buffer<u32>,
        distances: &'a Buffer<T>,
    },
    /// These have no value for padding, so every list must be sure to fill.
    Edges {
        of_query: &'a Buffer<i64>,
        of_point: &'a Buffer<i64>,
    },
}

/// The kernels' `Lists`.
pub struct Lists<'a, T> {
    pub shape: Shape<'a>,
    pub columns: Columns<'a, T>,
    pub limit: f64,
}

impl<T> Arg for Lists<'_, T> {
    fn push(&self, words: &mut Vec<u64>) {
        [&self.shape.offsets as &dyn Arg, &self.shape.longest, &self.limit].push(words);
        words.extend(match self.columns {
            Columns::None => [0; 4],
            Columns::Neighbours { indices, distances } => [indices.at(0), distances.at(0), 0, 0],
            Columns::Edges { of_query, of_point } => [0, 0, of_query.at(0), of_point.at(0)],
        });
    }
}
