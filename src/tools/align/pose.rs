//! Finds a scan's pose: from picked pairs, from where it lies, or else from anywhere.

use super::RigidTransform;
use super::fine::{Fine, Standard};
use super::global::Coarse;
use super::icp::unless_refused;
use super::pairs::PickedPairs;
use super::thin::Sample;
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::parallel;
use crate::tools::compare::check_overlap;
use crate::tools::error::{check_filled, check_three_coordinates};
use crate::tools::support::work::Work;
use crate::tools::{Error, Result};

/// The first search has about this many voxels on the smaller cloud.
const VOXELS: usize = 2500;
/// If it finds nothing, a second has voxels of this share of the size, which see more of a narrow
/// overlap.
const SECOND_SCALE: f64 = 0.55;
/// A scan lay roughly in place if it turns by less than this, and moves by less than this many of
/// its own voxels, which is about a sixth of its width.
const NEARBY_DEGREES: f64 = 20.0;
const NEARBY_SHIFT: f64 = 8.0;
/// A scan that fits in place is taken elsewhere only for an RMS under this share of its own.
const CLEARLY_CLOSER: f64 = 0.8;

/// A pose, and how well it fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// From the scan's coordinates to the reference's.
    pub transform: RigidTransform,
    /// Of the distances from the matched points to the reference's planes.
    pub rms: f64,
    /// The share of the scan that lies on the reference, with its dense parts thinned.
    pub overlap: f64,
    /// How many steps the fit took.
    pub iterations: usize,
}

impl Alignment {
    pub(super) fn unmeasured(transform: RigidTransform) -> Self {
        Self {
            transform,
            rms: f64::NAN,
            overlap: f64::NAN,
            iterations: 0,
        }
    }
}

/// Finds the rigid transform that lays `scan` on `reference`, from any pose. `pairs` of their rows,
/// if any, say roughly where, and then no other pose is sought.
pub fn align(
    scan: &Index,
    reference: &Index,
    pairs: &[[u32; 2]],
    run: &Run,
) -> Result<Timed<Alignment>> {
    let mut work = Work::new(run);
    let picked = PickedPairs::new(scan.points(), reference.points(), pairs)?;
    let start = (!pairs.is_empty()).then(|| picked.start()).transpose()?;
    let clouds = Clouds::new([scan, reference], &mut work)?;
    let mut fine = clouds.fine(&mut work)?;
    let alignment = match start {
        Some(start) => fine.approach(start, &mut work)?,
        None => clouds.align(&mut fine, &mut work)?,
    };
    work.finish(alignment)
}

/// How well `transform` lays `scan` on `reference`, without improving it. The RMS is NaN if nothing
/// overlaps.
pub fn fit_of(
    scan: &Index,
    reference: &Index,
    transform: RigidTransform,
    run: &Run,
) -> Result<Timed<Alignment>> {
    let mut work = Work::new(run);
    let clouds = Clouds::new([scan, reference], &mut work)?;
    let measured = clouds.fine(&mut work)?.measure(transform, &mut work);
    work.finish(unless_refused(measured)?.unwrap_or(Alignment::unmeasured(transform)))
}

/// The scan and the reference.
struct Clouds<'a> {
    whole: [&'a Index; 2],
    /// In place of one that is unevenly dense.
    evened: [Option<Index>; 2],
    samples: [Sample<'a>; 2],
    /// The size that suits each.
    voxels: [f64; 2],
}

impl<'a> Clouds<'a> {
    fn new(whole: [&'a Index; 2], work: &mut Work) -> Result<Self> {
        for (what, cloud) in ["the scan", "the reference"].into_iter().zip(whole) {
            check_filled(what, cloud.points())?;
            check_three_coordinates(what, cloud.points())?;
        }
        work.run.progress.begin("Thinning", 0);
        let progress = &work.run.progress;
        let prepare = |cloud: &'a Index| {
            let sample = Sample::of(cloud.points());
            let voxel = sample.voxel_size(VOXELS);
            (sample.evened(voxel, progress), sample, voxel)
        };
        let (scan, reference) =
            work.build(|| parallel::join(|| prepare(whole[0]), || prepare(whole[1])));
        Ok(Self {
            whole,
            evened: [scan.0?, reference.0?],
            samples: [scan.1, reference.1],
            voxels: [scan.2, reference.2],
        })
    }

    fn fine(&self, work: &mut Work) -> Result<Fine<'_>> {
        let [scan, reference] =
            [0, 1].map(|side| self.evened[side].as_ref().unwrap_or(self.whole[side]));
        let fine = Fine::new(scan, reference, self.samples[0].bounds.diagonal(), work)?;
        work.run.progress.begin("Aligning", 0);
        Ok(fine)
    }

    fn coarse(&self, scale: f64, work: &mut Work) -> Coarse {
        work.build(|| Coarse::new(&self.samples, scale * self.voxels[0].min(self.voxels[1])))
    }

    fn is_nearby(&self, pose: RigidTransform) -> bool {
        let shift = pose.gap(RigidTransform::IDENTITY, &self.samples[0].probes);
        pose.degrees() < NEARBY_DEGREES && shift < NEARBY_SHIFT * self.voxels[0]
    }

    /// The given pose settles a tie only if the scan lay roughly in place. From further off, ICP
    /// reaches any of the equal poses.
    fn align(&self, fine: &mut Fine, work: &mut Work) -> Result<Alignment> {
        let given = RigidTransform::IDENTITY;
        let lie_together = check_overlap(self.samples[0].bounds, self.samples[1].bounds).is_ok();
        let coarse = self.coarse(1.0, work);
        let settled = if lie_together {
            coarse.settled(given, work)?
        } else {
            None
        };
        if let Some((pose, true)) = settled
            && self.is_nearby(pose)
            && let Some(alignment) =
                unless_refused(fine.polish(pose, coarse.voxel, Standard::STRICT, work))?
        {
            return Ok(alignment);
        }
        let known = settled.map(|(pose, _)| pose);
        let anywhere = self.search(coarse, known, fine, work);
        let may_be_in_place = match &anywhere {
            Ok(found) => {
                !self.is_nearby(found.transform) && known.is_some_and(|pose| self.is_nearby(pose))
            }
            Err(Error::Compute(_)) => false,
            Err(_) => lie_together,
        };
        if !may_be_in_place {
            return anywhere;
        }
        // Detail that is lost in voxels may still hold a scan that lies in place.
        match (fine.approach(given, work), anywhere) {
            (Ok(here), Ok(there)) if there.rms < CLEARLY_CLOSER * here.rms => Ok(there),
            (Ok(here), _) if self.is_nearby(here.transform) => Ok(here),
            (Err(error @ Error::Compute(_)), _) => Err(error),
            (Err(Error::Slides), Err(Error::Apart | Error::NoFit)) => Err(Error::Slides),
            (_, anywhere) => anywhere,
        }
    }

    fn search(
        &self,
        mut coarse: Coarse,
        known: Option<RigidTransform>,
        fine: &mut Fine,
        work: &mut Work,
    ) -> Result<Alignment> {
        work.run.progress.begin("Matching features", 0);
        let mut found = coarse.search(known, work);
        if let Err(first @ (Error::Slides | Error::NoFit)) = found.clone() {
            coarse = self.coarse(SECOND_SCALE, work);
            found = coarse.search(known, work).map_err(|second| match second {
                Error::NoFit => first,
                other => other,
            });
        }
        work.run.progress.begin("Aligning", 0);
        fine.polish(found?, coarse.voxel, Standard::VOUCHED, work)
    }
}
