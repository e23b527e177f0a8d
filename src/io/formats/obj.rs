//! Wavefront OBJ. Threads take blocks of lines; indices that count backwards are settled when the
//! blocks are joined.

use crate::data::{Dataset, Matrix, Table, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::mesh::{self, NORMALS, colours, columns, faces, finish, uncommented};
use crate::io::shared::{lines, words};
use crate::io::{ErrorKind, Source};

#[derive(Default)]
struct Block {
    positions: Vec<f64>,
    /// Red, green and blue, up to the last vertex that has them.
    colours: Vec<f64>,
    coloured: usize,
    normals: Vec<f64>,
    /// Whether some corner takes its normal from another index than its position.
    normals_differ: bool,
    corners: Vec<Index>,
    face_sizes: Vec<usize>,
    segments: Vec<Index>,
    left_out: Vec<&'static str>,
}

/// A vertex, counted from 0.
#[derive(Clone, Copy)]
enum Index {
    InFile(u32),
    /// Negative if the vertex lies in an earlier block.
    InBlock(i32),
}

const WHITE: f64 = 1.0;

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let mut text = mesh::text(source);
    if memchr::memchr(b'\\', text.as_bytes()).is_some() {
        text = text.replace("\\\r\n", " ").replace("\\\n", " ").into();
    }
    let blocks = parallel::try_map(lines::blocks(text.as_bytes(), 0), |range| {
        let mut block = Block::default();
        words::each_line(&text, range, source.progress, |line| block.take(line)).map(|()| block)
    })?;
    finish(join(blocks, source)?, source)
}

impl Block {
    fn take(&mut self, line: &str) -> Result<(), String> {
        let mut words = uncommented(line).split_ascii_whitespace();
        match words.next().unwrap_or_default() {
            "v" => self.vertex(words)?,
            "vn" => {
                for _ in NORMALS {
                    self.normals.push(words::number(
                        words.next().ok_or("a normal needs three numbers")?,
                    )?);
                }
            }
            "f" => {
                let start = self.corners.len();
                for word in words {
                    let index = self.index(word)?;
                    self.corners.push(index);
                }
                if self.corners.len() < start + 2 {
                    return Err("this face has too few corners".to_owned());
                }
                self.face_sizes.push(self.corners.len() - start);
            }
            "l" => {
                let path = words
                    .map(|word| self.index(word))
                    .collect::<Result<Vec<_>, _>>()?;
                self.segments.extend(path.windows(2).flatten());
            }
            "vt" => self.leave_out("texture coordinates"),
            "usemtl" => self.leave_out("materials"),
            "g" | "o" => self.leave_out("group names"),
            "curv" | "surf" => self.leave_out("curves and surfaces"),
            _ => {}
        }
        Ok(())
    }

    fn vertex<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let mut numbers = [0.0; 8];
        let mut count = 0;
        for (number, word) in numbers.iter_mut().zip(words) {
            (*number, count) = (words::number(word)?, count + 1);
        }
        if !matches!(count, 3 | 4 | 6 | 7) {
            return Err("a vertex needs x, y and z, and may add a weight or a colour".to_owned());
        }
        if count >= 6 {
            self.colours.resize(self.positions.len(), WHITE);
            self.colours.extend(&numbers[3..6]);
            self.coloured += 1;
        }
        if matches!(count, 4 | 7) && numbers[count - 1] != 1.0 {
            self.leave_out("vertex weights and opacities");
        }
        self.positions.extend(&numbers[..3]);
        Ok(())
    }

    /// The vertex in `7`, `7/1`, `7//2` or `7/1/2`.
    fn index(&mut self, word: &str) -> Result<Index, String> {
        let mut parts = word.split('/');
        let vertex = parts.next().unwrap_or_default();
        self.normals_differ |= parts.nth(1).is_some_and(|normal| normal != vertex);
        match vertex.parse::<i32>() {
            Ok(number @ 1..) => Ok(Index::InFile(number as u32 - 1)),
            Ok(back @ ..=-1) => Ok(Index::InBlock((self.positions.len() / 3) as i32 + back)),
            _ => Err(format!(
                "{} is not a vertex's number, counted from 1",
                quoted(word)
            )),
        }
    }

    fn leave_out(&mut self, what: &'static str) {
        if !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }
}

fn join(blocks: Vec<Block>, source: &Source) -> Result<Dataset, ErrorKind> {
    let count: usize = blocks.iter().map(|block| block.positions.len() / 3).sum();
    let coloured: usize = blocks.iter().map(|block| block.coloured).sum();
    let mut all = Block {
        positions: Vec::with_capacity(3 * count),
        ..Block::default()
    };
    let mut offsets = vec![0];
    let mut corners = Vec::new();
    let mut segments = Vec::new();
    for block in blocks {
        let first = (all.positions.len() / 3) as i64;
        for (indices, rows) in [
            (block.corners, &mut corners),
            (block.segments, &mut segments),
        ] {
            for index in indices {
                rows.push(match index {
                    Index::InFile(row) if (row as usize) < count => row,
                    Index::InFile(row) => {
                        return Err(ErrorKind::invalid(format!(
                            "it names vertex {}, but there are {count}",
                            row + 1
                        )));
                    }
                    Index::InBlock(row) => u32::try_from(first + i64::from(row)).map_err(|_| {
                        ErrorKind::invalid("a negative index counts back past the first vertex")
                    })?,
                });
            }
        }
        block
            .face_sizes
            .iter()
            .for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));
        all.positions.extend(block.positions);
        if coloured > 0 {
            all.colours.extend(block.colours);
            all.colours.resize(all.positions.len(), WHITE);
        }
        all.normals.extend(block.normals);
        all.normals_differ |= block.normals_differ;
        block
            .left_out
            .into_iter()
            .for_each(|what| all.leave_out(what));
    }

    let mut attributes = if coloured > 0 {
        colours(3, &all.colours)
    } else {
        Vec::new()
    };
    if (1..count).contains(&coloured) {
        source.progress.note(format!(
            "Gave the colour 1 1 1 to {} without one.",
            counted(count - coloured, "point")
        ));
    }
    if all.normals.len() == all.positions.len() && !all.normals_differ {
        attributes.extend(columns(&NORMALS, &all.normals));
    } else if !all.normals.is_empty() {
        all.leave_out("normals of face corners");
    }
    if !all.left_out.is_empty() {
        source
            .progress
            .note(format!("Left out: {}.", all.left_out.join(", ")));
    }
    let ends = columns(&["vertex1", "vertex2"], &segments);
    let edges = Table {
        name: "edge".to_owned(),
        len: segments.len() / 2,
        columns: ends,
    };
    let tables = vec![faces(offsets, corners, Vec::new()), edges];
    Ok(Dataset {
        attributes,
        tables,
        ..Dataset::cloud(Matrix::new(all.positions, 3))
    })
}
