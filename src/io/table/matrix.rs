//! Adjacency matrices: a row and a column for each node, and in each cell the weight from the one
//! to the other.

use foldhash::{HashMap, HashSet};

use super::cells::is_missing;
use super::header::{is_word, numbers_columns};
use super::{Field, TextTable};
use crate::data::{Dataset, Edge, Kind, Remedy, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::edges::Listing;
use crate::io::shared::escapes::unguarded;
use crate::io::{ErrorKind, Source};

#[doc(hidden)]
pub const MATRIX_FORMAT: &str = "adjacency-matrix";

/// A row's name if it has one, and the column and weight of each of its edges.
type Row<'a> = (Option<Field<'a>>, Vec<(u32, f64)>);

/// Reads a file that the user calls a matrix.
pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    read_table(&mut open(&text, source), source)
}

/// Whether the first row is a header follows from the shape: without it, the numbers must be
/// square.
pub fn open<'a>(text: &'a str, source: &Source) -> TextTable<'a> {
    let table = TextTable::new(text, |_| false, source);
    let size = table.width() - first_column(&table);
    let is_misjudged = match table.header {
        _ if source.options.header.is_some() => false,
        None => table.has_row_count(size + 1),
        Some(ref header) => numbers_columns(header) && table.has_row_count(size.saturating_sub(1)),
    };
    if !is_misjudged {
        return table;
    }
    source.progress.take_notes();
    TextTable::with_header(text, |_| false, Some(table.header.is_none()), source)
}

/// Whether a table shows itself to be a matrix, by giving its rows the names of its columns.
pub fn is_named(table: &TextTable, source: &Source) -> bool {
    let options = source.options;
    let wanted = source.options.wanted_kind();
    if options.edition.is_first()
        || !options.columns.is_empty()
        || wanted.is_some_and(|kind| kind != Kind::Graph)
    {
        return false;
    }
    let Some([_, names @ ..]) = table.header.as_deref() else {
        return false;
    };
    let names_rows = || {
        let mut unmatched: HashSet<&str> = table.cells(0).collect();
        names.iter().for_each(|name| _ = unmatched.remove(&**name));
        unmatched.is_empty()
    };
    let is_square = || {
        table.has_row_count(names.len()) || (source.is_excerpt && table.sample.len() < names.len())
    };
    // pandas numbers the rows and columns of any array, so there the values must tell.
    let is_told = || {
        !numbers_columns(names)
            || has_form_of_matrix(table, 1)
            || (wanted.is_some() && names.len() > 3)
    };
    names.len() >= 2 && names_rows() && holds_numbers(table, 1) && is_told() && is_square()
}

/// The doubt about a square of numbers that would otherwise be read as a list of edges.
pub fn doubt(table: &TextTable) -> Option<ErrorKind> {
    let first = first_column(table);
    let size = table.width() - first;
    // Three weighted edges are square, too.
    let could_be_one =
        size >= 3 && holds_numbers(table, first) && (size > 3 || has_form_of_matrix(table, first));
    let has_header_in_doubt = table.header_doubt.is_some() && table.has_row_count(size + 1);
    (could_be_one && (table.has_row_count(size) || has_header_in_doubt)).then(|| {
        ErrorKind::ambiguous(
            Remedy::Matrix,
            format!("its {size} × {size} numbers could be an adjacency matrix"),
        )
    })
}

/// 1 if the rows start with their names, and otherwise 0.
fn first_column(table: &TextTable) -> usize {
    let has_title =
        table.name(0).is_some_and(is_word) && table.name(1).is_some_and(|name| !is_word(name));
    usize::from(
        table.width() > 0 && (table.is_index(0) || has_title || table.cells(0).any(is_word)),
    )
}

fn holds_numbers(table: &TextTable, first: usize) -> bool {
    table.sample.iter().all(|row| {
        row.iter()
            .skip(first)
            .all(|cell| is_missing(cell) || table.decimal.parse(cell).is_ok())
    })
}

