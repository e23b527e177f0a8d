//! Euclidean clustering: the components of the radius graph, found without holding that graph.

use std::cmp::Reverse;

use serde_json::json;

use super::Result;
use crate::compute::search::{Index, Queries};
use crate::compute::{DisjointSets, Run, Timed};
use crate::data::parallel;
use crate::tools::error::{check_filled, check_length, is_finite};
use crate::tools::support::work::Work;
use crate::tools::{
    Array, ArrayKind, Input, Outcome, Output, Param, Product, Statistic, Tool, Unit,
};

const RADIUS: Param<f64> = Param::length("radius", "Gap", 1.0, [0.1, 4.0])
    .short('r')
    .help("Points closer than this are in one group");
const MIN_SIZE: Param<usize> = Param::count("min_size", "Min. size", 1, [1, 10_000])
    .help("A group of fewer points is no cluster");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "cluster",
    label: "Clusters",
    summary: "Split a cloud into the groups that gaps of a given width keep apart",
    details: "Ground joins all that stands on it, so crop that away first, or keep within a class.",
    examples: &["cluster scan.laz -r 0.3 --min-size 50 -o objects.laz"],
    button: "Find clusters",
    activity: "Finding clusters",
    params: &[RADIUS.spec, MIN_SIZE.spec],
    output: Output::Attributes(&[Array::new(
        "cluster",
        ArrayKind::Integers,
        "Each point's cluster: 0 for the largest, and -1 for none",
    )
    .colours("Cluster")]),
    statistics: &[
        Statistic::new("clusters", Unit::Count, "How many clusters there are")
            .shown_as("Clusters found"),
        Statistic::new("largest", Unit::Points, "The size of cluster 0")
            .shown_as("Points in the largest"),
        Statistic::new(
            "unclustered",
            Unit::Points,
            "The points in groups that are too small",
        )
        .shown_as("Points in none"),
    ],
    run,
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let found = clusters(
        input.cloud.index,
        input.params.get(&RADIUS),
        input.params.get(&MIN_SIZE),
        run,
    )?;
    Ok(found.map(|Clusters { labels, sizes }| {
        let clustered: usize = sizes.iter().map(|&size| size as usize).sum();
        let statistics = json!({
            "clusters": sizes.len(),
            "largest": sizes.first().unwrap_or(&0),
            "unclustered": labels.len() - clustered,
        });
        Outcome::new(Product::attributes([labels.into()]), statistics)
    }))
}

const TASK_ROWS: usize = 1 << 10;

/// A cloud, split into groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// Each row's cluster, or −1. They are numbered from the largest, and equal ones by their first
    /// row.
    pub labels: Vec<i32>,
    /// How many points each cluster has.
    pub sizes: Vec<u32>,
}

/// Joins points closer than `radius`. A group of fewer than `min_size` points is no cluster.
pub fn clusters(index: &Index, radius: f64, min_size: usize, run: &Run) -> Result<Timed<Clusters>> {
    let (points, mut work) = (index.points(), Work::new(run));
    check_length("the radius", radius)?;
    check_filled("the cloud", points)?;
    let roots = match index.components(radius, run) {
        Some(roots) => work.take(roots)?,
        None => components_by_lists(index, radius, &mut work)?,
    };
    let clusters = work.measure(|| {
        let mut counts = vec![0u32; roots.len()];
        for (row, &root) in roots.iter().enumerate() {
            // A row that is not finite is alone.
            counts[root as usize] += u32::from(root as usize != row || is_finite(points, row));
        }
        let mut kept = Vec::from_iter(
            (0..counts.len()).filter(|&root| counts[root] as usize >= min_size.max(1)),
        );
        kept.sort_by_key(|&root| Reverse(counts[root]));
        let sizes = kept.iter().map(|&root| counts[root]).collect();
        let mut numbers = vec![-1; roots.len()];
        kept.into_iter()
            .zip(0..)
            .for_each(|(root, number)| numbers[root] = number);
        Clusters {
            labels: roots
                .into_iter()
                .map(|root| numbers[root as usize])
                .collect(),
            sizes,
        }
    });
    work.finish(clusters)
}

/// Each row's lowest connected row, from lists that take bounded memory.
fn components_by_lists(index: &Index, radius: f64, work: &mut Work) -> Result<Vec<u32>> {
    let sets = DisjointSets::new(index.points().len());
    let search = |queries: Queries, cap, run: &Run| {
        Ok(index
            .radius(queries, radius, Some(cap), run)?
            .map(|near| near.neighbours))
    };
    work.within(index, search, |whole, found| {
        parallel::for_each(whole.chunks(TASK_ROWS), |lists| {
            for &(place, row) in lists {
                // Each pair stands in both of its lists.
                let others = found.indices_of(place as usize).iter();
                for &other in others.filter(|&&other| other < row) {
                    sets.join(row, other);
                }
            }
        });
    })?;
    Ok(work.measure(|| sets.into_roots()))
}
