//! The rows of a binary PLY file, encoded in parallel.

use std::io::Write;
use std::ops::Range;

use crate::data::{Graph, Progress};
use crate::io::ErrorKind;
use crate::io::shared::binary::{Packed, Scalar, copy_strided};
use crate::io::write::edges::edges_among;
use crate::io::write::text::write_blocks;

pub struct Element<'a> {
    pub name: &'a str,
    pub len: usize,
    pub properties: Vec<Property<'a>>,
}

pub struct Property<'a> {
    pub name: String,
    pub numbers: Packed<'a>,
    /// The type in the file, which holds every one of the numbers.
    pub scalar: Scalar,
    /// For a list: where each row starts, and the type of its length.
    pub list: Option<(&'a [usize], Scalar)>,
}

impl Element<'_> {
    /// What [`write_edges`] writes, for the header. Its properties hold no numbers.
    pub fn of_edges(graph: &Graph) -> Self {
        let ends = [("vertex1", Scalar::I32), ("vertex2", Scalar::I32)];
        let weight = graph.weights().map(|_| ("weight", Scalar::F64));
        let declared = |(name, scalar): (&str, Scalar)| {
            Property::plain(name.to_owned(), Packed::dense(&[], scalar, false))
        };
        Self {
            name: "edge",
            len: graph.edge_count(),
            properties: ends.into_iter().chain(weight).map(declared).collect(),
        }
    }

    /// From the row `first` on.
    pub fn write_rows(
        &self,
        file: &mut impl Write,
        first: usize,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        let is_verbatim = self.properties.iter().all(Property::is_verbatim);
        write_blocks(
            file,
            self.len - first,
            self.properties.len(),
            progress,
            |rows| {
                let rows = first + rows.start..first + rows.end;
                if is_verbatim {
                    self.copy_columns(rows)
                } else {
                    self.encode_rows(rows)
                }
            },
        )
    }

    fn copy_columns(&self, rows: Range<usize>) -> Vec<u8> {
        let sizes = self
            .properties
            .iter()
            .map(|property| property.scalar.size());
        let row_bytes: usize = sizes.sum();
        let mut bytes = vec![0; rows.len() * row_bytes];
        let mut offset = 0;
        for Property { numbers, .. } in &self.properties {
            let size = numbers.scalar.size();
            let column = &numbers.bytes[rows.start * numbers.stride..];
            copy_strided(
                column,
                numbers.stride,
                &mut bytes[offset..],
                row_bytes,
                size,
            );
            offset += size;
        }
        bytes
    }

    fn encode_rows(&self, rows: Range<usize>) -> Vec<u8> {
        let mut bytes = Vec::new();
        for row in rows {
            for property in &self.properties {
                property.encode(row, &mut bytes);
            }
        }
        bytes
    }
}

/// Straight from the graph, with no table between. Progress counts arcs.
pub fn write_edges(
    file: &mut impl Write,
    graph: &Graph,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    write_blocks(file, graph.targets().len(), 1, progress, |arcs| {
        let mut bytes = Vec::new();
        for (_, edge) in edges_among(graph, arcs) {
            bytes.extend(edge.source.to_le_bytes());
            bytes.extend(edge.target.to_le_bytes());
            if graph.weights().is_some() {
                bytes.extend(edge.weight.to_le_bytes());
            }
        }
        bytes
    })
}

impl<'a> Property<'a> {
    pub fn plain(name: String, numbers: Packed<'a>) -> Self {
        Self {
            name,
            numbers,
            scalar: numbers.scalar,
            list: None,
        }
    }

    /// Whether each row has a number of its own, in the bytes that the file needs.
    fn is_verbatim(&self) -> bool {
        let numbers = &self.numbers;
        let is_converted = self.scalar != numbers.scalar || numbers.big_endian;
        self.list.is_none() && !is_converted && numbers.stride > 0
    }

    #[inline]
    fn encode(&self, row: usize, bytes: &mut Vec<u8>) {
        let mut word = [0; 8];
        let items = self
            .list
            .map_or(row..row + 1, |(offsets, _)| offsets[row]..offsets[row + 1]);
        if let Some((_, length)) = self.list {
            length.write(items.len() as f64, &mut word);
            bytes.extend_from_slice(&word[..length.size()]);
        }
        let size = self.scalar.size();
        for item in items {
            if self.scalar == self.numbers.scalar {
                // The bits themselves, so that even a colour packed into a NaN survives.
                bytes.extend_from_slice(&self.numbers.bytes[item * self.numbers.stride..][..size]);
                if self.numbers.big_endian {
                    bytes.rchunks_mut(size).take(1).for_each(<[u8]>::reverse);
                }
            } else {
                self.scalar.write(self.numbers.get(item), &mut word);
                bytes.extend_from_slice(&word[..size]);
            }
        }
    }
}
