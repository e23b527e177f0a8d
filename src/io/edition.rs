//! Which rules a file is read by.

/// A scene stores its results, but reads its rows again from their files. So when a reader's result
/// changes, scenes saved before the change must still get the old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Edition {
    /// The rules behind scenes of format version 1.
    First,
    /// Tables kept the apostrophes before formulas, and repeated edges left only their sum.
    Second,
    #[default]
    Third,
}

impl Edition {
    pub fn is_first(self) -> bool {
        self == Self::First
    }
}
