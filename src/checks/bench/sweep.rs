//! Series of searches that each vary one setting, to show where the cost jumps.

use std::sync::Arc;

use super::{Bench, Benchmark, MILLION, Measurement, SAMPLE};
use crate::checks::inputs::{self, Features, Shape};
use crate::checks::verify::Searched;
use crate::compute::search::{Index, Metric, Queries, Search};
use crate::compute::{Device, Result};
use crate::data::{Float, Matrix};

const PREFIX: &str = "sweep/";
/// The CPU takes one row in so many.
const CPU_SHARE: usize = 5;

/// The series that a benchmark belongs to, if it is part of the sweep.
pub fn series_of(name: &str) -> Option<&str> {
    Some(name.strip_prefix(PREFIX)?.rsplit_once('/')?.0)
}

#[derive(Clone, Copy)]
enum Data {
    Cloud(Shape),
    /// With so many degrees of freedom.
    Sheet(usize),
    Table(Features),
}

#[derive(Clone, Copy)]
enum Operator {
    Knn(usize),
    /// With a cap of 16.
    Radius(f64),
    /// One row in so many.
    Sample(usize),
}

#[derive(Clone, Copy)]
struct Setting {
    data: Data,
    rows: usize,
    dim: usize,
    is_f64: bool,
    batch_size: Option<usize>,
    metric: Metric,
    operator: Operator,
}

const CLOUD: Setting = Setting {
    data: Data::Cloud(Shape::Surface),
    rows: MILLION,
    dim: 3,
    is_f64: false,
    batch_size: None,
    metric: Metric::L2,
    operator: Operator::Knn(16),
};
const SHEET: Setting = Setting {
    data: Data::Sheet(3),
    dim: 16,
    ..CLOUD
};
const TABLE: Setting = Setting {
    data: Data::Table(Features::Gaussian),
    rows: 150_000,
    dim: 64,
    ..CLOUD
};

/// `vary` changes the setting to one of the `values`, and names that.
fn series<V>(
    name: &str,
    base: Setting,
    values: impl IntoIterator<Item = V>,
    vary: impl Fn(&mut Setting, V) -> String,
) -> Vec<Benchmark> {
    let benchmark = |value| {
        let mut setting = base;
        let name = format!("{PREFIX}{name}/{}", vary(&mut setting, value));
        // Larger than any device takes unasked.
        Benchmark::new(name, usize::MAX, move |bench| setting.measure(bench))
    };
    values.into_iter().map(benchmark).collect()
}

