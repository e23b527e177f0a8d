//! How names stay text in the files that Nearwalk writes, each way in beside its way out.

use std::borrow::Cow;

/// The first line of an edge list whose names are percent-encoded. `directed` or `undirected` follows.
pub const EDGE_LIST_HEADING: &str = "# Nearwalk edge list, percent-encoded, ";

/// Whether a spreadsheet would run this, once any apostrophes before it were gone.
pub fn is_formula(name: &str) -> bool {
    name.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']) && name.parse::<i64>().is_err()
}

/// The name behind a CSV field, if an apostrophe keeps it from being a formula.
pub fn unguarded(field: &str) -> Option<&str> {
    field.strip_prefix('\'').filter(|name| is_formula(name))
}

/// Undoes percent-encoding.
pub fn from_word(word: &str) -> Cow<'_, str> {
    let Some((first, rest)) = word.split_once('%') else { return word.into() };
    let mut bytes = first.as_bytes().to_vec();
    for part in rest.split('%') {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

fn is_barred_from_xml(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

/// The character that `text` starts with, if that is spelled as in `_x001B`. Only those that need it count.
fn spelled(text: &str) -> Option<char> {
    let code = u32::from_str_radix(text.strip_prefix("_x")?.get(..4)?, 16).ok()?;
    char::from_u32(code).filter(|&c| c == '_' || is_barred_from_xml(c))
}

/// Undoes the part of [`to_xml`] that an XML parser does not.
pub fn from_xml(text: &str) -> Cow<'_, str> {
    let (mut plain, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices("_x") {
        if let Some(c) = spelled(&text[at..]).filter(|_| at >= done && text[at + 6..].starts_with('_')) {
            plain.push_str(&text[done..at]);
            plain.push(c);
            done = at + 7;
        }
    }
    if done == 0 { text.into() } else { (plain + &text[done..]).into() }
}
