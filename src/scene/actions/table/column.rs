//! One column of the table, and the order of its cells.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::slice::ParallelSliceMut;

use crate::data::{Attribute, Categories, Expression, Matrix, Values, parallel};
use crate::scene::model::Layer;

/// It shares its values with the layer.
#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// What a condition calls it, if one can.
    pub in_conditions: Option<String>,
    /// The layer's attribute that it shows.
    pub attribute: Option<String>,
    /// Whether it only says which row is which.
    pub is_identifier: bool,
    cells: Cells,
    /// For each line, the row of `cells` that it shows, where lines are not the layer's rows.
    rows: Option<Arc<Vec<u32>>>,
}

#[derive(Clone)]
enum Cells {
    Index,
    Names(Arc<Vec<String>>),
    Values(Arc<Values>, Option<Categories>),
    Axis(Arc<Matrix>, usize),
}

impl Column {
    fn new(name: &str, cells: Cells) -> Self {
        Self {
            name: name.to_owned(),
            in_conditions: None,
            attribute: None,
            is_identifier: false,
            cells,
            rows: None,
        }
    }

    pub(super) fn of_values(name: &str, values: impl Into<Arc<Values>>) -> Self {
        Self::new(name, Cells::Values(values.into(), None))
    }

    pub(super) fn of_attribute(layer: &Layer, Attribute { name, values }: &Attribute) -> Self {
        let cells = Cells::Values(Arc::clone(values), layer.dataset.categories(name));
        Self {
            in_conditions: Some(Expression::column(name)),
            attribute: Some(name.clone()),
            ..Self::new(name, cells)
        }
    }

    pub(super) fn of_axis(positions: &Arc<Matrix>, axis: usize) -> Self {
        let cells = Cells::Axis(Arc::clone(positions), axis);
        Self::new(["x", "y", "z"][axis], cells).for_conditions()
    }

    pub(super) fn of_row_numbers(layer: &Layer) -> Self {
        let numbers = layer.source_rows().map(|it| Arc::clone(&it.values));
        let cells = numbers.map_or(Cells::Index, |numbers| Cells::Values(numbers, None));
        Self {
            is_identifier: true,
            ..Self::new("row", cells)
        }
    }

    pub(super) fn of_names(layer: &Layer) -> Option<Self> {
        Some(Self::new(
            "name",
            Cells::Names(layer.dataset.names.clone()?),
        ))
    }

    /// Conditions know it by its name.
    pub(super) fn for_conditions(self) -> Self {
        Self {
            in_conditions: Some(self.name.clone()),
            ..self
        }
    }

