//! Finds the points of a part that lie near some queries, and reads only the chunks that may hold any.

use std::ops::Range;

use crate::compute::Result;
use crate::data::{Bounds, Chunked, Matrix, Progress, concatenate_rows, parallel};

/// Consecutive queries that share a box. Scans lie in strips, so most boxes are small.
const BLOCK: usize = 128;
/// More than the rounding of any distance.
const MARGIN: f64 = 1.0 + 1e-5;

/// How far from each query points count.
pub struct Balls<'a> {
    centres: &'a Matrix,
    /// NaN for a query that wants no points. They may shrink, and must not grow.
    pub radii: Vec<f64>,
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
        let mut balls = Self {
            centres,
            radii,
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

    #[inline]
    fn ball(&self, query: usize) -> Option<([f64; 3], f64)> {
        let (centre, radius) = (self.centres.position(query), self.radii[query] * MARGIN);
        (radius >= 0.0 && centre.iter().all(|it| it.is_finite())).then_some((centre, radius))
    }

    fn around(&self, queries: impl Iterator<Item = usize>) -> Bounds {
        let cube = |(centre, radius): ([f64; 3], f64)| Bounds {
            min: centre.map(|value| value - radius),
            max: centre.map(|value| value + radius),
        };
        let cubes = queries.filter_map(|query| self.ball(query)).map(cube);
        cubes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// The queries whose balls reach a box.
    fn reaching(&self, bounds: Bounds) -> Vec<u32> {
        if !self.hull.touches(&bounds) {
            return Vec::new();
        }
        let blocks = parallel::blocks(self.radii.len(), BLOCK).zip(&self.boxes);
        let near = blocks.filter(|(_, own)| own.touches(&bounds));
        let reaches = |&query: &usize| {
            let ball = self.ball(query);
            ball.is_some_and(|(centre, radius)| bounds.squared_gap(centre) <= radius * radius)
        };
        let queries = near.flat_map(|(queries, _)| queries).filter(reaches);
        queries.map(|query| query as u32).collect()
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
            if self.reaching(cloud.bounds(chunk)).is_empty() {
                return Ok(None);
            }
            let points = cloud.points(chunk, progress)?;
            // Reading a chunk may have tightened its box.
            let asking = self.reaching(cloud.bounds(chunk));
            let within = self.around(asking.iter().map(|&query| query as usize));
            let is_near = |&row: &u32| within.contains(points.position(row as usize));
            let near = Vec::from_iter((0..points.len() as u32).filter(is_near));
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

fn mark(marks: &mut [bool], queries: Vec<u32>) {
    for query in queries {
        marks[query as usize] = true;
    }
}

fn marked(marks: &[bool]) -> Vec<u32> {
    let numbered = (0..).zip(marks).filter(|(_, is_marked)| **is_marked);
    numbered.map(|(query, _)| query).collect()
}
