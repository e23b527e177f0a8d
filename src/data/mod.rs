//! The values that every other layer passes around. Nothing here knows of files, devices or
//! windows.

mod attribute;
mod colours;
mod comments;
mod crs;
mod dataset;
mod graph;
mod las_header;
mod matrix;
pub mod memory;
mod note;
mod panic;
pub mod parallel;
mod progress;
mod results;
mod sampling;
#[cfg(unix)]
#[doc(hidden)]
pub mod signals;
mod subset;
mod withheld;

pub(crate) use attribute::whole;
pub use attribute::{Attribute, Lists, Table, Values};
pub use colours::Colours;
pub use crs::Crs;
pub use dataset::{Dataset, Kind, Provenance};
pub use graph::{Edge, Graph, GraphError, Merges};
pub use las_header::{LasHeader, LasRecord};
pub use matrix::{Bounds, Float, Matrix, Rows};
pub use note::{Note, Remedy};
pub(crate) use panic::catch_panic;
pub use progress::{Cancelled, Progress};
pub use results::{Neighbours, Walks, Within};
pub(crate) use sampling::{robust_range, sample_rows, spread_rows};
pub use subset::{faces_of, subset};

/// Stands where a row, node or edge is missing. Files and Python show it as −1.
pub const NONE: u32 = u32::MAX;

/// The most rows in one dataset, so that an index fits a signed 32-bit integer.
pub const MAX_ROWS: usize = i32::MAX as usize;
