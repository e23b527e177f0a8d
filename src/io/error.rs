//! What went wrong with a file, and where.

use std::path::{Path, PathBuf};

use crate::data::{Cancelled, GraphError};

/// What went wrong, and the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub kind: ErrorKind,
}

impl Error {
    pub fn is_cancelled(&self) -> bool {
        matches!(self.kind, ErrorKind::Cancelled(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    System(#[from] std::io::Error),
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// The file as a whole is not what it must be.
    #[error("{0}")]
    Invalid(String),
    #[error("{place}: {cause}")]
    InvalidAt { place: Place, cause: String },
    /// A table can be read in more than one way.
    #[error("{cause}. {setting}")]
    Ambiguous { cause: String, setting: Setting },
}

/// The option that settles a doubt about a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Setting {
    #[error("Say what it holds with --as cloud, --as graph or --as features")]
    Kind,
    #[error("Name the decimal mark with --decimal point or --decimal comma")]
    Decimal,
    #[error(
        "Give each column's role with --columns, as in --columns attribute,x,y,z, or check --separator"
    )]
    Columns,
    #[error(
        "Give the role of every float of a point with --columns, as in --columns x,y,z,red,green,blue"
    )]
    Floats,
    #[error("Say which with --header or --no-header")]
    Header,
    #[error(
        "Read it as one with --format adjacency-matrix, or as a list of edges with --columns source,target,weight"
    )]
    Matrix,
    #[error(
        "If the first two fields are always an edge's ends, say so with --columns source,target"
    )]
    Ends,
    #[error(
        "Name the column with --key COLUMN, or take the rows in the order of the nodes with --key none"
    )]
    Key,
    #[error("Name its format with --format")]
    Format,
    #[error("Name its encoding with --encoding, as in --encoding windows-1252")]
    Encoding,
}

impl Setting {
    pub(super) fn doubt(self, cause: impl Into<String>) -> ErrorKind {
        ErrorKind::Ambiguous {
            cause: cause.into(),
            setting: self,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Place {
    /// Counted from 1, as editors do.
    #[error("line {0}")]
    Line(usize),
    #[error("byte {0}")]
    Byte(usize),
    /// Counted from 0, as indices are.
    #[error("{table} {row}")]
    Row { table: String, row: usize },
}

impl ErrorKind {
    pub(super) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }

    pub(super) fn in_file(self, path: &Path) -> Error {
        Error {
            path: path.to_owned(),
            kind: self,
        }
    }
}

impl Place {
    pub(super) fn error(self, cause: impl Into<String>) -> ErrorKind {
        ErrorKind::InvalidAt {
            place: self,
            cause: cause.into(),
        }
    }
}

/// Quotes a piece of a file for a message: short, and with nothing that a terminal would obey.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text
        .chars()
        .take(LONGEST)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    format!(
        "\"{shown}{}\"",
        if text.chars().nth(LONGEST).is_some() {
            "…"
        } else {
            ""
        }
    )
}

/// "1 row" or "2 rows".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
