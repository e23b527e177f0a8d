//! What a graph's structure says of its nodes: components, communities, centralities and shortest
//! paths.
//!
//! All run on the CPU, and give the same bits for any number of threads. Those that can use weights
//! do so if the graph has any, so pass [`Graph::without_weights`](crate::data::Graph::without_weights)
//! to have every edge count alike.

mod betweenness;
mod clustering;
mod components;
mod cores;
mod degrees;
mod disjoint_sets;
mod leiden;
mod pagerank;
mod path;
mod tasks;
mod weights;

pub use betweenness::{Sources, betweenness};
pub use clustering::clustering;
pub use components::{Components, components, group_sizes, strong_components};
pub use cores::core_numbers;
pub use degrees::{Degrees, degrees};
#[doc(hidden)]
pub use disjoint_sets::DisjointSets;
pub use leiden::{Communities, communities, leiden};
pub use pagerank::pagerank;
pub use path::{Path, shortest_path};
#[doc(hidden)]
pub use weights::find_arc;
