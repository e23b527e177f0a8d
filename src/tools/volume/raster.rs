//! Sums the height between two surfaces at the nodes of a fine grid.
//!
//! The grid comes in tiles, which exist only where the scan is, so a long road or two distant heaps
//! are sampled as finely as a square site.

use foldhash::HashMap;

use super::tin::{Tin, twice_area};
use crate::data::parallel;
use crate::data::{Cancelled, Progress};
use crate::tools::support::patch::Vector;

/// Nodes along a tile. It also holds the next tile's first, for heights in between.
const TILE: usize = 64;
const STRIDE: usize = TILE + 1;
/// Nodes for each of the triangles, and the least and the most in all.
const NODES_IN_A_TRIANGLE: f64 = 8.0;
const NODES: [f64; 2] = [1e6, 4e6];
/// Steps along x and y are in the golden ratio, so that no usual bearing runs along a row of nodes.
const STRETCH: [f64; 2] = [0.786, 1.272];
/// A node this close to a triangle, in its barycentric weights, is on it. Rounding then opens no
/// crack along an edge.
const ON_EDGE: f64 = -1e-9;

/// What the scan is measured against.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    Surface(&'a Tin),
    Level(f64),
}

#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub fill: f64,
    pub cut: f64,
    pub area: f64,
}

/// The least and the greatest x and y.
#[derive(Clone, Copy)]
struct Rectangle([f64; 2], [f64; 2]);

