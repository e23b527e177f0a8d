//! Makes a dataset of the nodes and edges that a file declares, in whatever order they come.

use std::sync::Arc;

use foldhash::HashSet;

use super::ids::Rows;
use crate::data::{Attribute, Dataset, Edge, MAX_ROWS, Matrix, Progress, Values};
use crate::io::error::{counted, quoted};
use crate::io::shared::edges::{Listing, Properties};
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

/// How many nodes a header may declare beyond one for each byte of the file.
const MAX_UNLISTED_NODES: usize = 1 << 22;

#[derive(Default)]
pub struct Builder<'a> {
    ids: Vec<String>,
    rows: Rows,
    declared: Vec<bool>,
    /// Whether the ids are names, for which no label may stand in.
    pub ids_are_names: bool,
    pub nodes: Properties<'a>,
    pub edges: Listing<'a>,
    left_out: Vec<&'static str>,
}

impl<'a> Builder<'a> {
    /// The row of a node, which need not be declared yet.
    pub fn row(&mut self, id: &str) -> Result<u32, String> {
        if let Some(row) = self.rows.get(id) {
            return Ok(row);
        }
        if id.is_empty() {
            return Err("a node's id is empty".to_owned());
        }
        self.rows.insert(id, self.ids.len() as u32);
        self.ids.push(id.to_owned());
        self.declared.push(false);
        Ok(self.ids.len() as u32 - 1)
    }

    pub fn declare(&mut self, id: &str) -> Result<usize, String> {
        let row = self.row(id)? as usize;
        if std::mem::replace(&mut self.declared[row], true) {
            return Err(format!("two nodes have the id {}", quoted(id)));
        }
        Ok(row)
    }

    /// Adds `count` nodes, called 1, 2 and so on after `prefix`, for a format that refers to them
    /// by position.
    pub fn number_nodes(
        &mut self,
        prefix: &str,
        count: usize,
        source: &Source,
    ) -> Result<(), String> {
        let limit = MAX_ROWS.min(source.bytes().len() + MAX_UNLISTED_NODES) - self.ids.len();
        if count > limit {
            return Err(format!(
                "{count} nodes are more than the limit of {limit} for a file of this size"
            ));
        }
        self.ids
            .extend((1..=count).map(|number| format!("{prefix}{number}")));
        Ok(())
    }

    /// Adds an edge between two ids, and gives its index.
    pub fn link(
        &mut self,
        source: &str,
        target: &str,
        directed: Option<bool>,
    ) -> Result<usize, String> {
        let edge = Edge::new(self.row(source)?, self.row(target)?);
        Ok(self.edges.push(edge, directed))
    }

    pub fn weigh(&mut self, edge: usize, weight: &str) -> Result<(), String> {
        if !weight.trim().is_empty() {
            self.edges.weigh(
                edge,
                words::number(weight).map_err(|cause| format!("the weight {cause}"))?,
            );
        }
        Ok(())
    }

    /// Sets the colour channels of a node from `#RRGGBB`, and tells whether the text had that form.
    pub fn paint(&mut self, row: usize, colour: &str) -> Result<bool, String> {
        let digits = colour.strip_prefix('#').filter(|digits| digits.len() == 6);
        let Some(packed) = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) else {
            return Ok(false);
        };
        for (name, channel) in ["red", "green", "blue"]
            .into_iter()
            .zip(&packed.to_be_bytes()[1..])
        {
            self.nodes.set(name, row, channel.to_string())?;
        }
        Ok(true)
    }

    /// See [`Properties::retype_numbers`].
    pub fn retype_numbers(&mut self, source: &Source) {
        if !source.options.edition.is_first() {
            self.nodes.retype_numbers();
            self.edges.properties.retype_numbers();
        }
    }

    pub fn leave_out(&mut self, what: &'static str) {
        if !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }

    pub fn finish(self, source: &Source) -> Result<Dataset, ErrorKind> {
        let progress = source.progress;
        if self.ids.is_empty() {
            return Err(ErrorKind::invalid("it lists no nodes"));
        }
        let undeclared = self.declared.iter().filter(|declared| !**declared).count();
        if (1..self.ids.len()).contains(&undeclared) {
            progress.note(format!(
                "Added {} that only edges name.",
                counted(undeclared, "node")
            ));
        }
        if !self.left_out.is_empty() {
            progress.note(format!("Left out: {}.", self.left_out.join(", ")));
        }
        let attributes = self.nodes.finish(self.ids.len(), progress)?;
        let mut dataset = Dataset {
            attributes,
            ..self.edges.finish(self.ids, source)?
        };
        if !self.ids_are_names {
            name_by_labels(&mut dataset, progress);
        }
        place(&mut dataset, progress);
        Ok(dataset)
    }
}

