//! Files of one number a row, such as batch ids, row splits and upstream gradients. Where integers
//! are wanted, whole floats count, since `numpy.savetxt` and many point-cloud tools write nothing
//! else.

use std::path::Path;

use crate::data::{Attribute, Progress, Values, whole};
use crate::io::error::quoted;
use crate::io::formats::npy::{Array, SIGNATURE};
use crate::io::shared::words;
use crate::io::{Encoding, Error, ErrorKind, Place, ReadOptions, Source};

/// Reads an NPY file of one column, or text with a number on each line under an optional header.
#[doc(hidden)]
pub fn read_numbers(
    path: &Path,
    encoding: Option<Encoding>,
    progress: &Progress,
) -> Result<Vec<f64>, Error> {
    let from_array = |values: Values| {
        if values.is_numeric() {
            Ok((0..values.len()).map(|row| values.number(row)).collect())
        } else {
            Err(ErrorKind::invalid("it holds text, and not numbers"))
        }
    };
    read_column(path, encoding, progress, from_array, words::number)
}

/// As [`read_numbers`], for whole numbers.
#[doc(hidden)]
pub fn read_integers(
    path: &Path,
    encoding: Option<Encoding>,
    progress: &Progress,
) -> Result<Vec<i64>, Error> {
    let from_word = |word: &str| {
        word.parse()
            .ok()
            .or_else(|| whole(fast_float2::parse(word).ok()?))
            .ok_or_else(|| not_whole(word))
    };
    read_column(
        path,
        encoding,
        progress,
        |values| from_values(&values, "row"),
        from_word,
    )
}

fn read_column<T>(
    path: &Path,
    encoding: Option<Encoding>,
    progress: &Progress,
    from_array: impl FnOnce(Values) -> Result<Vec<T>, ErrorKind>,
    from_word: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, Error> {
    let read = |source: Source| {
        if source.bytes().starts_with(SIGNATURE) {
            from_array(only_column(&Array::parse(source.bytes())?, progress)?)
        } else {
            from_text(&source.text()?, progress, from_word)
        }
    };
    Source::open(path, &ReadOptions::of_side_file(encoding), progress)
        .and_then(read)
        .map_err(|error| error.in_file(path))
}

/// An attribute of the file at `path`, as whole numbers.
#[doc(hidden)]
pub fn attribute_integers(path: &Path, attribute: &Attribute) -> Result<Vec<i64>, Error> {
    from_values(&attribute.values, &format!("{}, row", attribute.name))
        .map_err(|error| error.in_file(path))
}

fn only_column(array: &Array, progress: &Progress) -> Result<Values, ErrorKind> {
    let shape = &array.shape;
    let several = |_| {
        ErrorKind::invalid(format!(
            "its shape is {shape:?}, but it must hold one number a row"
        ))
    };
    let [column] = <[_; 1]>::try_from(array.columns("")?).map_err(several)?;
    column.into_values(progress)
}

fn from_values(values: &Values, table: &str) -> Result<Vec<i64>, ErrorKind> {
    let integer = |row: usize| match values {
        Values::I64(numbers) => Some(numbers[row]),
        Values::U64(numbers) => numbers[row].try_into().ok(),
        _ => whole(values.number(row)),
    };
    let refuse = |row| {
        Place::Row {
            table: table.to_owned(),
            row,
        }
        .error(not_whole(&values.text(row)))
    };
    (0..values.len())
        .map(|row| integer(row).ok_or_else(|| refuse(row)))
        .collect()
}

fn from_text<T>(
    text: &str,
    progress: &Progress,
    from_word: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, ErrorKind> {
    let mut numbers = Vec::new();
    let mut is_first = true;
    words::each_line(text, 0..text.len(), progress, |line| {
        // Among the values, a spreadsheet's `#N/A` is no comment.
        let word = line.trim_end_matches([',', ';']).trim_matches('"');
        if word
            .strip_prefix('#')
            .is_some_and(|rest| is_first || !rest.starts_with(char::is_uppercase))
        {
            return Ok(());
        }
        let is_header = std::mem::take(&mut is_first)
            && word.starts_with(char::is_alphabetic)
            && words::number(word).is_err();
        if !is_header {
            let several = || {
                format!(
                    "{} has several values, and this file must hold one a line",
                    quoted(line)
                )
            };
            let is_row = || word.contains([',', ';', '\t', ' ']);
            numbers
                .push(from_word(word).map_err(|cause| if is_row() { several() } else { cause })?);
        }
        Ok(())
    })?;
    Ok(numbers)
}

fn not_whole(text: &str) -> String {
    format!(
        "{} is not a whole number that a 64-bit integer holds exactly",
        quoted(text)
    )
}
