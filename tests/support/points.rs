//! Seeded scans, and the arithmetic that checks what is found in them.

use std::path::PathBuf;

use nalgebra::{Rotation3, Vector3};
use nearwalk::compute::search::Index;
use nearwalk::data::Matrix;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

use super::Files;

pub type Point = [f64; 3];

pub const UTM: Point = [500_000.0, 5_000_000.0, 300.0];

pub fn rows(points: &Matrix) -> Vec<Point> {
    (0..points.len()).map(|row| points.position(row)).collect()
}

pub fn index(points: &[Point]) -> Index {
    Index::new(Matrix::new(points.as_flattened().to_vec(), 3).into())
}

pub fn plus(a: Point, b: Point) -> Point {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

pub fn gap(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)).sqrt()
}

pub const NOISE: f64 = 0.01;

/// Noisy points of a surface, over 20 by 20 from `left`.
pub fn scanned(
    count: usize,
    left: f64,
    seed: u64,
    shape: impl Fn(f64, f64) -> Point,
) -> Vec<Point> {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut point = || {
        let exact = shape(
            left + 20.0 * random.random::<f64>(),
            20.0 * random.random::<f64>() - 10.0,
        );
        exact.map(|value| value + NOISE * random.sample::<f64, _>(StandardNormal))
    };
    (0..count).map(|_| point()).collect()
}

pub fn hills(x: f64, y: f64) -> Point {
    [x, y, (0.7 * x).sin() + (0.5 * y).cos() + 0.02 * x * y]
}

pub fn terrain(count: usize, left: f64, seed: u64) -> Vec<Point> {
    scanned(count, left, seed, hills)
}

pub fn displaced(points: &[Point], turn: Point, shift: Point) -> Vec<Point> {
    let rotation = Rotation3::new(Vector3::from(turn));
    points
        .iter()
        .map(|&point| plus((rotation * Vector3::from(point)).into(), shift))
        .collect()
}

/// Each point's nearest `most` among those that it `sees`, as neighbour and centre.
pub fn edges_of(
    points: &[Point],
    most: usize,
    sees: impl Fn(usize, usize) -> bool,
) -> Vec<[u32; 2]> {
    let of = |centre: usize| {
        let others = (0..points.len()).filter(|&other| sees(centre, other));
        let mut others =
            Vec::from_iter(others.map(|other| (gap(points[centre], points[other]), other)));
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        others
            .into_iter()
            .take(most)
            .map(move |(_, other)| [other as u32, centre as u32])
    };
    (0..points.len()).flat_map(of).collect()
}

pub fn write(files: &Files, name: &str, points: &[Point]) -> PathBuf {
    let lines = points
        .iter()
        .enumerate()
        .map(|(row, [x, y, z])| format!("{x},{y},{z},{}\n", row % 2));
    files.write(name, &format!("x,y,z,side\n{}", String::from_iter(lines)))
}

/// A reference, and a scan of it that has moved and has two stray points.
pub fn surveys(files: &Files) -> [PathBuf; 2] {
    let scan = [
        terrain(700, -10.0, 2),
        vec![[0.0, 0.0, 9.0], [3.0, 3.0, -8.0]],
    ]
    .concat();
    let scan = displaced(
        &displaced(&scan, [0.0, 0.01, 0.02], [0.2, 0.1, -0.3]),
        [0.0; 3],
        UTM,
    );
    [
        write(
            files,
            "before.csv",
            &displaced(&terrain(1500, -10.0, 1), [0.0; 3], UTM),
        ),
        write(files, "it's after.csv", &scan),
    ]
}

/// Points, and the edges of their 4 nearest with one wrong and one repeated.
pub fn dump(files: &Files) -> [PathBuf; 2] {
    let points = terrain(200, -10.0, 3);
    let mut edges = edges_of(&points, 4, |a, b| a != b);
    edges[0][0] = edges_of(&points, 9, |a, b| a != b)[8][0];
    edges.push(edges[40]);
    let lines = edges
        .iter()
        .map(|[neighbour, centre]| format!("{neighbour} {centre}\n"));
    [
        write(files, "points.csv", &points),
        files.write("edges.txt", &String::from_iter(lines)),
    ]
}
