//! Some of a layer's rows, at a bit each.

use crate::data::{Cancelled, Progress, parallel, spread_rows};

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
        self.sample(self.count)
    }

    /// At most `most` of them, evenly spread, in ascending order.
    pub fn sample(&self, most: usize) -> Vec<u32> {
        let mut rows = Vec::with_capacity(self.count.min(most));
        let mut ranks = spread_rows(self.count, most).peekable();
        let mut rank = 0;
        for (place, &word) in self.words.iter().enumerate() {
            let end = rank + word.count_ones() as usize;
            let mut rest = word;
            while let Some(wanted) = ranks.next_if(|&wanted| wanted < end) {
                for _ in rank..wanted {
                    rest &= rest - 1;
                }
                rank = wanted;
                rows.push((place * WORD) as u32 + rest.trailing_zeros());
            }
            rank = end;
        }
        rows
    }
}

impl std::fmt::Debug for RowSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} rows", self.count)
    }
}
