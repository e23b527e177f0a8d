//! A second file that gives attributes to the rows of a dataset.
//!
//! Its rows are keyed by a column of names, or else stand in the dataset's order. A name may come
//! on several rows, and a row may run on with further labels; either way all are kept, as a list.

use std::collections::BTreeSet;
use std::path::Path;

use super::cells::{is_code, is_missing};
use super::header::numbers_columns;
use super::key::{Keys, names_nodes, with_names};
use super::{Decimal, Field, Separator, TextTable, is_number};
use crate::data::{Attribute, Dataset, Lists, Progress, Values};
use crate::io::error::{counted, quoted};
use crate::io::shared::escapes::{UNGUARDED_NOTE, unguarded};
use crate::io::shared::points;
use crate::io::{Encoding, Error, ErrorKind, ReadOptions, Source, node_finder};

type Row<'a> = Vec<Field<'a>>;

/// Reads attributes for the rows of `dataset`, under names that it does not have yet.
///
/// `key` is the title or number of the column that names the rows, or `none` to take them in order.
pub fn read_attributes(
    path: &Path,
    dataset: &Dataset,
    key: Option<&str>,
    encoding: Option<Encoding>,
    progress: &Progress,
) -> Result<Vec<Attribute>, Error> {
    let options = ReadOptions::of_side_file(encoding);
    Source::open(path, &options, progress)
        .and_then(|source| read(&source, &with_names(dataset), key))
        .map_err(|error| error.in_file(path))
}

fn read(
    source: &Source,
    dataset: &Dataset,
    chosen: Option<&str>,
) -> Result<Vec<Attribute>, ErrorKind> {
    let text = source.text()?;
    let progress = source.progress;
    let find = node_finder(dataset);
    let row_of = |cell: &str| unguarded(cell).and_then(&find).or_else(|| find(cell));
    let mut sheet = Sheet::read(&text, None, source)?;
    if sheet.has_node_for_header(row_of) {
        progress.take_notes();
        sheet = Sheet::read(&text, Some(false), source)?;
    }
    sheet.find_header(dataset.len(), chosen, row_of, progress);
    for title in sheet.header.iter_mut().flatten() {
        *title = plain(title).into();
    }
    let mut cells = sheet.rows.iter().flatten();
    if cells.any(|cell| unguarded(cell).is_some()) {
        progress.note(UNGUARDED_NOTE);
    }
    let keys = Keys {
        header: sheet.header.as_deref(),
        rows: &sheet.rows,
        dataset,
        row_of,
    };
    let key = chosen.map_or_else(|| keys.find(), |chosen| keys.chosen(chosen))?;
    let owners = match key {
        Some(key) => {
            if let Some(title) = sheet.name(key).filter(|_| key > 0 && chosen.is_none()) {
                progress.note(format!("Matched the rows by column {}.", quoted(title)));
            }
            owners(&sheet.rows, key, dataset, row_of, progress)
        }
        None => {
            progress.note(
                "No column names the nodes, so the rows were taken in the order of the nodes.",
            );
            (0..dataset.len() as u32).map(Some).collect()
        }
    };
    let attributes = sheet.attributes(key, &owners, dataset);
    if attributes.is_empty() {
        Err(ErrorKind::invalid(
            "it has names, but no values beside them",
        ))
    } else {
        Ok(attributes)
    }
}

struct Sheet<'a> {
    header: Option<Row<'a>>,
    rows: Vec<Row<'a>>,
    separator: Separator,
    decimal: Decimal,
}

impl<'a> Sheet<'a> {
    fn read(text: &'a str, has_header: Option<bool>, source: &Source) -> Result<Self, ErrorKind> {
        let is_known = |header: &[Field]| header.first().is_some_and(|name| names_nodes(name));
        let table = TextTable::with_header(text, is_known, has_header, source);
        let blocks = table.fold(source.progress, |rows: &mut Vec<Row>, fields| {
            rows.push(fields.to_vec());
            Ok(())
        })?;
        let TextTable {
            header,
            separator,
            decimal,
            ..
        } = table;
        Ok(Self {
            header,
            rows: blocks.into_iter().flatten().collect(),
            separator,
            decimal,
        })
    }

    /// Whether what looked like a header is the only row of some node, with values unlike the
    /// others'.
    fn has_node_for_header(&self, row_of: impl Fn(&str) -> Option<u32>) -> bool {
        let Some(header) = self
            .header
            .as_ref()
            .filter(|header| !numbers_columns(header))
        else {
            return false;
        };
        let first = &header[0];
        !names_nodes(first)
            && row_of(first).is_some()
            && self.rows.iter().all(|row| row[0] != *first)
    }

    /// Above rows of words, a header shows only by naming no node, and having no value that comes
    /// again. That of pandas shows by being one row too many.
    fn find_header(
        &mut self,
        nodes: usize,
        key: Option<&str>,
        row_of: impl Fn(&str) -> Option<u32>,
        progress: &Progress,
    ) {
        let (None, [first, rest @ ..]) = (&self.header, &self.rows[..]) else {
            return;
        };
        let recurs = |(column, cell)| rest.iter().any(|row| row.get(column) == Some(cell));
        let is_apart = first
            .iter()
            .all(|cell| row_of(cell).is_none() && !is_number(cell))
            && !first.iter().enumerate().any(recurs);
        let names_a_node = |row: &Row| row.iter().any(|cell| row_of(cell).is_some());
        let has_row_each = rest.len() == nodes;
        let is_from_pandas = numbers_columns(first)
            && self.separator != Separator::Blanks
            && has_row_each
            && rest
                .iter()
                .map(|row| &row[0])
                .collect::<BTreeSet<_>>()
                .len()
                == nodes;
        let has_key = first
            .iter()
            .any(|cell| Some(&**cell) == key && !is_number(cell));
        if has_key
            || is_from_pandas
            || (is_apart && (has_row_each || rest.iter().any(names_a_node)))
        {
            progress.note(format!(
                "Took {} for the header.",
                quoted(&first.join(", "))
            ));
            self.header = Some(self.rows.remove(0));
        }
    }

