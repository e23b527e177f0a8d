//! The edges in one block of rows, as one thread reads them.

use super::columns::{Columns, is_directed};
use super::dialect::{Dialect, whole_float};
use super::names::{Listed, plain_number};
use crate::data::Edge;
use crate::io::error::quoted;
use crate::io::shared::escapes::{from_word, unguarded};
use crate::io::shared::words;
use crate::io::table::{DecimalMark, Field, is_dictionary, is_missing, is_number};

#[derive(Default)]
pub struct Run<'a> {
    pub listed: Listed<'a>,
    pub weighted: usize,
    pub directed: bool,
    /// Which edges are declared undirected.
    pub undirected: Vec<usize>,
    /// An edge, the name of one of its attributes, and the value.
    pub cells: Vec<(usize, Field<'a>, Field<'a>)>,
    /// Whether a field had an apostrophe before a formula.
    pub unguarded: bool,
    /// The first row with only one end.
    pub first_lone: Option<String>,
}

impl<'a> Run<'a> {
    #[inline]
    pub fn push(
        &mut self,
        fields: &[Field<'a>],
        columns: &'a Columns,
        dialect: &Dialect,
    ) -> Result<(), String> {
        if fields.len() > columns.width {
            let found = fields.len();
            let width = columns.width;
            return Err(format!(
                "this row has {found} fields, not {width}. Quote a name that holds the separator"
            ));
        }
        let field = |column: usize| fields.get(column).filter(|field| !field.is_empty());
        if dialect
            .type_column
            .is_some_and(|column| field(column).is_none())
            && let Some(kind) = field(columns.ends[1]).filter(|it| is_directed(it).is_some())
        {
            return Err(format!(
                "this row lacks one of its ends, and has the type {} in place of its target",
                quoted(kind)
            ));
        }
        let source = field(columns.ends[0]).and_then(|name| self.key(name, dialect.is_numbered[0]));
        let target = field(columns.ends[1]).and_then(|name| self.key(name, dialect.is_numbered[1]));
        let mut weight = columns.weight.and_then(field).map(|field| &**field);
        let (Some(source), Some(target)) = (source, target) else {
            let is_whole_row =
                dialect.has_empty_cells || columns.ends.iter().all(|&end| end < fields.len());
            let is_weightless = weight.is_none_or(|weight| {
                is_missing(weight) || dialect.decimal.parse(weight) == Ok(0.0)
            });
            return self.push_lone([source, target], fields, is_whole_row && is_weightless);
        };
        let index = self.listed.edges.len();
        let mut edge = Edge::new(source, target);
        if let Some(dictionary) = weight.take_if(|field| is_dictionary(field)) {
            for (key, value) in entries(dictionary) {
                match key {
                    "weight" => weight = Some(value),
                    _ => self
                        .cells
                        .push((index, key.to_owned().into(), value.to_owned().into())),
                }
            }
        }
        match weight.map(|text| dialect.decimal.parse(text)) {
            Some(Ok(weight)) => {
                edge.weight = weight;
                self.weighted += 1;
            }
            Some(Err(cause)) if !weight.is_some_and(is_missing) => {
                return Err(format!("the weight {cause}"));
            }
            _ => {}
        }
        if let Some(kind) = columns.direction.and_then(field) {
            match is_directed(kind) {
                Some(true) => self.directed = true,
                Some(false) => self.undirected.push(index),
                None => {
                    return Err(format!(
                        "the type {} is neither Directed nor Undirected",
                        quoted(kind)
                    ));
                }
            }
        }
        for ((column, name), &is_numeric) in columns.attributes.iter().zip(&dialect.is_numeric) {
            let cell = field(*column).filter(|cell| !(is_numeric && is_missing(cell)));
            let value = cell.map(|field| match dialect.decimal.mark {
                DecimalMark::Comma if is_number(field) => field.replace(',', ".").into(),
                _ => self.text(field),
            });
            self.cells
                .extend(value.map(|value| (index, name.into(), value)));
        }
        self.listed.edges.push(edge);
        Ok(())
    }

    /// Takes a row that lacks an end for a node without an edge.
    #[cold]
    fn push_lone(
        &mut self,
        [source, target]: [Option<u32>; 2],
        fields: &[Field],
        is_sound: bool,
    ) -> Result<(), String> {
        let row = || fields.join(" ").trim().to_owned();
        let Some(node) = source.or(target).filter(|_| is_sound) else {
            let end = if source.is_none() { "source" } else { "target" };
            return Err(format!(
                "an edge needs two nodes, but the row {} has no {end}",
                quoted(&row())
            ));
        };
        self.listed.lone.push(node);
        self.first_lone.get_or_insert_with(row);
        Ok(())
    }

    /// The key of the node that a cell names, unless it says that there is none.
    #[inline]
    fn key(&mut self, name: &Field<'a>, is_numbered: bool) -> Option<u32> {
        if let Some(number) = plain_number(name) {
            return Some(number);
        }
        if is_numbered && is_missing(name) {
            return None;
        }
        if is_numbered && let Some(number) = whole_float(name) {
            return Some(self.listed.key_of_number(number));
        }
        let name = self.text(name);
        Some(self.listed.key(&name))
    }

    /// Takes a line of two percent-encoded names and perhaps a weight.
    pub fn push_encoded(&mut self, line: &'a str) -> Result<(), String> {
        if line.starts_with('#') {
            return Ok(());
        }
        let mut words = line.split_ascii_whitespace();
        let [Some(source), Some(target), weight, None] = std::array::from_fn(|_| words.next())
        else {
            return Err("an edge needs two nodes, and may add a weight".to_owned());
        };
        let [source, target] = [source, target].map(|word| self.listed.key(&from_word(word)));
        self.weighted += usize::from(weight.is_some());
        self.listed.edges.push(Edge {
            source,
            target,
            weight: weight.map_or(Ok(1.0), words::number)?,
        });
        Ok(())
    }

    #[inline]
    fn text(&mut self, field: &Field<'a>) -> Field<'a> {
        let Some(name) = unguarded(field) else {
            return field.clone();
        };
        self.unguarded = true;
        name.to_owned().into()
    }
}

/// The keys and values of a Python dictionary such as
/// `{'weight': np.float64(0.5), 'colour': 'red'}`.
fn entries(dictionary: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut quote = None;
    let mut depth = 0;
    let is_separator = move |c: char| {
        match (quote, c) {
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1i64,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        c == ',' && quote.is_none() && depth == 0
    };
    dictionary[1..dictionary.len() - 1]
        .split(is_separator)
        .filter_map(|entry| {
            let (key, value) = entry.split_once("':").or_else(|| entry.split_once("\":"))?;
            let value = value.trim();
            let wrapped = value
                .strip_prefix("np.")
                .and_then(|call| call.strip_suffix(')')?.split_once('('));
            let [key, value] = [key, wrapped.map_or(value, |(_, inner)| inner)]
                .map(|text| text.trim_matches([' ', '\'', '"']));
            Some((key, value))
        })
}
