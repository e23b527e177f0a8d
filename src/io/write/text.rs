//! Lines of results, formatted in parallel while earlier ones are written.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use crate::data::{Progress, parallel};
use crate::io::ErrorKind;

/// Values in one task's buffer.
const BLOCK_VALUES: usize = 1 << 15;
/// Room for a usual value and its separator.
const VALUE_BYTES: usize = 12;

/// Writes what `encode` makes of each range of `count` items, in order. An item has about `values`
/// values.
pub fn write_blocks<B: AsRef<[u8]> + Send>(
    file: &mut impl Write,
    count: usize,
    values: usize,
    progress: &Progress,
    encode: impl Fn(Range<usize>) -> B + Sync,
) -> Result<(), ErrorKind> {
    parallel::stream(
        parallel::blocks(count, BLOCK_VALUES.div_ceil(values.max(1))),
        |items| Ok((items.len(), encode(items))),
        |(items, bytes)| {
            file.write_all(bytes.as_ref())?;
            Ok(progress.advance(items as u64)?)
        },
    )
}

/// As [`write_blocks`], where `format` appends the text of one item.
pub fn write_items(
    file: &mut impl Write,
    count: usize,
    values: usize,
    progress: &Progress,
    format: impl Fn(usize, &mut String) + Sync,
) -> Result<(), ErrorKind> {
    write_blocks(file, count, values, progress, |items| {
        let mut text = String::with_capacity(items.len() * values * VALUE_BYTES);
        items.for_each(|item| format(item, &mut text));
        text
    })
}

/// Nodes as one format spells them. Names are escaped once and not at every visit, and lie end to end
/// so that more of them stay in the cache.
pub enum Spellings {
    Indices,
    Names { text: String, starts: Vec<usize> },
}

impl Spellings {
    /// Nodes without `names` go by their index.
    pub fn of(names: Option<&[String]>, escape: fn(&str) -> Cow<str>) -> Self {
        let is_index = |(name, node): (&String, u32)| name == itoa::Buffer::new().format(node);
        let Some(names) = names.filter(|names| !names.iter().zip(0..).all(is_index)) else {
            return Self::Indices;
        };
        let mut text = String::new();
        let mut starts = vec![0];
        for name in names {
            text.push_str(&escape(name));
            starts.push(text.len());
        }
        Self::Names { text, starts }
    }

    /// Appends a node and the character after it.
    #[inline]
    pub fn push(&self, line: &mut String, node: u32, then: char) {
        match self {
            Self::Indices => push_number(line, node, then),
            Self::Names { text, starts } => {
                line.push_str(&text[starts[node as usize]..starts[node as usize + 1]]);
                line.push(then);
            }
        }
    }
}

/// Appends a whole number and the character after it.
#[inline]
pub fn push_number(text: &mut String, number: impl itoa::Integer, then: char) {
    text.push_str(itoa::Buffer::new().format(number));
    text.push(then);
}
