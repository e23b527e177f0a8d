//! Meshes, as clouds with the `face` table and the graph that a PLY file gives.
//!
//! The vertices stay as the file lists them, in order and unmerged. Mesh crates renumber them for
//! drawing, which is why these small formats are parsed here.

mod corners;
pub mod graph;

use std::borrow::Cow;

pub use graph::graph;

use crate::data::{Attribute, Dataset, Table, Values};
use crate::io::shared::points;
use crate::io::{ErrorKind, Source};

pub const NORMALS: [&str; 3] = ["nx", "ny", "nz"];
const COLOURS: [&str; 4] = ["red", "green", "blue", "alpha"];

/// Only keywords and numbers matter, so a comment or a group's name may be in any encoding.
pub fn text<'a>(source: &'a Source) -> Cow<'a, str> {
    source.encoding().decode_lossy(source.bytes())
}

pub fn uncommented(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before)
}

/// Face `i` has the corners `offsets[i]..offsets[i + 1]`.
pub fn faces(offsets: Vec<usize>, corners: Vec<u32>, others: Vec<Attribute>) -> Table {
    let mut table = Table::of_faces(offsets, corners);
    table.columns.extend(others);
    table
}

/// Names the columns of `values`, which holds row after row.
pub fn columns<T: Copy>(names: &[&str], values: &[T]) -> Vec<Attribute>
where
    Vec<T>: Into<Values>,
{
    let column = |index: usize| {
        values
            .iter()
            .skip(index)
            .step_by(names.len())
            .copied()
            .collect::<Vec<_>>()
    };
    names
        .iter()
        .enumerate()
        .map(|(index, name)| Attribute::new(*name, column(index)))
        .collect()
}

/// Bytes where the channels run to 255, and floats where they run to 1.
pub fn colours<T: Copy + Into<f64>>(channels: usize, values: &[T]) -> Vec<Attribute>
where
    Vec<T>: Into<Values>,
{
    let is_byte = |&value: &T| f64::from(value.into() as u8) == value.into();
    if values.iter().all(is_byte) && values.iter().any(|&value| value.into() > 1.0) {
        columns::<u8>(
            &COLOURS[..channels],
            &values
                .iter()
                .map(|&value| value.into() as u8)
                .collect::<Vec<_>>(),
        )
    } else {
        columns(&COLOURS[..channels], values)
    }
}

pub fn finish(mut mesh: Dataset, source: &Source) -> Result<Dataset, ErrorKind> {
    if mesh.is_empty() {
        return Err(ErrorKind::invalid("it lists no vertices"));
    }
    points::check_row_count(mesh.len())?;
    mesh.tables.retain(|table| table.len > 0);
    if mesh.graph.is_none() {
        mesh.graph = graph(&mesh, source)?.map(Into::into);
    }
    Ok(mesh)
}
