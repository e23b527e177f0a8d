//! A whole dataset as NPZ, under the names that PyTorch Geometric uses.

use std::fs::File;
use std::io::BufWriter;

use super::archive_writer::Npz;
use super::keys;
use crate::data::{Dataset, Progress, Values};
use crate::io::ErrorKind;
use crate::io::write::names::Names;
use crate::io::write::note_left_out;

pub fn write(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    progress.begin("Writing", 0);
    let mut npz = Npz::new(file, progress);
    for (name, matrix) in [
        (keys::POSITIONS, &dataset.positions),
        (keys::FEATURES, &dataset.features),
    ] {
        if let Some(matrix) = matrix {
            npz.matrix(name, matrix, &[matrix.len() as u64, matrix.dim() as u64])?;
        }
    }
    if dataset.features.is_some() && dataset.feature_names.is_some() {
        npz.texts(
            keys::FEATURE_NAMES,
            &Vec::from_iter(dataset.feature_titles()),
        )?;
    }
    if let Some(names) = &dataset.names {
        npz.texts(keys::NAMES, names)?;
    }
    if let Some(graph) = &dataset.graph {
        npz.edge_index(graph)?;
        if let Some(weights) = graph.weights() {
            npz.begin(keys::WEIGHTS, "f8", &[weights.len() as u64])?;
            npz.extend(weights)?;
        }
        npz.begin(keys::DIRECTED, "b1", &[])?;
        npz.extend(&[u8::from(graph.is_directed())])?;
    }

    let mut names = array_names(progress);
    for attribute in &dataset.attributes {
        column(&mut npz, &names.claim(&attribute.name), &attribute.values)?;
    }
    for table in &dataset.tables {
        let table_name = names.claim(&table.name);
        let mut names = names.fresh();
        for attribute in &table.columns {
            column(
                &mut npz,
                &format!("{table_name}:{}", names.claim(&attribute.name)),
                &attribute.values,
            )?;
        }
    }
    write_comments(&mut npz, dataset, progress)?;
    npz.finish().map(drop)
}

/// Archive tools would take a slash for a folder, and a colon is what marks a table's column.
pub fn array_names(progress: &Progress) -> Names<'_> {
    let is_allowed = |c: char| !c.is_control() && !"/\\:".contains(c);
    Names::new(&keys::ALL, is_allowed, progress)
}

pub fn write_comments(
    npz: &mut Npz<&mut BufWriter<File>>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let comments = dataset.portable_provenance().comments;
    if !comments.is_empty() {
        npz.texts(keys::COMMENTS, &comments)?;
    }
    note_left_out("NPZ", dataset.provenance.parts_beside_comments(), progress);
    Ok(())
}

/// A list is its items end to end, and a second array of where each row starts.
fn column(
    npz: &mut Npz<&mut BufWriter<File>>,
    name: &str,
    values: &Values,
) -> Result<(), ErrorKind> {
    let Values::List(lists) = values else {
        return npz.values(name, values);
    };
    npz.begin(
        &format!("{name}{}", keys::OFFSETS),
        "i8",
        &[lists.offsets.len() as u64],
    )?;
    npz.extend_with(lists.offsets.len(), 1, |rows| {
        rows.map(|row| lists.offsets[row] as i64).collect()
    })?;
    npz.values(name, &lists.items)
}
