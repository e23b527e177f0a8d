//! How bytes become text.

use std::borrow::Cow;

use super::ErrorKind;
use super::error::quoted;
use super::shared::lines;
use crate::data::Remedy;

/// A text encoding of the WHATWG Encoding Standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    /// What text is taken to be unless it says otherwise.
    pub const UTF_8: Self = Self(&encoding_rs::UTF_8_INIT);

    /// By any of its labels, such as `windows-1252`, `latin1` or `shift_jis`.
    pub fn named(label: &str) -> Result<Self, String> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Self).ok_or_else(|| {
            let examples =
                "utf-8, utf-16le, windows-1252, windows-1251, macintosh, shift_jis and gbk";
            format!(
                "no encoding is called {}. Among the labels are {examples}",
                quoted(label)
            )
        })
    }

    /// Its name in the standard.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// A byte order mark overrules the encoding.
    pub(super) fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, ErrorKind> {
        let (text, used, is_malformed) = self.0.decode(bytes);
        let (flaw, cause) = if is_malformed {
            (text.find(char::REPLACEMENT_CHARACTER), "this is not")
        } else {
            (
                memchr::memchr(0, text.as_bytes()),
                "it holds a NUL byte, so this is not plain",
            )
        };
        let Some(at) = flaw else { return Ok(text) };
        let place = lines::place(text.as_bytes(), at);
        Err(ErrorKind::ambiguous(
            Remedy::Encoding,
            format!("{place}: {cause} {} text", used.name()),
        ))
    }

    /// Replaces what is malformed.
    pub(super) fn decode_lossy(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode(bytes).0
    }
}
