//! Numbers with a decimal point or a decimal comma.

use crate::io::error::quoted;

/// The decimal mark that a table uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// A comma only if some field can mean nothing else.
    pub fn of<'a>(mut fields: impl Iterator<Item = &'a str>) -> Self {
        let proves_comma = |field: &str| field.contains(',') && !could_be_grouped(field, ',') && is_number(field);
        if fields.any(proves_comma) { Self::Comma } else { Self::Point }
    }

    /// Takes either mark, but never guesses whether the other one groups thousands.
    #[inline]
    pub fn parse(self, field: &str) -> Result<f64, String> {
        if self == Self::Point
            && let Ok(number) = fast_float2::parse(field)
        {
            return Ok(number);
        }
        let other = if self == Self::Point { ',' } else { '.' };
        if could_be_grouped(field, other) {
            return Err(format!(
                "{} could be a fraction or have its thousands grouped. Save the numbers with a decimal point and no grouping",
                quoted(field)
            ));
        }
        lenient(field).or_else(|| grouped(field)).ok_or_else(|| format!("{} is not a number", quoted(field)))
    }
}

/// Whether a field is a number without grouping, which names could be mistaken for.
pub fn is_number(field: &str) -> bool {
    // "nan" and "Infinity" parse, but are as likely to be names.
    lenient(field).is_some_and(f64::is_finite)
}

fn lenient(field: &str) -> Option<f64> {
    fast_float2::parse(field.trim().replace(',', ".").replace('−', "-")).ok()
}

/// A number whose thousands are grouped, such as `1,250.5`, `1.250,5` or `1 250`.
fn grouped(field: &str) -> Option<f64> {
    let mark = field.chars().find(|c| ",.' \u{a0}\u{202f}’".contains(*c))?;
    let whole = field.split(|c| c != mark && matches!(c, '.' | ',')).next()?;
    let is_regular = whole.split(mark).skip(1).all(|group| group.len() == 3);
    lenient(&field.replace(mark, "")).filter(|_| is_regular && !field[whole.len()..].contains(mark))
}

fn could_be_grouped(field: &str, mark: char) -> bool {
    field.trim_start_matches(['-', '+', '−']).split_once(mark).is_some_and(|(before, after)| {
        let digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
        digits && (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
    })
}
