//! PLY, in ASCII and both binary orders. Vertices become the rows, and every other element a table.

mod ascii;
mod binary;
mod chunked;
mod encode;
mod header;
mod splat;
mod write;

pub use chunked::Rows;
pub use write::{Vertices, write};

use header::{Element, Header, Property};
use ply_rs::ply::Encoding;

use crate::data::{Dataset, Progress, Table};
use crate::io::shared::binary::Scalar;
use crate::io::shared::mesh;
use crate::io::shared::points::{self, Column};
use crate::io::{ErrorKind, Source};

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let header = Header::parse(source.bytes())?;
    let vertex = header
        .elements
        .iter()
        .position(|element| is_vertex(&element.name));
    let vertex =
        vertex.ok_or_else(|| ErrorKind::invalid("the header declares no vertex element"))?;
    header.check_counts(source.bytes().len())?;
    points::check_row_count(header.elements[vertex].count)?;

    let mut bodies = if header.is_ascii() {
        ascii::read(source, &header)?
    } else {
        binary::read(source, &header)?
    };
    let mut vertex_columns = std::mem::take(&mut bodies[vertex]);
    let mut tables = Vec::new();
    for (index, (element, columns)) in header.elements.into_iter().zip(bodies).enumerate() {
        if index != vertex {
            let columns = points::attributes(columns, source.progress)?;
            tables.push(Table {
                name: element.name,
                len: element.count,
                columns,
            });
        }
    }
    if splat::is_compressed(&vertex_columns) {
        vertex_columns = splat::unpack(vertex_columns, &mut tables)?;
    }
    let mut dataset = Dataset {
        tables,
        ..vertices(vertex_columns, source.progress)?
    };
    dataset.provenance.comments = header.comments;
    dataset.graph = mesh::graph(&dataset, source)?.map(Into::into);
    Ok(dataset)
}

fn is_vertex(name: &str) -> bool {
    ["vertex", "vertices"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
}

/// Reads `count` lines of numbers from `start` on, for other formats whose text is laid out as
/// PLY's is.
pub fn text_rows(
    source: &Source,
    start: usize,
    count: usize,
    columns: impl Iterator<Item = (String, Scalar)>,
) -> Result<Vec<Column<'static>>, ErrorKind> {
    let properties = columns
        .map(|(name, scalar)| Property {
            name,
            scalar,
            length: None,
        })
        .collect();
    let elements = vec![Element {
        name: "point".to_owned(),
        count,
        properties,
        line: 0,
    }];
    let header = Header {
        encoding: Encoding::Ascii,
        elements,
        comments: Vec::new(),
        end: start,
    };
    Ok(ascii::read(source, &header)?.remove(0))
}

fn vertices(columns: Vec<Column>, progress: &Progress) -> Result<Dataset, ErrorKind> {
    let missing = match points::find_axes(&columns) {
        [Some(x), Some(y), Some(z)] => {
            let axes = [x, y, z]
                .into_iter()
                .filter_map(|place| Some((place, columns[place].numbers()?.scalar.no_values())))
                .collect();
            let mut cloud = points::cloud(columns, &[x, y, z], progress)?;
            cloud.provenance.axes = axes;
            return Ok(cloud);
        }
        [None, ..] => "x",
        [_, None, _] => "y",
        [.., None] => "z",
    };
    let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    Err(ErrorKind::invalid(format!(
        "the vertex element has no property {missing}, only [{}]",
        names.join(", ")
    )))
}
