//! How names stay text in the files that Nearwalk writes, each way in beside its way out.

use std::borrow::Cow;

/// The first line of an edge list whose names are percent-encoded. `directed` or `undirected`
/// follows.
pub const EDGE_LIST_HEADING: &str = "# Nearwalk edge list, percent-encoded, ";

pub const UNGUARDED_NOTE: &str =
    "Removed the apostrophes that keep a spreadsheet from running text as formulas.";

/// Whether a spreadsheet would run this, once any apostrophes before it were gone.
fn is_formula(name: &str) -> bool {
    name.trim_start_matches('\'')
        .trim_start()
        .starts_with(['=', '+', '-', '@'])
        && name.parse::<i64>().is_err()
}

/// A name as one CSV field that no spreadsheet runs as a formula.
pub fn csv_field(name: &str) -> Cow<'_, str> {
    let is_formula = is_formula(name);
    let is_marked = name.starts_with(['#', '%', '/', '{']);
    if !is_formula
        && !is_marked
        && !name.contains([',', ';', '"', '\t', '\n', '\r'])
        && name.trim() == name
    {
        return name.into();
    }
    format!(
        "\"{}{}\"",
        if is_formula { "'" } else { "" },
        name.replace('"', "\"\"")
    )
    .into()
}

/// The name behind a CSV field, if an apostrophe keeps it from being a formula.
pub fn unguarded(field: &str) -> Option<&str> {
    field.strip_prefix('\'').filter(|name| is_formula(name))
}

/// A name as one word: white space, control characters and % are percent-encoded.
pub fn to_word(name: &str) -> Cow<'_, str> {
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

/// Undoes percent-encoding.
pub fn from_word(word: &str) -> Cow<'_, str> {
    let Some((first, rest)) = word.split_once('%') else {
        return word.into();
    };
    let mut bytes = first.as_bytes().to_vec();
    for part in rest.split('%') {
        match part
            .get(..2)
            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
        {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

fn is_barred_from_xml(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

/// The character that `text` starts with, if that is spelled as in `_x001B`. Only those that need
/// it count.
fn spelled(text: &str) -> Option<char> {
    let code = u32::from_str_radix(text.strip_prefix("_x")?.get(..4)?, 16).ok()?;
    char::from_u32(code).filter(|&c| c == '_' || is_barred_from_xml(c))
}

/// Text for an element or an attribute. What XML cannot hold is spelled `_x001B_`, as in Office
/// documents.
pub fn to_xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\t' | '\n' | '\r' => escaped.push_str(&format!("&#{};", c as u32)),
            _ if is_barred_from_xml(c) || spelled(&text[at..]).is_some() => {
                escaped.push_str(&format!("_x{:04X}_", c as u32));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Undoes the part of [`to_xml`] that an XML parser does not.
pub fn from_xml(text: &str) -> Cow<'_, str> {
    // Most values are a few bytes, for which starting a search costs more than this.
    if text.bytes().all(|byte| byte != b'_') {
        return text.into();
    }
    let mut plain = String::new();
    let mut done = 0;
    for (at, _) in text.match_indices("_x") {
        if let Some(c) =
            spelled(&text[at..]).filter(|_| at >= done && text[at + 6..].starts_with('_'))
        {
            plain.push_str(&text[done..at]);
            plain.push(c);
            done = at + 7;
        }
    }
    if done == 0 {
        text.into()
    } else {
        (plain + &text[done..]).into()
    }
}
