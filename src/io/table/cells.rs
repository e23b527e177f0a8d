//! Reads a table's cells into a matrix and typed attributes.
//!
//! An attribute is read as numbers unless the sample shows text. If text turns up further down, the
//! table is read once more, so that every cell of that column stays as it was written.

use foldhash::{HashMap, HashSet};

use super::layout::Layout;
use super::narrow::{self, EXACT_DIGITS, Numbers};
use super::roles::{AXES, Role};
use super::{Decimal, Field, RowError, TextTable};
use crate::data::{Attribute, Dataset, Kind, Matrix, Progress, Remedy, Values, memory, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::binary::EXACT_BELOW;
use crate::io::shared::escapes::UNGUARDED_NOTE;
use crate::io::shared::points;
use crate::io::{ErrorKind, Source};

/// How spreadsheets, R, pandas and databases write a value that is not there.
pub fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "null", "none"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell is digits that a float would change: `007`, or a long serial number.
#[inline]
pub fn is_code(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
    (digits.len() > EXACT_DIGITS || matches!(digits, [b'0', _, ..]))
        && digits.iter().all(u8::is_ascii_digit)
}

/// An attribute's cell as a number, unless it is text.
#[inline]
fn number(cell: &str, decimal: Decimal) -> Result<Option<f64>, String> {
    match decimal.parse(cell) {
        Ok(number) => Ok((!is_code(cell)).then_some(number)),
        Err(cause) if decimal.doubts(cell) => Err(cause),
        Err(_) => Ok(is_missing(cell).then_some(f64::NAN)),
    }
}

/// Where the cells of each row go.
struct CellRouting<'t> {
    table: &'t TextTable<'t>,
    width: usize,
    may_round: bool,
    /// The matrix's columns, in its order.
    matrix: Vec<usize>,
    /// The attributes' columns, and whether each holds text.
    kept: Vec<(usize, bool)>,
}

/// The rows of one block. Its cells lie row after row, since a wide table has few rows in a block.
#[derive(Default)]
struct Run {
    matrix: Vec<f64>,
    numbers: Numbers,
    texts: Vec<String>,
    /// By column: the first text among what was taken for numbers.
    strays: HashMap<usize, String>,
    missing: usize,
    /// Whether a text had an apostrophe before a formula.
    unguarded: bool,
}

pub fn read(table: &mut TextTable, layout: &Layout, source: &Source) -> Result<Dataset, ErrorKind> {
    let roles = &layout.roles;
    let progress = source.progress;
    let with_role = |role: Role| (0..roles.len()).filter(move |&column| roles[column] == role);
    let matrix: Vec<_> = AXES
        .into_iter()
        .chain([Role::Feature])
        .flat_map(with_role)
        .collect();
    table.require(matrix.iter().max().map_or(0, |last| last + 1));
    let is_text = |column: usize| {
        let sampled = || {
            table
                .cells(column)
                .filter(|cell| !is_missing(cell))
                .map(|cell| number(cell, table.decimal))
        };
        roles[column] == Role::Text
            || (sampled().next().is_some() && sampled().all(|number| number == Ok(None)))
    };
    let is_kept = |&column: &usize| {
        !matches!(
            roles[column],
            Role::X | Role::Y | Role::Z | Role::Feature | Role::Skip
        )
    };
    let kept = (0..roles.len())
        .filter(is_kept)
        .map(|column| (column, is_text(column)))
        .collect();
    let mut routing = CellRouting {
        table,
        width: roles.len(),
        may_round: source.options.edition.is_first(),
        matrix,
        kept,
    };

    let mut runs = routing.runs(progress)?;
    if routing.admit_strays(&runs, progress) {
        let notes = progress.take_typed_notes();
        runs.clear();
        progress.begin("Reading again", source.bytes().len() as u64);
        runs = routing.runs(progress)?;
        progress.take_notes();
        for note in notes {
            progress.note(note);
        }
    }
    let dim = routing.matrix.len();
    points::check_row_count(runs.iter().map(|run| run.matrix.len() / dim).sum())?;
    let missing: usize = runs.iter().map(|run| run.missing).sum();
    if missing > 0 {
        progress.note(format!(
            "Read {} as NaN.",
            counted(missing, "missing number")
        ));
    }
    if runs.iter().any(|run| run.unguarded) {
        progress.note(UNGUARDED_NOTE);
    }
    let matrix = Matrix::new(
        joined(
            runs.iter_mut()
                .map(|run| std::mem::take(&mut run.matrix))
                .collect(),
        ),
        dim,
    );
    let attributes = routing.attributes(runs, roles, source);
    Ok(match layout.kind {
        Kind::Cloud => Dataset {
            attributes,
            ..Dataset::cloud(matrix)
        },
        _ => {
            let mut dataset = Dataset {
                attributes,
                features: Some(matrix.into()),
                ..Dataset::default()
            };
            if table.header.is_some() {
                let name = |column| table.name(column).unwrap_or_default().to_owned();
                dataset.name_features(with_role(Role::Feature).map(name).collect());
            }
            dataset
        }
    })
}

