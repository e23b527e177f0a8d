//! The last fit, on the clouds' own points.
//!
//! A pose is returned only if the matches pin all six freedoms and lie as close as the surfaces are
//! thick.

use super::global::NEAR;
use super::icp::{BESIDE_CHANGE, CUTOFF, Effort, Icp, deviation, noise, quantile, unless_refused};
use super::matches::{Match, Side};
use super::step::System;
use super::{Alignment, RigidTransform};
use crate::compute::search::Index;
use crate::tools::support::work::{Work, spread_sample};
use crate::tools::{Error, Result};

/// An eighth of the scan's points take part, within these limits, and fewer where patches are large.
const SAMPLES: [usize; 2] = [10_000, 50_000];
const FROM_AFAR: Effort = Effort {
    samples: 6000,
    steps: 30,
    settled: 3e-3,
};
const FROM_NEARBY: Effort = Effort {
    samples: 2000,
    steps: 10,
    settled: 0.01,
};
const LAST: Effort = Effort {
    samples: SAMPLES[1],
    steps: 30,
    settled: 1e-3,
};
/// The least share of either cloud that must lie on the other.
const LEAST_OVERLAP: f64 = 0.1;
/// True poses of real scans reach a half or more, and false ones mostly a tenth or less.
const LEAST_SUPPORT: f64 = 0.2;
/// Residuals of over this many deviations do not widen the last cutoff, lest a change drag the fit.
const TRIM: f64 = 2.5;
/// A fit's deviation may always be this share of the scan's size.
const MOST_WARP: f64 = 5e-4;

/// What a fit must reach.
#[derive(Clone, Copy)]
pub struct Standard {
    /// Matches further apart than this many voxels are taken to be of different surfaces.
    reach: f64,
    /// In multiples of the noise.
    most_deviation: f64,
}

impl Standard {
    /// For a pose that has only its fit to show.
    pub const STRICT: Self = Self {
        reach: f64::INFINITY,
        most_deviation: 2.5,
    };
    /// For one that features vouch for. A scanner's distortion may well exceed its noise.
    pub const VOUCHED: Self = Self {
        reach: NEAR,
        most_deviation: 4.5,
    };
}

pub struct Fine<'a> {
    icp: Icp<'a>,
    /// The scan's diagonal.
    size: f64,
}

impl<'a> Fine<'a> {
    pub fn new(scan: &'a Index, reference: &'a Index, size: f64, work: &mut Work) -> Result<Self> {
        let samples = (scan.points().len() / 8).clamp(SAMPLES[0], SAMPLES[1]);
        let (scan, reference) = (Side::new(scan, work)?, Side::new(reference, work)?);
        let samples = samples / scan.cost().max(reference.cost()).isqrt();
        let icp = Icp::new(scan, reference, samples);
        Ok(Self { icp, size })
    }

    /// From a `start` that is only roughly right.
    pub fn approach(&mut self, start: RigidTransform, work: &mut Work) -> Result<Alignment> {
        // A wide first cutoff reaches furthest, but lets parts that the reference lacks drag a good
        // start away.
        match self.approach_under(0.95, start, work) {
            Err(refusal @ (Error::Apart | Error::Slides | Error::NoFit)) => {
                match self.approach_under(0.3, start, work) {
                    Err(Error::Apart | Error::NoFit) => Err(refusal),
                    second => second,
                }
            }
            first => first,
        }
    }

    /// The first cutoff lies well above this `share` of the residuals.
    fn approach_under(
        &mut self,
        share: f64,
        mut pose: RigidTransform,
        work: &mut Work,
    ) -> Result<Alignment> {
        let matches = self.icp.matches(pose, FROM_AFAR.samples, work)?;
        let cutoff = 4.0 * quantile(&matches, share, |found| found.residual.abs())?;
        let matches = self.icp.descend(&mut pose, cutoff, FROM_AFAR, work)?;
        self.finish(pose, matches, f64::INFINITY, Standard::STRICT, work)
    }

    /// From a pose that fits on voxels of this size.
    pub fn polish(
        &mut self,
        mut pose: RigidTransform,
        voxel: f64,
        standard: Standard,
        work: &mut Work,
    ) -> Result<Alignment> {
        let matches = self.icp.descend(&mut pose, voxel, FROM_NEARBY, work)?;
        self.finish(pose, matches, standard.reach * voxel, standard, work)
    }

    /// How well a pose fits as it is.
    pub fn measure(&mut self, pose: RigidTransform, work: &mut Work) -> Result<Alignment> {
        let matches = self.icp.matches(pose, LAST.samples, work)?;
        let cutoff = unless_refused(noise(&matches))?.map_or(0.0, |noise| CUTOFF * noise);
        Ok(self.alignment(pose, &matches, cutoff))
    }

    fn alignment(&self, transform: RigidTransform, matches: &[Match], cutoff: f64) -> Alignment {
        let residuals = residuals_under(cutoff, matches);
        let squares: f64 = residuals.iter().map(|residual| residual * residual).sum();
        Alignment {
            transform,
            rms: (squares / residuals.len() as f64).sqrt(),
            overlap: residuals.len() as f64 / self.icp.sample.len() as f64,
            iterations: self.icp.iterations,
        }
    }

    /// Settles on all of the samples, and judges by the matches within `reach`.
    fn finish(
        &mut self,
        mut pose: RigidTransform,
        mut matches: Vec<Match>,
        reach: f64,
        standard: Standard,
        work: &mut Work,
    ) -> Result<Alignment> {
        matches.retain(|found| found.residual.abs() < reach);
        let trimmed = TRIM * deviation(&matches)?;
        matches.retain(|found| found.residual.abs() <= trimmed);
        let cutoff = CUTOFF * noise(&matches)?.max(deviation(&matches)?);
        let matches = self.icp.matches(pose, LAST.samples, work)?;
        let share = if self.icp.has_left_change {
            BESIDE_CHANGE
        } else {
            1.0
        };
        let mut matches = self
            .icp
            .settle(&mut pose, matches, share * cutoff, LAST, work)?;
        matches.retain(|found| found.residual.abs() < reach);

        let alignment = self.alignment(pose, &matches, cutoff);
        if alignment.overlap < LEAST_OVERLAP
            && self.overlap_of_reference(pose, cutoff, work)? < LEAST_OVERLAP
        {
            return Err(Error::Apart);
        }
        let system = System::of(&matches, cutoff)?;
        let allowed = (standard.most_deviation * noise(&matches)?).max(MOST_WARP * self.size);
        let is_close = deviation(&matches)? <= allowed;
        if is_close && !system.is_pinned() {
            return Err(Error::Slides);
        }
        if !is_close || system.support() < LEAST_SUPPORT {
            return Err(Error::NoFit);
        }
        Ok(alignment)
    }

    fn overlap_of_reference(
        &mut self,
        pose: RigidTransform,
        cutoff: f64,
        work: &mut Work,
    ) -> Result<f64> {
        let Icp {
            scan, reference, ..
        } = &mut self.icp;
        let rows = spread_sample(reference.points(), FROM_AFAR.samples);
        let matches = reference.matches(&rows, pose.inverse(), scan, work)?;
        Ok(residuals_under(cutoff, &matches).len() as f64 / rows.len() as f64)
    }
}

fn residuals_under(cutoff: f64, matches: &[Match]) -> Vec<f64> {
    let residuals = matches.iter().map(|found| found.residual);
    Vec::from_iter(residuals.filter(|residual| residual.abs() < cutoff))
}
