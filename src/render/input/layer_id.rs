//! The identity of a layer.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names a layer for as long as the program runs, whatever is added or removed around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LayerId(u64);

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

impl LayerId {
    pub(crate) fn fresh() -> Self {
        Self(NEXT_ID.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn number(self) -> u64 {
        self.0
    }

    /// For a scene file, which must [`reserve`](Self::reserve) its numbers.
    pub(crate) fn from_number(number: u64) -> Self {
        Self(number)
    }

    /// Keeps later layers from getting this number or a lower one, unless that would leave too few.
    pub(crate) fn reserve(self) -> bool {
        u32::try_from(self.0)
            .map(|_| NEXT_ID.fetch_max(self.0 + 1, Ordering::Relaxed))
            .is_ok()
    }
}
