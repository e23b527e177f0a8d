//! Thins a cloud, as seen from above, to the mean point of each cell of a grid.
//!
//! A mean lies on the slope that its points lie on, wherever in the cell they are. Along the cloud's
//! edges the outermost points are kept too, so that no area is lost.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::Gridding;
use crate::data::parallel::{self, blocks};
use crate::data::{Bounds, Cancelled, Matrix, Progress};
use crate::tools::support::field::median;
use crate::tools::support::patch::{Vector, minus, scaled};
use crate::tools::support::work::spread_sample;

/// By default a cloud fills about this many cells at most, and has two for each point if it is small.
const USUAL_CELLS: f64 = 400_000.0;
/// The area is judged from this many points, in squares that hold about this many of them.
const PROBES: usize = 40_000;
const PROBES_IN_A_SQUARE: f64 = 6.0;
/// A window reaches this many of the whole cloud's cells past the other surface, for sparse parts.
const MARGIN: f64 = 32.0;
/// Cells from the middle to the edge of the grid. Points beyond are left out.
pub const REACH: i32 = 1 << 22;
/// Rows sorted into shards at once and by one task, and the shards, each of which one thread fills.
const ROUND_ROWS: usize = 1 << 21;
const TASK_ROWS: usize = 1 << 16;
const SHARDS: usize = 64;
const DIAGONALS: [[i32; 2]; 4] = [[-1, -1], [1, -1], [-1, 1], [1, 1]];

type Key = [i32; 2];

/// Where a cloud lies, and about how much it covers.
pub struct Extent {
    pub middle: Vector,
    area: f64,
    points: usize,
}

/// The cells of one cloud.
#[derive(Clone, Copy)]
pub struct Grid {
    pub origin: Vector,
    pub cell: f64,
    /// Only the points above this part count.
    window: Option<Bounds>,
}

impl Extent {
    /// There is none for a cloud whose finite points all lie above each other.
    pub fn of(cloud: &Matrix) -> Option<Self> {
        let rows = spread_sample(cloud, PROBES).into_iter();
        let probes = Vec::from_iter(rows.map(|row| cloud.position(row as usize)));
        let middle = [0, 1, 2].map(|axis| median(probes.iter().map(|point| point[axis])));
        let middle = [middle[0]?, middle[1]?, middle[2]?];
        let offsets = Vec::from_iter(probes.iter().map(|&point| minus(point, middle)));
        let distances = offsets.iter().map(|offset| offset[0].hypot(offset[1]));
        let radius = median(distances.filter(|distance| distance.is_normal()))?;

        let wanted = (offsets.len() as f64 / PROBES_IN_A_SQUARE).max(1.0);
        let mut area = 6.0 * radius * radius;
        for _ in 0..3 {
            let side = (area / wanted).sqrt();
            let square = |offset: &Vector| [0, 1].map(|axis| (offset[axis] / side).floor() as i64);
            area = HashSet::from_iter(offsets.iter().map(square)).len() as f64 * side * side;
        }
        area.is_normal().then_some(Self {
            middle,
            area,
            points: cloud.len(),
        })
    }

    /// A large cloud spends its cells on the part around the `other` surface, which may be a small one.
    pub fn grid(&self, origin: Vector, other: Option<Bounds>, given: Gridding) -> Grid {
        let finest = (self.area / (2 * self.points) as f64).sqrt();
        let coarsest = (self.area / USUAL_CELLS).sqrt();
        let margin =
            MARGIN * given.cell.unwrap_or(0.0).max(coarsest) + given.max_gap.unwrap_or(0.0);
        let window = other.filter(|_| finest < coarsest).map(|other| Bounds {
            min: other.min.map(|low| low - margin),
            max: other.max.map(|high| high + margin),
        });
        let area = window.map_or(self.area, |Bounds { min, max }| {
            self.area.min((max[0] - min[0]) * (max[1] - min[1]))
        });
        let suited = finest.max((area / USUAL_CELLS).sqrt());
        let rounded = format!("{suited:.1e}").parse().unwrap_or(suited);
        Grid {
            origin,
            cell: given.cell.unwrap_or(rounded),
            window,
        }
    }
}

impl Grid {
    #[inline]
    fn takes(&self, point: Vector) -> bool {
        let is_above =
            |Bounds { min, max }| (0..2).all(|axis| (min[axis]..=max[axis]).contains(&point[axis]));
        point.iter().all(|part| part.is_finite()) && self.window.is_none_or(is_above)
    }
}

