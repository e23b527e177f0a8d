//! From a layer's values to its colours and its legend.

pub mod buffer;
pub mod histogram;
pub mod mapping;
pub mod palette;
