//! LAZ: chunks of records, each compressed on its own, and so each a task.
//!
//! The `laz` crate allocates whatever a file asks for, so every size is held against the file
//! before it gets there, and a chunk's output grows only as its points really arrive.

use std::io::Cursor;
use std::ops::Range;

use laz::laszip::ChunkTable;
use laz::record::{
    LayeredPointRecordCompressor, LayeredPointRecordDecompressor, RecordCompressor,
    RecordDecompressor, SequentialPointRecordCompressor, SequentialPointRecordDecompressor,
};
use laz::{DecompressionSelection, LazVlr};

use super::guard::{self, Shallow};
use super::{bytes_at, header, invalid};
use crate::data::{LasHeader, Progress, parallel};
use crate::io::shared::contain::contain;
use crate::io::shared::ranges::Ranges;
use crate::io::{ErrorKind, Source};

/// Each byte of a record gets statistical models of up to 10 kB.
const LONGEST_RECORD: usize = 1 << 12;
const BATCH_BYTES: usize = 1 << 18;
/// The first LASzip wrote one stream, with no chunks and no table.
const UNCHUNKED: [u8; 2] = [1, 0];

/// More than an entry in the table of chunks can take.
const ENTRY_BYTES: usize = 32;

/// A run of records that can be read by itself.
pub struct Chunk {
    pub bytes: Range<usize>,
    pub rows: usize,
}

/// The fields that must come out right. The newer point formats can skip the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    All,
    /// With the flag that withholds a point.
    Positions,
}

pub struct Decoder {
    vlr: LazVlr,
    /// Of a record.
    length: usize,
    is_unchunked: bool,
}

/// The records, in runs.
pub fn decompress(
    source: &Source,
    metadata: &LasHeader,
    start: usize,
    count: usize,
    length: usize,
) -> Result<Vec<Vec<u8>>, ErrorKind> {
    let decoder = Decoder::new(metadata, length)?;
    let chunks = decoder.chunks(&source.bytes(), start, count)?;
    source.progress.begin("Decompressing", count as u64);
    parallel::try_map(chunks.into_iter().enumerate(), |(index, chunk)| {
        let bytes = &source.bytes()[chunk.bytes];
        decoder.decode(index, bytes, chunk.rows, Wanted::All, source.progress)
    })
}

impl Decoder {
    pub fn new(metadata: &LasHeader, length: usize) -> Result<Self, ErrorKind> {
        let settings = header::find(metadata, header::LASZIP);
        let settings = settings.ok_or_else(|| {
            invalid("the points are compressed, but the LASzip record is missing")
        })?;
        let vlr = LazVlr::from_buffer(settings)
            .map_err(|error| invalid(format!("the LASzip record is corrupt: {error}")))?;
        let sizes = vlr.items().iter().map(|item| usize::from(item.size()));
        if sizes.sum::<usize>() != length || vlr.items().len() > 5 {
            return Err(invalid(format!(
                "the LASzip record does not describe points of {length} bytes"
            )));
        }
        check_length(length)?;
        Ok(Self {
            vlr,
            length,
            is_unchunked: settings.starts_with(&UNCHUNKED),
        })
    }

    /// Of `count` points from the byte `start` on.
    pub fn chunks(
        &self,
        file: &dyn Ranges,
        start: usize,
        count: usize,
    ) -> Result<Vec<Chunk>, ErrorKind> {
        if self.is_unchunked {
            let bytes = start..file.size();
            return Ok(vec![Chunk { bytes, rows: count }]);
        }
        contain("the table of chunks", || {
            chunks(file, &self.vlr, start, count, self.length)
        })
    }

