//! A graph's edges as CSV.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};

use crate::data::{Attribute, Dataset, Progress};
use crate::io::ErrorKind;
use crate::io::shared::escapes::csv_field;
use crate::io::write::edges::Listed;
use crate::io::write::names::Names;
use crate::io::write::text::write_items;

/// With the columns that Gephi expects.
pub fn write(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let listed = Listed::of(dataset, true)?;
    listed.note_left_out("a CSV file of edges", dataset, progress);
    let is_weighted = listed.graph.weights().is_some();
    // Without weights, an attribute under one of the later names would be read back as the weight.
    let reserved = ["Source", "Target", "Type", "Weight", "value", "Value", "w"];
    let mut names = Names::new(
        &reserved[..if is_weighted { 4 } else { reserved.len() }],
        |_| true,
        progress,
    );
    // A header is not known for one if its words come again as nodes.
    let is_free = |ends: &[&str; 2]| !listed.names.iter().any(|name| ends.contains(&&**name));
    let ends = [["Source", "Target"], ["source", "target"]]
        .into_iter()
        .find(is_free)
        .unwrap_or(["SOURCE", "TARGET"]);
    write!(
        file,
        "{},Type{}",
        ends.join(","),
        if is_weighted { ",Weight" } else { "" }
    )?;
    listed
        .attributes
        .iter()
        .try_for_each(|column| write!(file, ",{}", csv_field(&names.claim(&column.name))))?;
    writeln!(file)?;

    let fields: Vec<_> = listed.names.iter().map(|name| csv_field(name)).collect();
    let kind = if listed.graph.is_directed() {
        ",Directed"
    } else {
        ",Undirected"
    };
    progress.begin("Writing", listed.edges.len() as u64);
    write_items(
        file,
        listed.edges.len(),
        4 + listed.attributes.len(),
        progress,
        |index, text| {
            let edge = listed.edges[index];
            text.extend([
                &fields[edge.source as usize],
                ",",
                &fields[edge.target as usize],
                kind,
            ]);
            listed.push_weight(text, ",", edge);
            for Attribute { values, .. } in &listed.attributes {
                let value = values.text(index);
                text.extend([
                    ",",
                    &if values.is_numeric() {
                        Cow::from(&value)
                    } else {
                        csv_field(&value)
                    },
                ]);
            }
            text.push('\n');
        },
    )
}
