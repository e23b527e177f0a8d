//! Some rows of a dataset, with the faces and edges that lie wholly among them.

use super::{Attribute, Dataset, Edge, Graph, GraphError, Lists, NONE, Table, Values};
use crate::with_numbers;

const FACE_COLUMNS: [&str; 2] = ["vertex_indices", "vertex_index"];
const EDGE_COLUMNS: [&str; 4] = ["vertex1", "vertex2", "source", "target"];

/// The list of each face's corners, if a dataset has faces.
#[doc(hidden)]
pub fn faces_of(dataset: &Dataset) -> Option<&Attribute> {
    let table = dataset
        .tables
        .iter()
        .find(|table| table.len > 0 && table.name.eq_ignore_ascii_case("face"))?;
    table
        .columns
        .iter()
        .find(|column| names_rows(table, column) && matches!(*column.values, Values::List(_)))
}

/// The lists in [`faces_of`].
#[doc(hidden)]
pub fn face_lists(dataset: &Dataset) -> Option<&Lists> {
    match &*faces_of(dataset)?.values {
        Values::List(lists) => Some(lists),
        _ => None,
    }
}

#[doc(hidden)]
pub fn subset(dataset: &Dataset, rows: &[u32]) -> Result<Dataset, GraphError> {
    let mut part = dataset.select(rows);
    if dataset.graph.is_none() && dataset.tables.is_empty() {
        return Ok(part);
    }
    let mut places = vec![NONE; dataset.len()];
    (0..)
        .zip(rows)
        .for_each(|(place, &row)| places[row as usize] = place);
    if let Some(graph) = &dataset.graph {
        let moved = |edge: Edge| Edge {
            source: places[edge.source as usize],
            target: places[edge.target as usize],
            ..edge
        };
        let edges: Vec<_> = graph
            .edges()
            .map(moved)
            .filter(|edge| edge.source != NONE && edge.target != NONE)
            .collect();
        part.graph = Some(
            Graph::new(
                rows.len(),
                &edges,
                graph.is_directed(),
                graph.weights().is_some(),
            )?
            .into(),
        );
    }
    part.tables = dataset
        .tables
        .iter()
        .map(|table| within(table, &places))
        .filter(|table| table.len > 0)
        .collect();
    Ok(part)
}

fn names_rows(table: &Table, column: &Attribute) -> bool {
    let names: &[_] = if table.name.eq_ignore_ascii_case("edge") {
        &EDGE_COLUMNS
    } else {
        &FACE_COLUMNS
    };
    names
        .iter()
        .any(|name| column.name.eq_ignore_ascii_case(name))
}

/// A table that names no rows, such as a scanner's camera, stays whole.
fn within(table: &Table, places: &[u32]) -> Table {
    let place_of = |row: f64| {
        places
            .get(row as usize)
            .copied()
            .filter(|&place| row >= 0.0 && place != NONE)
    };
    let is_kept = |column: &Attribute, entry: usize| match &*column.values {
        Values::List(lists) => (lists.offsets[entry]..lists.offsets[entry + 1])
            .all(|item| place_of(lists.items.number(item)).is_some()),
        rows => place_of(rows.number(entry)).is_some(),
    };
    let naming: Vec<_> = table
        .columns
        .iter()
        .filter(|column| names_rows(table, column))
        .collect();
    let kept = (0..table.len as u32)
        .filter(|&entry| naming.iter().all(|column| is_kept(column, entry as usize)));
    let kept: Vec<_> = kept.collect();
    let column = |column: &Attribute| {
        let mut values = column.values.select(&kept);
        if names_rows(table, column) {
            renumber(&mut values, places);
        }
        Attribute::new(&column.name, values)
    };
    Table {
        name: table.name.clone(),
        len: kept.len(),
        columns: table.columns.iter().map(column).collect(),
    }
}

/// A row's new place is never above its old one, so it fits the column's type.
#[allow(
    clippy::unnecessary_cast,
    reason = "one expression serves every numeric type"
)]
fn renumber(values: &mut Values, places: &[u32]) {
    with_numbers!(values,
        rows => rows.iter_mut().for_each(|row| *row = places[*row as usize] as _),
        Values::List(lists) => {
            let Lists { items, .. } = &mut **lists;
            renumber(items, places);
        },
        Values::Text(_) => {},
    );
}
