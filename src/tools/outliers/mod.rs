//! Statistical outliers: points whose neighbours are unusually far away.

mod streamed;

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Error, Field, Result};
use crate::compute::search::reduce::Neighbourhoods;
use crate::compute::search::{Index, Neighbourhood};
use crate::compute::{Run, Timed};
use crate::data::{Values, parallel};
use crate::tools::error::check_filled;
use crate::tools::support::field::Totals;
use crate::tools::support::nearest::mean_distances;
use crate::tools::support::work::Work;
use crate::tools::{
    Array, ArrayKind, Input, Outcome, Output, Param, Product, Sign, Statistic, Streaming, Tool,
    Unit,
};

const K: Param<usize> = Param::count("k", "k", 16, [1, 256])
    .help("A point's spacing is its mean distance to this many nearest");
const SIGMA: Param<f64> = Param::number("sigma", "Sigma", 2.0, [0.1, 20.0])
    .sign(Sign::NotNegative)
    .threshold()
    .help("The threshold, in standard deviations above the mean spacing");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "outliers",
    label: "Outliers",
    summary: "Find the points whose neighbours are unusually far away",
    details: "An outlier's spacing exceeds the cloud's mean by sigma standard deviations.",
    examples: &[
        "outliers scan.laz -k 16 --sigma 2 --remove -o clean.laz",
        "outliers scan.ply -o outliers.npz",
    ],
    button: "Find outliers",
    activity: "Finding outliers",
    params: &[K.spec, SIGMA.spec],
    output: Output::Attributes(&[
        Array::new(
            "outlier",
            ArrayKind::Mask {
                layer_prefix: "Cleaned",
            },
            "Whether each point is an outlier",
        )
        .lost_by_thinning(),
        Array::new(
            "spacing",
            ArrayKind::Floats,
            "Each point's mean distance to its k nearest",
        )
        .lost_by_thinning(),
    ]),
    statistics: &[
        Statistic::new("outliers", Unit::Points, "The points beyond the threshold")
            .shown_as("Outliers found"),
        Statistic::new(
            "threshold",
            Unit::Length,
            "The spacing above which a point is an outlier",
        )
        .shown_as("Threshold"),
        Statistic::new(
            "mean",
            Unit::Length,
            "The mean of the spacing over the cloud",
        )
        .shown_as("Mean spacing"),
        Statistic::new(
            "deviation",
            Unit::Length,
            "The standard deviation of the spacing",
        ),
    ],
    run,
    streaming: Some(Streaming {
        suits: |_| true,
        run: streamed::run,
    }),
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let measured = match input.previous {
        Some(previous) => {
            let [mean, deviation] =
                ["mean", "deviation"].map(|name| previous.statistics.number(name));
            let spacing = Arc::clone(&previous.columns()[1]);
            Work::new(run).finish((spacing, SpacingStats { mean, deviation }))?
        }
        None => spacing(input.cloud.index, input.params.get(&K), run)?
            .map(|found| (Arc::new(found.of_point.0), found.stats)),
    };
    let sigma = input.params.get(&SIGMA);
    Ok(measured.map(|(spacing, stats)| {
        let flags = stats.flags(&spacing, sigma);
        let statistics = stats.statistics(flags.iter().filter(|&&flag| flag == 1).count(), sigma);
        Outcome::new(
            Product::Attributes(vec![Arc::new(flags.into()), spacing]),
            statistics,
        )
    }))
}

/// A spacing this many times the usual one comes from a no-data value, such as −3.4e38. It stays
/// out of the mean and the deviation, where it would hide every other outlier.
const NO_DATA_RATIO: f64 = 1e9;
/// Spacings that give the usual one.
const SAMPLE: usize = 4096;

/// How far apart the points are.
#[derive(Clone, Debug, PartialEq)]
pub struct Spacing {
    /// Each point's mean distance to its `k` nearest, or to as many as there are.
    pub of_point: Field,
    /// Over the whole cloud.
    pub stats: SpacingStats,
}

