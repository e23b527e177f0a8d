//! The one list of formats that a whole dataset can be written in.

use std::fs::File;
use std::io::BufWriter;

use super::{Draft, Output};
use crate::data::{Attribute, Dataset, Kind, Progress};
use crate::io::formats::{csv, edge_list, graphml, las, npz, ply};
use crate::io::{Error, ErrorKind};

/// What a format's entries are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lists {
    Rows,
    Edges,
}

type Write = fn(&mut BufWriter<File>, &Dataset, &Progress) -> Result<(), ErrorKind>;

/// Where an extension stands twice, a graph is written by its edges and anything else by its rows.
const WRITERS: &[(&str, Lists, Write)] = &[
    ("ply", Lists::Rows, ply::write),
    ("npz", Lists::Rows, npz::write),
    ("csv", Lists::Rows, csv::write_rows),
    ("csv", Lists::Edges, csv::write_edges),
    ("graphml", Lists::Edges, graphml::write),
    ("edgelist", Lists::Edges, edge_list::write),
    ("las", Lists::Rows, las::write_las),
    ("laz", Lists::Rows, las::write_laz),
];

pub(super) fn extensions() -> Vec<&'static str> {
    let is_first = |&(place, writer): &(usize, &(&str, _, _))| {
        WRITERS[..place].iter().all(|other| other.0 != writer.0)
    };
    WRITERS
        .iter()
        .enumerate()
        .filter(is_first)
        .map(|(_, writer)| writer.0)
        .collect()
}

pub(super) fn row_extensions() -> Vec<&'static str> {
    WRITERS
        .iter()
        .filter(|writer| writer.1 == Lists::Rows)
        .map(|writer| writer.0)
        .collect()
}

/// Writes the given rows with their attributes, in the given order. NPZ also holds their `indices`.
pub fn write_sample(
    output: &Output,
    dataset: &Dataset,
    rows: &[u32],
    progress: &Progress,
) -> Result<(), Error> {
    note_left_out("a sample", parts_beside_rows(dataset), progress);
    write_part(output, dataset.select(rows), rows, progress)
}

/// As [`write_sample`], for `rows` that have been taken out already, perhaps with their faces and
/// edges.
#[doc(hidden)]
pub fn write_part(
    output: &Output,
    mut part: Dataset,
    rows: &[u32],
    progress: &Progress,
) -> Result<(), Error> {
    if output.extension == "npz" {
        // Coming first, it keeps its name, and an attribute of the same name gets another.
        part.attributes.insert(
            0,
            Attribute::new(
                "indices",
                Vec::from_iter(rows.iter().map(|&row| row as i32)),
            ),
        );
    }
    write_dataset(output, &part, progress)
}

/// Writes as much of a dataset as the output's format can hold, and notes the rest in `progress`.
pub fn write_dataset(output: &Output, dataset: &Dataset, progress: &Progress) -> Result<(), Error> {
    let preferred = if dataset.kind() == Kind::Graph && !output.is_by_rows {
        Lists::Edges
    } else {
        Lists::Rows
    };
    let writer = WRITERS
        .iter()
        .filter(|writer| writer.0 == output.extension)
        .min_by_key(|writer| writer.1 != preferred);
    Draft::write(&output.path, |file| match writer {
        Some((_, Lists::Edges, _)) if dataset.graph.is_none() => Err(ErrorKind::invalid(
            "this format is for graphs, and there are no edges",
        )),
        Some((_, _, write)) => write(file, dataset, progress),
        None => Err(ErrorKind::invalid(
            "this format cannot hold a whole dataset",
        )),
    })
}

/// A dataset's tables and edges, in words.
pub fn parts_beside_rows(dataset: &Dataset) -> impl Iterator<Item = String> {
    let tables = dataset
        .tables
        .iter()
        .filter(|table| table.len > 0)
        .map(|table| format!("the {} table", table.name));
    tables.chain(
        (dataset.graph.is_some() && dataset.tables.is_empty()).then(|| "the edges".to_owned()),
    )
}

/// Notes the parts of a dataset that `format` has no place for.
pub fn note_left_out(format: &str, parts: impl IntoIterator<Item = String>, progress: &Progress) {
    let parts: Vec<String> = parts.into_iter().collect();
    if !parts.is_empty() {
        progress.note(format!(
            "Left out what {format} cannot hold: {}.",
            parts.join("; ")
        ));
    }
}
