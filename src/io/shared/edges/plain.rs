//! The short way through the rows that large edge lists are made of: two plain whole numbers, and
//! perhaps a weight. It stops at any other line, and leaves that to the full reader.

use std::ops::Range;

use super::names::FIRST_TEXT_KEY;
use super::run::Run;
use crate::data::Edge;
use crate::io::shared::lines;
use crate::io::table::Separator;

/// How such rows look in one file.
pub struct PlainRows<F> {
    pub separator: Separator,
    pub needs_weight: bool,
    /// Reads a third field. `None` leaves the row to the full reader.
    pub weight: F,
}

impl<F: Fn(&str) -> Option<f64>> PlainRows<F> {
    /// Takes the rows that start within `range`, until one is not plain. Gives where it stopped.
    pub fn take(&self, run: &mut Run, text: &str, range: Range<usize>) -> usize {
        let mut at = range.start;
        while at < range.end
            && let Some((edge, has_weight, end)) = self.row(text, at)
        {
            run.listed.edges.push(edge);
            run.weighted += usize::from(has_weight);
            at = lines::after_break(text.as_bytes(), end);
        }
        at
    }

    /// The edge, whether it came with a weight, and where its line ends.
    #[inline]
    fn row(&self, text: &str, start: usize) -> Option<(Edge, bool, usize)> {
        let bytes = text.as_bytes();
        let ends_line = |at: usize| matches!(bytes.get(at), Some(b'\n' | b'\r'));
        let (source, at) = node(bytes, start)?;
        let (target, at) = node(bytes, self.after_separator(bytes, at)?)?;
        if ends_line(at) {
            return (!self.needs_weight).then_some((Edge::new(source, target), false, at));
        }
        let start = self.after_separator(bytes, at)?;
        let is_numeric =
            |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
        let end = start + bytes[start..].iter().take_while(is_numeric).count();
        if end == start || !ends_line(end) {
            return None;
        }
        let weight = (self.weight)(&text[start..end])?;
        Some((
            Edge {
                source,
                target,
                weight,
            },
            true,
            end,
        ))
    }

    #[inline]
    fn after_separator(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let byte = *bytes.get(at)?;
        let separates =
            byte == self.separator as u8 || (byte, self.separator) == (b'\t', Separator::Blanks);
        separates.then_some(at + 1)
    }
}

/// The number that the digits at `start` spell, as [`plain_number`](super::names::plain_number)
/// gives it, and where they end. It reads eight bytes at once, since a loop over the digits would
/// mispredict its end.
#[inline]
fn node(bytes: &[u8], start: usize) -> Option<(u32, usize)> {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    const _: () = assert!(FIRST_TEXT_KEY == 10_u32.pow(8));
    let word = u64::from_le_bytes(*bytes.get(start..)?.first_chunk()?);
    let digits = word ^ (EACH_BYTE * u64::from(b'0'));
    // The high bit of each byte that is above 9.
    let others = (digits.wrapping_add(EACH_BYTE * (0x7f - 9)) | digits) & (EACH_BYTE * 0x80);
    let length = others.trailing_zeros() / 8;
    if length == 0 || (length > 1 && digits as u8 == 0) {
        return None;
    }
    // Neighbouring digits join into pairs, those into fours, and those into the number.
    let digits = digits << (8 * (8 - length));
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let number = fours as u32 * 10_000 + (fours >> 32) as u32;
    Some((number, start + length as usize))
}
