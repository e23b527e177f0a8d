//! Text tables as people and programs save them.
//!
//! A sample of the first rows settles the separator, the header and the decimal mark. Threads then
//! take blocks of lines. A quoted field can hold line breaks, so a block may turn out to start
//! inside one; it is then read again from where the block before it really ended.

mod attributes;
mod cells;
mod degrees;
mod header;
mod key;
mod layout;
mod matrix;
mod named;
mod narrow;
mod numbers;
mod preview;
mod read;
mod roles;
mod sniff;
mod split;
mod stats;
mod titles;

use std::ops::Range;

pub use attributes::read_attributes;
pub use cells::is_missing;
pub use degrees::declare as declare_degrees;
pub use header::is_word;
use header::{Top, Verdict};
pub use key::{names_nodes, with_names};
pub use layout::{CLOUD_EXTENSIONS, EDGE_EXTENSIONS};
pub use matrix::{MATRIX_FORMAT, read as read_matrix};
pub use named::roles_by_name;
pub use numbers::{Decimal, DecimalMark, is_number};
pub use preview::{Content, Excerpt, Grid, Preview, is_table};
pub use read::{TABLE_EXTENSIONS, read, read_edge_list};
pub use roles::Role;
use sniff::{Sample, Vocabulary, is_bracketed};
use split::Cursor;
pub use split::{Field, Separator, is_dictionary};
use stats::{BlockStats, Counts};
pub use titles::{Titles, key as title_key};

use super::error::{counted, quoted};
use super::shared::{edges, escapes, lines};
use super::{Edition, ErrorKind, Source};
use crate::data::{Progress, Remedy, parallel};

const MAX_LINE_BYTES: usize = 16 << 20;

pub struct TextTable<'a> {
    text: &'a str,
    pub edition: Edition,
    pub separator: Separator,
    /// Where the first row of data starts.
    body: usize,
    /// Under a header, a full row that starts like a comment is data: a hashtag, say.
    marks_are_data: bool,
    /// The fewest cells that a row may have.
    pub fewest_cells: usize,
    /// The fewest cells that a sampled row has.
    pub shortest_row: usize,
    /// Joined files repeat their header. But a header such as `0,1` can come again as data.
    skips_repeats: bool,
    /// The first row, if it is read as data and could as well be a header.
    header_doubt: Option<&'a str>,
    /// In a PTS file, the counts above the body.
    counts: Option<Counts>,
    pub header: Option<Vec<Field<'a>>>,
    /// The first rows of data.
    pub sample: Vec<Vec<Field<'a>>>,
    pub decimal: Decimal,
}

/// Why a row cannot be read.
struct RowError {
    cause: String,
    /// If the row is sound, and only its numbers would be rounded.
    remedy: Option<Remedy>,
}

impl From<String> for RowError {
    fn from(cause: String) -> Self {
        Self {
            cause,
            remedy: None,
        }
    }
}

/// Takes what rows it can from the start of a range of the text, and gives where it stopped.
pub type Shortcut<'a, S> = &'a (dyn Fn(&mut S, &str, Range<usize>) -> usize + Sync);

/// What came of one block of lines.
struct Block<S> {
    state: S,
    end: usize,
    stats: BlockStats,
}

impl<'a> TextTable<'a> {
    pub fn new(text: &'a str, known: Vocabulary, source: &Source) -> Self {
        Self::with_header(text, known, source.options.header, source)
    }

