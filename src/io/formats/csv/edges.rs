//! A graph's edges as CSV.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::data::{Attribute, Dataset, Progress};
use crate::io::ErrorKind;
use crate::io::shared::escapes::csv_field;
use crate::io::write::edges::Listed;
use crate::io::write::names::Names;
use crate::io::write::text::Spellings;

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
    let is_free = |ends: &[&str; 2]| {
        !listed
            .names
            .into_iter()
            .flatten()
            .any(|name| ends.contains(&&**name))
    };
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

    let fields = Spellings::of(listed.names, csv_field);
    let kind = if listed.graph.is_directed() {
        "Directed,"
    } else {
        "Undirected,"
    };
    progress.begin("Writing", listed.place_count() as u64);
    listed.write_lines(file, progress, |place, edge, text| {
        fields.push(text, edge.source, ',');
        fields.push(text, edge.target, ',');
        text.push_str(kind);
        listed.push_weight(text, edge, ',');
        for Attribute { values, .. } in &listed.attributes {
            let value = values.text(place);
            if values.is_numeric() {
                text.push_str(&value);
            } else {
                text.push_str(&csv_field(&value));
            }
            text.push(',');
        }
        text.pop();
        text.push('\n');
    })
}
