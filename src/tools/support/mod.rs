//! What the tools' methods share.

pub(super) mod field;
pub(super) mod nearest;
pub(super) mod no_data;
pub(super) mod store;
pub(super) mod work;

pub use field::Field;

pub(super) use crate::compute::search::surface::patch;