/// The row of a node that the file refers to by its number among `count`.
pub fn numbered(word: &str, count: usize) -> Result<u32, String> {
    match word.parse::<usize>() {
        Ok(number) if (1..=count).contains(&number) => Ok(number as u32 - 1),
        _ => Err(format!(
            "{} is not a whole number from 1 to {count}",
            quoted(word)
        )),
    }
}

/// Where the ids only count the nodes and the labels tell them apart, the two change places.
fn name_by_labels(dataset: &mut Dataset, progress: &Progress) {
    let is_serial = |id: &String| id.trim_start_matches('n').parse::<f64>().is_ok();
    let Some(ids) = dataset
        .names
        .clone()
        .filter(|ids| ids.iter().all(is_serial))
    else {
        return;
    };
    let Some(column) = dataset
        .attribute("label")
        .or(dataset.attribute("name"))
        .cloned()
    else {
        return;
    };
    let Values::Text(labels) = &*column.values else {
        return;
    };
    let mut seen = HashSet::default();
    if !labels
        .iter()
        .all(|label| !label.is_empty() && seen.insert(label))
    {
        return progress.note("Named the nodes by their ids, since labels are missing or repeat.");
    }
    dataset
        .attributes
        .retain(|attribute| attribute.name != column.name);
    if *labels != *ids {
        let name = if dataset.attribute("id").is_some() {
            "node_id"
        } else {
            "id"
        };
        dataset.attributes.push(Attribute::new(name, ids.to_vec()));
        dataset.names = Some(Arc::new(labels.clone()));
    }
}

/// Makes positions of the attributes x, y and z. A z that never varies stays an attribute, so the
/// drawing is flat.
fn place(dataset: &mut Dataset, progress: &Progress) {
    let rows = 0..dataset.len();
    let axis = |name: &str| {
        dataset
            .attribute(name)
            .filter(|axis| axis.values.is_numeric())
            .cloned()
    };
    let is_whole = |axis: &Attribute| rows.clone().all(|row| axis.values.number(row).is_finite());
    let varies = |axis: &Attribute| {
        rows.clone()
            .any(|row| axis.values.number(row) != axis.values.number(0))
    };
    let (Some(x), Some(y)) = (axis("x"), axis("y")) else {
        return;
    };
    let axes: Vec<_> = [x, y]
        .into_iter()
        .chain(axis("z").filter(|z| is_whole(z) && varies(z)))
        .collect();
    if !axes.iter().all(is_whole) || !axes.iter().any(varies) {
        return progress
            .note("Kept x and y as attributes, since they do not give each node a place.");
    }
    let values = rows.flat_map(|row| axes.iter().map(move |axis| axis.values.number(row)));
    dataset.positions = Some(Arc::new(
        if axes
            .iter()
            .all(|axis| matches!(*axis.values, Values::F32(_)))
        {
            Matrix::new(values.map(|value| value as f32).collect(), axes.len())
        } else {
            Matrix::new::<f64>(values.collect(), axes.len())
        },
    ));
    dataset
        .attributes
        .retain(|attribute| axes.iter().all(|axis| axis.name != attribute.name));
}
