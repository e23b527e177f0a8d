//! Which row of the second file goes with each row of the first.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use crate::cli::{Error, Result};
use crate::compute::distance::{Unpaired, pair_by_name};
use crate::data::{Attribute, Dataset, Values};
use crate::io;

type File<'a> = (&'a Dataset, &'a Path);

const BY_POSITION: &str = "--by-position pairs them in order";

/// For each row of the first file, the row of the second that has its name, unless that is the same
/// row.
pub fn partners((first, path_a): File, (second, path_b): File) -> Result<Option<Vec<u32>>> {
    let names = [first, second].map(row_names);
    let (a, b) = match (&names[0], &names[1]) {
        (Some(a), Some(b)) if a == b => return Ok(None),
        (Some(a), Some(b)) => (a, b),
        (Some(names), None) => return check_order(names, path_a).map(|()| None),
        (None, Some(names)) => return check_order(names, path_b).map(|()| None),
        (None, None) => return Ok(by_shared_text(first, second)),
    };
    pair_by_name(a, b).map(Some).map_err(|unpaired| {
        let other = path_a.display();
        let cause = match unpaired {
            Unpaired::OnlyInFirst(name) => {
                format!("it has no row named {name:?}, which {other} has")
            }
            Unpaired::OnlyInSecond(name) => {
                format!("it has a row named {name:?}, which {other} lacks")
            }
            Unpaired::Repeated(name) => {
                format!("the name {name:?} stands for several rows here or in {other}")
            }
        };
        Error::unsuitable(
            path_b,
            format!("{cause}. Rows are paired by name; {BY_POSITION}"),
        )
    })
}

/// The rows' names or ids, or else the untitled first column in which pandas writes its index.
fn row_names(dataset: &Dataset) -> Option<Arc<Vec<String>>> {
    io::with_names(dataset).names.clone().or_else(|| {
        let index = &dataset.attribute("column_0")?.values;
        Some(Vec::from_iter((0..dataset.len()).map(|row| index.text(row))).into())
    })
}

/// Pairs rows by a column of text, such as `gene`, that holds the same distinct values in both.
fn by_shared_text(first: &Dataset, second: &Dataset) -> Option<Vec<u32>> {
    let pair = |own: &Attribute| match (&*own.values, &*second.attribute(&own.name)?.values) {
        (Values::Text(a), Values::Text(b)) => pair_by_name(a, b).ok(),
        _ => None,
    };
    first.attributes.iter().find_map(pair)
}

/// Refuses rows that are numbered out of order, since those of the other file may count from 0.
fn check_order(names: &[String], path: &Path) -> Result<()> {
    let as_row = |name: &String| name.parse().ok().filter(|&row| row < names.len());
    match names.iter().map(as_row).collect::<Option<Vec<usize>>>() {
        Some(rows) if !rows.is_sorted() => Err(Error::unsuitable(
            path,
            format!(
                "its rows are numbered out of order, and the other file's have no names. Sort them, or {BY_POSITION}"
            ),
        )),
        _ => Ok(()),
    }
}

/// Refuses features that have the same names in another order.
pub fn check_columns((first, path_a): File, (second, path_b): File) -> Result<()> {
    match (&first.feature_names, &second.feature_names) {
        (Some(a), Some(b)) if a != b && HashSet::from_iter(&**a) == HashSet::from_iter(&**b) => {
            let other = path_a.display();
            Err(Error::unsuitable(
                path_b,
                format!(
                    "it has the columns of {other} in another order. Reorder them, or {BY_POSITION}"
                ),
            ))
        }
        _ => Ok(()),
    }
}
