//! Row distances and their gradients, as arrays or as a line for each row.

use std::io::{Seek, Write};

use super::text::write_items;
use super::{Draft, Output};
use crate::data::{Matrix, Progress};
use crate::io::formats::npz::Npz;
use crate::io::{Error, ErrorKind};
use crate::with_rows;

const GRADIENTS: [&str; 2] = ["grad_a", "grad_b"];

/// Writes row distances, and their gradients for both operands if there are any.
pub fn write_distances(
    output: &Output,
    values: &Matrix,
    gradients: Option<&[Matrix; 2]>,
    progress: &Progress,
) -> Result<(), Error> {
    let gradients = Vec::from_iter(GRADIENTS.into_iter().zip(gradients.into_iter().flatten()));
    progress.begin("Writing", values.len() as u64);
    Draft::write(&output.path, |file| match output.extension {
        "npz" => write_arrays(file, values, &gradients, progress),
        _ => write_csv(file, values, &gradients, progress),
    })
}

type Named<'a> = (&'a str, &'a Matrix);

fn write_arrays(
    file: impl Write + Seek,
    values: &Matrix,
    gradients: &[Named],
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let mut npz = Npz::new(file, progress);
    npz.matrix("values", values, &[values.len() as u64])?;
    for (name, gradient) in gradients {
        npz.matrix(
            name,
            gradient,
            &[gradient.len() as u64, gradient.dim() as u64],
        )?;
    }
    npz.finish().map(drop)
}

fn write_csv(
    file: &mut impl Write,
    values: &Matrix,
    gradients: &[Named],
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let mut header = vec!["value".to_owned()];
    for (name, gradient) in gradients {
        header.extend((0..gradient.dim()).map(|axis| format!("{name}_{axis}")));
    }
    writeln!(file, "{}", header.join(","))?;
    write_items(file, values.len(), header.len(), progress, |row, text| {
        for matrix in [values]
            .into_iter()
            .chain(gradients.iter().map(|named| named.1))
        {
            with_rows!(matrix, rows => for &number in rows.row(row) {
                text.extend([ryu::Buffer::new().format(number), ","]);
            });
        }
        text.pop();
        text.push('\n');
    })
}
