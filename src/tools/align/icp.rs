//! Point-to-plane ICP on a sample of the scan.
//!
//! Three things make it cope with partial overlap and with change. A point beyond the rim of its
//! nearest patch has no match. Tukey's weights drop the rest that fit badly, under a cutoff that
//! starts wide and halves down to the noise. And a pose is returned only if the matches pin all six
//! freedoms and lie as close as the surfaces are thick.

use super::RigidTransform;
use super::matches::{Match, Side};
use super::step::System;
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::Bounds;
use crate::tools::compare::check_overlap;
use crate::tools::error::check_filled;
use crate::tools::support::work::{Work, spread_sample};
use crate::tools::{Error, Result};

/// Points of the scan that take part. A coarse stage uses every few of them.
const MOST_SAMPLES: usize = 50_000;
const COARSE_SAMPLES: usize = 8_000;
const MOST_STAGES: usize = 24;
const STEPS_IN_A_STAGE: usize = 30;
/// A stage ends at a step of this share of its cutoff, and the last stage at a tenth of that.
const SETTLED: f64 = 3e-3;
/// Tukey's cutoff in standard deviations, and a standard deviation in median absolute residuals.
pub(super) const CUTOFF: f64 = 4.685;
const DEVIATION: f64 = 1.4826;
/// The least share of either cloud that must lie on the other.
const LEAST_OVERLAP: f64 = 0.1;
/// A fit's deviation may be this many times the noise, or this share of the scan's size.
const MOST_MISFIT: f64 = 2.5;
const MOST_WARP: f64 = 5e-4;
/// The least noise that is reckoned with, as a share of a patch's radius.
const LEAST_NOISE: f64 = 0.02;

/// A pose, and how well it fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// From the scan's coordinates to the reference's.
    pub transform: RigidTransform,
    /// Of the distances from the matched points to the reference's planes.
    pub rms: f64,
    /// The share of the scan that lies on the reference.
    pub overlap: f64,
    /// How many steps the fit took.
    pub iterations: usize,
}

/// Finds the rigid transform that lays `scan` on `reference`. `pairs` of their rows, if any, give a
/// rough start.
pub fn align(
    scan: &Index,
    reference: &Index,
    pairs: &[[u32; 2]],
    run: &Run,
) -> Result<Timed<Alignment>> {
    for (what, points) in [
        ("the scan", scan.points()),
        ("the reference", reference.points()),
    ] {
        check_filled(what, points)?;
        if points.dim() != 3 {
            return Err(Error::Dimensions {
                what,
                dim: points.dim(),
                needed: "3",
            });
        }
    }
    let start = RigidTransform::of_pairs(scan.points(), reference.points(), pairs)?;
    let sample = spread_sample(scan.points(), MOST_SAMPLES);
    let mut bounds = Bounds::EMPTY;
    sample
        .iter()
        .for_each(|&row| bounds.include(start.point(scan.points().position(row as usize))));
    reference
        .points()
        .bounds()
        .map_or(Ok(()), |other| check_overlap(bounds, other))?;

    let mut work = Work::new(run);
    let (scan, reference) = (
        Side::new(scan, &mut work)?,
        Side::new(reference, &mut work)?,
    );
    run.progress.begin("Aligning", 0);
    let mut fit = Fit {
        scan,
        reference,
        sample,
        size: bounds.diagonal(),
        work,
        iterations: 0,
    };
    // A wide first cutoff reaches furthest, but lets parts that the reference lacks drag a good
    // start away.
    let alignment = match fit.run(start, 0.95) {
        Err(refusal @ (Error::Apart | Error::Slides | Error::NoFit)) => match fit.run(start, 0.3) {
            Err(Error::Apart | Error::NoFit) => Err(refusal),
            second => second,
        },
        first => first,
    };
    fit.work.finish(alignment?)
}

struct Fit<'a> {
    scan: Side<'a>,
    reference: Side<'a>,
    sample: Vec<u32>,
    /// The scan's diagonal.
    size: f64,
    work: Work<'a>,
    iterations: usize,
}

