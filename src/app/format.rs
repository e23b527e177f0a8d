//! Numbers as people read them.

use std::time::Duration;

use crate::data::Attribute;
use crate::geo::LengthUnit;
use crate::scene::Layer;

/// A whole number in groups of three digits: "2 100 000".
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{}\u{202f}{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A count with its noun, rounded once it is in the millions: "1 node", "48 211 points", "2.1 M
/// points".
pub fn count(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        ..1_000_000 => format!("{} {noun}s", grouped(number)),
        _ => format!("{:.1} M {noun}s", number as f64 / 1e6),
    }
}

/// A value to at least `digits` significant digits, with an exponent only when it is very large or
/// small.
pub fn significant(value: f64, digits: usize) -> String {
    aligned(value, value, digits)
}

/// Three significant digits, with an exponent where they would take more than seven signs.
pub fn brief(value: f64) -> String {
    let plain = significant(value, 3);
    if plain.len() <= 7 {
        plain
    } else {
        format!("{value:.2e}")
    }
}

/// A value with the decimals that give `largest` its significant digits, so that a column lines up.
pub fn aligned(value: f64, largest: f64, digits: usize) -> String {
    let magnitude = largest.abs().log10().floor();
    if !magnitude.is_finite() {
        value.to_string()
    } else if (-5.0..10.0).contains(&magnitude) {
        format!(
            "{value:.*}",
            (digits as f64 - 1.0 - magnitude).max(0.0) as usize
        )
    } else {
        format!("{value:.*e}", digits - 1)
    }
}

/// A length's text, with its unit if that is known.
pub fn length(text: String, unit: Option<LengthUnit>) -> String {
    unit.map(|unit| format!("{text} {unit}")).unwrap_or(text)
}

/// The label of a length, with its unit if that is known: "Radius (m)".
pub fn length_label(label: &str, unit: Option<LengthUnit>) -> String {
    unit.map_or(label.to_owned(), |unit| format!("{label} ({unit})"))
}

/// Like [`significant`], but a whole number has no decimals.
pub fn compact(value: f64, digits: usize) -> String {
    if value.fract() == 0.0 && value.abs() < 1e10 {
        value.to_string()
    } else {
        significant(value, digits)
    }
}

/// A row's value: with every digit if it is the file's, and with five if it was computed.
pub fn value(layer: &Layer, Attribute { name, values }: &Attribute, row: usize) -> String {
    if layer.is_computed(name) && values.is_numeric() && !values.is_integer() {
        compact(values.number(row), 5)
    } else {
        values.text(row)
    }
}

/// A ratio of times from 1 up, to the two digits that one run can support: "1.4", "37", "1 200".
pub fn ratio(ratio: f64) -> String {
    let step = 10f64.powf(ratio.log10().floor() - 1.0);
    if ratio < 9.95 {
        format!("{ratio:.1}")
    } else {
        grouped(((ratio / step).round() * step).round() as usize)
    }
}

pub fn duration(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.1.. => format!("{:.0} ms", seconds * 1e3),
        seconds @ 0.01.. => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{:.2} ms", seconds * 1e3),
    }
}

/// How long ago, in the largest whole unit: "just now", "5 minutes ago", "1 day ago".
pub fn age(age: Duration) -> String {
    let seconds = age.as_secs() as usize;
    let unit = [(86_400, "day"), (3600, "hour"), (60, "minute")]
        .into_iter()
        .find(|&(length, _)| seconds >= length);
    unit.map_or("just now".to_owned(), |(length, name)| {
        format!("{} ago", count(seconds / length, name))
    })
}

/// The start of a text, if it has more than `most` letters.
pub fn cut_short(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// A name that cannot stretch a menu: its middle goes, since both its ends tell it from others.
pub fn shortened(name: &str) -> String {
    without_middle(name, 49)
}

/// With at most `most` letters, of which the ellipsis is one.
pub fn without_middle(name: &str, most: usize) -> String {
    let letters: Vec<_> = name.chars().collect();
    if letters.len() > most {
        letters[..(most - 1) / 2]
            .iter()
            .chain(&['…'])
            .chain(&letters[letters.len() - most / 2..])
            .collect()
    } else {
        name.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_then_rounded() {
        assert_eq!(count(1, "node"), "1 node");
        assert_eq!(count(48_011, "point"), "48\u{202f}011 points");
        assert_eq!(count(2_140_000, "point"), "2.1 M points");
    }

    #[test]
    fn ratios_keep_two_digits() {
        assert_eq!(
            [1.44, 9.97, 37.4, 1234.5].map(ratio),
            ["1.4", "10", "37", "1\u{202f}200"]
        );
    }

    #[test]
    fn values_keep_their_significant_digits() {
        let shown = [0.0, 0.012_345_6, -12.0, 5_000_000.26, 1.5e-9, f64::INFINITY]
            .map(|value| significant(value, 4));
        assert_eq!(
            shown,
            ["0", "0.01235", "-12.00", "5000000", "1.500e-9", "inf"]
        );
    }
}
