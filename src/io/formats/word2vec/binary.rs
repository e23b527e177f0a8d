//! word2vec's binary form: the line of counts, and then for each row a name, a space and
//! little-endian 32-bit floats. The original tool puts a line break after each row, and gensim does
//! not.

use super::{Shape, Vectors, decoded_name};
use crate::data::{Dataset, Matrix, Remedy, memory, parallel};
use crate::io::error::counted;
use crate::io::shared::points;
use crate::io::{ErrorKind, Place, Source};

/// The original tool cuts long names at a count of bytes, perhaps within a character.
const SHORTEST_CUT_NAME: usize = 50;

/// The counts of rows and dimensions, and all that follows them.
fn header(bytes: &[u8]) -> Option<(usize, usize, &[u8])> {
    let (line, body) = bytes.split_at(bytes.iter().take(64).position(|&byte| byte == b'\n')? + 1);
    let Shape { rows, dim, .. } = Shape::of(str::from_utf8(line).ok()?)?;
    Some((rows?, dim, body)).filter(|_| dim > 0)
}

fn first_row_is_text(dim: usize, body: &[u8]) -> bool {
    let line = &body[..memchr::memchr(b'\n', body).unwrap_or(body.len())];
    Vectors::default()
        .push(String::from_utf8_lossy(line).trim_ascii(), dim)
        .is_ok()
}

/// Whether the counts are followed by something other than text.
pub fn is_evident(source: &Source) -> bool {
    header(source.bytes())
        .is_some_and(|(_, dim, body)| source.is_binary() && !first_row_is_text(dim, body))
}

pub fn has_text_rows(source: &Source) -> bool {
    header(source.bytes()).is_some_and(|(_, dim, body)| first_row_is_text(dim, body))
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let (rows, dim, mut rest) = header(source.bytes())
        .ok_or_else(|| Place::Line(1).error("the counts of rows and dimensions belong here"))?;
    if first_row_is_text(dim, rest) {
        return Err(ErrorKind::ambiguous(
            Remedy::Format,
            "its vectors are text, which is the format word2vec",
        ));
    }
    points::check_row_count(rows)?;
    let mut names = Vec::new();
    let mut vectors = Vec::new();
    for row in 0..rows {
        let cut_short = || {
            ErrorKind::invalid(format!(
                "the file ends after {row} of {}",
                counted(rows, "row")
            ))
        };
        let space = memchr::memchr(b' ', rest).ok_or_else(cut_short)?;
        let name = rest[..space].trim_ascii_start();
        rest = &rest[space + 1..];
        vectors.push(
            rest.split_off(..dim.saturating_mul(4))
                .ok_or_else(cut_short)?,
        );
        names.push(name_of(name, row, source)?);
        source.progress.advance((space + 4 * dim) as u64)?;
    }
    if !rest.trim_ascii().is_empty() {
        return Err(ErrorKind::invalid(format!(
            "its first line declares {}, but more follows",
            counted(rows, "row")
        )));
    }
    let mut values: Vec<f32> = memory::zeroed(rows * dim);
    let block_rows = parallel::BLOCK.div_ceil(dim);
    parallel::for_each(
        values
            .chunks_mut(block_rows * dim)
            .zip(vectors.chunks(block_rows)),
        |(values, vectors)| {
            for (row, bytes) in values.chunks_mut(dim).zip(vectors) {
                for (value, bytes) in row.iter_mut().zip(bytes.as_chunks().0) {
                    *value = f32::from_le_bytes(*bytes);
                }
            }
        },
    );
    Ok(Dataset {
        features: Some(Matrix::new(values, dim).into()),
        names: Some(names.into()),
        ..Dataset::default()
    })
}

fn name_of(bytes: &[u8], row: usize, source: &Source) -> Result<String, ErrorKind> {
    let encoding = source.encoding();
    match encoding.decode(bytes) {
        Ok(name) => Ok(decoded_name(&name)),
        Err(_) if bytes.len() >= SHORTEST_CUT_NAME => Ok(encoding.decode_lossy(bytes).into_owned()),
        Err(_) => Err(ErrorKind::ambiguous(
            Remedy::Encoding,
            format!("the name of row {row} is not {} text", encoding.name()),
        )),
    }
}
