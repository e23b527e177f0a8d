//! Writes word vectors as text.

use std::io::Write;

use crate::data::{Matrix, Progress};
use crate::io::ErrorKind;
use crate::io::shared::escapes::to_word;
use crate::io::write::text::{push_number, write_items};
use crate::with_rows;

/// Rows without `names` go by their index.
pub fn write(
    file: &mut impl Write,
    vectors: &Matrix,
    names: Option<&[String]>,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    writeln!(file, "{} {}", vectors.len(), vectors.dim())?;
    write_items(file, vectors.len(), vectors.dim(), progress, |row, text| {
        match names {
            Some(names) => text.extend([&*to_word(&names[row]), " "]),
            None => push_number(text, row, ' '),
        }
        with_rows!(vectors, rows => for &number in rows.row(row) {
            text.extend([ryu::Buffer::new().format(number), " "]);
        });
        text.pop();
        text.push('\n');
    })
}
