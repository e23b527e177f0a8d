//! What a tool found for each row: as arrays by themselves, or as attributes of the cloud.

use std::ops::Range;

use super::{Draft, Output, write_dataset};
use crate::data::{Attribute, Dataset, Progress};
use crate::io::Error;
use crate::io::formats::npz::Npz;

/// One array of an NPZ, which in other formats is an attribute for each column.
#[doc(hidden)]
pub struct RowArray {
    pub key: &'static str,
    /// Several are written side by side, as 32-bit floats.
    pub columns: Vec<Attribute>,
    /// Whether the column's 0s and 1s are truth values, so that NumPy can use them as a mask.
    pub is_mask: bool,
}

#[doc(hidden)]
pub fn write_row_arrays(
    output: &Output,
    dataset: &Dataset,
    arrays: &[RowArray],
    progress: &Progress,
) -> Result<(), Error> {
    if output.extension != "npz" {
        return write_dataset(output, &with_arrays(dataset, arrays, progress), progress);
    }
    progress.begin("Writing", 0);
    Draft::write(&output.path, |file| {
        let mut npz = Npz::new(file, progress);
        let rows = dataset.len();
        for RowArray {
            key,
            columns,
            is_mask,
        } in arrays
        {
            match &columns[..] {
                [column] if *is_mask => {
                    npz.begin(key, "b1", &[rows as u64])?;
                    npz.extend_with(rows, 1, |rows| {
                        rows.map(|row| column.values.number(row) as u8).collect()
                    })?;
                }
                [column] => npz.values(key, &column.values)?,
                _ => {
                    npz.begin(key, "f4", &[rows as u64, columns.len() as u64])?;
                    npz.extend_with(rows, columns.len(), |rows| side_by_side(columns, rows))?;
                }
            }
        }
        npz.finish().map(drop)
    })
}

/// The dataset with the arrays' columns as attributes.
pub(super) fn with_arrays(dataset: &Dataset, arrays: &[RowArray], progress: &Progress) -> Dataset {
    let mut dataset = dataset.clone();
    for column in arrays.iter().flat_map(|array| &array.columns) {
        let name = &column.name;
        if dataset.attributes.iter().any(|own| own.name == *name) {
            progress.note(format!("Replaced the file's own {name} attribute."));
        }
        dataset.set_attribute(column.clone());
    }
    dataset
}

fn side_by_side(columns: &[Attribute], rows: Range<usize>) -> Vec<f32> {
    let mut values = vec![0.0; rows.len() * columns.len()];
    for (place, column) in columns.iter().enumerate() {
        for (slots, row) in values.chunks_mut(columns.len()).zip(rows.clone()) {
            slots[place] = column.values.number(row) as f32;
        }
    }
    values
}
