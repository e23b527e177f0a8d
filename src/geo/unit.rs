//! Units of length.

use std::fmt;

/// A unit of length. It displays as its symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LengthUnit(f64);

/// With the EPSG code, the name in WKT, and the symbol.
const NAMED: [(LengthUnit, u16, &str, &str); 6] = [
    (LengthUnit::METRE, 9001, "metre", "m"),
    (LengthUnit::FOOT, 9002, "foot", "ft"),
    (LengthUnit::US_FOOT, 9003, "US survey foot", "ftUS"),
    (LengthUnit(1e3), 9036, "kilometre", "km"),
    (LengthUnit(1e-2), 1033, "centimetre", "cm"),
    (LengthUnit(1e-3), 1025, "millimetre", "mm"),
];

impl LengthUnit {
    /// The metre.
    pub const METRE: Self = Self(1.0);
    /// The international foot.
    pub const FOOT: Self = Self(0.3048);
    /// The US survey foot, which is longer by two parts in a million.
    pub const US_FOOT: Self = Self(1200.0 / 3937.0);

    /// How many metres it is.
    pub fn metres(self) -> f64 {
        self.0
    }

    /// Files round the factor in their own ways, and some give a foot the factor 1.
    pub(super) fn new(name: &str, metres: f64) -> Option<Self> {
        let is_meant = |&(unit, _, known, _): &(Self, u16, &str, &str)| {
            (metres / unit.0 - 1.0).abs() < 1e-7
                || (metres == 1.0 && name.eq_ignore_ascii_case(known))
        };
        let named = NAMED.into_iter().rev().find(is_meant).map(|row| row.0);
        named.or((metres.is_normal() && metres > 0.0).then_some(Self(metres)))
    }

    pub(super) fn of_code(code: u16) -> Option<Self> {
        NAMED.iter().find(|row| row.1 == code).map(|row| row.0)
    }

    pub(super) fn wkt(self) -> String {
        let named = NAMED.iter().find(|row| row.0 == self);
        let name = named.map_or("unknown", |row| row.2);
        format!(r#"UNIT["{name}",{}]"#, self.0)
    }
}

impl fmt::Display for LengthUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match NAMED.iter().find(|row| row.0 == *self) {
            Some(row) => formatter.write_str(row.3),
            None => write!(formatter, "× {:.7} m", self.0),
        }
    }
}
