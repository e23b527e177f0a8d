//! The chosen row and its neighbours.

use super::LayerId;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub layer: LayerId,
    pub row: u32,
    /// Rows of the same layer and their distances, nearest first. Empty until a search has answered.
    /// For a graph's node they are the ends of its edges and their weights, heaviest first.
    pub neighbours: Vec<(u32, f64)>,
}

impl Selection {
    pub fn new(layer: LayerId, row: u32) -> Self {
        Self { layer, row, neighbours: Vec::new() }
    }
}
