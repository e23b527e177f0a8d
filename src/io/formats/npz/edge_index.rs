//! The graph that an `edge_index` array lists, given as a table of sources, targets and perhaps
//! weights.

use std::ops::Range;

use crate::data::{Edge, Graph, Table, parallel};
use crate::io::shared::edges;
use crate::io::{ErrorKind, Place, Source};

pub fn checked(listed: &Table, count: usize) -> Result<Vec<Edge>, ErrorKind> {
    let weights = listed.columns.get(2).map(|weights| &*weights.values);
    let ends = |row: usize| [0, 1].map(|end| listed.columns[end].values.number(row));
    let is_stray = |node: &f64| f64::from(*node as u32) != *node || *node >= count as f64;
    if let Some(row) = parallel::position(listed.len, |row| ends(row).iter().any(is_stray)) {
        let node = ends(row).into_iter().find(is_stray).unwrap_or_default();
        let table = "edge".to_owned();
        let cause = format!("it names node {node}, but there are {count}, counted from 0");
        return Err(Place::Row { table, row }.error(cause));
    }
    Ok(parallel::collect(listed.len, |row| {
        let [source, target] = ends(row).map(|node| node as u32);
        let weight = weights.map_or(1.0, |weights| weights.number(row));
        Edge {
            source,
            target,
            weight,
        }
    }))
}

/// Unless told, the graph is undirected if every edge is listed both ways, as in PyTorch Geometric.
pub fn graph(
    listed: &[Edge],
    weighted: bool,
    count: usize,
    directed: Option<bool>,
    source: &Source,
) -> Result<Graph, ErrorKind> {
    let mut graph = edges::merge(count, listed, true, weighted, source)?;
    if directed == Some(true) || graph.drop_directions_if_symmetric() || directed.is_none() {
        return Ok(graph);
    }
    edges::merge_listed(
        count,
        graph.targets().len(),
        &graph.arc_finder(),
        false,
        weighted,
        source,
    )
}

/// The nodes of a graph that has only edges: up to the highest that they name.
pub fn implied_nodes(listed: &Table) -> Result<usize, ErrorKind> {
    let highest_in = |rows: Range<usize>| {
        let ends = listed.columns[..2].iter();
        let nodes = ends.flat_map(|ends| rows.clone().map(|row| ends.values.number(row)));
        nodes.fold(-1.0, f64::max)
    };
    let parts = parallel::map(parallel::blocks(listed.len, parallel::BLOCK), highest_in);
    let highest = parts.into_iter().fold(-1.0, f64::max);
    let count = (highest + 1.0) as usize;
    // Each node costs memory, so a stray number must not conjure billions of them.
    if count > (1 << 20) + 16 * listed.len {
        return Err(ErrorKind::invalid(format!(
            "edge_index names node {highest}, but far fewer have edges. Number the nodes from 0"
        )));
    }
    Ok(count)
}
