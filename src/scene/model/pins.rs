//! Nodes that stay where the user put them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Layer, Positions};
use crate::data::{Matrix, parallel};

/// Positions by row.
pub type Pins = Arc<BTreeMap<u32, [f64; 3]>>;

impl Layer {
    /// Whether its nodes may be dragged. Where values place them, a drag would falsify those.
    pub fn can_pin(&self) -> bool {
        self.is_graph() && self.placement.projection.is_none() && self.placement.plot.is_none()
    }

    /// The pins that hold now.
    pub fn pins(&self) -> impl Iterator<Item = (u32, [f64; 3])> {
        let pins = self.can_pin().then_some(&*self.placement.pins);
        pins.into_iter()
            .flatten()
            .map(|(&row, &position)| (row, position))
    }

    /// Whether its nodes have left the file's positions with no layout.
    pub fn is_rearranged(&self) -> bool {
        let both = self.positions().zip(self.framed.as_ref());
        self.can_pin()
            && self.placement.layout_dim.is_none()
            && both.is_some_and(|(shown, own)| !Arc::ptr_eq(shown, own))
    }

    /// Shows some rows at other positions.
    pub(crate) fn move_rows(&mut self, moves: &[(u32, [f64; 3])]) {
        let Some(shown) = self.positions().filter(|_| !moves.is_empty()) else {
            return;
        };
        let mut points = parallel::collect(shown.len(), |row| shown.position(row));
        for &(row, position) in moves {
            points[row as usize] = position;
        }
        let moved = Positions::new(Matrix::new(points.into_flattened(), 3).into());
        self.placement.positions = Some(moved.moving(self.placement.is_moving()));
    }

    /// Takes over the positions of a later or earlier state of the same layout, but for the nodes
    /// that were dragged in between.
    pub(crate) fn follow_positions_of(&mut self, other: &Self) {
        let (own, others) = (&self.placement.pins, &other.placement.pins);
        // Only a layout moves nodes without pins.
        if own != others && (self.placement.layout_dim.is_none() || !self.can_pin()) {
            return;
        }
        let rows = own.keys().chain(others.keys());
        let dragged = rows.filter(|row| own.get(row) != others.get(row));
        let back = Vec::from_iter(dragged.filter_map(|&row| Some((row, self.position(row)?))));
        self.placement
            .positions
            .clone_from(&other.placement.positions);
        self.move_rows(&back);
    }
}
