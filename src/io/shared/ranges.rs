//! Ranges of a file's bytes, whether it is in memory or not.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::Range;

use crate::data::read_at;

pub trait Ranges {
    fn size(&self) -> usize;

    /// As much of `range` as there is.
    fn bytes_in(&self, range: Range<usize>) -> io::Result<Cow<'_, [u8]>>;
}

fn clipped(range: Range<usize>, size: usize) -> Range<usize> {
    range.start.min(size)..range.end.max(range.start).min(size)
}

impl Ranges for &[u8] {
    fn size(&self) -> usize {
        self.len()
    }

    fn bytes_in(&self, range: Range<usize>) -> io::Result<Cow<'_, [u8]>> {
        Ok(self[clipped(range, self.len())].into())
    }
}

/// For one thread.
pub struct OpenFile {
    pub file: File,
    pub size: usize,
}

impl Ranges for OpenFile {
    fn size(&self) -> usize {
        self.size
    }

    fn bytes_in(&self, range: Range<usize>) -> io::Result<Cow<'_, [u8]>> {
        let range = clipped(range, self.size);
        let mut bytes = vec![0; range.len()];
        read_at(&self.file, range.start as u64, &mut bytes)?;
        Ok(bytes.into())
    }
}
