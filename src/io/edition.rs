//! Which rules a file is read by.

/// A scene stores its results, but reads its rows again from their files. So when a reader's result
/// changes, scenes saved before the change must still get the old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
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
