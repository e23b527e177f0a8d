//! Decides whether a table starts with a header. Where the rows do not settle that, it is in doubt.
//!
//! A header differs from the rows below it: by known names, by words above numbers, or by numbering
//! the columns. Data shows itself by coming again, as a node does and a column's name does not.

use foldhash::HashSet;

use super::cells::is_missing;
use super::layout::EDGE_EXTENSIONS;
use super::numbers::is_figure;
use super::sniff::{Row, Sample, Vocabulary};
use super::titles::key;
use super::{Field, Separator, is_dictionary};
use crate::data::Kind;
use crate::io::Source;
use crate::io::shared::edges::names_ends;

/// So many rows that all differ from the first are no accident.
const TELLING_ROWS: usize = 5;
/// So many numbers that count from 0 are no accident.
const TELLING_COLUMNS: usize = 6;
/// How the names of two like columns end, as in `protein1` and `protein2`.
const PAIRED_ENDINGS: [[char; 2]; 5] = [['1', '2'], ['0', '1'], ['a', 'b'], ['x', 'y'], ['i', 'j']];
const ID_ENDINGS: [&str; 7] = ["_id", " id", ".id", "Id", "ID", "_name", "Name"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Known names, or names that the user vouches for.
    Header,
    /// Other names, unlike the rows below.
    LikelyHeader,
    Data,
    InDoubt,
}

use Verdict::*;

/// The place in the sample of the first row below any titles, and what that row is.
pub fn find(sample: &Sample, text: &str, known: Vocabulary, source: &Source) -> (usize, Verdict) {
    let top = |index: usize| Top {
        sample,
        index,
        text,
        source,
    };
    let is_first_edition = source.options.edition.is_first();
    if let Some(index) = sample.known_header(known) {
        match if is_first_edition {
            Header
        } else {
            top(index).with_known_names()
        } {
            Data => {}
            verdict => return (index, verdict),
        }
    }
    let preamble = sample.preamble();
    match preamble.checked_sub(1).map(top) {
        Some(last)
            if last.fits_the_next_row() || (!is_first_edition && last.leaves_out_row_names()) =>
        {
            (last.index, LikelyHeader)
        }
        _ if is_first_edition || preamble + 1 >= sample.rows.len() => (preamble, Data),
        _ => (preamble, top(preamble).judge(known)),
    }
}

/// Whether fields are the numbers from 0 up, which pandas gives to columns without names.
pub fn numbers_columns(fields: &[Field]) -> bool {
    fields.len() >= 2
        && fields
            .iter()
            .zip(0..)
            .all(|(field, number)| field == itoa::Buffer::new().format(number))
}

/// A row that could be the header.
pub struct Top<'t> {
    pub sample: &'t Sample<'t>,
    pub index: usize,
    pub text: &'t str,
    pub source: &'t Source<'t>,
}

