//! Piles, balls and the scan for a few queries, with data built to break their bounds.
//!
//! The searches are large enough for both devices to look for piles and balls. Each is held, bit
//! for bit, against searches for a few of its queries at a time, which measure every pair.

use std::sync::Arc;

use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::search::{Batches, Index, Method, Metric, Queries, Search};
use nearwalk::compute::{Device, Run};
use nearwalk::data::{Matrix, Neighbours};
use proptest::prelude::*;

use super::features::rows;
use super::search::{assert_exact, index, seeded};
use crate::support::on_every_device;

const COUNT: usize = 6000;
const DIM: usize = 128;
/// Too few queries for a filter.
const FEW: usize = 7;

/// A value between -1 and 1 that looks random.
fn noise(class: usize, axis: usize) -> f32 {
    ((class * 131 + axis + 1).pow(2) as f64).sin() as f32
}

fn classes(count: usize, spread: f32) -> impl Fn(usize, usize, f32) -> f32 + Copy {
    move |row, axis, value| noise(row % count, axis) + spread * value
}

/// In 32 bits, since one huge distance widens all the others of its search.
fn list(found: &Neighbours, query: usize) -> Vec<(u32, f32)> {
    found
        .of(query)
        .map(|(row, distance)| (row, distance as f32))
        .collect()
}

/// Checks the nearest `k`, and the radius that the median query's k-th nearest lies at, with and
/// without a cap.
fn assert_as_unfiltered(
    make_index: impl Fn() -> Index,
    queries: Option<&Matrix>,
    k: usize,
    metric: Metric,
) {
    let search = Search {
        metric,
        ..queries.map_or(Queries::All, Queries::Points).into()
    };
    let nearest = on_every_device(|run| make_index().knn(search, k, run).unwrap().value);
    let count = nearest.query_count();
    let mut last = Vec::from_iter(
        (0..count).filter_map(|query| nearest.of(query).last().map(|found| found.1)),
    );
    last.sort_by(f64::total_cmp);
    let radius = last[last.len() / 2] * 1.001 + 1e-9;
    // The second search finds the piles and balls of the first.
    let (capped, again) = on_every_device(|run| {
        let index = make_index();
        let capped = index
            .radius(search, radius, Some(k / 2 + 1), run)
            .unwrap()
            .value;
        (capped, index.knn(search, k, run).unwrap().value)
    });
    assert!(again == nearest);

    let (plain, run) = (make_index(), Run::on(Device::Cpu));
    let checked = Vec::from_iter((0..20).chain((20..count as u32).step_by(count / 120 + 1)));
    for rows in checked.chunks(FEW) {
        let selected = queries.map(|queries| queries.select(rows));
        let few = Search {
            metric,
            ..selected
                .as_ref()
                .map_or(Queries::Rows(rows), Queries::Points)
                .into()
        };
        let expected = plain.knn(few, k, &run).unwrap().value;
        let within = plain
            .radius(few, radius, Some(k / 2 + 1), &run)
            .unwrap()
            .value;
        for (own, &row) in rows.iter().enumerate() {
            let row = row as usize;
            assert_eq!(
                list(&nearest, row),
                list(&expected, own),
                "{metric:?}, query {row}"
            );
            assert_eq!(
                list(&capped.neighbours, row),
                list(&within.neighbours, own),
                "{metric:?}, query {row}"
            );
        }
    }
}

fn assert_all_as_unfiltered(points: &Matrix, k: usize, metric: Metric) {
    assert_as_unfiltered(|| index(points), None, k, metric);
}

#[test]
fn tight_classes_far_apart() {
    for (count, metric) in [
        (2, Metric::L2),
        (5, Metric::Cosine),
        (3, Metric::Dot),
        (4, Metric::L1),
    ] {
        assert_all_as_unfiltered(&rows(COUNT, DIM, 1, classes(count, 0.01)), 10, metric);
    }
}

