//! Parts of the scene that users mark out: a clipping box, a slice, a section, selected points
//! and measurements.

mod outline;
mod runs;
mod section;
mod selection;
mod slice;
mod visibility;

use std::sync::Arc;

pub use outline::Outline;
pub use runs::RowRuns;
pub use section::{Profiles, SectionLine};
pub use slice::{Axis, Slice, round_below};

pub(crate) use selection::Gesture;
pub use selection::{Combine, RegionSelection};

use super::LayerId;
pub use crate::render::{Clip, Filter, RowSet, VisibilityFilter};

/// Undone and saved with the scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// It cuts every layer, as the slice does.
    pub clip: Option<Clip>,
    pub slice: Option<Slice>,
    pub selection: Option<RegionSelection>,
    pub rulers: Vec<Ruler>,
    pub section: Option<SectionLine>,
}

/// A measurement from one position to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ruler {
    pub from: [f64; 3],
    pub to: [f64; 3],
}

impl Region {
    /// What the box and the slice leave in sight, if there is either.
    pub fn shown(&self) -> Option<Clip> {
        self.clip
            .into_iter()
            .chain(self.slice.map(Slice::slab))
            .reduce(Clip::intersection)
    }

    pub fn selected_in(&self, layer: LayerId) -> Option<&Arc<RowSet>> {
        self.selection
            .as_ref()
            .filter(|selection| selection.layer == layer)?
            .rows()
    }
}

impl Ruler {
    pub fn offset(&self) -> [f64; 3] {
        std::array::from_fn(|axis| self.to[axis] - self.from[axis])
    }

    pub fn length(&self) -> f64 {
        self.offset().into_iter().fold(0.0, f64::hypot)
    }
}
