//! The header, parsed by ply-rs.
//!
//! Its grammar is stricter than real files are: it takes only identifiers as names, drops a name
//! that repeats, and knows no `bool` or 64-bit integer. So it sees each name as a line number, and
//! those types as others of their size.

use ply_rs::parser::{Parser, Reader};
use ply_rs::ply::{DefaultElement, Encoding, PropertyDef, PropertyType, ScalarType};

use crate::io::error::quoted;
use crate::io::shared::binary::Scalar;
use crate::io::shared::lines;
use crate::io::{ErrorKind, Place};

pub const MAX_HEADER_BYTES: usize = 1 << 20;

/// Types that tools write though the format has none such: their name, a stand-in of that size, and
/// their meaning.
const EXTRA_TYPES: [(&str, &str, Scalar); 4] = [
    ("bool", "uchar", Scalar::U8),
    ("float16", "short", Scalar::F16),
    ("int64", "double", Scalar::I64),
    ("uint64", "double", Scalar::U64),
];

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// Comments, and `obj_info` lines with that word still before them.
    pub comments: Vec<String>,
    /// Where the body starts.
    pub end: usize,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
    pub line: usize,
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
}

/// One line as ply-rs sees it, and what was kept from it.
struct Line {
    shown: String,
    name: String,
    extra_type: Option<Scalar>,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self, ErrorKind> {
        let (texts, end) = split(bytes)?;
        let lines: Vec<_> = texts
            .iter()
            .enumerate()
            .map(|(index, text)| Line::new(index, text))
            .collect();
        let parser = Parser::<DefaultElement>::new();
        if let Some(index) = lines
            .iter()
            .position(|line| parser.read_header_line(&line.shown).is_err())
        {
            return Err(Place::Line(index + 1).error(format!(
                "{} is not a PLY header line",
                quoted(&texts[index])
            )));
        }
        let shown: String = lines.iter().flat_map(|line| [&line.shown, "\n"]).collect();
        let parsed = parser.read_header(&mut Reader::new(shown.as_bytes())).map_err(|_| {
            ErrorKind::invalid("the header needs one format line, then elements with valid counts before their properties")
        })?;

        let index_of = |name: &str| name[1..].parse::<usize>().unwrap_or_default();
        let elements = parsed.elements.values().map(|element| Element {
            name: lines[index_of(&element.name)].name.clone(),
            count: element.count,
            properties: element
                .properties
                .values()
                .map(|def| lines[index_of(&def.name)].property(def))
                .collect(),
            line: index_of(&element.name) + 1,
        });
        let comments = texts.iter().filter_map(|text| {
            let comment = text.strip_prefix("comment").map(str::trim_start);
            comment
                .or_else(|| text.starts_with("obj_info").then_some(text))
                .map(str::to_owned)
        });
        Ok(Self {
            encoding: parsed.encoding,
            elements: elements.collect(),
            comments: comments.collect(),
            end,
        })
    }

    pub fn is_ascii(&self) -> bool {
        self.encoding == Encoding::Ascii
    }

    /// Refuses counts that a file of this size cannot hold, before anything is allocated for them.
    pub fn check_counts(&self, file_size: usize) -> Result<(), ErrorKind> {
        let mut left = file_size - self.end;
        for element in &self.elements {
            let row_size = if self.is_ascii() {
                element.properties.len()
            } else {
                element.least_row_size()
            };
            left = left
                .checked_sub(element.count.saturating_mul(row_size))
                .ok_or_else(|| {
                    Place::Line(element.line).error(format!(
                    "the header declares {} {} rows, but the {left} bytes left hold at most {}. \
                     The file may have been cut short",
                    element.count,
                    element.name,
                    left / row_size
                ))
                })?;
        }
        Ok(())
    }
}

impl Element {
    /// The bytes in a binary row whose lists, if any, are empty.
    pub fn least_row_size(&self) -> usize {
        self.properties
            .iter()
            .map(|property| property.length.unwrap_or(property.scalar).size())
            .sum()
    }
}

/// The header's lines, and where the body starts.
fn split(bytes: &[u8]) -> Result<(Vec<String>, usize), ErrorKind> {
    let head = &bytes[..bytes.len().min(MAX_HEADER_BYTES)];
    let start = if head.starts_with("\u{feff}".as_bytes()) {
        3
    } else {
        0
    };
    let mut texts = Vec::new();
    for (at, line) in lines::within(head, start..head.len()) {
        if texts.is_empty() && !line.eq_ignore_ascii_case(b"ply") {
            return Err(
                Place::Line(1).error("this is not a PLY file, which starts with the word \"ply\"")
            );
        }
        texts.push(String::from_utf8_lossy(line).into_owned());
        if line == b"end_header" {
            // Where lines end in a bare CR, an LF after the last one is the first byte of a binary
            // body.
            let bare = head.get(lines::next(head, start) - 1) == Some(&b'\r');
            return Ok((
                texts,
                if bare {
                    head.len().min(lines::end(head, at) + 1)
                } else {
                    lines::next(head, at)
                },
            ));
        }
    }
    Err(ErrorKind::invalid(
        "the header has no end_header line. The file may have been cut short",
    ))
}

impl Line {
    fn new(index: usize, text: &str) -> Self {
        let words: Vec<_> = text.split_ascii_whitespace().collect();
        let line = |shown, name: &[&str]| Self {
            shown,
            name: name.join(" "),
            extra_type: None,
        };
        let property = |prefix: &str, kind: &str, name| {
            let extra = EXTRA_TYPES.iter().find(|extra| extra.0 == kind);
            let shown = format!(
                "property {prefix} {} p{index}",
                extra.map_or(kind, |extra| extra.1)
            );
            Self {
                extra_type: extra.map(|extra| extra.2),
                ..line(shown, name)
            }
        };
        match words[..] {
            _ if index == 0 => line("ply".to_owned(), &[]),
            [] | ["comment" | "obj_info", ..] => line("comment".to_owned(), &[]),
            ["element", name, count] => line(format!("element e{index} {count}"), &[name]),
            ["property", "list", length, kind, _, ..] => {
                property(&format!("list {length}"), kind, &words[4..])
            }
            ["property", kind, _, ..] => property("", kind, &words[2..]),
            _ => line(text.to_owned(), &[]),
        }
    }

    fn property(&self, parsed: &PropertyDef) -> Property {
        let (length, item) = match &parsed.data_type {
            PropertyType::Scalar(item) => (None, item),
            PropertyType::List(length, item) => (Some(scalar(length)), item),
        };
        Property {
            name: self.name.clone(),
            scalar: self.extra_type.unwrap_or(scalar(item)),
            length,
        }
    }
}

fn scalar(kind: &ScalarType) -> Scalar {
    match kind {
        ScalarType::Char => Scalar::I8,
        ScalarType::UChar => Scalar::U8,
        ScalarType::Short => Scalar::I16,
        ScalarType::UShort => Scalar::U16,
        ScalarType::Int => Scalar::I32,
        ScalarType::UInt => Scalar::U32,
        ScalarType::Float => Scalar::F32,
        ScalarType::Double => Scalar::F64,
    }
}
