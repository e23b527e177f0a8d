//! Finds the points of a part that lie near some queries, and reads only the chunks that may hold any.

use std::ops::Range;

use crate::compute::Result;
use crate::compute::search::tree::geometry::{larger, smaller};
use crate::data::{Bounds, Chunked, Matrix, Progress, concatenate_rows, parallel};

/// Consecutive queries that share a box. Scans lie in strips, so most boxes are small.
const BLOCK: usize = 128;
/// More than the rounding of any distance.
const MARGIN: f64 = 1.0 + 1e-5;
/// So few points are kept or left together.
const LEAF: usize = 32;

/// How far from each query points count.
pub struct Balls<'a> {
    centres: &'a Matrix,
    /// NaN for a query that wants no points. They may shrink, and must not grow.
    pub radii: Vec<f64>,
    /// If present, each ball is swept this far to either side, into a capsule.
    arms: Option<&'a [[f64; 3]]>,
    boxes: Vec<Bounds>,
    hull: Bounds,
}

/// Some of a part's points, among which are all that lie in any ball.
pub struct Halo {
    /// They ascend, so that ties go the same way as in the whole cloud.
    pub rows: Vec<u64>,
    pub points: Matrix,
    /// The queries whose balls reach the part. They ascend.
    pub asking: Vec<u32>,
}

impl<'a> Balls<'a> {
    pub fn new(centres: &'a Matrix, radii: Vec<f64>) -> Self {
        Self::swept(centres, radii, None)
    }

    /// With arms, halos hold little but the points near each capsule, which takes longer.
    pub fn swept(centres: &'a Matrix, radii: Vec<f64>, arms: Option<&'a [[f64; 3]]>) -> Self {
        let mut balls = Self {
            centres,
            radii,
            arms,
            boxes: Vec::new(),
            hull: Bounds::EMPTY,
        };
        let count = balls.radii.len();
        let of_block = |block: usize| balls.around(block * BLOCK..count.min((block + 1) * BLOCK));
        let tasks = parallel::blocks(count.div_ceil(BLOCK), BLOCK);
        balls.boxes = parallel::map(tasks, |blocks| Vec::from_iter(blocks.map(of_block))).concat();
        balls.hull = balls
            .boxes
            .iter()
            .fold(Bounds::EMPTY, |all, &it| all.union(it));
        balls
    }

    #[inline(always)]
    fn ball(&self, query: usize) -> Option<([f64; 3], f64)> {
        let (centre, radius) = (self.centres.position(query), self.radii[query] * MARGIN);
        (radius >= 0.0 && centre.iter().all(|it| it.is_finite())).then_some((centre, radius))
    }

    fn around(&self, queries: impl Iterator<Item = usize>) -> Bounds {
        let Bounds { mut min, mut max } = Bounds::EMPTY;
        for query in queries {
            let Some((centre, radius)) = self.ball(query) else {
                continue;
            };
            for axis in 0..3 {
                let half = radius + self.arms.map_or(0.0, |arms| arms[query][axis].abs());
                min[axis] = smaller(centre[axis] - half, min[axis]);
                max[axis] = larger(centre[axis] + half, max[axis]);
            }
        }
        Bounds { min, max }
    }

    /// A capsule also counts if it only passes near a corner.
    #[inline]
    fn reaches(&self, query: usize, bounds: Bounds) -> bool {
        let Some((centre, radius)) = self.ball(query) else {
            return false;
        };
        let Some(arms) = self.arms else {
            return bounds.squared_gap(centre) <= radius * radius;
        };
        // The slab test, on the box grown by the radius.
        let (mut enters, mut leaves) = (-1.0_f64, 1.0_f64);
        for (axis, arm) in arms[query].into_iter().enumerate() {
            let low = (bounds.min[axis] - centre[axis] - radius) / arm;
            let high = (bounds.max[axis] - centre[axis] + radius) / arm;
            (enters, leaves) = (enters.max(low.min(high)), leaves.min(low.max(high)));
        }
        enters <= leaves
    }

    /// Halves the `rows` again and again, and leaves out the halves that none of the queries reach.
    fn narrowed(&self, points: &Matrix, rows: &mut [u32], asking: &[u32]) -> Vec<u32> {
        let bounds = box_around(points, rows);
        let reaches = |&query: &u32| self.reaches(query as usize, bounds);
        let asking = Vec::from_iter(asking.iter().copied().filter(reaches));
        match asking.len() {
            0 => Vec::new(),
            // Among so many queries, few points would be left out.
            count if rows.len() <= (4 * count).max(LEAF) => rows.to_vec(),
            _ => halves(points, rows)
                .map(|half| self.narrowed(points, half, &asking))
                .concat(),
        }
    }

