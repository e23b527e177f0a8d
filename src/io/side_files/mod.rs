//! Small files that go with a dataset: a number for each row, a list of nodes, or edges to audit.

mod column;
mod edge_index;
mod nodes;

pub use column::{attribute_integers, read_integers, read_numbers};
pub use edge_index::{may_hold_edge_index, read_edge_index};
pub use nodes::{node_finder, read_nodes};
