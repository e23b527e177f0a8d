//! Some of a layer's rows, at a bit each.

use crate::data::{Cancelled, Progress, parallel};

const WORD: usize = u64::BITS as usize;

#[derive(Clone, PartialEq, Eq)]
pub struct RowSet {
    words: Vec<u64>,
    count: usize,
    among: usize,
}

impl RowSet {
    /// Those of `len` rows that pass a test.
    pub(crate) fn of(
        len: usize,
        progress: &Progress,
        test: &(dyn Fn(usize) -> bool + Sync),
    ) -> Result<Self, Cancelled> {
        progress.begin("Testing points", len as u64);
        let mut words = vec![0u64; len.div_ceil(WORD)];
        let blocks = words
            .chunks_mut(parallel::BLOCK / WORD)
            .zip(parallel::blocks(len, parallel::BLOCK));
        parallel::try_for_each(blocks, |(words, rows)| {
            rows.clone()
                .enumerate()
                .for_each(|(bit, row)| words[bit / WORD] |= u64::from(test(row)) << (bit % WORD));
            progress.advance(rows.len() as u64)
        })?;
        Ok(Self {
            count: words.iter().map(|word| word.count_ones() as usize).sum(),
            among: len,
            words,
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// How many rows the layer had.
    pub(crate) fn among(&self) -> usize {
        self.among
    }

    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.words
            .get(row / WORD)
            .is_some_and(|word| word >> (row % WORD) & 1 != 0)
    }

    /// In ascending order.
    pub fn rows(&self) -> Vec<u32> {
        let mut rows = Vec::with_capacity(self.count);
        rows.extend((0..self.among as u32).filter(|&row| self.contains(row as usize)));
        rows
    }
}

impl std::fmt::Debug for RowSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} rows", self.count)
    }
}
