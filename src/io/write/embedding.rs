//! A vector for each node, as word2vec text or as arrays.

use std::io::{Seek, Write};

use super::npz::Npz;
use super::text::{push_number, write_items};
use super::{Draft, Output};
use crate::data::{Matrix, Progress};
use crate::io::escapes::to_word;
use crate::io::{Error, Fault};
use crate::with_rows;

/// Nodes without `names` go by their index.
pub fn write_embedding(
    output: &Output,
    vectors: &Matrix,
    names: Option<&[String]>,
    progress: &Progress,
) -> Result<(), Error> {
    progress.begin("Writing", vectors.len() as u64);
    Draft::write(&output.path, |file| match output.extension {
        "npz" => write_arrays(file, vectors, names, progress),
        _ => write_text(file, vectors, names, progress),
    })
}

type Names<'a> = Option<&'a [String]>;

fn write_arrays(
    file: impl Write + Seek,
    vectors: &Matrix,
    names: Names,
    progress: &Progress,
) -> Result<(), Fault> {
    let mut npz = Npz::new(file, progress);
    npz.matrix(
        "vectors",
        vectors,
        &[vectors.len() as u64, vectors.dim() as u64],
    )?;
    npz.node_names(names, vectors.len())?;
    npz.finish().map(drop)
}

fn write_text(
    file: &mut impl Write,
    vectors: &Matrix,
    names: Names,
    progress: &Progress,
) -> Result<(), Fault> {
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
