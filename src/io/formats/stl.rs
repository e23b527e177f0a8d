//! STL, in text and binary. Every triangle has three vertices of its own, which only the graph
//! joins.
//!
//! A binary file may start with `solid` as a text file does, so the two are told apart by size and
//! content.

use crate::data::{Attribute, Dataset, Matrix, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::mesh::{self, NORMALS, columns, faces, finish, graph};
use crate::io::shared::{lines, points, words};
use crate::io::{ErrorKind, Source};

/// A title of 80 bytes, and the count of triangles.
const HEADER: usize = 84;
/// A normal, three vertices and two spare bytes.
const RECORD: usize = 50;

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let bytes = source.bytes();
    let declared = bytes
        .first_chunk()
        .map(|&[.., a, b, c, d]: &[u8; HEADER]| u32::from_le_bytes([a, b, c, d]) as usize);
    // Below 16 million triangles, the count holds a NUL byte, as no text does.
    let is_binary = |&count: &usize| {
        bytes.len() == HEADER + count * RECORD
            || (bytes[..HEADER].contains(&0) && encoding_rs::Encoding::for_bom(bytes).is_none())
    };
    let (positions, attributes) = match declared.filter(is_binary) {
        Some(count) => binary(&bytes[HEADER..], count, source)?,
        None => text(source)?,
    };
    let count = positions.len();
    points::check_row_count(count)?;
    let tables = vec![faces(
        (0..=count).step_by(3).collect(),
        (0..count as u32).collect(),
        attributes,
    )];
    let is_joined = !source.options.edition.is_first();
    let graph = is_joined
        .then(|| graph::of_separate_triangles(&positions, source.progress))
        .transpose()?;
    finish(
        Dataset {
            tables,
            graph: graph.map(Into::into),
            ..Dataset::cloud(positions)
        },
        source,
    )
}

/// The vertices, and the attributes of the faces.
fn binary(
    body: &[u8],
    count: usize,
    source: &Source,
) -> Result<(Matrix, Vec<Attribute>), ErrorKind> {
    let (records, _) = body.as_chunks::<RECORD>();
    let Some(records) = records.get(..count) else {
        return Err(ErrorKind::invalid(format!(
            "the file ends after {} of {count} triangles",
            records.len()
        )));
    };
    if body.len() > count * RECORD {
        let rest = counted(body.len() - count * RECORD, "byte");
        source
            .progress
            .note(format!("Left out {rest} after the last declared triangle."));
    }
    let floats = |first: usize, each: usize| {
        let float = |index: usize| {
            f32::from_le_bytes(records[index / each].as_chunks().0[first + index % each])
        };
        parallel::collect(count * each, float)
    };
    let mut attributes = columns(&NORMALS, &floats(0, 3));
    let spare: Vec<_> = records
        .iter()
        .map(|&[.., low, high]| u16::from_le_bytes([low, high]))
        .collect();
    if spare.iter().any(|&value| value != 0) {
        attributes.push(Attribute::new("attribute", spare));
    }
    Ok((Matrix::new(floats(3, 9), 3), attributes))
}

#[derive(Default)]
struct Block {
    positions: Vec<f64>,
    normals: Vec<f64>,
    closed_facets: usize,
}

impl Block {
    fn take(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_ascii_whitespace();
        let keyword = words.next().unwrap_or_default();
        let is = |known: &str| keyword.eq_ignore_ascii_case(known);
        if is("vertex") {
            for _ in 0..3 {
                self.positions.push(words::number(
                    words.next().ok_or("a vertex needs x, y and z")?,
                )?);
            }
        } else if is("facet") {
            // Exporters spell the normal of a flat triangle in many ways, such as `-1.#IND`.
            let numbers = words
                .skip(1)
                .map(|word| words::number(word).unwrap_or(f64::NAN));
            self.normals.extend(numbers.chain([f64::NAN; 3]).take(3));
        } else if is("endfacet") {
            self.closed_facets += 1;
        } else if !["outer", "endloop", "solid", "endsolid", "end", "color"]
            .into_iter()
            .any(is)
        {
            return Err(format!("{} is not an STL keyword", quoted(keyword)));
        }
        Ok(())
    }
}

fn text(source: &Source) -> Result<(Matrix, Vec<Attribute>), ErrorKind> {
    let text = mesh::text(source);
    let blocks: Vec<_> = parallel::try_map(lines::blocks(text.as_bytes(), 0), |range| {
        let mut block = Block::default();
        words::each_line(&text, range, source.progress, |line| block.take(line)).map(|()| block)
    })?;
    let facets: usize = blocks.iter().map(|block| block.closed_facets).sum();
    let (positions, normals): (Vec<_>, Vec<_>) =
        blocks.into_iter().map(|b| (b.positions, b.normals)).unzip();
    let positions = positions.concat();
    let normals = normals.concat();
    if positions.len() != 9 * facets || normals.len() != 3 * facets {
        return Err(ErrorKind::invalid(
            "a facet is cut short, or does not have three vertices",
        ));
    }
    if !text
        .trim_end()
        .rsplit(['\n', '\r'])
        .next()
        .is_some_and(|line| line.to_lowercase().contains("solid"))
    {
        source
            .progress
            .note("The file does not end with endsolid, so it may be cut short.");
    }
    Ok((Matrix::new(positions, 3), columns(&NORMALS, &normals)))
}
