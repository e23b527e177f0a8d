//! Points that stay in their files, and are read a chunk at a time.

use std::ops::Range;

use super::memory::{self, Budget};
use super::{Bounds, Cancelled, Dataset, Float, Matrix, Progress, parallel};

/// Why a chunk was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The message names the file.
    #[error("{0}")]
    Failed(String),
}

/// How rows are cut into chunks, which are read whole, and chunks into parts, which are searched
/// whole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chunking {
    /// The first row of each chunk, and then the number of rows.
    starts: Vec<u64>,
    parts: Vec<Range<usize>>,
}

impl Default for Chunking {
    fn default() -> Self {
        Self {
            starts: vec![0],
            parts: Vec::new(),
        }
    }
}

impl Chunking {
    /// Appends one file's chunks, in parts of about equal size. Gives their numbers.
    pub fn append(&mut self, lengths: &[usize], part_rows: usize) -> Range<usize> {
        let first = self.chunk_count();
        for &length in lengths {
            self.starts.push(self.len() + length as u64);
        }
        let chunks = first..self.chunk_count();
        let rows: usize = lengths.iter().sum();
        let even = rows.div_ceil(rows.div_ceil(part_rows).max(1));
        let slack = lengths.first().copied().unwrap_or(0);
        let parts = self.runs(chunks.clone(), part_rows.min(even + slack));
        self.parts.extend(parts);
        chunks
    }

    /// The number of rows.
    pub fn len(&self) -> u64 {
        self.starts[self.chunk_count()]
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn chunk_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Runs of chunks, none of which spans two files.
    pub fn parts(&self) -> &[Range<usize>] {
        &self.parts
    }

    pub fn rows(&self, chunks: Range<usize>) -> Range<u64> {
        self.starts[chunks.start]..self.starts[chunks.end]
    }

    pub fn rows_of(&self, chunk: usize) -> Range<u64> {
        self.rows(chunk..chunk + 1)
    }

    pub fn len_of(&self, chunk: usize) -> usize {
        (self.starts[chunk + 1] - self.starts[chunk]) as usize
    }

    pub fn chunk_of(&self, row: u64) -> usize {
        self.starts.partition_point(|&start| start <= row) - 1
    }

    /// Ascending chunks in runs of consecutive ones, each of at most `most` rows or else one chunk.
    pub fn runs(&self, chunks: impl IntoIterator<Item = usize>, most: usize) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for chunk in chunks {
            let fits = |start: usize| self.starts[chunk + 1] - self.starts[start] <= most as u64;
            match runs.last_mut() {
                Some(run) if run.end == chunk && fits(run.start) => run.end += 1,
                _ => runs.push(chunk..chunk + 1),
            }
        }
        runs
    }
}

/// A cloud of three coordinates that is searched without being held.
pub trait Chunked: Sync {
    fn chunking(&self) -> &Chunking;

    fn budget(&self) -> Budget;

    /// Whether its coordinates have 32 bits.
    fn is_f32(&self) -> bool;

    /// A box that holds the chunk's finite points. It may be wider.
    fn bounds(&self, chunk: usize) -> Bounds;

    /// What is searched in a chunk: withheld rows are NaN.
    fn points(&self, chunk: usize, progress: &Progress) -> Result<Matrix, ReadError>;

    /// A chunk with its attributes.
    fn dataset(&self, chunk: usize, progress: &Progress) -> Result<Dataset, ReadError>;

    /// Some rows, which show what attributes it has. If the cloud is held in memory, this is all of
    /// it, with any faces.
    fn sample(&self) -> &Dataset;

    fn bounds_of(&self, chunks: Range<usize>) -> Bounds {
        let each = chunks.map(|chunk| self.bounds(chunk));
        each.fold(Bounds::EMPTY, Bounds::union)
    }

    /// The box around all chunks.
    fn extent(&self) -> Bounds {
        self.bounds_of(0..self.chunking().chunk_count())
    }

    /// The box that [`Matrix::bounds`] would give. It reads the outermost chunks.
    fn exact_extent(&self, progress: &Progress) -> Result<Option<Bounds>, ReadError> {
        let mut found = Bounds::EMPTY;
        let mut chunks = Vec::from_iter(0..self.chunking().chunk_count());
        for side in 0..6 {
            let inset = |it: Bounds| [it.min, it.max.map(|high| -high)][side / 3][side % 3];
            chunks.sort_by(|&a, &b| inset(self.bounds(a)).total_cmp(&inset(self.bounds(b))));
            for &chunk in &chunks {
                if inset(self.bounds(chunk)) < inset(found) {
                    let own = self.points(chunk, progress)?.bounds();
                    found = found.union(own.unwrap_or(Bounds::EMPTY));
                }
            }
        }
        Ok((found != Bounds::EMPTY).then_some(found))
    }

    fn points_of(&self, chunks: Range<usize>, progress: &Progress) -> Result<Matrix, ReadError> {
        let lengths = chunks.map(|chunk| (chunk, self.chunking().len_of(chunk)));
        let read = |chunk| self.points(chunk, progress);
        let join = if self.is_f32() {
            join::<f32>
        } else {
            join::<f64>
        };
        join(lengths.collect(), &read)
    }
}

/// Each chunk is copied as soon as it is read, so that the next can use its memory.
fn join<T: Float>(
    chunks: Vec<(usize, usize)>,
    read: &(dyn Fn(usize) -> Result<Matrix, ReadError> + Sync),
) -> Result<Matrix, ReadError> {
    let mut values = memory::zeroed(chunks.iter().map(|(_, rows)| 3 * rows).sum());
    let mut free = &mut values[..];
    let share = |(chunk, rows): (usize, usize)| Some((chunk, free.split_off_mut(..3 * rows)?));
    parallel::try_for_each(chunks.into_iter().filter_map(share), |(chunk, share)| {
        let points = read(chunk)?;
        let points = T::rows_of(&points).expect("every chunk has the cloud's precision");
        share.copy_from_slice(points.values());
        Ok::<_, ReadError>(())
    })?;
    Ok(Matrix::new(values, 3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_pass_32_bits_and_parts_keep_to_their_files() {
        let mut chunking = Chunking::default();
        chunking.append(&[1 << 30; 5], 1 << 31);
        assert_eq!(chunking.append(&[7, 3], 1 << 31), 5..7);
        assert_eq!(chunking.parts(), [0..2, 2..4, 4..5, 5..7]);
        assert_eq!(chunking.len(), (5 << 30) + 10);
        assert_eq!(chunking.chunk_of((5 << 30) + 7), 6);
    }
}
