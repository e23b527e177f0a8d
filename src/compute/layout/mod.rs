//! Force-directed layout, after ForceAtlas2 (Jacomy, Venturini, Heymann and Bastian, 2014).
//!
//! Edges pull like springs, and nodes repel in proportion to their degrees, which sets communities apart and
//! leaves room around hubs. Gravity keeps disconnected parts in view.
//!
//! Every graph gets finite positions. Direction and self-loops are ignored, weights count relative to one another,
//! and an edge whose weight is not a positive number pulls weakly. The result depends on the graph, the dimension
//! and the seed, and not on the thread count.

mod cpu;
mod springs;
mod start;
mod tree;

use std::sync::Arc;

use crate::data::{Cancelled, Graph, Matrix, Progress};

type Vector = nalgebra::Vector3<f32>;

/// A layout in the making. Step it to show it moving, or settle it at once.
pub struct Layout {
    simulation: cpu::Simulation,
    steps: u32,
    at_rest: bool,
}

impl Layout {
    /// Every layout is settled after this many steps.
    pub const MAX_STEPS: u32 = 400;

    /// Puts the nodes at their starting positions.
    ///
    /// # Panics
    /// If `dim` is neither 2 nor 3.
    pub fn new(graph: Arc<Graph>, dim: usize, seed: u64) -> Self {
        assert!(matches!(dim, 2 | 3), "a layout has 2 or 3 dimensions, not {dim}");
        Self { simulation: cpu::Simulation::new(&graph, dim, seed), steps: 0, at_rest: graph.node_count() < 2 }
    }

    /// Moves every node once, unless the layout is settled.
    pub fn step(&mut self) {
        /// A move this small, as a share of the layout's radius, is below a pixel.
        const STILL: f32 = 2e-4;
        if self.is_settled() {
            return;
        }
        // The allowed move shrinks to nothing, so the last steps come to rest and do not just stop.
        let remaining = 1.0 - self.steps as f32 / Self::MAX_STEPS as f32;
        self.at_rest = self.simulation.step(0.2 * remaining.powi(3)) < STILL;
        self.steps += 1;
    }

    pub fn is_settled(&self) -> bool {
        self.at_rest || self.steps == Self::MAX_STEPS
    }

    /// Steps until the layout is settled. After a cancellation it can go on from where it was.
    pub fn settle(&mut self, progress: &Progress) -> Result<(), Cancelled> {
        progress.begin("Laying out", (Self::MAX_STEPS - self.steps).into());
        while !self.is_settled() {
            self.step();
            progress.advance(1)?;
        }
        Ok(())
    }

    /// Three 32-bit columns, around the origin. In two dimensions z is 0.
    pub fn positions(&self) -> Matrix {
        Matrix::new(self.simulation.positions().iter().flatten().copied().collect(), 3)
    }
}
