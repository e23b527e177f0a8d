//! Places features in a plane or in space, by UMAP or PCA.

use std::sync::Arc;

use serde_json::json;

use super::Result;
use crate::compute::project::{Umap, UmapSettings, pca};
use crate::compute::search::{Index, Metric};
use crate::compute::{Backend, Phase, Run, Timed, Timings};
use crate::data::Matrix;
use crate::tools::error::{check_filled, parameter};
use crate::tools::{Input, Outcome, Output, Param, Params, Product, Sign, Statistic, Tool, Unit};

const USUAL: UmapSettings = UmapSettings::DEFAULT;

#[doc(hidden)]
pub const METHOD: Param<String> = Param::choice(
    "method",
    "Place by",
    &[["umap", "UMAP"], ["pca", "PCA"]],
)
.help(
    "UMAP keeps each row by its nearest, and PCA shows the directions in which the rows vary most",
);
#[doc(hidden)]
pub const DIM: Param<usize> =
    Param::count("dim", "Dimensions", USUAL.dim, [2, 3]).help("2 for a flat picture, or 3");
const K: Param<usize> = Param::count("k", "k", USUAL.k, [1, 100])
    .help("How many other rows UMAP ties each row to. More show the larger structure");
const MIN_DIST: Param<f64> = Param::number("min_dist", "Min. dist.", USUAL.min_dist, [0.001, 1.0])
    .sign(Sign::NotNegative)
    .help("How close UMAP lets tied rows come, up to the spread. Less gives tighter clusters");
const SPREAD: Param<f64> = Param::number("spread", "Spread", USUAL.spread, [1.0, 10.0])
    .help("The distance over which closeness falls off in UMAP's result, which gives it its scale");
#[doc(hidden)]
pub const METRIC: Param<String> = Param::choice(
    "metric",
    "Metric",
    &[["l2", "L2"], ["l1", "L1"], ["cosine", "Cosine"]],
)
.help("How UMAP measures the distance between rows");
#[doc(hidden)]
pub const EPOCHS: Param<Option<usize>> = Param::count("epochs", "Epochs", 200, [1, 1000])
    .help("UMAP's passes over the ties: by default 500 for up to 10,000 rows, and 200 for more")
    .optional();
const SEED: Param<usize> = Param::count("seed", "Seed", USUAL.seed as usize, [0, 99])
    .help("Picks the random numbers. A seed gives the same result on every device");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "project",
    label: "Project",
    summary: "Place features in two or three dimensions, by UMAP or PCA",
    details: "UMAP follows each row's exact nearest neighbours. A row that is not finite gets NaN. Where a \
        file has both positions and features, the features are projected.",
    examples: &[
        "project embeddings.npy --method umap -o map.npz",
        "project nodes.emb --metric cosine -k 30 --min-dist 0.01 --dim 3 -o map.ply",
    ],
    button: "Project",
    activity: "Projecting",
    params: &[
        METHOD.spec,
        DIM.spec,
        K.spec,
        MIN_DIST.spec,
        SPREAD.spec,
        METRIC.spec,
        EPOCHS.spec,
        SEED.spec,
    ],
    output: Output::Positions,
    statistics: &[Statistic::new(
        "placed",
        Unit::Points,
        "The rows that are finite, and so have a position",
    )],
    run,
    ..Tool::BLANK
};

/// `params` are [completed](Params::completed).
#[doc(hidden)]
pub fn settings(params: &Params) -> UmapSettings {
    UmapSettings {
        dim: params.get(&DIM),
        k: params.get(&K),
        min_dist: params.get(&MIN_DIST),
        spread: params.get(&SPREAD),
        metric: Metric::named(&params.get(&METRIC)).expect("the choices are the metrics' names"),
        epochs: params.get(&EPOCHS),
        seed: params.get(&SEED) as u64,
    }
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let settings = settings(input.params);
    if settings.dim > 3 {
        return Err(parameter("dim", "2 or 3", settings.dim));
    }
    let of_features = index_of_features(input)?;
    let index = of_features.as_ref().unwrap_or(input.cloud.index);
    check_filled("the input", index.points())?;
    let mut timings = Timings::new(Backend::Cpu);
    let positions = if input.params.get(&METHOD) == "pca" {
        timings.measure(Phase::Query, || {
            pca(index.points(), settings.dim, settings.seed, &run.progress)
        })?
    } else {
        let mut umap = Umap::new(index, &settings, run)?;
        timings.add(&umap.timings);
        timings.add(&umap.value.run_to_rest(run)?);
        umap.value.positions()
    };
    let statistics = json!({ "placed": positions.finite_rows() });
    let positions = first_columns(&positions, settings.dim);
    let value = Outcome::new(Product::Positions(Arc::new(positions)), statistics);
    Ok(Timed { value, timings })
}

/// Present if the cloud's own index is over its positions, and it has features too.
fn index_of_features(input: &Input) -> Result<Option<Index>> {
    let dataset = input.cloud.dataset;
    let (Some(_), Some(features)) = (&dataset.positions, &dataset.features) else {
        return Ok(None);
    };
    let features = dataset.searchable(Arc::clone(features));
    Ok(Some(match input.cloud.index.batches() {
        Some(batches) => Index::batched(features, batches.clone())?,
        None => Index::new(features),
    }))
}

fn first_columns(positions: &Matrix, dim: usize) -> Matrix {
    crate::with_rows!(positions, rows => {
        let kept = rows.values().chunks(rows.dim()).flat_map(|row| &row[..dim]);
        Matrix::new(kept.copied().collect(), dim)
    })
}
