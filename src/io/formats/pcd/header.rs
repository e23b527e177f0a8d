//! The lines of a keyword and its values that start a PCD file. Old versions lack some of them.

use std::collections::HashMap;

use crate::io::error::quoted;
use crate::io::shared::binary::Scalar;
use crate::io::shared::{lines, points};
use crate::io::{ErrorKind, Place};

const MAX_HEADER_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const KEYWORDS: [&str; 11] = [
    "VERSION",
    "FIELDS",
    "COLUMNS",
    "SIZE",
    "TYPE",
    "COUNT",
    "WIDTH",
    "HEIGHT",
    "VIEWPOINT",
    "POINTS",
    "DATA",
];

pub struct Header {
    pub fields: Vec<Field>,
    pub points: usize,
    /// The sensor's pose and the grid of an organised cloud, as their lines have them.
    pub comments: Vec<String>,
    /// In lower case.
    pub encoding: String,
    /// Where the body starts.
    pub end: usize,
}

pub struct Field {
    pub name: String,
    pub scalar: Scalar,
    pub count: usize,
}

impl Field {
    pub fn size(&self) -> usize {
        self.scalar.size() * self.count
    }

    /// A name for each of the field's numbers.
    pub fn column_names(&self) -> impl Iterator<Item = String> {
        let is_numbered = self.count > 1 && self.name != super::PADDING;
        (0..self.count).map(move |place| {
            if is_numbered {
                format!("{}_{place}", self.name)
            } else {
                self.name.clone()
            }
        })
    }
}

struct Entries(HashMap<&'static str, Vec<String>>);

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self, ErrorKind> {
        let (entries, end) = Entries::read(bytes)?;
        let area = entries
            .number("WIDTH")?
            .zip(entries.number("HEIGHT")?.or(Some(1)))
            .map(|(w, h)| w.saturating_mul(h));
        let points = entries
            .number("POINTS")?
            .or(area)
            .ok_or_else(|| ErrorKind::invalid("the header has no POINTS line"))?;
        points::check_row_count(points)?;
        let is_organised = entries.number("HEIGHT")?.is_some_and(|height| height > 1);
        let kept = ["VIEWPOINT", "WIDTH", "HEIGHT"]
            .into_iter()
            .take(if is_organised { 3 } else { 1 });
        let lines = kept
            .filter_map(|keyword| Some(format!("{keyword} {}", entries.0.get(keyword)?.join(" "))));
        let comments = lines
            .filter(|line| line != "VIEWPOINT 0 0 0 1 0 0 0")
            .collect();
        Ok(Self {
            comments,
            fields: entries.fields()?,
            points,
            encoding: entries.0["DATA"].join(" ").to_lowercase(),
            end,
        })
    }
}

impl Entries {
    fn read(bytes: &[u8]) -> Result<(Self, usize), ErrorKind> {
        let text = &bytes[..bytes.len().min(MAX_HEADER_BYTES)];
        let mut entries = HashMap::new();
        let mut break_before = &b""[..];
        for (index, (at, line)) in lines::within(text, 0..text.len()).enumerate() {
            let end = lines::end(text, at);
            let line = String::from_utf8_lossy(line);
            let mut words = line.trim_start_matches('\u{feff}').split_whitespace();
            if let Some(word) = words.next().filter(|word| !word.starts_with('#')) {
                let keyword = KEYWORDS
                    .into_iter()
                    .find(|keyword| keyword.eq_ignore_ascii_case(word));
                let unknown = || {
                    Place::Line(index + 1)
                        .error(format!("{} is not a PCD header line", quoted(&line)))
                };
                entries.insert(
                    keyword.ok_or_else(unknown)?,
                    words.map(str::to_owned).collect(),
                );
                if keyword == Some("DATA") {
                    // After a lone CR, a body that starts with the byte of LF keeps it.
                    let body = if break_before == b"\r" {
                        text.len().min(end + 1)
                    } else {
                        lines::after_break(text, end)
                    };
                    return Ok((Self(entries), body));
                }
            }
            break_before = &text[end..lines::after_break(text, end)];
        }
        Err(ErrorKind::invalid("the header has no DATA line"))
    }

    fn number(&self, keyword: &str) -> Result<Option<usize>, ErrorKind> {
        self.0
            .get(keyword)
            .map(|words| whole(keyword, &words.join(" ")))
            .transpose()
    }

    fn fields(&self) -> Result<Vec<Field>, ErrorKind> {
        let names = self.0.get("FIELDS").or(self.0.get("COLUMNS"));
        let names = names.ok_or_else(|| ErrorKind::invalid("the header has no FIELDS line"))?;
        let word = |keyword, index: usize, default| match self.0.get(keyword) {
            None => Ok(default),
            Some(words) if words.len() == names.len() => Ok(words[index].as_str()),
            Some(words) => Err(ErrorKind::invalid(format!(
                "{keyword} has {} values for {} fields",
                words.len(),
                names.len()
            ))),
        };
        let field = |(index, name): (usize, &String)| {
            let kind = word("TYPE", index, "F")?;
            let size = word("SIZE", index, "4")?;
            let unknown = || {
                ErrorKind::invalid(format!(
                    "{} has the unknown type {}",
                    quoted(name),
                    quoted(&[kind, size].concat())
                ))
            };
            let count = whole("COUNT", word("COUNT", index, "1")?)?;
            Ok(Field {
                name: name.clone(),
                scalar: scalar(kind, size).ok_or_else(unknown)?,
                count,
            })
        };
        let fields = names
            .iter()
            .enumerate()
            .map(field)
            .collect::<Result<Vec<_>, ErrorKind>>()?;
        if !(1..=MAX_COLUMNS).contains(
            &fields
                .iter()
                .fold(0, |sum, field| field.count.saturating_add(sum)),
        ) {
            return Err(ErrorKind::invalid(format!(
                "a point must have 1 to {MAX_COLUMNS} numbers"
            )));
        }
        Ok(fields)
    }
}

fn whole(keyword: &str, word: &str) -> Result<usize, ErrorKind> {
    word.parse().map_err(|_| {
        ErrorKind::invalid(format!(
            "{keyword} must be a whole number, but is {}",
            quoted(word)
        ))
    })
}

fn scalar(kind: &str, size: &str) -> Option<Scalar> {
    Some(match (kind.to_uppercase().as_str(), size) {
        ("I", "1") => Scalar::I8,
        ("I", "2") => Scalar::I16,
        ("I", "4") => Scalar::I32,
        ("I", "8") => Scalar::I64,
        ("U", "1") => Scalar::U8,
        ("U", "2") => Scalar::U16,
        ("U", "4") => Scalar::U32,
        ("U", "8") => Scalar::U64,
        ("F", "4") => Scalar::F32,
        ("F", "8") => Scalar::F64,
        _ => return None,
    })
}
