//! Word vectors as text: a name and its numbers on each line. word2vec and fastText put a line with
//! the counts of rows and dimensions above them, and GloVe does not.
//!
//! Nothing is a comment or a quote, and only ASCII blanks part words: `#`, `"` and a no-break space
//! are all names in real vocabularies.

pub mod binary;
mod write;

pub use write::write;

use std::ops::Range;

use crate::data::{Dataset, Kind, Matrix, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::{escapes, lines, points, words};
use crate::io::{ErrorKind, ReadOptions, Source};

/// Under a name such as `.txt`, narrower rows could as well be points or edges, unless a first line
/// declares them.
const NARROWEST_UNDECLARED: usize = 16;

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    read_text(&source.text()?, source)
}

/// The original tool writes text unless told otherwise, even to a `.bin`.
pub fn is_own(source: &Source) -> bool {
    source.has_extension(&["emb", "vec"]) || binary::has_text_rows(source)
}

/// Whether a file that could be any table starts as word vectors do.
pub fn is_likely(text: &str, options: &ReadOptions) -> bool {
    let &ReadOptions {
        encoding, edition, ..
    } = options;
    let is_unsettled = *options
        == ReadOptions {
            kind: options.kind,
            encoding,
            edition,
            ..ReadOptions::default()
        };
    let Some(Shape { rows, dim, body }) = Shape::of(text) else {
        return false;
    };
    let is_wide = dim >= NARROWEST_UNDECLARED;
    let is_vector = |line: &str| {
        let mut words = line.split_ascii_whitespace().map(words::number);
        let is_named = words.next().is_some_and(|name| name.is_err());
        // The far end of an edge would be whole.
        let has_fraction = words
            .next()
            .is_some_and(|value| value.is_ok_and(|value| value.fract() != 0.0));
        let is_evident = match rows {
            None => is_wide && is_named,
            Some(_) => is_wide || (dim >= 2 && (is_named || has_fraction) && !edition.is_first()),
        };
        let is_exact = is_wide || line.split_ascii_whitespace().count() == dim + 1;
        is_evident && is_exact && !line.contains('\t') && Vectors::default().push(line, dim).is_ok()
    };
    is_unsettled
        && options.kind.is_none_or(|kind| kind == Kind::Features)
        && filled_lines(text, body..text.len())
            .take(2)
            .filter(|(_, line)| is_vector(line))
            .count()
            == 2
}

pub fn read_text(text: &str, source: &Source) -> Result<Dataset, ErrorKind> {
    let Shape { rows, dim, body } =
        Shape::of(text).ok_or_else(|| ErrorKind::invalid("it has no rows of data"))?;
    if dim == 0 {
        return Err(ErrorKind::invalid(
            "it must start with two counts, or with a name and numbers between spaces",
        ));
    }
    let blocks = parallel::try_map(lines::blocks(text.as_bytes(), body), |block| {
        let mut vectors = Vectors::default();
        for (at, line) in filled_lines(text, block.clone()) {
            vectors
                .push(line, dim)
                .map_err(|cause| lines::place(text.as_bytes(), at).error(cause))?;
        }
        source.progress.advance(block.len() as u64)?;
        Ok::<_, ErrorKind>(vectors)
    })?;
    let count = blocks.iter().map(|block| block.names.len()).sum();
    points::check_row_count(count)?;
    if let Some(rows) = rows.filter(|&rows| rows != count) {
        return Err(ErrorKind::invalid(format!(
            "its first line declares {}, but it has {count}",
            counted(rows, "row")
        )));
    }
    let mut names = Vec::with_capacity(count);
    let mut values = Vec::with_capacity(count * dim);
    for block in blocks {
        names.extend(block.names);
        values.extend(block.values);
    }
    Ok(Dataset {
        features: Some(Matrix::new(values, dim).into()),
        names: Some(names.into()),
        ..Dataset::default()
    })
}

/// The lines that start within `range` and are not blank, with their offsets.
fn filled_lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let lines = lines::within(text.as_bytes(), range).filter(|(_, line)| !line.is_empty());
    lines.map(|(at, line)| (at, &text[at..].trim_ascii_start()[..line.len()]))
}

/// What the first line tells.
struct Shape {
    rows: Option<usize>,
    dim: usize,
    /// Where the vectors start.
    body: usize,
}

impl Shape {
    fn of(text: &str) -> Option<Self> {
        let (at, first) = filled_lines(text, 0..text.len()).next()?;
        let mut words = first.split_ascii_whitespace();
        if let (Some(Ok(rows)), Some(Ok(dim)), None) = (
            words.next().map(words::count),
            words.next().map(words::count),
            words.next(),
        ) {
            return Some(Self {
                rows: Some(rows),
                dim,
                body: lines::next(text.as_bytes(), at),
            });
        }
        Some(Self {
            rows: None,
            dim: first.split_ascii_whitespace().count() - 1,
            body: at,
        })
    }
}

#[derive(Default)]
struct Vectors {
    names: Vec<String>,
    values: Vec<f32>,
}

impl Vectors {
    /// Takes the numbers from the right, since a few of GloVe's names hold spaces.
    fn push(&mut self, line: &str, dim: usize) -> Result<(), String> {
        let miscounted = || {
            let found = line.split_ascii_whitespace().skip(1).count();
            format!(
                "this row has {} after its name, not {dim}",
                counted(found, "value")
            )
        };
        let mut name = line;
        let start = self.values.len();
        for _ in 0..dim {
            let (rest, word) = split_last_word(name).ok_or_else(miscounted)?;
            self.values.push(value(word)?);
            name = rest;
        }
        if name
            .split_ascii_whitespace()
            .skip(1)
            .any(|word| value(word).is_ok())
        {
            return Err(miscounted());
        }
        self.values[start..].reverse();
        self.names.push(decoded_name(name));
        Ok(())
    }
}

/// Other programs encode nothing, so a name that does not decode to text stays as it is.
fn decoded_name(name: &str) -> String {
    let decoded = escapes::from_word(name);
    if decoded.contains(char::REPLACEMENT_CHARACTER) {
        name.into()
    } else {
        decoded.into()
    }
}

#[inline]
fn split_last_word(line: &str) -> Option<(&str, &str)> {
    let blank = line.bytes().rposition(|byte| byte.is_ascii_whitespace())?;
    Some((line[..blank].trim_ascii_end(), &line[blank + 1..]))
}

#[inline]
fn value(word: &str) -> Result<f32, String> {
    if let Some(value) = fast_float2::parse::<f32, _>(word)
        .ok()
        .filter(|value| value.is_finite())
    {
        return Ok(value);
    }
    match words::number(word)? {
        number if number.is_finite() && (number as f32).is_infinite() => {
            Err(format!("{} is beyond 32 bits", quoted(word)))
        }
        number => Ok(number as f32),
    }
}
