//! The edges' lengths. A graph's weights are strengths, which add up where an edge repeats, so lengths
//! come from the edges as they were listed.

use std::borrow::Cow;

use super::{has_weights, refuse_unsound};
use crate::data::{Attribute, Dataset, Edge, Graph, Progress, Remedy, Repeats, Table, parallel};
use crate::tools::{Input, Result};

/// One of a title's words, as in `distance_km`.
const LENGTHS: [&str; 4] = ["distance", "dist", "length", "cost"];
/// A whole title.
const UNITS: [&str; 4] = ["km", "miles", "metres", "meters"];
const SOURCES: [&str; 2] = ["vertex1", "source"];
const TARGETS: [&str; 2] = ["vertex2", "target"];
const WEIGHTS: [&str; 2] = ["weight", "weights"];

pub fn has_lengths(dataset: Option<&Dataset>) -> bool {
    let table = dataset.and_then(|dataset| dataset.table("edge"));
    has_weights(dataset) || table.is_some_and(|table| table.columns.iter().any(is_length))
}

/// The graph with its lengths for weights, which must be sound. Notes the columns that had a claim.
pub fn with_lengths<'a>(input: &Input<'a>, progress: &Progress) -> Result<Cow<'a, Graph>> {
    let graph = input.graph();
    let table = input.cloud.dataset.table("edge");
    let listed = table.and_then(|table| of_table(graph, table, progress));
    let graph = listed.map_or(Cow::Borrowed(graph), Cow::Owned);
    refuse_unsound(input, &graph)?;
    Ok(graph)
}

/// `None` where the graph's own weights serve.
fn of_table(graph: &Graph, table: &Table, progress: &Progress) -> Option<Graph> {
    let weights = find(table, WEIGHTS).filter(|_| graph.weights().is_some());
    // Weights of 1 only count the edges, as in Gephi's files.
    let tells = |column: &Attribute| {
        parallel::position(table.len, |row| column.values.number(row) != 1.0).is_some()
    };
    let has_own = graph.weights().is_some() && weights.is_none_or(tells);
    let named = (table.columns.iter()).find(|column| !has_own && is_length(column));
    let repeated = weights.filter(|_| table.len > graph.edge_count());
    let lengths = named.or(repeated).and_then(|it| least(graph, table, it));

    let taken = named.filter(|_| lengths.is_some()).map(|it| &*it.name);
    let is_other = |column: &&Attribute| {
        (column.values.is_numeric() || names_length(&column.name))
            && !is_among(column, &[SOURCES, TARGETS, WEIGHTS].concat())
            && Some(&*column.name) != taken
    };
    let others = table.columns.iter().filter(is_other);
    let others = Vec::from_iter(others.map(|column| format!("{:?}", column.name))).join(", ");
    let what = match taken {
        Some(name) => format!("Took the column {name:?} for the edges' lengths"),
        None if has_own => "Took the weights for the edges' lengths".to_owned(),
        None => "Gave every edge the length 1".to_owned(),
    };
    if !others.is_empty() {
        progress.note(Remedy::Weights.note(format!("{what}, and left out {others}.")));
    } else if taken.is_some() {
        progress.note(format!("{what}."));
    }
    lengths
}

/// The graph with the least of a column between each two nodes, if the table lists just its edges.
fn least(graph: &Graph, table: &Table, lengths: &Attribute) -> Option<Graph> {
    let (sources, targets) = (find(table, SOURCES)?, find(table, TARGETS)?);
    let edge_at = |row: usize| Edge {
        source: sources.values.number(row) as u32,
        target: targets.values.number(row) as u32,
        weight: lengths.values.number(row),
    };
    let build = |directed: bool| {
        let nodes = graph.node_count();
        let built = Graph::listed(nodes, table.len, &edge_at, directed, true, Repeats::Least);
        let (least, _) = built.ok()?;
        (least.offsets() == graph.offsets() && least.targets() == graph.targets()).then_some(least)
    };
    // A directed graph may have been made of an undirected listing, with each edge both ways.
    let directed = graph.is_directed().then(|| build(true)).flatten();
    directed.or_else(|| build(false))
}

fn find<'a>(table: &'a Table, names: [&str; 2]) -> Option<&'a Attribute> {
    let mut columns = table.columns.iter();
    columns.find(|column| column.values.is_numeric() && is_among(column, &names))
}

fn is_among(column: &Attribute, names: &[&str]) -> bool {
    names.contains(&&*column.name.to_lowercase())
}

fn is_length(column: &Attribute) -> bool {
    column.values.is_numeric() && names_length(&column.name)
}

fn names_length(title: &str) -> bool {
    let title = title.to_lowercase();
    let words = || title.split(|c: char| !c.is_alphabetic());
    let has_length = words().any(|word| LENGTHS.contains(&word));
    UNITS.contains(&&*title) || (has_length && words().all(|word| word != "id"))
}
