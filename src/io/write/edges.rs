//! What the writers of graphs share.

use std::borrow::Cow;

use foldhash::HashSet;

use super::note_left_out;
use crate::data::{Attribute, Dataset, Edge, Graph, Progress, Table};
use crate::io::ErrorKind;
use crate::io::error::{counted, quoted};

/// A graph, ready to be written edge by edge.
pub struct Listed<'a> {
    pub graph: &'a Graph,
    pub names: Cow<'a, [String]>,
    pub edges: Vec<Edge>,
    /// A value for each of the edges.
    pub attributes: Vec<&'a Attribute>,
    pub left_out: Vec<String>,
}

impl<'a> Listed<'a> {
    /// Lists the edges as their file did, with their attributes, if reading them again gives the
    /// same graph.
    pub fn of(dataset: &'a Dataset, with_attributes: bool) -> Result<Self, ErrorKind> {
        let graph = dataset
            .graph
            .as_deref()
            .ok_or_else(|| ErrorKind::invalid("there are no edges to write"))?;
        let names: Cow<[String]> = match &dataset.names {
            Some(names) => names[..].into(),
            None => (0..dataset.len()).map(|row| row.to_string()).collect(),
        };
        let mut seen = HashSet::default();
        if let Some(name) = names
            .iter()
            .find(|name| name.is_empty() || !seen.insert(*name))
        {
            return Err(ErrorKind::invalid(format!(
                "the name {} does not tell a node apart. Write NPZ",
                quoted(name)
            )));
        }
        let mut kept = None;
        let mut left_out = Vec::from_iter(dataset.provenance.parts());
        for table in dataset.tables.iter().filter(|table| table.len > 0) {
            let is_extra =
                |column: &&Attribute| !["vertex1", "vertex2", "weight"].contains(&&*column.name);
            let extras: Vec<_> = table.columns.iter().filter(is_extra).collect();
            if table.name != "edge" {
                left_out.push(format!("the {} table", table.name));
            } else if !extras.is_empty() {
                kept = with_attributes
                    .then(|| as_listed(table, graph))
                    .flatten()
                    .map(|edges| (edges, extras));
                left_out.extend(kept.is_none().then(|| "the edges' attributes".to_owned()));
            }
        }
        let (edges, attributes) = kept.unwrap_or_else(|| (graph.edges().collect(), Vec::new()));
        Ok(Self {
            graph,
            names,
            edges,
            attributes,
            left_out,
        })
    }

    /// Appends an edge's weight after `separator`, if the graph has weights.
    pub fn push_weight(&self, text: &mut String, separator: &str, edge: Edge) {
        if self.graph.weights().is_some() {
            text.extend([separator, ryu::Buffer::new().format(edge.weight)]);
        }
    }

    /// Notes all that a list of edges does not say of the nodes.
    pub fn note_left_out(&self, format: &str, dataset: &Dataset, progress: &Progress) {
        let mut is_linked = vec![false; self.names.len()];
        self.edges
            .iter()
            .flat_map(|edge| [edge.source, edge.target])
            .for_each(|node| is_linked[node as usize] = true);
        let lone = is_linked.iter().filter(|linked| !**linked).count();
        let parts = [
            (
                lone > 0,
                &*format!("{} without edges", counted(lone, "node")),
            ),
            (dataset.positions.is_some(), "the positions"),
            (dataset.features.is_some(), "the features"),
            (!dataset.attributes.is_empty(), "the nodes' attributes"),
        ]
        .map(|(is_there, part)| is_there.then(|| part.to_owned()));
        note_left_out(
            format,
            parts.into_iter().flatten().chain(self.left_out.clone()),
            progress,
        );
    }
}

fn as_listed(table: &Table, graph: &Graph) -> Option<Vec<Edge>> {
    let column = |name: &str| {
        table
            .columns
            .iter()
            .find(|column| column.name == name)
            .map(|column| &column.values)
    };
    let sources = column("vertex1")?;
    let targets = column("vertex2")?;
    let weights = column("weight");
    let edge = |row: usize| Edge {
        source: sources.number(row) as u32,
        target: targets.number(row) as u32,
        weight: weights.map_or(1.0, |weights| weights.number(row)),
    };
    let edges: Vec<_> = (0..table.len).map(edge).collect();
    let (again, _) = Graph::merged(
        graph.node_count(),
        edges.clone(),
        graph.is_directed(),
        weights.is_some(),
    )
    .ok()?;
    // By their bits, so that a NaN equals itself.
    let key = |arc: Edge| (arc.source, arc.target, arc.weight.to_bits());
    again
        .arcs()
        .map(key)
        .eq(graph.arcs().map(key))
        .then_some(edges)
}
