//! Exact neighbour search.
//!
//! Indices count rows from 0, and neighbours are ordered by distance and then by index. A row with
//! a non-finite coordinate keeps its index, has no neighbours and is nobody's neighbour. Search
//! runs in the precision of the data, or in 64 bits if either side has them, and at a scale where
//! nothing overflows or underflows. Both devices add a distance's terms in the same order, so they
//! return the same bits.
//!
//! Up to 8 dimensions under L2 and L1, a tree does the work (`tree`). Otherwise `method` chooses,
//! from the data, between a tree and comparing every pair (`brute_force`).

mod batches;
pub(super) mod brute_force;
mod caches;
pub(super) mod cloud;
mod components;
pub(super) mod gpu;
mod index;
mod link;
pub(super) mod lists;
pub(super) mod magnitudes;
pub(super) mod method;
mod metric;
mod neighbourhood;
mod quota;
#[doc(hidden)]
pub mod reduce;
pub(super) mod request;
pub(super) mod scale;
pub(super) mod small;
mod spacing;
#[doc(hidden)]
pub mod streamed;
#[doc(hidden)]
pub mod surface;
pub(super) mod survey;
pub(super) mod tree;

pub use batches::Batches;
pub use index::Index;
pub use link::Links;
pub use method::Method;
pub use metric::Metric;
pub(super) use metric::{FilterKind, Norm, Sum};
pub use neighbourhood::Neighbourhood;
pub use quota::Quota;
pub use request::{Queries, Search};
pub use spacing::typical_spacing;
#[doc(hidden)]
pub use spacing::{spacing_within, streamed_spacing};
pub(super) use tree::cuda::usual_programs;

pub use super::graph::Components;

use super::Result;
use super::cuda::{Limits, Variant};
use super::host::{all_memory, check_room};
use crate::data::Float;

/// The most dimensions in which a tree prunes well whatever the data.
const MAX_TREE_DIM: usize = 8;

/// Programs that between them take every branch of the preprocessor.
pub(super) fn variants(limits: Limits) -> impl Iterator<Item = Variant> {
    let linkers = [false, true].map(|is_f64| link::cuda::program(is_f64).into());
    tree::cuda::variants()
        .chain(brute_force::cuda::variants(limits))
        .chain(linkers)
        .chain([components::program().into()])
        .chain(tree::cuda::reduction_variants())
        .chain(small::variants())
}

/// The most neighbours that all of this machine's memory could hold.
fn most_neighbours<T: Float>() -> u64 {
    all_memory() / (size_of::<u32>() + size_of::<T>()) as u64
}

/// The count at which a query that keeps `cap` neighbours, and may have counted itself, can stop.
fn enough_to_count(cap: u32, counts_dropped: bool) -> u32 {
    if counts_dropped {
        u32::MAX
    } else {
        cap.saturating_add(1)
    }
}

/// Stops a count as soon as its result is plainly out of reach.
fn check_running_total<T: Float>(neighbours: u64) -> Result<()> {
    if neighbours > most_neighbours::<T>() {
        check_room_for::<T>(neighbours.into())
    } else {
        Ok(())
    }
}

/// Refuses a number of neighbours whose indices and distances would not fit in memory.
fn check_room_for<T: Float>(neighbours: u128) -> Result<()> {
    check_room(neighbours * (size_of::<u32>() + size_of::<T>()) as u128)
}
