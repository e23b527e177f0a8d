//! The graph that an `edge_index` array lists, given as a table of sources, targets and perhaps
//! weights.

use crate::data::{Edge, Graph, Table};
use crate::io::shared::edges;
use crate::io::{ErrorKind, Place, Source};

pub fn checked(listed: &Table, count: usize) -> Result<Vec<Edge>, ErrorKind> {
    let weights = listed.columns.get(2).map(|weights| &*weights.values);
    let edge = |row: usize| {
        let node = |end: usize| match listed.columns[end].values.number(row) {
            node if node.fract() == 0.0 && (0.0..count as f64).contains(&node) => Ok(node as u32),
            node => Err(Place::Row {
                table: "edge".to_owned(),
                row,
            }
            .error(format!(
                "it names node {node}, but there are {count}, counted from 0"
            ))),
        };
        Ok(Edge {
            source: node(0)?,
            target: node(1)?,
            weight: weights.map_or(1.0, |weights| weights.number(row)),
        })
    };
    (0..listed.len).map(edge).collect()
}

/// Unless told, the graph is undirected if every edge is listed both ways, as in PyTorch Geometric.
pub fn graph(
    listed: Vec<Edge>,
    weighted: bool,
    count: usize,
    directed: Option<bool>,
    source: &Source,
) -> Result<Graph, ErrorKind> {
    let arcs = edges::merge(count, listed, true, weighted, source)?;
    let has_reverse = |arc: Edge| {
        let reverse = arcs
            .neighbours(arc.target)
            .binary_search(&arc.source)
            .map(|place| arcs.arcs_of(arc.target).start + place);
        reverse.is_ok_and(|reverse| {
            arcs.weights()
                .is_none_or(|weights| weights[reverse] == arc.weight)
        })
    };
    match directed {
        Some(true) => Ok(arcs),
        _ if arcs.arcs().all(has_reverse) => {
            let once: Vec<Edge> = arcs.arcs().filter(|arc| arc.source <= arc.target).collect();
            Ok(Graph::new(count, &once, false, weighted)?)
        }
        Some(false) => edges::merge(count, arcs.arcs().collect(), false, weighted, source),
        None => Ok(arcs),
    }
}

/// The nodes of a graph that has only edges: up to the highest that they name.
pub fn implied_nodes(listed: &Table) -> Result<usize, ErrorKind> {
    let ends = listed.columns[..2]
        .iter()
        .flat_map(|ends| (0..listed.len).map(|row| ends.values.number(row)));
    let highest = ends.fold(-1.0, f64::max);
    let count = (highest + 1.0) as usize;
    // Each node costs memory, so a stray number must not conjure billions of them.
    if count > (1 << 20) + 16 * listed.len {
        return Err(ErrorKind::invalid(format!(
            "edge_index names node {highest}, but far fewer have edges. Number the nodes from 0"
        )));
    }
    Ok(count)
}
