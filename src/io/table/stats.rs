//! Accounts for the lines of a table that were not rows of data.

use crate::data::Progress;
use crate::io::ErrorKind;
use crate::io::error::counted;

/// What one block of lines held.
#[derive(Default)]
pub struct BlockStats {
    pub rows: u64,
    pub commented_rows: usize,
    /// Rows of nothing but separators.
    pub empty_rows: usize,
    pub repeated_headers: usize,
    pub count_lines: usize,
    pub declared_points: u64,
}

/// The count lines above the body of a PTS file.
#[derive(Clone, Copy)]
pub struct Counts {
    pub lines: usize,
    pub points: u64,
    /// Only the start of the file is being read.
    pub is_partial: bool,
}

/// Notes what was skipped, and holds a PTS file to its counts.
pub fn report(
    all_stats: &[BlockStats],
    counts: Option<Counts>,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let total = |count: fn(&BlockStats) -> usize| {
        Some(all_stats.iter().map(count).sum::<usize>()).filter(|&sum| sum > 0)
    };
    if let Some(rows) = total(|stats| stats.commented_rows) {
        let rows = counted(rows, "row");
        progress.note(format!(
            "Skipped {rows} marked as comments. Quote a name that starts with #, % or //."
        ));
    }
    if let Some(rows) = total(|stats| stats.empty_rows) {
        progress.note(format!("Skipped {} of empty cells.", counted(rows, "row")));
    }
    if let Some(repeats) = total(|stats| stats.repeated_headers) {
        progress.note(format!(
            "Skipped {} of the header.",
            counted(repeats, "repeat")
        ));
    }
    let Some(above) = counts.filter(|counts| !counts.is_partial) else {
        return Ok(());
    };
    let blocks = above.lines + total(|stats| stats.count_lines).unwrap_or(0);
    let declared = above.points
        + all_stats
            .iter()
            .map(|stats| stats.declared_points)
            .sum::<u64>();
    let rows: u64 = all_stats.iter().map(|stats| stats.rows).sum();
    if rows < declared {
        return Err(ErrorKind::invalid(format!(
            "it declares {declared} points but holds {rows}. It may have been cut short"
        )));
    }
    if blocks > 0 && rows > declared {
        progress.note(format!(
            "Read all {rows} points, though the file declares {declared}."
        ));
    }
    if blocks > 1 {
        progress.note(format!("Joined {blocks} blocks of points."));
    }
    Ok(())
}
