//! What the tools' methods share.

pub(super) mod field;
pub(super) mod patch;
pub(super) mod work;

pub use field::Field;
