//! Statistical outliers: points whose neighbours are unusually far away.

use serde::{Deserialize, Serialize};

use super::error::check_filled;
use super::field::Totals;
use super::work::Work;
use super::{Error, Field, Result};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::{Values, parallel};

/// The attributes that hold the results.
pub const OUTLIER: &str = "outlier";
pub const SPACING: &str = "spacing";

#[derive(Clone, Debug, PartialEq)]
pub struct Spacing {
    /// Each point's mean distance to its `k` nearest, or to as many as there are.
    pub of_point: Field,
    pub spread: Spread,
}

/// Of the spacing over the cloud. Any threshold follows from these, with no new search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
}

pub fn spacing(index: &Index, k: usize, run: &Run) -> Result<Timed<Spacing>> {
    let (points, mut work) = (index.points(), Work::new(run));
    check_filled("the cloud", points)?;
    let mut of_point = Field::suited_to(&[points]);
    work.own_nearest(index, k, |rows, found| {
        of_point.append(rows.len(), |place| match found.indices_of(place).len() {
            0 => f64::NAN,
            count => found.entries(place).take(count).map(|entry| found.distance(entry)).sum::<f64>() / count as f64,
        });
    })?;
    let totals = Totals::of(points.len(), |row| of_point.get(row));
    if totals.count == 0 {
        return Err(Error::Alone);
    }
    let mean = totals.mean();
    let deviation = Totals::of(points.len(), |row| of_point.get(row) - mean).rms();
    work.finish(Spacing { of_point, spread: Spread { mean, deviation } })
}

impl Spread {
    /// The spacing above which a point is an outlier.
    pub fn threshold(self, sigma: f64) -> f64 {
        self.mean + sigma * self.deviation
    }

    /// 1 for each outlier, and 0 for the rest, among which are the points with no spacing.
    pub fn flags(self, spacing: &Values, sigma: f64) -> Vec<u8> {
        let threshold = self.threshold(sigma);
        parallel::collect(spacing.len(), |row| u8::from(spacing.number(row) > threshold))
    }
}