/// Whether the sample has no loops, or nothing but 0 and 1.
fn has_form_of_matrix(table: &TextTable, first: usize) -> bool {
    let number = |cell: &Field| table.decimal.parse(cell).unwrap_or(0.0);
    let mut diagonal = table
        .sample
        .iter()
        .zip(first..)
        .filter_map(|(row, column)| row.get(column));
    let mut cells = table.sample.iter().flat_map(|row| row.iter().skip(first));
    diagonal.all(|cell| number(cell) == 0.0) || cells.all(|cell| [0.0, 1.0].contains(&number(cell)))
}

pub fn read_table(table: &mut TextTable, source: &Source) -> Result<Dataset, ErrorKind> {
    let first = usize::from(is_named(table, source)).max(first_column(table));
    let size = table.width() - first;
    if table.separator == super::Separator::Blanks {
        table.require(0);
    }
    let table = &*table;
    let blocks = table.fold(source.progress, |rows: &mut Vec<Row>, fields| {
        if fields.len() > first + size {
            return Err(format!(
                "this row has {} fields, not {}",
                fields.len(),
                first + size
            ));
        }
        let mut arcs = Vec::new();
        for (cell, column) in fields[first..]
            .iter()
            .zip(0..)
            .filter(|(cell, _)| *cell != "0" && !is_missing(cell))
        {
            let weight = table.decimal.parse(cell)?;
            arcs.extend((weight != 0.0).then_some((column, weight)));
        }
        rows.push((fields[..first].first().cloned(), arcs));
        Ok(())
    })?;
    let mut rows: Vec<Row> = blocks.into_iter().flatten().collect();
    if size == 0 || rows.len() > size || (rows.len() < size && !source.is_excerpt) {
        let rows = counted(rows.len(), "row");
        let numbers = counted(size, "number");
        return Err(ErrorKind::invalid(format!(
            "an adjacency matrix is square, but it has {rows} of {numbers}"
        )));
    }
    rows.resize(size, Row::default());
    let names = name_nodes(
        &mut rows,
        table.header.as_ref().map(|header| &header[first..]),
    )?;
    graph(names, &rows, source)
}

/// The nodes' names. Rows that have the columns' names in another order are put in theirs.
fn name_nodes(rows: &mut [Row], titles: Option<&[Field]>) -> Result<Vec<String>, ErrorKind> {
    let places: HashMap<&str, usize> = titles
        .unwrap_or_default()
        .iter()
        .map(|title| &**title)
        .zip(0..)
        .collect();
    let place = |row: &Row| places.get(row.0.as_deref()?).copied();
    if rows.iter().all(|row| place(row).is_some()) {
        rows.sort_by_key(place);
    }
    let name =
        |(node, (own, _)): (usize, &Row)| match own.as_ref().or(titles.map(|titles| &titles[node]))
        {
            Some(name) if !name.is_empty() => unguarded(name).unwrap_or(name).to_owned(),
            _ => node.to_string(),
        };
    let names: Vec<_> = rows.iter().enumerate().map(name).collect();
    let mut seen = HashSet::default();
    match names.iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(ErrorKind::invalid(format!(
            "two rows of the matrix are called {}",
            quoted(name)
        ))),
        None => Ok(names),
    }
}

/// A symmetric matrix is an undirected graph, and one of 0 and 1 has no weights.
fn graph(names: Vec<String>, rows: &[Row], source: &Source) -> Result<Dataset, ErrorKind> {
    let weight = |from: u32, to: u32| {
        let arcs = &rows[from as usize].1;
        arcs.binary_search_by_key(&to, |arc| arc.0)
            .ok()
            .map(|place| arcs[place].1)
    };
    let is_lopsided = |node: usize| {
        rows[node]
            .1
            .iter()
            .any(|&(to, own)| weight(to, node as u32) != Some(own))
    };
    let directed = source.options.directed == Some(true)
        || parallel::position(rows.len(), is_lopsided).is_some();
    let is_weighted = rows.iter().flat_map(|row| &row.1).any(|arc| arc.1 != 1.0);
    let mut listing = Listing::default();
    listing.directed = directed;
    for ((_, arcs), from) in rows.iter().zip(0..) {
        for &(to, weight) in arcs.iter().filter(|arc| directed || from <= arc.0) {
            let edge = listing.push(Edge::new(from, to), None);
            if is_weighted {
                listing.weigh(edge, weight);
            }
        }
    }
    listing.finish(names, source)
}
