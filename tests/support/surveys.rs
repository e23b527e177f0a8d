//! Seeded surveys that are hard to stream.

use std::fs;
use std::path::{Path, PathBuf};

use nearwalk::data::{Attribute, Dataset, Matrix, Progress};
use nearwalk::io::{self, Output, Subject};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::Files;

/// The side of a tile.
pub const TILE: f64 = 10.0;
pub const CORNER: [f64; 2] = [500_000.0, 5_400_000.0];

/// A square of ground from `corner`, on a coarse lattice so that many distances tie. A few points
/// are far above it, and a few are withheld.
pub fn ground(count: usize, corner: [f64; 2], side: f64, seed: u64) -> Dataset {
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut point = |_| {
        let [x, y] = corner.map(|low| low + (rng.random::<f64>() * side * 4.0).floor() / 4.0);
        let highest = if rng.random_bool(0.02) { 120 } else { 3 };
        [x, y, f64::from(rng.random_range(0..highest)) / 4.0]
    };
    let points = Vec::from_iter((0..count).map(&mut point));
    let mut column = |end: u8| Vec::from_iter((0..count).map(|_| rng.random_range(0..end)));
    let withheld = Vec::from_iter(column(40).into_iter().map(|draw| u8::from(draw == 0)));
    Dataset {
        attributes: vec![
            Attribute::new("classification", column(4)),
            Attribute::new("withheld", withheld),
        ],
        ..Dataset::cloud(Matrix::new(points.into_flattened(), 3))
    }
}

pub fn write_cloud(path: &Path, cloud: &Dataset) {
    let output = Output::new(path, Subject::Dataset, []).unwrap();
    io::write_dataset(&output, cloud, &Progress::default()).unwrap();
}

/// Six tiles, `0` to `5`, of which `4` has three points. Each reaches `overlap` into the next.
pub fn write_tiles(folder: &Path, extensions: &[&str], overlap: f64, seed: u64) {
    fs::create_dir(folder).unwrap();
    for (tile, extension) in (0..6_u32).zip(extensions.iter().cycle()) {
        let corner = [0, 1].map(|axis| CORNER[axis] + TILE * f64::from([tile % 3, tile / 3][axis]));
        let count = if tile == 4 { 3 } else { 300 };
        let cloud = ground(count, corner, TILE + overlap, 6 * seed + u64::from(tile));
        write_cloud(&folder.join(format!("{tile}.{extension}")), &cloud);
    }
}

/// A million points, a metre apart, line after line.
pub fn scan(files: &Files, extension: &str) -> PathBuf {
    let points = (0..1_000_000).flat_map(|row| [row % 1000, row / 1000, 0].map(f64::from));
    let path = files.path(&format!("scan.{extension}"));
    write_cloud(&path, &Dataset::cloud(Matrix::new(points.collect(), 3)));
    path
}

/// Makes a LAS header say that the file lies a kilometre further east.
pub fn misplace(path: &Path) {
    let mut bytes = fs::read(path).unwrap();
    for end in bytes[179..195].as_chunks_mut().0 {
        *end = (f64::from_le_bytes(*end) + 1000.0).to_le_bytes();
    }
    fs::write(path, bytes).unwrap();
}

pub fn cut_short(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..bytes.len() - 200]).unwrap();
}
