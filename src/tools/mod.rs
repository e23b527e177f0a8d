//! Tools: whole jobs made of operators. Each is described once, for all of the front ends, and knows
//! nothing of them.
//!
//! They search through an [`Index`](crate::compute::search::Index), and reduce each point's
//! neighbours where those are found. Both devices do the same arithmetic, and give the same bits.

#[doc(hidden)]
mod contract;
mod error;
mod support;

pub mod align;
pub mod audit;
pub mod cluster;
pub mod compare;
pub mod crop;
#[doc(hidden)]
pub mod graph;
pub mod normals;
pub mod outliers;
pub mod project;
pub mod section;
pub mod volume;
pub mod voxel;

#[doc(hidden)]
pub use contract::*;
pub use error::{Error, Result};
pub use support::Field;

/// Every tool, in the order in which the window and the help list them.
#[doc(hidden)]
pub static ALL: &[&Tool] = &[
    &outliers::TOOL,
    &normals::TOOL,
    &cluster::TOOL,
    &voxel::TOOL,
    &crop::TOOL,
    &align::TOOL,
    &compare::TOOL,
    &volume::TOOL,
    &audit::TOOL,
    &graph::communities::TOOL,
    &graph::centrality::TOOL,
    &graph::components::TOOL,
    &graph::path::TOOL,
    &project::TOOL,
];

/// The tool whose command has this name.
#[doc(hidden)]
pub fn named(name: &str) -> Option<&'static Tool> {
    ALL.iter().copied().find(|tool| tool.name == name)
}
