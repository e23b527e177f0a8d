//! The most that the process should hold, and the sizes of work that follow from it.

use std::fmt;
use std::str::FromStr;

use super::limits::{self, Limit};

/// A part's points twice, their tree and results, the same for its halo, and the lists at its seams.
const BYTES_TO_SEARCH_A_ROW: u64 = 400;
/// Larger parts are searched no faster, and larger batches written no faster.
const MOST_PART_ROWS: u64 = 8 << 20;
const MOST_BATCH_ROWS: u64 = 1 << 20;
const FEWEST_ROWS: u64 = 16;
/// Of a batch: as read, as decoded, as joined, the same for the next, and as written.
const COPIES_OF_A_BATCH: u64 = 12;
const UNITS: [(char, u32); 4] = [('T', 40), ('G', 30), ('M', 20), ('K', 10)];

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub u64);

impl Budget {
    /// Four fifths of what the machine and every limit leave free.
    pub fn of_free_memory() -> Self {
        let free = Limit::all().map(|limit| limit.free());
        Self(free.fold(limits::available(), u64::min) / 5 * 4)
    }

    /// The most rows that are searched at once.
    pub fn part_rows(self) -> usize {
        (self.0 / BYTES_TO_SEARCH_A_ROW).clamp(FEWEST_ROWS, MOST_PART_ROWS) as usize
    }

    /// The most rows of this size that are read and written at once.
    pub fn batch_rows(self, row_bytes: usize) -> usize {
        let rows = self.0 / (COPIES_OF_A_BATCH * (row_bytes as u64 + 16));
        (rows.clamp(FEWEST_ROWS, MOST_BATCH_ROWS) as usize).min(self.part_rows())
    }
}

impl FromStr for Budget {
    type Err = &'static str;

    /// As in `512M`, `1.5G` or `4GiB`. The units are powers of 1,024.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_uppercase();
        let text = text.trim_end_matches('B').trim_end_matches('I');
        let bytes = UNITS.into_iter().find_map(|(unit, shift)| {
            let number: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
            Some(number * (1_u64 << shift) as f64)
        });
        let bytes = bytes.filter(|bytes| bytes.is_finite() && *bytes >= 1024.0);
        let bytes = bytes.ok_or("give a size with its unit, such as 512M or 4G")?;
        Ok(Self(bytes as u64))
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let unit = UNITS.into_iter().find(|(_, shift)| self.0 >> shift > 0);
        let (unit, shift) = unit.unwrap_or(UNITS[3]);
        let number = format!("{:.1}", self.0 as f64 / (1_u64 << shift) as f64);
        write!(formatter, "{}{unit}", number.trim_end_matches(".0"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_its_unit() {
        assert_eq!("512M".parse(), Ok(Budget(512 << 20)));
        assert_eq!("1.5 GiB".parse(), Ok(Budget(3 << 29)));
        assert_eq!(Budget(3 << 29).to_string(), "1.5G");
        for wrong in ["512", "G", "-1G", "nanG", "0M", ""] {
            assert!(wrong.parse::<Budget>().is_err(), "{wrong}");
        }
    }
}
