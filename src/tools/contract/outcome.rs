//! What a tool says that it gives, and what one run of it gave.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::data::{Matrix, Values};
use crate::tools::align::RigidTransform;
use crate::tools::audit::{Audit, MISMATCHES};

/// The kind of result that a tool gives, beside its statistics.
#[derive(Clone, Copy, Debug)]
pub enum Output {
    /// Values for each row.
    Attributes(&'static [Array]),
    /// Some of the rows, as a new layer whose name starts with these words.
    Rows { layer_prefix: &'static str },
    /// A transform of the scan, which makes a new layer whose name starts with these words.
    Transform { layer_prefix: &'static str },
    /// A list of the edges that differ from exact search.
    Audit,
    /// New positions for the rows. The window offers it where it places a layer, and not on a tab.
    Positions,
}

/// One array of an NPZ or a Python result. In other formats and in the window, its columns are
/// attributes.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub name: &'static str,
    /// Without a full stop.
    pub help: &'static str,
    pub kind: ArrayKind,
    /// The label under which the panel offers to colour by it. The first such array colours a new
    /// result.
    pub colour_label: Option<&'static str>,
    /// Whether it stays true of the rows that are left when others are removed.
    pub survives_thinning: bool,
    /// Whether some results lack it. Its columns are then empty, or left off if they come last.
    pub is_optional: bool,
    attributes: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayKind {
    Floats,
    Integers,
    /// Bytes of 0 and 1, which NumPy gets as booleans.
    Flags,
    /// Bytes of 0 and 1. The view marks the rows with 1, and a layer whose name starts with these
    /// words, or the option `--remove`, leaves them out.
    Mask {
        layer_prefix: &'static str,
    },
}

/// A figure about a whole result.
#[derive(Clone, Copy, Debug)]
pub struct Statistic {
    /// Its key in JSON, and its field in Python.
    pub name: &'static str,
    /// In the panel and in a command's text. Without one, only programs see it.
    pub label: Option<&'static str>,
    /// Without a full stop.
    pub help: &'static str,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    /// A count of the cloud's points, which is shown with its share of them.
    Points,
    /// In the cloud's units.
    Length,
    /// A list of lengths, which are shown by their numbers.
    Lengths,
    Area,
    Volume,
    /// From 0 to 1.
    Share,
    Degrees,
    /// A number without a unit.
    Number,
    Flag,
    Text,
    /// 4 × 4, by rows.
    Matrix,
    /// A list of nodes: their names, or their rows where they have none.
    Nodes,
    /// A list of rows.
    Rows,
    /// A list of groups' sizes, from the largest.
    Sizes,
}

/// Figures by name, as JSON has them. Null stands for one that does not apply, or is not a number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics(pub Map<String, Value>);

/// What one run gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub product: Product,
    pub statistics: Statistics,
    /// The values at the two ends of the colour map, where the data's own range would mislead.
    pub colour_range: Option<[f64; 2]>,
}

/// The result that [`Output`] describes. Two are equal if their bits are.
#[derive(Clone, Debug)]
pub enum Product {
    /// One for each of [`Output::attributes`], in that order. See [`Array::is_optional`].
    Attributes(Vec<Arc<Values>>),
    /// In ascending order.
    Rows(Vec<u32>),
    Transform(RigidTransform),
    Audit(Arc<Audit>),
    /// Two or three columns.
    Positions(Arc<Matrix>),
}

impl Output {
    pub fn arrays(self) -> &'static [Array] {
        match self {
            Self::Attributes(arrays) => arrays,
            Self::Rows { .. } | Self::Transform { .. } | Self::Audit | Self::Positions => &[],
        }
    }

    /// The attributes that a result adds to a layer.
    pub fn attributes(self) -> impl Iterator<Item = &'static str> {
        let of_audit = matches!(self, Self::Audit).then_some(MISMATCHES);
        self.arrays()
            .iter()
            .flat_map(Array::attributes)
            .copied()
            .chain(of_audit)
    }

    /// The array that marks rows for removal, and the first words of the name of a layer without
    /// them.
    pub fn mask(self) -> Option<(&'static Array, &'static str)> {
        self.arrays().iter().find_map(|array| match array.kind {
            ArrayKind::Mask { layer_prefix } => Some((array, layer_prefix)),
            ArrayKind::Floats | ArrayKind::Integers | ArrayKind::Flags => None,
        })
    }

    pub fn makes_layer(self) -> bool {
        matches!(self, Self::Rows { .. } | Self::Transform { .. })
    }

    /// Each array that a [`Product::Attributes`] has, with its share of the columns.
    pub fn split(self, mut columns: &[Arc<Values>]) -> Vec<(&'static Array, &[Arc<Values>])> {
        let take = |array: &'static Array| {
            let own = columns.split_off(..array.attributes().len());
            assert!(
                own.is_some() || array.is_optional,
                "a tool gives a column for each attribute that it lists"
            );
            Some((array, own?))
        };
        let arrays = self.arrays().iter().map_while(take);
        arrays
            .filter(|(array, own)| !(array.is_optional && own[0].is_empty()))
            .collect()
    }
}

