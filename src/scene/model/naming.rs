//! What a layer's rows are called, which class each is in, and how they are found by their text.

use std::collections::HashSet;

use super::{ColourBy, ColourMap, Layer};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Attribute, Dataset, Kind, Values, holds_text, spread_rows};

/// Text under one of these names says who or what a row is. The earlier are preferred.
const LABEL_NAMES: [&str; 5] = ["label", "name", "title", "text", "sentence"];
/// Enough rows to tell labels from classes.
const SAMPLED: usize = 1024;

/// The one of some attributes that had best label a dataset's rows: text that few rows share. Beside
/// names that say something already, or on a cloud, it must be called a label or the like.
pub(super) fn label_among<'a>(attributes: &'a [Attribute], dataset: &Dataset) -> Option<&'a str> {
    let tells_rows_apart = |attribute: &&Attribute| {
        let Values::Text(texts) = &*attribute.values else {
            return false;
        };
        let sample = spread_rows(texts.len(), SAMPLED).map(|row| &texts[row]);
        let filled = Vec::from_iter(sample.filter(|text| !text.is_empty()));
        2 * HashSet::<_>::from_iter(&filled).len() > filled.len()
    };
    let candidates = || attributes.iter().filter(tells_rows_apart);
    let called = |name: &&str| candidates().find(|it| it.name.eq_ignore_ascii_case(name));
    let has_telling_names = dataset.names.as_ref().is_some_and(|names| {
        spread_rows(names.len(), SAMPLED).any(|row| names[row].parse::<i64>().is_err())
    });
    let takes_any = !has_telling_names && dataset.kind() != Kind::Cloud;
    let chosen = LABEL_NAMES.iter().find_map(called);
    let chosen = chosen.or_else(|| candidates().next().filter(|_| takes_any));
    chosen.map(|attribute| attribute.name.as_str())
}

impl Layer {
    /// The attribute that the rows are labelled by.
    pub fn label_attribute(&self) -> Option<&Attribute> {
        self.dataset.attribute(self.appearance.label_by.as_ref()?)
    }

    /// Whether its rows go by more than their numbers.
    pub fn is_labelled(&self) -> bool {
        self.dataset.names.is_some() || self.label_attribute().is_some()
    }

    /// What a row is called: by its label, or else its name, or else its number.
    pub fn label_of(&self, row: u32) -> String {
        let label = self.label_attribute().map(|it| self.value_of(it, row));
        let name = || match &self.dataset.names {
            Some(names) => names[row as usize].clone(),
            None => self.row_number(row).to_string(),
        };
        label.filter(|label| !label.is_empty()).unwrap_or_else(name)
    }

    /// A row's value as people read it: `2 Ground`, and not `2`.
    pub fn value_of(&self, attribute: &Attribute, row: u32) -> String {
        match self.dataset.categories(&attribute.name) {
            Some(categories) => categories.label(attribute.values.number(row as usize)),
            None => attribute.values.text(row as usize),
        }
    }

    /// The categories that the rows are coloured by, or else those that they opened with.
    pub fn classes(&self) -> Option<&Attribute> {
        let name = match &self.appearance.colour_by {
            ColourBy::Attribute(name) if self.appearance.map == ColourMap::Categories => name,
            _ => self.labels.classes.as_ref()?,
        };
        self.dataset.attribute(name)
    }

    /// The names and every attribute of text, with the labels first.
    pub fn texts(&self) -> Vec<&[String]> {
        let label = self.label_attribute();
        let is_other = |it: &&Attribute| label.is_none_or(|label| label.name != it.name);
        let others = self.dataset.attributes.iter().filter(is_other);
        let names = self.dataset.names.as_deref().map(Vec::as_slice);
        let first = label.and_then(texts_of).into_iter().chain(names);
        first.chain(others.filter_map(texts_of)).collect()
    }

    /// The rows that have `part` in any of their text, in any letter case. Matches in labels come
    /// first, and then the shortest, since the part is most of them.
    pub fn rows_named(&self, part: &str) -> Vec<u32> {
        let part = part.to_lowercase();
        let columns = self.texts();
        let rank = |row: usize| {
            let column = columns.iter().position(|it| holds_text(&it[row], &part))?;
            Some((column, columns[column][row].len(), row as u32))
        };
        let found = parallel::map(blocks(self.dataset.len(), 4 * BLOCK), |rows| {
            Vec::from_iter(rows.filter_map(rank))
        });
        let mut found = found.concat();
        found.sort_unstable();
        found.into_iter().map(|(.., row)| row).collect()
    }
}

fn texts_of(attribute: &Attribute) -> Option<&[String]> {
    match &*attribute.values {
        Values::Text(texts) => Some(texts),
        _ => None,
    }
}
