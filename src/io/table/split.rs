//! Cuts text into rows and fields.

use std::borrow::Cow;

use crate::io::shared::lines;

pub type Field<'a> = Cow<'a, str>;

const MAX_COLUMNS: usize = 1 << 18;

/// What divides the fields of a text table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Separator {
    /// A tab.
    Tab = b'\t',
    /// `;`
    Semicolon = b';',
    /// A vertical bar.
    Bar = b'|',
    /// `,`
    Comma = b',',
    /// Any run of spaces and tabs.
    Blanks = b' ',
}

impl Separator {
    /// By its name, or by the character itself.
    pub fn named(name: &str) -> Result<Self, &'static str> {
        match name {
            "comma" | "," => Ok(Self::Comma),
            "semicolon" | ";" => Ok(Self::Semicolon),
            "tab" | "\t" | "\\t" => Ok(Self::Tab),
            "space" | " " => Ok(Self::Blanks),
            "bar" | "|" => Ok(Self::Bar),
            _ => Err("use comma, semicolon, tab, space or bar"),
        }
    }
}

const BLANKS: u8 = Separator::Blanks as u8;

/// Reads rows one after another, from any line's start.
pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
    separator: u8,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize, separator: Separator) -> Self {
        Self {
            text,
            at,
            separator: separator as u8,
        }
    }

    /// The length of the comment mark that the next line starts with, if it has one.
    #[inline]
    pub fn comment_mark(&self) -> Option<usize> {
        let start = self.after_blanks(self.at);
        match self.text.as_bytes()[start..] {
            [b'#' | b'%', ..] => Some(start + 1 - self.at),
            [b'/', b'/', ..] => Some(start + 2 - self.at),
            _ => None,
        }
    }

    pub fn skip_line(&mut self) {
        self.at = lines::next(self.text.as_bytes(), self.at);
    }

    /// Reads the next row into `fields`, trimmed, unquoted and without the empty ones at its end.
    /// Gives the number of cells, those included.
    #[inline]
    pub fn read(&mut self, fields: &mut Vec<Field<'a>>) -> Result<usize, &'static str> {
        let bytes = self.text.as_bytes();
        fields.clear();
        let mut is_open = false;
        loop {
            if fields.len() > MAX_COLUMNS {
                return Err("this row has more than the limit of 262,144 columns");
            }
            self.at = self.after_blanks(self.at);
            match bytes[self.at..] {
                [] | [b'\n' | b'\r', ..] => break,
                [b'#', b' ', ..] if self.separator == BLANKS => {
                    self.at = lines::end(bytes, self.at);
                    break;
                }
                [b'"', ..] => fields.push(self.quoted()?),
                [b'{', ..] => fields.push(self.dictionary()),
                _ => fields.push(self.plain()),
            }
            is_open = bytes.get(self.at) == Some(&self.separator);
            self.at += usize::from(is_open);
        }
        let cells = fields.len() + usize::from(is_open && self.separator != BLANKS);
        self.at = lines::after_break(bytes, self.at);
        while fields.last().is_some_and(|field| field.is_empty()) {
            fields.pop();
        }
        Ok(cells)
    }

    #[inline]
    fn after_blanks(&self, mut at: usize) -> usize {
        let is_blank = |&byte: &u8| byte == b' ' || (byte == b'\t' && self.separator != b'\t');
        while self.text.as_bytes().get(at).is_some_and(is_blank) {
            at += 1;
        }
        at
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == self.separator
            || (byte < b' '
                && (matches!(byte, b'\n' | b'\r') || (byte, self.separator) == (b'\t', BLANKS)))
    }

    #[inline]
    fn plain(&mut self) -> Field<'a> {
        let rest = &self.text[self.at..];
        let length = rest
            .bytes()
            .position(|byte| self.ends_field(byte))
            .unwrap_or(rest.len());
        self.at += length;
        let field = &rest[..length];
        // Pasted cells bring no-break spaces, so trimming knows Unicode; most fields need none.
        let is_bare = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
        if is_bare(field.as_bytes().first()) && is_bare(field.as_bytes().last()) {
            field
        } else {
            field.trim()
        }
        .into()
    }

    /// A field in double quotes, which may hold separators, line breaks and doubled quotes.
    fn quoted(&mut self) -> Result<Field<'a>, &'static str> {
        let bytes = self.text.as_bytes();
        let start = self.at + 1;
        let mut end = self.at + 1;
        let mut doubled = false;
        loop {
            end +=
                memchr::memchr(b'"', &bytes[end..]).ok_or("a quote opens here and never closes")?;
            if bytes.get(end + 1) != Some(&b'"') {
                break;
            }
            (end, doubled) = (end + 2, true);
        }
        let after = if self.separator == BLANKS {
            end + 1
        } else {
            self.after_blanks(end + 1)
        };
        if bytes.get(after).is_some_and(|&byte| !self.ends_field(byte)) {
            // Quotes that close in mid-field are part of the text, as in `"Doc" Holliday`.
            return if end < lines::end(bytes, start) {
                Ok(self.plain())
            } else {
                Err("a quote opens here and never closes")
            };
        }
        self.at = after;
        let field = &self.text[start..end];
        Ok(if doubled {
            field.replace("\"\"", "\"").into()
        } else {
            field.into()
        })
    }

    /// NetworkX ends a line with a Python dictionary, and does not quote the separators in it.
    fn dictionary(&mut self) -> Field<'a> {
        let end = lines::end(self.text.as_bytes(), self.at);
        let rest = self.text[self.at..end].trim_end();
        if !is_dictionary(rest) {
            return self.plain();
        }
        self.at = end;
        rest.into()
    }
}

pub fn is_dictionary(field: &str) -> bool {
    field == "{}" || ((field.starts_with("{'") || field.starts_with("{\"")) && field.ends_with('}'))
}
