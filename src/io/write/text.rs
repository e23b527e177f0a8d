//! Lines of results, formatted in parallel, and names that stay text in them.

use std::borrow::Cow;
use std::io::Write;

use crate::data::{Progress, parallel};
use crate::io::{Fault, escapes};

/// Values in one task's buffer.
const BLOCK_VALUES: usize = 1 << 15;

/// Writes what `format` makes of each of `count` items, in order. An item has about `values` values.
pub fn write_items(
    file: &mut impl Write,
    count: usize,
    values: usize,
    progress: &Progress,
    format: impl Fn(usize, &mut String) + Sync,
) -> Result<(), Fault> {
    let block = BLOCK_VALUES.div_ceil(values.max(1));
    let round = block * 4 * rayon::current_num_threads();
    for start in (0..count).step_by(round) {
        let items = start..count.min(start + round);
        let blocks = parallel::map(parallel::blocks(items.len(), block), |offsets| {
            let mut text = String::new();
            offsets.for_each(|offset| format(start + offset, &mut text));
            text
        });
        blocks.iter().try_for_each(|text| file.write_all(text.as_bytes()))?;
        progress.advance(items.len() as u64)?;
    }
    Ok(())
}

/// Appends a whole number and the character after it.
#[inline]
pub fn push_number(text: &mut String, number: impl itoa::Integer, then: char) {
    text.push_str(itoa::Buffer::new().format(number));
    text.push(then);
}

/// A name as one CSV field that no spreadsheet runs as a formula.
pub fn csv_field(name: &str) -> Cow<'_, str> {
    let is_formula = escapes::is_formula(name);
    let is_marked = name.starts_with(['#', '%', '/', '{']);
    if !is_formula && !is_marked && !name.contains([',', ';', '"', '\t', '\n', '\r']) && name.trim() == name {
        return name.into();
    }
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, name.replace('"', "\"\"")).into()
}

/// A name as one word: white space, control characters and % are percent-encoded.
pub fn word(name: &str) -> Cow<'_, str> {
    let is_special = |c: char| c == '%' || c.is_whitespace() || c.is_control();
    if !name.contains(is_special) {
        return name.into();
    }
    let encode = |c: char| match c.to_string() {
        text if is_special(c) => text.bytes().map(|byte| format!("%{byte:02X}")).collect(),
        text => text,
    };
    name.chars().map(encode).collect::<String>().into()
}
