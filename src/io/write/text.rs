//! Lines of results, formatted in parallel, and names that stay text in them.

use std::io::Write;

use crate::data::{Progress, parallel};
use crate::io::ErrorKind;

/// Values in one task's buffer.
const BLOCK_VALUES: usize = 1 << 15;

/// Writes what `format` makes of each of `count` items, in order. An item has about `values`
/// values.
pub fn write_items(
    file: &mut impl Write,
    count: usize,
    values: usize,
    progress: &Progress,
    format: impl Fn(usize, &mut String) + Sync,
) -> Result<(), ErrorKind> {
    let block = BLOCK_VALUES.div_ceil(values.max(1));
    let round = block * 4 * rayon::current_num_threads();
    for start in (0..count).step_by(round) {
        let items = start..count.min(start + round);
        let blocks = parallel::map(parallel::blocks(items.len(), block), |offsets| {
            let mut text = String::new();
            offsets.for_each(|offset| format(start + offset, &mut text));
            text
        });
        blocks
            .iter()
            .try_for_each(|text| file.write_all(text.as_bytes()))?;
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