    fn widest(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    fn name(&self, column: usize) -> Option<&str> {
        self.header.as_ref()?.get(column).map(|name| &**name)
    }

    fn attributes(
        &self,
        key: Option<usize>,
        owners: &[Option<u32>],
        dataset: &Dataset,
    ) -> Vec<Attribute> {
        let first = usize::from(key.is_some());
        let widest = self.widest();
        // Empty cells at a row's end cannot be told from none, so between separators only labels of
        // one kind run on.
        let is_whole = |row: &Row| {
            row.iter()
                .skip(first)
                .all(|cell| cell.parse::<i64>().is_ok())
        };
        let runs_on = key.is_none_or(|key| key == 0)
            && self
                .rows
                .iter()
                .any(|row| (first + 1..widest).contains(&row.len()))
            && (self.separator == Separator::Blanks || self.rows.iter().all(is_whole));
        let width = self
            .header
            .as_ref()
            .map_or(if runs_on { first + 1 } else { widest }, Vec::len);
        // pandas and R number the rows in a column without a name.
        let is_index = |column| {
            column == 0
                && self.name(0) == Some("")
                && self.rows.iter().all(|row| is_number(&row[0]))
        };
        let mut named = dataset.clone();
        for column in (0..width).filter(|&column| Some(column) != key && !is_index(column)) {
            let mut cells = vec![Vec::new(); dataset.len()];
            for (row, own) in self
                .rows
                .iter()
                .zip(owners)
                .filter_map(|(row, owner)| Some((row, (*owner)? as usize)))
            {
                let span = if column + 1 == width { usize::MAX } else { 1 };
                for cell in row
                    .iter()
                    .skip(column)
                    .take(span)
                    .filter(|cell| !cell.is_empty())
                {
                    if !cells[own].contains(&&**cell) {
                        cells[own].push(&**cell);
                    }
                }
            }
            let unnamed = || {
                if width == first + 1 {
                    "label".to_owned()
                } else {
                    points::unnamed(column)
                }
            };
            let name = self
                .name(column)
                .filter(|name| !name.is_empty())
                .map_or_else(unnamed, str::to_owned);
            named.attributes.push(Attribute::new(
                named.free_name(&name),
                values(&cells, self.decimal),
            ));
        }
        named.attributes.split_off(dataset.attributes.len())
    }
}

/// The node of each row. Notes the names that are unknown, and the nodes that have no row.
fn owners(
    rows: &[Row],
    key: usize,
    dataset: &Dataset,
    row_of: impl Fn(&str) -> Option<u32>,
    progress: &Progress,
) -> Vec<Option<u32>> {
    let names = || rows.iter().map(|row| row.get(key).map_or("", |name| name));
    let owners: Vec<_> = names().map(row_of).collect();
    let unknown: BTreeSet<_> = names()
        .zip(&owners)
        .filter(|(_, owner)| owner.is_none())
        .map(|(name, _)| name)
        .collect();
    if let Some(example) = unknown.first() {
        progress.note(format!(
            "Left out {}, such as {}.",
            counted(unknown.len(), "unknown name"),
            quoted(example)
        ));
    }
    let mut is_missing = vec![true; dataset.len()];
    owners
        .iter()
        .flatten()
        .for_each(|&node| is_missing[node as usize] = false);
    if let Some(example) = is_missing.iter().position(|&missing| missing) {
        let count = counted(
            is_missing.iter().filter(|&&missing| missing).count(),
            "node",
        );
        progress.note(format!(
            "It has no row for {count}, such as {}.",
            quoted(&dataset.name_of(example))
        ));
    }
    owners
}

/// A value for each node, or a list for each if any has several.
fn values(cells: &[Vec<&str>], decimal: Decimal) -> Values {
    if cells.iter().all(|own| own.len() <= 1) {
        return typed(
            cells
                .iter()
                .map(|own| own.first().copied().unwrap_or_default())
                .collect(),
            decimal,
        );
    }
    let mut offsets = vec![0];
    cells
        .iter()
        .for_each(|own| offsets.push(offsets[offsets.len() - 1] + own.len()));
    Values::List(Box::new(Lists {
        offsets,
        items: typed(cells.concat(), decimal),
    }))
}

fn plain(cell: &str) -> String {
    unguarded(cell).unwrap_or(cell).to_owned()
}

/// Whole numbers, or numbers with NaN for the missing, or else the text as it stands.
fn typed(cells: Vec<&str>, decimal: Decimal) -> Values {
    let is_exact = |cell: &&&str| !is_code(cell);
    let integers: Option<Vec<i64>> = cells
        .iter()
        .map(|cell| Some(cell).filter(is_exact)?.parse().ok())
        .collect();
    let number = |cell: &&str| {
        if is_missing(cell) {
            Some(f64::NAN)
        } else {
            decimal.parse(Some(cell).filter(is_exact)?).ok()
        }
    };
    let numbers = || {
        cells
            .iter()
            .map(number)
            .collect::<Option<Vec<_>>>()
            .map(Values::from)
    };
    let texts = || Vec::from_iter(cells.iter().copied().map(plain)).into();
    integers
        .map(Values::from)
        .or_else(numbers)
        .unwrap_or_else(texts)
}
