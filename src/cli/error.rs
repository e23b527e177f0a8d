//! Why a command stopped.

use std::path::{Path, PathBuf};

use super::wording;
use crate::data::memory;
use crate::{compute, geo, io, tools};

pub type Result<T> = std::result::Result<T, Error>;

/// The exit code that shells give a program ended by Ctrl+C.
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{0} of the results were wrong")]
    WrongResults(usize),
    /// A sound file that does not suit the command.
    #[error("{}: {cause}", path.display())]
    Unsuitable { path: PathBuf, cause: String },
    #[error("{}", .0.message(wording::advice))]
    Io(#[from] io::Error),
    #[error(transparent)]
    Compute(compute::Error),
    #[error(transparent)]
    Memory(memory::Shortage),
    #[cfg(feature = "window")]
    #[error(transparent)]
    Window(#[from] crate::app::Error),
    #[cfg(feature = "window")]
    #[error(transparent)]
    Render(#[from] crate::render::Error),
    #[error("{0}")]
    Start(#[from] memory::StartError),
    #[error("standard output: {0}")]
    Print(std::io::Error),
}

impl From<compute::Error> for Error {
    fn from(error: compute::Error) -> Self {
        match error {
            // A shortage also names the limit.
            compute::Error::TooLarge { needed, free } => {
                Self::Memory(memory::Shortage { needed, free })
            }
            error => Self::Compute(error),
        }
    }
}

impl Error {
    pub fn unsuitable(path: &Path, cause: impl Into<String>) -> Self {
        Self::Unsuitable {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }

    /// A tool's error, with the file that it concerns.
    pub fn of_tool(error: tools::Error, path: &Path) -> Self {
        match error {
            tools::Error::Compute(error) => error.into(),
            tools::Error::Params(cause) => Self::Usage(cause),
            error => Self::unsuitable(path, error.to_string()),
        }
    }

    /// Why a file's cloud cannot be converted, and what can be done.
    pub fn of_system(error: &geo::Error, path: &Path) -> Self {
        let advice = match error {
            geo::Error::Undeclared => "Name it with --crs",
            _ => "If a file names the wrong system, give the right one with --crs",
        };
        Self::unsuitable(path, format!("{error}. {advice}"))
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) | Self::Compute(compute::Error::Parameter { .. }) => 2,
            Self::Compute(compute::Error::Cancelled(_)) => INTERRUPTED,
            Self::Io(error) if error.is_cancelled() => INTERRUPTED,
            _ => 1,
        }
    }
}
