//! Walks, taken slice by slice, so that memory does not grow with their number.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use super::npz::Npz;
use super::text::{csv_field, push_number, word, write_items};
use super::{Draft, Encoding, Output};
use crate::data::{Graph, NONE, Progress, Walks};
use crate::io::{Error, Fault};

/// A file of walks in the making. It appears only once [`Self::finish`] succeeds.
pub struct WalkWriter<'a> {
    output: &'a Output,
    graph: &'a Graph,
    names: Option<&'a [String]>,
    progress: &'a Progress,
    count: u64,
    length: usize,
    written: u64,
    sink: Sink<'a>,
    draft: Draft,
}

enum Sink<'a> {
    /// An archive takes one array at a time, so the steps' edges wait in a scratch file.
    Arrays { npz: Box<Npz<BufWriter<File>>>, edges: File },
    /// The names are escaped once, not at every visit.
    Lines { file: BufWriter<File>, names: Option<Vec<Cow<'a, str>>> },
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
            let (draft, mut file) = Draft::create(&output.path)?;
            let escaped = |escape: fn(&str) -> Cow<str>| names.map(|names| names.iter().map(|n| escape(n)).collect());
            let sink = match output.encoding {
                Encoding::Npz => {
                    let mut npz = Box::new(Npz::new(file));
                    npz.begin("nodes", "i4", &[count, length as u64 + 1])?;
                    Sink::Arrays { npz, edges: draft.scratch()? }
                }
                Encoding::Csv => {
                    file.write_all(b"walk,step,node\n")?;
                    Sink::Lines { file, names: escaped(csv_field) }
                }
                Encoding::Text => Sink::Lines { file, names: escaped(word) },
            };
            progress.begin("Walking", count);
            Ok(Self { output, graph, names, progress, count, length, written: 0, sink, draft })
        };
        create().map_err(|fault: Fault| fault.in_file(&output.path))
    }

    /// Whether the walks must come with their edges.
    pub fn needs_edges(&self) -> bool {
        matches!(self.sink, Sink::Arrays { .. })
    }

    /// Adds the next walks.
    pub fn write(&mut self, walks: &Walks) -> Result<(), Error> {
        self.append(walks).map_err(|fault| fault.in_file(&self.output.path))?;
        self.written += walks.count() as u64;
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let output = self.output;
        self.close().map_err(|fault| fault.in_file(&output.path))
    }

    fn append(&mut self, walks: &Walks) -> Result<(), Fault> {
        let (file, names) = match &mut self.sink {
            Sink::Lines { file, names } => (file, &*names),
            Sink::Arrays { npz, edges } => {
                let steps = walks.edges.as_ref().ok_or_else(|| Fault::invalid("the walks came without their edges"))?;
                npz.extend(&walks.nodes)?;
                if has_wide_edges(self.graph) {
                    let wide: Vec<i64> =
                        steps.iter().map(|&edge| if edge == NONE { -1 } else { edge.into() }).collect();
                    edges.write_all(bytemuck::cast_slice(&wide))?;
                } else {
                    edges.write_all(bytemuck::cast_slice(steps))?;
                }
                return Ok(self.progress.advance(walks.count() as u64)?);
            }
        };
        let (first, is_csv) = (self.written, self.output.encoding == Encoding::Csv);
        write_items(file, walks.count(), walks.length + 1, self.progress, |walk, text| {
            let path = walks.path(walk);
            for (step, &node) in path.iter().enumerate() {
                if is_csv {
                    push_number(text, first + walk as u64, ',');
                    push_number(text, step, ',');
                }
                let then = if is_csv || step + 1 == path.len() { '\n' } else { ' ' };
                if let Some(names) = names {
                    text.push_str(&names[node as usize]);
                    text.push(then);
                } else {
                    push_number(text, node, then);
                }
            }
        })
    }

    fn close(self) -> Result<(), Fault> {
        if self.written != self.count {
            return Err(Fault::invalid(format!("{} walks came, not {}", self.written, self.count)));
        }
        let file = match self.sink {
            Sink::Lines { file, .. } => file,
            Sink::Arrays { mut npz, mut edges } => {
                self.progress.begin("Writing", 0);
                npz.begin(
                    "edges",
                    if has_wide_edges(self.graph) { "i8" } else { "i4" },
                    &[self.count, self.length as u64],
                )?;
                edges.rewind()?;
                std::io::copy(&mut std::io::BufReader::with_capacity(1 << 20, edges), npz.raw())?;
                write_graph(&mut npz, self.graph, self.names)?;
                npz.finish()?
            }
        };
        self.progress.check()?;
        self.draft.publish(file)
    }
}

fn has_wide_edges(graph: &Graph) -> bool {
    i32::try_from(graph.targets().len()).is_err()
}

fn write_graph(npz: &mut Npz<impl Write + Seek>, graph: &Graph, names: Option<&[String]>) -> std::io::Result<()> {
    npz.begin("edge_index", "i8", &[2, graph.targets().len() as u64])?;
    npz.extend_from(graph.arcs().map(|arc| arc.source).chain(graph.targets().iter().copied()).map(i64::from))?;

    let name = |node: usize| names.map_or_else(|| Cow::from(node.to_string()), |names| names[node].as_str().into());
    let nodes = 0..graph.node_count();
    let width = nodes.clone().map(|node| name(node).chars().count()).max().unwrap_or(0).max(1);
    npz.begin("names", &format!("U{width}"), &[nodes.len() as u64])?;
    npz.extend_from(nodes.flat_map(|node| {
        let mut characters: Vec<u32> = name(node).chars().map(u32::from).collect();
        characters.resize(width, 0);
        characters
    }))
}
