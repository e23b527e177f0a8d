//! GML: keys with a number, a string or a list in brackets. A stack follows the lists, so nothing
//! recurses.

use std::borrow::Cow;

use crate::data::Dataset;
use crate::io::error::quoted;
use crate::io::shared::edges::Type;
use crate::io::shared::graphs::{Builder, check_depth};
use crate::io::shared::lines;
use crate::io::{ErrorKind, Source};

/// A value within a node or an edge.
struct Entry<'a> {
    /// With the keys of the lists around it, as in `graphics.x`.
    key: String,
    value: Cow<'a, str>,
    kind: Type,
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    at: usize,
    graph: Builder<'a>,
    graphs: usize,
    /// The keys of the open lists.
    path: Vec<&'a str>,
    entries: Vec<Entry<'a>>,
}

/// Keys are joined into names, which must not grow with the square of the file.
const MAX_KEY_BYTES: usize = 256;

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let mut parser = Parser {
        text: &text,
        ..Parser::default()
    };
    while parser.at < text.len() {
        let start = parser.at;
        parser
            .step()
            .map_err(|cause| lines::place(text.as_bytes(), parser.at).error(cause))?;
        source.progress.advance((parser.at - start) as u64)?;
    }
    if let Some(key) = parser.path.last() {
        return Err(ErrorKind::invalid(format!(
            "the file ends inside the list {}",
            quoted(key)
        )));
    }
    parser.graph.finish(source)
}

impl<'a> Parser<'a> {
    /// A bracket, a word, or a string with its quotes. Empty at the end.
    fn token(&mut self) -> Result<&'a str, String> {
        loop {
            let rest = self.text[self.at..].trim_start();
            self.at = self.text.len() - rest.len();
            let length = match rest.as_bytes().first() {
                Some(b'#') => {
                    self.at = lines::end(self.text.as_bytes(), self.at);
                    continue;
                }
                Some(b'[' | b']') => 1,
                Some(b'"') => {
                    rest[1..]
                        .find('"')
                        .ok_or("a quote opens here and never closes")?
                        + 2
                }
                _ => rest
                    .find(|c: char| c.is_whitespace() || "[]\"".contains(c))
                    .unwrap_or(rest.len()),
            };
            self.at += length;
            return Ok(&rest[..length]);
        }
    }

    /// Reads a key and its value, or the end of a list.
    fn step(&mut self) -> Result<(), String> {
        let key = match self.token()? {
            "" => return Ok(()),
            "]" => return self.close(),
            key if key.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && key.len() <= MAX_KEY_BYTES =>
            {
                key
            }
            "<?xml" => {
                return Err("this is XML, perhaps geographic GML, and not a GML graph".to_owned());
            }
            other => return Err(format!("{} is not a key", quoted(other))),
        };
        match (self.token()?, &self.path[..]) {
            ("" | "]", _) => return Err(format!("{} has no value", quoted(key))),
            ("[", path) => {
                check_depth(path.len())?;
                self.graphs += usize::from(path.is_empty() && key == "graph");
                self.path.push(key);
            }
            _ if self.graphs > 1 => self.graph.leave_out("all after the first graph"),
            (value, ["graph"]) if key == "directed" => {
                self.graph.edges.directed = value.trim_matches('"') == "1"
            }
            (value, ["graph", "node" | "edge", lists @ ..]) if lists.len() <= 1 => {
                let key = lists
                    .first()
                    .map_or_else(|| key.to_owned(), |list| format!("{list}.{key}"));
                self.entries.push(match value.strip_prefix('"') {
                    Some(string) => Entry {
                        key,
                        value: unescaped(&string[..string.len() - 1]),
                        kind: Type::Text,
                    },
                    None => Entry {
                        key,
                        value: value.into(),
                        kind: Type::Unknown,
                    },
                });
            }
            (_, ["graph", "node" | "edge", ..]) => self
                .graph
                .leave_out("lists within the lists of nodes and edges"),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        match self.path[..] {
            [] => return Err("this bracket closes nothing".to_owned()),
            ["graph", "node"] if self.graphs == 1 => self.node()?,
            ["graph", "edge"] if self.graphs == 1 => self.edge()?,
            _ => {}
        }
        self.path.pop();
        Ok(())
    }

    fn remove(&mut self, key: &str) -> Option<Cow<'a, str>> {
        let index = self.entries.iter().position(|entry| entry.key == key)?;
        Some(self.entries.remove(index).value)
    }

    fn node(&mut self) -> Result<(), String> {
        let id = self
            .remove("id")
            .ok_or("the node that ends here has no id")?;
        let row = self.graph.declare(&id)?;
        for Entry { key, value, kind } in self.entries.drain(..) {
            let name = match &*key {
                "graphics.fill" if self.graph.paint(row, &value)? => continue,
                "graphics.x" | "graphics.y" | "graphics.z" => &key["graphics.".len()..],
                _ => &key,
            };
            self.graph.nodes.set_typed(
                name,
                row,
                value,
                if name == "label" { Type::Text } else { kind },
            )?;
        }
        Ok(())
    }

    fn edge(&mut self) -> Result<(), String> {
        let ends = self.remove("source").zip(self.remove("target"));
        let (source, target) = ends.ok_or("the edge that ends here lacks a source or a target")?;
        let directed = self.remove("directed").map(|value| value == "1");
        let edge = self.graph.link(&source, &target, directed)?;
        let is_value = |entry: &Entry| entry.key == "value" && entry.kind != Type::Text;
        let key = if self.entries.iter().any(is_value) {
            "value"
        } else {
            "weight"
        };
        if let Some(weight) = self.remove("weight").or_else(|| self.remove(key)) {
            self.graph.weigh(edge, &weight)?;
        }
        let properties = &mut self.graph.edges.properties;
        self.entries
            .drain(..)
            .try_for_each(|entry| properties.set_typed(&entry.key, edge, entry.value, entry.kind))
    }
}

/// Strings use XML's entities, but many files leave `&` bare, as in "A&M".
fn unescaped(string: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(string).unwrap_or(string.into())
}
