//! LAZ: chunks of records, each compressed on its own, and so each a task.
//!
//! The `laz` crate allocates whatever a file asks for, so every size is held against the file
//! before it gets there, and a chunk's output grows only as its points really arrive.

use std::io::Cursor;

use laz::LazVlr;
use laz::laszip::ChunkTable;
use laz::record::{
    LayeredPointRecordCompressor, LayeredPointRecordDecompressor, RecordCompressor,
    RecordDecompressor, SequentialPointRecordCompressor, SequentialPointRecordDecompressor,
};

use super::guard::{self, Shallow};
use super::{bytes_at, header, invalid};
use crate::data::{LasHeader, Progress, parallel};
use crate::io::shared::contain::contain;
use crate::io::{ErrorKind, Source};

/// Each byte of a record gets statistical models of up to 10 kB.
const LONGEST_RECORD: usize = 1 << 12;
const BATCH_BYTES: usize = 1 << 18;
/// The first LASzip wrote one stream, with no chunks and no table.
const UNCHUNKED: [u8; 2] = [1, 0];

/// The records, in runs.
pub fn decompress(
    source: &Source,
    metadata: &LasHeader,
    start: usize,
    count: usize,
    length: usize,
) -> Result<Vec<Vec<u8>>, ErrorKind> {
    let settings = header::find(metadata, header::LASZIP);
    let settings = settings
        .ok_or_else(|| invalid("the points are compressed, but the LASzip record is missing"))?;
    let vlr = LazVlr::from_buffer(settings)
        .map_err(|error| invalid(format!("the LASzip record is corrupt: {error}")))?;
    if vlr
        .items()
        .iter()
        .map(|item| usize::from(item.size()))
        .sum::<usize>()
        != length
        || vlr.items().len() > 5
    {
        return Err(invalid(format!(
            "the LASzip record does not describe points of {length} bytes"
        )));
    }
    check_length(length)?;
    let chunks = if settings.starts_with(&UNCHUNKED) {
        vec![(&source.bytes()[start..], count)]
    } else {
        contain("the table of chunks", || {
            chunks(source.bytes(), &vlr, start, count, length)
        })?
    };
    source.progress.begin("Decompressing", count as u64);
    parallel::try_map(chunks.into_iter().enumerate(), |(index, (bytes, count))| {
        let what = format!("compressed chunk {index}");
        let corrupt = || invalid(format!("{what} is cut short or corrupt"));
        let times = if is_layered(&vlr) {
            guard::check_layers(bytes, length, &vlr).ok_or_else(corrupt)?
        } else {
            &[]
        };
        let decode = || {
            contain(&what, || {
                decompress_chunk(bytes, count, length, &vlr, source.progress)
            })
        };
        guard::with_room(times, decode)?
            .transpose()?
            .flatten()
            .ok_or_else(corrupt)
    })
}

pub fn check_length(length: usize) -> Result<(), ErrorKind> {
    if length > LONGEST_RECORD {
        return Err(invalid(format!(
            "compressed points of {length} bytes are over the limit of {LONGEST_RECORD}"
        )));
    }
    Ok(())
}

/// Each chunk's bytes, and the number of points in them.
fn chunks<'a>(
    bytes: &'a [u8],
    vlr: &LazVlr,
    start: usize,
    count: usize,
    length: usize,
) -> Result<Vec<(&'a [u8], usize)>, ErrorKind> {
    let address = |at| {
        usize::try_from(i64::from_le_bytes(bytes_at(bytes, at)?))
            .ok()
            .filter(|&table| table >= start + 8)
    };
    // A writer that could not seek puts the address at the very end.
    let table = address(start)
        .or_else(|| address(bytes.len() - 8))
        .filter(|&table| table <= bytes.len() - 8);
    let table =
        table.ok_or_else(|| invalid("the file is cut short: its table of chunks is missing"))?;
    let corrupt = || invalid("the table of chunks is cut short or corrupt");
    let mut body = &bytes[start + 8..table];
    // A chunk starts with one plain record, though the last may be empty.
    if bytes_at(bytes, table + 4)
        .is_none_or(|listed| u32::from_le_bytes(listed) as usize > body.len() / length + 1)
    {
        return Err(corrupt());
    }
    let varies = vlr.uses_variable_size_chunks();
    let mut chunks = Vec::new();
    let mut left = count;
    for entry in
        &ChunkTable::read(&mut Cursor::new(&bytes[table..]), varies).map_err(|_| corrupt())?
    {
        let points = left.min(if varies {
            entry.point_count as usize
        } else {
            vlr.chunk_size() as usize
        });
        let chunk = body
            .split_off(..entry.byte_count as usize)
            .ok_or_else(corrupt)?;
        chunks.extend((points > 0).then_some((chunk, points)));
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
    progress: &Progress,
) -> Result<Option<Vec<u8>>, ErrorKind> {
    let mut decoder: Box<dyn RecordDecompressor<_>> = if is_layered(vlr) {
        Box::new(LayeredPointRecordDecompressor::new(Shallow::new(chunk)))
    } else {
        Box::new(SequentialPointRecordDecompressor::new(Shallow::new(chunk)))
    };
    decoder.set_fields_from(vlr.items()).map_err(invalid)?;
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
