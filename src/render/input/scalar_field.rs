//! The values that a layer is coloured and filtered by.

use std::sync::Arc;

use foldhash::HashMap;

use super::ColourMap;
use crate::data::{Degree, Graph, Lists, Matrix, Values};

/// A value for each row. Two fields are equal if they are made from the very same data.
#[derive(Clone)]
pub enum ScalarField {
    Coordinate(Arc<Matrix>, usize),
    Degree(Arc<Graph>),
    Column(Arc<Values>),
}

impl PartialEq for ScalarField {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Coordinate(a, axis), Self::Coordinate(b, other_axis)) => {
                Arc::ptr_eq(a, b) && axis == other_axis
            }
            (Self::Degree(a), Self::Degree(b)) => Arc::ptr_eq(a, b),
            (Self::Column(a), Self::Column(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl ScalarField {
    /// Whether its values are shown as categories. Text can be nothing else.
    pub fn is_categorical(&self, map: ColourMap) -> bool {
        map == ColourMap::Categories || matches!(self, Self::Column(values) if !values.is_numeric())
    }

    /// The same field with no more than one value in a row.
    pub fn single(&self) -> Self {
        match self {
            Self::Column(values) if let Values::List(lists) = &**values => {
                Self::Column(rarest(lists).into())
            }
            _ => self.clone(),
        }
    }

    pub fn texts(&self) -> Option<&[String]> {
        match self {
            Self::Column(values) if let Values::Text(texts) = &**values => Some(texts),
            _ => None,
        }
    }

    /// NaN where the value is missing or no number. Zero has no sign.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        0.0 + match self {
            Self::Coordinate(positions, axis) => positions.position(row)[*axis],
            Self::Degree(graph) => Degree::Total.of(graph, row as u32) as f64,
            Self::Column(values) => values.number(row),
        }
    }
}

/// Of a row's several labels, the rarest says most about it.
fn rarest(Lists { offsets, items }: &Lists) -> Values {
    let labels: Vec<_> = (0..items.len()).map(|item| items.text(item)).collect();
    let mut counts = HashMap::<&str, usize>::default();
    for label in &labels {
        *counts.entry(label).or_default() += 1;
    }
    let rarest = offsets
        .windows(2)
        .map(|row| (row[0]..row[1]).min_by_key(|&item| counts[&*labels[item]]));
    if items.is_numeric() {
        let numbers = rarest.map(|item| item.map_or(f64::NAN, |item| items.number(item)));
        Vec::from_iter(numbers).into()
    } else {
        let texts = rarest.map(|item| item.map_or_else(String::new, |item| labels[item].clone()));
        Vec::from_iter(texts).into()
    }
}
