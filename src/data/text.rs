//! Looking for words in text.

/// Whether `text` holds `part` in any letter case. `part` is in lower case.
#[doc(hidden)]
pub fn holds_text(text: &str, part: &str) -> bool {
    if part.is_empty() || !text.is_ascii() {
        return text.to_lowercase().contains(part);
    }
    let mut places = text.as_bytes().windows(part.len());
    places.any(|place| place.eq_ignore_ascii_case(part.as_bytes()))
}