    /// `wanted` says whether there is a header, if that is known.
    fn with_header(
        text: &'a str,
        known: Vocabulary,
        wanted: Option<bool>,
        source: &Source,
    ) -> Self {
        let options = source.options;
        let is_current = !source.options.edition.is_first();
        let mut sample = options.separator.map_or_else(
            || Sample::best(text, known),
            |given| Sample::take(text, given),
        );
        let counts = source.has_extension(&["pts"]).then(|| sample.take_counts());
        if let Some(units) = (wanted != Some(false))
            .then(|| sample.take_units())
            .flatten()
        {
            source.progress.note(format!(
                "Skipped {}, which gives the units.",
                quoted(text[units].trim())
            ));
        }
        let comment = without_units(std::mem::take(&mut sample.comment));
        let comment_is_header = wanted != Some(false)
            && known(&comment)
            && sample
                .rows
                .get(sample.preamble())
                .is_some_and(|row| row.fields.len() == comment.len());
        let (titles, verdict) = match (wanted, header::find(&sample, text, known, source)) {
            (Some(false), _) => (0, Verdict::Data),
            (_, (titles, Verdict::Data | Verdict::InDoubt)) if comment_is_header => {
                (titles, Verdict::Data)
            }
            (Some(true), (titles, _)) if !sample.rows.is_empty() => (titles, Verdict::Header),
            (_, found) => found,
        };
        let has_header = matches!(verdict, Verdict::Header | Verdict::LikelyHeader);
        let top = sample
            .rows
            .get(titles)
            .map_or("", |row| text[row.start..row.end].trim());
        if verdict == Verdict::LikelyHeader {
            source
                .progress
                .note(Remedy::NoHeader.note(format!("Took {} for the header.", quoted(top))));
        }
        let header_row = (has_header && is_current).then_some(Top {
            sample: &sample,
            index: titles,
            text,
            source,
        });
        let lacks_index = header_row.as_ref().is_some_and(Top::leaves_out_row_names);
        let skips_repeats = !header_row.as_ref().is_some_and(Top::could_be_data);
        let Sample {
            separator,
            mut rows,
            ..
        } = sample;
        if titles > 0 {
            let first = quoted(text[rows[0].start..rows[0].end].trim());
            source.progress.note(format!(
                "Skipped {} above the table, starting with {first}.",
                counted(titles, "row")
            ));
        }
        let skipped = titles + usize::from(has_header);
        let body = rows[..skipped].last().map_or(0, |row| row.end);
        let shortest_row = rows[skipped..]
            .iter()
            .map(|row| row.cells)
            .min()
            .unwrap_or(0);
        let sample: Vec<_> = rows.drain(skipped..).map(|row| row.fields).collect();
        let mut header = rows
            .pop()
            .filter(|_| has_header)
            .map(|row| without_units(row.fields))
            .or(comment_is_header.then_some(comment));
        if let Some(header) = header
            .as_mut()
            .filter(|header| lacks_index || has_unnamed_index(header, &sample))
        {
            header.insert(0, "".into());
        }
        let counts = counts.map(|mut counts| {
            counts.retain(|&(start, _)| start < body);
            Counts {
                lines: counts.len(),
                points: counts.iter().map(|&(_, count)| count).sum(),
                is_partial: source.is_excerpt,
            }
        });
        Self {
            text,
            edition: options.edition,
            separator,
            body,
            marks_are_data: has_header && separator != Separator::Blanks,
            fewest_cells: 0,
            shortest_row,
            skips_repeats,
            header_doubt: (verdict == Verdict::InDoubt).then_some(top),
            counts,
            header,
            decimal: Decimal::of(
                options.decimal,
                sample.iter().flatten().map(|field| &**field),
            ),
            sample,
        }
    }

    /// The number of columns: the header's, or the widest sampled row's.
    pub fn width(&self) -> usize {
        self.header.as_ref().map_or_else(
            || self.sample.iter().map(Vec::len).max().unwrap_or(0),
            Vec::len,
        )
    }

    /// Refuses a table whose first row could be a header or data.
    fn check_header(&self) -> Result<(), ErrorKind> {
        match self.header_doubt {
            Some(row) => Err(ErrorKind::ambiguous(
                Remedy::Header,
                format!("the row {} could name the columns or be data", quoted(row)),
            )),
            None => Ok(()),
        }
    }

    /// Whether the header only numbers the columns, and so says no more than none would.
    fn is_numbered(&self) -> bool {
        let first = usize::from(self.is_index(0));
        !self.edition.is_first()
            && self
                .header
                .as_ref()
                .is_some_and(|header| header::numbers_columns(&header[first..]))
    }

    /// What the first line declares, if it is KONECT's.
    pub fn konect(&self) -> Option<edges::Structure> {
        edges::Structure::of(self.text).filter(|_| !self.edition.is_first())
    }

