//! Reduces the points in a ball or a cylinder where they are found, so that no lists are made.

use std::sync::Arc;

use nalgebra::Vector3;

use super::for_each_group;
use super::lanes::Ranked;
use super::traverse::{Bounds, Collector, Group};
use super::tree::{KdTree, LEAF, Leaf, Span};
use crate::compute::host::{Cached, Scatter, set_bits};
use crate::compute::search::Norm;
use crate::compute::search::request::Cloud;
use crate::compute::search::tree::geometry::Geometry;
use crate::compute::{Backend, Phase, Result, Timed, Timings};
use crate::data::{Matrix, Progress, parallel};

const EUCLIDEAN: Geometry = Geometry {
    dim: 3,
    norm: Norm::SquaredL2,
    adds_in_parts: false,
    is_angular: false,
};

/// The CPU's tree over a cloud of three coordinates, in 64 bits.
pub struct SpatialTree {
    tree: Arc<KdTree<f64>>,
    /// With those that are not finite.
    row_count: usize,
}

/// Sums over some points' offsets from a centre.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: usize,
    pub sum: [f64; 3],
    /// xx, xy, xz, yy, yz and zz.
    pub products: [f64; 6],
}

/// A row in a cylinder, and how far it lies from the centre along the axis.
pub type Height = (u32, f64);

impl SpatialTree {
    /// Of points that have three coordinates. The tree is built unless `cache` has it.
    pub(in crate::compute::search) fn cached(
        cache: &Cached<KdTree<f64>>,
        points: &Matrix,
        progress: &Progress,
    ) -> Result<Timed<Self>> {
        assert_eq!(points.dim(), 3);
        let build = || match points {
            Matrix::F64(rows) => KdTree::build(Cloud::spatial(rows.values()), progress),
            Matrix::F32(_) => KdTree::build(Cloud::spatial(points.to_rows().values()), progress),
        };
        let mut timings = Timings::new(Backend::Cpu);
        let tree = cache.get_or_make(|| Ok(timings.measure(Phase::Build, build)?))?;
        let row_count = points.len();
        Ok(Timed {
            value: Self { tree, row_count },
            timings,
        })
    }

    /// For each of these points, `finish` of the moments of `cloud`'s points within `radius`. A row
    /// that is not finite gets `missing`.
    pub fn in_balls<R: Copy + Send + Sync>(
        &self,
        cloud: &Self,
        radius: f64,
        missing: R,
        finish: impl Fn(&Moments) -> R + Sync,
        progress: &Progress,
    ) -> Result<Vec<R>> {
        self.map_groups(&cloud.tree, missing, progress, |(), group, results| {
            let mut balls = Balls {
                centres: group.queries,
                moments: [Moments::default(); LEAF],
            };
            group.traverse(group.queries.lanes(), radius * radius, &mut balls);
            for (result, moments) in results.iter_mut().zip(&balls.moments) {
                *result = finish(moments);
            }
        })
    }

    /// For each of these points, `finish` of both clouds' points in the cylinder around it. `axis_of`
    /// gives a row's unit axis. A row without one, or that is not finite, gets `missing`.
    pub fn in_cylinders<R: Copy + Send + Sync>(
        &self,
        clouds: [&Self; 2],
        [radius, half_length]: [f64; 2],
        axis_of: impl Fn(usize) -> Option<[f64; 3]> + Sync,
        missing: R,
        finish: impl Fn([&[Height]; 2]) -> R + Sync,
        progress: &Progress,
    ) -> Result<Vec<R>> {
        let search =
            |found: &mut [[Vec<Height>; LEAF]; 2], group: Group<f64>, results: &mut [R]| {
                let mut axes = [[0.0; LEAF]; 3];
                let mut lanes = 0;
                for (lane, &row) in group.queries.rows[..group.queries.len].iter().enumerate() {
                    if let Some(axis) = axis_of(row as usize) {
                        [axes[0][lane], axes[1][lane], axes[2][lane]] = axis;
                        lanes |= 1 << lane;
                    }
                }
                for (cloud, found) in clouds.iter().zip(found.iter_mut()) {
                    found.iter_mut().for_each(Vec::clear);
                    let mut cylinders = Cylinders {
                        centres: group.queries,
                        axes: &axes,
                        radius,
                        half_length,
                        found,
                    };
                    let group = Group {
                        tree: &cloud.tree,
                        root: cloud.tree.roots[0],
                        ..group
                    };
                    let reach = radius * radius + half_length * half_length;
                    group.traverse(lanes, reach, &mut cylinders);
                }
                for lane in set_bits(lanes) {
                    results[lane] = finish([&found[0][lane], &found[1][lane]]);
                }
            };
        self.map_groups(&clouds[0].tree, missing, progress, search)
    }

