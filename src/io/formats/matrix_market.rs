//! Matrix Market, as an adjacency matrix: the entry in row i and column j is an edge from i to j.

use crate::data::{Dataset, Edge};
use crate::io::shared::graphs::{Builder, numbered};
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

#[derive(Default)]
struct Parser<'a> {
    graph: Builder<'a>,
    /// The banner says that the two triangles may differ. Without a banner, nothing declares a
    /// direction.
    general: bool,
    dense: bool,
    /// Only one triangle is stored.
    mirrored: bool,
    /// The other triangle has the opposite sign.
    skew: bool,
    /// Whether the stored triangle must be listed the other way too, since edges will have a
    /// direction.
    unfolds: bool,
    /// Rows, columns and entries.
    size: Option<[usize; 3]>,
    entries: usize,
    /// The row and column of a dense matrix's next entry.
    next: [usize; 2],
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let mut parser = Parser {
        general: source.options.edition.is_first(),
        ..Parser::default()
    };
    words::each_line(&text, 0..text.len(), source.progress, |line| {
        match parser.size {
            None if line.starts_with('%') => parser.banner(&line.to_ascii_lowercase()),
            None => parser.sizes(line, source),
            Some(_) if line.starts_with('%') => Ok(()),
            Some(size) => parser.entry(line, size),
        }
    })?;
    match parser.size {
        Some([.., declared]) if parser.entries < declared => Err(ErrorKind::invalid(format!(
            "the file ends after {} of {declared} entries",
            parser.entries
        ))),
        _ => parser.graph.finish(source),
    }
}

impl Parser<'_> {
    fn banner(&mut self, line: &str) -> Result<(), String> {
        if line
            .trim_start_matches(['%', ' '])
            .starts_with("matrixmarket")
        {
            if line.contains("complex") {
                return Err("complex numbers cannot be the weights of edges".to_owned());
            }
            self.dense = line.contains("array");
            self.mirrored = line.contains("symmetric") || line.contains("hermitian");
            self.skew = line.contains("skew");
            self.general = !self.mirrored;
        }
        Ok(())
    }

    fn sizes(&mut self, line: &str, source: &Source) -> Result<(), String> {
        let sizes = line
            .split_ascii_whitespace()
            .map(words::count)
            .collect::<Result<Vec<_>, _>>()?;
        let (&[rows, columns], false) = (
            &sizes[..sizes.len().min(2)],
            sizes.len() + usize::from(self.dense) != 3,
        ) else {
            return Err("the counts of rows, columns and entries belong here".to_owned());
        };
        if rows == columns {
            self.graph.number_nodes("", rows, source)?;
        } else if self.mirrored {
            return Err("a symmetric matrix must be square".to_owned());
        } else {
            self.graph.number_nodes("row", rows, source)?;
            self.graph.number_nodes("column", columns, source)?;
            source
                .progress
                .note("The matrix is not square, so its rows and its columns are separate nodes.");
        }
        let stored = if self.mirrored {
            rows * (rows + 1) / 2 - rows * usize::from(self.skew)
        } else {
            rows * columns
        };
        self.size = Some([rows, columns, sizes.get(2).copied().unwrap_or(stored)]);
        self.next = [usize::from(self.skew), 0];
        let is_forced = source.options.directed == Some(true) && !source.options.edition.is_first();
        self.unfolds = self.skew || (self.mirrored && is_forced);
        Ok(())
    }

    fn entry(&mut self, line: &str, [rows, columns, declared]: [usize; 3]) -> Result<(), String> {
        if self.entries == declared {
            return Err(format!(
                "there are more entries than the {declared} declared"
            ));
        }
        self.entries += 1;
        let mut words = line.split_ascii_whitespace();
        let [row, column] = if self.dense {
            let [row, column] = self.next;
            let top = if self.mirrored {
                column + 1 + usize::from(self.skew)
            } else {
                0
            };
            self.next = if row + 1 < rows {
                [row + 1, column]
            } else {
                [top, column + 1]
            };
            [row as u32, column as u32]
        } else {
            let mut index = |count| {
                numbered(
                    words.next().ok_or("an entry needs a row and a column")?,
                    count,
                )
            };
            [index(rows)?, index(columns)?]
        };
        let weight = words.next().map(words::number).transpose()?;
        if words.next().is_some() {
            return Err("this entry has more than one value".to_owned());
        }
        if self.dense && weight == Some(0.0) {
            return Ok(());
        }
        let mut add = |source, target, sign: f64| {
            let directed = rows == columns && (self.skew || self.general);
            let edge = self
                .graph
                .edges
                .push(Edge::new(source, target), directed.then_some(true));
            weight.inspect(|weight| self.graph.edges.weigh(edge, sign * weight));
        };
        add(
            row,
            if rows == columns {
                column
            } else {
                rows as u32 + column
            },
            1.0,
        );
        if self.unfolds && row != column {
            add(column, row, if self.skew { -1.0 } else { 1.0 });
        }
        Ok(())
    }
}
