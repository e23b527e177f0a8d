//! node2vec embeddings: skip-gram with negative sampling, on walks that are drawn slice by slice.
//!
//! Each node has a vector and a context vector. Training raises the product of a node's vector with
//! the contexts near it in a walk, and lowers it with contexts drawn at random. A step takes four
//! consecutive nodes of a walk, which share one reach and one draw of negatives, so that it is a
//! small dense product. Many walks train at once without locks (Hogwild), so unlike the other
//! operators this one does not give the same bits twice.

mod cpu;
mod cuda;
mod lanes;
mod tables;

use std::ops::Range;

pub(super) use cuda::sample_programs;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use tables::Tables;

use super::host::check_room;
use super::walk::{Plan, Walker};
use super::{Error, Result, Run, Timed};
use crate::data::{Matrix, Progress, memory, parallel};

/// Consecutive nodes of a walk that take one step together.
const CENTRES: usize = 4;
/// One drawn negative stands for about this many of a centre's.
const SHARING: usize = 3;
/// The first step's size, which falls evenly to 0. It is below word2vec's 0.025, since shared
/// negatives add noise.
const RATE: f32 = 0.0175;
/// A centre with more terms than this, on average, takes smaller steps, since they are all added at
/// once.
const MOST_TERMS: f32 = 66.0;
/// Slices in a run that is long enough: the points of its loss curve.
const SLICES: u64 = 32;
/// A guess at one term in one dimension on one core.
const TERM_SECONDS: f64 = 50e-12;

/// The most that [`Settings::dim`] may be.
pub const MAX_DIM: usize = 4096;
/// The most that [`Settings::negatives`] may be.
pub const MAX_NEGATIVES: usize = 100;

/// The sizes of the model and of its training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Numbers in a node's vector.
    pub dim: usize,
    /// How many steps away a node's context may lie. Each step of training draws a reach from 1 to
    /// this.
    pub window: usize,
    /// Random contexts that weigh against each true one.
    pub negatives: usize,
    /// How many times the plan's number of walks is drawn, each time afresh.
    pub epochs: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dim: 128,
            window: 10,
            negatives: 5,
            epochs: 3,
        }
    }
}

impl Settings {
    fn check(&self) -> Result<()> {
        let Self {
            dim,
            window,
            negatives,
            epochs,
        } = *self;
        let named = [
            ("the dimension", dim, MAX_DIM),
            ("the window", window, usize::MAX),
            ("the number of negatives", negatives, MAX_NEGATIVES),
            ("the number of epochs", epochs, usize::MAX),
        ];
        named
            .into_iter()
            .try_for_each(|(name, value, limit)| match value {
                0 => Err(Error::parameter(name, "at least 1", value)),
                _ => Error::check_limit(name, limit, value),
            })
    }
}

/// A vector for each node, in single precision. A node that no walk passes through keeps its small
/// random start.
///
/// `on_loss` gets the mean loss of a true pair and its negatives, after each slice of walks that
/// had any pairs.
pub fn train(
    walker: &Walker,
    plan: &Plan,
    settings: &Settings,
    run: &Run,
    on_loss: &(dyn Fn(f32) + Sync),
) -> Result<Timed<Matrix>> {
    settings.check()?;
    let training = Training::new(walker, plan, settings, &run.progress, on_loss);
    let nodes = training.plan.count() as f64 * training.plan.length as f64;
    let core_seconds = nodes * f64::from(training.terms()) * settings.dim as f64 * TERM_SECONDS;
    let vectors = run.dispatch(
        core_seconds,
        |timings| cpu::train(&training, timings),
        |gpu, timings| cuda::train(gpu, &training, timings),
    )?;
    Ok(vectors.map(|values| Matrix::new(values, settings.dim)))
}

/// What both devices share of one run.
struct Training<'a> {
    walker: &'a Walker,
    /// The walks of all epochs.
    plan: Plan,
    settings: Settings,
    progress: &'a Progress,
    on_loss: &'a (dyn Fn(f32) + Sync),
}

/// The summed loss of some true pairs, and their number.
type Loss = [f64; 2];

impl<'a> Training<'a> {
    fn new(
        walker: &'a Walker,
        plan: &Plan,
        settings: &Settings,
        progress: &'a Progress,
        on_loss: &'a (dyn Fn(f32) + Sync),
    ) -> Self {
        let walks_per_start = plan.walks_per_start.saturating_mul(settings.epochs as u64);
        let mut plan = Plan {
            walks_per_start,
            with_edges: false,
            ..plan.clone()
        };
        // Files often list neighbours together, and walks that train at once should not meet.
        plan.starts.shuffle(&mut SmallRng::seed_from_u64(plan.seed));
        let settings = Settings {
            window: settings.window.min(plan.length).max(1),
            ..*settings
        };
        Self {
            walker,
            plan,
            settings,
            progress,
            on_loss,
        }
    }

    /// The mean number of true and random contexts of a centre.
    fn terms(&self) -> f32 {
        (self.settings.window as f32 + 1.0) * (self.settings.negatives as f32 + 1.0)
    }

    /// The size of a walk's steps.
    fn rate(&self, walk: u64) -> f32 {
        RATE * (MOST_TERMS / self.terms()).min(1.0)
            * (1.0 - walk as f64 / self.plan.count() as f64) as f32
    }

    /// Seeds the reaches and negatives from a walk on.
    fn key(&self, walk: u64) -> u64 {
        self.plan.seed.rotate_left(32) ^ walk
    }

    /// The vectors before training, in rows of `stride` that end in zeros.
    fn first_vectors(&self, stride: usize) -> Result<Vec<f32>> {
        const ROWS: usize = 256;
        let nodes = self.walker.graph().node_count();
        let dim = self.settings.dim;
        // These, the contexts and the result.
        check_room(3 * nodes as u128 * stride as u128 * 4)?;
        let mut values = memory::zeroed(nodes * stride);
        let mut seeds = SmallRng::seed_from_u64(!self.plan.seed);
        let blocks = values
            .chunks_mut(ROWS * stride)
            .map(|rows| (rows, SmallRng::from_rng(&mut seeds)));
        parallel::for_each(blocks, |(rows, mut random)| {
            for value in rows.chunks_mut(stride).flat_map(|row| &mut row[..dim]) {
                *value = (2.0 * random.random::<f32>() - 1.0) / dim as f32;
            }
        });
        Ok(values)
    }

    /// Trains on each slice in turn. A slice gives each of `workers` as many walks, and has about
    /// `most_nodes` at most.
    fn for_each_slice(
        &self,
        workers: usize,
        most_nodes: usize,
        mut train: impl FnMut(Range<u64>) -> Result<Loss>,
    ) -> Result<()> {
        let count = self.plan.count();
        let most_walks = most_nodes.div_ceil(self.plan.length + 1) as u64;
        let slice = count
            .div_ceil(SLICES)
            .clamp(1, most_walks)
            .next_multiple_of(most_walks.min(workers as u64));
        self.progress.begin("Training", count);
        for first in (0..count).step_by(slice as usize) {
            let walks = slice.min(count - first);
            let [loss, pairs] = train(first..first + walks)?;
            if pairs > 0.0 {
                (self.on_loss)((loss / pairs) as f32);
            }
            self.progress.advance(walks)?;
        }
        Ok(())
    }
}