impl CellRouting<'_> {
    fn runs(&self, progress: &Progress) -> Result<Vec<Run>, ErrorKind> {
        let mut runs = self
            .table
            .fold_with_remedies(progress, |run, fields| self.push(run, fields))?;
        runs.retain(|run: &Run| !run.matrix.is_empty());
        Ok(runs)
    }

    #[inline]
    fn push(&self, run: &mut Run, fields: &[Field]) -> Result<(), RowError> {
        if fields.len() > self.width {
            let found = fields.len();
            let width = self.width;
            return Err(format!(
                "this row has {found} fields, not {width}. Quote a value that holds the separator"
            )
            .into());
        }
        let cell = |column: usize| fields.get(column).map_or("", |field| field);
        let decimal = self.table.decimal;
        for &column in &self.matrix {
            let number = match decimal.parse(cell(column)) {
                Ok(number) => number,
                Err(_) if is_missing(cell(column)) => {
                    run.missing += 1;
                    f64::NAN
                }
                Err(cause) => {
                    return Err(format!("in column {}, {cause}", self.table.title(column)).into());
                }
            };
            if number.abs() >= EXACT_BELOW
                && !self.may_round
                && is_rounded_integer(cell(column), number)
            {
                let title = self.table.title(column);
                let integer = cell(column);
                return Err(RowError {
                    cause: format!(
                        "in column {title}, a 64-bit float would round the integer {integer}"
                    ),
                    remedy: Some(Remedy::AttributeColumn),
                });
            }
            run.matrix.push(number);
        }
        let mut slot = 0;
        for &(column, is_text) in &self.kept {
            let cell = cell(column);
            if is_text {
                let text = self.table.unguarded(cell);
                run.unguarded |= text.is_some();
                run.texts.push(text.unwrap_or(cell).to_owned());
                continue;
            }
            match number(cell, decimal)? {
                Some(number) => run.numbers.push(slot, number),
                None => {
                    run.strays.entry(column).or_insert_with(|| cell.to_owned());
                    run.numbers.push(slot, f64::NAN);
                }
            }
            slot += 1;
        }
        Ok(())
    }

    /// Turns the columns in which text was met into text. Tells whether there were any.
    fn admit_strays(&mut self, runs: &[Run], progress: &Progress) -> bool {
        let mut found = false;
        // Earlier blocks come last, and so replace later ones.
        let strays: HashMap<_, _> = runs.iter().rev().flat_map(|run| &run.strays).collect();
        for (column, is_text) in &mut self.kept {
            if let Some(stray) = strays.get(&*column) {
                (*is_text, found) = (true, true);
                if !is_code(stray) && self.table.unguarded(stray).is_none() {
                    let column = self.table.title(*column);
                    let stray = quoted(stray);
                    progress.note(format!(
                        "Kept column {column} as text, since it holds {stray}."
                    ));
                }
            }
        }
        found
    }

    /// The values of each of the kept columns.
    fn kept_values(&self, runs: Vec<Run>, roles: &[Role]) -> Vec<Values> {
        let text_columns = self.kept.iter().filter(|(_, is_text)| *is_text).count();
        let mut texts = vec![Vec::new(); text_columns];
        let mut numbers = Vec::new();
        for run in runs {
            for (place, text) in run.texts.into_iter().enumerate() {
                texts[place % text_columns].push(text);
            }
            numbers.push(run.numbers);
        }
        let mut numbers = narrow::columns(&numbers, self.kept.len() - text_columns).into_iter();
        let mut texts = texts.into_iter();
        let values = |&(column, is_text): &(usize, bool)| match is_text {
            true if roles[column] == Role::Text => texts.next().map(Values::Text),
            true => texts.next().map(narrow::long_integers),
            false => numbers.next(),
        };
        self.kept.iter().filter_map(values).collect()
    }

    fn attributes(&self, runs: Vec<Run>, roles: &[Role], source: &Source) -> Vec<Attribute> {
        let table = self.table;
        let progress = source.progress;
        let mut attributes = Vec::new();
        let mut taken = HashSet::default();
        for (&(column, is_text), values) in self.kept.iter().zip(self.kept_values(runs, roles)) {
            let all = |test: &dyn Fn(usize, f64) -> bool| {
                !is_text && (0..values.len()).all(|row| test(row, values.number(row)))
            };
            let own_name = table.name(column);
            if own_name.is_none() && all(&|_, number| number.is_nan()) {
                continue;
            }
            if table.is_index(column)
                && [0, 1]
                    .iter()
                    .any(|first| all(&|row, number| number == (first + row) as f64))
            {
                progress.note("Left out the first column, which only numbers the rows.");
                continue;
            }
            let is_intensity =
                source.has_extension(&["pts"]) && column == 3 && [4, 7, 10].contains(&self.width);
            let has_row_names = table.is_index(column)
                && matches!(values, Values::Text(_))
                && !table.edition.is_first();
            let mut name = match own_name {
                _ if roles[column].is_single() => roles[column].name().to_owned(),
                Some(name) => name.to_owned(),
                None if has_row_names => "name".to_owned(),
                None if is_intensity => "intensity".to_owned(),
                None => points::unnamed(column),
            };
            while !taken.insert(name.clone()) {
                name = format!("{name}_{column}");
                progress.note(format!(
                    "Named column {} {}, as its name was taken.",
                    column + 1,
                    quoted(&name)
                ));
            }
            attributes.push(Attribute::new(name, values));
        }
        attributes
    }
}

/// The blocks' numbers in one vector. Each block is freed as soon as it is copied.
fn joined(blocks: Vec<Vec<f64>>) -> Vec<f64> {
    let mut all = memory::zeroed(blocks.iter().map(Vec::len).sum());
    let mut rest = &mut all[..];
    let tasks = blocks
        .into_iter()
        .filter_map(|block| Some((rest.split_off_mut(..block.len())?, block)));
    parallel::for_each(tasks, |(slots, block)| slots.copy_from_slice(&block));
    all
}

/// Digits beyond 64 bits are those of a float that was written in full.
fn is_rounded_integer(cell: &str, number: f64) -> bool {
    let is_rounded =
        |integer: i128| integer.unsigned_abs() <= u128::from(u64::MAX) && integer != number as i128;
    cell.trim().parse().is_ok_and(is_rounded)
}
