//! LAS, and its compressed forms LAZ and COPC.
//!
//! A file is a `header` with its records around fixed-size `records`, which may be `compressed`. One table of
//! `fields` drives both reading and writing, and covers every bit of a record, so a file that is
//! read and written keeps them all.

mod chunked;
mod compressed;
mod copc;
mod crs;
mod fields;
mod grid;
mod guard;
mod header;
mod merge;
mod placement;
mod records;
mod standard;
mod write;

use std::sync::Arc;

pub use chunked::{Chunks, Declared, Steps};
use las::raw::Header;
pub use merge::{declared_bounds, is_standard_field, merged_header, refine_scan_angle};
pub use write::{Writer, write_las, write_laz};

use crate::data::{Dataset, Progress};
use crate::io::shared::points;
use crate::io::{ErrorKind, Source};

pub const SIGNATURE: &[u8] = b"LASF";

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let (header, metadata) = header::read(&source.bytes())?;
    let mut layout = fields::Layout::of(&header, &metadata)?;
    if source.options.edition.is_first() {
        layout
            .fields
            .iter_mut()
            .for_each(|field| field.no_data = None);
    }
    let grid = grid::Grid::of(&header)?;
    let count = header::point_count(&header);
    points::check_row_count(count)?;

    let start = header.offset_to_point_data as usize;
    let unpacked;
    let runs = if count > 0 && header::is_compressed(&header) {
        unpacked = compressed::decompress(source, &metadata, start, count, layout.length)?;
        unpacked.iter().map(Vec::as_slice).collect()
    } else {
        check_body(&header, source.bytes().len(), source.progress)?;
        vec![&source.bytes()[start..][..count * layout.length]]
    };
    let mut cloud = records::decode(&runs, &layout, &grid, source.progress)?;
    cloud.provenance.las = Some(Arc::new(metadata));
    Ok(cloud)
}

/// Holds the size of a file whose records are not compressed against its count of them.
fn check_body(header: &Header, file_size: usize, progress: &Progress) -> Result<(), ErrorKind> {
    let size = header::points_end(header, file_size) - header.offset_to_point_data as usize;
    let length = usize::from(header.point_data_record_length);
    let (held, count) = (size / length, header::point_count(header));
    if held < count {
        return Err(ErrorKind::invalid(format!(
            "the file is cut short: it holds {held} of its {count} points"
        )));
    }
    if held > count && !header::is_compressed(header) {
        let surplus = size - count * length;
        progress.note(format!(
            "Ignored {surplus} bytes after the last point that the header declares."
        ));
    }
    Ok(())
}

/// The value whose little-endian bytes start at `at`, if they are all there.
fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// The text of a fixed-size field that is padded with NULs.
fn text_of(field: &[u8]) -> String {
    String::from_utf8_lossy(&field[..memchr::memchr(0, field).unwrap_or(field.len())]).into_owned()
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

fn invalid(cause: impl std::fmt::Display) -> ErrorKind {
    ErrorKind::invalid(cause.to_string())
}
