//! Chooses among the poses that a search found, or refuses to.
//!
//! The best of many false poses can look good: floor lies on floor, and wall on wall. So a pose must
//! fit well, have many features vouch for it, and clearly beat every other. The limits are ratios,
//! set between what true and false poses reach on scans of objects, rooms, streets and terrain.

use super::RigidTransform;
use crate::tools::{Error, Result};

/// The least support and the greatest deviation of a pose that casts doubt on others, and of one
/// that may be chosen.
const PLAUSIBLE: (f64, f64) = (0.15, 3.0);
const SOUND: (f64, f64) = (0.3, 2.0);
/// The least support and the greatest misfit of a pose that is right by its fit alone.
const SNUG: (f64, f64) = (0.45, 0.65);
/// A pose with this share of the votes needs only to be plausible, as its site may have changed.
const ACCLAIM: f64 = 0.35;
const LEAST_VOTES: usize = 20;
/// The share of the votes times the support, for each unit of misfit. Halves of a room that do not
/// overlap reach 0.06, and most true poses are above 0.2.
const LEAST_EVIDENCE: f64 = 0.08;

/// A refined pose, and what speaks for it.
pub struct Candidate {
    pub pose: RigidTransform,
    /// The share of the moving cloud that lies near the other. The rest is about that part.
    pub overlap: f64,
    /// The matched features that it explains, and their share of the keypoints.
    pub votes: usize,
    pub vote_share: f64,
    /// The mean and the median of the residuals, each in thicknesses of its own patches.
    pub misfit: f64,
    pub median_misfit: f64,
    /// The residuals' deviation, in typical thicknesses.
    pub deviation: f64,
    /// As [`System`](super::step::System) gives them.
    pub support: f64,
    pub is_pinned: bool,
}

impl Candidate {
    pub fn is_plausible(&self) -> bool {
        self.support > PLAUSIBLE.0 && self.deviation < PLAUSIBLE.1
    }

    pub fn is_snug(&self) -> bool {
        self.is_pinned && self.support > SNUG.0 && self.misfit < SNUG.1
    }

    pub fn is_convincing(&self) -> bool {
        let is_acclaimed = self.vote_share > ACCLAIM && self.median_misfit < SNUG.1;
        let least_support = if is_acclaimed { PLAUSIBLE.0 } else { SOUND.0 };
        let is_sound = self.is_pinned && self.support > least_support && self.deviation < SOUND.1;
        let evidence = self.vote_share * self.support / self.misfit;
        is_sound && self.votes >= LEAST_VOTES && evidence > LEAST_EVIDENCE
    }

    /// By more than the voxels' chance placing explains. Where a site has changed, the true pose
    /// has a high mean, and only its median tells.
    fn fits_closer_than(&self, other: &Self) -> bool {
        1.3 * self.misfit + 0.07 < other.misfit
            && self.median_misfit < 1.2 * other.median_misfit + 0.02
    }

    /// Its fit and its votes must not disagree. Votes alone do not settle it, as they may favour the
    /// better scanned of two equal parts.
    fn beats(&self, other: &Self) -> bool {
        if self.fits_closer_than(other) {
            return other.vote_share < 1.4 * self.vote_share || other.misfit > 2.5 * self.misfit;
        }
        let is_tighter = 1.15 * self.misfit + 0.03 < other.misfit;
        let is_broader = 0.6 * self.overlap > other.overlap || 0.6 * self.support > other.support;
        let outvotes = self.votes > 3 * other.votes && !other.fits_closer_than(self);
        let outclasses = !other.is_convincing() && self.vote_share > 1.7 * other.vote_share;
        (outvotes && (is_tighter || is_broader)) || (outclasses && is_tighter)
    }
}

pub fn choose(candidates: &[Candidate]) -> Result<RigidTransform> {
    let rivals = || candidates.iter().filter(|it| it.is_plausible());
    let convincing = || candidates.iter().filter(|it| it.is_convincing());
    let beats_all =
        |own: &&Candidate| rivals().all(|other| other.pose == own.pose || own.beats(other));
    if let Some(best) = convincing().find(beats_all) {
        return Ok(best.pose);
    }
    // Many equal poses share the votes, so that none may have enough.
    let snug = candidates.iter().filter(|it| it.is_snug());
    if convincing().next().is_some() || snug.count() > 1 {
        return Err(Error::Ambiguous);
    }
    let slides = |it: &Candidate| !it.is_pinned && it.misfit < SNUG.1 && it.overlap > 0.5;
    match candidates.iter().any(slides) {
        true => Err(Error::Slides),
        false => Err(Error::NoFit),
    }
}
