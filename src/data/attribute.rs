//! Named columns that keep the type they had in their file.

use std::sync::Arc;

use super::{Graph, parallel};

/// One value per row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Signed 8-bit integers.
    I8(Vec<i8>),
    /// Unsigned 8-bit integers.
    U8(Vec<u8>),
    /// Signed 16-bit integers.
    I16(Vec<i16>),
    /// Unsigned 16-bit integers.
    U16(Vec<u16>),
    /// Signed 32-bit integers.
    I32(Vec<i32>),
    /// Unsigned 32-bit integers.
    U32(Vec<u32>),
    /// Signed 64-bit integers.
    I64(Vec<i64>),
    /// Unsigned 64-bit integers.
    U64(Vec<u64>),
    /// 32-bit floats.
    F32(Vec<f32>),
    /// 64-bit floats.
    F64(Vec<f64>),
    /// A string for each row.
    Text(Vec<String>),
    /// A list for each row.
    List(Box<Lists>),
}

/// A list per row: row `i` holds `items[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Lists {
    /// Where each row's list starts, and where the last ends.
    pub offsets: Vec<usize>,
    /// The lists end to end.
    pub items: Values,
}

/// Evaluates one expression for whichever numeric vector a [`Values`] holds; further arms cover the
/// rest.
#[macro_export]
#[doc(hidden)]
macro_rules! with_numbers {
    ($values:expr, $numbers:pat => $body:expr, $($other:pat => $otherwise:expr),+ $(,)?) => {
        match $values {
            $crate::data::Values::I8($numbers) => $body,
            $crate::data::Values::U8($numbers) => $body,
            $crate::data::Values::I16($numbers) => $body,
            $crate::data::Values::U16($numbers) => $body,
            $crate::data::Values::I32($numbers) => $body,
            $crate::data::Values::U32($numbers) => $body,
            $crate::data::Values::I64($numbers) => $body,
            $crate::data::Values::U64($numbers) => $body,
            $crate::data::Values::F32($numbers) => $body,
            $crate::data::Values::F64($numbers) => $body,
            $($other => $otherwise),+
        }
    };
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<Vec<$type>> for Values {
            fn from(values: Vec<$type>) -> Self {
                Self::$variant(values)
            }
        }
    )+};
}
values_from!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64, u64 => U64);
values_from!(f32 => F32, f64 => F64, String => Text);

/// From 2⁵³ on, different integers round to one float.
#[doc(hidden)]
pub fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < 2f64.powi(53)).then_some(number as i64)
}

