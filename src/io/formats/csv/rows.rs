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
    writeln!(file, "{}", header.join(","))?;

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
        let mut push = |field: &str| text.extend([field, ","]);
        push_row(positions, row, &mut push);
        if let Some(names) = &dataset.names {
            push(&csv_field(&names[row]));
        }
        for attribute in &dataset.attributes {
            match &*attribute.values {
                // With a point or an exponent, so that whole values read back as floats.
                Values::F32(numbers) => push(ryu::Buffer::new().format(numbers[row])),
                Values::F64(numbers) => push(ryu::Buffer::new().format(numbers[row])),
                values if values.is_numeric() => push(&values.text(row)),
                values => push(&csv_field(&values.text(row))),
            }
        }
        push_row(features, row, &mut push);
        text.pop();
        text.push('\n');
    })
}

fn push_row(matrix: Option<&Matrix>, row: usize, push: &mut impl FnMut(&str)) {
    if let Some(matrix) = matrix {
        with_rows!(matrix, rows => rows.row(row).iter().for_each(|&value| push(ryu::Buffer::new().format(value))));
    }
}
