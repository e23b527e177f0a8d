//! Exact neighbour search.
//!
//! Indices count rows from 0, and neighbours are ordered by distance and then by index. A row with a non-finite
//! coordinate keeps its index, has no neighbours and is nobody's neighbour. Search runs in the precision of the
//! data, or in 64 bits if either side has them. Both devices add a distance's terms in the same order, so they
//! return the same bits.

mod batches;
mod cpu;
mod cuda;
mod graph;
mod index;
mod request;

pub use batches::Batches;
pub(super) use cuda::{sample_programs, usual_programs};
pub use graph::Links;
pub use index::Index;
pub use request::{Metric, Queries, Search};

use super::Result;
use super::host::check_room;
use crate::data::Float;

/// The most dimensions in which a tree prunes well.
pub const MAX_TREE_DIM: usize = 8;

/// Refuses a number of neighbours whose indices and distances would not fit in memory.
fn check_room_for<T: Float>(neighbours: u128) -> Result<()> {
    check_room(neighbours * (size_of::<u32>() + size_of::<T>()) as u128)
}
