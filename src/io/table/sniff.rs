//! Finds a table's separator, header and first row from a sample of its start.

use std::ops::Range;

use super::MAX_LINE_BYTES;
use super::cells::is_missing;
use super::numbers::{is_figure, is_number};
use super::split::{Cursor, Field, Separator, is_dictionary};
use crate::data::parallel;
use crate::io::shared::lines;

const SAMPLE_ROWS: usize = 200;
/// Very wide tables give fewer rows.
const SAMPLE_BYTES: usize = 1 << 22;
const MAX_TITLE_ROWS: usize = 20;

const UNITS: [&str; 12] = [
    "-", "m", "mm", "cm", "km", "µm", "ft", "in", "deg", "°", "s", "%",
];

/// In order of preference: the likelier a character is inside a field, the later it comes.
const SEPARATORS: [Separator; 5] = [
    Separator::Tab,
    Separator::Semicolon,
    Separator::Bar,
    Separator::Comma,
    Separator::Blanks,
];

/// Tells whether fields are column names that a format knows.
pub type Vocabulary = fn(&[Field]) -> bool;

pub struct Row<'a> {
    pub start: usize,
    pub end: usize,
    pub fields: Vec<Field<'a>>,
    /// How many fields there are with the empty ones at the end.
    pub cells: usize,
}

pub fn is_bracketed(field: &Field) -> bool {
    field.starts_with(['(', '[']) && field.ends_with([')', ']'])
}

/// The number in a row that has nothing else, as before each scan in a PTS file.
#[inline]
pub fn lone_count(fields: &[Field]) -> Option<u64> {
    if let [count] = fields {
        count.parse::<u32>().ok().map(u64::from)
    } else {
        None
    }
}

/// The first rows, as one separator splits them.
pub struct Sample<'a> {
    pub separator: Separator,
    pub rows: Vec<Row<'a>>,
    /// The last comment above the rows, which may name the columns.
    pub comment: Vec<Field<'a>>,
    /// Whether more rows may follow.
    pub is_full: bool,
}

impl<'a> Sample<'a> {
    /// Splits by the separator that reveals a known header, or else by the one that cleanly splits
    /// most rows.
    pub fn best(text: &'a str, known: Vocabulary) -> Self {
        let mut samples = parallel::map(SEPARATORS, |separator| Self::take(text, separator));
        let merit = |sample: &Self| {
            // Blanks split titles and names too, so they win only where nothing else does.
            if sample.separator == Separator::Blanks {
                return (false, 0, true);
            }
            let clean = sample
                .rows
                .iter()
                .filter(|row| sample.splits_cleanly(row, text))
                .count();
            let usable = 2 * clean > sample.rows.len();
            let headed = sample.known_header(known).is_some();
            (headed, if usable { clean } else { 0 }, false)
        };
        let best = (0..samples.len())
            .rev()
            .max_by_key(|&index| merit(&samples[index]))
            .unwrap_or_default();
        samples.swap_remove(best)
    }

    pub fn take(text: &'a str, separator: Separator) -> Self {
        let mut sample = Self {
            separator,
            rows: Vec::new(),
            comment: Vec::new(),
            is_full: false,
        };
        let mut cursor = Cursor::new(text, 0, separator);
        let is_full = |rows: &[Row]| {
            rows.len() == SAMPLE_ROWS
                || matches!(rows, [first, _, .., last] if last.end - first.start > SAMPLE_BYTES)
        };
        while cursor.at < text.len() && !is_full(&sample.rows) {
            let start = cursor.at;
            let length = lines::end(text.as_bytes(), start) - start;
            let likely_width = sample.rows.last().map_or(0, |row| row.cells);
            let mut fields = Vec::with_capacity(likely_width.min(length));
            if length > MAX_LINE_BYTES {
                // The reader will refuse it.
                break;
            } else if let Some(mark) = cursor.comment_mark() {
                if sample.rows.is_empty()
                    && Cursor::new(text, start + mark, separator)
                        .read(&mut fields)
                        .is_ok()
                {
                    sample.comment = fields;
                }
                cursor.skip_line();
            } else if let Ok(cells) = cursor.read(&mut fields) {
                sample.rows.extend((!fields.is_empty()).then_some(Row {
                    start,
                    end: cursor.at,
                    fields,
                    cells,
                }));
            } else {
                cursor.skip_line();
            }
        }
        sample.is_full = is_full(&sample.rows);
        sample
    }

    /// Takes out the rows that are a lone count, and gives each one's start and value.
    pub fn take_counts(&mut self) -> Vec<(usize, u64)> {
        let counts = self
            .rows
            .extract_if(.., |row| lone_count(&row.fields).is_some());
        counts
            .filter_map(|row| Some((row.start, lone_count(&row.fields)?)))
            .collect()
    }