impl Values {
    /// The number of rows.
    pub fn len(&self) -> usize {
        with_numbers!(self,
            numbers => numbers.len(),
            Self::Text(texts) => texts.len(),
            Self::List(lists) => lists.offsets.len().saturating_sub(1),
        )
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether these are numbers, and not text or lists.
    pub fn is_numeric(&self) -> bool {
        !matches!(self, Self::Text(_) | Self::List(_))
    }

    /// Whether the type is an integer type.
    pub fn is_integer(&self) -> bool {
        self.is_numeric() && !matches!(self, Self::F32(_) | Self::F64(_))
    }

    /// Whether all are integers, even if they are stored as floats. That takes a look at every row.
    pub fn is_whole(&self) -> bool {
        self.is_integer()
            || self.is_numeric()
                && parallel::position(self.len(), |row| whole(self.number(row)).is_none()).is_none()
    }

    /// A row's value as a float; NaN for text and lists.
    #[inline]
    #[allow(
        clippy::unnecessary_cast,
        reason = "one expression serves every numeric type"
    )]
    pub fn number(&self, row: usize) -> f64 {
        with_numbers!(self, numbers => numbers[row] as f64, _ => f64::NAN)
    }

    /// A row's value as people read it; numbers keep every digit.
    pub fn text(&self, row: usize) -> String {
        with_numbers!(self,
            numbers => numbers[row].to_string(),
            Self::Text(texts) => texts[row].clone(),
            Self::List(lists) => {
                let items = lists.offsets[row]..lists.offsets[row + 1];
                items.map(|item| lists.items.text(item)).collect::<Vec<_>>().join(" ")
            },
        )
    }

    /// Appends numbers of the same type.
    #[doc(hidden)]
    pub fn extend_numbers(&mut self, other: &Self) {
        fn extend<T: bytemuck::Pod>(items: &mut Vec<T>, other: &Values) {
            with_numbers!(other, other => items.extend_from_slice(bytemuck::cast_slice(other)), _ => {});
        }
        with_numbers!(self, items => extend(items, other), _ => {});
    }

    /// The given rows, in the given order.
    pub fn select(&self, rows: &[u32]) -> Self {
        with_numbers!(self,
            numbers => Vec::from_iter(rows.iter().map(|&row| numbers[row as usize])).into(),
            Self::Text(texts) => Vec::from_iter(rows.iter().map(|&row| texts[row as usize].clone())).into(),
            Self::List(lists) => {
                let mut offsets = vec![0];
                let mut items = Vec::new();
                for &row in rows {
                    items.extend(lists.offsets[row as usize] as u32..lists.offsets[row as usize + 1] as u32);
                    offsets.push(items.len());
                }
                Self::List(Box::new(Lists { offsets, items: lists.items.select(&items) }))
            },
        )
    }

    /// The type's name, in NumPy's spelling where it has one.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::I8(_) => "int8",
            Self::U8(_) => "uint8",
            Self::I16(_) => "int16",
            Self::U16(_) => "uint16",
            Self::I32(_) => "int32",
            Self::U32(_) => "uint32",
            Self::I64(_) => "int64",
            Self::U64(_) => "uint64",
            Self::F32(_) => "float32",
            Self::F64(_) => "float64",
            Self::Text(_) => "text",
            Self::List(_) => "list",
        }
    }
}

/// A named column. Clones share the values.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// As the file spells it.
    pub name: String,
    /// One for each row.
    pub values: Arc<Values>,
}

impl Attribute {
    /// An attribute of any vector that converts to [`Values`].
    pub fn new(name: impl Into<String>, values: impl Into<Values>) -> Self {
        Self {
            name: name.into(),
            values: Arc::new(values.into()),
        }
    }
}

/// Rows that are not points, such as a mesh's faces or a scanner's camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// What a row is, such as `face` or `edge`.
    pub name: String,
    /// The number of rows.
    pub len: usize,
    /// Each has `len` values.
    pub columns: Vec<Attribute>,
}

impl Table {
    /// A mesh's faces. Face `i` has the rows `corners[offsets[i]..offsets[i + 1]]`.
    #[doc(hidden)]
    pub fn of_faces(offsets: Vec<usize>, corners: Vec<u32>) -> Self {
        let len = offsets.len() - 1;
        let lists = Lists {
            offsets,
            items: corners.into(),
        };
        Self {
            name: "face".to_owned(),
            len,
            columns: vec![Attribute::new(
                "vertex_indices",
                Values::List(Box::new(lists)),
            )],
        }
    }

    /// A graph's edges, as PLY lists them.
    #[doc(hidden)]
    pub fn of_edges(graph: &Graph) -> Self {
        let (sources, targets): (Vec<_>, Vec<_>) = graph
            .edges()
            .map(|edge| (edge.source as i32, edge.target as i32))
            .unzip();
        let len = sources.len();
        let mut columns = vec![
            Attribute::new("vertex1", sources),
            Attribute::new("vertex2", targets),
        ];
        columns.extend(graph.weights().map(|_| {
            Attribute::new(
                "weight",
                Vec::from_iter(graph.edges().map(|edge| edge.weight)),
            )
        }));
        Self {
            name: "edge".to_owned(),
            len,
            columns,
        }
    }
}
