//! Places rows of any length in a plane or in space, so that they can be looked at.
//!
//! Both methods give three columns around the origin, with z = 0 in two dimensions, and NaN for a
//! row that is not finite. The result depends on the input and the settings, and not on the device
//! or the thread count.

mod pca;
mod umap;

pub use pca::pca;
pub(super) use umap::programs;
pub use umap::{Umap, UmapSettings};
