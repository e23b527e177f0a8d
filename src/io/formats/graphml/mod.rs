//! GraphML. Nested graphs are flattened, and yEd's drawings give labels, positions and colours.

mod write;

pub use write::write;

use foldhash::HashSet;

use crate::data::Dataset;
use crate::io::shared::edges::Type;
use crate::io::shared::graphs::Builder;
use crate::io::shared::graphs::xml::{self, Element, Handler};
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

#[derive(Clone, Copy)]
enum Owner {
    Graph { directed: bool },
    Node(usize),
    Edge(usize),
    Other,
}

#[derive(Default)]
struct Parser {
    graph: Builder<'static>,
    /// The open graphs, nodes and edges.
    owners: Vec<Owner>,
    /// The key that is being declared or given a value.
    key: String,
    /// What the key that is being declared is for.
    domain: String,
    /// The keys of weights.
    weights: HashSet<String>,
    default_weight: Option<f64>,
    weight: Option<f64>,
    /// Whether the open `data` element holds other elements.
    is_drawing: bool,
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let mut parser = Parser::default();
    xml::parse(source, &mut parser)?;
    // Writers that declare free ids, as Nearwalk does, also declare true types.
    if !parser.graph.ids_are_names {
        parser.graph.retype_numbers(source);
    }
    parser.graph.finish(source)
}

impl Parser {
    fn declare(&mut self, element: &Element) -> Result<(), String> {
        self.key = element.require("id")?;
        self.domain = element.get("for")?.unwrap_or_else(|| "all".to_owned());
        let name = element
            .get("attr.name")?
            .unwrap_or_else(|| self.key.clone());
        let kind = Type::named(&element.get("attr.type")?.unwrap_or_default());
        if matches!(&*self.domain, "node" | "all") {
            self.graph
                .nodes
                .entry(&self.key, kind)?
                .name
                .clone_from(&name);
        }
        if matches!(&*self.domain, "edge" | "all") {
            if name.eq_ignore_ascii_case("weight") {
                self.weights.insert(self.key.clone());
            } else {
                self.graph.edges.properties.entry(&self.key, kind)?.name = name;
            }
        }
        Ok(())
    }

    fn set_default(&mut self, text: &str) -> Result<(), String> {
        if matches!(&*self.domain, "node" | "all") {
            self.graph.nodes.entry(&self.key, Type::Text)?.default = Some(text.to_owned());
        }
        if self.weights.contains(&self.key) {
            self.default_weight = Some(words::number(text)?);
        } else if matches!(&*self.domain, "edge" | "all") {
            self.graph
                .edges
                .properties
                .entry(&self.key, Type::Text)?
                .default = Some(text.to_owned());
        }
        Ok(())
    }

    fn edge(&mut self, element: &Element) -> Result<usize, String> {
        let [source, target, own] = element.find(["source", "target", "directed"])?;
        let own = own.map(|value| value == "true" || value == "1");
        let inherited = matches!(self.owners.last(), Some(Owner::Graph { directed: true }));
        self.weight = self.default_weight;
        self.graph.link(
            &source.ok_or_else(|| element.lacks("source"))?,
            &target.ok_or_else(|| element.lacks("target"))?,
            Some(own.unwrap_or(inherited)),
        )
    }

    fn drawing(&mut self, element: &Element) -> Result<(), String> {
        self.is_drawing = true;
        match (element.name(), self.owners.last()) {
            ("Geometry", Some(&Owner::Node(row))) => {
                for axis in ["x", "y"] {
                    self.graph
                        .nodes
                        .set(axis, row, element.get(axis)?.unwrap_or_default())?;
                }
            }
            ("Fill", Some(&Owner::Node(row))) => {
                self.graph
                    .paint(row, &element.get("color")?.unwrap_or_default())?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Handler for Parser {
    const ROOT: &str = "graphml";

    fn open(&mut self, element: &Element) -> Result<(), String> {
        let owner = match element.name() {
            "key" => return self.declare(element),
            "data" => {
                let [key] = element.find(["key"])?;
                self.key.clear();
                self.key += &key.ok_or_else(|| element.lacks("key"))?;
                self.is_drawing = false;
                return Ok(());
            }
            "graph" => {
                let directed = element
                    .get("edgedefault")?
                    .is_some_and(|default| default == "directed");
                self.graph.edges.directed |= directed;
                self.graph.ids_are_names |= element
                    .get("parse.nodeids")?
                    .is_some_and(|ids| ids == "free");
                Owner::Graph { directed }
            }
            "node" => Owner::Node(self.graph.declare(&element.require("id")?)?),
            "edge" => Owner::Edge(self.edge(element)?),
            "hyperedge" | "port" => {
                self.graph.leave_out("hyperedges and ports");
                Owner::Other
            }
            _ => return self.drawing(element),
        };
        self.owners.push(owner);
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), String> {
        match (name, self.owners.last()) {
            ("default", _) if !text.trim().is_empty() => self.set_default(text)?,
            ("data", _) if self.is_drawing => self.graph.leave_out("drawing styles"),
            ("data", Some(&Owner::Node(row))) => {
                self.graph.nodes.set(&self.key, row, text.to_owned())?
            }
            ("data", Some(Owner::Edge(_))) if self.weights.contains(&self.key) => {
                self.weight = (!text.trim().is_empty())
                    .then(|| words::number(text))
                    .transpose()?;
            }
            ("data", Some(&Owner::Edge(edge))) => {
                self.graph
                    .edges
                    .properties
                    .set(&self.key, edge, text.to_owned())?
            }
            ("data", _) if !text.trim().is_empty() => {
                self.graph.leave_out("attributes of the whole graph")
            }
            ("NodeLabel", Some(&Owner::Node(row))) if !text.trim().is_empty() => {
                self.graph
                    .nodes
                    .set_typed("label", row, text.trim().to_owned(), Type::Text)?;
            }
            ("graph" | "node" | "edge" | "hyperedge" | "port", _) => {
                if let (Some(Owner::Edge(edge)), Some(weight)) = (self.owners.pop(), self.weight) {
                    self.graph.edges.weigh(edge, weight);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
