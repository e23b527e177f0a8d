//! Seeded inputs for tests and benchmarks.

use std::f64::consts::TAU;
use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

use crate::compute::search::{Batches, Index};
use crate::data::{Edge, Float, Graph, Matrix, memory, parallel};

/// Rows drawn from one generator. Fixed, so that the thread count changes nothing.
const BLOCK: usize = 1 << 14;

/// A kind of 3-D cloud. Points come in random order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The unit cube.
    Uniform,
    /// A torus with a little noise.
    Surface,
    /// Ground and clutter whose density falls with range, from 1 to 200.
    Lidar,
    /// Half of the points are one and the same.
    Duplicates,
    Line,
    Plane,
    /// The unit cube and one point at 1e12.
    Outlier,
    /// A sphere of radius 100 around the unit cube.
    Shell,
}

impl Shape {
    pub const STANDARD: [Self; 3] = [Self::Uniform, Self::Surface, Self::Lidar];
    /// Shapes that break careless trees.
    pub const HARD: [Self; 4] = [Self::Duplicates, Self::Line, Self::Plane, Self::Outlier];

    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Surface => "surface",
            Self::Lidar => "lidar",
            Self::Duplicates => "duplicates",
            Self::Line => "line",
            Self::Plane => "plane",
            Self::Outlier => "outlier",
            Self::Shell => "shell",
        }
    }

    pub fn cloud<T: Float>(self, count: usize, seed: u64) -> Matrix {
        rows::<T>(count, 3, seed, |row, values, random| {
            let point = if self == Self::Outlier && row == count / 2 {
                [1e12; 3]
            } else {
                self.point(random)
            };
            values.copy_from_slice(&point.map(T::from_f64));
        })
    }

    fn point(self, random: &mut SmallRng) -> [f64; 3] {
        let [u, v, w]: [f64; 3] = random.random();
        let (sine, cosine) = (TAU * u).sin_cos();
        let mut noise = |sigma: f64| sigma * random.sample::<f64, _>(StandardNormal);
        match self {
            Self::Surface => {
                let ring = 1.0 + 0.3 * (TAU * v).cos();
                [ring * cosine, ring * sine, 0.3 * (TAU * v).sin()].map(|x| x + noise(0.002))
            }
            Self::Lidar => {
                let reach = 200f64.powf(v);
                [
                    reach * cosine,
                    reach * sine,
                    if w < 0.8 {
                        noise(0.05)
                    } else {
                        10.0 * (w - 0.8) / 0.2
                    },
                ]
            }
            Self::Duplicates if noise(1.0) < 0.0 => [0.5; 3],
            Self::Shell => {
                let height = 2.0 * v - 1.0;
                let ring = 2.0 * (v * (1.0 - v)).sqrt();
                [ring * cosine, ring * sine, height].map(|x| 0.5 + 100.0 * x)
            }
            Self::Line => [u, 0.7 * u, 0.3 * u],
            Self::Plane => [u, v, 0.4 * u + 0.3 * v],
            Self::Uniform | Self::Duplicates | Self::Outlier => [u, v, w],
        }
    }
}

/// An index in which every `size` consecutive rows are a batch.
pub fn batched_index(points: &Arc<Matrix>, size: usize) -> Index {
    let batches = Batches::from_ids(&Vec::from_iter(
        (0..points.len()).map(|row| (row / size) as i64),
    ));
    Index::batched(points.clone(), batches).expect("there is an id for every row")
}

/// Rows of standard normal values.
pub fn gaussian<T: Float>(count: usize, dim: usize, seed: u64) -> Matrix {
    rows::<T>(count, dim, seed, |_, values, random| {
        values.fill_with(|| T::from_f64(random.sample(StandardNormal)))
    })
}

/// Rolling ground in 64-bit UTM coordinates, with ten points to the square metre, to the millimetre.
pub fn survey(count: usize, seed: u64) -> Matrix {
    rows::<f64>(count, 3, seed, |_, values, random| {
        let [x, y, height] = ground(count, random.random());
        let noise: f64 = random.sample(StandardNormal);
        let point = [x, y, height + 0.03 * noise];
        values.copy_from_slice(&point.map(|metres| (metres * 1000.0).round() / 1000.0));
    })
}

/// The ground under a [`survey`] of `count` points, in `side` rows of as many vertices.
pub fn survey_grid(count: usize, side: usize) -> Matrix {
    let share = |step: usize| step as f64 / (side - 1) as f64;
    let vertex = |row: usize| ground(count, [share(row % side), share(row / side)]);
    Matrix::new((0..side * side).flat_map(vertex).collect(), 3)
}

/// At these shares of the sides of a survey of `count` points.
fn ground(count: usize, shares: [f64; 2]) -> [f64; 3] {
    let [x, y] = shares.map(|share| share * (count as f64 / 10.0).sqrt());
    let height = 300.0 + 12.0 * (x / 90.0).sin() * (y / 70.0).cos();
    [500_000.0 + x, 5_400_000.0 + y, height]
}

