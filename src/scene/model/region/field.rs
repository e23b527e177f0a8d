//! The values that a layer is coloured and filtered by.

use std::sync::Arc;

use foldhash::HashMap;

use crate::data::{Graph, Lists, Matrix, Values};
use crate::scene::{ColourBy, ColourMap, Layer, Up};

/// A value for each row. Two fields are equal if they are made from the very same data.
#[derive(Clone)]
pub enum Field {
    Coordinate(Arc<Matrix>, usize),
    Degree(Arc<Graph>),
    Column(Arc<Values>),
}

impl PartialEq for Field {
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

impl Field {
    /// `None` for colours that stand for no value, and for values that the layer lacks.
    pub fn of(layer: &Layer, colour_by: &ColourBy, up: Up) -> Option<Self> {
        match colour_by {
            ColourBy::Rgb | ColourBy::Uniform(_) => None,
            ColourBy::Height => Some(Self::Coordinate(layer.positions()?.clone(), up.axis())),
            ColourBy::Degree => layer.graph.clone().map(Self::Degree),
            ColourBy::Attribute(name) => {
                Some(Self::Column(layer.dataset.attribute(name)?.values.clone()))
            }
        }
    }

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
            Self::Degree(graph) => graph.arcs_of(row as u32).len() as f64,
            Self::Column(values) => values.number(row),
        }
    }
}

/// Of a row's several labels, the rarest says most about it.
fn rarest(Lists { offsets, items }: &Lists) -> Values {
    let labels: Vec<_> = (0..items.len()).map(|item| items.text(item)).collect();
    let mut counts = HashMap::<&str, usize>::default();
    labels
        .iter()
        .for_each(|label| *counts.entry(label).or_default() += 1);
    let rarest = offsets
        .windows(2)
        .map(|row| (row[0]..row[1]).min_by_key(|&item| counts[&*labels[item]]));
    match items.is_numeric() {
        true => Vec::from_iter(rarest.map(|item| item.map_or(f64::NAN, |item| items.number(item))))
            .into(),
        false => Vec::from_iter(
            rarest.map(|item| item.map_or_else(String::new, |item| labels[item].clone())),
        )
        .into(),
    }
}
