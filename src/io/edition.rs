//! Which rules a file is read by.

/// A scene leaves its rows in the files that they came from, and its results belong to those rows
/// as they were read then. So a reader that comes to read a file differently keeps the old reading
/// for the scenes that rest on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edition {
    /// The rules behind scenes of format version 1.
    First,
    #[default]
    Second,
}

impl Edition {
    pub fn is_first(self) -> bool {
        self == Self::First
    }
}