    /// Joins a row of units to the header above it, and gives its text's range.
    pub fn take_units(&mut self) -> Option<Range<usize>> {
        let is_unit = |field: &Field| is_bracketed(field) || UNITS.contains(&&**field);
        let above_units = self.rows.windows(3).take(MAX_TITLE_ROWS).position(|rows| {
            let names = &rows[0].fields;
            let units = &rows[1].fields;
            let data = &rows[2].fields;
            let heads_a_number = |(unit, below): (&Field, &Field)| {
                unit.is_empty() || is_unit(unit) && is_figure(below)
            };
            names.len() >= units.len().max(2)
                && !names.iter().any(|name| is_figure(name))
                && units.len() <= data.len()
                && units.iter().zip(data).all(heads_a_number)
        })?;
        let units = self.rows.remove(above_units + 1);
        self.rows[above_units].end = units.end;
        Some(units.start..units.end)
    }

    fn splits_cleanly(&self, row: &Row, text: &str) -> bool {
        let is_torn = |field: &Field| field.contains("{'") && !is_dictionary(field);
        let holds_numbers =
            |field: &Field| field.contains([' ', '\t']) && field.split_whitespace().all(is_number);
        let line = &text[row.start..row.end];
        // Most lines have no such field, and one look at the line shows that.
        let is_suspect = memchr::memchr3(b'{', b' ', b'\t', line.as_bytes()).is_some();
        let commas_are_decimal = || {
            line.split_whitespace().nth(2).is_some()
                && line
                    .split_whitespace()
                    .all(|word| !word.contains(',') || is_number(word) && !word.ends_with(','))
        };
        row.fields.len() >= 2
            && !(self.separator == Separator::Comma && commas_are_decimal())
            && !(is_suspect && row.fields.iter().any(|f| is_torn(f) || holds_numbers(f)))
    }

    /// The row that holds names which the format knows.
    pub fn known_header(&self, known: Vocabulary) -> Option<usize> {
        let is_header = |&index: &usize| known(&self.rows[index].fields) && !self.recurs(index);
        (0..self.rows.len().min(MAX_TITLE_ROWS)).find(is_header)
    }

    /// How many rows at the top are unlike those below: titles, and perhaps a header of unknown
    /// names.
    pub fn preamble(&self) -> usize {
        let lower_half = &self.rows[self.rows.len() / 2..];
        let is_numeric =
            |row: &Row, column: usize| row.fields.get(column).is_some_and(|field| is_figure(field));
        let width = lower_half.first().map_or(0, |row| row.fields.len());
        let numeric: Vec<_> = (0..width)
            .filter(|&column| lower_half.iter().all(|row| is_numeric(row, column)))
            .collect();
        let is_measure = |field: &Field| field.contains(['.', ',']) && is_figure(field);
        let has_measures = lower_half
            .iter()
            .all(|row| row.fields.iter().take(2).any(is_measure));
        let is_unlike = |&index: &usize| {
            let row = &self.rows[index];
            let below = &self.rows[index + 1..];
            // pandas and R leave the name of their index column empty.
            let heads_an_index =
                row.fields[0].is_empty() && below.iter().all(|row| !row.fields[0].is_empty());
            // A scanner's ray that met nothing is a row of NaN, and no header.
            let is_void = |field: &Field| {
                !field.is_empty() && (is_missing(field) || field.parse::<f64>().is_ok())
            };
            // Two narrow rows are too few, unless they are measures, to show that a row of words is
            // not one of them.
            let lacks_numbers = (below.len() > 2 || numeric.len() > 2 || has_measures)
                && !numeric
                    .iter()
                    .all(|&column| row.fields.get(column).is_some_and(is_void))
                && (row.fields.len() > numeric[0] || row.end < below[0].start)
                && !numeric.iter().any(|&column| is_numeric(row, column));
            (row.fields.len() < 2 && width >= 2)
                || heads_an_index
                || (lacks_numbers && !self.recurs(index))
        };
        (0..self.rows.len().saturating_sub(1).min(MAX_TITLE_ROWS))
            .take_while(is_unlike)
            .count()
    }

    /// Whether one of a row's first two fields comes again lower down, as data does and column
    /// names do not.
    pub fn recurs(&self, index: usize) -> bool {
        let fields = &self.rows[index].fields;
        let mut others = self.rows[index + 1..]
            .iter()
            .filter(|row| row.fields != *fields);
        let shares =
            |field: &Field| !field.is_empty() && fields.iter().take(2).any(|own| own == field);
        others.any(|row| row.fields.iter().take(2).any(shares))
    }
}
