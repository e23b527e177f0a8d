//! How much memory snapshots keep alive.

use std::collections::HashSet;
use std::sync::Arc;

use super::{LayerSnapshot, Snapshot};
use crate::data::{Graph, Matrix, Values};
use crate::scene::model::table_columns;
use crate::{with_numbers, with_rows};

/// A guess at a short text with its header, since measuring each would read them all.
const TEXT_BYTES: usize = 48;

/// How many of `others`, taken in order, hold at most `most_bytes` beyond what `present` holds.
pub fn how_many_fit<'a>(
    present: &Snapshot,
    others: impl Iterator<Item = &'a Snapshot>,
    most_bytes: usize,
) -> usize {
    let mut seen: HashSet<_> = parts(present).map(|(address, _)| address).collect();
    let mut total = 0;
    let fits = |snapshot: &&Snapshot| {
        total += parts(snapshot)
            .filter(|&(address, _)| seen.insert(address))
            .map(|(_, bytes)| bytes)
            .sum::<usize>();
        total <= most_bytes
    };
    others.take_while(fits).count()
}

/// The address and size of each large array.
fn parts(snapshot: &Snapshot) -> impl Iterator<Item = (usize, usize)> {
    let links = snapshot
        .assignment
        .iter()
        .map(|links| part(&links.nearest, |rows| size_of_val(&rows[..])));
    let selected = snapshot
        .layers
        .iter()
        .filter_map(|LayerSnapshot { layer, .. }| {
            // A bit for each row.
            Some(part(snapshot.region.selected_in(layer.id())?, |_| {
                layer.dataset.len() / 8
            }))
        });
    snapshot
        .layers
        .iter()
        .flat_map(parts_of_layer)
        .chain(links)
        .chain(selected)
}

fn parts_of_layer(
    LayerSnapshot { layer, .. }: &LayerSnapshot,
) -> impl Iterator<Item = (usize, usize)> {
    let dataset = &layer.dataset;
    let matrices = dataset
        .positions
        .iter()
        .chain(&dataset.features)
        .chain(layer.positions());
    let columns = dataset
        .attributes
        .iter()
        .map(|attribute| &attribute.values)
        .chain(table_columns(dataset));
    (matrices.map(|matrix| part(matrix, matrix_bytes)))
        .chain(columns.map(|values| part(values, values_bytes)))
        .chain(
            dataset
                .graph
                .iter()
                .chain(&layer.graph)
                .map(|graph| part(graph, graph_bytes)),
        )
        .chain(
            dataset
                .names
                .iter()
                .map(|names| part(names, |names| names.len() * TEXT_BYTES)),
        )
}

fn part<T>(shared: &Arc<T>, bytes: impl Fn(&T) -> usize) -> (usize, usize) {
    (Arc::as_ptr(shared).addr(), bytes(shared))
}

fn matrix_bytes(matrix: &Matrix) -> usize {
    with_rows!(matrix, rows => size_of_val(rows.values()))
}

fn values_bytes(values: &Values) -> usize {
    with_numbers!(values,
        numbers => size_of_val(&numbers[..]),
        Values::Text(texts) => texts.len() * TEXT_BYTES,
        Values::List(lists) => size_of_val(&lists.offsets[..]) + values_bytes(&lists.items),
    )
}

fn graph_bytes(graph: &Graph) -> usize {
    size_of_val(graph.offsets())
        + size_of_val(graph.targets())
        + graph.weights().map_or(0, size_of_val)
}
