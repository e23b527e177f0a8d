//! Pajek networks: numbered vertices, and then sections of edges and arcs as pairs, lists or a
//! matrix. A project may also have partitions and vectors, before or after its network, which give
//! each vertex a value.

use crate::data::{Dataset, Edge, Remedy};
use crate::io::error::quoted;
use crate::io::shared::edges::{Properties, Type};
use crate::io::shared::graphs::{Builder, numbered};
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Start,
    Vertices,
    Pairs {
        directed: bool,
    },
    Lists {
        directed: bool,
    },
    Matrix {
        next: usize,
    },
    /// A partition or a vector, which has a `*Vertices` line of its own.
    Values {
        is_counted: bool,
    },
    /// Another part of a project.
    Skipped {
        is_counted: bool,
    },
    /// A second network, and all that follows it.
    Rest,
}

#[derive(Default)]
struct Parser<'a> {
    graph: Builder<'a>,
    section: Section,
    has_vertices: bool,
    /// The name and the values of each partition and vector.
    values: Vec<(&'a str, Vec<&'a str>)>,
    count: usize,
    /// How many vertices are in the first mode of a two-mode network.
    first_mode: Option<usize>,
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let mut parser = Parser::default();
    words::each_line(&text, 0..text.len(), source.progress, |line| {
        match (line.as_bytes()[0], parser.section) {
            (_, Section::Rest) | (b'%' | b'#', _) => Ok(()),
            (b'*', _) => parser.heading(line, source),
            // Free text above the first heading is a title.
            (_, Section::Start | Section::Skipped { .. }) => Ok(()),
            _ => parser.row(&words::split(line)?),
        }
    })?;
    if !parser.has_vertices {
        return Err(ErrorKind::ambiguous(
            Remedy::Format,
            "it has no network that starts with *Vertices, as a Pajek file must",
        ));
    }
    parser.check_matrix().map_err(ErrorKind::invalid)?;
    parser.keep_values().map_err(ErrorKind::invalid)?;
    parser.graph.finish(source)
}

impl<'a> Parser<'a> {
    fn heading(&mut self, line: &'a str, source: &Source) -> Result<(), String> {
        self.check_matrix()?;
        let heading = line[1..].trim_start();
        let (keyword, rest) = heading.split_once([' ', '\t']).unwrap_or((heading, ""));
        let is_over = self.has_vertices && source.options.edition.is_first();
        self.section = match (&*keyword.to_ascii_lowercase(), self.section) {
            ("vertices", Section::Values { is_counted: false }) => {
                Section::Values { is_counted: true }
            }
            ("vertices", Section::Skipped { is_counted: false }) => {
                Section::Skipped { is_counted: true }
            }
            ("network", _) if !self.has_vertices => Section::Start,
            ("vertices", _) if !self.has_vertices => {
                let mut words = rest.split_ascii_whitespace();
                self.count = words::count(words.next().ok_or("*Vertices needs a count")?)?;
                self.first_mode = words
                    .next()
                    .and_then(|word| word.parse().ok())
                    .filter(|&first| first < self.count);
                self.graph.number_nodes("", self.count, source)?;
                self.graph.nodes.entry("label", Type::Text)?;
                self.has_vertices = true;
                Section::Vertices
            }
            ("partition" | "vector", _) if !is_over => {
                let name = rest.trim().trim_matches('"');
                self.values
                    .push((if name.is_empty() { keyword } else { name }, Vec::new()));
                Section::Values { is_counted: false }
            }
            (name @ ("permutation" | "cluster" | "hierarchy"), _) if !is_over => {
                self.graph
                    .leave_out("permutations, clusters and hierarchies");
                Section::Skipped {
                    is_counted: name != "permutation",
                }
            }
            (
                "network" | "vertices" | "partition" | "vector" | "permutation" | "cluster"
                | "hierarchy",
                _,
            ) => {
                self.graph.leave_out("all after the first network");
                Section::Rest
            }
            ("edges" | "arcs" | "edgeslist" | "arcslist" | "matrix", _) if !self.has_vertices => {
                return Err("*Vertices must come first".to_owned());
            }
            (name @ ("edges" | "arcs"), _) => Section::Pairs {
                directed: name == "arcs",
            },
            (name @ ("edgeslist" | "arcslist"), _) => Section::Lists {
                directed: name == "arcslist",
            },
            ("matrix", _) => Section::Matrix { next: 0 },
            (_, section @ (Section::Start | Section::Skipped { .. })) => section,
            _ => return Err(format!("{} is not a Pajek section", quoted(line))),
        };
        Ok(())
    }

