//! Walks, taken slice by slice, so that memory does not grow with their number.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use super::text::{Spellings, push_number, write_items};
use super::{Draft, Output};
use crate::data::{Graph, NONE, Progress, Walks};
use crate::io::formats::npz::Npz;
use crate::io::shared::escapes::{csv_field, to_word};
use crate::io::{Error, ErrorKind};

/// A file of walks in the making. It appears only once [`Self::finish`] succeeds.
pub struct WalkWriter<'a> {
    output: &'a Output,
    graph: &'a Graph,
    names: Option<&'a [String]>,
    progress: &'a Progress,
    count: u64,
    length: usize,
    first: u64,
    written: u64,
    sink: Sink,
    draft: Draft,
}

enum Sink {
    /// An archive takes one array at a time, so the steps' edges wait in a scratch file.
    Arrays {
        npz: Box<Npz<BufWriter<File>>>,
        edges: File,
    },
    Lines {
        file: BufWriter<File>,
        names: Spellings,
    },
}

impl<'a> WalkWriter<'a> {
    /// Starts a file of `count` walks of `length` steps. Nodes without `names` go by their index.
    pub fn create(
        output: &'a Output,
        graph: &'a Graph,
        names: Option<&'a [String]>,
        count: u64,
        length: usize,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        let create = || {
            let (draft, file) = Draft::create(&output.path)?;
            let sink = match output.extension {
                "npz" => {
                    let mut npz = Box::new(Npz::new(file, progress));
                    npz.begin("nodes", "i4", &[count, length as u64 + 1])?;
                    Sink::Arrays {
                        npz,
                        edges: draft.scratch()?,
                    }
                }
                "csv" => Sink::Lines {
                    file,
                    names: Spellings::of(names, csv_field),
                },
                _ => Sink::Lines {
                    file,
                    names: Spellings::of(names, to_word),
                },
            };
            progress.begin("Walking", count);
            Ok(Self {
                output,
                graph,
                names,
                progress,
                count,
                length,
                first: 0,
                written: 0,
                sink,
                draft,
            })
        };
        create().map_err(|error: ErrorKind| error.in_file(&output.path))
    }

    /// Numbers the walks from `first`, and not from 0. A later range has no heading, so that ranges
    /// join end to end.
    pub fn starting_at(self, first: u64) -> Self {
        Self { first, ..self }
    }

    /// Whether the walks must come with their edges.
    pub fn needs_edges(&self) -> bool {
        matches!(self.sink, Sink::Arrays { .. })
    }

    /// Adds the next walks.
    pub fn write(&mut self, walks: &Walks) -> Result<(), Error> {
        self.append(walks)
            .map_err(|error| error.in_file(&self.output.path))?;
        self.written += walks.count() as u64;
        Ok(())
    }

    /// Completes the file, and puts it in its place.
    pub fn finish(self) -> Result<(), Error> {
        let output = self.output;
        self.close().map_err(|error| error.in_file(&output.path))
    }

    fn append(&mut self, walks: &Walks) -> Result<(), ErrorKind> {
        let (file, names) = match &mut self.sink {
            Sink::Lines { file, names } => (file, &*names),
            Sink::Arrays { npz, edges } => {
                let steps = walks
                    .edges
                    .as_ref()
                    .ok_or_else(|| ErrorKind::invalid("the walks came without their edges"))?;
                npz.extend(&walks.nodes)?;
                if needs_i64_edges(self.graph) {
                    let as_i64: Vec<i64> = steps
                        .iter()
                        .map(|&edge| if edge == NONE { -1 } else { edge.into() })
                        .collect();
                    edges.write_all(bytemuck::cast_slice(&as_i64))?;
                } else {
                    edges.write_all(bytemuck::cast_slice(steps))?;
                }
                return Ok(self.progress.advance(walks.count() as u64)?);
            }
        };
        let first = self.first + self.written;
        let is_csv = self.output.extension == "csv";
        if is_csv && first == 0 && walks.count() > 0 {
            file.write_all(b"walk,step,node\n")?;
        }
        write_items(
            file,
            walks.count(),
            walks.length + 1,
            self.progress,
            |walk, text| {
                let path = walks.path(walk);
                for (step, &node) in path.iter().enumerate() {
                    if is_csv {
                        push_number(text, first + walk as u64, ',');
                        push_number(text, step, ',');
                    }
                    let then = if is_csv || step + 1 == path.len() {
                        '\n'
                    } else {
                        ' '
                    };
                    names.push(text, node, then);
                }
            },
        )
    }

    fn close(self) -> Result<(), ErrorKind> {
        if self.written != self.count {
            return Err(ErrorKind::invalid(format!(
                "{} walks came, not {}",
                self.written, self.count
            )));
        }
        let file = match self.sink {
            Sink::Lines { file, .. } => file,
            Sink::Arrays { mut npz, mut edges } => {
                self.progress.begin("Writing", 0);
                npz.begin(
                    "edges",
                    if needs_i64_edges(self.graph) {
                        "i8"
                    } else {
                        "i4"
                    },
                    &[self.count, self.length as u64],
                )?;
                edges.rewind()?;
                std::io::copy(
                    &mut std::io::BufReader::with_capacity(1 << 20, edges),
                    npz.raw(),
                )?;
                npz.edge_index(self.graph)?;
                npz.node_names(self.names, self.graph.node_count())?;
                npz.finish()?
            }
        };
        self.progress.check()?;
        self.draft.publish(file)
    }
}

fn needs_i64_edges(graph: &Graph) -> bool {
    i32::try_from(graph.targets().len()).is_err()
}