#[derive(Clone, Copy)]
struct Cell {
    /// Of the points, with x and y in cells from this one's corner.
    sum: Vector,
    count: u32,
    /// The furthest point along each of the diagonals.
    outermost: [[f32; 3]; 4],
}

impl Cell {
    #[inline]
    fn add(&mut self, point: [f32; 3]) {
        self.sum = [0, 1, 2].map(|axis| self.sum[axis] + f64::from(point[axis]));
        self.count += 1;
        for (kept, [x, y]) in self.outermost.iter_mut().zip(DIAGONALS) {
            let along = |point: [f32; 3]| x as f32 * point[0] + y as f32 * point[1];
            if along(point) > along(*kept) {
                *kept = point;
            }
        }
    }
}

/// Points as offsets from the origin, and how many finite ones lay beyond the grid. There are none if
/// they would fill over `most` cells.
pub fn thinned(
    cloud: &Matrix,
    grid: Grid,
    most: usize,
    progress: &Progress,
) -> Result<Option<(Vec<Vector>, usize)>, Cancelled> {
    let mut shards: Vec<HashMap<Key, Cell>> = vec![HashMap::default(); SHARDS];
    let mut beyond = 0;
    for round in blocks(cloud.len(), ROUND_ROWS) {
        let sorted = parallel::map(blocks(round.len(), TASK_ROWS), |places| {
            let room = || Vec::with_capacity(5 * places.len() / (4 * SHARDS));
            let (mut by_shard, mut beyond) = (Vec::from_iter((0..SHARDS).map(|_| room())), 0);
            let points = places.map(|place| cloud.position(round.start + place));
            for point in points.filter(|&point| grid.takes(point)) {
                match place_in_grid(minus(point, grid.origin), grid.cell) {
                    Some((key, point)) => by_shard[shard_of(key)].push((key, point)),
                    None => beyond += 1,
                }
            }
            (by_shard, beyond)
        });
        beyond += sorted.iter().map(|part| part.1).sum::<usize>();
        parallel::for_each(shards.iter_mut().enumerate(), |(shard, cells)| {
            for &(key, point) in sorted.iter().flat_map(|part| &part.0[shard]) {
                let empty = || Cell {
                    sum: [0.0; 3],
                    count: 0,
                    outermost: [point; 4],
                };
                cells.entry(key).or_insert_with(empty).add(point);
            }
        });
        if shards.iter().map(HashMap::len).sum::<usize>() > most {
            return Ok(None);
        }
        progress.advance(round.len() as u64)?;
    }
    Ok(Some((kept_points(&shards, grid.cell), beyond)))
}

#[inline]
fn place_in_grid([x, y, z]: Vector, size: f64) -> Option<(Key, [f32; 3])> {
    // From the grid's corner, so that the casts round down.
    let [x, y] = [x, y].map(|value| value / size + f64::from(REACH));
    let grid = 0.0..f64::from(2 * REACH - 1);
    let is_inside = grid.contains(&x) && grid.contains(&y) && (z as f32).is_finite();
    let [column, row] = [x as i32, y as i32];
    let point = [x - f64::from(column), y - f64::from(row), z].map(|value| value as f32);
    is_inside.then_some(([column - REACH, row - REACH], point))
}

#[inline]
fn shard_of(key: Key) -> usize {
    FixedState::default().hash_one(key) as usize % SHARDS
}

/// In the order of their cells.
fn kept_points(shards: &[HashMap<Key, Cell>], size: f64) -> Vec<Vector> {
    let is_empty = |key: Key| !shards[shard_of(key)].contains_key(&key);
    let parts = parallel::map(shards, |cells| {
        let mut kept = Vec::new();
        for (&[column, row], cell) in cells {
            let mut points = vec![scaled(cell.sum, 1.0 / f64::from(cell.count))];
            for (point, [x, y]) in cell.outermost.into_iter().zip(DIAGONALS) {
                let point = point.map(f64::from);
                let beside = [[column + x, row], [column, row + y]];
                if !points.contains(&point) && beside.into_iter().any(is_empty) {
                    points.push(point);
                }
            }
            let offset = |[x, y, z]: Vector| {
                [
                    (f64::from(column) + x) * size,
                    (f64::from(row) + y) * size,
                    z,
                ]
            };
            kept.extend(
                points
                    .into_iter()
                    .map(|point| ([row, column], offset(point))),
            );
        }
        kept
    });
    let mut kept = parts.concat();
    kept.sort_by_key(|&(key, _)| key);
    kept.into_iter().map(|(_, point)| point).collect()
}
