//! What the readers of GraphML, GML and the like share. Each tells one [`Builder`] of the nodes and
//! edges that it meets.

mod builder;
mod ids;
pub mod xml;

pub use builder::{Builder, numbered};

/// Real files nest less than ten deep.
const MAX_DEPTH: usize = 256;

pub fn check_depth(depth: usize) -> Result<(), String> {
    if depth < MAX_DEPTH {
        Ok(())
    } else {
        Err(format!(
            "this is nested deeper than the limit of {MAX_DEPTH}"
        ))
    }
}
