//! UMAP's settings, and the curve of closeness that follows from them.

use nalgebra::{Matrix2, Vector2};

use crate::compute::cuda::abi::Curve;
use crate::compute::search::Metric;
use crate::compute::{Error, Result};

/// Up to this many rows, more epochs cost little.
const FEW_ROWS: usize = 10_000;
const MOST_EPOCHS: usize = 1_000_000;
/// So that positions stay well within 32-bit floats.
const SPREADS: std::ops::RangeInclusive<f64> = 1e-20..=1e20;

/// What a UMAP is made with. The defaults are umap-learn's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UmapSettings {
    /// 2 or 3.
    pub dim: usize,
    /// How many other rows each row is tied to.
    pub k: usize,
    /// How close tied rows may come. At most `spread`.
    pub min_dist: f64,
    /// The distance over which closeness falls off, which gives the result its scale.
    pub spread: f64,
    /// Any but the dot product, which is no distance.
    pub metric: Metric,
    /// By default 500 for up to 10,000 rows, and 200 for more.
    pub epochs: Option<usize>,
    /// Picks the start and the rows that push.
    pub seed: u64,
}

impl Default for UmapSettings {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl UmapSettings {
    /// As [`Default`] gives them.
    pub const DEFAULT: Self = Self {
        dim: 2,
        k: 15,
        min_dist: 0.1,
        spread: 1.0,
        metric: Metric::L2,
        epochs: None,
        seed: 0,
    };

    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<()> {
        let refuse = |name, expected, value: &dyn ToString| {
            Err(Error::parameter(name, expected, value.to_string()))
        };
        if !matches!(self.dim, 2 | 3) {
            return refuse("dim", "2 or 3", &self.dim);
        }
        if self.k == 0 {
            return refuse("k", "at least 1", &self.k);
        }
        if !SPREADS.contains(&self.spread) {
            return refuse("the spread", "from 1e-20 to 1e20", &self.spread);
        }
        if !(0.0..=self.spread).contains(&self.min_dist) {
            return refuse("the least distance", "from 0 to the spread", &self.min_dist);
        }
        if self.metric == Metric::Dot {
            return refuse("the metric", "l2, l1 or cosine", &self.metric.name());
        }
        match self.epochs {
            Some(epochs) if !(1..=MOST_EPOCHS).contains(&epochs) => {
                refuse("the number of epochs", "from 1 to 1,000,000", &epochs)
            }
            _ => Ok(()),
        }
    }

    /// The epochs that so many rows get.
    pub fn epochs_for(&self, rows: usize) -> u32 {
        let usual = if rows <= FEW_ROWS { 500 } else { 200 };
        self.epochs.unwrap_or(usual) as u32
    }

    /// Closeness is 1 / (1 + a d²ᵇ), with d in units of the spread. This is the curve nearest to one
    /// that is 1 up to the least distance and then falls exponentially, by Gauss–Newton steps over
    /// the distances that umap-learn fits.
    pub(super) fn curve(&self) -> Curve {
        let flat = self.min_dist / self.spread;
        let mut fit = Vector2::new(0.0, 1.0);
        for _ in 0..30 {
            let mut normal = Matrix2::zeros();
            let mut gradient = Vector2::zeros();
            for distance in (1..300).map(|step| 3.0 * f64::from(step) / 299.0) {
                let terms = Vector2::new(1.0, 2.0 * distance.ln());
                let closeness = 1.0 / (1.0 + fit.dot(&terms).exp());
                let slope = terms * closeness * (closeness - 1.0);
                normal += slope * slope.transpose();
                gradient += slope * ((flat - distance).exp().min(1.0) - closeness);
            }
            fit += normal.try_inverse().unwrap_or_default() * gradient;
        }
        Curve {
            log2_a: (fit.x / std::f64::consts::LN_2) as f32,
            b: fit.y as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_is_umap_learns() {
        for (min_dist, a, b) in [
            (0.0, 1.9328, 0.7905),
            (0.1, 1.5769, 0.8951),
            (0.5, 0.5830, 1.3342),
            (1.0, 0.1150, 1.9292),
        ] {
            let settings = UmapSettings {
                min_dist,
                ..UmapSettings::DEFAULT
            };
            let curve = settings.curve();
            let error = (curve.log2_a.exp2() - a).abs().max((curve.b - b).abs());
            assert!(error < 1e-3, "{min_dist} is off by {error}");
        }
    }
}
