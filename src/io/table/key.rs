//! Finds the column of a table of attributes that says which node each row is about.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashSet;

use super::Field;
use super::header::{ends_like_an_id, is_word};
use crate::data::{Dataset, Remedy};
use crate::io::ErrorKind;
use crate::io::error::{counted, quoted};
use crate::io::shared::points;

/// As a key, asks for the rows to be taken in the order of the nodes.
const NO_KEY: &str = "none";

pub fn names_nodes(title: &str) -> bool {
    let title = title.to_lowercase().replace(['_', ' '], "");
    points::is_row_label(&title) || ["name", "nodeid", "vertex"].contains(&title.as_str())
}

/// The dataset with names for its rows, if an attribute such as `id` gives each its own.
#[doc(hidden)]
pub fn with_names(dataset: &Dataset) -> Cow<'_, Dataset> {
    let ids = dataset
        .attributes
        .iter()
        .find(|attribute| names_nodes(&attribute.name));
    let Some(ids) = ids.filter(|_| dataset.names.is_none()) else {
        return Cow::Borrowed(dataset);
    };
    let names: Vec<_> = (0..dataset.len()).map(|row| ids.values.text(row)).collect();
    if names.iter().collect::<HashSet<_>>().len() == names.len() {
        Cow::Owned(Dataset {
            names: Some(names.into()),
            ..dataset.clone()
        })
    } else {
        Cow::Borrowed(dataset)
    }
}

/// How surely a column's title says that it names the rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Title {
    Other,
    /// `id`, `name` or `user_id`.
    Id,
    /// `node`, which overrules all others.
    Node,
}

/// How a column's cells compare with the names of the nodes.
struct Candidate {
    column: usize,
    title: Title,
    /// How many nodes it names.
    named: usize,
    /// Whether no cell repeats.
    is_unique: bool,
    has_words: bool,
}

pub struct Keys<'t, F> {
    pub header: Option<&'t [Field<'t>]>,
    pub rows: &'t [Vec<Field<'t>>],
    pub dataset: &'t Dataset,
    pub row_of: F,
}

