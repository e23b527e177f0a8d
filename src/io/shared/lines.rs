//! Lines of text, whether they end in LF, CR LF or CR.

use std::ops::Range;

use crate::io::Place;

/// Large enough to hide the cost of a task, small enough to balance threads and to cancel promptly.
const BLOCK_BYTES: usize = 1 << 20;

/// Where the line that holds `at` ends, before its line break.
#[inline]
pub fn end(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// Where the line after the one that holds `at` starts.
#[inline]
pub fn next(text: &[u8], at: usize) -> usize {
    after_break(text, end(text, at))
}

/// Steps over the line break at `end`.
#[inline]
pub fn after_break(text: &[u8], end: usize) -> usize {
    if text[end..].starts_with(b"\r\n") {
        end + 2
    } else {
        text.len().min(end + 1)
    }
}

/// The lines that start within `range`: the offset of each, and its text without surrounding white
/// space.
pub fn within(text: &[u8], range: Range<usize>) -> impl Iterator<Item = (usize, &[u8])> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        (at < range.end).then(|| {
            let start = at;
            let end = end(text, at);
            at = after_break(text, end);
            (start, text[start..end].trim_ascii())
        })
    })
}

/// Cuts the text from `start` on into runs of whole lines, for threads to share.
pub fn blocks(text: &[u8], mut start: usize) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    while start < text.len() {
        let end = next(text, text.len().min(start + BLOCK_BYTES));
        blocks.push(start..end);
        start = end;
    }
    blocks
}

/// The line that holds `at`. Only messages need it, so readers do not count as they go.
pub fn place(text: &[u8], at: usize) -> Place {
    Place::Line(within(text, 0..text.len().min(at + 1)).count().max(1))
}