impl Fit<'_> {
    fn matches(&mut self, transform: RigidTransform, most: usize) -> Result<Vec<Match>> {
        let rows = Vec::from_iter(
            self.sample
                .iter()
                .copied()
                .step_by(self.sample.len().div_ceil(most)),
        );
        self.scan
            .matches(&rows, transform, &mut self.reference, &mut self.work)
    }

    /// The first cutoff lies well above this `share` of the residuals.
    fn run(&mut self, mut transform: RigidTransform, share: f64) -> Result<Alignment> {
        let mut matches = self.matches(transform, COARSE_SAMPLES)?;
        let mut cutoff = 4.0 * quantile(&matches, share, |found| found.residual.abs())?;
        for _ in 0..MOST_STAGES {
            // The residuals would overstate the noise while a change still drags the fit, but the
            // patches do not.
            let floor = CUTOFF * noise(&matches)?;
            matches = self.settle(&mut transform, cutoff.max(floor), COARSE_SAMPLES, SETTLED)?;
            if cutoff <= floor {
                break;
            }
            cutoff /= 2.0;
        }
        let cutoff = CUTOFF * noise(&matches)?.max(deviation(&matches)?);
        let matches = self.settle(&mut transform, cutoff, MOST_SAMPLES, 0.1 * SETTLED)?;
        self.judge(transform, &matches, cutoff)
    }

    /// Steps until the steps are a `small` share of the cutoff, and gives the last matches.
    fn settle(
        &mut self,
        transform: &mut RigidTransform,
        cutoff: f64,
        samples: usize,
        small: f64,
    ) -> Result<Vec<Match>> {
        let (mut matches, mut previous) = (self.matches(*transform, samples)?, f64::INFINITY);
        for _ in 0..STEPS_IN_A_STAGE {
            let (step, length) = self.work.measure(|| System::of(&matches, cutoff))?.step();
            (*transform, self.iterations) = (step.after(*transform), self.iterations + 1);
            matches = self.matches(*transform, samples)?;
            // A few matches may swap back and forth for ever, in steps that are small and get no
            // smaller.
            if length < small * cutoff || (previous <= length && length < 3.0 * SETTLED * cutoff) {
                break;
            }
            previous = length;
        }
        Ok(matches)
    }

    fn judge(
        &mut self,
        transform: RigidTransform,
        matches: &[Match],
        cutoff: f64,
    ) -> Result<Alignment> {
        let close = |matches: &[Match]| {
            Vec::from_iter(
                matches
                    .iter()
                    .map(|m| m.residual)
                    .filter(|r| r.abs() < cutoff),
            )
        };
        let residuals = close(matches);
        let overlap = residuals.len() as f64 / self.sample.len() as f64;
        if overlap < LEAST_OVERLAP {
            let rows = spread_sample(self.reference.points(), COARSE_SAMPLES);
            let back = close(&self.reference.matches(
                &rows,
                transform.inverse(),
                &mut self.scan,
                &mut self.work,
            )?);
            if (back.len() as f64) < LEAST_OVERLAP * rows.len() as f64 {
                return Err(Error::Apart);
            }
        }
        let system = System::of(matches, cutoff)?;
        let is_close =
            deviation(matches)? <= (MOST_MISFIT * noise(matches)?).max(MOST_WARP * self.size);
        if is_close && !system.is_pinned() {
            return Err(Error::Slides);
        }
        if !is_close || !system.is_borne_out() {
            return Err(Error::NoFit);
        }
        let rms = (residuals
            .iter()
            .map(|residual| residual * residual)
            .sum::<f64>()
            / residuals.len() as f64)
            .sqrt();
        Ok(Alignment {
            transform,
            rms,
            overlap,
            iterations: self.iterations,
        })
    }
}

fn quantile(matches: &[Match], share: f64, value: impl Fn(&Match) -> f64) -> Result<f64> {
    let mut values = Vec::from_iter(matches.iter().map(value));
    let rank = (values.len().checked_sub(1).ok_or(Error::Apart)? as f64 * share) as usize;
    Ok(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

fn deviation(matches: &[Match]) -> Result<f64> {
    Ok(DEVIATION * quantile(matches, 0.5, |found| found.residual.abs())?)
}

/// How thick the surfaces are.
fn noise(matches: &[Match]) -> Result<f64> {
    quantile(matches, 0.5, |found| {
        found.thickness.sqrt().max(LEAST_NOISE * found.reach)
    })
}
