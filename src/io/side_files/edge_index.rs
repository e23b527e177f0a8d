//! A list of edges just as its file has it. The graph readers merge repeats and sort, which an
//! audit must not.

use std::path::Path;

use crate::data::{Progress, parallel};
use crate::io::error::counted;
use crate::io::formats::npy::{Array, SIGNATURE};
use crate::io::formats::npz::{archive, keys};
use crate::io::shared::source::content_extension;
use crate::io::shared::{edges, words};
use crate::io::table::{Field, TextTable};
use crate::io::{Encoding, Error, ErrorKind, Place, ReadOptions, Source};

/// Whether a file of points can also have a list of edges for [`read_edge_index`].
#[doc(hidden)]
pub fn may_hold_edge_index(path: &Path) -> bool {
    content_extension(path).is_some_and(|extension| extension == "npz")
}

/// Reads edges among `rows` points: 2 × E or E × 2, as NPY, as the `edge_index` or only array of an
/// NPZ, or as text.
#[doc(hidden)]
pub fn read_edge_index(
    path: &Path,
    rows: usize,
    encoding: Option<Encoding>,
    progress: &Progress,
) -> Result<Vec<[u32; 2]>, Error> {
    let read = |source: Source| match source.bytes() {
        bytes if bytes.starts_with(SIGNATURE) => from_array(Array::parse(bytes)?, rows),
        bytes if bytes.starts_with(b"PK\x03\x04") => {
            let members = archive::unpack(&source)?;
            let named = members
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(keys::EDGES));
            let member = named.or(members.first().filter(|_| members.len() == 1));
            from_array(
                Array::parse(
                    &member
                        .ok_or_else(|| ErrorKind::invalid("it has no array called edge_index"))?
                        .1,
                )?,
                rows,
            )
        }
        _ => from_text(&source.text()?, rows, &source),
    };
    Source::open(path, &ReadOptions::of_side_file(encoding), progress)
        .and_then(read)
        .map_err(|error| error.in_file(path))
}

fn from_array(mut array: Array, rows: usize) -> Result<Vec<[u32; 2]>, ErrorKind> {
    match array.shape[..] {
        [2, _] => array.transpose(),
        [_, 2] => {}
        _ => {
            return Err(ErrorKind::invalid(format!(
                "its shape is {:?}, and not 2 × E",
                array.shape
            )));
        }
    }
    let columns = array.columns("")?;
    let ends: Vec<_> = columns
        .into_iter()
        .map(|ends| ends.into_values(&Progress::default()))
        .collect::<Result<_, _>>()?;
    match &ends[..] {
        [a, b] if a.is_numeric() => checked(a.len(), |edge| [a.number(edge), b.number(edge)], rows),
        _ => Err(ErrorKind::invalid("its values are not indices")),
    }
}

/// A table with a row for each edge, or the two long lines that `numpy.savetxt` writes.
fn from_text(text: &str, rows: usize, source: &Source) -> Result<Vec<[u32; 2]>, ErrorKind> {
    if let Some([firsts, seconds]) = two_rows(text) {
        return checked(firsts.len(), |edge| [firsts[edge], seconds[edge]], rows);
    }
    let table = TextTable::new(text, |header| named_ends(header).is_some(), source);
    let named = table.header.as_deref().and_then(named_ends);
    let first = usize::from(table.is_index(0));
    let blocks = table.fold(source.progress, |listed: &mut Vec<[f64; 2]>, fields| {
        if named.is_none() && fields.len() != first + 2 {
            let found = counted(fields.len(), "value");
            return Err(format!(
                "this row has {found}, and an edge is two. Among more columns, name them source and target"
            ));
        }
        let end = |column: usize| table.decimal.parse(fields.get(column).map_or("", |field| field));
        let [a, b] = named.unwrap_or([first, first + 1]);
        listed.push([end(a)?, end(b)?]);
        Ok(())
    })?;
    let listed = blocks.concat();
    checked(listed.len(), |edge| listed[edge], rows)
}

/// The columns of the sources and targets. In the lists that `knn` writes, those are the neighbours
/// and the queries.
fn named_ends(header: &[Field]) -> Option<[usize; 2]> {
    let find = |name: &str| {
        header
            .iter()
            .position(|title| title.eq_ignore_ascii_case(name))
    };
    edges::named_ends(header).or_else(|| Some([find("neighbour")?, find("query")?]))
}

/// Such lines can be far longer than a table's.
fn two_rows(text: &str) -> Option<[Vec<f64>; 2]> {
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: [&str; 2] = Vec::from_iter(lines.take(3)).try_into().ok()?;
    let [a, b] = lines.map(|line| {
        let fields = line
            .split([',', ';', ' ', '\t'])
            .filter(|field| !field.is_empty());
        fields
            .map(|field| words::number(field).ok())
            .collect::<Option<Vec<_>>>()
    });
    Some([a?, b?]).filter(|[a, b]| a.len() == b.len() && a.len() != 2)
}

fn checked(
    count: usize,
    ends: impl Fn(usize) -> [f64; 2] + Sync,
    rows: usize,
) -> Result<Vec<[u32; 2]>, ErrorKind> {
    let stray = |edge| {
        ends(edge)
            .into_iter()
            .find(|&end| !(end.fract() == 0.0 && (0.0..rows as f64).contains(&end)))
    };
    match parallel::position(count, |edge| stray(edge).is_some())
        .and_then(|row| Some((row, stray(row)?)))
    {
        Some((row, end)) => Err(Place::Row {
            table: "edge".to_owned(),
            row,
        }
        .error(format!(
            "it names point {end}, but there are {rows}, counted from 0"
        ))),
        None => Ok(parallel::collect(count, |edge| {
            ends(edge).map(|end| end as u32)
        })),
    }
}
