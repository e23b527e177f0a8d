//! Places rows of any length in a plane or in space, so that they can be looked at.
//!
//! Both methods give three columns around the origin, with z = 0 in two dimensions, and NaN for a
//! row that is not finite. The result depends on the input and the seed, and not on the thread
//! count.

mod embedding;
mod memberships;
mod pca;

pub use embedding::Embedding;
pub use pca::pca;
