//! Records to columns and back. A task takes a block of records that stays in the cache, and moves
//! one field at a time. Fields move as bytes, so their types matter only where a value must be
//! converted.

use std::ops::Range;

use super::fields::{Field, Layout};
use super::grid::Grid;
use crate::data::{Attribute, Dataset, Lists, Matrix, Progress, Values, parallel, whole};
use crate::io::ErrorKind;
use crate::io::shared::binary::{Packed, Scalar, copy_strided};
use crate::with_numbers;

const BLOCK_RECORDS: usize = 1 << 12;

pub fn decode(
    runs: &[&[u8]],
    layout: &Layout,
    grid: &Grid,
    progress: &Progress,
) -> Result<Dataset, ErrorKind> {
    let length = layout.length;
    let count = runs.iter().map(|run| run.len() / length).sum::<usize>();
    progress.begin("Reading", count as u64);
    let mut positions: Vec<f64> = bytemuck::zeroed_vec(count * 3);
    let mut columns: Vec<_> = layout
        .fields
        .iter()
        .map(|field| zeros(field.scalar, count * field.count))
        .collect();

    let mut free_positions = &mut positions[..];
    let mut free: Vec<&mut [u8]> = columns
        .iter_mut()
        .map(|column| with_numbers!(column, numbers => bytemuck::cast_slice_mut(numbers), _ => &mut []))
        .collect();
    let tasks = runs
        .iter()
        .flat_map(|run| run.chunks(BLOCK_RECORDS * length))
        .map(|block| {
            let rows = block.len() / length;
            let shares = free
                .iter_mut()
                .zip(&layout.fields)
                .filter_map(|(free, field)| free.split_off_mut(..rows * field.size()));
            (
                block,
                free_positions.split_off_mut(..rows * 3).unwrap_or_default(),
                shares.collect::<Vec<_>>(),
            )
        });
    parallel::try_for_each(tasks, |(block, positions, shares)| {
        for (position, record) in positions
            .chunks_exact_mut(3)
            .zip(block.chunks_exact(length))
        {
            for ((value, steps), axis) in position.iter_mut().zip(record.as_chunks().0).zip(grid.0)
            {
                *value = axis.value(i32::from_le_bytes(*steps));
            }
        }
        for (field, share) in layout.fields.iter().zip(shares) {
            copy_strided(
                &block[field.offset..],
                length,
                share,
                field.size(),
                field.size(),
            );
            if let Some((shift, mask)) = field.bits {
                share
                    .iter_mut()
                    .for_each(|byte| *byte = *byte >> shift & mask);
            }
        }
        progress.advance((block.len() / length) as u64)
    })?;
    let attributes = layout
        .fields
        .iter()
        .zip(columns)
        .map(|(field, stored)| attribute(field, stored, count))
        .collect();
    Ok(Dataset {
        attributes,
        ..Dataset::cloud(Matrix::new(positions, 3))
    })
}

fn attribute(field: &Field, mut values: Values, rows: usize) -> Attribute {
    let gaps = gaps(field, &values);
    if field.scaling.is_some() || gaps.is_some() {
        let value = |item: usize| match field.scaling.map(|scaling| scaling[item % field.count]) {
            _ if gaps.as_ref().is_some_and(|gaps| gaps[item]) => f64::NAN,
            Some((scale, offset)) => values.number(item) * scale + offset,
            None => values.number(item),
        };
        values = match field.scalar {
            Scalar::F32 if field.scaling.is_none() => {
                parallel::collect(values.len(), |item| value(item) as f32).into()
            }
            _ => parallel::collect(values.len(), value).into(),
        };
    }
    if field.count > 1 {
        let offsets = parallel::collect(rows + 1, |row| row * field.count);
        values = Values::List(Box::new(Lists {
            offsets,
            items: values,
        }));
    }
    Attribute::new(&field.name, values)
}

/// Which of a field's numbers stand for no data, if any do. Integers that a float would round stay
/// as they are.
fn gaps(field: &Field, stored: &Values) -> Option<Vec<bool>> {
    let words = field.no_data?;
    let numbers = Packed::view(stored)?;
    let size = field.scalar.size();
    let is_gap =
        |item: usize| numbers.bytes[item * size..][..size] == words[item % field.count][..size];
    let gaps = parallel::collect(stored.len(), is_gap);
    let is_rounded = |item: usize| !gaps[item] && whole(stored.number(item)).is_none();
    let must_stay = || {
        field.scaling.is_none()
            && stored.is_integer()
            && parallel::position(gaps.len(), is_rounded).is_some()
    };
    (gaps.contains(&true) && !must_stay()).then_some(gaps)
}

pub fn zeros(scalar: Scalar, len: usize) -> Values {
    let mut values = scalar.no_values();
    with_numbers!(&mut values, numbers => *numbers = bytemuck::zeroed_vec(len), _ => {});
    values
}

/// The records of those `rows` that have a position. `columns` hold each field's stored numbers, if
/// any.
pub fn encode(
    rows: Range<usize>,
    positions: &Matrix,
    columns: &[Option<Packed>],
    layout: &Layout,
    grid: &Grid,
) -> Vec<u8> {
    let length = layout.length;
    let mut block = vec![0; rows.len() * length];
    for (field, column) in layout.fields.iter().zip(columns) {
        let Some(column) = column else { continue };
        let share = &column.bytes[rows.start * field.size()..rows.end * field.size()];
        let targets = &mut block[field.offset..];
        match field.bits {
            Some((shift, _)) => targets
                .iter_mut()
                .step_by(length)
                .zip(share)
                .for_each(|(byte, bits)| *byte |= bits << shift),
            None => copy_strided(share, field.size(), targets, length, field.size()),
        }
    }
    let mut end = 0;
    for (index, position) in rows.map(|row| positions.position(row)).enumerate() {
        if position.iter().all(|value| value.is_finite()) {
            if end < index * length {
                block.copy_within(index * length..(index + 1) * length, end);
            }
            for ((steps, value), axis) in block[end..]
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(position)
                .zip(grid.0)
            {
                *steps = axis.steps(value).to_le_bytes();
            }
            end += length;
        }
    }
    block.truncate(end);
    block
}
