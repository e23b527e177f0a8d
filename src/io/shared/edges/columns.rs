//! Which columns of a table hold an edge's ends, weight and direction.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::properties::MAX_COLUMNS;
use crate::data::{Progress, Remedy};
use crate::io::ErrorKind;
use crate::io::error::quoted;
use crate::io::shared::escapes::unguarded;
use crate::io::table::{
    Field, Separator, TextTable, Titles, is_dictionary, is_number, is_word, title_key,
};

/// Pairs of names for an edge's two ends, in lower case and without punctuation. The first that
/// fits wins.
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
/// STRING's last column, which sums up those before it.
const COMBINED_SCORE: &str = "combinedscore";
/// A third column of such a name holds numbers, but no weights.
const NOT_WEIGHTS: [&str; 12] = [
    "time",
    "timestamp",
    "ts",
    "t",
    "date",
    "datetime",
    "year",
    "id",
    "edgeid",
    "key",
    "type",
    "label",
];
/// Unix times from 1990 to 2099.
const TIMES: RangeInclusive<u64> = 631_152_000..=4_102_444_799;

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

fn keys(header: &[Field]) -> Vec<String> {
    header.iter().map(|name| title_key(name)).collect()
}

pub fn named_ends(header: &[Field]) -> Option<[usize; 2]> {
    let titles = Titles::of(header);
    let find = |stem: &str, suffix: &str| titles.find(&[stem, suffix].concat());
    let mut pairs = SUFFIXES
        .iter()
        .flat_map(|suffix| ENDS.iter().map(move |ends| (ends, suffix)));
    pairs
        .find_map(|((source, target), suffix)| Some([find(source, suffix)?, find(target, suffix)?]))
}

pub fn named_weight(header: &[Field]) -> Option<usize> {
    let titles = Titles::of(header);
    let mut names = WEIGHTS.into_iter().chain([COMBINED_SCORE]);
    names.find_map(|name| titles.find(name))
}

/// The header or the first row, and its first column that is neither empty nor an index.
fn top_row<'t, 'a>(table: &'t TextTable<'a>) -> (&'t [Field<'a>], usize) {
    let top = table.header.as_ref().or(table.sample.first());
    let top = top.map_or(&[][..], Vec::as_slice);
    let first = top.iter().position(|field| !field.is_empty()).unwrap_or(0);
    let has_index = !table.edition.is_first() && table.is_index(0);
    (top, first.max(usize::from(has_index)))
}

impl Columns {
    pub fn ends_of(table: &TextTable) -> [usize; 2] {
        let (_, first) = top_row(table);
        let named = table.header.as_deref().and_then(named_ends);
        named.unwrap_or([first, first + 1])
    }

    /// Goes by the header's names, and otherwise by position: two ends, then a weight.
    pub fn of(table: &TextTable) -> Self {
        let header = table.header.as_deref();
        let (top, first) = top_row(table);
        let is_current = !table.edition.is_first();
        let named_ends = header.and_then(named_ends);
        let ends = Self::ends_of(table);

        let filled = |column: usize| {
            table
                .sample
                .iter()
                .filter_map(move |row| row.get(column))
                .filter(|f| !f.is_empty())
        };
        let keys = keys(header.unwrap_or_default());
        let named = |name: &str| {
            keys.iter()
                .position(|key| key == name)
                .filter(|column| !ends.contains(column))
        };
        let third = first + 2;
        let holds_labels = filled(third).count() > 1
            && !filled(third)
                .any(|f| is_number(f) || table.decimal.parse(f).is_ok() || is_dictionary(f));
        let is_time = |cell: &Field| cell.parse().is_ok_and(|seconds| TIMES.contains(&seconds));
        let is_other = match keys.get(third) {
            Some(key) => NOT_WEIGHTS.contains(&key.as_str()),
            None => {
                table.konect().is_none() && filled(third).count() > 1 && filled(third).all(is_time)
            }
        };
        let by_position =
            (named_ends.is_none() && !holds_labels && !(is_other && is_current)).then_some(third);
        let weight = WEIGHTS
            .into_iter()
            .chain(is_current.then_some(COMBINED_SCORE))
            .find_map(named)
            .or(by_position);
        let direction = named("type")
            .filter(|&column| filled(column).any(|field| is_directed(field).is_some()));
        let is_konect = table.konect().is_some();
        let width = if header.is_some() {
            top.len()
        } else {
            top.len().max(third + 1 + usize::from(is_konect))
        };
        let used = [Some(ends[0]), Some(ends[1]), weight, direction];
        // What stands before the first name is the index of pandas or R.
        let others = (first..width).filter(|&column| !used.contains(&Some(column)));
        // Later entries replace earlier ones, so each name ends with its first column.
        let backwards = top.iter().enumerate().rev();
        let first_with: HashMap<&Field, usize> = backwards.map(|(at, name)| (name, at)).collect();
        let name = |column: usize| match header
            .map(|header| &header[column])
            .filter(|name| !name.is_empty())
        {
            Some(name) if first_with[name] == column => unguarded(name).unwrap_or(name).to_owned(),
            None if is_konect && column == 3 => "timestamp".to_owned(),
            _ => format!("column_{column}"),
        };
        let attributes = others
            .take(MAX_COLUMNS + 1)
            .map(|column| (column, name(column)))
            .collect();
        Self {
            ends,
            weight,
            direction,
            attributes,
            width,
        }
    }

