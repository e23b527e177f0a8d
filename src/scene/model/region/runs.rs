//! Rows that were picked one by one, as in the table.

use std::sync::Arc;

/// The first and the last row of each run of consecutive ones, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowRuns(pub(in crate::scene) Arc<Vec<[u32; 2]>>);

impl RowRuns {
    pub fn contains(&self, row: usize) -> bool {
        let run = self.0.partition_point(|&[_, last]| (last as usize) < row);
        self.0
            .get(run)
            .is_some_and(|&[first, _]| first as usize <= row)
    }
}

impl FromIterator<u32> for RowRuns {
    fn from_iter<I: IntoIterator<Item = u32>>(rows: I) -> Self {
        let mut rows = Vec::from_iter(rows);
        rows.sort_unstable();
        let runs = rows.chunk_by(|row, next| next - row <= 1);
        Self(Arc::new(Vec::from_iter(
            runs.map(|run| [run[0], run[run.len() - 1]]),
        )))
    }
}