/// A smooth surface with `freedom` degrees of freedom that curves through `dim` dimensions, and a
/// little noise. The seed changes the points, and not the surface.
pub fn sheet<T: Float>(count: usize, dim: usize, freedom: usize, seed: u64) -> Matrix {
    let waves = gaussian::<f64>(dim, freedom, 0).to_rows::<f64>();
    rows::<T>(count, dim, seed, |_, values, random| {
        let place = Vec::from_iter((0..freedom).map(|_| random.random_range(0.0..2.0)));
        for (axis, value) in values.iter_mut().enumerate() {
            let phase: f64 = place.iter().zip(waves.row(axis)).map(|(x, y)| x * y).sum();
            let noise: f64 = random.sample(StandardNormal);
            *value = T::from_f64(phase.sin() + 0.001 * noise);
        }
    })
}

/// A kind of feature table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Features {
    Gaussian,
    /// The unit cube.
    Uniform,
    /// One value in 100 rows is -99999.
    Sentinels,
    /// Three rows in ten are zero.
    Zeros,
    /// So many tight classes far apart, as a trained model gives.
    Classes(usize),
}

impl Features {
    pub fn name(self) -> String {
        match self {
            Self::Gaussian => "gaussian".into(),
            Self::Uniform => "uniform".into(),
            Self::Sentinels => "sentinels".into(),
            Self::Zeros => "zeros".into(),
            Self::Classes(count) => format!("{count}classes"),
        }
    }

    /// The seed changes the rows, and not their classes' centres.
    pub fn table<T: Float>(self, count: usize, dim: usize, seed: u64) -> Matrix {
        let classes = if let Self::Classes(count) = self {
            count
        } else {
            1
        };
        let centres = gaussian::<f64>(classes, dim, 0).to_rows::<f64>();
        rows::<T>(count, dim, seed, |_, values, random| {
            values.fill_with(|| T::from_f64(random.sample(StandardNormal)));
            match self {
                Self::Uniform => values.fill_with(|| T::from_f64(random.random())),
                Self::Sentinels if random.random_bool(0.01) => {
                    values[random.random_range(0..dim)] = T::from_f64(-99999.0);
                }
                Self::Zeros if random.random_bool(0.3) => values.fill(T::ZERO),
                Self::Classes(_) => {
                    let centre = centres.row(random.random_range(0..classes));
                    for (value, centre) in values.iter_mut().zip(centre) {
                        *value = T::from_f64(centre + 0.02 * (*value).into());
                    }
                }
                _ => {}
            }
        })
    }
}

fn rows<T: Float>(
    count: usize,
    dim: usize,
    seed: u64,
    fill: impl Fn(usize, &mut [T], &mut SmallRng) + Sync,
) -> Matrix {
    let mut values = memory::zeroed(count * dim);
    parallel::for_each(
        values.chunks_mut(BLOCK * dim).enumerate(),
        |(block, values)| {
            let mut random = block_generator(seed, block);
            values
                .chunks_exact_mut(dim)
                .zip(block * BLOCK..)
                .for_each(|(values, row)| fill(row, values, &mut random));
        },
    );
    Matrix::new(values, dim)
}

fn block_generator(seed: u64, block: usize) -> SmallRng {
    SmallRng::seed_from_u64(seed.rotate_left(32) ^ block as u64)
}

/// A sparse Chung–Lu graph with 4 edges a node, whose degrees have a tail of exponent 7/3.
pub fn power_law(nodes: usize, seed: u64) -> Graph {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut ids: Vec<u32> = (0..nodes as u32).collect();
    ids.shuffle(&mut random);
    let mut end = || ids[(random.random::<f64>().powi(4) * nodes as f64) as usize];
    let edges = Vec::from_iter((0..4 * nodes).map(|_| Edge::new(end(), end())));
    Graph::merged(nodes, edges, false, false)
        .expect("the edges name these nodes")
        .0
}

/// The Graph500 R-MAT graph on 2^`scale` nodes with shuffled ids, from 16 edges a node before
/// repeats merge.
pub fn rmat(scale: u32, directed: bool, weighted: bool, seed: u64) -> Graph {
    let mut ids: Vec<u32> = (0..1 << scale).collect();
    ids.shuffle(&mut SmallRng::seed_from_u64(seed));
    let mut edges = vec![Edge::new(0, 0); 16 << scale];
    parallel::for_each(edges.chunks_mut(BLOCK).enumerate(), |(block, edges)| {
        let mut random = block_generator(seed, block);
        edges.fill_with(|| {
            let (source, target) = (0..scale).fold((0, 0), |(source, target), _| {
                let draw: f64 = random.random();
                let quadrant = [0.57, 0.76, 0.95]
                    .iter()
                    .filter(|&&end| draw >= end)
                    .count();
                (2 * source + quadrant / 2, 2 * target + quadrant % 2)
            });
            Edge {
                source: ids[source],
                target: ids[target],
                weight: random.random(),
            }
        });
    });
    Graph::merged(ids.len(), edges, directed, weighted)
        .expect("the edges name these nodes")
        .0
}
