//! What the sample of a table shows of its columns.

use crate::data::{Attribute, parallel};
use crate::io::shared::points;
use crate::io::table::numbers::is_figure;
use crate::io::table::{Role, TextTable, cells};

/// What the sample shows of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Empty,
    Words,
    /// Whole numbers that go up by one.
    Count,
    Whole,
    Measure,
}

pub struct Survey<'t> {
    pub table: &'t TextTable<'t>,
    pub looks: Vec<Look>,
    /// The columns of numbers that no name marks as labels.
    pub numeric: Vec<usize>,
}

impl<'t> Survey<'t> {
    pub fn of(table: &'t TextTable) -> Self {
        let mut looks = parallel::collect(table.width(), |column| look(table, column));
        // An organised scan may start with more rows of NaN than the sample holds.
        if looks.iter().all(|&look| look == Look::Empty) {
            looks.fill(Look::Measure);
        }
        let is_numeric = |&column: &usize| {
            let is_label =
                table.name(column).is_some_and(points::is_row_label) || table.is_index(column);
            !is_label && !matches!(looks[column], Look::Empty | Look::Words)
        };
        Self {
            table,
            numeric: (0..looks.len()).filter(is_numeric).collect(),
            looks,
        }
    }

    /// The columns after the positions whose values look like colours or normals.
    pub fn triples(&self) -> Vec<(usize, Role)> {
        let further = self.numeric.get(3..).unwrap_or_default();
        let sampled = |&column: &usize| {
            let numbers = self
                .table
                .cells(column)
                .map(|cell| self.table.decimal.parse(cell).unwrap_or(f64::NAN));
            Attribute::new(points::unnamed(column), numbers.collect::<Vec<_>>())
        };
        let mut attributes: Vec<_> = further.iter().map(sampled).collect();
        points::name_triples(&mut attributes);
        let role = |attribute: Attribute| {
            Role::ALL
                .into_iter()
                .find(|role| role.name() == attribute.name)
        };
        further
            .iter()
            .zip(attributes)
            .filter_map(|(&column, attribute)| Some((column, role(attribute)?)))
            .collect()
    }
}

/// Goes by most cells, so that a stray word among numbers is reported and does not change the
/// table's meaning.
fn look(table: &TextTable, column: usize) -> Look {
    let (mut numbers, mut words) = (0, 0);
    let mut has_fraction = false;
    let mut counts_up = true;
    let mut previous = None;
    for cell in table.cells(column).filter(|cell| !cells::is_missing(cell)) {
        if !is_figure(cell) && table.decimal.parse(cell).is_err() {
            words += 1;
            continue;
        }
        numbers += 1;
        has_fraction = has_fraction || cell.bytes().any(|byte| b".,eE".contains(&byte));
        if counts_up {
            let whole = cell.parse::<i128>().ok();
            let expected = previous.map_or(whole, |previous: i128| previous.checked_add(1));
            counts_up = whole.is_some() && whole == expected;
            previous = whole;
        }
    }
    match numbers {
        _ if numbers + words == 0 => Look::Empty,
        _ if numbers < words => Look::Words,
        _ if has_fraction => Look::Measure,
        3.. if counts_up => Look::Count,
        _ => Look::Whole,
    }
}
