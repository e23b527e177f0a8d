//! Any table of text and numbers as CSV.

use std::io::Write;

use super::text::write_items;
use super::{Draft, Output};
use crate::data::Progress;
use crate::io::Error;
use crate::io::shared::escapes::csv_field;

/// A column whose cells are made as they are written.
pub struct TableColumn<'a> {
    /// For the header.
    pub name: &'a str,
    /// Text is quoted where it must be. A negative number never is.
    pub is_text: bool,
    /// Of the line with this number.
    pub cell: Box<dyn Fn(usize) -> String + Sync + 'a>,
}

/// Writes a header and `len` lines.
pub fn write_table(
    output: &Output,
    columns: &[TableColumn],
    len: usize,
    progress: &Progress,
) -> Result<(), Error> {
    Draft::write(&output.path, |file| {
        let header = Vec::from_iter(columns.iter().map(|column| csv_field(column.name)));
        writeln!(file, "{}", header.join(","))?;
        progress.begin("Writing", len as u64);
        write_items(file, len, columns.len(), progress, |line, text| {
            for column in columns {
                let cell = (column.cell)(line);
                if column.is_text {
                    text.push_str(&csv_field(&cell));
                } else {
                    text.push_str(&cell);
                }
                text.push(',');
            }
            text.pop();
            text.push('\n');
        })
    })
}