    /// Makes an attribute of each partition and vector that fits the network.
    fn keep_values(&mut self) -> Result<(), String> {
        for (index, (name, values)) in std::mem::take(&mut self.values).into_iter().enumerate() {
            if values.len() != self.count {
                self.graph
                    .leave_out("partitions and vectors without a value for each vertex");
                continue;
            }
            // No parameter has a quote in its name, so this key is free.
            let key = format!("\"{index}");
            self.graph.nodes.entry(&key, Type::Unknown)?.name = name.to_owned();
            values
                .into_iter()
                .enumerate()
                .try_for_each(|(row, value)| self.graph.nodes.set(&key, row, value))?;
        }
        Ok(())
    }

    fn row(&mut self, words: &[&'a str]) -> Result<(), String> {
        let count = self.count;
        match (self.section, words) {
            (Section::Vertices, [number, rest @ ..]) => {
                self.vertex(numbered(number, count)? as usize, rest)
            }
            (Section::Pairs { directed }, [source, target, rest @ ..]) => {
                let edge = self.graph.edges.push(
                    Edge::new(numbered(source, count)?, numbered(target, count)?),
                    Some(directed),
                );
                let weight = rest
                    .first()
                    .filter(|word| !word.starts_with(|c: char| c.is_alphabetic() || c == '['));
                weight.map_or(Ok(()), |weight| self.graph.weigh(edge, weight))?;
                if !parameters(
                    &mut self.graph.edges.properties,
                    edge,
                    &rest[usize::from(weight.is_some())..],
                )? {
                    self.graph.leave_out("words without a value");
                }
                Ok(())
            }
            (Section::Lists { directed }, [source, targets @ ..]) => {
                targets.iter().try_for_each(|target| {
                    self.graph.edges.push(
                        Edge::new(numbered(source, count)?, numbered(target, count)?),
                        Some(directed),
                    );
                    Ok(())
                })
            }
            (Section::Matrix { next }, _) => {
                self.section = Section::Matrix {
                    next: next + words.len(),
                };
                (next..)
                    .zip(words)
                    .try_for_each(|(index, word)| self.cell(index, words::number(word)?))
            }
            (Section::Values { .. }, _) => {
                if let Some((_, values)) = self.values.last_mut() {
                    values.extend(words);
                }
                Ok(())
            }
            _ => Err("an edge needs two vertices".to_owned()),
        }
    }

    /// A label, up to three coordinates, a shape and parameters, each of which may be absent.
    fn vertex(&mut self, row: usize, words: &[&'a str]) -> Result<(), String> {
        let Some((label, mut rest)) = words.split_first() else {
            return Ok(());
        };
        self.graph.nodes.set("label", row, *label)?;
        for axis in ["x", "y", "z"] {
            let Some(word) = rest.first().filter(|word| words::number(word).is_ok()) else {
                break;
            };
            self.graph.nodes.set(axis, row, word.replace(',', "."))?;
            rest = &rest[1..];
        }
        if let [shape, others @ ..] = rest
            && rest.len() % 2 == 1
        {
            self.graph.nodes.set("shape", row, *shape)?;
            rest = others;
        }
        parameters(&mut self.graph.nodes, row, rest).map(drop)
    }

    /// A two-mode matrix has a row for each vertex of the first mode, and a column for each of the
    /// others.
    fn matrix_shape(&self) -> [usize; 2] {
        self.first_mode
            .map_or([self.count; 2], |first| [first, self.count - first])
    }

    fn check_matrix(&self) -> Result<(), String> {
        match (self.section, self.matrix_shape()) {
            (Section::Matrix { next }, [rows, columns]) if next < rows * columns => Err(format!(
                "the matrix ends after {next} of {rows} × {columns} values"
            )),
            _ => Ok(()),
        }
    }

    fn cell(&mut self, index: usize, weight: f64) -> Result<(), String> {
        let ([rows, columns], first_column) = (self.matrix_shape(), self.first_mode.unwrap_or(0));
        if index >= rows * columns {
            return Err(format!(
                "the matrix has more than {rows} × {columns} values"
            ));
        }
        if weight != 0.0 {
            let edge = Edge::new(
                (index / columns) as u32,
                (first_column + index % columns) as u32,
            );
            let edge = self.graph.edges.push(edge, Some(self.first_mode.is_none()));
            self.graph.edges.weigh(edge, weight);
        }
        Ok(())
    }
}

/// Keeps pairs of a name and a value, such as `ic Red`. Tells whether that took all the words.
fn parameters<'a>(
    properties: &mut Properties<'a>,
    row: usize,
    words: &[&'a str],
) -> Result<bool, String> {
    let (pairs, rest) = words.as_chunks();
    for &[name, value] in pairs {
        // Coordinates go by position, so a parameter must not pass for one.
        let suffix = if ["x", "y", "z"].contains(&name) {
            "_parameter"
        } else {
            ""
        };
        properties.set(&format!("{name}{suffix}"), row, value)?;
    }
    Ok(rest.is_empty())
}
