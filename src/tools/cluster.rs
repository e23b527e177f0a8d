//! Euclidean clustering: the components of the radius graph, found without holding that graph.

use serde_json::json;

use super::Result;
use crate::compute::search::reduce::{List, Neighbourhoods};
use crate::compute::search::{Components, Index, Neighbourhood};
use crate::compute::{self, DisjointSets, Run, Timed};
use crate::data::{NONE, parallel};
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
    let found = (index.components(radius, min_size, run))
        .unwrap_or_else(|| components_by_lists(index, radius, min_size, run));
    let Components { labels, sizes } = work.take(found)?;
    // `NONE` has the bits of −1.
    let labels = bytemuck::cast_vec(labels);
    work.finish(Clusters { labels, sizes })
}

/// From lists that take bounded memory.
fn components_by_lists(
    index: &Index,
    radius: f64,
    min_size: usize,
    run: &Run,
) -> compute::Result<Timed<Components>> {
    let points = index.points();
    let sets = DisjointSets::new(points.len());
    let join = |list: List| {
        // Each pair stands in both of its lists.
        for &other in list
            .indices
            .iter()
            .filter(|&&other| (other as usize) < list.row)
        {
            sets.join(list.row as u32, other);
        }
    };
    let lists = Neighbourhoods::own(Neighbourhood::Radius { radius, cap: None });
    let joined = index.for_each_list(lists, None, &join, run)?;
    let roots = sets.into_roots();
    let roots = parallel::collect(roots.len(), |row| match is_finite(points, row) {
        true => roots[row],
        false => NONE,
    });
    Ok(joined.map(|()| Components::of_groups(roots, min_size)))
}
