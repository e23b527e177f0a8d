//! Times Nearwalk and kiddo on the CPU: the 16 nearest neighbours of every point, index build
//! included.
//!
//! Usage: `cargo bench --bench kiddo -- [POINTS]`. kiddo builds its immutable tree on all threads
//! and answers one parallel batch. The query itself is one of its 16, which favours it a little. It
//! runs twice: with the queries as they come, and in the order of its own tree, which is kinder to
//! the cache. The faster of the two counts.

use std::error::Error;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Instant;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use nearwalk::checks::inputs::Shape;
use nearwalk::checks::oracle::Oracle;
use nearwalk::compute::search::{Index, Metric, Queries};
use nearwalk::compute::{Device, Run};
use nearwalk::data::Matrix;

const K: usize = 16;
const REPEATS: usize = 3;
/// Queries that the oracle checks in each result.
const SAMPLE: usize = 12;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// A row's neighbours and their distances.
type Lists = Box<dyn Fn(usize) -> Vec<(u32, f64)>>;

fn main() -> Result<()> {
    // Cargo adds `--bench` to the arguments.
    let count = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"));
    let count = count.map_or(Ok(1_000_000), |count| {
        count.parse::<NonZero<usize>>().map(NonZero::get)
    })?;
    println!(
        "{count} points, k = {K}, {} threads, median ms of {REPEATS}",
        rayon::current_num_threads()
    );
    println!(
        "{:<10}{:>12}{:>12}{:>20}{:>10}",
        "cloud", "Nearwalk", "kiddo", "kiddo, tree order", "ratio"
    );
    for shape in Shape::STANDARD {
        let points = Arc::new(shape.cloud::<f32>(count, 1));
        let rows = points.to_rows::<f32>();
        let (rows, _) = rows.values().as_chunks();
        let ours = median_ms(&points, || with_nearwalk(&points))?;
        let plain = median_ms(&points, || with_kiddo(rows, false))?;
        let ordered = median_ms(&points, || with_kiddo(rows, true))?;
        println!(
            "{:<10}{ours:>12.1}{plain:>12.1}{ordered:>20.1}{:>9.2}×",
            shape.name(),
            plain.min(ordered) / ours
        );
    }
    Ok(())
}

/// Checks a warm-up's result, and then times the search. Freeing a result does not count.
fn median_ms(points: &Matrix, search: impl Fn() -> Result<Lists>) -> Result<f64> {
    let lists = search()?;
    for row in (0..points.len()).step_by(points.len().div_ceil(SAMPLE)) {
        let others = Vec::from_iter(
            lists(row)
                .into_iter()
                .filter(|near| near.0 as usize != row)
                .take(K - 1),
        );
        Oracle::new(points, points, row, Metric::L2)
            .check(&others, K - 1, |other| other as usize != row)?;
    }
    drop(lists);
    let mut times = Vec::new();
    for _ in 0..REPEATS {
        let start = Instant::now();
        let _lists = search()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[REPEATS / 2].as_secs_f64() * 1e3)
}

fn with_nearwalk(points: &Arc<Matrix>) -> Result<Lists> {
    let found = Index::new(points.clone())
        .knn(Queries::All, K, &Run::on(Device::Cpu))?
        .value;
    Ok(Box::new(move |row| found.of(row).collect()))
}

fn with_kiddo(points: &[[f32; 3]], in_tree_order: bool) -> Result<Lists> {
    let tree = ImmutableKdTree::<f32, 3>::new_from_slice_parallel(points)?;
    let (rows, ordered): (Vec<u32>, Vec<[f32; 3]>) = if in_tree_order {
        tree.iter().unzip()
    } else {
        Default::default()
    };
    let mut place_of = vec![0; rows.len()];
    rows.iter()
        .enumerate()
        .for_each(|(place, &row)| place_of[row as usize] = place);
    let queries = tree.query_batch(if in_tree_order { &ordered } else { points });
    let found = queries
        .nearest_n::<SquaredEuclidean<f32>>(const { NonZero::new(K).unwrap() })
        .execute();
    Ok(Box::new(move |row| {
        let list = &found[if in_tree_order { place_of[row] } else { row }];
        list.iter()
            .map(|near| (near.item, f64::from(near.distance).sqrt()))
            .collect()
    }))
}