    /// Whether the sample has words in a column beside the ends.
    pub fn has_words(&self, table: &TextTable) -> bool {
        (0..table.width())
            .filter(|column| !self.ends.contains(column))
            .any(|column| table.cells(column).any(is_word))
    }

    /// The doubt about rows whose first two fields need not be an edge's ends, nor the only ones,
    /// as where more than a weight comes and goes.
    pub fn doubt(&self, table: &TextTable) -> Option<ErrorKind> {
        let shortest = table.shortest_row;
        let longest = table.sample.iter().map(Vec::len).max()?;
        if table.header.is_none() && table.konect().is_none() && shortest == longest && longest > 3
        {
            // NetworkX writes its dictionary straight after the two names.
            if table.separator == Separator::Blanks && table.cells(longest - 1).all(is_dictionary) {
                let cause = format!(
                    "its rows have {} fields before a dictionary, not 2",
                    longest - 1
                );
                return Some(ErrorKind::ambiguous(Remedy::QuotesOrEnds, cause));
            }
            let is_node = |field: &Field| {
                field
                    .parse::<u32>()
                    .is_ok_and(|id| !TIMES.contains(&id.into()))
            };
            if table.sample.len() == 2 && table.sample.iter().flatten().all(is_node) {
                let cause = format!(
                    "its two rows could be the sources and the targets of {longest} edges, each of which needs a row"
                );
                return Some(ErrorKind::ambiguous(Remedy::Ends, cause));
            }
        }
        if shortest >= longest || longest <= 2 || table.konect().is_some() {
            return None;
        }
        let remedy = if table.separator == Separator::Blanks && self.has_words(table) {
            Remedy::QuotesOrEnds
        } else if table.header.is_none() && (longest > 3 || self.has_words(table)) {
            Remedy::Ends
        } else {
            return None;
        };
        Some(ErrorKind::ambiguous(
            remedy,
            format!("its rows have from {shortest} to {longest} fields"),
        ))
    }

    /// The doubt about a table that lacks one of its ends, so that the next column would pass for it.
    pub fn missing_end(&self, header: &[Field], table: &TextTable) -> Option<ErrorKind> {
        let keys = self.ends.map(|end| header.get(end).map(|it| title_key(it)));
        // A tree may well be listed as `id,parent`.
        let partner = |key: &str| {
            let is_spelt = |stem: &str| SUFFIXES.iter().any(|end| key == [stem, end].concat());
            let pairs = ENDS.into_iter().filter(|&(first, _)| first != "parent");
            let mut both_ways = pairs.flat_map(|(a, b)| [(a, b), (b, a)]);
            Some(both_ways.find(|(own, _)| is_spelt(own))?.1)
        };
        [(0, 1), (1, 0)].into_iter().find_map(|(own, other)| {
            let (key, column) = (keys[own].as_deref()?, self.ends[own]);
            let is_other = WEIGHTS.contains(&key) || NOT_WEIGHTS.contains(&key);
            let has_directions = || table.cells(column).any(|it| is_directed(it).is_some());
            let missing = match keys[other].as_deref().and_then(partner) {
                Some(missing) if is_other => missing,
                _ if key == "type" && has_directions() => ["source", "target"][own],
                _ => return None,
            };
            let cause = format!(
                "it has no column called {missing}, and {} does not name the ends of edges",
                quoted(&header[column])
            );
            Some(ErrorKind::ambiguous(Remedy::MissingEnd, cause))
        })
    }

    /// Says which column was taken for the weight without being called so.
    pub fn note_choices(&self, table: &TextTable, progress: &Progress) {
        let header = table.header.as_deref().unwrap_or_default();
        if let Some(column) = self.weight.filter(|&column| {
            keys(header)
                .get(column)
                .is_some_and(|key| !key.contains("weight"))
        }) {
            progress.note(format!(
                "Took the column {} for the weights.",
                header[column]
            ));
        }
    }
}

pub fn is_directed(kind: &str) -> Option<bool> {
    let kinds = [("directed", true), ("undirected", false), ("mutual", false)];
    kinds
        .into_iter()
        .find(|(name, _)| kind.eq_ignore_ascii_case(name))
        .map(|(_, directed)| directed)
}
