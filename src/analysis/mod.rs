//! Tools made of operators. They turn results into the figures that people read, and know nothing of the window.
//!
//! The scan tools search through an [`Index`](crate::compute::search::Index), on either device, a slice of the queries
//! at a time. What follows a search runs on the CPU in a fixed order, so both devices give the same bits.

mod align;
pub mod audit;
mod cluster;
mod compare;
mod error;
mod field;
mod fork;
mod heat;
mod normals;
mod orient;
mod outliers;
mod patch;
mod profile;
mod voxel;
mod work;

pub use align::{Alignment, Motion, align, moved};
pub use cluster::{CLUSTER, Clusters, Tally, clusters};
pub use compare::{Comparison, Gaps, REFERENCE_DISTANCE, Sign, compare, share_within};
pub use error::{Error, Result};
pub use field::Field;
pub use fork::{Branch, Fork, Share};
pub use heat::{edge_heat, gains, log_visits, log_visits_range};
pub use normals::{CURVATURE, DENSITY, NORMAL_NAMES, Normals, Surface, surface};
pub use outliers::{OUTLIER, SPACING, Spacing, Spread, spacing};
pub use profile::Profile;
pub use voxel::voxel_sample;
