//! NumPy's `.npz`: a zip archive of arrays, stored uncompressed, so that writing is a copy and a
//! checksum.

use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;

use bytemuck::Pod;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::keys;
use crate::data::{Graph, Matrix, Progress, Values, parallel};
use crate::io::ErrorKind;
use crate::io::formats::npy::SIGNATURE;
use crate::io::write::edges::sources_of;
use crate::{with_numbers, with_rows};

/// Bytes that stay in the cache from their copy to their checksum.
const PIECE: usize = 1 << 19;

fn item_size<T>(_: &[T]) -> usize {
    size_of::<T>()
}

#[doc(hidden)]
pub struct Npz<W: Write + Seek> {
    archive: ZipWriter<Fused<W>>,
    progress: Progress,
}

impl<W: Write + Seek> Npz<W> {
    pub fn new(file: W, progress: &Progress) -> Self {
        Self {
            archive: ZipWriter::new(Fused {
                file,
                position: 0,
                has_failed: false,
            }),
            progress: progress.clone(),
        }
    }

    /// Starts a member of any content, which follows through [`Self::extend`].
    pub fn start(&mut self, file_name: &str) -> Result<(), ErrorKind> {
        // Zip64 throughout, as NumPy writes it, so that no array is too large.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .large_file(true);
        Ok(self
            .archive
            .start_file(file_name, options)
            .map_err(std::io::Error::from)?)
    }

    /// Starts an array of a type such as `i4`. Its values follow through [`Self::extend`], row by
    /// row.
    pub fn begin(&mut self, name: &str, dtype: &str, shape: &[u64]) -> Result<(), ErrorKind> {
        self.start(&format!("{name}.npy"))?;
        let order = if cfg!(target_endian = "big") {
            '>'
        } else {
            '<'
        };
        let shape: String = shape.iter().map(|extent| format!("{extent},")).collect();
        let header =
            format!("{{'descr': '{order}{dtype}', 'fortran_order': False, 'shape': ({shape})}}");
        // The values start at a multiple of 64 bytes, after the signature, version, length, header
        // and a line break.
        let before = SIGNATURE.len() + 4;
        let length = (before + header.len() + 1).next_multiple_of(64) - before;
        self.extend(&[SIGNATURE, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
        self.extend(format!("{header:0$}\n", length - 1).as_bytes())
    }

    pub fn extend<T: Pod>(&mut self, values: &[T]) -> Result<(), ErrorKind> {
        bytemuck::cast_slice::<T, u8>(values)
            .chunks(PIECE)
            .try_for_each(|piece| {
                self.progress.check()?;
                Ok(self.archive.write_all(piece)?)
            })
    }

    /// Like [`Self::extend`], for values that are made on the way, in parallel. `make` gives those of
    /// a range of `count` items, each of which has about `values`.
    pub fn extend_with<T: Pod + Send>(
        &mut self,
        count: usize,
        values: usize,
        make: impl Fn(Range<usize>) -> Vec<T> + Sync,
    ) -> Result<(), ErrorKind> {
        let block = PIECE.div_ceil(size_of::<T>() * values.max(1));
        let blocks = parallel::blocks(count, block);
        parallel::stream(blocks, |items| Ok(make(items)), |made| self.extend(&made))
    }

    /// Where the current array's bytes go.
    pub fn raw(&mut self) -> &mut impl Write {
        &mut self.archive
    }

    pub fn matrix(&mut self, name: &str, matrix: &Matrix, shape: &[u64]) -> Result<(), ErrorKind> {
        self.begin(
            name,
            if matches!(matrix, Matrix::F32(_)) {
                "f4"
            } else {
                "f8"
            },
            shape,
        )?;
        with_rows!(matrix, rows => self.extend(rows.values()))
    }

    /// A column of numbers or of text, in its own type.
    pub fn values(&mut self, name: &str, values: &Values) -> Result<(), ErrorKind> {
        let (bytes, size): (&[u8], _) = with_numbers!(values,
            numbers => (bytemuck::cast_slice(numbers), item_size(numbers)),
            Values::Text(texts) => return self.texts(name, texts),
            Values::List(_) => return Err(ErrorKind::invalid(format!("{name} has lists inside lists"))),
        );
        self.begin(
            name,
            &format!("{}{size}", &values.type_name()[..1]),
            &[values.len() as u64],
        )?;
        self.extend(bytes)
    }

    pub fn texts(&mut self, name: &str, texts: &[String]) -> Result<(), ErrorKind> {
        let widest = |texts: &[String]| texts.iter().map(|text| text.chars().count()).max();
        let widths = parallel::map(texts.chunks(parallel::BLOCK), widest);
        let width = widths.into_iter().flatten().fold(1, usize::max);
        self.begin(name, &format!("U{width}"), &[texts.len() as u64])?;
        self.extend_with(texts.len(), width, |rows| {
            let mut padded = vec![0u32; rows.len() * width];
            for (slots, text) in padded.chunks_mut(width).zip(&texts[rows]) {
                for (slot, character) in slots.iter_mut().zip(text.chars()) {
                    *slot = character.into();
                }
            }
            padded
        })
    }

    /// Nodes without `names` go by their index.
    pub fn node_names(&mut self, names: Option<&[String]>, count: usize) -> Result<(), ErrorKind> {
        match names {
            Some(names) => self.texts(keys::NAMES, names),
            None => self.texts(
                keys::NAMES,
                &parallel::collect(count, |node| node.to_string()),
            ),
        }
    }

    /// Every arc, source over target, so that an undirected edge stands both ways.
    pub fn edge_index(&mut self, graph: &Graph) -> Result<(), ErrorKind> {
        let targets = graph.targets();
        self.begin(keys::EDGES, "i8", &[2, targets.len() as u64])?;
        self.extend_with(targets.len(), 1, |arcs| {
            sources_of(graph, arcs).map(i64::from).collect()
        })?;
        self.extend_with(targets.len(), 1, |arcs| {
            targets[arcs].iter().copied().map(i64::from).collect()
        })
    }

    pub fn finish(self) -> Result<W, ErrorKind> {
        Ok(self.archive.finish().map_err(std::io::Error::from)?.file)
    }
}

/// Reports its first failure and swallows the rest. A dropped archive tries to finish itself, and
/// would print a complaint about a disk that has already been reported full.
struct Fused<W> {
    file: W,
    position: u64,
    has_failed: bool,
}

impl<W: Write> Write for Fused<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if !self.has_failed {
            self.file
                .write_all(bytes)
                .inspect_err(|_| self.has_failed = true)?;
        }
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        if self.has_failed {
            Ok(())
        } else {
            self.file.flush().inspect_err(|_| self.has_failed = true)
        }
    }
}

impl<W: Seek> Seek for Fused<W> {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.position = match to {
            _ if !self.has_failed => self.file.seek(to).inspect_err(|_| self.has_failed = true)?,
            SeekFrom::Start(position) => position,
            _ => self.position,
        };
        Ok(self.position)
    }
}
