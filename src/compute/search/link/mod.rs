//! Neighbour graphs: which points are joined, and how lists of neighbours become edges.

pub mod cpu;
pub mod cuda;

use super::Components;
use crate::data::Graph;

/// Which points a graph joins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Links {
    /// Either has the other among its k nearest.
    Nearest(usize),
    /// Each has the other among its k nearest.
    Mutual(usize),
    /// They are within a distance.
    Within {
        /// They are closer than this.
        radius: f64,
        /// And either has the other among this many nearest.
        cap: Option<usize>,
    },
}

/// What is made of the lists.
#[derive(Clone, Copy)]
pub struct Linking {
    /// Whether an edge needs both of its ends to list it.
    pub mutual: bool,
    pub with_components: bool,
}

/// A graph, and its components if they were asked for.
pub type Linked = (Graph, Option<Components>);
