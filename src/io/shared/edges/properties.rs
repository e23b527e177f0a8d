//! Attributes of nodes or edges, gathered as text in any order and typed once all are known.

use std::borrow::Cow;
use std::str::FromStr;

use foldhash::{HashMap, HashSet};

use crate::data::{Attribute, Progress, Values};
use crate::io::ErrorKind;
use crate::io::error::quoted;

pub const MAX_COLUMNS: usize = 1 << 14;
/// Columns are dense, so a small file with many rare attributes could otherwise fill the memory.
const MAX_FILLER_BYTES: usize = 1 << 30;

/// What a file says of an attribute's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Unknown,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Text,
}

impl Type {
    /// By its name in GraphML and GEXF.
    pub fn named(name: &str) -> Self {
        match &*name.to_ascii_lowercase() {
            "boolean" => Self::Boolean,
            "int" | "integer" | "short" | "byte" => Self::Int,
            "long" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            _ => Self::Text,
        }
    }
}

pub struct Property<'a> {
    pub name: String,
    pub kind: Type,
    pub default: Option<String>,
    cells: Vec<(usize, Cow<'a, str>)>,
}

#[derive(Default)]
pub struct Properties<'a> {
    by_key: HashMap<String, usize>,
    columns: Vec<Property<'a>>,
}

impl<'a> Properties<'a> {
    /// The property that the file calls `key`. A new one takes that as its name.
    pub fn entry(&mut self, key: &str, kind: Type) -> Result<&mut Property<'a>, String> {
        if let Some(&index) = self.by_key.get(key) {
            return Ok(&mut self.columns[index]);
        }
        if self.columns.len() == MAX_COLUMNS {
            return Err(format!(
                "there are more attributes than the limit of {MAX_COLUMNS}"
            ));
        }
        self.by_key.insert(key.to_owned(), self.columns.len());
        Ok(self.columns.push_mut(Property {
            name: key.to_owned(),
            kind,
            default: None,
            cells: Vec::new(),
        }))
    }

    pub fn set(
        &mut self,
        key: &str,
        row: usize,
        value: impl Into<Cow<'a, str>>,
    ) -> Result<(), String> {
        self.set_typed(key, row, value, Type::Unknown)
    }

    /// For formats that type each value: one text makes the column text.
    pub fn set_typed(
        &mut self,
        key: &str,
        row: usize,
        value: impl Into<Cow<'a, str>>,
        kind: Type,
    ) -> Result<(), String> {
        let property = self.entry(key, kind)?;
        if kind == Type::Text {
            property.kind = kind;
        }
        property.cells.push((row, value.into()));
        Ok(())
    }

    /// Lets text that is all plain numbers become numbers, as writers such as OSMnx declare
    /// everything a string. What names a row stays text.
    pub fn retype_numbers(&mut self) {
        let is_name = |name: &str| {
            ["label", "name", "id"]
                .iter()
                .any(|known| name.eq_ignore_ascii_case(known))
        };
        for column in self
            .columns
            .iter_mut()
            .filter(|column| column.kind == Type::Text && !is_name(&column.name))
        {
            let cells = column
                .cells
                .iter()
                .map(|(_, cell)| &**cell)
                .chain(column.default.as_deref());
            let mut filled = cells
                .filter(|cell| !cell.is_empty() && !cell.eq_ignore_ascii_case("nan"))
                .peekable();
            if filled.peek().is_some() && filled.all(is_plain_number) {
                column.kind = Type::Unknown;
            }
        }
    }

    /// A column of `rows` values, under a name of its own, for each property that has any.
    pub fn finish(mut self, rows: usize, progress: &Progress) -> Result<Vec<Attribute>, ErrorKind> {
        self.columns
            .retain(|column| !column.cells.is_empty() || column.default.is_some());
        let filler = self.columns.iter().map(|column| {
            let each = size_of::<String>() + column.default.as_ref().map_or(0, String::len);
            rows.saturating_sub(column.cells.len()).saturating_mul(each)
        });
        if filler.fold(0, usize::saturating_add) > MAX_FILLER_BYTES {
            return Err(ErrorKind::invalid(
                "its attributes' missing values would fill more than the limit of 1 GiB",
            ));
        }
        let mut taken = HashSet::default();
        let mut attributes = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            progress.check()?;
            let mut name = column.name.clone();
            while !taken.insert(name.clone()) {
                name = format!("{name}_{index}");
            }
            if name != column.name {
                progress.note(format!(
                    "Renamed a second attribute {} to {}.",
                    quoted(&column.name),
                    quoted(&name)
                ));
            }
            attributes.push(Attribute::new(name, column.values(rows, progress)));
        }
        Ok(attributes)
    }
}

