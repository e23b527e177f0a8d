//! A dataset's rows as CSV.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::data::{Dataset, Matrix, Progress, Values};
use crate::io::ErrorKind;
use crate::io::shared::escapes::csv_field;
use crate::io::write::names::Names;
use crate::io::write::text::write_items;
use crate::io::write::{note_left_out, parts_beside_rows};
use crate::with_rows;

pub fn write(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    write_part(file, dataset, true, progress)
}

/// Only the first part of a file has the titles.
pub fn write_part(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    is_first: bool,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let dataset = &dataset.with_files_as_text();
    let positions = dataset.positions.as_deref();
    let features = dataset.features.as_deref();
    let axes = &["x", "y", "z"][..positions.map_or(0, Matrix::dim)];
    let own: Vec<&str> = axes
        .iter()
        .copied()
        .chain(dataset.names.is_some().then_some("name"))
        .collect();
    let mut names = Names::new(&own, |_| true, progress);
    let others = dataset
        .attributes
        .iter()
        .map(|attribute| attribute.name.clone())
        .chain(dataset.feature_titles());
    let header: Vec<String> = own
        .iter()
        .map(|&name| name.to_owned())
        .chain(others.map(|name| csv_field(&names.claim(&name)).into_owned()))
        .collect();
    if is_first {
        writeln!(file, "{}", header.join(","))?;
    }

    let types = (!dataset.attributes.is_empty()).then(|| "the attributes' types".to_owned());
    note_left_out(
        "CSV",
        parts_beside_rows(dataset)
            .chain(dataset.provenance.parts())
            .chain(types),
        progress,
    );

    progress.begin("Writing", dataset.len() as u64);
    write_items(file, dataset.len(), header.len(), progress, |row, text| {
        let mut push = |field: &str| {
            text.push_str(field);
            text.push(',');
        };
        push_row(positions, row, &mut push);
        if let Some(names) = &dataset.names {
            push(&csv_field(&names[row]));
        }
        for attribute in &dataset.attributes {
            push_value(&attribute.values, row, &mut push);
        }
        push_row(features, row, &mut push);
        text.pop();
        text.push('\n');
    })
}

fn push_value(values: &Values, row: usize, push: &mut impl FnMut(&str)) {
    let mut digits = itoa::Buffer::new();
    match values {
        Values::I8(numbers) => push(digits.format(numbers[row])),
        Values::U8(numbers) => push(digits.format(numbers[row])),
        Values::I16(numbers) => push(digits.format(numbers[row])),
        Values::U16(numbers) => push(digits.format(numbers[row])),
        Values::I32(numbers) => push(digits.format(numbers[row])),
        Values::U32(numbers) => push(digits.format(numbers[row])),
        Values::I64(numbers) => push(digits.format(numbers[row])),
        Values::U64(numbers) => push(digits.format(numbers[row])),
        // With a point or an exponent, so that whole values read back as floats.
        Values::F32(numbers) => push(ryu::Buffer::new().format(numbers[row])),
        Values::F64(numbers) => push(ryu::Buffer::new().format(numbers[row])),
        Values::Text(texts) => push(&csv_field(&texts[row])),
        Values::List(_) => push(&csv_field(&values.text(row))),
    }
}

fn push_row(matrix: Option<&Matrix>, row: usize, push: &mut impl FnMut(&str)) {
    if let Some(matrix) = matrix {
        with_rows!(matrix, rows => rows.row(row).iter().for_each(|&value| push(ryu::Buffer::new().format(value))));
    }
}
