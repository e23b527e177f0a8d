//! The pose that picked pairs of points give, and how far each pair then lies apart.

use super::RigidTransform;
use crate::data::Matrix;
use crate::tools::error::is_finite;
use crate::tools::support::patch::{Vector, distance};
use crate::tools::{Error, Result};

/// Pairs that miss each other by this share of their spread do not show the same things.
const MOST_MISMATCH: f64 = 0.3;

/// Places that both clouds show: each in the scan, and in the reference.
pub struct PickedPairs(Vec<[Vector; 2]>);

impl PickedPairs {
    /// From each place's row in the scan and its row in the reference.
    pub fn new(scan: &Matrix, reference: &Matrix, pairs: &[[u32; 2]]) -> Result<Self> {
        let position = |what: &str, points: &Matrix, row: u32| match row as usize {
            row if row < points.len() && is_finite(points, row) => Ok(points.position(row)),
            row => Err(Error::Pairs(format!(
                "the {what} has no finite point {row}"
            ))),
        };
        let ends = |&[from, to]: &[u32; 2]| {
            Ok([
                position("scan", scan, from)?,
                position("reference", reference, to)?,
            ])
        };
        pairs.iter().map(ends).collect::<Result<_>>().map(Self)
    }

    /// The transform that brings the pairs closest, however far apart that leaves them.
    pub fn best_fit(&self) -> Result<RigidTransform> {
        let count = self.0.len();
        if count < 3 {
            return Err(Error::Pairs(format!(
                "three or more are needed, and there are {count}"
            )));
        }
        let cause = "they lie along one line. Pick points that span a wide triangle";
        RigidTransform::fitted(&self.0).ok_or_else(|| Error::Pairs(cause.to_owned()))
    }

    /// How far apart `transform` leaves each pair.
    pub fn residuals(&self, transform: RigidTransform) -> Vec<f64> {
        let residual = |&[from, to]: &[Vector; 2]| distance(transform.point(from), to);
        self.0.iter().map(residual).collect()
    }

    /// The best fit, if it is close enough to start from.
    pub(super) fn start(&self) -> Result<RigidTransform> {
        let transform = self.best_fit()?;
        let missed: f64 = self.residuals(transform).iter().map(|gap| gap * gap).sum();
        let count = self.0.len() as f64;
        let centre = [0, 1, 2].map(|axis| self.0.iter().map(|[_, to]| to[axis] / count).sum());
        let arms = self.0.iter().map(|&[_, to]| distance(to, centre));
        if missed > MOST_MISMATCH.powi(2) * arms.map(|arm| arm * arm).sum::<f64>() {
            let cause = "they lie differently in the two clouds. Check that each pair is one place, in one unit";
            return Err(Error::Pairs(cause.to_owned()));
        }
        Ok(transform)
    }
}
