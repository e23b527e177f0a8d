//! GEXF, with the positions, colours and sizes of its `viz` module. Time is left out.

use super::Builder;
use super::xml::{self, Element, Handler};
use crate::data::Dataset;
use crate::io::edges::{Properties, Type};
use crate::io::{Fault, Source};

#[derive(Default)]
struct Parser {
    graph: Builder<'static>,
    /// The open nodes; a node may hold others.
    nodes: Vec<usize>,
    edge: Option<usize>,
    /// Whether edges have a direction unless they say otherwise.
    directed: bool,
    declares_edges: bool,
    /// The attribute that is being declared.
    key: String,
}

pub fn read(source: &Source) -> Result<Dataset, Fault> {
    let mut parser = Parser::default();
    xml::parse(source, &mut parser)?;
    parser.graph.finish(source)
}

/// Keeps the ids of declared attributes apart from the names of built-in ones.
fn key(id: &str) -> String {
    format!("attribute {id}")
}

impl Parser {
    fn declared(&mut self) -> &mut Properties<'static> {
        if self.declares_edges { &mut self.graph.edges.properties } else { &mut self.graph.nodes }
    }

    /// Copies XML attributes of `element` to the open edge or node, each under a name of ours.
    fn copy(&mut self, element: &Element, names: &[(&str, &str)]) -> Result<(), String> {
        let (properties, row) = match (self.edge, self.nodes.last()) {
            (Some(edge), _) => (&mut self.graph.edges.properties, edge),
            (None, Some(&row)) => (&mut self.graph.nodes, row),
            (None, None) => return Ok(()),
        };
        for (theirs, ours) in names {
            element.get(theirs)?.map_or(Ok(()), |value| properties.set(ours, row, value))?;
        }
        Ok(())
    }

    fn edge(&mut self, element: &Element) -> Result<(), String> {
        let directed = Some(element.get("type")?.map_or(self.directed, |kind| kind == "directed"));
        let edge = self.graph.link(&element.require("source")?, &element.require("target")?, directed)?;
        self.edge = Some(edge);
        self.graph.weigh(edge, &element.get("weight")?.unwrap_or_default())?;
        self.copy(element, &[("label", "label"), ("kind", "kind")])
    }
}

impl Handler for Parser {
    const ROOT: &str = "gexf";

    fn open(&mut self, element: &Element) -> Result<(), String> {
        match element.name() {
            "graph" => {
                self.directed = element.get("defaultedgetype")?.is_some_and(|kind| kind == "directed");
                if element.get("mode")?.is_some_and(|mode| mode == "dynamic") {
                    self.graph.leave_out("the times of nodes, edges and values");
                }
                // Declared first, these keep their names if the file has attributes called the same.
                self.graph.nodes.entry("label", Type::Text)?;
                ["x", "y", "z"].iter().try_for_each(|axis| self.graph.nodes.entry(axis, Type::Double).map(drop))?;
            }
            "attributes" => self.declares_edges = element.get("class")?.is_some_and(|class| class == "edge"),
            "attribute" => {
                let (id, kind) = (element.require("id")?, Type::named(&element.get("type")?.unwrap_or_default()));
                let title = element.get("title")?.unwrap_or_else(|| id.clone());
                self.key = key(&id);
                self.declared().entry(&key(&id), kind)?.name = title;
            }
            "node" => {
                self.nodes.push(self.graph.declare(&element.require("id")?)?);
                self.copy(element, &[("label", "label"), ("pid", "parent")])?;
            }
            "edge" => self.edge(element)?,
            "attvalue" => {
                // GEXF 1.0 says `id`.
                let id = element.get("for")?.map_or_else(|| element.require("id"), Ok)?;
                self.copy(element, &[("value", &key(&id))])?;
            }
            "position" => self.copy(element, &[("x", "x"), ("y", "y"), ("z", "z")])?,
            "color" => match (element.get("hex")?, self.edge, self.nodes.last()) {
                (Some(hex), None, Some(&row)) if self.graph.paint(row, &hex)? => {}
                _ => {
                    self.copy(element, &[("r", "red"), ("g", "green"), ("b", "blue"), ("a", "alpha"), ("hex", "hex")])?
                }
            },
            name @ ("size" | "thickness" | "shape") => self.copy(element, &[("value", name)])?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), String> {
        match name {
            "default" => {
                let key = self.key.clone();
                self.declared().entry(&key, Type::Text)?.default = Some(text.to_owned());
            }
            "node" => drop(self.nodes.pop()),
            "edge" => self.edge = None,
            _ => {}
        }
        Ok(())
    }
}