#[test]
fn lists_that_reach_beyond_their_ball() {
    // One class has fewer rows than a list, and some rows lie between the classes.
    let points = rows(COUNT, DIM, 1, |row, axis, value| match row % 100 {
        0 | 50 => noise(7, axis) + 0.01 * value,
        1..4 => noise(0, axis) + (noise(1, axis) - noise(0, axis)) * row as f32 / COUNT as f32,
        _ => classes(2, 0.01)(row, axis, value),
    });
    assert_all_as_unfiltered(&points, 130, Metric::L2);
}

#[test]
fn queries_at_the_edge_of_a_ball() {
    // Two crowds close enough that their balls touch, and a trail of points and queries through
    // both, so that the nearest often lie just across the edge.
    for gap in [0.35, 0.7] {
        let along = move |share: f32, axis| noise(0, axis) + gap * share * noise(1, axis);
        let points = rows(2 * COUNT, DIM, 1, |row, axis, value| match row % 200 {
            0 => along(row as f32 / COUNT as f32 - 0.5, axis),
            1..100 => -noise(0, axis) + 0.001 * value,
            _ => along((row % 2) as f32, axis) + 0.001 * value,
        });
        let queries = rows(3000, DIM, 2, |row, axis, value| {
            let share = if row % 3 == 0 {
                row as f32 / 1500.0 - 0.5
            } else {
                (row % 2) as f32
            };
            along(share, axis) + 0.001 * value
        });
        assert_as_unfiltered(|| index(&points), Some(&queries), 8, Metric::L2);
    }
}

#[test]
fn sentinel_values() {
    for (sentinel, period) in [
        (-99_999.0, COUNT),
        (1e30, COUNT),
        (-99_999.0, 9),
        (1e30, 31),
    ] {
        let spoilt = |row, axis, value| {
            if row % period == 0 && axis == row % 2 {
                sentinel
            } else {
                value
            }
        };
        let points = rows(COUNT, 64, 1, spoilt);
        for metric in [Metric::L2, Metric::L1, Metric::Dot] {
            assert_all_as_unfiltered(&points, 10, metric);
        }
    }
}

#[test]
fn balls_inside_balls() {
    let points = rows(COUNT, DIM, 1, |row, axis, value| match row {
        0 => 1e12,
        1 => f32::NAN,
        _ => noise(row % 2, axis) + 1e-2 * noise(2 + row % 6, axis) + 1e-5 * value,
    });
    assert_all_as_unfiltered(&points, 10, Metric::L2);
}

#[test]
fn zero_rows_and_piles() {
    let points = rows(COUNT, DIM, 1, |row, axis, value| match row % 10 {
        0..3 => 0.0,
        3 => -0.0,
        4 => noise(1, axis),
        // Near copies of the pile.
        5 => noise(1, axis) + if axis == row % DIM { 1e-6 * value } else { 0.0 },
        _ if row == 16 => f32::INFINITY,
        _ => value,
    });
    for metric in Metric::ALL {
        assert_all_as_unfiltered(&points, 10, metric);
    }
}

#[test]
fn a_capped_radius_counts_every_row_of_a_pile() {
    // Three piles of 2,000: at right angles to each other, and at zero.
    let points = rows(COUNT, DIM, 1, |row, axis, _| f32::from(row % 3 == axis + 1));
    let pile = COUNT as u64 / 3;
    for (metric, radius, within) in [
        (Metric::L2, 0.5, 3 * pile * (pile - 1)),
        (Metric::L2, 1.2, 3 * pile * (pile - 1) + 4 * pile * pile),
        (Metric::L1, 1.5, 3 * pile * (pile - 1) + 4 * pile * pile),
        (Metric::Cosine, 0.5, 2 * pile * (pile - 1)),
        (Metric::Cosine, 1.5, 3 * pile * (3 * pile - 1)),
        (Metric::Dot, -0.5, 2 * pile * (pile - 1)),
    ] {
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        let found = on_every_device(|run| {
            index(&points)
                .radius(search, radius, Some(3), run)
                .unwrap()
                .value
        });
        assert_eq!(
            found.neighbours.indices.len() as u64 + found.dropped,
            within,
            "{metric:?}, {radius}"
        );
        assert_eq!(
            found.neighbours.indices_of(4),
            [1, 7, 10],
            "{metric:?}, {radius}"
        );
    }
}

