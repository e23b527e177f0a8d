//! Text formats that are lines of words.

use std::ops::Range;

use crate::data::Progress;
use crate::io::ErrorKind;
use crate::io::error::quoted;
use crate::io::shared::lines;

/// Feeds `take` each trimmed line that starts within `range` and is not empty. An error gets its
/// line's number.
pub fn each_line<'a>(
    text: &'a str,
    range: Range<usize>,
    progress: &Progress,
    mut take: impl FnMut(&'a str) -> Result<(), String>,
) -> Result<(), ErrorKind> {
    const REPORT_BYTES: usize = 1 << 16;
    let bytes = text.as_bytes();
    let mut at = range.start;
    let mut reported = range.start;
    while at < range.end {
        let end = lines::end(bytes, at);
        let line = text[at..end].trim();
        if !line.is_empty() {
            take(line).map_err(|cause| lines::place(bytes, at).error(cause))?;
        }
        at = lines::after_break(bytes, end);
        if at - reported >= REPORT_BYTES || at >= range.end {
            progress.advance((at - std::mem::replace(&mut reported, at)) as u64)?;
        }
    }
    Ok(())
}

/// Splits at white space, except between double quotes.
pub fn split(mut line: &str) -> Result<Vec<&str>, String> {
    let mut words = Vec::new();
    while !line.is_empty() {
        let (word, rest) = match line.strip_prefix('"') {
            Some(rest) => rest
                .split_once('"')
                .ok_or("a quote opens here and never closes")?,
            None => line.split_once([' ', '\t']).unwrap_or((line, "")),
        };
        words.push(word);
        line = rest.trim_start();
    }
    Ok(words)
}

/// Some exporters follow the locale and write a decimal comma. None groups thousands.
#[inline]
pub fn number(word: &str) -> Result<f64, String> {
    let parsed =
        fast_float2::parse(word).or_else(|_| fast_float2::parse(word.trim().replace(',', ".")));
    parsed.map_err(|_| format!("{} is not a number", quoted(word)))
}

pub fn count(word: &str) -> Result<usize, String> {
    word.parse()
        .map_err(|_| format!("{} is not a whole number of 0 or more", quoted(word)))
}
