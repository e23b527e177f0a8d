//! Point-to-plane ICP on a sample of the scan.
//!
//! Two things make it cope with partial overlap and with change. A point beyond the rim of its
//! nearest patch has no match. And Tukey's weights drop the rest that fit badly, under a cutoff that
//! starts wide and halves down to the noise.

use super::RigidTransform;
use super::change::step_past_change;
use super::matches::{Match, Side};
use super::step::System;
use crate::tools::support::work::{Work, spread_sample};
use crate::tools::{Error, Result};

const MOST_STAGES: usize = 24;
/// A few matches may swap back and forth for ever, in steps under this share of the cutoff that get
/// no smaller.
const JITTER: f64 = 0.01;
/// Tukey's cutoff in standard deviations, and a standard deviation in median absolute residuals.
pub const CUTOFF: f64 = 4.685;
const DEVIATION: f64 = 1.4826;
/// Above this many times the noise, a deviation may come from a part that has changed.
const SUSPECT: f64 = 0.7;
/// Leaving that part out must bring this many times as many matches within the noise.
const CLEAR_GAIN: f64 = 1.1;
/// The share of the cutoff that keeps a slight change from drawing the fit back.
pub const BESIDE_CHANGE: f64 = 0.6;
/// The least noise that is reckoned with, as a share of a patch's radius.
const LEAST_NOISE: f64 = 0.02;

/// How much work a stage takes.
#[derive(Clone, Copy)]
pub struct Effort {
    pub samples: usize,
    pub steps: usize,
    /// It ends early at a step of this share of its cutoff.
    pub settled: f64,
}

/// Two clouds, of which the scan moves.
pub struct Icp<'a> {
    pub scan: Side<'a>,
    pub reference: Side<'a>,
    /// The scan's rows that take part. A stage with fewer samples takes every few of them.
    pub sample: Vec<u32>,
    pub iterations: usize,
    /// Whether the last descent found a part that has changed.
    pub has_left_change: bool,
}

impl<'a> Icp<'a> {
    pub fn new(scan: Side<'a>, reference: Side<'a>, samples: usize) -> Self {
        Self {
            sample: spread_sample(scan.points(), samples),
            scan,
            reference,
            iterations: 0,
            has_left_change: false,
        }
    }

    pub fn matches(
        &mut self,
        pose: RigidTransform,
        samples: usize,
        work: &mut Work,
    ) -> Result<Vec<Match>> {
        let stride = self.sample.len().div_ceil(samples);
        let rows = Vec::from_iter(self.sample.iter().copied().step_by(stride));
        self.scan.matches(&rows, pose, &mut self.reference, work)
    }

    /// Settles under each cutoff from this one down to the noise, and gives the last matches.
    pub fn descend(
        &mut self,
        pose: &mut RigidTransform,
        mut cutoff: f64,
        effort: Effort,
        work: &mut Work,
    ) -> Result<Vec<Match>> {
        let mut matches = self.matches(*pose, effort.samples, work)?;
        for _ in 0..MOST_STAGES {
            // The residuals would overstate the noise while a change still drags the fit, but the
            // patches do not.
            let floor = CUTOFF * noise(&matches)?;
            matches = self.settle(pose, matches, cutoff.max(floor), effort, work)?;
            if cutoff <= floor {
                break;
            }
            cutoff /= 2.0;
        }
        self.has_left_change = false;
        Ok(self
            .past_change(pose, &matches, effort, work)?
            .unwrap_or(matches))
    }

    /// Moves the pose, and gives its matches, if leaving out a part lets the rest fit clearly better.
    fn past_change(
        &mut self,
        pose: &mut RigidTransform,
        matches: &[Match],
        effort: Effort,
        work: &mut Work,
    ) -> Result<Option<Vec<Match>>> {
        let (noise, deviation) = (noise(matches)?, deviation(matches)?);
        if deviation < SUSPECT * noise {
            return Ok(None);
        }
        let tight = BESIDE_CHANGE * CUTOFF * noise;
        let Some(step) = work.measure(|| step_past_change(matches, [CUTOFF * deviation, tight]))
        else {
            return Ok(None);
        };
        let mut other = step.after(*pose);
        let settled = self
            .matches(other, effort.samples, work)
            .and_then(|found| self.settle(&mut other, found, tight, effort, work));
        let close =
            |found: &[Match]| found.iter().filter(|it| it.residual.abs() < noise).count() as f64;
        let better =
            unless_refused(settled)?.filter(|found| close(found) > CLEAR_GAIN * close(matches));
        if better.is_some() {
            (*pose, self.has_left_change) = (other, true);
        }
        Ok(better)
    }

    /// Steps from these `matches` until the steps are small, and gives the last ones.
    pub fn settle(
        &mut self,
        pose: &mut RigidTransform,
        mut matches: Vec<Match>,
        cutoff: f64,
        effort: Effort,
        work: &mut Work,
    ) -> Result<Vec<Match>> {
        let mut previous = f64::INFINITY;
        for _ in 0..effort.steps {
            let (step, length) = work.measure(|| System::of(&matches, cutoff))?.step();
            *pose = step.after(*pose);
            self.iterations += 1;
            matches = self.matches(*pose, effort.samples, work)?;
            let is_jitter = previous <= length && length < JITTER * cutoff;
            if length < effort.settled * cutoff || is_jitter {
                break;
            }
            previous = length;
        }
        Ok(matches)
    }
}

pub fn quantile(matches: &[Match], share: f64, value: impl Fn(&Match) -> f64) -> Result<f64> {
    let mut values = Vec::from_iter(matches.iter().map(value));
    let rank = (values.len().checked_sub(1).ok_or(Error::Apart)? as f64 * share) as usize;
    Ok(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// How far apart the surfaces lie.
pub fn deviation(matches: &[Match]) -> Result<f64> {
    Ok(DEVIATION * quantile(matches, 0.5, |found| found.residual.abs())?)
}

/// How thick the surfaces are.
pub fn noise(matches: &[Match]) -> Result<f64> {
    quantile(matches, 0.5, |found| {
        found.thickness.sqrt().max(LEAST_NOISE * found.reach)
    })
}

/// A pose that does not fit is no error where there are others to try.
pub fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Apart | Error::Slides | Error::NoFit) => Ok(None),
        other => other.map(Some),
    }
}
