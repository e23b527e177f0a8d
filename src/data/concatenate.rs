//! Columns and matrices end to end, in a type that holds all of their values.

use bytemuck::Pod;

use super::{Attribute, Dataset, Float, Lists, Matrix, Values, memory, parallel, whole};
use crate::with_numbers;

/// A number of rows, and their values if they have any.
pub type Run<'a> = (usize, Option<&'a Values>);

/// Rows without values get NaN, no text or an empty list. Numbers become text only beside text, or
/// where no numeric type holds them all.
pub fn concatenate(runs: &[Run]) -> Values {
    let mut present = runs.iter().filter_map(|run| run.1);
    if present.all(|values| matches!(values, Values::List(_))) {
        return lists(runs);
    }
    let Some(mut joined) = numeric_type(runs) else {
        let texts = runs.iter().flat_map(|&(rows, values)| {
            (0..rows).map(move |row| values.map(|values| values.text(row)).unwrap_or_default())
        });
        return Values::Text(texts.collect());
    };
    let type_name = joined.type_name();
    with_numbers!(&mut joined, all => *all = numbers(runs, type_name, |number| number as _), _ => {});
    joined
}

/// An empty column of the narrowest type that will do.
fn numeric_type(runs: &[Run]) -> Option<Values> {
    let present = Vec::from_iter(runs.iter().filter_map(|run| run.1));
    if !present.iter().all(|values| values.is_numeric()) {
        return None;
    }
    let holds = |wide: &Values, narrow: &Values| match (integer_range(wide), integer_range(narrow))
    {
        (Some(wide), Some(narrow)) => wide[0] <= narrow[0] && narrow[1] <= wide[1],
        (Some(_), None) => false,
        (None, range) if matches!(wide, Values::F32(_)) => {
            matches!(narrow, Values::F32(_)) || range.is_some_and(|range| range[1] <= 1 << 24)
        }
        (None, None) => true,
        (None, Some(_)) => {
            let is_rounded = |row| whole(narrow.number(row)).is_none();
            parallel::position(narrow.len(), is_rounded).is_none()
        }
    };
    let types = [
        Values::U8(vec![]),
        Values::I8(vec![]),
        Values::U16(vec![]),
        Values::I16(vec![]),
        Values::U32(vec![]),
        Values::I32(vec![]),
        Values::U64(vec![]),
        Values::I64(vec![]),
        Values::F32(vec![]),
        Values::F64(vec![]),
    ];
    let has_gaps = present.len() < runs.len();
    let mut types = types
        .into_iter()
        .filter(|it| !(has_gaps && it.is_integer()));
    types.find(|wide| present.iter().all(|narrow| holds(wide, narrow)))
}

fn integer_range(values: &Values) -> Option<[i128; 2]> {
    Some(match values {
        Values::U8(_) => [0, u8::MAX.into()],
        Values::U16(_) => [0, u16::MAX.into()],
        Values::U32(_) => [0, u32::MAX.into()],
        Values::U64(_) => [0, u64::MAX.into()],
        Values::I8(_) => [i8::MIN.into(), i8::MAX.into()],
        Values::I16(_) => [i16::MIN.into(), i16::MAX.into()],
        Values::I32(_) => [i32::MIN.into(), i32::MAX.into()],
        Values::I64(_) => [i64::MIN.into(), i64::MAX.into()],
        _ => return None,
    })
}

fn numbers<T: Pod + Send>(runs: &[Run], type_name: &str, convert: fn(f64) -> T) -> Vec<T> {
    fill(runs.iter().copied(), |values, share| match values {
        Some(values) if values.type_name() == type_name => {
            with_numbers!(values, own => share.copy_from_slice(bytemuck::cast_slice(own)), _ => {});
        }
        Some(values) => {
            for (row, number) in share.iter_mut().enumerate() {
                *number = convert(values.number(row));
            }
        }
        None => share.fill(convert(f64::NAN)),
    })
}

fn lists(runs: &[Run]) -> Values {
    let mut offsets = vec![0];
    let mut items = Vec::new();
    for &(rows, values) in runs {
        let start = offsets[offsets.len() - 1];
        match values {
            Some(Values::List(lists)) => {
                offsets.extend(lists.offsets[1..].iter().map(|offset| start + offset));
                items.push((lists.items.len(), Some(&lists.items)));
            }
            _ => offsets.resize(offsets.len() + rows, start),
        }
    }
    let items = concatenate(&items);
    Values::List(Box::new(Lists { offsets, items }))
}

/// In 32 bits if all of them are. They must be equally wide.
pub fn concatenate_rows(matrices: &[&Matrix]) -> Matrix {
    fn join<T: Float>(matrices: &[&Matrix]) -> Matrix {
        let sized = matrices
            .iter()
            .map(|&matrix| (matrix.len() * matrix.dim(), matrix));
        let values = fill(sized, |matrix, share| match T::rows_of(matrix) {
            Some(rows) => share.copy_from_slice(rows.values()),
            None => share.copy_from_slice(matrix.to_rows().values()),
        });
        Matrix::new(values, matrices[0].dim())
    }
    if matrices
        .iter()
        .all(|matrix| matches!(matrix, Matrix::F32(_)))
    {
        join::<f32>(matrices)
    } else {
        join::<f64>(matrices)
    }
}

/// Clouds that have the same attributes in the same order, under the header of the first.
pub fn concatenate_alike(clouds: &[&Dataset]) -> Dataset {
    if let [only] = clouds {
        return Dataset::clone(only);
    }
    let positions = Vec::from_iter(clouds.iter().filter_map(|it| it.positions.as_deref()));
    let column = |(place, first): (usize, &Attribute)| {
        let values = clouds.iter().map(|it| &*it.attributes[place].values);
        let runs = Vec::from_iter(values.map(|values| (values.len(), Some(values))));
        Attribute::new(&first.name, concatenate(&runs))
    };
    Dataset {
        attributes: parallel::map(clouds[0].attributes.iter().enumerate(), column),
        provenance: clouds[0].provenance.clone(),
        ..Dataset::cloud(concatenate_rows(&positions))
    }
}

/// Gives each source a share of one vector, of its own length, to fill in parallel.
fn fill<S: Send, T: Pod + Send>(
    sources: impl Iterator<Item = (usize, S)> + Clone,
    copy: impl Fn(S, &mut [T]) + Sync,
) -> Vec<T> {
    let mut all = memory::zeroed(sources.clone().map(|(len, _)| len).sum());
    let mut free = &mut all[..];
    let tasks = sources.filter_map(|(len, source)| Some((source, free.split_off_mut(..len)?)));
    parallel::for_each(tasks, |(source, share)| copy(source, share));
    all
}