impl Top<'_> {
    fn row(&self) -> &Row<'_> {
        &self.sample.rows[self.index]
    }

    fn below(&self) -> &[Row<'_>] {
        &self.sample.rows[self.index + 1..]
    }

    /// A column's cells below, without the missing ones and any repeats of this row.
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        let rows = self
            .below()
            .iter()
            .filter(|row| row.fields != self.row().fields);
        let cells = rows.filter_map(move |row| row.fields.get(column));
        cells.map(|cell| &**cell).filter(|cell| !is_missing(cell))
    }

    fn is_above_numbers(&self, column: usize) -> bool {
        self.cells(column).next().is_some() && self.cells(column).all(is_figure)
    }

    /// A spreadsheet drops the fraction of a whole number, so a few of those may remain.
    fn is_above_no_integers(&self, column: usize) -> bool {
        let integers = self
            .cells(column)
            .filter(|cell| cell.parse::<i128>().is_ok())
            .count();
        10 * integers < self.cells(column).count()
    }

    /// Whether a row of data could be the same as this header, as the edge `0,1` is.
    pub fn could_be_data(&self) -> bool {
        let fields = &self.row().fields;
        if numbers_columns(fields) {
            fields.len() <= 3 && !(0..fields.len()).any(|column| self.is_above_no_integers(column))
        } else {
            self.sample.recurs(self.index) && !self.has_word_above_numbers()
        }
    }

    fn has_word_above_numbers(&self) -> bool {
        self.row()
            .fields
            .iter()
            .enumerate()
            .any(|(column, field)| is_word(field) && self.is_above_numbers(column))
    }

    /// Rows are narrower than their header where its last columns are empty.
    fn fits_the_next_row(&self) -> bool {
        self.below()
            .first()
            .is_some_and(|next| (next.fields.len()..=next.cells).contains(&self.row().fields.len()))
    }

    /// Nodes can be called `parent` and `child`, too.
    fn with_known_names(&self) -> Verdict {
        let fields = &self.row().fields;
        let above = 0..self.index;
        if self.has_word_above_numbers() {
            return Header;
        }
        let is_as_wide = |index: usize| self.sample.rows[index].fields.len() == fields.len();
        let may_follow_data = self.index > 0 && above.clone().all(is_as_wide);
        // pandas calls a lone column without a name 0.
        let may_have_weight = fields.len() == 3 && is_figure(&fields[2]) && fields[2] != "0";
        if may_follow_data && above.clone().any(|index| self.sample.recurs(index)) {
            Data
        } else if may_follow_data || may_have_weight {
            InDoubt
        } else {
            Header
        }
    }

    /// Judges a row that neither known names nor many rows of numbers set apart.
    fn judge(&self, known: Vocabulary) -> Verdict {
        let fields = &self.row().fields;
        if self.leaves_out_row_names() || (is_word(&fields[0]) && self.names_the_rows(&fields[1..]))
        {
            return LikelyHeader;
        }
        if fields.len() < 2 || !self.fits_the_next_row() {
            return Data;
        }
        if fields
            .iter()
            .any(|field| is_figure(field) || is_dictionary(field))
        {
            return self.with_numbers();
        }
        let recurs = self.sample.recurs(self.index);
        if self.has_word_above_numbers() {
            return match recurs {
                _ if known(fields) => Header,
                false => LikelyHeader,
                true if fields.len() > 2 => InDoubt,
                true => Data,
            };
        }
        if names_ends(fields) {
            // Between blanks, headers are rare, and a flow network may well start with this edge.
            let is_node = |name: &Field| self.occurs_below(name);
            let may_be_edge =
                self.sample.separator == Separator::Blanks && fields.iter().all(is_node);
            return if may_be_edge { InDoubt } else { Header };
        }
        if recurs {
            Data
        } else {
            self.words_above_words()
        }
    }

    /// A row with numbers in it is data, unless they number the columns.
    fn with_numbers(&self) -> Verdict {
        let fields = &self.row().fields;
        let start = fields
            .iter()
            .position(|field| is_figure(field))
            .unwrap_or(0);
        let count = fields.iter().filter(|field| is_figure(field)).count();
        if !numbers_columns(&fields[start..start + count]) {
            return Data;
        }
        if self.has_word_above_numbers() {
            return LikelyHeader;
        }
        let is_bare = count == fields.len();
        let is_unlike = |column: usize| self.is_above_no_integers(column);
        let has_words = |column: usize| self.cells(column).any(is_word) && is_unlike(column);
        let first = start;
        let second = start + 1;
        let is_telling = self.below().len() >= TELLING_ROWS;
        let is_pandas_default = self.sample.separator != Separator::Blanks;
        if count >= TELLING_COLUMNS && self.cells(first).next() != Some(&count.to_string()) {
            return LikelyHeader;
        }
        if is_bare && (has_words(first) || has_words(second)) {
            return LikelyHeader;
        }
        if (is_unlike(first) || is_unlike(second)) && (is_bare || count > 2) {
            return if is_telling || (is_bare && is_pandas_default) {
                LikelyHeader
            } else {
                InDoubt
            };
        }
        if !is_bare || !is_pandas_default {
            return Data;
        }
        if (2..count).any(is_unlike) {
            return if is_telling { LikelyHeader } else { InDoubt };
        }
        // Whole numbers all through. As an edge, the row joins nodes that the other rows know, and
        // comes once.
        let may_be_edge = count <= 3
            && self
                .source
                .options
                .wanted_kind()
                .is_none_or(|kind| kind == Kind::Graph);
        let has_fractions =
            (0..count).any(|column| self.cells(column).any(|cell| cell.contains(['.', ','])));
        let is_repeated = count == 3
            && self
                .below()
                .iter()
                .any(|row| row.fields.starts_with(&fields[..2]));
        let has_known_nodes = || {
            ["0", "1", "2"]
                .iter()
                .any(|node| self.is_end_below(node, count))
        };
        if has_fractions || (may_be_edge && !is_repeated && has_known_nodes()) {
            Data
        } else {
            InDoubt
        }
    }

    /// In three columns a small number is as likely a weight, so only the sample's first two count.
    fn is_end_below(&self, node: &str, width: usize) -> bool {
        (0..2).any(|column| self.cells(column).any(|cell| cell == node))
            || (width == 2 && self.occurs_below(node))
    }

    /// Either two nodes that touch only each other, or the names of the columns.
    fn words_above_words(&self) -> Verdict {
        let fields = &self.row().fields;
        let is_value = |column: usize| {
            let own = &fields[column];
            let is_one_letter = |name: &str| name.chars().count() == 1;
            let is_kin =
                |cell: &str| stem(cell) == stem(own) || (is_one_letter(cell) && is_one_letter(own));
            self.cells(column).any(is_kin) || (is_missing(own) && self.is_above_numbers(column))
        };
        if (0..fields.len()).any(is_value) {
            Data
        } else if fields[..2].iter().all(|field| ends_like_an_id(field)) {
            LikelyHeader
        } else if are_paired(&fields[0], &fields[1]) {
            // Genes come in pairs too, as BRCA1 and BRCA2, but are spelt like the names below.
            let spelling = |name: &str| {
                let has_lower_case = name.contains(char::is_lowercase);
                (name.starts_with(char::is_uppercase), has_lower_case)
            };
            let is_alike = |cell: &str| spelling(cell) == spelling(&fields[0]);
            if fields[0].contains(['_', ' ']) || !self.cells(0).any(is_alike) {
                LikelyHeader
            } else {
                InDoubt
            }
        } else if self.source.has_extension(EDGE_EXTENSIONS)
            || fields[..2].iter().any(|name| self.occurs_below(name))
        {
            Data
        } else {
            InDoubt
        }
    }

    /// Whether a name is a whole field anywhere in the rest of the file.
    fn occurs_below(&self, name: &str) -> bool {
        let rest = &self.text[self.row().end..];
        let separator = self.sample.separator as u8 as char;
        let is_padding = |c: char| c == ' ' && separator != ' ';
        let is_boundary = |c: char| c == separator || matches!(c, '\n' | '\r' | '\t' | '"');
        !name.is_empty()
            && memchr::memmem::find_iter(rest.as_bytes(), name).any(|at| {
                let before = rest[..at].trim_end_matches(is_padding).chars().next_back();
                let after = rest[at + name.len()..]
                    .trim_start_matches(is_padding)
                    .chars()
                    .next();
                before.is_none_or(is_boundary) && after.is_none_or(is_boundary)
            })
    }

    /// Whether the rows below start with these names, as those of a matrix do.
    fn names_the_rows(&self, names: &[Field]) -> bool {
        let is_named = |(row, name): (&Row, &Field)| {
            row.fields[0] == *name
                && row.fields[1..]
                    .iter()
                    .all(|cell| is_figure(cell) || is_missing(cell))
        };
        let is_complete = self.below().len() == names.len()
            || (self.sample.is_full && self.below().len() < names.len());
        names.len() >= 2 && is_complete && self.below().iter().zip(names).all(is_named)
    }

    /// R's `write.table` gives the rows' names no place in the header.
    pub fn leaves_out_row_names(&self) -> bool {
        let top = self.row();
        let below = self.below();
        let width = top.fields.len() + 1;
        let mut seen = HashSet::default();
        let has_name = |row: &Row| {
            (row.fields.len()..=row.cells).contains(&width) && !row.fields[0].is_empty()
        };
        // A separator at the end of each row makes no column.
        let is_wider = below.iter().any(|row| row.fields.len() == width);
        if !is_wider
            || !below
                .iter()
                .all(|row| has_name(row) && seen.insert(&row.fields[0]))
        {
            return false;
        }
        let is_quoted = |row: &Row| self.text[row.start..].starts_with('"');
        // Two rows could as well be the edges 1 2 and 2 3, with weights that the header does not
        // name.
        let is_telling = below.len() > 2 || self.is_above_no_integers(1);
        let counts_up = is_telling
            && below
                .iter()
                .zip(1..)
                .all(|(row, number)| row.fields[0].parse() == Ok(number));
        let names_measures =
            width > 3 && self.cells(0).all(is_word) && (1..3).all(|at| self.is_above_numbers(at));
        let has_words = top.fields.iter().all(|field| is_word(field));
        self.names_the_rows(&top.fields)
            || (has_words
                && (counts_up || names_measures || (is_quoted(top) && below.iter().all(is_quoted))))
    }
}

/// Neither a number nor a missing one.
pub fn is_word(field: &str) -> bool {
    !is_missing(field)
        && !is_figure(field)
        && !is_dictionary(field)
        && field.parse::<f64>().is_err()
}

/// What names such as `n7` and `n12` share.
fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Whether a column of this title holds ids, as `user_id` and `FriendName` do.
pub fn ends_like_an_id(title: &str) -> bool {
    ID_ENDINGS.iter().any(|ending| {
        title
            .strip_suffix(ending)
            .is_some_and(|rest| rest.contains(char::is_lowercase))
    })
}

/// As `gene_a` and `gene_b`, or `protein1` and `protein2`.
fn are_paired(first: &str, second: &str) -> bool {
    let keys = [key(first), key(second)];
    PAIRED_ENDINGS.iter().any(|&[a, b]| {
        let stem = keys[0].strip_suffix(a).filter(|stem| !stem.is_empty());
        stem.is_some() && stem == keys[1].strip_suffix(b)
    })
}
