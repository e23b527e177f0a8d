//! OFF: a keyword, the counts, a line for each vertex and one for each face. Nothing is allocated
//! from the counts.

use crate::data::{Dataset, Matrix};
use crate::io::shared::mesh::{self, NORMALS, colours, columns, faces, finish, uncommented};
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

#[derive(Default)]
struct Off<'a> {
    /// The letters before `OFF`: `ST` for texture coordinates, `C` for colours and `N` for normals.
    prefix: &'a str,
    /// Of vertices and of faces.
    counts: Option<[usize; 2]>,
    /// Numbers on each vertex's line.
    width: usize,
    positions: Vec<f64>,
    /// What follows the positions.
    extras: Vec<f64>,
    face_ends: Vec<usize>,
    corners: Vec<u32>,
    face_colours: Vec<f64>,
    /// The fewest and the most numbers after a face's corners.
    face_channels: Option<(usize, usize)>,
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = mesh::text(source);
    let mut off = Off::default();
    words::each_line(&text, 0..text.len(), source.progress, |line| {
        off.take(uncommented(line))
    })?;
    let [vertex_count, face_count] = off
        .counts
        .ok_or_else(|| ErrorKind::invalid("it has no line of counts"))?;
    let found = [off.positions.len() / 3, off.face_ends.len()];
    if found != [vertex_count, face_count] {
        return Err(ErrorKind::invalid(format!(
            "the file ends after {} of {vertex_count} vertices and {} of {face_count} faces",
            found[0], found[1]
        )));
    }
    finish(off.into_mesh(source), source)
}

impl<'a> Off<'a> {
    fn take(&mut self, line: &'a str) -> Result<(), String> {
        match self.counts {
            _ if line.is_empty() => Ok(()),
            None => self.header(line),
            Some([vertices, _]) if self.positions.len() / 3 < vertices => self.vertex(line),
            Some([_, faces]) if self.face_ends.len() < faces => self.face(line),
            Some(_) => Err("there are more rows than the counts declare".to_owned()),
        }
    }

    /// The keyword is optional, and ModelNet's files run it into the counts.
    fn header(&mut self, mut line: &'a str) -> Result<(), String> {
        if let Some((prefix, rest)) = line.split_once("OFF") {
            if prefix.contains(|letter| !"STCN".contains(letter)) || rest.contains("BINARY") {
                return Err(
                    "only text OFF files in three dimensions are read. Save the mesh as PLY"
                        .to_owned(),
                );
            }
            (self.prefix, line) = (prefix, rest);
        }
        match line.split_ascii_whitespace().take(4).collect::<Vec<_>>()[..] {
            [] => {}
            [vertices, faces] | [vertices, faces, _] => {
                self.counts = Some([words::count(vertices)?, words::count(faces)?]);
            }
            _ => return Err("the counts of vertices, faces and edges belong here".to_owned()),
        }
        Ok(())
    }

    fn vertex(&mut self, line: &str) -> Result<(), String> {
        const WIDEST: usize = 12;
        let mut width = 0;
        for word in line.split_ascii_whitespace() {
            if width < 3 {
                &mut self.positions
            } else {
                &mut self.extras
            }
            .push(words::number(word)?);
            width += 1;
        }
        if self.width == 0 {
            self.width = width.clamp(3, WIDEST);
        }
        if width == self.width {
            Ok(())
        } else {
            Err(format!(
                "this vertex has {width} numbers, not {}",
                self.width
            ))
        }
    }

    fn face(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_ascii_whitespace();
        for _ in 0..words::count(words.next().unwrap_or_default())? {
            let corner = words::count(
                words
                    .next()
                    .ok_or("this face has fewer corners than it declares")?,
            )?;
            self.corners
                .push(u32::try_from(corner).map_err(|_| format!("there is no vertex {corner}"))?);
        }
        self.face_ends.push(self.corners.len());
        let before = self.face_colours.len();
        for word in words {
            self.face_colours.push(words::number(word)?);
        }
        let channels = self.face_colours.len() - before;
        let (fewest, most) = self.face_channels.unwrap_or((channels, channels));
        self.face_channels = Some((fewest.min(channels), most.max(channels)));
        Ok(())
    }

    fn into_mesh(self, source: &Source) -> Dataset {
        let extra = self.width.saturating_sub(3);
        let part = |start: usize, end: usize| -> Vec<f64> {
            self.extras
                .chunks(extra)
                .flat_map(|row| &row[start..end])
                .copied()
                .collect()
        };
        let start = if self.prefix.contains('N') && extra >= 3 {
            3
        } else {
            0
        };
        let end = if self.prefix.contains("ST") && extra >= start + 2 {
            extra - 2
        } else {
            extra
        };
        let mut attributes = if start > 0 {
            columns(&NORMALS, &part(0, start))
        } else {
            Vec::new()
        };
        match end - start {
            0 => {}
            channels @ (3 | 4) => attributes.extend(colours(channels, &part(start, end))),
            _ => source
                .progress
                .note("Left out the vertices' further numbers, which are not red, green and blue."),
        }
        if end < extra {
            attributes.extend(columns(&["s", "t"], &part(end, extra)));
        }
        let mut face_colours = Vec::new();
        match self.face_channels {
            None | Some((0, 0)) => {}
            Some((channels, _)) if matches!(self.face_channels, Some((3, 3) | (4, 4))) => {
                face_colours = colours(channels, &self.face_colours);
            }
            _ => source
                .progress
                .note("Left out the faces' colours, as not all have red, green and blue."),
        }
        let tables = vec![faces(
            [vec![0], self.face_ends].concat(),
            self.corners,
            face_colours,
        )];
        Dataset {
            attributes,
            tables,
            ..Dataset::cloud(Matrix::new(self.positions, 3))
        }
    }
}
