//! A graph as GraphML, with typed attributes, and positions under the names that Gephi reads.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::data::{Attribute, Dataset, Matrix, Progress, Values};
use crate::io::ErrorKind;
use crate::io::shared::escapes::to_xml;
use crate::io::write::edges::Listed;
use crate::io::write::names::Names;
use crate::io::write::note_left_out;
use crate::io::write::text::{Spellings, write_items};
use crate::with_rows;

pub fn write(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let listed = Listed::of(dataset, true)?;
    let mut of_nodes = Vec::new();
    if let Some(positions) = &dataset.positions {
        of_nodes.extend(columns(positions, |axis| ["x", "y", "z"][axis].to_owned()));
    }
    of_nodes.extend(dataset.attributes.iter().cloned());
    if let Some(features) = &dataset.features {
        of_nodes.extend(columns(features, |column| format!("feature_{column}")));
    }
    let weights = listed.weights();
    let mut of_edges = Vec::from_iter(weights.map(|weights| Attribute::new("weight", weights)));
    of_edges.extend(listed.attributes.iter().copied().cloned());
    let lists = of_nodes
        .iter()
        .chain(&of_edges)
        .filter(|column| matches!(*column.values, Values::List(_)));
    let lists = lists.map(|column| format!("that {} is a list, not text", column.name));
    note_left_out("GraphML", lists.chain(listed.left_out.clone()), progress);

    writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        file,
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#
    )?;
    let node_keys = declare(file, "node", &of_nodes, progress)?;
    let edge_keys = declare(file, "edge", &of_edges, progress)?;
    let direction = if listed.graph.is_directed() {
        "directed"
    } else {
        "undirected"
    };
    writeln!(
        file,
        r#"  <graph edgedefault="{direction}" parse.nodeids="free">"#
    )?;

    let ids = Spellings::of(listed.names, |name| to_xml(name).into());
    let nodes = dataset.len();
    progress.begin("Writing", (nodes + listed.place_count()) as u64);
    write_items(file, nodes, 1 + of_nodes.len(), progress, |row, text| {
        text.push_str("    <node id=\"");
        ids.push(text, row as u32, '"');
        text.push('>');
        push_data(text, &node_keys, &of_nodes, row);
        text.push_str("</node>\n");
    })?;
    listed.write_lines(file, progress, |place, edge, text| {
        text.push_str("    <edge source=\"");
        ids.push(text, edge.source, '"');
        text.push_str(" target=\"");
        ids.push(text, edge.target, '"');
        text.push('>');
        push_data(text, &edge_keys, &of_edges, place);
        text.push_str("</edge>\n");
    })?;
    Ok(writeln!(file, "  </graph>\n</graphml>")?)
}

fn columns(matrix: &Matrix, name: impl Fn(usize) -> String) -> impl Iterator<Item = Attribute> {
    (0..matrix.dim()).map(move |column| {
        with_rows!(matrix, rows => Attribute::new(name(column), Vec::from_iter((0..rows.len()).map(|row| rows.row(row)[column]))))
    })
}

/// Writes a `key` for each column, and gives their ids.
fn declare(
    file: &mut impl Write,
    domain: &str,
    columns: &[Attribute],
    progress: &Progress,
) -> Result<Vec<String>, ErrorKind> {
    let mut names = Names::new(&[], |_| true, progress);
    let declare = |(index, column): (usize, &Attribute)| {
        let kind = match *column.values {
            Values::Text(_) | Values::List(_) => "string",
            Values::F32(_) => "float",
            Values::F64(_) => "double",
            Values::U32(_) | Values::I64(_) | Values::U64(_) => "long",
            _ => "int",
        };
        let id = format!("{domain}{index}");
        let name = to_xml(&names.claim(&column.name));
        writeln!(
            file,
            r#"  <key id="{id}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>"#
        )?;
        Ok(id)
    };
    columns.iter().enumerate().map(declare).collect()
}

fn push_data(text: &mut String, keys: &[String], columns: &[Attribute], row: usize) {
    for (key, Attribute { values, .. }) in keys.iter().zip(columns) {
        // Java's spelling, which GraphML follows.
        let value = if values.is_numeric() {
            values.text(row).replace("inf", "Infinity")
        } else {
            to_xml(&values.text(row))
        };
        if !value.is_empty() {
            text.extend(["<data key=\"", key, "\">", &value, "</data>"]);
        }
    }
}
