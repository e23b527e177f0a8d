//! A graph's edges as CSV or as a plain list, and what all writers of graphs share.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};

use foldhash::HashSet;

use super::datasets::{Names, note_left_out};
use super::text::write_items;
use crate::data::{Attribute, Dataset, Edge, Graph, Progress, Table};
use crate::io::Fault;
use crate::io::error::{counted, quoted};
use crate::io::escapes::{EDGE_LIST_HEADING, csv_field, to_word};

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
    pub fn of(dataset: &'a Dataset, with_attributes: bool) -> Result<Self, Fault> {
        let graph = dataset
            .graph
            .as_deref()
            .ok_or_else(|| Fault::invalid("there are no edges to write"))?;
        let names: Cow<[String]> = match &dataset.names {
            Some(names) => names[..].into(),
            None => (0..dataset.len()).map(|row| row.to_string()).collect(),
        };
        let mut seen = HashSet::default();
        if let Some(name) = names
            .iter()
            .find(|name| name.is_empty() || !seen.insert(*name))
        {
            return Err(Fault::invalid(format!(
                "the name {} does not tell a node apart. Write NPZ",
                quoted(name)
            )));
        }
        let (mut kept, mut left_out) = (None, Vec::from_iter(dataset.provenance.parts()));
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
    fn push_weight(&self, text: &mut String, separator: &str, edge: Edge) {
        if self.graph.weights().is_some() {
            text.extend([separator, ryu::Buffer::new().format(edge.weight)]);
        }
    }

    /// Notes all that a list of edges does not say of the nodes.
    fn note_left_out(&self, format: &str, dataset: &Dataset, progress: &Progress) {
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
    let (sources, targets, weights) = (column("vertex1")?, column("vertex2")?, column("weight"));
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

/// With the columns that Gephi expects.
pub fn write_csv(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), Fault> {
    let listed = Listed::of(dataset, true)?;
    listed.note_left_out("a CSV file of edges", dataset, progress);
    let is_weighted = listed.graph.weights().is_some();
    // Without weights, an attribute under one of the later names would be read back as the weight.
    let reserved = ["Source", "Target", "Type", "Weight", "value", "Value", "w"];
    let mut names = Names::new(
        &reserved[..if is_weighted { 4 } else { reserved.len() }],
        |_| true,
        progress,
    );
    // A header is not known for one if its words come again as nodes.
    let is_free = |ends: &[&str; 2]| !listed.names.iter().any(|name| ends.contains(&&**name));
    let ends = [["Source", "Target"], ["source", "target"]]
        .into_iter()
        .find(is_free)
        .unwrap_or(["SOURCE", "TARGET"]);
    write!(
        file,
        "{},Type{}",
        ends.join(","),
        if is_weighted { ",Weight" } else { "" }
    )?;
    listed
        .attributes
        .iter()
        .try_for_each(|column| write!(file, ",{}", csv_field(&names.claim(&column.name))))?;
    writeln!(file)?;

    let fields: Vec<_> = listed.names.iter().map(|name| csv_field(name)).collect();
    let kind = if listed.graph.is_directed() {
        ",Directed"
    } else {
        ",Undirected"
    };
    progress.begin("Writing", listed.edges.len() as u64);
    write_items(
        file,
        listed.edges.len(),
        4 + listed.attributes.len(),
        progress,
        |index, text| {
            let edge = listed.edges[index];
            text.extend([
                &fields[edge.source as usize],
                ",",
                &fields[edge.target as usize],
                kind,
            ]);
            listed.push_weight(text, ",", edge);
            for Attribute { values, .. } in &listed.attributes {
                let value = values.text(index);
                text.extend([
                    ",",
                    &if values.is_numeric() {
                        Cow::from(&value)
                    } else {
                        csv_field(&value)
                    },
                ]);
            }
            text.push('\n');
        },
    )
}

/// Two words and perhaps a weight on each line, under a comment that says how to read them.
pub fn write_list(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), Fault> {
    let listed = Listed::of(dataset, false)?;
    listed.note_left_out("an edge list", dataset, progress);
    writeln!(
        file,
        "{EDGE_LIST_HEADING}{}",
        if listed.graph.is_directed() {
            "directed"
        } else {
            "undirected"
        }
    )?;
    // NetworkX takes a # anywhere for the start of a comment.
    let words: Vec<_> = listed
        .names
        .iter()
        .map(|name| to_word(name).replace('#', "%23"))
        .collect();
    progress.begin("Writing", listed.edges.len() as u64);
    write_items(file, listed.edges.len(), 3, progress, |index, text| {
        let edge = listed.edges[index];
        text.extend([
            &words[edge.source as usize],
            " ",
            &words[edge.target as usize],
        ]);
        listed.push_weight(text, " ", edge);
        text.push('\n');
    })
}
