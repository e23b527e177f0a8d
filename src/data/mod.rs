//! The values that every other layer passes around. Nothing here knows of files, devices or
//! windows.

mod attribute;
#[doc(hidden)]
pub mod cache;
mod categories;
#[doc(hidden)]
mod chunked;
mod colours;
mod comments;
mod concatenate;
mod crs;
mod dataset;
mod expression;
mod file_names;
mod float;
mod graph;
mod las_header;
mod matrix;
#[doc(hidden)]
pub mod memory;
mod normals;
mod note;
mod panic;
#[doc(hidden)]
pub mod parallel;
mod progress;
mod radix;
mod results;
mod sampling;
#[doc(hidden)]
mod scratch;
#[cfg(unix)]
#[doc(hidden)]
pub mod signals;
mod storage;
mod subset;
mod text;
mod triangulate;
mod withheld;

pub use attribute::{Attribute, Lists, Table, Values};
pub use categories::{Categories, FILE};
pub use crs::Crs;
pub use dataset::{Dataset, Kind, Provenance};
pub use expression::{Expression, ExpressionError, RowTest};
pub use float::Float;
pub use graph::{Edge, Graph, GraphError, Merges};
pub use matrix::{Bounds, Matrix, Rows};
pub use note::{Note, Remedy};
pub use progress::{Cancelled, Progress};
pub(crate) use radix::radix_sort;
pub(crate) use results::without_padding;
pub use results::{Neighbours, Walks, Within};

// For Nearwalk's own layers, the Python package and the tests. These may change in any release.
#[doc(hidden)]
pub use attribute::whole;
#[doc(hidden)]
pub use chunked::{Chunked, Chunking, ReadError};
#[doc(hidden)]
pub use colours::Colours;
#[doc(hidden)]
pub use concatenate::{concatenate, concatenate_alike, concatenate_rows};
#[doc(hidden)]
pub use graph::{Degree, Repeats};
#[doc(hidden)]
pub use las_header::{LasHeader, LasRecord};
#[doc(hidden)]
pub use normals::normal_places;
#[doc(hidden)]
pub use panic::catch_panic;
#[doc(hidden)]
pub use sampling::{robust_range, sample_rows, spread_rows};
#[doc(hidden)]
pub use scratch::{Scratch, read_at};
#[doc(hidden)]
pub use subset::{face_lists, faces_of, subset};
#[doc(hidden)]
pub use text::holds_text;
#[doc(hidden)]
pub use triangulate::triangulate;

/// Stands where a row, node or edge is missing. Files and Python show it as −1.
pub const NONE: u32 = u32::MAX;

/// The most rows in one dataset, so that an index fits a signed 32-bit integer.
pub const MAX_ROWS: usize = i32::MAX as usize;