    /// Whether there are just this many rows of data. It reads no further than it must.
    fn has_row_count(&self, count: usize) -> bool {
        let is_row = |line: &[u8]| {
            !matches!(line, [b'#' | b'%', ..]) && line.iter().any(|byte| !b",;|\t ".contains(byte))
        };
        let rows = lines::within(self.text.as_bytes(), self.body..self.text.len())
            .filter(|(_, line)| is_row(line));
        rows.take(count + 1).count() == count
    }

    /// A column's name in the file, if it has one.
    fn name(&self, column: usize) -> Option<&str> {
        let name = self.header.as_ref()?.get(column)?;
        let name = self.unguarded(name).unwrap_or(name);
        Some(name.trim_start_matches("//")).filter(|name| !name.is_empty())
    }

    /// The text behind a cell, if an apostrophe keeps it from being a formula.
    fn unguarded<'c>(&self, cell: &'c str) -> Option<&'c str> {
        escapes::unguarded(cell).filter(|_| self.edition >= Edition::Third)
    }

    /// A column as messages call it.
    fn title(&self, column: usize) -> String {
        self.name(column)
            .map_or_else(|| (column + 1).to_string(), quoted)
    }

    /// Whether this is the column in which pandas and R number the rows.
    pub fn is_index(&self, column: usize) -> bool {
        column == 0 && self.header.is_some() && self.name(0).is_none_or(|name| name == "Unnamed: 0")
    }

    /// A column's cells in the sample.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample
            .iter()
            .map(move |row| row.get(column).map_or("", |field| field))
    }

    /// Refuses rows that stop before this many cells. Empty cells at a row's end may be left out,
    /// except between blanks, where nothing shows which are missing, and beyond half of the row, so
    /// that memory follows the file's size.
    fn require(&mut self, cells: usize) {
        self.fewest_cells = if self.separator == Separator::Blanks {
            self.width()
        } else {
            cells.max(self.width() / 2)
        };
    }

    /// Feeds every row of data to `take`, in parallel. Gives each block's state, in file order.
    pub fn fold<S: Default + Send>(
        &self,
        progress: &Progress,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), String> + Sync,
    ) -> Result<Vec<S>, ErrorKind> {
        self.fold_with_remedies(progress, |state, fields| Ok(take(state, fields)?))
    }

    /// As [`Self::fold`], where `take` gets only the rows that a shortcut through rows of numbers
    /// leaves.
    pub fn fold_with_shortcut<S: Default + Send>(
        &self,
        progress: &Progress,
        shortcut: Shortcut<S>,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), String> + Sync,
    ) -> Result<Vec<S>, ErrorKind> {
        // A shortcut neither counts rows nor looks out for the header.
        let header = self.header.as_deref().filter(|_| self.skips_repeats);
        let is_safe = self.counts.is_none()
            && !header
                .and_then(<[_]>::first)
                .is_some_and(|title| is_number(title));
        let shortcut = is_safe.then_some(shortcut);
        self.fold_blocks(progress, shortcut, |state, fields| Ok(take(state, fields)?))
    }

    /// As [`Self::fold`], where a row's error may have a remedy.
    fn fold_with_remedies<S: Default + Send>(
        &self,
        progress: &Progress,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), RowError> + Sync,
    ) -> Result<Vec<S>, ErrorKind> {
        self.fold_blocks(progress, None, take)
    }

    fn fold_blocks<S: Default + Send>(
        &self,
        progress: &Progress,
        shortcut: Option<Shortcut<S>>,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), RowError> + Sync,
    ) -> Result<Vec<S>, ErrorKind> {
        let read = |range: Range<usize>| {
            progress.advance(range.len() as u64)?;
            Ok::<_, ErrorKind>(self.read_block(range, shortcut, &take))
        };
        let ranges = lines::blocks(self.text.as_bytes(), self.body);
        let attempts: Vec<_> = parallel::try_map(ranges.iter().cloned(), read)?;

        let mut states = Vec::new();
        let mut all_stats = Vec::new();
        let mut at = self.body;
        for (range, attempt) in ranges.into_iter().zip(attempts) {
            let block = if range.start == at {
                attempt
            } else {
                read(at..range.end)?
            };
            let block = block.map_err(|(at, error)| self.error(at, error))?;
            at = block.end;
            all_stats.push(block.stats);
            states.push(block.state);
        }
        stats::report(&all_stats, self.counts, progress)?;
        Ok(states)
    }

    /// The error of the row at `start`. If that holds a number in doubt, the decimal mark may
    /// settle it.
    fn error(&self, start: usize, RowError { cause, remedy }: RowError) -> ErrorKind {
        let place = lines::place(self.text.as_bytes(), start);
        let mut fields = Vec::new();
        let splits = self.cursor(start).read(&mut fields).is_ok();
        if splits && fields.iter().any(|field| self.decimal.doubts(field)) {
            return ErrorKind::ambiguous(Remedy::Decimal, format!("{place}: {cause}"));
        }
        match remedy {
            Some(remedy) => ErrorKind::Inexact {
                cause: format!("{place}: {cause}"),
                remedy,
            },
            None => place.error(cause),
        }
    }

    fn cursor(&self, at: usize) -> Cursor<'a> {
        Cursor::new(self.text, at, self.separator)
    }

    /// Reads the rows that start within `range`. An error comes with its row's offset.
    fn read_block<S: Default>(
        &self,
        range: Range<usize>,
        shortcut: Option<Shortcut<S>>,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), RowError>,
    ) -> Result<Block<S>, (usize, RowError)> {
        let mut block = Block {
            state: S::default(),
            end: 0,
            stats: BlockStats::default(),
        };
        let mut cursor = self.cursor(range.start);
        let mut fields = Vec::new();
        while cursor.at < range.end {
            let start = cursor.at;
            if let Some(shortcut) = shortcut {
                cursor.at = shortcut(&mut block.state, self.text, start..range.end);
                if cursor.at > start {
                    continue;
                }
            }
            if let Some(mark) = cursor.comment_mark() {
                let is_row = self.is_marked_row(start, mark);
                if !(is_row && self.marks_are_data) {
                    block.stats.commented_rows += usize::from(is_row && self.header.is_none());
                    cursor.skip_line();
                    continue;
                }
            }
            let cells = cursor
                .read(&mut fields)
                .map_err(|cause| (start, cause.to_owned().into()))?;
            if cursor.at - start > MAX_LINE_BYTES {
                let cause = format!(
                    "this row is longer than the limit of {} MiB",
                    MAX_LINE_BYTES >> 20
                );
                return Err((start, cause.into()));
            } else if fields.is_empty() {
                block.stats.empty_rows += usize::from(cells > 1);
            } else if self.skips_repeats && self.header.as_ref() == Some(&fields) {
                block.stats.repeated_headers += 1;
            } else if let Some(count) = self.counts.and_then(|_| sniff::lone_count(&fields)) {
                block.stats.count_lines += 1;
                block.stats.declared_points += count;
            } else if cells < self.fewest_cells {
                let cause = format!(
                    "this row has {}, not {}",
                    counted(cells, "field"),
                    self.width()
                );
                return Err((start, cause.into()));
            } else {
                take(&mut block.state, &fields).map_err(|error| (start, error))?;
                block.stats.rows += 1;
            }
        }
        Ok(Block {
            end: cursor.at,
            ..block
        })
    }

    /// Whether a line with a comment mark has the form of a row: no gap after the mark, and enough
    /// fields.
    fn is_marked_row(&self, start: usize, mark: usize) -> bool {
        let mut fields = Vec::new();
        let widths = 2..=self
            .header
            .as_ref()
            .or(self.sample.first())
            .map_or(usize::MAX, Vec::len);
        !self.text[start + mark..].starts_with([' ', '\t', '#', '%'])
            && self.cursor(start).read(&mut fields).is_ok()
            && widths.contains(&fields.len())
    }
}

/// Between blanks, the header `X (m) Y (m)` splits into four. Units in brackets are no columns.
fn without_units(mut header: Vec<Field>) -> Vec<Field> {
    if header.len() > 2 && is_bracketed(&header[1]) && !is_bracketed(&header[0]) {
        header.retain(|field| !is_bracketed(field));
    }
    header
}

/// R's `write.table` numbers the rows, and gives that column no place in the header.
fn has_unnamed_index(header: &[Field], rows: &[Vec<Field>]) -> bool {
    let counts_up = |(row, number): (&Vec<Field>, usize)| {
        row.len() == header.len() + 1 && row[0] == number.to_string()
    };
    rows.len() > 2 && rows.iter().zip(1..).all(counts_up)
}
