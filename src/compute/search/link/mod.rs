//! Neighbour graphs: which points are joined, and how lists of neighbours become edges.

pub mod cpu;
pub mod cuda;

/// Which points a graph joins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Links {
    /// Either has the other among its k nearest.
    Nearest(usize),
    /// Each has the other among its k nearest.
    Mutual(usize),
    /// They are closer than `radius`, and with a `cap`, either has the other among that many
    /// nearest.
    Within { radius: f64, cap: Option<usize> },
}
