//! Numbers with a decimal point or a decimal comma.

use crate::io::error::quoted;

/// What stands before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `1.5`.
    Point,
    /// As in `1,5`.
    Comma,
}

impl DecimalMark {
    /// By its name, or by the character itself.
    pub fn named(name: &str) -> Result<Self, &'static str> {
        match name {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("use point or comma"),
        }
    }
}

/// How a table writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    pub mark: DecimalMark,
    /// The user named the mark, so the other one can only group thousands.
    is_given: bool,
}

impl Decimal {
    /// Unless the mark is given, a comma only if some field can mean nothing else.
    pub fn of<'a>(given: Option<DecimalMark>, mut fields: impl Iterator<Item = &'a str>) -> Self {
        let proves_comma = |field: &str| {
            field.bytes().any(|byte| byte == b',')
                && !could_be_grouped(field, ',')
                && is_number(field)
        };
        let found = || {
            if fields.any(proves_comma) {
                DecimalMark::Comma
            } else {
                DecimalMark::Point
            }
        };
        Self {
            mark: given.unwrap_or_else(found),
            is_given: given.is_some(),
        }
    }

    /// Takes either mark, but never guesses whether the other one groups thousands.
    #[inline]
    pub fn parse(self, field: &str) -> Result<f64, String> {
        let usual = match self.mark {
            DecimalMark::Point => plain(field),
            DecimalMark::Comma => with_comma(field),
        };
        usual.map_or_else(|| self.parse_unusual(field), Ok)
    }

    #[cold]
    fn parse_unusual(self, field: &str) -> Result<f64, String> {
        if self.doubts(field) {
            return Err(format!(
                "{} could be a fraction or have its thousands grouped",
                quoted(field)
            ));
        }
        let fraction = lenient(field).filter(|_| !could_be_grouped(field, self.other_mark()));
        fraction
            .or_else(|| grouped(field))
            .ok_or_else(|| format!("{} is not a number", quoted(field)))
    }

    /// Whether a field is one number or another, depending on the mark.
    pub fn doubts(self, field: &str) -> bool {
        !self.is_given && could_be_grouped(field, self.other_mark())
    }

    fn other_mark(self) -> char {
        if self.mark == DecimalMark::Point {
            ','
        } else {
            '.'
        }
    }
}

/// A number of usual length with a decimal comma, parsed without allocating.
#[inline]
fn with_comma(field: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..field.len())?;
    for (slot, byte) in swapped.iter_mut().zip(field.bytes()) {
        *slot = match byte {
            b',' => b'.',
            b'.' => return None,
            _ => byte,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// Whether a field is a number without grouping, which names could be mistaken for.
pub fn is_number(field: &str) -> bool {
    // "nan" and "Infinity" parse, but are as likely to be names.
    lenient(field).is_some_and(f64::is_finite)
}

/// Whether a field is a number, grouped or not.
pub fn is_figure(field: &str) -> bool {
    is_number(field) || grouped(field).is_some_and(f64::is_finite)
}

fn lenient(field: &str) -> Option<f64> {
    let respelt = || match field.trim() {
        trimmed if trimmed.is_ascii() && !trimmed.as_bytes().contains(&b',') => plain(trimmed),
        trimmed => plain(&trimmed.replace(',', ".").replace('−', "-")),
    };
    plain(field).or_else(respelt)
}

#[inline]
fn plain(field: &str) -> Option<f64> {
    match field.as_bytes() {
        // Most cells of a sparse table.
        [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        bytes => fast_float2::parse(bytes).ok(),
    }
}

/// A number whose thousands are grouped, such as `1,250.5`, `1.250,5` or `1 250`.
fn grouped(field: &str) -> Option<f64> {
    let mark = field
        .chars()
        .find(|c| matches!(c, ',' | '.' | '\'' | ' ' | '\u{a0}' | '\u{202f}' | '’'))?;
    let whole = field
        .split(|c| c != mark && matches!(c, '.' | ','))
        .next()?;
    let is_regular = whole.split(mark).skip(1).all(|group| group.len() == 3);
    lenient(&field.replace(mark, "")).filter(|_| is_regular && !field[whole.len()..].contains(mark))
}

fn could_be_grouped(field: &str, mark: char) -> bool {
    field
        .trim_start_matches(['-', '+', '−'])
        .split_once(mark)
        .is_some_and(|(before, after)| {
            let digits = before
                .bytes()
                .chain(after.bytes())
                .all(|byte| byte.is_ascii_digit());
            digits
                && (1..=3).contains(&before.len())
                && !before.starts_with('0')
                && after.len() == 3
        })
}
