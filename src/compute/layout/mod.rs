//! Force-directed layout, after ForceAtlas2 (Jacomy, Venturini, Heymann and Bastian, 2014).
//!
//! Edges pull like springs, and nodes repel in proportion to their degrees, which sets communities
//! apart and leaves room around hubs. Gravity keeps disconnected parts in view.
//!
//! Every graph gets finite positions. Direction and self-loops are ignored, weights count relative
//! to one another, and an edge whose weight is not a positive number pulls weakly. The result
//! depends on the graph, the dimension and the seed, and not on the thread count. CUDA gives a
//! layout as good as the CPU's, but not the same one.

mod cpu;
mod cuda;
mod springs;
mod start;
mod tree;

use std::cell::RefCell;
use std::sync::Arc;

pub(super) use cuda::program;

use super::{Backend, Phase, Result, Run, Timings};
use crate::data::{Graph, Matrix};

type Vector = nalgebra::Vector3<f32>;

/// A layout in the making. Step it to show it moving, or run it to rest at once.
pub struct Layout {
    simulation: cpu::Simulation,
    /// Ahead of `simulation` in nothing but the nodes' speeds.
    on_gpu: Option<cuda::Simulation>,
    dim: usize,
    steps: u32,
    is_still: bool,
}

impl Layout {
    /// Every layout is at rest after this many steps.
    pub const MAX_STEPS: u32 = 400;

    /// Puts the nodes at their starting positions.
    ///
    /// # Panics
    /// If `dim` is neither 2 nor 3.
    pub fn new(graph: Arc<Graph>, dim: usize, seed: u64) -> Self {
        assert!(
            matches!(dim, 2 | 3),
            "a layout has 2 or 3 dimensions, not {dim}"
        );
        Self {
            simulation: cpu::Simulation::new(&graph, dim, seed),
            on_gpu: None,
            dim,
            steps: 0,
            is_still: graph.node_count() < 2,
        }
    }

    /// Moves every node once, unless the layout is at rest.
    pub fn step(&mut self, run: &Run) -> Result<Timings> {
        /// A move this small, as a share of the layout's radius, is below a pixel.
        const STILL: f32 = 2e-4;
        if self.is_at_rest() {
            return Ok(Timings::new(Backend::Cpu));
        }
        // The allowed move shrinks to nothing, so the last steps come to rest and do not just stop.
        let remaining = 1.0 - self.steps as f32 / Self::MAX_STEPS as f32;
        let limit = 0.2 * remaining.powi(3);
        let dim = self.dim;
        let earlier = self.on_gpu.take();
        let simulation = RefCell::new(&mut self.simulation);
        let nodes = simulation.borrow().positions.len();
        // The whole layout decides, but a step of a small graph is shorter than its launches.
        let core_seconds = if nodes < 1000 {
            0.0
        } else {
            3e-6 * nodes as f64 * f64::from(Self::MAX_STEPS)
        };
        let moved = run.dispatch(
            core_seconds,
            |timings| {
                Ok((
                    timings.measure(Phase::Query, || simulation.borrow_mut().step(limit)),
                    None,
                ))
            },
            |gpu, timings| {
                let on_gpu = earlier.map_or_else(
                    || cuda::Simulation::upload(gpu, &simulation.borrow(), dim, timings),
                    Ok,
                )?;
                let longest =
                    gpu.measure(timings, Phase::Query, || on_gpu.step(limit, &run.progress))?;
                simulation.borrow_mut().positions =
                    gpu.measure(timings, Phase::Download, || on_gpu.positions())?;
                Ok((longest, Some(on_gpu)))
            },
        )?;
        let (longest_move, on_gpu) = moved.value;
        self.is_still = longest_move < STILL;
        self.on_gpu = on_gpu;
        self.steps += 1;
        Ok(moved.timings)
    }

    /// Whether further steps would move nothing.
    pub fn is_at_rest(&self) -> bool {
        self.is_still || self.steps == Self::MAX_STEPS
    }

    /// Steps until the layout is at rest. After a cancellation it can go on from where it was.
    pub fn run_to_rest(&mut self, run: &Run) -> Result<Timings> {
        run.progress
            .begin("Laying out", (Self::MAX_STEPS - self.steps).into());
        let mut timings = Timings::new(Backend::Cpu);
        while !self.is_at_rest() {
            timings.add(&self.step(run)?);
            run.progress.advance(1)?;
        }
        Ok(timings)
    }

    /// Three 32-bit columns, around the origin. In two dimensions z is 0.
    pub fn positions(&self) -> Matrix {
        Matrix::new(
            self.simulation
                .positions
                .iter()
                .flatten()
                .copied()
                .collect(),
            3,
        )
    }
}
