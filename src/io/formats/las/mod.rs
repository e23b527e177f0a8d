//! LAS, and its compressed forms LAZ and COPC.
//!
//! A file is a `header` with its records around fixed-size `records`, which may be `compressed`. One table of
//! `fields` drives both reading and writing, and covers every bit of a record, so a file that is
//! read and written keeps them all.

mod compressed;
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

pub use merge::{declared_bounds, is_standard_field, merged_header};
pub use write::{write_las, write_laz};

use crate::data::Dataset;
use crate::io::shared::points;
use crate::io::{ErrorKind, Source};

pub const SIGNATURE: &[u8] = b"LASF";

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let (header, metadata) = header::read(source.bytes())?;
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
        let body = &source.bytes()[start..header::points_end(&header, source.bytes().len())];
        let held = body.len() / layout.length;
        if held < count {
            return Err(ErrorKind::invalid(format!(
                "the file is cut short: it holds {held} of its {count} points"
            )));
        }
        if held > count && !header::is_compressed(&header) {
            let surplus = body.len() - count * layout.length;
            source.progress.note(format!(
                "Ignored {surplus} bytes after the last point that the header declares."
            ));
        }
        vec![&body[..count * layout.length]]
    };
    let mut cloud = records::decode(&runs, &layout, &grid, source.progress)?;
    cloud.provenance.las = Some(Arc::new(metadata));
    Ok(cloud)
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
