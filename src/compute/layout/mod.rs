//! Multilevel force-directed layout, with forces after ForceAtlas2 (Jacomy, Venturini, Heymann and
//! Bastian, 2014).
//!
//! Edges pull like springs, and nodes repel in proportion to their degrees, which sets communities
//! apart and leaves room around hubs. Gravity keeps disconnected parts in view.
//!
//! Every graph gets finite positions. Direction and self-loops are ignored, weights count relative
//! to one another, and an edge whose weight is not a positive number pulls weakly. The result
//! depends on the graph, the dimension, the settings and the pins, and not on the thread count. CUDA gives a
//! layout as good as the CPU's, but not the same one.

mod cpu;
mod cuda;
mod forces;
mod levels;
mod settings;
mod springs;
mod stage;
mod start;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use cuda::program;
use forces::Model;
use levels::Level;
pub use settings::LayoutSettings;
use stage::Stage;

use super::{Backend, Phase, Result, Run, Timings};
use crate::data::{Graph, Matrix, parallel};

type Vector = nalgebra::Vector3<f32>;

/// A level up to this size takes less time for a step than a GPU's launches do.
const SMALL_LEVEL: usize = 1000;
/// In the result's units, the layout's radius over the root of its number of nodes.
const ROOM: f32 = 10.0;

/// A layout in the making. Step it to show it moving, or run it to rest at once.
pub struct Layout {
    graph: Arc<Graph>,
    model: Model,
    pins: BTreeMap<u32, [f64; 3]>,
    /// Those that are finer than the stage's, with the graph itself first.
    levels: Vec<Arc<Level>>,
    /// Absent until the first step.
    stage: Option<Stage>,
    steps: u32,
    /// Of all the steps, in the units of the progress bar.
    work: u64,
}

impl Layout {
    /// Every layout is at rest after this many steps. Most take a few hundred.
    pub const MAX_STEPS: u32 = u32::BITS * stage::MOST_STEPS;

    /// This does no work. The first step gives the nodes their starting positions.
    ///
    /// # Panics
    /// If `dim` is neither 2 nor 3.
    pub fn new(graph: Arc<Graph>, dim: usize, seed: u64) -> Self {
        Self::with_settings(
            graph,
            dim,
            LayoutSettings {
                seed,
                ..LayoutSettings::default()
            },
        )
    }

    /// As [`Self::new`], with every setting.
    pub fn with_settings(graph: Arc<Graph>, dim: usize, settings: LayoutSettings) -> Self {
        assert!(
            matches!(dim, 2 | 3),
            "a layout has 2 or 3 dimensions, not {dim}"
        );
        Self {
            graph,
            model: Model {
                dim,
                tangle: 0.0,
                settings: settings.clamped(),
            },
            pins: BTreeMap::new(),
            levels: Vec::new(),
            stage: None,
            steps: 0,
            work: 0,
        }
    }

    /// Holds some nodes at these positions, in the units of [`Self::positions`], while the others
    /// settle round them. A pin that names no node or is not finite is ignored.
    pub fn pinning(mut self, pins: impl IntoIterator<Item = (u32, [f64; 3])>) -> Self {
        let count = self.graph.node_count();
        let is_sound = |&(node, position): &(u32, [f64; 3])| {
            (node as usize) < count && position.iter().all(|&value| (value as f32).is_finite())
        };
        self.pins = pins.into_iter().filter(is_sound).collect();
        self
    }

    /// Moves every node once, unless the layout is at rest.
    pub fn step(&mut self, run: &Run) -> Result<Timings> {
        self.step_while(run, &|_| false)
    }

    /// Steps until the layout is at rest. After a cancellation it can go on.
    pub fn run_to_rest(&mut self, run: &Run) -> Result<Timings> {
        self.step_while(run, &|_| true)
    }

