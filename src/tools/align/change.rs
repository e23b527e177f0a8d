//! Frees a fit from a part of the scan that has changed.
//!
//! A large part that rose or sank a little tilts the fit, until no part lies closer than another and
//! no weight can tell them apart. So each of several sectors is fitted by itself, and the one that
//! leaves the least median residual over the whole scan wins, as in Rousseeuw's least median of
//! squares.

use std::f64::consts::{PI, TAU};

use nalgebra::{Matrix3, Vector3};

use super::RigidTransform;
use super::icp::deviation;
use super::matches::Match;
use super::step::System;
use crate::tools::support::patch::{dot, minus};

const MOST_MATCHES: usize = 1000;
/// The scan is cut into this many wedges, and a sector is this many of them side by side.
const WEDGES: usize = 8;
const SECTOR_WEDGES: [usize; 2] = [4, 2];
/// A step must leave under this share of the median.
const WORTHWHILE: f64 = 0.9;

/// A step to where most of the scan lies closer, if there is one. A sector is fitted under the first
/// of the `cutoffs`, and then all that agrees with it under the second. The matches must not be empty.
pub fn step_past_change(matches: &[Match], cutoffs: [f64; 2]) -> Option<RigidTransform> {
    let stride = matches.len().div_ceil(MOST_MATCHES);
    let matches = Vec::from_iter(matches.iter().copied().step_by(stride));
    let wedges = wedges(&matches);
    let from_sector = |first: usize, width: usize| {
        let is_inside = |(_, wedge): &(_, &usize)| (*wedge + WEDGES - first) % WEDGES < width;
        let inside = matches.iter().zip(&wedges).filter(is_inside);
        let sector = Vec::from_iter(inside.map(|(&found, _)| found));
        let (rough, _) = System::of(&sector, cutoffs[0]).ok()?.step();
        let (further, _) = System::of(&moved(&matches, rough), cutoffs[1]).ok()?.step();
        let step = further.after(rough);
        Some((deviation(&moved(&matches, step)).ok()?, step))
    };
    let sectors = SECTOR_WEDGES
        .into_iter()
        .flat_map(|width| (0..WEDGES).map(move |first| (first, width)));
    let steps = sectors.filter_map(|(first, width)| from_sector(first, width));
    let (least, step) = steps.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (least < WORTHWHILE * deviation(&matches).ok()?).then_some(step)
}

/// The matches after a step, if they kept their planes.
fn moved(matches: &[Match], step: RigidTransform) -> Vec<Match> {
    let moved = |found: &Match| {
        let point = step.point(found.point);
        Match {
            point,
            residual: found.residual + dot(minus(point, found.point), found.normal),
            ..*found
        }
    };
    matches.iter().map(moved).collect()
}

/// Each match's wedge, around their middle and in the plane of their widest spread.
fn wedges(matches: &[Match]) -> Vec<usize> {
    let points = || matches.iter().map(|found| Vector3::from(found.point));
    let centre = points().sum::<Vector3<f64>>() / matches.len() as f64;
    let arms = || points().map(|point| point - centre);
    let spread: Matrix3<f64> = arms().map(|arm| arm * arm.transpose()).sum();
    let axes = spread
        .try_svd(false, true, f64::EPSILON, 100)
        .and_then(|factors| factors.v_t);
    let axes = axes.unwrap_or(Matrix3::identity());
    let wedge = |arm| {
        let along: Vector3<f64> = axes * arm;
        ((along.y.atan2(along.x) + PI) / TAU * WEDGES as f64) as usize % WEDGES
    };
    arms().map(wedge).collect()
}
