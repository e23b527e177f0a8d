//! The start of a table, and how it would be read with some options. It runs the real reader, so the two cannot differ.

use std::path::Path;

use super::layout::{self, CLOUD_EXTENSIONS, EDGE_EXTENSIONS, Layout};
use super::{DecimalMark, Role, Separator, TABLE_EXTENSIONS, TextTable};
use crate::data::{Kind, Progress};
use crate::io::source::content_extension;
use crate::io::{Error, Fault, ReadOptions, Source, lines};

/// More lines than the reader's own sample, within a size that reads between two frames.
const EXCERPT_LINES: usize = 400;
const EXCERPT_BYTES: usize = 1 << 20;
const SHOWN_ROWS: usize = 8;

/// Whether a file of this name is read as a text table.
pub fn is_table(path: &Path) -> bool {
    let known = [TABLE_EXTENSIONS, CLOUD_EXTENSIONS, EDGE_EXTENSIONS].concat();
    content_extension(path).is_some_and(|extension| known.contains(&extension.as_str()))
}

/// A table's first lines.
pub struct Excerpt {
    text: String,
    extension: Option<String>,
}

pub struct Preview {
    /// `None` while it is in doubt.
    pub kind: Option<Kind>,
    pub separator: Separator,
    pub decimal: Option<DecimalMark>,
    pub has_header: bool,
    /// Each column's name, or its number.
    pub titles: Vec<String>,
    pub roles: Vec<Role>,
    pub rows: Vec<Vec<String>>,
    /// What stops these lines from being read.
    pub fault: Option<Fault>,
}

impl Excerpt {
    pub fn read(path: &Path, progress: &Progress) -> Result<Self, Error> {
        let read = || {
            let options = ReadOptions::default();
            let source = Source::open(path, &options, progress)?;
            let text = source.text()?;
            let starts = lines::within(text.as_bytes(), 0..text.len()).map(|(start, _)| start);
            let cut = starts.enumerate().find(|&(line, start)| line == EXCERPT_LINES || start > EXCERPT_BYTES);
            let text = text[..cut.map_or(text.len(), |(_, start)| start)].to_owned();
            Ok(Self { text, extension: source.extension.clone() })
        };
        read().map_err(|fault: Fault| fault.in_file(path))
    }

    pub fn preview(&self, options: &ReadOptions) -> Preview {
        let progress = Progress::default();
        let source = Source::excerpt(self.text.clone().into_bytes(), self.extension.clone(), options, &progress);
        let table = TextTable::new(&self.text, layout::is_known, &source);
        let width = table.width();
        let (kind, roles) = match Layout::of(&table, &source) {
            Ok(Layout { kind, roles }) => (Some(kind), roles),
            Err(_) => {
                let kind = Layout::kind_of(&table, &source).ok();
                (kind, layout::completed(&options.columns, kind.unwrap_or(Kind::Cloud), width))
            }
        };
        let is_in_doubt = table.sample.iter().flatten().any(|cell| table.decimal.doubts(cell));
        let shown = table.sample.iter().take(SHOWN_ROWS);
        Preview {
            kind,
            separator: table.separator,
            decimal: (!is_in_doubt).then_some(table.decimal.mark),
            has_header: table.header.is_some(),
            titles: (0..width)
                .map(|column| table.name(column).map_or_else(|| format!("Column {}", column + 1), str::to_owned))
                .collect(),
            roles,
            rows: shown.map(|row| row.iter().map(|cell| cell.to_string()).collect()).collect(),
            fault: crate::io::read_source(&source).err(),
        }
    }
}
