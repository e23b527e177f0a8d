//! What went wrong with a file, and where.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::data::{Cancelled, GraphError, Remedy};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct Error {
    /// The file that it concerns.
    pub path: PathBuf,
    /// What went wrong.
    pub kind: ErrorKind,
}

impl Error {
    /// Whether the work only stopped because it was asked to.
    pub fn is_cancelled(&self) -> bool {
        matches!(self.kind, ErrorKind::Cancelled(_))
    }

    /// The message as it displays, but with any remedy as `advice` words it.
    pub fn message<A: Display>(&self, advice: impl FnOnce(Remedy) -> A) -> String {
        match &self.kind {
            ErrorKind::Ambiguous { cause, remedy } | ErrorKind::Inexact { cause, remedy } => {
                format!("{}: {cause}. {}", self.path.display(), advice(*remedy))
            }
            _ => self.to_string(),
        }
    }
}

/// What went wrong with a file.
#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    /// The work was asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The operating system refused.
    #[error(transparent)]
    System(#[from] std::io::Error),
    /// The edges make no graph.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// The file as a whole is not what it must be.
    #[error("{0}")]
    Invalid(String),
    /// One place in the file is not what it must be.
    #[error("{place}: {cause}")]
    InvalidAt {
        /// Where it is.
        place: Place,
        /// What is wrong there.
        cause: String,
    },
    /// The file can be read in more than one way.
    #[error("{cause}. {remedy}")]
    Ambiguous {
        /// What is in doubt.
        cause: String,
        /// What settles it.
        remedy: Remedy,
    },
    /// Reading or writing would round the numbers.
    #[error("{cause}. {remedy}")]
    Inexact {
        /// Which numbers, and by how much.
        cause: String,
        /// What keeps them exact.
        remedy: Remedy,
    },
}

impl ErrorKind {
    pub(super) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }

    pub(super) fn ambiguous(remedy: Remedy, cause: impl Into<String>) -> Self {
        Self::Ambiguous {
            cause: cause.into(),
            remedy,
        }
    }

    pub(super) fn in_file(self, path: &Path) -> Error {
        Error {
            path: path.to_owned(),
            kind: self,
        }
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Place {
    /// A line, counted from 1 as editors do.
    #[error("line {0}")]
    Line(usize),
    /// An offset from the file's start.
    #[error("byte {0}")]
    Byte(usize),
    /// A row of a binary table.
    #[error("{table} {row}")]
    Row {
        /// What the table calls a row, such as `vertex`.
        table: String,
        /// Counted from 0, as indices are.
        row: usize,
    },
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