    /// The queries whose balls reach a box.
    pub fn reaching(&self, bounds: Bounds) -> Vec<u32> {
        self.each_reaching(bounds).collect()
    }

    fn each_reaching(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let count = self.radii.len() * usize::from(self.hull.touches(&bounds));
        let blocks = parallel::blocks(count, BLOCK).zip(&self.boxes);
        let near = blocks.filter(move |(_, own)| own.touches(&bounds));
        let reaches = move |&query: &usize| self.reaches(query, bounds);
        let queries = near.flat_map(|(queries, _)| queries).filter(reaches);
        queries.map(|query| query as u32)
    }

    /// The queries whose balls reach the box of any part but `own`. They ascend.
    pub fn reaching_others(&self, cloud: &dyn Chunked, own: usize) -> Vec<u32> {
        let parts = cloud.chunking().parts().iter().enumerate();
        let others = parts.filter(|(part, _)| *part != own);
        let boxes = others.map(|(_, chunks)| cloud.bounds_of(chunks.clone()));
        let near = boxes.filter(|bounds| self.hull.touches(bounds));
        let mut is_reaching = vec![false; self.radii.len()];
        for round in Vec::from_iter(near).chunks(rayon::current_num_threads()) {
            mark(
                &mut is_reaching,
                parallel::map(round, |&it| self.reaching(it)).concat(),
            );
        }
        marked(&is_reaching)
    }

    /// `None` if no ball holds a point of these chunks.
    pub fn halo(
        &self,
        cloud: &dyn Chunked,
        chunks: Range<usize>,
        progress: &Progress,
    ) -> Result<Option<Halo>> {
        if !self.hull.touches(&cloud.bounds_of(chunks.clone())) {
            return Ok(None);
        }
        let of_chunk = |chunk: usize| -> Result<Option<Halo>> {
            if self.each_reaching(cloud.bounds(chunk)).next().is_none() {
                return Ok(None);
            }
            let points = cloud.points(chunk, progress)?;
            // Reading a chunk may have tightened its box.
            let asking = self.reaching(cloud.bounds(chunk));
            let within = self.around(asking.iter().map(|&query| query as usize));
            let is_near = |&row: &u32| within.contains(points.position(row as usize));
            let mut near = Vec::from_iter((0..points.len() as u32).filter(is_near));
            if self.arms.is_some() {
                near = self.narrowed(&points, &mut near, &asking);
                near.sort_unstable();
            }
            let first = cloud.chunking().rows_of(chunk).start;
            Ok((!near.is_empty()).then(|| Halo {
                rows: near.iter().map(|&row| first + u64::from(row)).collect(),
                points: points.select(&near),
                asking,
            }))
        };
        let (mut rows, mut points) = (Vec::new(), Vec::new());
        let mut is_asking = vec![false; self.radii.len()];
        parallel::stream(chunks, of_chunk, |halo| {
            if let Some(halo) = halo {
                rows.extend(halo.rows);
                points.push(halo.points);
                mark(&mut is_asking, halo.asking);
            }
            Ok(())
        })?;
        Ok((!rows.is_empty()).then(|| Halo {
            rows,
            points: concatenate_rows(&Vec::from_iter(&points)),
            asking: marked(&is_asking),
        }))
    }
}

/// Some rows of finite points, on either side of their median along their longest axis.
pub fn halves<'a>(points: &Matrix, rows: &'a mut [u32]) -> [&'a mut [u32]; 2] {
    let Bounds { min, max } = box_around(points, rows);
    let longer = |&a: &usize, &b: &usize| (max[a] - min[a]).total_cmp(&(max[b] - min[b]));
    let axis = (0..3).max_by(longer).unwrap_or(0);
    let along = |&row: &u32| points.get(row as usize, axis);
    let middle = rows.len() / 2;
    rows.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
    rows.split_at_mut(middle).into()
}

fn box_around(points: &Matrix, rows: &[u32]) -> Bounds {
    let mut bounds = Bounds::EMPTY;
    for &row in rows {
        bounds.include(points.position(row as usize));
    }
    bounds
}

fn mark(marks: &mut [bool], queries: Vec<u32>) {
    for query in queries {
        marks[query as usize] = true;
    }
}

fn marked(marks: &[bool]) -> Vec<u32> {
    let numbered = (0..).zip(marks).filter(|(_, is_marked)| **is_marked);
    numbered.map(|(query, _)| query).collect()
}