impl Property<'_> {
    fn values(&self, rows: usize, progress: &Progress) -> Values {
        let note =
            |what: &str| progress.note(format!("The attribute {} {what}.", quoted(&self.name)));
        let mut cells = vec![None; rows];
        let mut repeats = false;
        self.cells.iter().for_each(|(row, cell)| {
            repeats |= cells[*row].replace(&**cell).is_some_and(|old| old != cell)
        });
        if repeats {
            note("has several values in one place. Kept the last");
        }
        let cells: Vec<_> = cells
            .into_iter()
            .map(|cell| cell.or(self.default.as_deref()).unwrap_or(""))
            .collect();
        let numbers = numbers(&cells, self.kind);
        match (self.kind, &numbers) {
            (Type::Text | Type::Unknown, _) => {}
            (_, None) => note("has values that do not fit its type, and is kept as text"),
            (Type::Boolean, _) => note("holds true and false as 1 and 0"),
            (Type::Int | Type::Long, Some(Values::F64(_))) => {
                note("has gaps or fractions, and is held as floats")
            }
            _ => {}
        }
        numbers.unwrap_or_else(|| Values::Text(cells.into_iter().map(str::to_owned).collect()))
    }
}

/// Whether a program would print a number this way. It would not print `007`, `+44` or `12E3`,
/// which are codes.
fn is_plain_number(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    let is_bare_exponent = digits.contains(['e', 'E']) && !digits.contains(['.', '+', '-']);
    let starts_plainly = matches!(
        digits.as_bytes(),
        [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.', ..]
    );
    starts_plainly && !is_bare_exponent && digits.parse::<f64>().is_ok()
}

/// The cells as numbers, if that loses nothing. A gap becomes NaN.
fn numbers(cells: &[&str], kind: Type) -> Option<Values> {
    fn all<T: FromStr>(cells: &[&str], gap: &str) -> Option<Values>
    where
        Vec<T>: Into<Values>,
    {
        let parsed = cells.iter().map(|cell| {
            if cell.trim().is_empty() {
                gap
            } else {
                cell.trim()
            }
            .parse()
            .ok()
        });
        parsed.collect::<Option<Vec<T>>>().map(Into::into)
    }
    // Past 2^53, a float would round a whole number.
    let is_long = |cell: &&str| {
        cell.parse::<i128>()
            .is_ok_and(|number| number.unsigned_abs() > 1 << 53)
    };
    let is_code = |cell: &&str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    match kind {
        Type::Text => None,
        Type::Unknown if cells.iter().any(is_code) => None,
        Type::Boolean => {
            let digit = |&cell| match &*str::to_ascii_lowercase(cell) {
                "true" => "1",
                "false" => "0",
                _ => cell,
            };
            let digits: Vec<_> = cells.iter().map(digit).collect();
            all::<u8>(&digits, "").or_else(|| all::<f32>(&digits, "nan"))
        }
        // NetworkX calls 64-bit values floats too.
        Type::Float if cells.iter().all(|cell| fits_f32(cell)) => all::<f32>(cells, "nan"),
        Type::Float | Type::Double => all::<f64>(cells, "nan"),
        Type::Unknown | Type::Int | Type::Long => (kind != Type::Long)
            .then(|| all::<i32>(cells, ""))
            .flatten()
            .or_else(|| all::<i64>(cells, ""))
            .or_else(|| all::<u64>(cells, ""))
            .or_else(|| all::<f64>(cells, "nan").filter(|_| !cells.iter().any(is_long))),
    }
}

/// Whether a number comes back from 32 bits as it was written.
fn fits_f32(cell: &str) -> bool {
    let (Ok(as_f32), Ok(as_f64)) = (cell.trim().parse::<f32>(), cell.trim().parse::<f64>()) else {
        return true;
    };
    as_f64.is_nan() || as_f32.to_string().parse() == Ok(as_f64)
}