impl Array {
    /// One column, which as an attribute has the same name.
    pub const fn new(name: &'static str, kind: ArrayKind, help: &'static str) -> Self {
        Self {
            name,
            help,
            kind,
            colour_label: None,
            survives_thinning: true,
            is_optional: false,
            attributes: &[],
        }
    }

    /// Its columns have these names as attributes.
    pub const fn as_attributes(self, attributes: &'static [&'static str]) -> Self {
        Self { attributes, ..self }
    }

    pub const fn colours(self, label: &'static str) -> Self {
        Self {
            colour_label: Some(label),
            ..self
        }
    }

    pub const fn optional(self) -> Self {
        Self {
            is_optional: true,
            ..self
        }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self.kind, ArrayKind::Flags | ArrayKind::Mask { .. })
    }

    /// A layer of some of the rows does not inherit it.
    pub const fn lost_by_thinning(self) -> Self {
        Self {
            survives_thinning: false,
            ..self
        }
    }

    pub fn attributes(&self) -> &[&'static str] {
        if self.attributes.is_empty() {
            std::slice::from_ref(&self.name)
        } else {
            self.attributes
        }
    }
}

impl Unit {
    /// What follows the symbol of the cloud's unit, if it is measured in that.
    pub fn power(self) -> Option<&'static str> {
        match self {
            Self::Length | Self::Lengths => Some(""),
            Self::Area => Some("²"),
            Self::Volume => Some("³"),
            _ => None,
        }
    }
}

impl Statistic {
    pub const fn new(name: &'static str, unit: Unit, help: &'static str) -> Self {
        Self {
            name,
            label: None,
            help,
            unit,
        }
    }

    pub const fn shown_as(self, label: &'static str) -> Self {
        Self {
            label: Some(label),
            ..self
        }
    }

    /// Its label and its value, or those of each in a list of [lengths](Unit::Lengths).
    pub fn labelled<'a>(&self, statistics: &'a Statistics) -> Vec<(String, &'a Value)> {
        match (self.label, statistics.value(self.name)) {
            (None, _) | (_, Value::Null) => Vec::new(),
            (Some(label), Value::Array(values)) if self.unit == Unit::Lengths => {
                let numbered = (1..).zip(values);
                numbered
                    .map(|(number, value)| (format!("{label} {number}"), value))
                    .collect()
            }
            (Some(label), value) => vec![(label.to_owned(), value)],
        }
    }
}

impl Statistics {
    /// # Panics
    /// Unless `statistics` is a JSON object.
    pub fn of(statistics: Value) -> Self {
        let Value::Object(statistics) = statistics else {
            panic!("a tool's statistics are a JSON object")
        };
        Self(statistics)
    }

    pub fn value(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    /// NaN if there is no such number.
    pub fn number(&self, name: &str) -> f64 {
        self.value(name).as_f64().unwrap_or(f64::NAN)
    }
}

impl Outcome {
    /// # Panics
    /// Unless `statistics` is a JSON object.
    pub fn new(product: Product, statistics: Value) -> Self {
        Self {
            product,
            statistics: Statistics::of(statistics),
            colour_range: None,
        }
    }

    /// The columns of a [`Product::Attributes`], and none of any other.
    pub fn columns(&self) -> &[Arc<Values>] {
        match &self.product {
            Product::Attributes(columns) => columns,
            Product::Rows(_)
            | Product::Transform(_)
            | Product::Audit(_)
            | Product::Positions(_) => &[],
        }
    }
}

impl Product {
    pub fn attributes<const N: usize>(columns: [Values; N]) -> Self {
        Self::Attributes(columns.map(Arc::new).into())
    }
}

impl PartialEq for Product {
    fn eq(&self, other: &Self) -> bool {
        let same_bits = |(a, b): (&Arc<Values>, &Arc<Values>)| {
            a.len() == b.len()
                && (0..a.len()).all(|row| a.number(row).to_bits() == b.number(row).to_bits())
        };
        match (self, other) {
            (Self::Attributes(a), Self::Attributes(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(same_bits)
            }
            (Self::Rows(a), Self::Rows(b)) => a == b,
            (Self::Transform(a), Self::Transform(b)) => a == b,
            (Self::Audit(a), Self::Audit(b)) => a == b,
            (Self::Positions(a), Self::Positions(b)) => {
                let bits = |rows: &Matrix, row| rows.position(row).map(f64::to_bits);
                a.len() == b.len() && (0..a.len()).all(|row| bits(a, row) == bits(b, row))
            }
            _ => false,
        }
    }
}

/// The rows that a [mask](ArrayKind::Mask) marks, or those that it does not.
pub fn rows_where(mask: &Values, is_marked: bool) -> Vec<u32> {
    (0..mask.len() as u32)
        .filter(|&row| (mask.number(row as usize) != 0.0) == is_marked)
        .collect()
}
