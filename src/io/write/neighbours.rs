//! Neighbours as arrays, or as a line for each pair.

use std::io::{Seek, Write};

use bytemuck::Pod;

use super::npz::Npz;
use super::text::{push_number, write_items};
use super::{Draft, Encoding, Output};
use crate::data::{Matrix, Neighbours, Progress};
use crate::io::{Error, Fault};
use crate::with_rows;

/// Writes each query's neighbours. `flat` makes the arrays one-dimensional, for one neighbour a query.
pub fn write_neighbours(output: &Output, found: &Neighbours, flat: bool, progress: &Progress) -> Result<(), Error> {
    Draft::write(&output.path, |file| match output.encoding {
        Encoding::Npz => write_arrays(file, found, flat, progress),
        Encoding::Csv => {
            file.write_all(b"query,neighbour,distance\n")?;
            write_pairs(file, found, ',', progress)
        }
        Encoding::Text => write_pairs(file, found, ' ', progress),
    })
}

fn write_arrays(file: impl Write + Seek, found: &Neighbours, flat: bool, progress: &Progress) -> Result<(), Fault> {
    fn fill<T: Pod>(npz: &mut Npz<impl Write + Seek>, values: &[T], progress: &Progress) -> Result<(), Fault> {
        values.chunks(1 << 20).try_for_each(|chunk| {
            npz.extend(chunk)?;
            Ok(progress.advance(chunk.len() as u64)?)
        })
    }
    let count = found.indices.len() as u64;
    let shape = if flat { vec![count] } else { vec![found.query_count() as u64, found.k() as u64] };
    progress.begin("Writing", 2 * count);
    let mut npz = Npz::new(file);
    // Read as a signed number, `NONE` is −1.
    npz.begin("indices", "i4", &shape)?;
    fill(&mut npz, &found.indices, progress)?;
    npz.begin("distances", if matches!(found.distances, Matrix::F32(_)) { "f4" } else { "f8" }, &shape)?;
    with_rows!(&found.distances, rows => fill(&mut npz, rows.values(), progress))?;
    npz.finish()?;
    Ok(())
}

fn write_pairs(file: &mut impl Write, found: &Neighbours, separator: char, progress: &Progress) -> Result<(), Fault> {
    progress.begin("Writing", found.query_count() as u64);
    write_items(file, found.query_count(), found.k(), progress, |query, text| {
        for (rank, (neighbour, _)) in found.of(query).enumerate() {
            push_number(text, query, separator);
            push_number(text, neighbour, separator);
            with_rows!(&found.distances, rows => text.push_str(ryu::Buffer::new().format(rows.row(query)[rank])));
            text.push('\n');
        }
    })
}
