//! Accounts for the lines of a table that were not rows of data.

use crate::data::Progress;
use crate::io::Fault;
use crate::io::error::counted;

/// What one block of lines held.
#[derive(Default)]
pub struct Tally {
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
pub fn report(tallies: &[Tally], counts: Option<Counts>, progress: &Progress) -> Result<(), Fault> {
    let total = |count: fn(&Tally) -> usize| {
        Some(tallies.iter().map(count).sum::<usize>()).filter(|&sum| sum > 0)
    };
    if let Some(rows) = total(|tally| tally.commented_rows) {
        let rows = counted(rows, "row");
        progress.note(format!(
            "Skipped {rows} marked as comments. Quote a name that starts with #, % or //."
        ));
    }
    if let Some(rows) = total(|tally| tally.empty_rows) {
        progress.note(format!("Skipped {} of empty cells.", counted(rows, "row")));
    }
    if let Some(repeats) = total(|tally| tally.repeated_headers) {
        progress.note(format!(
            "Skipped {} of the header.",
            counted(repeats, "repeat")
        ));
    }
    let Some(above) = counts.filter(|counts| !counts.is_partial) else {
        return Ok(());
    };
    let blocks = above.lines + total(|tally| tally.count_lines).unwrap_or(0);
    let declared = above.points
        + tallies
            .iter()
            .map(|tally| tally.declared_points)
            .sum::<u64>();
    let rows: u64 = tallies.iter().map(|tally| tally.rows).sum();
    if rows < declared {
        return Err(Fault::invalid(format!(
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
