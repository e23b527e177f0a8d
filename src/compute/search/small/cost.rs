//! Estimates, in nanoseconds, of a scan and of the search that it would replace.
//!
//! The scan's come from its instructions, and the others from timings on an H100. They only choose
//! a method, and no result depends on them.

use super::packed::Form;
use crate::compute::cuda::{Gpu, WARP};
use crate::compute::sums::PARTS;

/// An H100's, for which the rates below hold.
const MULTIPROCESSORS: f64 = 132.0;
/// Of whole warps, in a nanosecond.
const INSTRUCTIONS: f64 = 680.0;
/// What a lone warp waits for a load, and for an instruction that needs the one before.
const LOAD_TIME: f64 = 200.0;
const INSTRUCTION_TIME: f64 = 4.0;
/// The launches and waits that a scan does without.
const TREE_SETUP: f64 = 240e3;
const FILTER_SETUP: f64 = 280e3;

/// A search, as far as its cost goes.
pub struct Work {
    pub form: Form,
    pub longest: usize,
    pub is_radius: bool,
    pub points: usize,
    pub queries: usize,
    pub pairs: usize,
    /// The points of the largest batch that has queries.
    pub largest: usize,
}

impl Work {
    /// `width` is the number of queries that a warp takes.
    pub fn is_quicker_by_scan(&self, gpu: &Gpu, width: usize) -> bool {
        let slowdown = MULTIPROCESSORS / gpu.multiprocessors as f64;
        let usual_batch = self.pairs / self.queries;
        let instructions = self.queries as f64 * self.instructions(gpu, usual_batch);
        let scan = (slowdown * instructions / INSTRUCTIONS).max(self.longest_warp(gpu, width));
        let (setup, rest) = if self.form.is_in_order() {
            (TREE_SETUP, self.by_tree())
        } else {
            (FILTER_SETUP, self.by_filter())
        };
        // An index counts a radius's neighbours before it lists them.
        let passes = if self.is_radius { 1.2 } else { 1.0 };
        scan < passes * (setup + slowdown * rest)
    }

    /// For one query in a batch of `size` points.
    pub fn instructions(&self, gpu: &Gpu, size: usize) -> f64 {
        size.div_ceil(WARP) as f64 * self.step(gpu) + self.selection(size)
    }

    /// Measuring one query against 32 points, none of which comes near enough.
    fn step(&self, gpu: &Gpu) -> f64 {
        let has_quick_f64 = matches!(gpu.limits.architecture, 80 | 90 | 100);
        let precision = match (self.form.is_f64, has_quick_f64) {
            (false, _) => 1.0,
            (true, true) => 2.0,
            (true, false) => 48.0,
        };
        // Long rows are read again at every step, which costs more than their arithmetic.
        let terms = if self.form.is_in_order() {
            2 * self.form.dim
        } else {
            4 * self.form.padded_dim()
        };
        precision * terms as f64 + 6.0
    }

    /// Keeping one query's list. After a merge, k in every n points pass the bound, where n have
    /// been seen. So n grows by 32 / k of itself before the next.
    fn selection(&self, size: usize) -> f64 {
        let steps = size.div_ceil(WARP).max(1) as f64;
        let growth = 1.0 + WARP as f64 / self.longest as f64;
        let mut merges = steps.min(1.5 + steps.log(growth));
        if self.is_radius {
            // Few radii hold many more points than their cap.
            merges = merges.min(1.0 + self.longest as f64 / WARP as f64);
        }
        let merge = (130 + 70 * self.longest.div_ceil(WARP)) * self.form.words();
        let queueing = 17.0 * steps.min(14.0 * merges);
        100.0 + merges * merge as f64 + queueing
    }

    /// A few queries in a large batch leave the GPU idle, and take as long as one warp does.
    fn longest_warp(&self, gpu: &Gpu, width: usize) -> f64 {
        let loads = self.largest.div_ceil(WARP) * self.form.dim.div_ceil(PARTS);
        let arithmetic = self.largest.div_ceil(WARP) as f64 * self.step(gpu);
        let selection = width as f64 * self.selection(self.largest);
        loads as f64 * LOAD_TIME + (arithmetic + selection) * INSTRUCTION_TIME
    }

    fn by_tree(&self) -> f64 {
        let k = self.longest as f64;
        let in_three_dimensions = 0.2 + 0.04 * k + 0.0005 * k * k;
        let query = in_three_dimensions * (self.form.dim as f64 / 3.0).max(1.0);
        (0.2 * self.points as f64 + query * self.queries as f64) * self.form.words() as f64
    }

    fn by_filter(&self) -> f64 {
        let dim = self.form.dim as f64;
        let pair = match self.form.metric.filter() {
            Some(_) => 9e-6 * dim.max(64.0),
            None => 1e-4 * dim * self.form.words() as f64,
        };
        let query = (4.0 + 0.4 * self.longest as f64) * (dim / 128.0).max(1.0);
        7e-3 * dim * self.points as f64 + query * self.queries as f64 + pair * self.pairs as f64
    }
}
