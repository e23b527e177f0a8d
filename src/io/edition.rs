//! Which rules a file is read by.

use serde::{Deserialize, Serialize};

/// A scene leaves its rows in the files that they came from, and its results belong to those rows
/// as they were read then. So a reader that comes to read a file differently keeps the old reading
/// for the scenes that rest on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edition {
    /// The rules behind scenes of format version 1.
    First,
    #[default]
    Second,
}

impl Edition {
    /// Scenes of version 1 name no edition.
    pub(super) fn first() -> Self {
        Self::First
    }

    pub fn is_first(self) -> bool {
        self == Self::First
    }
}