    pub(super) fn called(self, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// With a line for each of some rows.
    pub(super) fn at(self, rows: &Arc<Vec<u32>>) -> Self {
        Self {
            in_conditions: None,
            rows: Some(Arc::clone(rows)),
            ..self
        }
    }

    /// The layer's row that a line's cell belongs to, if the column is one of the layer's.
    pub fn row(&self, line: usize) -> usize {
        self.rows.as_ref().map_or(line, |rows| rows[line] as usize)
    }

    /// Whether its cells are quantities, and not text, lists or named categories.
    pub fn is_numeric(&self) -> bool {
        match &self.cells {
            Cells::Index | Cells::Axis(..) => true,
            Cells::Names(_) => false,
            Cells::Values(values, categories) => values.is_numeric() && categories.is_none(),
        }
    }

    pub fn is_float(&self) -> bool {
        match &self.cells {
            Cells::Values(values, _) => self.is_numeric() && !values.is_integer(),
            cells => matches!(cells, Cells::Axis(..)),
        }
    }

    /// NaN for text.
    pub fn number(&self, line: usize) -> f64 {
        let row = self.row(line);
        match &self.cells {
            Cells::Index => row as f64,
            Cells::Names(_) => f64::NAN,
            Cells::Values(values, _) => values.number(row),
            Cells::Axis(positions, axis) => positions.get(row, *axis),
        }
    }

    /// Numbers keep every digit.
    pub fn text(&self, line: usize) -> String {
        let row = self.row(line);
        match &self.cells {
            Cells::Index => row.to_string(),
            Cells::Names(names) => names[row].clone(),
            Cells::Values(values, None) => values.text(row),
            Cells::Values(values, Some(categories)) => categories.label(values.number(row)),
            Cells::Axis(positions, axis) => match &**positions {
                Matrix::F32(rows) => rows.row(row)[*axis].to_string(),
                Matrix::F64(rows) => rows.row(row)[*axis].to_string(),
            },
        }
    }

    /// As a file should have it, where a class goes by its number.
    pub(super) fn for_export(mut self) -> Self {
        if let Cells::Values(_, categories) = &mut self.cells {
            categories.take_if(|it| *it == Categories::Classes);
        }
        self
    }

    /// Some lines in the order of their cells. Missing values come last either way, and equal ones
    /// keep their order.
    pub(super) fn sorted(&self, lines: &[u32], descends: bool) -> Vec<u32> {
        let by_number = |key: &(dyn Fn(usize) -> Option<u64> + Sync)| {
            sorted_by(lines, descends, key, |_, _| Ordering::Equal)
        };
        match &self.cells {
            Cells::Names(texts) => self.sorted_by_text(texts, lines, descends),
            Cells::Values(values, _) => match &**values {
                Values::Text(texts) => self.sorted_by_text(texts, lines, descends),
                Values::List(_) => {
                    let texts = parallel::collect(values.len(), |row| values.text(row));
                    self.sorted_by_text(&texts, lines, descends)
                }
                // Floats cannot tell all of these apart.
                Values::U64(all) => by_number(&|line| Some(all[self.row(line)])),
                Values::I64(all) => by_number(&|line| Some(integer_key(all[self.row(line)]))),
                _ => by_number(&|line| float_key(self.number(line))),
            },
            Cells::Index | Cells::Axis(..) => by_number(&|line| float_key(self.number(line))),
        }
    }

    /// In any letter case. If all are whole numbers, as many graphs' names are, 9 comes before 10.
    fn sorted_by_text(&self, texts: &[String], lines: &[u32], descends: bool) -> Vec<u32> {
        let is_word = |row: usize| !texts[row].is_empty() && texts[row].parse::<i64>().is_err();
        let text = |line| texts[self.row(line)].as_str();
        if parallel::position(texts.len(), is_word).is_none() {
            let key = |line| text(line).parse().ok().map(integer_key);
            return sorted_by(lines, descends, &key, |_, _| Ordering::Equal);
        }
        let folded = |line| text(line).bytes().map(|byte| byte.to_ascii_lowercase());
        let start = |line| {
            let mut bytes = folded(line);
            let start = u64::from_be_bytes(std::array::from_fn(|_| bytes.next().unwrap_or(0)));
            (!text(line).is_empty()).then_some(start)
        };
        sorted_by(lines, descends, &start, |a, b| folded(a).cmp(folded(b)))
    }
}

/// Sorts by a key of 64 bits, which `compare` refines where two are equal.
fn sorted_by(
    lines: &[u32],
    descends: bool,
    key: &(dyn Fn(usize) -> Option<u64> + Sync),
    compare: impl Fn(usize, usize) -> Ordering + Sync,
) -> Vec<u32> {
    let mut keyed = parallel::collect(lines.len(), |place| {
        let key = key(lines[place] as usize);
        (key.is_none(), key.unwrap_or(0), lines[place])
    });
    keyed.par_sort_unstable_by(|&(a_lacks, a_key, a), &(b_lacks, b_key, b)| {
        let order = a_key
            .cmp(&b_key)
            .then_with(|| compare(a as usize, b as usize));
        let order = if descends { order.reverse() } else { order };
        a_lacks.cmp(&b_lacks).then(order).then(a.cmp(&b))
    });
    keyed.iter().map(|&(.., line)| line).collect()
}

fn integer_key(number: i64) -> u64 {
    number.cast_unsigned() ^ 1 << 63
}

/// Bits that sort as the numbers do.
fn float_key(number: f64) -> Option<u64> {
    let bits = (number + 0.0).to_bits();
    let key = if number < 0.0 { !bits } else { bits | 1 << 63 };
    (!number.is_nan()).then_some(key)
}
