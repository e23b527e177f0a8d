//! The edges in one block of rows, as one thread reads them.

use super::columns::{Columns, is_directed};
use super::names::Listed;
use crate::data::Edge;
use crate::io::error::quoted;
use crate::io::escapes::{from_word, unguarded};
use crate::io::table::{Decimal, DecimalMark, Field, is_dictionary, is_number};
use crate::io::words;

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
}

impl<'a> Run<'a> {
    #[inline]
    pub fn push(&mut self, fields: &[Field<'a>], columns: &'a Columns, decimal: Decimal) -> Result<(), String> {
        if fields.len() > columns.width {
            let (found, width) = (fields.len(), columns.width);
            return Err(format!("this row has {found} fields, not {width}. Quote a name that holds the separator"));
        }
        let field = |column: usize| fields.get(column).filter(|field| !field.is_empty());
        let [Some(source), Some(target)] = columns.ends.map(field) else {
            let (end, row) = (if field(columns.ends[0]).is_none() { "source" } else { "target" }, fields.join(" "));
            return Err(format!("an edge needs two nodes, but the row {} has no {end}", quoted(row.trim())));
        };
        let (source, target) = (self.text(source), self.text(target));
        let (index, mut edge) =
            (self.listed.edges.len(), Edge::new(self.listed.key(&source), self.listed.key(&target)));
        let mut weight = columns.weight.and_then(field).map(|field| &**field);
        if let Some(dictionary) = weight.take_if(|field| is_dictionary(field)) {
            for (key, value) in entries(dictionary) {
                match key {
                    "weight" => weight = Some(value),
                    _ => self.cells.push((index, key.to_owned().into(), value.to_owned().into())),
                }
            }
        }
        if let Some(text) = weight {
            edge.weight = decimal.parse(text).map_err(|cause| format!("the weight {cause}"))?;
            self.weighted += 1;
        }
        if let Some(kind) = columns.direction.and_then(field) {
            match is_directed(kind) {
                Some(true) => self.directed = true,
                Some(false) => self.undirected.push(index),
                None => return Err(format!("the type {} is neither Directed nor Undirected", quoted(kind))),
            }
        }
        for (column, name) in &columns.attributes {
            let value = field(*column).map(|field| match decimal.mark {
                DecimalMark::Comma if is_number(field) => field.replace(',', ".").into(),
                _ => self.text(field),
            });
            self.cells.extend(value.map(|value| (index, name.into(), value)));
        }
        self.listed.edges.push(edge);
        Ok(())
    }

    /// Takes a line of two percent-encoded names and perhaps a weight.
    pub fn push_encoded(&mut self, line: &'a str) -> Result<(), String> {
        if line.starts_with('#') {
            return Ok(());
        }
        let mut words = line.split_ascii_whitespace();
        let [Some(source), Some(target), weight, None] = std::array::from_fn(|_| words.next()) else {
            return Err("an edge needs two nodes, and may add a weight".to_owned());
        };
        let [source, target] = [source, target].map(|word| self.listed.key(&from_word(word)));
        self.weighted += usize::from(weight.is_some());
        self.listed.edges.push(Edge { source, target, weight: weight.map_or(Ok(1.0), words::number)? });
        Ok(())
    }

    #[inline]
    fn text(&mut self, field: &Field<'a>) -> Field<'a> {
        let Some(name) = unguarded(field) else { return field.clone() };
        self.unguarded = true;
        name.to_owned().into()
    }
}

/// The keys and values of a Python dictionary such as `{'weight': np.float64(0.5), 'colour': 'red'}`.
fn entries(dictionary: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut quote, mut depth) = (None, 0);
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
    dictionary[1..dictionary.len() - 1].split(is_separator).filter_map(|entry| {
        let (key, value) = entry.split_once("':").or_else(|| entry.split_once("\":"))?;
        let value = value.trim();
        let wrapped = value.strip_prefix("np.").and_then(|call| call.strip_suffix(')')?.split_once('('));
        let [key, value] =
            [key, wrapped.map_or(value, |(_, inner)| inner)].map(|text| text.trim_matches([' ', '\'', '"']));
        Some((key, value))
    })
}