    /// A result for each row. `search` is given some scratch, a leaf of these points as queries of
    /// `tree`, and their results, which start as `missing`.
    pub(super) fn map_groups<R: Copy + Send + Sync, S: Default>(
        &self,
        tree: &KdTree<f64>,
        missing: R,
        progress: &Progress,
        search: impl Fn(&mut S, Group<f64>, &mut [R]) + Sync,
    ) -> Result<Vec<R>> {
        let mut all = parallel::collect(self.row_count, |_| missing);
        let scatter = Scatter::new(&mut all);
        for_each_group(tree, &self.tree, EUCLIDEAN, progress, |scratch, group| {
            let results = &mut [missing; LEAF][..group.queries.len];
            let rows = &group.queries.rows[..group.queries.len];
            for &row in rows {
                scatter.prefetch(row as usize);
            }
            search(scratch, group, results);
            for (&row, &result) in rows.iter().zip(results.iter()) {
                // SAFETY: a row is in one leaf, which one thread takes.
                let slot = unsafe { scatter.part(row as usize..row as usize + 1) };
                slot[0] = result;
            }
            Ok(())
        })?;
        Ok(all)
    }
}

#[inline(always)]
pub(super) fn point(leaf: &Leaf<f64>, lane: usize) -> Vector3<f64> {
    Vector3::new(
        leaf.column(0)[lane],
        leaf.column(1)[lane],
        leaf.column(2)[lane],
    )
}

struct Balls<'a> {
    centres: Leaf<'a, f64>,
    moments: [Moments; LEAF],
}

impl Collector<f64> for Balls<'_> {
    #[inline(always)]
    fn take(
        &mut self,
        lane: usize,
        hits: u32,
        _: &[f64; LEAF],
        leaf: &Leaf<f64>,
        _: &mut Bounds<f64>,
    ) {
        let centre = point(&self.centres, lane);
        let mut moments = self.moments[lane];
        moments.count += hits.count_ones() as usize;
        for hit in set_bits(hits) {
            let [x, y, z]: [f64; 3] = (point(leaf, hit) - centre).into();
            for (sum, term) in moments.sum.iter_mut().zip([x, y, z]) {
                *sum += term;
            }
            let products = [x * x, x * y, x * z, y * y, y * z, z * z];
            for (sum, term) in moments.products.iter_mut().zip(products) {
                *sum += term;
            }
        }
        self.moments[lane] = moments;
    }
}

struct Cylinders<'a> {
    centres: Leaf<'a, f64>,
    /// By coordinate and lane.
    axes: &'a [[f64; LEAF]; 3],
    radius: f64,
    half_length: f64,
    found: &'a mut [Vec<Height>; LEAF],
}

impl Collector<f64> for Cylinders<'_> {
    /// Drops the lanes whose axis passes the box by. Seen along x, y or z, the box is a rectangle
    /// and the cylinder lies in a strip, and the two must meet in all three views.
    #[inline(always)]
    fn settle(&mut self, group: &Group<f64>, span: Span, lanes: u32) -> u32 {
        /// Covers the rounding of the products.
        const SLACK: f64 = 1.0 + 1e-9;
        let bounds = group.tree.bounding_box(span);
        let mut lanes = lanes;
        for (a, b) in [(0, 1), (1, 2), (2, 0)] {
            let (along_a, along_b) = (&self.axes[a], &self.axes[b]);
            let (at_a, at_b) = (self.centres.column(a), self.centres.column(b));
            let [low_a, low_b] = [bounds.low[a], bounds.low[b]];
            let half_a = 0.5 * (bounds.high[a] - low_a);
            let half_b = 0.5 * (bounds.high[b] - low_b);
            let mut gaps = [0.0; LEAF];
            let mut widths = [0.0; LEAF];
            for lane in 0..LEAF {
                let (u, v) = (along_a[lane], along_b[lane]);
                let across = (low_a - at_a[lane] + half_a) * v - (low_b - at_b[lane] + half_b) * u;
                let gap = across.abs() - SLACK * (half_a * v.abs() + half_b * u.abs());
                gaps[lane] = gap * gap.abs();
                widths[lane] = SLACK * self.radius * self.radius * (u * u + v * v);
            }
            lanes &= f64::at_most(&gaps, &widths);
        }
        lanes
    }

    #[inline(always)]
    fn take(
        &mut self,
        lane: usize,
        hits: u32,
        squares: &[f64; LEAF],
        leaf: &Leaf<f64>,
        _: &mut Bounds<f64>,
    ) {
        let centre = point(&self.centres, lane);
        let mut heights = [0.0; LEAF];
        for (coordinate, axes) in self.axes.iter().enumerate() {
            for (height, value) in heights.iter_mut().zip(leaf.column(coordinate)) {
                *height += (value - centre[coordinate]) * axes[lane];
            }
        }
        let mut off_axis = [0.0; LEAF];
        for hit in 0..LEAF {
            off_axis[hit] = squares[hit] - heights[hit] * heights[hit];
        }
        for hit in set_bits(hits & f64::at_most(&off_axis, &[self.radius * self.radius; LEAF])) {
            if heights[hit].abs() <= self.half_length {
                self.found[lane].push((leaf.rows[hit], heights[hit]));
            }
        }
    }
}
