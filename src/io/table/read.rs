//! Reads a table that could hold anything.

use super::layout::{self, Layout};
use super::roles::AXES;
use super::{Role, TextTable, cells, degrees, matrix};
use crate::data::{Dataset, Kind};
use crate::io::formats::word2vec;
use crate::io::shared::{edges, points};
use crate::io::{ErrorKind, Source};

pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv", "txt"];

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    if !source.has_extension(layout::CLOUD_EXTENSIONS) && word2vec::is_likely(&text, source.options)
    {
        return word2vec::read_text(&text, source);
    }
    let table = TextTable::new(&text, layout::is_known, source);
    if table.sample.is_empty() && !table.header.as_deref().is_some_and(edges::names_ends) {
        // The sample passes over rows that do not split, and their error says more than this one.
        table.fold(source.progress, |(), _| Ok(()))?;
        return Err(ErrorKind::invalid("it has no rows of data"));
    }
    read_table(table, source)
}

fn read_table(mut table: TextTable, source: &Source) -> Result<Dataset, ErrorKind> {
    if matrix::is_named(&table, source) {
        source
            .progress
            .note("Read as an adjacency matrix, since its rows and columns have the same names.");
        return matrix::read_table(&mut table, source);
    }
    let layout = Layout::of(&table, source)?;
    match layout.kind {
        Kind::Graph => {
            let columns = edge_columns(&table, &layout, source);
            edges::read_table(&mut table, &columns, source)
        }
        Kind::Cloud | Kind::Features => {
            let mut dataset = cells::read(&mut table, &layout, source)?;
            if source.options.crs.is_none() {
                let title = |axis| table.name(layout.roles.iter().position(|&role| role == axis)?);
                let titles = AXES.map(|axis| title(axis).unwrap_or_default());
                degrees::declare(&mut dataset, titles, source.progress);
            }
            Ok(dataset)
        }
    }
}

/// Reads a file whose extension says that it lists edges, unless the options say more.
pub fn read_edge_list(source: &Source) -> Result<Dataset, ErrorKind> {
    let is_plain = source.options.columns.is_empty()
        && source.options.kind.is_none_or(|kind| kind == Kind::Graph);
    if !is_plain {
        return read(source);
    }
    let text = source.text()?;
    edges::read_own(&text, source).unwrap_or_else(|| {
        let table = TextTable::new(&text, edges::names_ends, source);
        if table.width() < 2 {
            table.fold(source.progress, |(), _| {
                Err("an edge needs two nodes".to_owned())
            })?;
            return Err(ErrorKind::invalid("it lists no edges"));
        }
        read_table(table, source)
    })
}

fn edge_columns(
    table: &TextTable,
    Layout { roles, .. }: &Layout,
    source: &Source,
) -> edges::Columns {
    let found = edges::Columns::of(table);
    if source.options.columns.is_empty() {
        return found;
    }
    let with_role = |wanted: Role| roles.iter().position(|&role| role == wanted);
    let named = |column: usize| {
        (
            column,
            table
                .name(column)
                .map_or_else(|| points::unnamed(column), str::to_owned),
        )
    };
    edges::Columns {
        ends: with_role(Role::Source)
            .zip(with_role(Role::Target))
            .map_or(found.ends, Into::into),
        weight: with_role(Role::Weight),
        direction: with_role(Role::Type),
        attributes: (0..roles.len())
            .filter(|&column| roles[column] == Role::Attribute)
            .map(named)
            .collect(),
        width: roles.len(),
    }
}