impl Rectangle {
    fn around(points: impl IntoIterator<Item = Vector>) -> Self {
        let empty = Self([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        points
            .into_iter()
            .fold(empty, |Self(low, high), [x, y, _]| {
                Self(
                    [low[0].min(x), low[1].min(y)],
                    [high[0].max(x), high[1].max(y)],
                )
            })
    }

    fn of(tin: &Tin) -> Self {
        Self::around(
            tin.triangles
                .iter()
                .flat_map(|&triangle| tin.corners(triangle)),
        )
    }

    /// Nothing if that has no area.
    fn within(self, other: Self) -> Option<Self> {
        let low = [0, 1].map(|axis| self.0[axis].max(other.0[axis]));
        let high = [0, 1].map(|axis| self.1[axis].min(other.1[axis]));
        (low[0] < high[0] && low[1] < high[1]).then_some(Self(low, high))
    }

    fn sides(self) -> [f64; 2] {
        [0, 1].map(|axis| self.1[axis] - self.0[axis])
    }
}

type TileKey = [i64; 2];

/// Nodes at the middles of equal rectangles, which fill the bounds that both surfaces share.
pub struct Raster {
    bounds: Rectangle,
    steps: [f64; 2],
    counts: [i64; 2],
    places: HashMap<TileKey, usize>,
    keys: Vec<TileKey>,
    /// The base's heights in each tile, and NaN where it has none.
    heights: Vec<Vec<f32>>,
}

impl Raster {
    /// Nothing if the surfaces lie side by side.
    pub fn over(scan: &Tin, base: Base) -> Option<Self> {
        let bounds = match base {
            Base::Surface(base) => Rectangle::of(scan).within(Rectangle::of(base))?,
            Base::Level(_) => Rectangle::of(scan),
        };
        let parts = || {
            let around = |&triangle| Rectangle::around(scan.corners(triangle)).within(bounds);
            scan.triangles.iter().filter_map(around)
        };
        // A triangle fills about half of its rectangle.
        let area: f64 = parts()
            .map(|part| part.sides()[0] * part.sides()[1] / 2.0)
            .sum();
        let nodes = (NODES_IN_A_TRIANGLE * scan.triangles.len() as f64).clamp(NODES[0], NODES[1]);
        let longest: f64 = parts()
            .map(|part| part.sides()[0].max(part.sides()[1]))
            .fold(0.0, f64::max);
        // A sliver would fill a tile with every few nodes along it.
        let step = Some((area / nodes).sqrt().max(longest * TILE as f64 / nodes))
            .filter(|step| step.is_normal())?;
        let count = |axis: usize| (bounds.sides()[axis] / (step * STRETCH[axis])).ceil();
        let counts = [0, 1].map(|axis| count(axis).max(1.0) as i64);
        let mut raster = Self {
            bounds,
            steps: [0, 1].map(|axis| bounds.sides()[axis] / counts[axis] as f64),
            counts,
            places: HashMap::default(),
            keys: Vec::new(),
            heights: Vec::new(),
        };
        for part in parts() {
            for key in keys_between(raster.tiles_under(part)) {
                if *raster.places.entry(key).or_insert(raster.keys.len()) == raster.keys.len() {
                    raster.keys.push(key);
                }
            }
        }
        Some(raster)
    }

    /// In steps from the first node.
    #[inline]
    fn place(&self, point: &[f64]) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.bounds.0[axis]) / self.steps[axis] - 0.5)
    }

    /// The first and the last tile with a node in or beside a part of the bounds.
    fn tiles_under(&self, part: Rectangle) -> [TileKey; 2] {
        let first = self
            .place(&part.0)
            .map(|steps| (steps - 1.0) as i64 / TILE as i64);
        let last = self.place(&part.1).map(|steps| steps as i64 / TILE as i64);
        [first, last]
    }

    /// The triangles that may lie over each tile.
    fn sorted(&self, tin: &Tin) -> Vec<Vec<[u32; 3]>> {
        let mut by_tile = vec![Vec::new(); self.keys.len()];
        for &triangle in &tin.triangles {
            let Some(part) = Rectangle::around(tin.corners(triangle)).within(self.bounds) else {
                continue;
            };
            let [first, last] = self.tiles_under(part);
            let mut add = |place: usize| by_tile[place].push(triangle);
            // A design's triangle may be far larger than all of the scan.
            if (last[0] - first[0]).saturating_mul(last[1] - first[1]) > self.keys.len() as i64 {
                (0..self.keys.len()).for_each(add);
            } else {
                keys_between([first, last])
                    .filter_map(|key| self.places.get(&key))
                    .for_each(|&place| add(place));
            }
        }
        by_tile
    }

    /// The highest of the triangles at each node of a tile.
    fn draw(&self, key: TileKey, tin: &Tin, triangles: &[[u32; 3]]) -> Vec<f32> {
        let mut heights = vec![f32::NAN; STRIDE * STRIDE];
        let start = key.map(|tiles| tiles * TILE as i64);
        let ends = [0, 1].map(|axis| (self.counts[axis] - start[axis]).min(STRIDE as i64) as usize);
        for &triangle in triangles {
            let [a, b, c] = tin.corners(triangle).map(|corner| {
                let [x, y] = self.place(&corner);
                [x - start[0] as f64, y - start[1] as f64, corner[2]]
            });
            let (Rectangle(low, high), share) =
                (Rectangle::around([a, b, c]), 1.0 / twice_area([a, b, c]));
            let nodes =
                |axis: usize| low[axis] as usize..((high[axis] + 1.001) as usize).min(ends[axis]);
            for row in nodes(1) {
                for column in nodes(0) {
                    let node = [column as f64, row as f64, 0.0];
                    let [of_a, of_b] =
                        [[node, b, c], [a, node, c]].map(|part| share * twice_area(part));
                    let of_c = 1.0 - of_a - of_b;
                    if of_a >= ON_EDGE && of_b >= ON_EDGE && of_c >= ON_EDGE {
                        let height = &mut heights[row * STRIDE + column];
                        *height = height.max((of_a * a[2] + of_b * b[2] + of_c * c[2]) as f32);
                    }
                }
            }
        }
        heights
    }

    /// Also keeps the base's heights, for [`Self::height_at`].
    pub fn sum(&mut self, scan: &Tin, base: Base, progress: &Progress) -> Result<Sums, Cancelled> {
        let (above, below) = parallel::join(
            || self.sorted(scan),
            || match base {
                Base::Surface(base) => self.sorted(base),
                Base::Level(_) => Vec::new(),
            },
        );
        progress.begin("Summing heights", self.keys.len() as u64);
        let tiles = parallel::try_map(self.keys.iter().enumerate(), |(place, &key)| {
            let tops = self.draw(key, scan, &above[place]);
            let bottoms = match base {
                Base::Surface(base) => self.draw(key, base, &below[place]),
                Base::Level(_) => Vec::new(),
            };
            let mut sums = Sums::default();
            for node in (0..TILE).flat_map(|row| row * STRIDE..row * STRIDE + TILE) {
                let bottom = match base {
                    Base::Surface(_) => f64::from(bottoms[node]),
                    Base::Level(level) => level,
                };
                let rise = f64::from(tops[node]) - bottom;
                // The greater of a number and NaN is the number.
                sums.fill += rise.max(0.0);
                sums.cut += (-rise).max(0.0);
                sums.area += f64::from(!rise.is_nan());
            }
            progress.advance(1).map(|()| (sums, bottoms))
        })?;
        let total = |part: fn(&Sums) -> f64| {
            self.steps[0] * self.steps[1] * tiles.iter().map(|tile| part(&tile.0)).sum::<f64>()
        };
        let sums = Sums {
            fill: total(|sums| sums.fill),
            cut: total(|sums| sums.cut),
            area: total(|sums| sums.area),
        };
        self.heights = tiles.into_iter().map(|tile| tile.1).collect();
        Ok(sums)
    }

    /// The base surface's height, between the nodes around a point. It is NaN where none has one.
    #[inline]
    pub fn height_at(&self, point: Vector) -> f64 {
        let steps = self.place(&point);
        // The slack takes in a point that rounding left just outside the bounds.
        let is_inside =
            |axis: usize| (-0.51..self.counts[axis] as f64 - 0.49).contains(&steps[axis]);
        if !is_inside(0) || !is_inside(1) {
            return f64::NAN;
        }
        let node = steps.map(|steps| steps as i64);
        let Some(heights) = self.heights_from(node) else {
            return f64::NAN;
        };
        let [x, y] = [0, 1].map(|axis| steps[axis] - node[axis] as f64);
        let [a, b, c, d] = [0, 1, STRIDE, STRIDE + 1].map(|offset| f64::from(heights[offset]));
        let height = (1.0 - y) * (a + x * (b - a)) + y * (c + x * (d - c));
        if height.is_nan() {
            self.height_on_rim(node, steps)
        } else {
            height
        }
    }

    /// Carries on the slope from a node beside the point that has a height.
    fn height_on_rim(&self, [column, row]: [i64; 2], steps: [f64; 2]) -> f64 {
        let height = |node| {
            self.heights_from(node)
                .map(|heights| f64::from(heights[0]))
                .filter(|height| !height.is_nan())
        };
        let mut around = keys_between([[column, row], [column + 1, row + 1]]);
        let Some((node, own)) = around.find_map(|node| Some((node, height(node)?))) else {
            return f64::NAN;
        };
        let rise = |axis: usize| {
            let slope = [1, -1].into_iter().find_map(|way| {
                let mut beside = node;
                beside[axis] += way;
                Some((height(beside)? - own) * way as f64)
            });
            slope.unwrap_or(0.0) * (steps[axis] - node[axis] as f64)
        };
        own + rise(0) + rise(1)
    }

    /// The base's heights in a node's tile, from that node on.
    #[inline]
    fn heights_from(&self, node: [i64; 2]) -> Option<&[f32]> {
        let place = self
            .places
            .get(&node.map(|node| node.div_euclid(TILE as i64)))?;
        let [column, row] = node.map(|node| node.rem_euclid(TILE as i64) as usize);
        Some(&self.heights[*place][row * STRIDE + column..])
    }
}

fn keys_between([first, last]: [TileKey; 2]) -> impl Iterator<Item = TileKey> {
    (first[1]..=last[1]).flat_map(move |row| (first[0]..=last[0]).map(move |column| [column, row]))
}
