//! Lists of whole numbers, such as batch ids and row splits. Floats count where they are whole, since
//! `numpy.savetxt` and many point-cloud tools write nothing else.

use std::path::Path;

use super::error::quoted;
use super::npy::{Array, SIGNATURE};
use super::{Error, Fault, Place, ReadOptions, Source, words};
use crate::data::{Attribute, Progress, Values};

/// Reads an NPY file of one column, or text with a number on each line under an optional header.
pub fn read_integers(path: &Path, progress: &Progress) -> Result<Vec<i64>, Error> {
    let read = |source: Source| match source.bytes().starts_with(SIGNATURE) {
        true => from_array(&Array::parse(source.bytes())?, progress),
        false => from_text(&source.text()?, progress),
    };
    Source::open(path, &ReadOptions::default(), progress).and_then(read).map_err(|fault| fault.in_file(path))
}

/// An attribute of the file at `path`, as whole numbers.
pub fn attribute_integers(path: &Path, attribute: &Attribute) -> Result<Vec<i64>, Error> {
    from_values(&attribute.values, &format!("{}, row", attribute.name)).map_err(|fault| fault.in_file(path))
}

fn from_array(array: &Array, progress: &Progress) -> Result<Vec<i64>, Fault> {
    let shape = &array.shape;
    let several = |_| Fault::invalid(format!("its shape is {shape:?}, but it must hold one whole number a row"));
    let [column] = <[_; 1]>::try_from(array.columns("")?).map_err(several)?;
    from_values(&column.into_values(progress)?, "row")
}

fn from_values(values: &Values, table: &str) -> Result<Vec<i64>, Fault> {
    let integer = |row: usize| match values {
        Values::I64(numbers) => Some(numbers[row]),
        Values::U64(numbers) => numbers[row].try_into().ok(),
        _ => whole(values.number(row)),
    };
    let refuse = |row| Place::Row { table: table.to_owned(), row }.fault(not_whole(&values.text(row)));
    (0..values.len()).map(|row| integer(row).ok_or_else(|| refuse(row))).collect()
}

fn from_text(text: &str, progress: &Progress) -> Result<Vec<i64>, Fault> {
    let (mut integers, mut is_first) = (Vec::new(), true);
    words::each_line(text, 0..text.len(), progress, |line| {
        if line.starts_with('#') {
            return Ok(());
        }
        let word = line.trim_matches('"');
        let number = fast_float2::parse(word).ok();
        let is_header = std::mem::take(&mut is_first) && number.is_none() && word.starts_with(char::is_alphabetic);
        if !is_header {
            integers.push(word.parse().ok().or_else(|| whole(number?)).ok_or_else(|| not_whole(word))?);
        }
        Ok(())
    })?;
    Ok(integers)
}

/// From 2⁵³ on, different integers round to one float.
fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < 2f64.powi(53)).then_some(number as i64)
}

fn not_whole(text: &str) -> String {
    format!("{} is not a whole number that a 64-bit integer holds exactly", quoted(text))
}
