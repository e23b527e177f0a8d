//! Which cloud each row belongs to.

use crate::compute::{Error, Result};
use crate::data::{MAX_ROWS, NONE, parallel};

/// A batch id for every row. Ids are any integers, in any order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batches {
    /// The ids that occur, ascending.
    ids: Vec<i64>,
    /// Each row's place in `ids`.
    of_row: Vec<u32>,
}

impl Batches {
    /// Rows with equal ids share a batch.
    pub fn from_ids(id_of_row: &[i64]) -> Self {
        let mut ids: Vec<i64> = id_of_row
            .chunk_by(|a, b| a == b)
            .map(|run| run[0])
            .collect();
        ids.sort_unstable();
        ids.dedup();
        let of_row = parallel::collect(id_of_row.len(), |row| {
            ids.partition_point(|&id| id < id_of_row[row]) as u32
        });
        Self { ids, of_row }
    }

    /// Batch `i` is the rows from `splits[i]` up to `splits[i + 1]`, and may be empty.
    pub fn from_splits(splits: &[i64]) -> Result<Self> {
        let refuse = |found: String| {
            Err(Error::parameter(
                "a list of row splits",
                "ascending from 0",
                found,
            ))
        };
        if splits.first() != Some(&0) {
            return refuse(
                splits
                    .first()
                    .map_or("empty".into(), |first| format!("starting at {first}")),
            );
        }
        if let Some(pair) = splits.windows(2).find(|pair| pair[0] > pair[1]) {
            return refuse(format!("falling from {} to {}", pair[0], pair[1]));
        }
        Error::check_limit(
            "the last row split",
            MAX_ROWS,
            splits[splits.len() - 1] as usize,
        )?;
        let mut batches = Self {
            ids: Vec::new(),
            of_row: Vec::new(),
        };
        for (id, pair) in splits
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| pair[0] < pair[1])
        {
            batches
                .of_row
                .resize(pair[1] as usize, batches.ids.len() as u32);
            batches.ids.push(id as i64);
        }
        Ok(batches)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.of_row.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.of_row.is_empty()
    }

    /// The number of batches that have rows.
    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// Each row's batch, counted from 0 in the order of the ids.
    pub fn of_row(&self) -> &[u32] {
        &self.of_row
    }

    /// Those of the given rows, in the given order.
    #[doc(hidden)]
    pub fn select(&self, rows: &[u32]) -> Self {
        let id = |&row: &u32| self.ids[self.of_row[row as usize] as usize];
        Self::from_ids(&Vec::from_iter(rows.iter().map(id)))
    }

    /// Each row's batch as `other` counts them, or [`NONE`] where `other` lacks it.
    pub(super) fn counted_as(&self, other: &Self) -> Vec<u32> {
        let place = |id| {
            other
                .ids
                .binary_search(id)
                .map_or(NONE, |place| place as u32)
        };
        let places: Vec<u32> = self.ids.iter().map(place).collect();
        parallel::collect(self.len(), |row| places[self.of_row[row] as usize])
    }
}
