//! The least-squares problem of one step, in units where any transform of length 1 moves the points
//! by 1 on average. An eigenvalue is then the share of a transform that leaves the surface,
//! whatever the size and shape of the clouds.

use nalgebra::{Matrix3, Matrix6, Rotation3, Vector3, Vector6};

use super::RigidTransform;
use super::icp::CUTOFF;
use super::matches::Match;
use crate::tools::support::patch::{cross, dot, minus};
use crate::tools::{Error, Result};

/// A transform that leaves the surface by less than a hundredth of its length is free.
const FREE: f64 = 1e-4;
/// Keeps a step from running along a free transform.
const DAMPING: f64 = 1e-5;
/// The linear model is trusted for turns of up to this many radians.
const LARGEST_TURN: f64 = 0.2;

pub struct System {
    centre: Vector3<f64>,
    /// From these units to a turn and a shift.
    units: Matrix6<f64>,
    stiffness: Matrix6<f64>,
    /// The same from the normals of both clouds, one on each side of the product. Their noise then
    /// cancels, where on a rough plane it would pass for shape.
    shared_stiffness: Matrix6<f64>,
    /// What the scan's own planes would give if every match were close.
    full_stiffness: Matrix6<f64>,
    pull: Vector6<f64>,
    /// How many matches of equal weight would be as good.
    effective_count: f64,
    /// The mean cosine between matched normals.
    agreement: f64,
}

impl System {
    pub fn of(matches: &[Match], cutoff: f64) -> Result<Self> {
        let noise = (cutoff / CUTOFF).powi(2);
        // The planes of thick patches, as in trees, count for little.
        let flatness = |m: &Match| noise / (noise + m.thickness);
        let weight =
            |m: &Match| (1.0 - (m.residual / cutoff).powi(2)).max(0.0).powi(2) * flatness(m);
        let weighted = Vec::from_iter(
            matches
                .iter()
                .map(|found| (weight(found), found))
                .filter(|pair| pair.0 > 0.0),
        );
        let origin = weighted.first().ok_or(Error::Apart)?.1.point;
        let total: f64 = weighted.iter().map(|pair| pair.0).sum();
        let mean = |axis: usize| {
            weighted
                .iter()
                .map(|(weight, m)| weight * (m.point[axis] - origin[axis]))
                .sum::<f64>()
        };
        let centre = std::array::from_fn(|axis| origin[axis] + mean(axis) / total);

        let (mut moments, mut pull) = ([[0.0; 3]; 3], [[0.0; 6]]);
        let [mut own, mut shared, mut full] = [[[0.0; 6]; 6]; 3];
        for found in matches {
            let (arm, share) = (minus(found.point, centre), weight(found) / total);
            let [along, along_own] = [found.normal, found.own_normal].map(|normal| {
                let [x, y, z] = cross(arm, normal);
                [x, y, z, normal[0], normal[1], normal[2]]
            });
            add_product(&mut moments, share, arm, arm);
            add_product(&mut pull, share, [-found.residual], along);
            add_product(&mut own, share, along, along);
            add_product(&mut shared, share, along, along_own);
            add_product(&mut full, flatness(found) / total, along_own, along_own);
        }
        let moments = Matrix3::from(moments);
        let inertia = (Matrix3::identity() * moments.trace() - moments).cholesky();
        let turns = inertia
            .and_then(|inertia| inertia.l().transpose().try_inverse())
            .ok_or(Error::Slides)?;
        let mut units = Matrix6::identity();
        units.fixed_view_mut::<3, 3>(0, 0).copy_from(&turns);
        let in_units = |sums| units.transpose() * Matrix6::from(sums) * units;
        Ok(Self {
            centre: centre.into(),
            units,
            stiffness: in_units(own),
            shared_stiffness: in_units(shared).symmetric_part(),
            full_stiffness: in_units(full),
            pull: units.transpose() * Vector6::from(pull[0]),
            agreement: weighted
                .iter()
                .map(|(weight, m)| weight * dot(m.normal, m.own_normal))
                .sum::<f64>()
                / total,
            effective_count: total * total
                / weighted.iter().map(|pair| pair.0 * pair.0).sum::<f64>(),
        })
    }

    /// The best transform, and how far it moves the points.
    pub fn step(&self) -> (RigidTransform, f64) {
        let factors = (self.stiffness + Matrix6::identity() * DAMPING).cholesky();
        let solution = factors.map_or(Vector6::zeros(), |factors| factors.solve(&self.pull));
        let step = self.units * solution;
        let step = step * (LARGEST_TURN / step.xyz().norm()).min(1.0);
        let rotation = *Rotation3::new(step.xyz()).matrix();
        (
            RigidTransform::new(
                rotation,
                self.centre,
                self.centre + Vector3::new(step[3], step[4], step[5]),
            ),
            solution.norm(),
        )
    }

    /// The least share of the shape that the close matches carry, against any transform. In a false
    /// pose the ground may fit, and with it most of the points, while few of the walls do.
    pub fn support(&self) -> f64 {
        let whitening = self
            .full_stiffness
            .cholesky()
            .and_then(|full| full.l().try_inverse());
        whitening
            .map(|by| by * self.shared_stiffness * by.transpose())
            .filter(|shares| shares.sum().is_finite())
            .map_or(0.0, |shares| shares.symmetric_eigenvalues().min())
    }

    /// Whether every transform leaves the surface, by more than chance can explain.
    pub fn is_pinned(&self) -> bool {
        // Turned to one side, even normals at random agree by a half, and share half of their
        // stiffness.
        let chance =
            (5.0 / self.effective_count.sqrt()).clamp(0.05, 0.5) + 1.2 * (1.0 - self.agreement);
        (self.shared_stiffness - self.stiffness * chance - Matrix6::identity() * FREE)
            .cholesky()
            .is_some()
    }
}

#[inline]
fn add_product<const M: usize, const N: usize>(
    sums: &mut [[f64; N]; M],
    weight: f64,
    a: [f64; M],
    b: [f64; N],
) {
    for row in 0..M {
        for column in 0..N {
            sums[row][column] += weight * a[row] * b[column];
        }
    }
}