    /// The first `count` records of the chunk with this number.
    pub fn decode(
        &self,
        index: usize,
        bytes: &[u8],
        count: usize,
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<Vec<u8>, ErrorKind> {
        let Self { vlr, length, .. } = self;
        let what = format!("compressed chunk {index}");
        let corrupt = || invalid(format!("{what} is cut short or corrupt"));
        let times = if is_layered(vlr) {
            guard::check_layers(bytes, *length, vlr).ok_or_else(corrupt)?
        } else {
            &[]
        };
        let decode = || {
            contain(&what, || {
                decompress_chunk(bytes, count, *length, vlr, wanted, progress)
            })
        };
        guard::with_room(times, decode)?
            .transpose()?
            .flatten()
            .ok_or_else(corrupt)
    }
}

pub fn check_length(length: usize) -> Result<(), ErrorKind> {
    if length > LONGEST_RECORD {
        return Err(invalid(format!(
            "compressed points of {length} bytes are over the limit of {LONGEST_RECORD}"
        )));
    }
    Ok(())
}

fn chunks(
    file: &dyn Ranges,
    vlr: &LazVlr,
    start: usize,
    count: usize,
    length: usize,
) -> Result<Vec<Chunk>, ErrorKind> {
    let address = |at: usize| {
        let bytes = file.bytes_in(at..at + 8).ok()?;
        usize::try_from(i64::from_le_bytes(bytes_at(&bytes, 0)?))
            .ok()
            .filter(|&table| table >= start + 8)
    };
    // A writer that could not seek puts the address at the very end.
    let table = address(start)
        .or_else(|| address(file.size() - 8))
        .filter(|&table| table <= file.size() - 8);
    let table =
        table.ok_or_else(|| invalid("the file is cut short: its table of chunks is missing"))?;
    let corrupt = || invalid("the table of chunks is cut short or corrupt");
    let mut body = start + 8..table;
    // A chunk starts with one plain record, though the last may be empty.
    let listed = bytes_at(&file.bytes_in(table..table + 8)?, 4)
        .map(|listed| u32::from_le_bytes(listed) as usize)
        .filter(|&listed| listed <= body.len() / length + 1)
        .ok_or_else(corrupt)?;
    let entries = file.bytes_in(table..table + (listed + 2) * ENTRY_BYTES)?;
    let varies = vlr.uses_variable_size_chunks();
    let mut chunks = Vec::new();
    let mut left = count;
    for entry in &ChunkTable::read(&mut Cursor::new(&*entries), varies).map_err(|_| corrupt())? {
        let points = left.min(if varies {
            entry.point_count as usize
        } else {
            vlr.chunk_size() as usize
        });
        if entry.byte_count > body.len() as u64 {
            return Err(corrupt());
        }
        let bytes = body.start..body.start + entry.byte_count as usize;
        body.start = bytes.end;
        chunks.extend((points > 0).then_some(Chunk {
            bytes,
            rows: points,
        }));
        left -= points;
    }
    if left > 0 {
        return Err(invalid(format!(
            "its chunks hold {} of its {count} points",
            count - left
        )));
    }
    Ok(chunks)
}

fn is_layered(vlr: &LazVlr) -> bool {
    vlr.items().first().is_some_and(|item| item.version() >= 3)
}

fn decompress_chunk(
    chunk: &[u8],
    count: usize,
    length: usize,
    vlr: &LazVlr,
    wanted: Wanted,
    progress: &Progress,
) -> Result<Option<Vec<u8>>, ErrorKind> {
    let mut decoder: Box<dyn RecordDecompressor<_>> = if is_layered(vlr) {
        Box::new(LayeredPointRecordDecompressor::new(Shallow::new(chunk)))
    } else {
        Box::new(SequentialPointRecordDecompressor::new(Shallow::new(chunk)))
    };
    decoder.set_fields_from(vlr.items()).map_err(invalid)?;
    if wanted == Wanted::Positions {
        let layers = DecompressionSelection::Z | DecompressionSelection::FLAGS;
        decoder.set_selection(DecompressionSelection(layers));
    }
    if decoder.record_size() != length {
        return Ok(None);
    }
    let mut records = Vec::new();
    for batch in parallel::blocks(count, BATCH_BYTES / length) {
        records.resize(batch.end * length, 0);
        if decoder
            .decompress_many(&mut records[batch.start * length..])
            .is_err()
        {
            return Ok(None);
        }
        progress.advance(batch.len() as u64)?;
    }
    records.shrink_to_fit();
    Ok(Some(records))
}

pub fn compress_chunk(records: &[u8], vlr: &LazVlr) -> Result<Vec<u8>, ErrorKind> {
    let mut encoder: Box<dyn RecordCompressor<_>> = if is_layered(vlr) {
        Box::new(LayeredPointRecordCompressor::new(Vec::new()))
    } else {
        Box::new(SequentialPointRecordCompressor::new(Vec::new()))
    };
    encoder.set_fields_from(vlr.items()).map_err(invalid)?;
    encoder.compress_many(records)?;
    encoder.done()?;
    Ok(encoder.box_into_inner())
}
