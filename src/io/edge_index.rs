//! A list of edges just as its file has it. The graph readers merge repeats and sort, which an audit must not.

use std::path::Path;

use super::error::quoted;
use super::npy::{Array, SIGNATURE};
use super::npz::{archive, keys};
use super::{Error, Fault, Place, ReadOptions, Source, words};
use crate::data::{Progress, parallel};

/// Whether a file of points can also have a list of edges for [`read_edge_index`].
pub fn may_hold_edge_index(path: &Path) -> bool {
    super::source::content_extension(path).is_some_and(|extension| extension == "npz")
}

/// Reads edges among `rows` points: 2 × E or E × 2, as NPY, as the `edge_index` or only array of an NPZ, or as text.
pub fn read_edge_index(path: &Path, rows: usize, progress: &Progress) -> Result<Vec<[u32; 2]>, Error> {
    let read = |source: Source| match source.bytes() {
        bytes if bytes.starts_with(SIGNATURE) => from_array(Array::parse(bytes)?, rows),
        bytes if bytes.starts_with(b"PK\x03\x04") => {
            let members = archive::unpack(&source)?;
            let named = members.iter().find(|(name, _)| name.eq_ignore_ascii_case(keys::EDGES));
            let member = named.or(members.first().filter(|_| members.len() == 1));
            from_array(
                Array::parse(&member.ok_or_else(|| Fault::invalid("it has no array called edge_index"))?.1)?,
                rows,
            )
        }
        _ => from_text(&source.text()?, rows, progress),
    };
    Source::open(path, &ReadOptions::default(), progress).and_then(read).map_err(|fault| fault.in_file(path))
}

fn from_array(mut array: Array, rows: usize) -> Result<Vec<[u32; 2]>, Fault> {
    match array.shape[..] {
        [2, _] => array.transpose(),
        [_, 2] => {}
        _ => return Err(Fault::invalid(format!("its shape is {:?}, and not 2 × E", array.shape))),
    }
    let columns = array.columns("")?;
    let ends: Vec<_> =
        columns.into_iter().map(|ends| ends.into_values(&Progress::default())).collect::<Result<_, _>>()?;
    match &ends[..] {
        [a, b] if a.is_numeric() => checked(a.len(), |edge| [a.number(edge), b.number(edge)], rows),
        _ => Err(Fault::invalid("its values are not indices")),
    }
}

/// A line for each edge under an optional header, or the two long lines that `numpy.savetxt` writes.
fn from_text(text: &str, rows: usize, progress: &Progress) -> Result<Vec<[u32; 2]>, Fault> {
    let (mut numbers, mut width, mut is_first) = (Vec::new(), None, true);
    words::each_line(text, 0..text.len(), progress, |line| {
        let fields = || line.split([',', ';', ' ', '\t']).filter(|field| !field.is_empty());
        if line.starts_with('#') || std::mem::take(&mut is_first) && fields().all(|field| words::number(field).is_err())
        {
            return Ok(());
        }
        if fields().count() != *width.get_or_insert_with(|| fields().count()) {
            return Err(format!("{} has not as many values as the lines before it", quoted(line)));
        }
        fields().try_for_each(|field| words::number(field).map(|number| numbers.push(number)))
    })?;
    match width.unwrap_or(2) {
        2 => checked(numbers.len() / 2, |edge| [numbers[2 * edge], numbers[2 * edge + 1]], rows),
        width if numbers.len() == 2 * width => checked(width, |edge| [numbers[edge], numbers[width + edge]], rows),
        _ => Err(Fault::invalid("edges must be two columns of indices, or two rows")),
    }
}

fn checked(count: usize, ends: impl Fn(usize) -> [f64; 2] + Sync, rows: usize) -> Result<Vec<[u32; 2]>, Fault> {
    let stray = |edge| ends(edge).into_iter().find(|&end| !(end.fract() == 0.0 && (0.0..rows as f64).contains(&end)));
    match parallel::position(count, |edge| stray(edge).is_some()).and_then(|row| Some((row, stray(row)?))) {
        Some((row, end)) => Err(Place::Row { table: "edge".to_owned(), row }
            .fault(format!("it names point {end}, but there are {rows}, counted from 0"))),
        None => Ok(parallel::collect(count, |edge| ends(edge).map(|end| end as u32))),
    }
}
