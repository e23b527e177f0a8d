//! Reduces the points in a ball or a cylinder where they are found.

use std::sync::Arc;

use super::for_each_group;
use super::reduce::for_each_left_out;
use super::traverse::{Bounds, Collector, Group};
use super::tree::{KdTree, LEAF, Leaf, Span};
use crate::compute::host::{set_bits, with_simd};
use crate::compute::search::reduce::{Cell, Columns};
use crate::compute::search::request::Cloud;
use crate::compute::search::surface::patch::{Vector, minus};
use crate::compute::search::surface::{Balls, Change, Cylinders, EUCLIDEAN, Sums};
use crate::compute::search::tree::geometry::larger;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Progress, parallel};

/// These cover rounding: as a share of a size, and of a point's squared distance from an axis as a
/// share of that from the centre.
const SLACK: f64 = 1.0 + 1e-9;
const OFF_AXIS_ERROR: f64 = 1e-14;

/// A cloud of three coordinates, and its tree.
pub struct Centres<'a> {
    pub cloud: Cloud<'a, f64>,
    pub tree: Arc<KdTree<f64>>,
}

impl Centres<'_> {
    pub fn normals(
        &self,
        scan: &Centres,
        balls: Balls,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<[Vec<f32>; 3]> {
        progress.begin("Fitting normals", self.cloud.len() as u64);
        let running = timings.measure(Phase::Build, || running_sums(&scan.tree, balls));
        let search = |(): &mut (), group: Group<f64>, normals: &mut [Vector]| {
            let mut collector = InBalls {
                balls,
                running: &running,
                terms: [Sums::default(); LEAF],
                sums: [Sums::default(); LEAF],
            };
            let limit = balls.radius * balls.radius;
            group.traverse(group.queries.lanes(), limit, &mut collector);
            for (lane, normal) in normals.iter_mut().enumerate() {
                *normal = balls.normal(point(&group.queries, lane), collector.sums[lane]);
            }
        };
        timings.measure(Phase::Query, || {
            self.map_groups(&scan.tree, [f64::NAN; 3], progress, search)
        })
    }

    pub fn changes(
        &self,
        clouds: [&Centres; 2],
        axis_of: &(dyn Fn(usize) -> Option<Vector> + Sync),
        cylinders: Cylinders,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<[Vec<f64>; 3]> {
        progress.begin("Measuring in cylinders", self.cloud.len() as u64);
        let (radius, half_length) = (cylinders.0.radius, cylinders.0.half_length);
        let reach = SLACK * (radius * radius + half_length * half_length);
        let search = |found: &mut [[Vec<f64>; LEAF]; 2], group: Group<f64>, results: &mut [_]| {
            let mut axes = [[0.0; LEAF]; 3];
            let mut lanes = 0;
            for (lane, &row) in group.queries.rows[..group.queries.len].iter().enumerate() {
                if let Some(axis) = axis_of(row as usize) {
                    [axes[0][lane], axes[1][lane], axes[2][lane]] = axis;
                    lanes |= 1 << lane;
                }
            }
            let originals = originals(&group.queries, &axes, lanes);
            let copies = set_bits(lanes).filter(|&lane| originals[lane] != lane);
            let copies = copies.fold(0, |copies, lane| copies | 1 << lane);
            let lanes = lanes & !copies;
            for (cloud, heights) in clouds.iter().zip(found.iter_mut()) {
                heights.iter_mut().for_each(Vec::clear);
                let mut collector = InCylinders {
                    axes: &axes,
                    radius,
                    half_length,
                    heights,
                };
                let group = Group {
                    tree: &cloud.tree,
                    root: cloud.tree.roots[0],
                    ..group
                };
                group.traverse(lanes, reach, &mut collector);
            }
            with_simd(
                #[inline(always)]
                || {
                    for lane in set_bits(lanes) {
                        let change = Change::of([&found[0][lane], &found[1][lane]], cylinders);
                        results[lane] = change.columns();
                    }
                },
            );
            for lane in set_bits(copies) {
                results[lane] = results[originals[lane]];
            }
        };
        timings.measure(Phase::Query, || {
            self.map_groups(&clouds[0].tree, Change::NO_DATA.columns(), progress, search)
        })
    }

    /// Results for each row. `search` is given some scratch, a leaf of these points as queries of
    /// `tree`, and their results, which start as `missing`.
    pub(super) fn map_groups<V: Cell, const N: usize, S: Default>(
        &self,
        tree: &KdTree<f64>,
        missing: [f64; N],
        progress: &Progress,
        search: impl Fn(&mut S, Group<f64>, &mut [[f64; N]]) + Sync,
    ) -> Result<[Vec<V>; N]> {
        Columns::filled(self.cloud.len(), |columns| {
            // SAFETY: a row is in one leaf, which one thread takes, or else in none.
            let store = |row: usize, results| unsafe { columns.store(row, results) };
            for_each_left_out(self.cloud, &self.tree, &|row| store(row, missing));
            for_each_group(tree, &self.tree, EUCLIDEAN, progress, |scratch, group| {
                let results = &mut [missing; LEAF][..group.queries.len];
                let rows = &group.queries.rows[..group.queries.len];
                for &row in rows {
                    columns.prefetch(row as usize);
                }
                search(scratch, group, results);
                for (&row, &results) in rows.iter().zip(results.iter()) {
                    store(row as usize, results);
                }
                Ok(())
            })
        })
    }
}

#[inline(always)]
pub(super) fn point(leaf: &Leaf<f64>, lane: usize) -> Vector {
    [
        leaf.column(0)[lane],
        leaf.column(1)[lane],
        leaf.column(2)[lane],
    ]
}

/// For each of the `lanes`, the first with the same cylinder. Copies of a point would each search
/// all the others.
fn originals(centres: &Leaf<f64>, axes: &[[f64; LEAF]; 3], lanes: u32) -> [usize; LEAF] {
    let cylinder = |lane: usize| (point(centres, lane), axes.each_ref().map(|axis| axis[lane]));
    let xs = centres.column(0);
    std::array::from_fn(|lane| {
        let is_same = |&other: &usize| {
            xs[other] == xs[lane] && lanes >> other & 1 == 1 && cylinder(other) == cylinder(lane)
        };
        (0..lane).find(is_same).unwrap_or(lane)
    })
}

/// The sums over the points before each leaf, and then over all.
fn running_sums(tree: &KdTree<f64>, balls: Balls) -> Vec<Sums> {
    let mut running = parallel::collect(tree.len().div_ceil(LEAF) + 1, |after| {
        let Some(start) = after.checked_sub(1).map(|leaf| leaf * LEAF) else {
            return Sums::default();
        };
        let leaf = tree.leaf(start as u32, LEAF.min(tree.len() - start) as u32);
        (0..leaf.len).fold(Sums::default(), |sums, lane| {
            sums + balls.sums_of(point(&leaf, lane))
        })
    });
    for after in 1..running.len() {
        running[after] = running[after] + running[after - 1];
    }
    running
}

struct InBalls<'a> {
    balls: Balls,
    running: &'a [Sums],
    /// Of each point in the leaf at hand.
    terms: [Sums; LEAF],
    sums: [Sums; LEAF],
}