    /// Takes a step, and more while `goes_on` allows. That is told how many there have been in all.
    /// Positions leave the GPU only at the end, so this is quicker than single steps.
    pub fn step_while(&mut self, run: &Run, goes_on: &dyn Fn(u32) -> bool) -> Result<Timings> {
        let mut timings = Timings::new(Backend::Cpu);
        if self.stage.is_none() && !self.is_at_rest() {
            timings.measure(Phase::Build, || self.start(run))?;
        }
        run.progress.begin("Laying out", self.work);
        run.progress.advance(self.work - self.work_left())?;
        // The whole layout decides the device.
        let core_seconds = 1e-4 * self.graph.node_count() as f64;
        while let Some(stage) = self.stage.as_mut().filter(|stage| !stage.is_at_rest()) {
            let before = self.steps;
            let moved = stage.step_while(run, core_seconds, &|steps| goes_on(before + steps))?;
            timings.add(&moved.timings);
            self.steps += moved.value;
            if stage.is_at_rest() && !self.levels.is_empty() {
                let coarser = std::mem::take(&mut stage.positions);
                timings.measure(Phase::Build, || self.refine(&coarser));
            }
            if !goes_on(self.steps) {
                break;
            }
        }
        Ok(timings)
    }

    /// Coarsens the graph, and lays out the levels that are too small to watch.
    fn start(&mut self, run: &Run) -> Result<()> {
        run.progress.begin("Coarsening the graph", 0);
        let Model { dim, settings, .. } = self.model;
        let drops_weights = !settings.uses_weights && self.graph.weights().is_some();
        let unweighted = drops_weights.then(|| self.graph.without_weights());
        let graph = unweighted.as_ref().unwrap_or(&self.graph);
        let mut levels = levels::coarsen(graph, settings.seed, &run.progress)?;
        self.model.tangle = settings
            .lin_log
            .map_or_else(|| forces::tangle(&levels, dim), f32::from);
        let coarser = start::positions(&mut levels, self.model, &run.progress)?;
        self.levels = levels;
        self.refine(&coarser);
        self.work = self.work_left();
        Ok(())
    }

    /// Moves on to the next finer level.
    fn refine(&mut self, coarser: &[Vector]) {
        self.stage = self.levels.pop().map(|level| {
            let start = level.start(coarser, self.model.dim, 0);
            Stage::new(level, start, self.model)
        });
        // A coarser level has no place for one node.
        let scale = self.scale();
        if let Some(stage) = self.stage.as_mut().filter(|_| self.levels.is_empty()) {
            stage.held = self.pins.keys().copied().collect();
            for (&node, pin) in &self.pins {
                let depth = if self.model.dim == 3 { pin[2] } else { 0.0 };
                stage.positions[node as usize] =
                    Vector::new(pin[0] as f32, pin[1] as f32, depth as f32) / scale;
            }
        }
    }

    /// From the units of the forces to those of the result.
    fn scale(&self) -> f32 {
        ROOM * (self.graph.node_count() as f32).sqrt()
    }

    fn work_left(&self) -> u64 {
        let later = self
            .levels
            .iter()
            .map(|level| Stage::work_of(level))
            .sum::<u64>();
        later + self.stage.as_ref().map_or(0, Stage::work_left)
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Whether further steps would move nothing.
    pub fn is_at_rest(&self) -> bool {
        self.graph.node_count() < 2 || self.stage.as_ref().is_some_and(Stage::is_at_rest)
    }

    /// Three 32-bit columns, around the origin. In two dimensions z is 0.
    pub fn positions(&self) -> Matrix {
        let count = self.graph.node_count();
        let Some(stage) = &self.stage else {
            return Matrix::new(vec![0.0_f32; 3 * count], 3);
        };
        // While a coarse level moves, the nodes are shown where they would start from it.
        let finer = self.levels.iter().rev();
        let positions = finer.fold(stage.positions.clone(), |coarser, level| {
            level.start(&coarser, self.model.dim, 0)
        });
        let scale = self.scale();
        let value = |place: usize| positions[place / 3][place % 3] * scale;
        Matrix::new(parallel::collect(3 * count, value), 3)
    }
}
