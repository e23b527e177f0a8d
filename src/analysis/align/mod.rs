//! Point-to-plane ICP on a sample of the scan.
//!
//! Three things make it cope with partial overlap and with change. A point beyond the rim of its nearest patch has no
//! match. Tukey's weights drop the rest that fit badly, under a cutoff that starts wide and halves down to the noise.
//! And a pose is returned only if the matches pin all six freedoms and lie as close as the surfaces are thick.

mod matches;
mod motion;
mod step;

use matches::{Match, Side};
pub use motion::{Motion, moved};
use serde::{Deserialize, Serialize};
use step::System;

use super::compare::check_overlap;
use super::error::check_filled;
use super::work::{Work, spread_sample};
use super::{Error, Result};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::Bounds;

/// Points of the scan that take part. A coarse stage uses every few of them.
const MOST_SAMPLES: usize = 50_000;
const COARSE_SAMPLES: usize = 8_000;
const MOST_STAGES: usize = 24;
const STEPS_IN_A_STAGE: usize = 30;
/// A stage ends at a step of this share of its cutoff, and the last stage at a tenth of that.
const SETTLED: f64 = 3e-3;
/// Tukey's cutoff in standard deviations, and a standard deviation in median absolute residuals.
const CUTOFF: f64 = 4.685;
const DEVIATION: f64 = 1.4826;
/// The least share of either cloud that must lie on the other.
const LEAST_OVERLAP: f64 = 0.1;
/// How many times the surfaces' own thickness a fit's deviation may be.
const MOST_MISFIT: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    /// From the scan's coordinates to the reference's.
    pub motion: Motion,
    /// Of the distances from the matched points to the reference's planes.
    pub rms: f64,
    /// The share of the scan that lies on the reference.
    pub overlap: f64,
    pub iterations: usize,
}

/// Finds the rigid motion that lays `scan` on `reference`. `pairs` of their rows, if any, give a rough start.
pub fn align(scan: &Index, reference: &Index, pairs: &[[u32; 2]], run: &Run) -> Result<Timed<Alignment>> {
    for (what, points) in [("the scan", scan.points()), ("the reference", reference.points())] {
        check_filled(what, points)?;
        if points.dim() != 3 {
            return Err(Error::Dimensions { what, dim: points.dim(), needed: "3" });
        }
    }
    let mut motion = Motion::of_pairs(scan.points(), reference.points(), pairs)?;
    let sample = spread_sample(scan.points(), MOST_SAMPLES);
    let mut bounds = Bounds::EMPTY;
    sample.iter().for_each(|&row| bounds.include(motion.point(scan.points().position(row as usize))));
    reference.points().bounds().map_or(Ok(()), |other| check_overlap(bounds, other))?;

    let mut work = Work::new(run);
    let (mut scan, mut reference) = (Side::new(scan, &mut work)?, Side::new(reference, &mut work)?);
    let coarse = Vec::from_iter(sample.iter().copied().step_by(sample.len().div_ceil(COARSE_SAMPLES)));
    run.progress.begin("Aligning", 0);
    let mut matches = scan.matches(&coarse, motion, &mut reference, &mut work)?;
    let (mut cutoff, mut iterations) = (4.0 * quantile(&matches, 0.95, |found| found.residual.abs())?, 0);
    for stage in 1..=MOST_STAGES {
        // Without noise the residuals vanish, and only the spacing says what is small.
        let least = 0.1 * quantile(&matches, 0.5, |found| found.reach)?;
        let floor = least.max(CUTOFF * deviation(&matches)?);
        let is_last = cutoff <= 1.5 * floor || stage == MOST_STAGES;
        cutoff = cutoff.max(floor);
        let (rows, settled) = if is_last { (&sample, 0.1 * SETTLED) } else { (&coarse, SETTLED) };
        let mut previous = f64::INFINITY;
        for _ in 0..STEPS_IN_A_STAGE {
            let (step, length) = work.measure(|| System::of(&matches, cutoff))?.step();
            (motion, iterations) = (step.after(motion), iterations + 1);
            matches = scan.matches(rows, motion, &mut reference, &mut work)?;
            // A few matches may swap back and forth for ever, in steps that are small and get no smaller.
            let is_settled = length < settled * cutoff || (previous <= length && length < 3.0 * SETTLED * cutoff);
            if is_settled && previous.is_finite() {
                break;
            }
            previous = length;
        }
        if is_last {
            break;
        }
        cutoff /= 2.0;
    }

    let close = |matches: &[Match]| Vec::from_iter(matches.iter().map(|m| m.residual).filter(|r| r.abs() < cutoff));
    let residuals = close(&matches);
    let overlap = residuals.len() as f64 / sample.len() as f64;
    if overlap < LEAST_OVERLAP {
        let rows = spread_sample(reference.points(), COARSE_SAMPLES);
        let back = close(&reference.matches(&rows, motion.inverse(), &mut scan, &mut work)?);
        if (back.len() as f64) < LEAST_OVERLAP * rows.len() as f64 {
            return Err(Error::Apart);
        }
    }
    let thickness = quantile(&matches, 0.5, |found| found.thickness.sqrt())?;
    if deviation(&matches)? > MOST_MISFIT * thickness + 0.01 * quantile(&matches, 0.5, |found| found.reach)? {
        return Err(Error::NoFit);
    }
    if !System::of(&matches, cutoff)?.is_pinned() {
        return Err(Error::Slides);
    }
    let rms = (residuals.iter().map(|residual| residual * residual).sum::<f64>() / residuals.len() as f64).sqrt();
    work.finish(Alignment { motion, rms, overlap, iterations })
}

fn quantile(matches: &[Match], share: f64, value: impl Fn(&Match) -> f64) -> Result<f64> {
    let mut values = Vec::from_iter(matches.iter().map(value));
    let rank = (values.len().checked_sub(1).ok_or(Error::Apart)? as f64 * share) as usize;
    Ok(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

fn deviation(matches: &[Match]) -> Result<f64> {
    Ok(DEVIATION * quantile(matches, 0.5, |found| found.residual.abs())?)
}
