//! A binary PLY cloud that is read a range of rows at a time.

use std::ops::Range;

use super::header::{Header, MAX_HEADER_BYTES};
use super::{binary, is_vertex, vertices};
use crate::data::{Dataset, Progress};
use crate::io::ErrorKind;
use crate::io::shared::ranges::Ranges;

pub struct Rows(Header);

impl Rows {
    /// `None` unless the file holds only vertices, in binary rows of one size.
    pub fn open(file: &dyn Ranges) -> Result<Option<Self>, ErrorKind> {
        let header = Header::parse(&file.bytes_in(0..MAX_HEADER_BYTES)?)?;
        let Some((vertex, others)) = header.elements.split_first() else {
            return Ok(None);
        };
        let is_plain = !header.is_ascii()
            && is_vertex(&vertex.name)
            && vertex.least_row_size() > 0
            && vertex.properties.iter().all(|it| it.length.is_none())
            && others.iter().all(|other| other.count == 0);
        Ok(is_plain.then_some(Self(header)))
    }

    pub fn check_size(&self, file: &dyn Ranges) -> Result<(), ErrorKind> {
        self.0.check_counts(file.size())
    }

    pub fn count(&self) -> usize {
        self.0.elements[0].count
    }

    pub fn row_bytes(&self) -> usize {
        self.0.elements[0].least_row_size()
    }

    /// These ranges of rows, end to end.
    pub fn read(
        &self,
        file: &dyn Ranges,
        ranges: impl IntoIterator<Item = Range<usize>>,
        progress: &Progress,
    ) -> Result<Dataset, ErrorKind> {
        let place = |row: usize| self.0.end + row * self.row_bytes();
        let mut bytes = Vec::new();
        for rows in ranges {
            bytes.extend_from_slice(&file.bytes_in(place(rows.start)..place(rows.end))?);
        }
        let rows = bytes.len() / self.row_bytes();
        let columns = binary::rows(&self.0, &self.0.elements[0], &bytes, rows)?;
        let mut cloud = vertices(columns, progress)?;
        cloud.provenance.comments.clone_from(&self.0.comments);
        Ok(cloud)
    }
}
