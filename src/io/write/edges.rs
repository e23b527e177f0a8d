//! What the writers of graphs share.

use std::io::Write;
use std::ops::Range;

use foldhash::HashSet;

use super::note_left_out;
use super::text::write_blocks;
use crate::data::{Attribute, Dataset, Edge, Graph, Progress, Table, parallel};
use crate::io::ErrorKind;
use crate::io::error::{counted, quoted};

/// A graph, ready to be written edge by edge.
pub struct Listed<'a> {
    pub graph: &'a Graph,
    /// Nodes without them go by their index.
    pub names: Option<&'a [String]>,
    /// The edges as their file listed them. Without these, an edge's place is that of its arc.
    as_in_file: Option<Vec<Edge>>,
    /// A value for each place.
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
        let names = dataset.names.as_deref().map(Vec::as_slice);
        let mut seen = HashSet::default();
        if let Some(name) = names
            .into_iter()
            .flatten()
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
                continue;
            }
            let has_extras = !extras.is_empty();
            let extras = if with_attributes { extras } else { Vec::new() };
            kept = as_listed(table, graph, !extras.is_empty()).map(|edges| (edges, extras));
            if has_extras && !(with_attributes && kept.is_some()) {
                left_out.push("the edges' attributes".to_owned());
            }
        }
        let (as_in_file, attributes) = kept.unzip();
        Ok(Self {
            graph,
            names,
            as_in_file,
            attributes: attributes.unwrap_or_default(),
            left_out,
        })
    }

    pub fn place_count(&self) -> usize {
        let arcs = self.graph.targets().len();
        self.as_in_file.as_ref().map_or(arcs, Vec::len)
    }

    /// One for each place, if the graph has weights.
    pub fn weights(&self) -> Option<Vec<f64>> {
        let of_arcs = self.graph.weights()?;
        Some(match &self.as_in_file {
            Some(edges) => edges.iter().map(|edge| edge.weight).collect(),
            None => of_arcs.to_vec(),
        })
    }

    /// Writes what `format` makes of each edge and its place.
    pub fn write_lines(
        &self,
        file: &mut impl Write,
        progress: &Progress,
        format: impl Fn(usize, Edge, &mut String) + Sync,
    ) -> Result<(), ErrorKind> {
        let values = 2 + self.attributes.len();
        write_blocks(file, self.place_count(), values, progress, |places| {
            let mut text = String::new();
            let format = |(place, edge)| format(place, edge, &mut text);
            match &self.as_in_file {
                Some(edges) => places.map(|place| (place, edges[place])).for_each(format),
                None => edges_among(self.graph, places).for_each(format),
            }
            text
        })
    }

    /// Appends an edge's weight and the character after it, if the graph has weights.
    pub fn push_weight(&self, text: &mut String, edge: Edge, then: char) {
        if self.graph.weights().is_some() {
            text.push_str(ryu::Buffer::new().format(edge.weight));
            text.push(then);
        }
    }

    /// Notes all that a list of edges does not say of the nodes.
    pub fn note_left_out(&self, format: &str, dataset: &Dataset, progress: &Progress) {
        let graph = self.graph;
        let has_arcs = |node: usize| !graph.arcs_of(node as u32).is_empty();
        let mut is_linked = parallel::collect(graph.node_count(), has_arcs);
        if graph.is_directed() {
            for &target in graph.targets() {
                is_linked[target as usize] = true;
            }
        }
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

/// A dataset's edges with their attributes, as its file listed them if it gave them any.
pub fn listed_edges(dataset: &Dataset) -> Option<(Vec<Edge>, Vec<Attribute>)> {
    let listed = Listed::of(dataset, true).ok()?;
    let edges = listed
        .as_in_file
        .unwrap_or_else(|| listed.graph.edges().collect());
    Some((edges, listed.attributes.into_iter().cloned().collect()))
}

/// The source of each of some arcs.
pub fn sources_of(graph: &Graph, arcs: Range<usize>) -> impl Iterator<Item = u32> {
    let ends = &graph.offsets()[1..];
    let mut source = ends.partition_point(|&end| end as usize <= arcs.start);
    arcs.map(move |arc| {
        while ends[source] as usize <= arc {
            source += 1;
        }
        source as u32
    })
}

/// Those of [`Graph::edges`] whose arcs lie in a range, each with its arc.
pub fn edges_among(graph: &Graph, arcs: Range<usize>) -> impl Iterator<Item = (usize, Edge)> {
    let edge = |(arc, source): (usize, u32)| {
        let edge = Edge {
            source,
            target: graph.targets()[arc],
            weight: graph.weights().map_or(1.0, |weights| weights[arc]),
        };
        (graph.is_directed() || edge.source <= edge.target).then_some((arc, edge))
    };
    arcs.clone().zip(sources_of(graph, arcs)).filter_map(edge)
}

/// Edges without attributes are worth listing so only if the graph has added up their weights, which
/// may be lengths.
fn as_listed(table: &Table, graph: &Graph, has_attributes: bool) -> Option<Vec<Edge>> {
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
    if !has_attributes && !graph.has_sums_of(table.len, &edge) {
        return None;
    }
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
