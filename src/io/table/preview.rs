//! The start of a table, and how it would be read with some options. It runs the real reader, so
//! the two cannot differ.

use std::path::Path;

use super::layout::{self, CLOUD_EXTENSIONS, EDGE_EXTENSIONS, Layout};
use super::matrix::{self, MATRIX_FORMAT};
use super::{DecimalMark, Role, Separator, TABLE_EXTENSIONS, TextTable};
use crate::data::{Kind, Progress, Remedy};
use crate::io::shared::lines;
use crate::io::shared::source::content_extension;
use crate::io::{Encoding, Error, ErrorKind, Format, ReadOptions, Source};

/// More lines than the reader's own sample, within a size that reads between two frames.
const EXCERPT_LINES: usize = 400;
const EXCERPT_BYTES: usize = 1 << 20;
/// Room for the line that runs over that size.
const KEPT_BYTES: usize = 4 * EXCERPT_BYTES;
const SHOWN_ROWS: usize = 8;
const SHOWN_LETTERS: usize = 200;

/// The formats that read a text table.
const TABLE_FORMATS: [&str; 4] = ["table", "xyz", "edge-list", MATRIX_FORMAT];
const FLOAT_FORMATS: [&str; 2] = ["kitti", "nuscenes"];

/// Whether a file of this name is read as a text table.
#[doc(hidden)]
pub fn is_table(path: &Path) -> bool {
    let known = [TABLE_EXTENSIONS, CLOUD_EXTENSIONS, EDGE_EXTENSIONS].concat();
    content_extension(path).is_some_and(|extension| known.contains(&extension.as_str()))
}

/// A file's first bytes.
#[doc(hidden)]
pub struct Excerpt {
    bytes: Vec<u8>,
    is_cut: bool,
    extension: Option<String>,
}

#[doc(hidden)]
pub struct Preview {
    pub content: Content,
    /// What stops these lines from being read.
    pub error: Option<ErrorKind>,
}

#[doc(hidden)]
pub enum Content {
    Table(Grid),
    /// A scan of bare floats, whose layout the options may give.
    Floats,
    /// The first lines of a file in another format, or none if it is not text.
    Lines(Vec<String>),
}

/// A table's first rows, and what is made of them.
#[doc(hidden)]
pub struct Grid {
    /// `None` while it is in doubt.
    pub kind: Option<Kind>,
    /// Whether the graph is read from an adjacency matrix, whose columns have no roles.
    pub is_matrix: bool,
    pub separator: Separator,
    pub decimal: Option<DecimalMark>,
    pub has_header: Option<bool>,
    /// Each column's name, or its number.
    pub titles: Vec<String>,
    pub roles: Vec<Role>,
    pub rows: Vec<Vec<String>>,
}

impl Excerpt {
    pub fn read(path: &Path, progress: &Progress) -> Result<Self, Error> {
        let options = ReadOptions::default();
        let source = Source::open(path, &options, progress).map_err(|error| error.in_file(path))?;
        let kept = source.bytes().len().min(KEPT_BYTES);
        let bytes = source.bytes()[..kept].to_vec();
        let is_cut = kept < source.bytes().len();
        Ok(Self {
            bytes,
            is_cut,
            extension: source.extension.clone(),
        })
    }

    /// The first whole lines, with a replacement for whatever the encoding does not know.
    fn text(&self, encoding: Encoding) -> String {
        let text = encoding.decode_lossy(&self.bytes);
        let mut end = text.len();
        for (line, (start, _)) in lines::within(text.as_bytes(), 0..text.len())
            .enumerate()
            .skip(1)
        {
            if line == EXCERPT_LINES || start > EXCERPT_BYTES {
                return text[..start].to_owned();
            }
            if self.is_cut {
                end = start;
            }
        }
        text[..end].to_owned()
    }

    pub fn preview(&self, options: &ReadOptions) -> Preview {
        let progress = Progress::default();
        let encoding = options.encoding.unwrap_or(Encoding::UTF_8);
        let text = self.text(encoding);
        let source = Source::excerpt(
            text.clone().into_bytes(),
            self.extension.clone(),
            options,
            &progress,
        );
        let format = Format::of(&source);
        if format
            .as_ref()
            .is_ok_and(|format| FLOAT_FORMATS.contains(&format.id))
        {
            return Preview {
                content: Content::Floats,
                error: None,
            };
        }
        let Some(id) = format
            .as_ref()
            .ok()
            .map(|format| format.id)
            .filter(|id| TABLE_FORMATS.contains(id))
        else {
            // Other readers need the whole file.
            let shown = text
                .lines()
                .take(if text.contains('\0') { 0 } else { SHOWN_ROWS });
            let lines = shown.map(legible).collect();
            return Preview {
                content: Content::Lines(lines),
                error: format.err(),
            };
        };
        let misspelling = text
            .contains(char::REPLACEMENT_CHARACTER)
            .then(|| encoding.decode(&self.bytes).err());
        Preview {
            content: Content::Table(Grid::of(&text, id == MATRIX_FORMAT, &source)),
            error: misspelling
                .flatten()
                .or_else(|| crate::io::read_source(&source).err()),
        }
    }
}

/// The start of some text, in letters that a font has.
fn legible(text: &str) -> String {
    let letter = |c: char| match c {
        char::REPLACEMENT_CHARACTER => '?',
        _ if c.is_control() => ' ',
        _ => c,
    };
    text.chars().take(SHOWN_LETTERS).map(letter).collect()
}

impl Grid {
    fn of(text: &str, is_called_matrix: bool, source: &Source) -> Self {
        let table = if is_called_matrix {
            matrix::open(text, source)
        } else {
            TextTable::new(text, layout::is_known, source)
        };
        let width = table.width();
        let is_matrix = is_called_matrix || matrix::is_named(&table, source);
        let (kind, roles) = match Layout::of(&table, source) {
            _ if is_matrix => (Some(Kind::Graph), vec![Role::Weight; width]),
            Ok(Layout { kind, roles }) => (Some(kind), roles),
            Err(doubt) => {
                let may_be_matrix = matches!(
                    doubt,
                    ErrorKind::Ambiguous {
                        remedy: Remedy::Matrix,
                        ..
                    }
                );
                let kind = Layout::kind_of(&table, source)
                    .ok()
                    .filter(|_| !may_be_matrix);
                (
                    kind,
                    layout::completed(&source.options.columns, kind.unwrap_or(Kind::Cloud), width),
                )
            }
        };
        let is_in_doubt = table
            .sample
            .iter()
            .flatten()
            .any(|cell| table.decimal.doubts(cell));
        let shown = table.sample.iter().take(SHOWN_ROWS);
        Self {
            kind,
            is_matrix,
            separator: table.separator,
            decimal: (!is_in_doubt).then_some(table.decimal.mark),
            has_header: (is_matrix || table.header_doubt.is_none())
                .then_some(table.header.is_some()),
            titles: (0..width)
                .map(|column| {
                    table
                        .name(column)
                        .map_or_else(|| format!("Column {}", column + 1), legible)
                })
                .collect(),
            roles,
            rows: shown
                .map(|row| row.iter().map(|cell| legible(cell)).collect())
                .collect(),
        }
    }
}
