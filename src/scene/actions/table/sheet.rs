//! The columns of a table of rows or of edges, before any line is left out or moved.

use std::collections::HashSet;
use std::sync::Arc;

use super::Column;
use crate::data::{Attribute, Dataset, Degree, Edge, Values};
use crate::io;
use crate::scene::error::JobError;
use crate::scene::model::Layer;

pub struct Sheet {
    pub columns: Vec<Column>,
    pub len: usize,
    /// The row that each line is about, and for a pair its other row. There are none if the lines
    /// are the layer's rows.
    pub(super) ends: Vec<Arc<Vec<u32>>>,
    /// Of near duplicates: how far apart they may be.
    pub limit: Option<f64>,
}

impl Sheet {
    /// A name that comes again gains a number, so that each column can be sorted by and exported.
    pub(super) fn new(mut columns: Vec<Column>, len: usize, ends: Vec<Arc<Vec<u32>>>) -> Self {
        let mut taken = HashSet::new();
        for column in &mut columns {
            let wanted = column.name.clone();
            let mut number = 1;
            while !taken.insert(column.name.clone()) {
                number += 1;
                column.name = format!("{wanted}_{number}");
            }
        }
        Self {
            columns,
            len,
            ends,
            limit: None,
        }
    }

    pub(super) fn of_rows(layer: &Layer) -> Self {
        let dataset = &layer.dataset;
        let mut columns = vec![Column::of_row_numbers(layer)];
        columns.extend(Column::of_names(layer).filter(|_| !repeats_names(dataset)));
        columns.extend(labels(layer));
        if let Some(graph) = &layer.graph {
            let is_free = |kind: &&Degree| dataset.attribute(kind.name()).is_none();
            for kind in Degree::kinds(graph).iter().filter(is_free) {
                let counts = Values::from(kind.counts(graph));
                columns.push(Column::of_values(kind.name(), counts).for_conditions());
            }
        }
        if let Some(positions) = &dataset.positions {
            columns.extend((0..positions.dim()).map(|axis| Column::of_axis(positions, axis)));
        }
        let listed = [layer.label_attribute(), layer.source_rows()];
        let is_new = |it: &&Attribute| listed.iter().flatten().all(|other| other.name != it.name);
        let others = dataset.attributes.iter().filter(is_new);
        columns.extend(others.map(|attribute| Column::of_attribute(layer, attribute)));
        Self::new(columns, dataset.len(), Vec::new())
    }

    pub(super) fn of_edges(layer: &Layer) -> Result<Self, JobError> {
        let is_own = layer.graphs.built.is_none();
        let edges_alone = Dataset {
            graph: layer.graph.clone(),
            tables: Vec::from_iter(layer.dataset.tables.iter().filter(|_| is_own).cloned()),
            ..Dataset::default()
        };
        let (edges, attributes) =
            io::listed_edges(&edges_alone).ok_or("The layer has no edges.")?;
        let end = |of: fn(&Edge) -> u32| Arc::new(Vec::from_iter(edges.iter().map(of)));
        let ends = vec![end(|edge| edge.source), end(|edge| edge.target)];
        let mut columns = Vec::new();
        for (name, rows) in ["source", "target"].into_iter().zip(&ends) {
            columns.push(identifiers(layer).at(rows).called(name));
        }
        if layer
            .graph
            .as_ref()
            .is_some_and(|it| it.weights().is_some())
        {
            let weights = Vec::from_iter(edges.iter().map(|edge| edge.weight));
            columns.push(Column::of_values("weight", Values::from(weights)));
        }
        for (name, rows) in ["source_label", "target_label"].into_iter().zip(&ends) {
            columns.extend(labels(layer).map(|labels| labels.at(rows).called(name)));
        }
        let own = attributes.into_iter();
        columns.extend(own.map(|it| Column::of_values(&it.name, it.values)));
        Ok(Self::new(columns, edges.len(), ends))
    }

    /// The rows that a line is about: one, or the two of a pair.
    pub fn rows_of(&self, line: usize) -> impl Iterator<Item = u32> {
        let own = self.ends.is_empty().then_some(line as u32);
        own.into_iter()
            .chain(self.ends.iter().map(move |rows| rows[line]))
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

/// What tells the rows apart: their names, or else their numbers.
pub(super) fn identifiers(layer: &Layer) -> Column {
    Column::of_names(layer).unwrap_or_else(|| Column::of_row_numbers(layer))
}

pub(super) fn labels(layer: &Layer) -> Option<Column> {
    Some(Column::of_attribute(layer, layer.label_attribute()?))
}

/// Whether the names are only a copy of an attribute, such as `id`.
fn repeats_names(dataset: &Dataset) -> bool {
    let is_copied = |names: &Arc<Vec<String>>| {
        let is_copy =
            |it: &Attribute| (0..names.len()).all(|row| it.values.text(row) == names[row]);
        dataset.graph.is_none() && dataset.attributes.iter().any(is_copy)
    };
    dataset.names.as_ref().is_some_and(is_copied)
}