/// Of the spacing over the cloud. Any threshold follows from these, with no new search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpacingStats {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub deviation: f64,
}

/// Measures each point against its `k` nearest. [`SpacingStats::flags`] then marks the outliers.
pub fn spacing(index: &Index, k: usize, run: &Run) -> Result<Timed<Spacing>> {
    let (points, mut work) = (index.points(), Work::new(run));
    check_filled("the cloud", points)?;
    let lists = Neighbourhoods::own(Neighbourhood::Knn(k));
    let of_point = mean_distances(index, lists, &mut work)?;
    let usual = usual_spacing(&of_point);
    let of_point = with_no_data_apart(of_point, index, usual);
    let ceiling = NO_DATA_RATIO * usual;
    let counted = |row: usize| {
        Some(of_point.get(row))
            .filter(|&spacing| spacing <= ceiling)
            .unwrap_or(f64::NAN)
    };
    let totals = Totals::of(points.len(), counted);
    if totals.count == 0 {
        return Err(Error::Alone);
    }
    let mean = totals.mean();
    let offset = |row: usize| (counted(row) - mean).abs();
    let deviation = Totals::of(points.len(), offset).rms(points.len(), offset);
    work.finish(Spacing {
        of_point,
        stats: SpacingStats { mean, deviation },
    })
}

/// The points of a no-data patch are each other's neighbours. They show by a coordinate too large
/// for any float to resolve the usual spacing, and get its size for their spacing, as a lone one has.
fn with_no_data_apart(of_point: Field, index: &Index, usual: f64) -> Field {
    if index.largest_value() * f64::EPSILON <= usual {
        return of_point;
    }
    let points = index.points();
    let size =
        |row| (0..points.dim()).fold(0.0, |most, axis| points.get(row, axis).abs().max(most));
    let is_huge = |row| size(row) * f64::EPSILON > usual;
    let is_no_data = |row| is_huge(row) && of_point.get(row) < size(row);
    let is_sound = |row| !is_huge(row) && !of_point.get(row).is_nan();
    let count = points.len();
    if parallel::position(count, is_no_data).is_none()
        || parallel::position(count, is_sound).is_none()
    {
        return of_point;
    }
    let spacing = |row| {
        if is_no_data(row) {
            size(row)
        } else {
            of_point.get(row)
        }
    };
    Field(parallel::collect(count, spacing).into())
}

/// The upper quartile of a sample of the spacings, or infinity if that says nothing of the cloud's
/// scale.
fn usual_spacing(of_point: &Field) -> f64 {
    let count = of_point.0.len();
    let sample = (0..count)
        .step_by(count.div_ceil(SAMPLE))
        .map(|row| of_point.get(row));
    upper_quartile(sample.collect())
}

fn upper_quartile(mut sample: Vec<f64>) -> f64 {
    sample.retain(|spacing| !spacing.is_nan());
    sample.sort_unstable_by(f64::total_cmp);
    let quartile = sample.get(sample.len().saturating_sub(1) * 3 / 4);
    quartile
        .copied()
        .filter(|&spacing| spacing > 0.0)
        .unwrap_or(f64::INFINITY)
}

impl SpacingStats {
    fn statistics(self, outliers: usize, sigma: f64) -> Value {
        json!({
            "outliers": outliers,
            "threshold": self.threshold(sigma),
            "mean": self.mean,
            "deviation": self.deviation,
        })
    }

    /// The spacing above which a point is an outlier.
    pub fn threshold(self, sigma: f64) -> f64 {
        self.mean + sigma * self.deviation
    }

    /// 1 for each outlier, and 0 for the rest, among which are the points with no spacing.
    pub fn flags(self, spacing: &Values, sigma: f64) -> Vec<u8> {
        let threshold = self.threshold(sigma);
        parallel::collect(spacing.len(), |row| {
            u8::from(spacing.number(row) > threshold)
        })
    }
}
