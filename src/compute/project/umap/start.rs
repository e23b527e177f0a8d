//! Where UMAP's rows start: at their principal components, spread over about the room that they
//! will need.

use super::UmapSettings;
use crate::compute::Result;
use crate::compute::project::pca;
use crate::compute::walk::draws::Draws;
use crate::data::{Matrix, Progress, parallel, robust_range};

/// Half of the start's width, over the fourth root of the number of rows.
const REACH: f64 = 1.25;
/// Against that reach, where wild rows start.
const FARTHEST: f64 = 2.0;
/// Parts equal rows, which no force would.
const JITTER: f64 = 0.01;

pub struct Start {
    /// `dim` values for each row. All are finite.
    pub positions: Vec<f32>,
    /// Whether each row is finite, and the rows that are.
    pub is_placed: Vec<bool>,
    pub placed: Vec<u32>,
}

impl Start {
    pub fn new(points: &Matrix, settings: &UmapSettings, progress: &Progress) -> Result<Self> {
        let &UmapSettings { dim, seed, .. } = settings;
        let components = pca(points, dim, seed, progress)?;
        let is_placed = parallel::collect(points.len(), |row| {
            // A finite row's components may overflow.
            components.get(row, 0).is_finite()
                || (0..points.dim()).all(|column| points.get(row, column).is_finite())
        });
        let rows = 0..points.len() as u32;
        let placed = Vec::from_iter(rows.filter(|&row| is_placed[row as usize]));

        let range = |axis| {
            robust_range(placed.len(), |place| {
                components.get(placed[place] as usize, axis)
            })
        };
        let halves = Vec::from_iter((0..dim).map(|axis| range(axis).map(|end| end / 2.0)));
        let radii = halves.iter().map(|[low, high]| high - low);
        let radius = radii.fold(f64::MIN_POSITIVE, f64::max);
        let reach = REACH * (placed.len() as f64).sqrt().sqrt();
        let positions = parallel::collect(points.len() * dim, |place| {
            let [low, high] = halves[place % dim];
            let offset = (components.get(place / dim, place % dim) - (low + high)) / radius;
            let offset = if offset.is_nan() { 0.0 } else { offset };
            let jitter = Draws::new(seed, place).unit() - 0.5;
            (reach * offset.clamp(-FARTHEST, FARTHEST) + JITTER * jitter) as f32
        });
        Ok(Self {
            positions,
            is_placed,
            placed,
        })
    }
}
