//! Nodes as users name them.

use std::path::Path;

use foldhash::HashMap;

use crate::data::{Dataset, Progress, whole};
use crate::io::error::quoted;
use crate::io::shared::escapes::unguarded;
use crate::io::shared::lines;
use crate::io::{Encoding, Error, ErrorKind, ReadOptions, Source, table};

/// A function from a node's name to its row. Rows without names go by their index. `7.0` also finds
/// node 7, as pandas and `numpy.savetxt` write it so.
#[doc(hidden)]
pub fn node_finder(dataset: &Dataset) -> impl Fn(&str) -> Option<u32> {
    let rows: Option<HashMap<&str, u32>> = dataset
        .names
        .as_ref()
        .map(|names| names.iter().map(|n| &**n).zip(0..).collect());
    let exactly = move |name: &str| match &rows {
        Some(rows) => rows.get(name).copied(),
        None => name
            .parse()
            .ok()
            .filter(|&row| (row as usize) < dataset.len()),
    };
    move |name| {
        let number = || {
            name.contains('.')
                .then(|| fast_float2::parse(name).ok())
                .flatten()
                .and_then(whole)
        };
        exactly(name).or_else(|| exactly(&number()?.to_string()))
    }
}

/// Reads a list of node names, one a line under an optional header, as rows of `dataset`.
#[doc(hidden)]
pub fn read_nodes(
    path: &Path,
    dataset: &Dataset,
    encoding: Option<Encoding>,
    progress: &Progress,
) -> Result<Vec<u32>, Error> {
    let read = || {
        parse(
            &Source::open(path, &ReadOptions::of_side_file(encoding), progress)?.text()?,
            dataset,
        )
    };
    read().map_err(|error| error.in_file(path))
}

fn parse(text: &str, dataset: &Dataset) -> Result<Vec<u32>, ErrorKind> {
    let find = node_finder(dataset);
    let row_of = |cell: &str| find(cell).or_else(|| find(unguarded(cell)?));
    let bytes = text.as_bytes();
    let mut nodes = Vec::new();
    for (at, _) in lines::within(bytes, 0..bytes.len()) {
        let name = text[at..lines::end(bytes, at)].trim();
        let cell = name.trim_end_matches([',', ';']);
        let unquoted = || {
            Some(
                cell.strip_prefix('"')?
                    .strip_suffix('"')?
                    .replace("\"\"", "\""),
            )
        };
        match row_of(name)
            .or_else(|| row_of(cell))
            .or_else(|| row_of(&unquoted()?))
        {
            Some(row) => nodes.push(row),
            None if cell.is_empty() || name.starts_with("# ") => {}
            None if nodes.is_empty() && table::names_nodes(cell.trim_matches('"')) => {}
            None => {
                return Err(lines::place(bytes, at)
                    .error(format!("the graph has no node {}", quoted(name))));
            }
        }
    }
    if nodes.is_empty() {
        Err(ErrorKind::invalid("it lists no nodes"))
    } else {
        Ok(nodes)
    }
}
