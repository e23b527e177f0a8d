//! Euclidean clustering: the components of the radius graph, found without holding that graph.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use super::Result;
use crate::compute::search::{Index, Queries};
use crate::compute::{Run, Timed};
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
    let parents = parallel::collect(points.len(), |row| AtomicU32::new(row as u32));
    let search = |queries: Queries, cap, run: &Run| {
        Ok(index
            .radius(queries, radius, Some(cap), run)?
            .map(|near| near.neighbours))
    };
    work.within(index, search, |whole, found| {
        parallel::for_each(whole.chunks(TASK_ROWS), |lists| {
            for &(place, row) in lists {
                // Each pair stands in both of its lists.
                let earlier = found
                    .indices_of(place as usize)
                    .iter()
                    .filter(|&&other| other < row);
                earlier.for_each(|&other| join(&parents, row, other));
            }
        });
    })?;

    let clusters = work.measure(|| {
        let mut roots: Vec<u32> = parents.into_iter().map(AtomicU32::into_inner).collect();
        let mut counts = vec![0u32; roots.len()];
        // A parent comes before its children, so one pass in order reaches every root.
        for row in 0..roots.len() {
            roots[row] = roots[roots[row] as usize];
            counts[roots[row] as usize] += u32::from(is_finite(points, row));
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

/// The higher root goes under the lower, so a group's root is its first row whatever the threads
/// do.
fn join(parents: &[AtomicU32], mut a: u32, mut b: u32) {
    loop {
        (a, b) = (root_of(parents, a), root_of(parents, b));
        if a == b
            || parents[a.max(b) as usize]
                .compare_exchange(a.max(b), a.min(b), Relaxed, Relaxed)
                .is_ok()
        {
            return;
        }
    }
}

/// Halves the path on the way. Any ancestor is a sound parent, so a stale store does no harm.
fn root_of(parents: &[AtomicU32], mut node: u32) -> u32 {
    loop {
        let parent = parents[node as usize].load(Relaxed);
        let grandparent = parents[parent as usize].load(Relaxed);
        if parent == grandparent {
            return parent;
        }
        parents[node as usize].store(grandparent, Relaxed);
        node = grandparent;
    }
}
