//! How the cells of an edge list are written, as its first rows show.

use super::Columns;
use crate::data::whole;
use crate::io::Source;
use crate::io::table::{Decimal, Separator, TextTable, is_missing, is_number};

pub struct Dialect {
    pub decimal: Decimal,
    /// For each end, whether its column numbers the nodes. There `2.0` is node 2, and `NA` is no
    /// node.
    pub is_numbered: [bool; 2],
    /// Between blanks, a cell that is left out cannot be told from a row that was cut short.
    pub has_empty_cells: bool,
    /// For each attribute, whether it holds numbers, among which `NA` is a gap.
    pub is_numeric: Vec<bool>,
    /// The column called `Type`, whose word moves up in a row that lacks an end.
    pub type_column: Option<usize>,
}

impl Dialect {
    pub fn of(table: &TextTable, columns: &Columns, source: &Source) -> Self {
        let filled = |column: usize| table.cells(column).filter(|cell| !is_missing(cell));
        // A name such as "1,5" says nothing of the decimal mark, and nor does a remark beside
        // weights with a point.
        let weights = || columns.weight.into_iter().flat_map(filled);
        let others = columns
            .attributes
            .iter()
            .flat_map(|&(column, _)| filled(column));
        let has_points = weights().any(|weight| weight.contains('.'));
        let decimal = Decimal::of(
            source.options.decimal,
            weights().chain(others.filter(|_| !has_points)),
        );

        let is_current = !table.edition.is_first();
        let all = |column: usize, test: fn(&str) -> bool| {
            filled(column).next().is_some() && filled(column).all(test)
        };
        let is_whole = |cell: &str| is_integer(cell) || whole_float(cell).is_some();
        let ends = || columns.ends.into_iter().flat_map(filled);
        // Beside `1.5`, `2.0` is a name such as a version.
        let has_fractions =
            ends().any(|cell| is_number(cell) && cell.contains('.') && whole_float(cell).is_none());
        let are_all_whole = ends().next().is_some() && ends().all(is_whole);
        let is_numbered =
            |end| are_all_whole || (!has_fractions && all(end, |cell| whole_float(cell).is_some()));
        Self {
            decimal,
            is_numbered: columns.ends.map(|end| is_current && is_numbered(end)),
            type_column: (table.header.iter().flatten())
                .position(|title| is_current && title.eq_ignore_ascii_case("type")),
            has_empty_cells: table.separator != Separator::Blanks,
            is_numeric: columns
                .attributes
                .iter()
                .map(|&(column, _)| is_current && all(column, is_number))
                .collect(),
        }
    }
}

/// Not `007`, which is a code.
fn is_integer(cell: &str) -> bool {
    cell.parse::<i64>()
        .is_ok_and(|number| itoa::Buffer::new().format(number) == cell)
}

/// The whole number in a cell such as `2.0` or `1e+05`. pandas, NumPy and R write ids so once they
/// pass through floats.
pub fn whole_float(cell: &str) -> Option<i64> {
    let number = cell
        .strip_suffix(",0")
        .or((cell.contains('.') || cell.contains("e+")).then_some(cell))?;
    // `1.000` could be a thousand, and `01.0` is a code.
    let is_unsure =
        number.ends_with(".000") || matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..]);
    whole(fast_float2::parse(number).ok().filter(|_| !is_unsure)?)
}