impl Collector<f64> for InBalls<'_> {
    /// A box that lies wholly in a ball is added at once.
    #[inline(always)]
    fn settle(&mut self, group: &Group<f64>, span: Span, mut lanes: u32) -> u32 {
        let inside = lanes & group.holding(span, self.balls.radius * self.balls.radius);
        if inside != 0 {
            let [first, end] = [span.start, span.start + span.len];
            let before = |place: u32| self.running[(place as usize).div_ceil(LEAF)];
            let whole = before(end) - before(first);
            for lane in set_bits(inside) {
                self.sums[lane] = self.sums[lane] + whole;
            }
            lanes ^= inside;
        }
        lanes
    }

    #[inline(always)]
    fn scan(&mut self, group: &Group<f64>, lanes: u32, leaf: &Leaf<f64>, bounds: &mut Bounds<f64>) {
        for (lane, terms) in self.terms[..leaf.len].iter_mut().enumerate() {
            *terms = self.balls.sums_of(point(leaf, lane));
        }
        for lane in set_bits(lanes) {
            let mut sums = self.sums[lane];
            for hit in set_bits(group.hits(lane, leaf, bounds).0) {
                sums = sums + self.terms[hit];
            }
            self.sums[lane] = sums;
        }
    }
}

struct InCylinders<'a> {
    /// By coordinate and lane.
    axes: &'a [[f64; LEAF]; 3],
    radius: f64,
    half_length: f64,
    heights: &'a mut [Vec<f64>; LEAF],
}

