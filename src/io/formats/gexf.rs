//! GEXF, with the positions, colours and sizes of its `viz` module. Time is left out.

use crate::data::Dataset;
use crate::io::shared::edges::{Properties, Type};
use crate::io::shared::graphs::Builder;
use crate::io::shared::graphs::xml::{self, Element, Handler};
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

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
    /// The attribute of edges that is called weight.
    weight_key: Option<String>,
    default_weight: Option<String>,
    /// The open edge's own weight, and its value of that attribute.
    weights: [Option<String>; 2],
    is_first_edition: bool,
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let mut parser = Parser {
        is_first_edition: source.options.edition.is_first(),
        ..Parser::default()
    };
    xml::parse(source, &mut parser)?;
    parser.graph.retype_numbers(source);
    parser.graph.finish(source)
}

/// Keeps the ids of declared attributes apart from the names of built-in ones.
fn key(id: &str) -> String {
    format!("attribute {id}")
}

impl Parser {
    fn declared(&mut self) -> &mut Properties<'static> {
        if self.declares_edges {
            &mut self.graph.edges.properties
        } else {
            &mut self.graph.nodes
        }
    }

    /// Copies XML attributes of `element` to the open edge or node, each under a name of ours.
    fn copy(&mut self, element: &Element, names: &[(&str, &str)]) -> Result<(), String> {
        let (properties, row) = match (self.edge, self.nodes.last()) {
            (Some(edge), _) => (&mut self.graph.edges.properties, edge),
            (None, Some(&row)) => (&mut self.graph.nodes, row),
            (None, None) => return Ok(()),
        };
        for (theirs, ours) in names {
            element
                .get(theirs)?
                .map_or(Ok(()), |value| properties.set(ours, row, value))?;
        }
        Ok(())
    }

    fn edge(&mut self, element: &Element) -> Result<(), String> {
        let directed = Some(
            element
                .get("type")?
                .map_or(self.directed, |kind| kind == "directed"),
        );
        let edge = self.graph.link(
            &element.require("source")?,
            &element.require("target")?,
            directed,
        )?;
        self.edge = Some(edge);
        self.weights = [element.get("weight")?, None];
        self.copy(element, &[("label", "label"), ("kind", "kind")])
    }

    /// The edge's own weight comes first. An attribute that says otherwise is kept beside it.
    fn close_edge(&mut self) -> Result<(), String> {
        let Some(edge) = self.edge.take() else {
            return Ok(());
        };
        match std::mem::take(&mut self.weights) {
            [Some(own), Some(other)] if words::number(&own) != words::number(&other) => {
                self.graph
                    .edges
                    .properties
                    .set("weight_attribute", edge, other)?;
                self.graph.weigh(edge, &own)
            }
            [own, other] => self.graph.weigh(
                edge,
                &own.or(other)
                    .or(self.default_weight.clone())
                    .unwrap_or_default(),
            ),
        }
    }

    /// Gephi also gives weights that change with time as values for `weight`, which it need not
    /// declare.
    fn is_weight(&self, key_of_value: &str) -> bool {
        !self.is_first_edition
            && key_of_value == self.weight_key.clone().unwrap_or_else(|| key("weight"))
    }
}

impl Handler for Parser {
    const ROOT: &str = "gexf";

    fn open(&mut self, element: &Element) -> Result<(), String> {
        match element.name() {
            "graph" => {
                self.directed = element
                    .get("defaultedgetype")?
                    .is_some_and(|kind| kind == "directed");
                if element.get("mode")?.is_some_and(|mode| mode == "dynamic") {
                    self.graph.leave_out("the times of nodes, edges and values");
                }
                // Declared first, these keep their names if the file has attributes called the
                // same.
                self.graph.nodes.entry("label", Type::Text)?;
                ["x", "y", "z"]
                    .iter()
                    .try_for_each(|axis| self.graph.nodes.entry(axis, Type::Double).map(drop))?;
            }
            "attributes" => {
                self.declares_edges = element.get("class")?.is_some_and(|class| class == "edge")
            }
            "attribute" => {
                let id = element.require("id")?;
                let kind = Type::named(&element.get("type")?.unwrap_or_default());
                let title = element.get("title")?.unwrap_or_else(|| id.clone());
                self.key = key(&id);
                if self.declares_edges && title.eq_ignore_ascii_case("weight") {
                    self.weight_key = Some(key(&id));
                }
                self.declared().entry(&key(&id), kind)?.name = title;
            }
            "node" => {
                self.nodes
                    .push(self.graph.declare(&element.require("id")?)?);
                self.copy(element, &[("label", "label"), ("pid", "parent")])?;
            }
            "edge" => self.edge(element)?,
            "attvalue" => {
                // GEXF 1.0 says `id`.
                let id = element
                    .get("for")?
                    .map_or_else(|| element.require("id"), Ok)?;
                match element.get("value")? {
                    Some(value)
                        if self.edge.is_some()
                            && self.is_weight(&key(&id))
                            && words::number(&value).is_ok() =>
                    {
                        if self.weights[1].replace(value).is_some() {
                            self.graph
                                .leave_out("all but the last of an edge's weights");
                        }
                    }
                    _ => self.copy(element, &[("value", &key(&id))])?,
                }
            }
            "position" => self.copy(element, &[("x", "x"), ("y", "y"), ("z", "z")])?,
            "color" => match (element.get("hex")?, self.edge, self.nodes.last()) {
                (Some(hex), None, Some(&row)) if self.graph.paint(row, &hex)? => {}
                _ => self.copy(
                    element,
                    &[
                        ("r", "red"),
                        ("g", "green"),
                        ("b", "blue"),
                        ("a", "alpha"),
                        ("hex", "hex"),
                    ],
                )?,
            },
            name @ ("size" | "thickness" | "shape") => self.copy(element, &[("value", name)])?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), String> {
        match name {
            "default"
                if self.declares_edges
                    && self.is_weight(&self.key)
                    && words::number(text).is_ok() =>
            {
                self.default_weight = Some(text.to_owned());
            }
            "default" => {
                let key = self.key.clone();
                self.declared().entry(&key, Type::Text)?.default = Some(text.to_owned());
            }
            "node" => drop(self.nodes.pop()),
            "edge" => self.close_edge()?,
            _ => {}
        }
        Ok(())
    }
}