impl<F: Fn(&str) -> Option<u32>> Keys<'_, F> {
    /// The column that the user chose by its title or its number.
    pub fn chosen(&self, key: &str) -> Result<Option<usize>, ErrorKind> {
        let titles = self.header.unwrap_or_default();
        let exact = titles.iter().position(|title| title == key);
        let titled = exact.or_else(|| {
            titles
                .iter()
                .position(|title| title.to_lowercase() == key.to_lowercase())
        });
        let numbered = key
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1));
        match titled.or(numbered.filter(|&column| column < self.width())) {
            Some(column) if self.candidate(column).named == 0 => {
                let column = self.title(column);
                let example = self.example();
                Err(ErrorKind::invalid(format!(
                    "column {column} has none of the nodes' names, such as {example}"
                )))
            }
            Some(column) => Ok(Some(column)),
            None if key != NO_KEY => {
                let titles: Vec<_> = (0..self.width().min(20))
                    .map(|column| self.title(column))
                    .collect();
                Err(ErrorKind::invalid(format!(
                    "it has no column {}. Its columns are {}",
                    quoted(key),
                    titles.join(", ")
                )))
            }
            None if self.rows.len() == self.dataset.len() => Ok(None),
            None => Err(ErrorKind::invalid(format!("it has {}", self.counts()))),
        }
    }

    /// The column that names the nodes, or `None` if the table has no names and a row for each
    /// node.
    pub fn find(&self) -> Result<Option<usize>, ErrorKind> {
        let nodes = self.dataset.len();
        let has_row_each = self.rows.len() == self.dataset.len();
        // A lone column holds values, and nothing in a table without a header marks a later one as
        // names.
        let width = if self.width() == 1 {
            0
        } else {
            self.header.map_or(1, <[_]>::len)
        };
        let all: Vec<_> = (0..width).map(|column| self.candidate(column)).collect();
        let has_index = self.header.is_some_and(|header| header[0].is_empty());
        let is_plausible = |own: &&Candidate| {
            // Classes and counts can pass for the names of numbered nodes. Unlike names, they
            // repeat.
            let repeats = has_row_each && 2 * own.named <= nodes;
            let follows_index = own.column == 1 && has_index && own.named == self.rows.len();
            let is_likely = !repeats && (own.has_words || own.column == 0 || follows_index);
            own.named > 0 && (own.title > Title::Other || own.named == nodes || is_likely)
        };
        let merit = |own: &&Candidate| {
            (
                own.title == Title::Node,
                own.named,
                own.title,
                Reverse(own.column),
            )
        };
        let Some(best) = all.iter().filter(is_plausible).max_by_key(merit) else {
            return self.by_order(&all).map(|()| None);
        };
        let is_rival = |other: &&Candidate| {
            let is_as_good = other.named == best.named && other.title == best.title;
            let is_declared =
                other.title > best.title && other.is_unique && 2 * other.named > self.rows.len();
            (is_as_good || is_declared) && self.owners(other.column).ne(self.owners(best.column))
        };
        if let Some(rival) = all.iter().filter(is_plausible).find(is_rival) {
            let [a, b] = [best.column.min(rival.column), best.column.max(rival.column)]
                .map(|column| self.title(column));
            return Err(ErrorKind::ambiguous(
                Remedy::Key,
                format!("the columns {a} and {b} could both name the nodes"),
            ));
        }
        // Counting from 1 where the nodes count from 0 would give each node its neighbour's values.
        if has_row_each && best.is_unique && !best.has_words && best.named < nodes {
            let column = self.title(best.column);
            let named = best.named;
            let cause = format!(
                "it has a row for each node, but column {column} names only {named} of the {nodes}"
            );
            return Err(ErrorKind::ambiguous(Remedy::Key, cause));
        }
        Ok(Some(best.column))
    }

    /// Refuses to go by the order of the rows where their count is wrong, or where they seem to
    /// have names.
    fn by_order(&self, all: &[Candidate]) -> Result<(), ErrorKind> {
        let example = self.example();
        if self.rows.len() != self.dataset.len() {
            let cause = format!(
                "it has {}, and no column of names such as {example}",
                self.counts()
            );
            return Err(if all.iter().any(|own| own.named > 0) {
                ErrorKind::ambiguous(Remedy::Key, cause)
            } else {
                ErrorKind::invalid(cause)
            });
        }
        let Some(names) = &self.dataset.names else {
            return Ok(());
        };
        let are_places = names
            .iter()
            .enumerate()
            .all(|(row, name)| name.parse() == Ok(row));
        let offers_names = |own: &&Candidate| {
            if own.has_words {
                own.named > 0
                    || (!are_places
                        && own.is_unique
                        && (own.column == 0 || own.title > Title::Other))
            } else {
                own.title > Title::Other
            }
        };
        match all.iter().find(offers_names) {
            Some(own) => {
                let column = self.title(own.column);
                Err(ErrorKind::ambiguous(
                    Remedy::Key,
                    format!(
                        "column {column} seems to hold names, but not the nodes', such as {example}"
                    ),
                ))
            }
            None => Ok(()),
        }
    }

    fn candidate(&self, column: usize) -> Candidate {
        let mut seen = HashSet::default();
        let is_unique = self.cells(column).all(|cell| seen.insert(cell));
        let title = match self.header.and_then(|header| header.get(column)) {
            Some(title) if title.eq_ignore_ascii_case("node") => Title::Node,
            // A `class_id` repeats.
            Some(title) if names_nodes(title) || (is_unique && ends_like_an_id(title)) => Title::Id,
            _ => Title::Other,
        };
        Candidate {
            column,
            title,
            named: self.owners(column).flatten().collect::<HashSet<_>>().len(),
            is_unique,
            has_words: self
                .cells(column)
                .any(|cell| cell.parse::<f64>().is_err() && is_word(cell)),
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows
            .iter()
            .map(move |row| row.get(column).map_or("", |cell| cell))
    }

    fn owners(&self, column: usize) -> impl Iterator<Item = Option<u32>> {
        self.cells(column).map(&self.row_of)
    }

    fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// A column as messages call it.
    fn title(&self, column: usize) -> String {
        let title = self
            .header
            .and_then(|header| header.get(column))
            .filter(|title| !title.is_empty());
        title.map_or_else(|| (column + 1).to_string(), |title| quoted(title))
    }

    fn example(&self) -> String {
        quoted(&self.dataset.name_of(0))
    }

    fn counts(&self) -> String {
        format!(
            "{} for {}",
            counted(self.rows.len(), "row"),
            counted(self.dataset.len(), "node")
        )
    }
}
