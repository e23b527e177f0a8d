//! Text tables as people and programs save them.
//!
//! A sample of the first rows settles the separator, the header and the decimal mark. Threads then take blocks of
//! lines. A quoted field can hold line breaks, so a block may turn out to start inside one; it is then read again
//! from where the block before it really ended.

mod numbers;
mod sniff;
mod split;

use std::ops::Range;

pub use numbers::{Decimal, is_number};
use sniff::{Sample, Vocabulary};
use split::Cursor;
pub use split::{Field, is_dictionary};

use super::error::{counted, quoted};
use super::{Fault, Source, lines};
use crate::data::{Progress, parallel};

pub struct TextTable<'a> {
    text: &'a str,
    separator: u8,
    /// Where the first row of data starts.
    body: usize,
    /// Under a header, a full row that starts like a comment is data: a hashtag, say.
    marks_are_data: bool,
    pub header: Option<Vec<Field<'a>>>,
    /// The first rows of data.
    pub sample: Vec<Vec<Field<'a>>>,
    pub decimal: Decimal,
}

/// What came of one block of lines.
struct Block<S> {
    state: S,
    end: usize,
    commented_rows: usize,
    repeated_headers: usize,
}

impl<'a> TextTable<'a> {
    pub fn new(text: &'a str, known: Vocabulary, source: &Source) -> Self {
        let sample = Sample::best(text, known);
        let (titles, has_header) = match (source.options.header, sample.known_header(known)) {
            (Some(false), _) => (0, false),
            (_, Some(titles)) => (titles, true),
            (wanted, None) => guess_header(&sample, wanted.is_some(), text, source.progress),
        };
        let Sample { separator, mut rows, comment } = sample;
        if titles > 0 {
            let first = quoted(text[rows[0].start..rows[0].end].trim());
            source.progress.note(format!("Skipped {} above the table, starting with {first}.", counted(titles, "row")));
        }
        let skipped = titles + usize::from(has_header);
        let body = rows[..skipped].last().map_or(0, |row| row.end);
        let sample: Vec<_> = rows.drain(skipped..).map(|row| row.fields).collect();
        let comment_is_header = source.options.header.is_none()
            && known(&comment)
            && sample.first().is_some_and(|row| row.len() == comment.len());
        let mut header =
            rows.pop().filter(|_| has_header).map(|row| row.fields).or(comment_is_header.then_some(comment));
        if let Some(header) = header.as_mut().filter(|header| has_unnamed_index(header, &sample)) {
            header.insert(0, "".into());
        }
        let decimal = Decimal::of(sample.iter().flatten().map(|field| &**field));
        Self {
            text,
            separator,
            body,
            marks_are_data: has_header && separator != split::BLANKS,
            header,
            sample,
            decimal,
        }
    }

    /// Feeds every row of data to `take`, in parallel. Gives each block's state, in file order.
    pub fn fold<S: Default + Send>(
        &self,
        progress: &Progress,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), String> + Sync,
    ) -> Result<Vec<S>, Fault> {
        let read = |range: Range<usize>| {
            progress.advance(range.len() as u64)?;
            Ok::<_, Fault>(self.read_block(range, &take))
        };
        let ranges = lines::blocks(self.text.as_bytes(), self.body);
        let attempts: Vec<_> = parallel::try_map(ranges.iter().cloned(), read)?;

        let (mut states, mut at, mut commented_rows, mut repeated_headers) = (Vec::new(), self.body, 0, 0);
        for (range, attempt) in ranges.into_iter().zip(attempts) {
            let block = if range.start == at { attempt } else { read(at..range.end)? };
            let block = block.map_err(|(at, cause)| lines::place(self.text.as_bytes(), at).fault(cause))?;
            at = block.end;
            commented_rows += block.commented_rows;
            repeated_headers += block.repeated_headers;
            states.push(block.state);
        }
        if commented_rows > 0 {
            let rows = counted(commented_rows, "row");
            progress.note(format!("Skipped {rows} marked as comments. Quote a name that starts with #, % or //."));
        }
        if repeated_headers > 0 {
            progress.note(format!("Skipped {} of the header.", counted(repeated_headers, "repeat")));
        }
        Ok(states)
    }

    /// Reads the rows that start within `range`. A fault comes with its row's offset.
    fn read_block<S: Default>(
        &self,
        range: Range<usize>,
        take: impl Fn(&mut S, &[Field<'a>]) -> Result<(), String>,
    ) -> Result<Block<S>, (usize, String)> {
        let mut block = Block { state: S::default(), end: 0, commented_rows: 0, repeated_headers: 0 };
        let mut cursor = Cursor { text: self.text, at: range.start, separator: self.separator };
        let mut fields = Vec::new();
        while cursor.at < range.end {
            let start = cursor.at;
            if let Some(mark) = cursor.comment_mark() {
                let is_row = self.is_marked_row(start, mark);
                if !(is_row && self.marks_are_data) {
                    block.commented_rows += usize::from(is_row && self.header.is_none());
                    cursor.skip_line();
                    continue;
                }
            }
            cursor.read(&mut fields).map_err(|cause| (start, cause.to_owned()))?;
            if self.header.as_ref() == Some(&fields) {
                block.repeated_headers += 1;
            } else if !fields.is_empty() {
                take(&mut block.state, &fields).map_err(|cause| (start, cause))?;
            }
        }
        Ok(Block { end: cursor.at, ..block })
    }

    /// Whether a line with a comment mark has the form of a row: no gap after the mark, and enough fields.
    fn is_marked_row(&self, start: usize, mark: usize) -> bool {
        let mut fields = Vec::new();
        let widths = 2..=self.header.as_ref().or(self.sample.first()).map_or(usize::MAX, Vec::len);
        !self.text[start + mark..].starts_with([' ', '\t', '#', '%'])
            && Cursor { text: self.text, at: start, separator: self.separator }.read(&mut fields).is_ok()
            && widths.contains(&fields.len())
    }
}

/// Where no known names give the header away: how many title rows there are, and whether a header follows them.
fn guess_header(sample: &Sample, wanted: bool, text: &str, progress: &Progress) -> (usize, bool) {
    let preamble = sample.preamble();
    let width = |row: usize| sample.rows[row].fields.len();
    if preamble == 0 || width(preamble - 1) != width(preamble) {
        return (preamble, wanted && !sample.rows.is_empty());
    }
    if !wanted {
        let row = &sample.rows[preamble - 1];
        let header = quoted(text[row.start..row.end].trim());
        progress.note(format!("Took {header} for the header. If it is data, use --no-header."));
    }
    (preamble - 1, true)
}

/// R's `write.table` numbers the rows, and gives that column no place in the header.
fn has_unnamed_index(header: &[Field], rows: &[Vec<Field>]) -> bool {
    let counts_up = |(row, number): (&Vec<Field>, usize)| row.len() == header.len() + 1 && row[0] == number.to_string();
    rows.len() > 2 && rows.iter().zip(1..).all(counts_up)
}