#[test]
fn piles_and_balls_keep_to_their_batch() {
    let points = rows(2 * COUNT, DIM, 1, |row, axis, value| match row % 7 {
        0 | 1 => 0.0,
        _ => classes(2, 0.01)(row, axis, value),
    });
    let ids = Vec::from_iter(
        (0..2 * COUNT as i64).map(|row| if row % 500 == 3 { 1 } else { row % 3 * 2 }),
    );
    let batched = || Index::batched(Arc::new(points.clone()), Batches::from_ids(&ids)).unwrap();
    for metric in [Metric::L2, Metric::Cosine] {
        assert_as_unfiltered(batched, None, 30, metric);
    }
}

#[test]
fn l1_with_clamped_values_and_errors_that_point_one_way() {
    for (count, dim) in [(6000, 9), (2400, 65), (1300, 193), (400, 2000)] {
        // A few rows lie far beyond the clamp, on both sides and close to each other.
        let points = rows(count, dim, 1, |row, axis, value| match (row % 40, axis) {
            (0, 0..3) => 5000.0 + value,
            (1, 1..4) => -300.0 * (1 + row % 3) as f32,
            _ => value,
        });
        assert_all_as_unfiltered(&points, 12, Metric::L1);
    }
    // One column sets the scale, so that all others differ by less than a rounding step.
    let points = rows(3000, 40, 1, |row, axis, value| match axis {
        0 => (row % 50) as f32 * 1000.0,
        _ => 0.8 + value.abs(),
    });
    assert_all_as_unfiltered(&points, 12, Metric::L1);
}

#[test]
fn any_few_queries() {
    for (queries, dim, k) in [
        (1, 777, 10),
        (2, 9, 1),
        (4, 128, 300),
        (5, 65, 3),
        (8, 200, 2100),
        (23, 31, 7),
    ] {
        for metric in Metric::ALL {
            let points = gaussian::<f32>(2000, dim, 1);
            assert_exact(&points, Some(&gaussian::<f32>(queries, dim, 2)), k, metric);
        }
        let points = gaussian::<f64>(2000, dim, 1);
        assert_exact(
            &points,
            Some(&gaussian::<f64>(queries, dim, 2)),
            k,
            Metric::L2,
        );
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn classes_of_any_tightness(count in 1..12usize, digits in 0.5..6f32, strays in 3..300usize, k in 1..40usize, metric in prop::sample::select(&[Metric::L2, Metric::Cosine, Metric::L1][..])) {
        let points = rows(COUNT, 48, count as u64, |row, axis, value| {
            // Strays lie at every distance from their class.
            let spread = if row % strays == 0 { (row as f32 / COUNT as f32).powi(3) } else { 0.1f32.powf(digits) };
            classes(count, spread)(row, axis, value)
        });
        assert_all_as_unfiltered(&points, k, metric);
    }
}

/// Enough rows for the CPU's cells. Whole numbers tie often, and chains of classes put neighbours
/// on both sides of a cell's border.
#[test]
fn cells_lose_no_neighbour_and_no_tie() {
    const ROWS: usize = 9000;
    const COLUMNS: usize = 24;
    let scatter = gaussian::<f32>(ROWS, COLUMNS, 1);
    let value = |place: usize| match (place / COLUMNS, place % COLUMNS) {
        (17, 3) => f32::NAN,
        (18..30, _) => 0.0,
        (row, 0) => (row % 200) as f32,
        (row, axis) => (9.0 * noise(row % 4, axis) + 0.4 * scatter.get(row, axis) as f32).round(),
    };
    let points = Arc::new(Matrix::new(
        (0..ROWS * COLUMNS).map(value).collect(),
        COLUMNS,
    ));
    let make_index = || Index::new(points.clone()).using(Method::BruteForce);
    assert_as_unfiltered(make_index, None, 12, Metric::L2);
    assert_as_unfiltered(make_index, Some(&points), 5, Metric::Cosine);
}
