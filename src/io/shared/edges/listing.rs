//! Edges as a file lists them, and the rules that make one graph of them.

use super::{Properties, merge};
use crate::data::{Attribute, Dataset, Edge, Graph, Table, parallel};
use crate::io::error::counted;
use crate::io::{Edition, ErrorKind, Source};

#[derive(Default)]
pub struct Listing<'a> {
    pub(super) edges: Vec<Edge>,
    /// How many edges came with a weight.
    pub(super) weighted: usize,
    /// Whether the file declares a direction for the graph or for any edge.
    pub directed: bool,
    /// Which edges are declared undirected.
    pub(super) undirected: Vec<usize>,
    pub properties: Properties<'a>,
}

impl Listing<'_> {
    /// Adds an edge, and gives its index. One that declares no direction goes with the graph.
    #[inline]
    pub fn push(&mut self, edge: Edge, directed: Option<bool>) -> usize {
        self.directed |= directed == Some(true);
        self.undirected
            .extend((directed == Some(false)).then_some(self.edges.len()));
        self.edges.push(edge);
        self.edges.len() - 1
    }

    pub fn weigh(&mut self, edge: usize, weight: f64) {
        self.edges[edge].weight = weight;
        self.weighted += 1;
    }

    /// The graph between `names`. If the edges have attributes, or weights that add up, an `edge`
    /// table keeps them as listed, as for PLY.
    pub fn finish(mut self, names: Vec<String>, source: &Source) -> Result<Dataset, ErrorKind> {
        let progress = source.progress;
        let listed = self.edges.len();
        let weighted = self.weighted > 0;
        if (1..listed).contains(&self.weighted) {
            progress.note(format!(
                "Gave weight 1 to {} without one.",
                counted(listed - self.weighted, "edge")
            ));
        }
        let mut attributes = self.properties.finish(listed, progress)?;
        let mut turned = Vec::new();
        let directed = source.options.directed.unwrap_or(self.directed);
        if directed && self.directed && !self.undirected.is_empty() {
            for &index in &self.undirected {
                let edge = self.edges[index];
                if edge.source != edge.target {
                    self.edges.push(Edge {
                        source: edge.target,
                        target: edge.source,
                        ..edge
                    });
                    turned.push(index as u32);
                }
            }
            let undirected = counted(self.undirected.len(), "undirected edge");
            progress.note(format!(
                "Listed {undirected} both ways, as others are directed."
            ));
        }
        let graph = merge(names.len(), &self.edges, directed, weighted, source)?;
        if source.options.edition < Edition::Third {
            self.edges.truncate(listed);
        } else if !turned.is_empty() {
            let rows = Vec::from_iter((0..listed as u32).chain(turned));
            for attribute in &mut attributes {
                attribute.values = attribute.values.select(&rows).into();
            }
        }
        let tables = (!attributes.is_empty() || needs_table(&graph, &self.edges, source))
            .then(|| edge_table(&self.edges, weighted, attributes))
            .into_iter()
            .collect();
        Ok(Dataset {
            names: Some(names.into()),
            graph: Some(graph.into()),
            tables,
            ..Dataset::default()
        })
    }
}

/// Whether the graph has only the sum of some edges' weights. Paths need the least of them.
pub fn needs_table(graph: &Graph, edges: &[Edge], source: &Source) -> bool {
    source.options.edition >= Edition::Third
        && graph.has_sums_of(edges.len(), &|place| edges[place])
}

/// Edges as they are listed, with their attributes.
pub fn edge_table(edges: &[Edge], weighted: bool, attributes: Vec<Attribute>) -> Table {
    let sources = parallel::collect(edges.len(), |place| edges[place].source);
    let targets = parallel::collect(edges.len(), |place| edges[place].target);
    let mut columns = vec![
        Attribute::new("vertex1", sources),
        Attribute::new("vertex2", targets),
    ];
    if weighted {
        columns.push(Attribute::new(
            "weight",
            parallel::collect(edges.len(), |place| edges[place].weight),
        ));
    }
    columns.extend(attributes);
    Table {
        name: "edge".to_owned(),
        len: edges.len(),
        columns,
    }
}