pub fn benchmarks() -> Vec<Benchmark> {
    let dim = |setting: &mut Setting, dim: usize| {
        setting.dim = dim;
        dim.to_string()
    };
    let metric = |setting: &mut Setting, metric: Metric| {
        setting.metric = metric;
        metric.name().to_owned()
    };
    let precision = |setting: &mut Setting, is_f64: bool| {
        setting.is_f64 = is_f64;
        if is_f64 { "f64" } else { "f32" }.to_owned()
    };
    let shape = |setting: &mut Setting, shape: Shape| {
        setting.data = Data::Cloud(shape);
        shape.name().to_owned()
    };
    let radius = |setting: &mut Setting, radius: f64| {
        setting.operator = Operator::Radius(radius);
        radius.to_string()
    };
    let k = |setting: &mut Setting, k: usize| {
        setting.operator = Operator::Knn(k);
        k.to_string()
    };
    let freedom = |setting: &mut Setting, freedom: usize| {
        setting.data = Data::Sheet(freedom);
        freedom.to_string()
    };
    let kind = |setting: &mut Setting, kind: Features| {
        setting.data = Data::Table(kind);
        kind.name()
    };
    let batch = |setting: &mut Setting, size: usize| {
        setting.batch_size = Some(size);
        size.to_string()
    };
    let with = |base: Setting, rows, operator| Setting {
        rows,
        operator,
        ..base
    };
    let sampling = with(SHEET, 250_000, Operator::Sample(5));
    let capped = with(CLOUD, MILLION, Operator::Radius(0.01));
    let fewer = with(SHEET, 250_000, SHEET.operator);
    let cube = Setting {
        data: Data::Table(Features::Uniform),
        ..CLOUD
    };
    let kinds = [Features::Gaussian, Features::Sentinels, Features::Zeros];
    let kinds = kinds.into_iter().chain([10, 1000].map(Features::Classes));
    let lengths = [Metric::L2, Metric::L1, Metric::Cosine];
    let batch_sizes = [64, 1024, 16_384];
    [
        series(
            "dim/sheet",
            SHEET,
            [4, 8, 9, 12, 13, 32, 64, 128, 129, 256],
            dim,
        ),
        series("dim/uniform", cube, [6, 8, 9, 10], dim),
        series("dim/gaussian", TABLE, [4, 8, 9, 12, 16, 64, 128], dim),
        series("dim/sampling", sampling, [8, 9, 13, 32], dim),
        series("freedom", fewer, [2, 3, 4, 6, 8, 12], freedom),
        series(
            "k",
            CLOUD,
            [1, 3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 80, 81, 256],
            k,
        ),
        series("metric/cloud", CLOUD, lengths, metric),
        series("metric/sheet", SHEET, lengths, metric),
        series("metric/gaussian", TABLE, Metric::ALL, metric),
        series("precision/cloud", CLOUD, [false, true], precision),
        series("precision/sheet", SHEET, [false, true], precision),
        series("batch/cloud", CLOUD, batch_sizes, batch),
        series("batch/gaussian", TABLE, batch_sizes, batch),
        series("kind/table", TABLE, kinds, kind),
        series(
            "kind/capped",
            capped,
            [Shape::Surface, Shape::Duplicates],
            shape,
        ),
        series("radius", CLOUD, [0.01, 0.03, 0.1, 0.3], radius),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The same for a user's own features: each metric, and each k under cosine.
pub fn of_features(name: &str, rows: Arc<Matrix>) -> Vec<Benchmark> {
    let by_metric = Metric::ALL.map(|metric| (format!("metric/{}", metric.name()), metric, 16));
    let by_k = [1, 16, 64, 256].map(|k| (format!("k/{k}"), Metric::Cosine, k));
    let benchmark = |(step, metric, k)| {
        let rows = rows.clone();
        let setting = Setting {
            metric,
            operator: Operator::Knn(k),
            ..TABLE
        };
        Benchmark::new(format!("{PREFIX}{name}/{step}"), rows.len(), move |bench| {
            setting.measure_on(&rows, bench)
        })
    };
    by_metric.into_iter().chain(by_k).map(benchmark).collect()
}

impl Setting {
    fn points<T: Float>(self, rows: usize) -> Matrix {
        match self.data {
            Data::Cloud(shape) => shape.cloud::<T>(rows, 1),
            Data::Sheet(freedom) => inputs::sheet::<T>(rows, self.dim, freedom, 1),
            Data::Table(kind) => kind.table::<T>(rows, self.dim, 1),
        }
    }

    fn measure(self, bench: &Bench) -> Result<Measurement> {
        let rows = match bench.run.device {
            Device::Cuda => self.rows,
            Device::Cpu | Device::Auto => self.rows / CPU_SHARE,
        };
        let points = Arc::new(if self.is_f64 {
            self.points::<f64>(rows)
        } else {
            self.points::<f32>(rows)
        });
        self.measure_on(&points, bench)
    }

    fn measure_on(self, points: &Arc<Matrix>, bench: &Bench) -> Result<Measurement> {
        let rows = points.len();
        let Self {
            metric, batch_size, ..
        } = self;
        let index = || match batch_size {
            Some(size) => inputs::batched_index(points, size),
            None => Index::new(points.clone()),
        };
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        let searched = Searched {
            metric,
            batch_size,
            ..Searched::from(&**points)
        };
        let cap = Some(16);
        match self.operator {
            Operator::Knn(k) => bench.time(
                |run| index().knn(search, k, run),
                |found| (rows, searched.check_nearest(&found, SAMPLE)),
            ),
            Operator::Radius(radius) => bench.time(
                |run| index().radius(search, radius, cap, run),
                |found| {
                    let verdict = searched.check_within(&found.neighbours, radius, cap, SAMPLE);
                    (rows, verdict)
                },
            ),
            Operator::Sample(share) => bench.time(
                |run| index().farthest(rows / share, metric, run),
                |found| (found.len(), searched.check_farthest(&found[..SAMPLE])),
            ),
        }
    }
}