impl Collector<f64> for InCylinders<'_> {
    /// Drops the lanes whose axis passes the box by. Seen along x, y or z, the box is a rectangle
    /// and the cylinder lies in a strip, and the two must meet in all three views.
    #[inline(always)]
    fn settle(&mut self, group: &Group<f64>, span: Span, mut lanes: u32) -> u32 {
        let bounds = group.tree.bounding_box(span);
        let mut halves = [0.0; 3];
        let mut to_middle = [[0.0; LEAF]; 3];
        let mut widths = [SLACK * self.radius * self.radius; LEAF];
        for axis in 0..3 {
            let (low, centres) = (bounds.low[axis], group.queries.column(axis));
            halves[axis] = 0.5 * (bounds.high[axis] - low);
            for lane in 0..LEAF {
                to_middle[axis][lane] = low - centres[lane] + halves[axis];
                let furthest = to_middle[axis][lane].abs() + halves[axis];
                widths[lane] += OFF_AXIS_ERROR * furthest * furthest;
            }
        }
        for (a, b) in [(0, 1), (1, 2), (2, 0)] {
            let mut gaps = [0.0; LEAF];
            let mut seen_widths = [0.0; LEAF];
            for lane in 0..LEAF {
                let (u, v) = (self.axes[a][lane], self.axes[b][lane]);
                let across = to_middle[a][lane] * v - to_middle[b][lane] * u;
                let gap = across.abs() - SLACK * (halves[a] * v.abs() + halves[b] * u.abs());
                gaps[lane] = larger(gap, 0.0) * larger(gap, 0.0);
                seen_widths[lane] = larger(widths[lane] * (u * u + v * v), 0.0);
            }
            lanes &= group.at_most(&gaps, &seen_widths);
        }
        lanes
    }

    #[inline(always)]
    fn scan(&mut self, group: &Group<f64>, lanes: u32, leaf: &Leaf<f64>, _: &mut Bounds<f64>) {
        for lane in set_bits(lanes) {
            self.take(group, lane, leaf);
        }
    }
}

impl InCylinders<'_> {
    #[inline(always)]
    fn take(&mut self, group: &Group<f64>, lane: usize, leaf: &Leaf<f64>) {
        let centre = point(&group.queries, lane);
        let axis = [self.axes[0][lane], self.axes[1][lane], self.axes[2][lane]];
        let [mut heights, mut off_axis] = [[0.0; LEAF]; 2];
        for hit in 0..LEAF {
            let [height, square] = Cylinders::place(minus(point(leaf, hit), centre), axis);
            heights[hit] = height;
            off_axis[hit] = if height.abs() <= self.half_length {
                square
            } else {
                f64::NAN
            };
        }
        let inside = leaf.lanes() & group.at_most(&off_axis, &[self.radius * self.radius; LEAF]);
        let found = &mut self.heights[lane];
        if inside == u32::MAX {
            return found.extend_from_slice(&heights);
        }
        let mut waiting = inside;
        // A known count needs room only once.
        found.extend((0..inside.count_ones()).map(|_| {
            let hit = waiting.trailing_zeros() as usize;
            waiting &= waiting - 1;
            heights[hit % LEAF]
        }));
    }
}
