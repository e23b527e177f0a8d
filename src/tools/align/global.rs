//! Searches for the pose between two clouds that may lie anyhow, on the centroids of their voxels.
//!
//! Matched features propose poses, ICP refines each, and they are then weighed against each other.

use super::RigidTransform;
use super::consensus::{self, Correspondence};
use super::features::Surface;
use super::icp::{CUTOFF, Effort, Icp, deviation, noise, quantile, unless_refused};
use super::matches::{Match, Side};
use super::step::System;
use super::thin::Sample;
use super::verdict::{self, Candidate};
use crate::compute::search::Index;
use crate::tools::Result;
use crate::tools::support::patch::Vector;
use crate::tools::support::work::Work;

/// The larger cloud has no more voxels than about this.
const MOST_VOXELS: usize = 80_000;
const MOST_PROPOSALS: usize = 24;
/// A proposal is not refined if a convincing pose has this many times its votes.
const OUTVOTED: usize = 10;
const ROUGH: Effort = Effort {
    samples: 400,
    steps: 8,
    settled: 0.02,
};
const CAREFUL: Effort = Effort {
    samples: 1500,
    steps: 8,
    settled: 0.01,
};
/// In voxels: the first cutoff, and how far apart surfaces may lie and still be meant as one.
const FIRST_CUTOFF: f64 = 3.0;
pub const NEAR: f64 = 2.0;
/// No surface counts as thinner than this many voxels.
const LEAST_THICKNESS: f64 = 0.04;
/// Poses are the same if they leave the points within this many voxels of each other.
const SAME: f64 = 2.0;

/// Two clouds, thinned by the same voxels. The smaller one moves.
pub struct Coarse {
    pub voxel: f64,
    moving: Index,
    fixed: Index,
    /// Whether the reference is the one that moves.
    is_swapped: bool,
}

impl Coarse {
    /// With voxels of this `size`, or larger ones if a cloud would have too many.
    pub fn new(samples: &[Sample; 2], size: f64) -> Self {
        let thinned = |size| samples.each_ref().map(|sample| sample.centroids(size));
        let (mut voxel, mut clouds) = (size, thinned(size));
        for (side, sample) in samples.iter().enumerate() {
            if clouds[side].points().len() > MOST_VOXELS {
                voxel = voxel.max(sample.voxel_size(MOST_VOXELS));
                clouds = thinned(voxel);
            }
        }
        let is_swapped = clouds[0].points().len() > clouds[1].points().len();
        clouds.rotate_left(usize::from(is_swapped));
        let [moving, fixed] = clouds;
        Self {
            voxel,
            moving,
            fixed,
            is_swapped,
        }
    }

    /// Between a pose of the scan and that of the cloud that moves.
    fn swap(&self, pose: RigidTransform) -> RigidTransform {
        if self.is_swapped {
            pose.inverse()
        } else {
            pose
        }
    }

    fn icp(&self) -> Icp<'_> {
        let [moving, fixed] = [&self.moving, &self.fixed].map(Side::of_centroids);
        Icp::new(moving, fixed, CAREFUL.samples)
    }

    /// Where a quick ICP takes the scan from `start`, and whether it fits there beyond doubt.
    pub fn settled(
        &self,
        start: RigidTransform,
        work: &mut Work,
    ) -> Result<Option<(RigidTransform, bool)>> {
        let (mut icp, mut pose) = (self.icp(), self.swap(start));
        let candidate = icp
            .descend(&mut pose, 2.0 * FIRST_CUTOFF * self.voxel, ROUGH, work)
            .and_then(|_| self.weigh(&mut icp, pose, &[], 1, work));
        let candidate = unless_refused(candidate)?.filter(Candidate::is_plausible);
        Ok(candidate.map(|found| (self.swap(found.pose), found.is_snug())))
    }

    /// A `known` pose is tried beside those that features propose.
    pub fn search(&self, known: Option<RigidTransform>, work: &mut Work) -> Result<RigidTransform> {
        let moving = Surface::new(&self.moving, self.voxel, work)?;
        let fixed = Surface::new(&self.fixed, self.voxel, work)?;
        let relief = moving.relief();
        // Neighbouring voxels look much alike, so half of them are enough to ask with.
        let (asking, offered) =
            work.measure(|| (moving.features(2, relief), fixed.features(1, relief)));
        let pairs = consensus::correspondences(&asking, offered, self.voxel, work)?;
        let proposed = work.measure(|| consensus::poses(&pairs, self.voxel, MOST_PROPOSALS));

        let mut icp = self.icp();
        let probes = icp.sample.iter().step_by(10);
        let probes: Vec<Vector> =
            Vec::from_iter(probes.map(|&row| self.moving.points().position(row as usize)));
        let mut candidates = Vec::<Candidate>::new();
        for mut pose in known
            .map(|pose| self.swap(pose))
            .into_iter()
            .chain(proposed)
        {
            let is_new = |pose: RigidTransform| {
                candidates
                    .iter()
                    .all(|other| pose.gap(other.pose, &probes) > SAME * self.voxel)
            };
            let convincing = candidates.iter().filter(|other| other.is_convincing());
            let most_votes = convincing.map(|other| other.votes).max().unwrap_or(0);
            let is_outvoted = OUTVOTED * consensus::votes(&pairs, pose, self.voxel) < most_votes;
            if is_outvoted || !is_new(pose) {
                continue;
            }
            let rough = icp.descend(&mut pose, FIRST_CUTOFF * self.voxel, ROUGH, work);
            if unless_refused(rough)?.is_none() || !is_new(pose) {
                continue;
            }
            let candidate = self.weigh(&mut icp, pose, &pairs, asking.keypoints.len(), work);
            let candidate = unless_refused(candidate)?.filter(|candidate| is_new(candidate.pose));
            candidates.extend(candidate);
        }
        verdict::choose(&candidates).map(|pose| self.swap(pose))
    }

    /// Settles a pose that is nearly there, and weighs it.
    fn weigh(
        &self,
        icp: &mut Icp,
        mut pose: RigidTransform,
        pairs: &[Correspondence],
        keypoints: usize,
        work: &mut Work,
    ) -> Result<Candidate> {
        let matches = icp.matches(pose, CAREFUL.samples, work)?;
        let cutoff = CUTOFF * noise(&matches)?;
        let mut matches = icp.settle(&mut pose, matches, cutoff, CAREFUL, work)?;
        matches.retain(|found| found.residual.abs() < NEAR * self.voxel);
        let noise = noise(&matches)?;
        let system = System::of(&matches, CUTOFF * noise)?;
        let misfit = |found: &Match| {
            let thickness = (found.thickness + (LEAST_THICKNESS * self.voxel).powi(2)).sqrt();
            (found.residual.abs() / thickness).min(CUTOFF)
        };
        let votes = consensus::votes(pairs, pose, self.voxel);
        let overlap = matches.len() as f64 / icp.sample.len() as f64;
        Ok(Candidate {
            pose,
            overlap,
            votes,
            vote_share: votes as f64 / (overlap * keypoints as f64),
            misfit: matches.iter().map(misfit).sum::<f64>() / matches.len() as f64,
            median_misfit: quantile(&matches, 0.5, misfit)?,
            deviation: deviation(&matches)? / noise,
            support: system.support(),
            is_pinned: system.is_pinned(),
        })
    }
}
