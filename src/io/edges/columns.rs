//! Which columns of a table hold an edge's ends, weight and direction.

use super::properties::MAX_COLUMNS;
use crate::data::Progress;
use crate::io::escapes::unguarded;
use crate::io::table::{Field, TextTable, is_dictionary, is_number};

/// Pairs of names for an edge's two ends, in lower case and without punctuation. The first that fits wins.
const ENDS: [(&str, &str); 15] = [
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("from", "to"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("parent", "child"),
    ("head", "tail"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("id1", "id2"),
];
/// What may follow such a name, as in `source_id` and SNAP's `FromNodeId`.
const SUFFIXES: [&str; 5] = ["", "id", "node", "nodeid", "name"];
const WEIGHTS: [&str; 6] = ["weight", "weights", "edgeweight", "wt", "w", "value"];

pub struct Columns {
    pub ends: [usize; 2],
    /// A number or a NetworkX dictionary.
    pub weight: Option<usize>,
    /// Gephi's `Type`.
    pub direction: Option<usize>,
    /// The other columns, with their names.
    pub attributes: Vec<(usize, String)>,
    /// The most fields that a row may have.
    pub width: usize,
}

/// A header's names as they are compared. A unit in brackets is no part of a name.
fn keys(header: &[Field]) -> Vec<String> {
    let key = |name: &Field| {
        let letters = name.chars().take_while(|c| !"([".contains(*c)).filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase).collect()
    };
    header.iter().map(key).collect()
}

pub fn named_ends(header: &[Field]) -> Option<[usize; 2]> {
    let keys = keys(header);
    let find = |stem: &str, suffix: &str| keys.iter().position(|key| key.strip_prefix(stem) == Some(suffix));
    let mut pairs = SUFFIXES.iter().flat_map(|suffix| ENDS.iter().map(move |ends| (ends, suffix)));
    pairs.find_map(|((source, target), suffix)| Some([find(source, suffix)?, find(target, suffix)?]))
}

impl Columns {
    /// Goes by the header's names, and otherwise by position: two ends, then a weight.
    pub fn of(table: &TextTable) -> Self {
        let header = table.header.as_deref();
        let top = header.or(table.sample.first().map(Vec::as_slice)).unwrap_or_default();
        let first = top.iter().position(|field| !field.is_empty()).unwrap_or(0);
        let named_ends = header.and_then(named_ends);
        let ends = named_ends.unwrap_or([first, first + 1]);

        let filled =
            |column: usize| table.sample.iter().filter_map(move |row| row.get(column)).filter(|f| !f.is_empty());
        let keys = keys(header.unwrap_or_default());
        let named = |name: &str| keys.iter().position(|key| key == name).filter(|column| !ends.contains(column));
        let third = first + 2;
        let holds_labels = filled(third).count() > 1
            && !filled(third).any(|f| is_number(f) || table.decimal.parse(f).is_ok() || is_dictionary(f));
        let by_position = (named_ends.is_none() && !holds_labels).then_some(third);
        let weight = WEIGHTS.into_iter().find_map(named).or(by_position);
        let direction = named("type").filter(|&column| filled(column).any(|field| is_directed(field).is_some()));
        let width = if header.is_some() { top.len() } else { top.len().max(third + 1) };
        let used = [Some(ends[0]), Some(ends[1]), weight, direction];
        // What stands before the first name is the index of pandas or R.
        let others = (first..width).filter(|&column| !used.contains(&Some(column)));
        let name = |column: usize| match header.map(|header| &header[column]).filter(|name| !name.is_empty()) {
            Some(name) if !top[..column].contains(name) => unguarded(name).unwrap_or(name).to_owned(),
            _ => format!("column_{column}"),
        };
        let attributes = others.take(MAX_COLUMNS + 1).map(|column| (column, name(column))).collect();
        Self { ends, weight, direction, attributes, width }
    }

    /// Says which column was taken for the weight without being called so.
    pub fn note_choices(&self, table: &TextTable, progress: &Progress) {
        let header = table.header.as_deref().unwrap_or_default();
        if let Some(column) =
            self.weight.filter(|&column| keys(header).get(column).is_some_and(|key| !key.contains("weight")))
        {
            progress.note(format!("Took the column {} for the weights.", header[column]));
        }
    }
}

pub fn is_directed(kind: &str) -> Option<bool> {
    let kinds = [("directed", true), ("undirected", false), ("mutual", false)];
    kinds.into_iter().find(|(name, _)| kind.eq_ignore_ascii_case(name)).map(|(_, directed)| directed)
}
