//! Delaunay triangulation by Bowyer and Watson's insertion.
//!
//! Coordinates are whole numbers, so every test is exact, even on a scanner's regular grid.

use crate::data::{Cancelled, NONE, Progress};

/// Coordinates must be smaller than this, to either side.
pub const LIMIT: i32 = 1 << 27;
/// A triangle that holds every point. The test of a circle on it still fits 128 bits.
const FRAME: [[i32; 2]; 3] = [
    [-8 * LIMIT, -4 * LIMIT],
    [8 * LIMIT, -4 * LIMIT],
    [0, 8 * LIMIT],
];
const POINTS_BETWEEN_CHECKS: usize = 1 << 14;

/// Triangles as half-edges: those of triangle `t` are `3t`, `3t + 1` and `3t + 2`, anticlockwise.
struct Triangulation {
    points: Vec<[i32; 2]>,
    /// The point at which each half-edge starts.
    starts: Vec<u32>,
    twins: Vec<u32>,
    /// Scratch for one insertion.
    pending: Vec<u32>,
    cavity: Vec<u32>,
    rim: Vec<RimEdge>,
}

/// An edge of the cavity, as its start and the half-edge outside it.
#[derive(Clone, Copy)]
struct RimEdge {
    start: u32,
    outside: u32,
}

/// Anticlockwise triangles. A repeated point takes part once, and the thinnest slivers along the
/// hull are left out.
pub fn triangulate(points: &[[i32; 2]], progress: &Progress) -> Result<Vec<[u32; 3]>, Cancelled> {
    let count = points.len() as u32;
    let mut mesh = Triangulation {
        points: [points, &FRAME].concat(),
        starts: vec![count, count + 1, count + 2],
        twins: vec![NONE; 3],
        pending: Vec::new(),
        cavity: Vec::new(),
        rim: Vec::new(),
    };
    let mut order = Vec::from_iter((0..count).map(|row| (rank(row, points[row as usize]), row)));
    order.sort_unstable();
    let mut triangle = 0;
    for part in order.chunks(POINTS_BETWEEN_CHECKS) {
        progress.check()?;
        for &(_, row) in part {
            triangle = mesh.locate(triangle, points[row as usize]);
            mesh.insert(triangle, row);
        }
    }
    let triangles = mesh.starts.as_chunks().0.iter().copied();
    let is_inside = |corners: &[u32; 3]| corners.iter().all(|&corner| corner < count);
    Ok(triangles.filter(is_inside).collect())
}

/// Points go in by rounds of growing size, each along a Morton curve, so that walks are short and
/// cavities small. This is Amenta's biased randomised insertion order.
fn rank(row: u32, point: [i32; 2]) -> u64 {
    let hash = (u64::from(row) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let round = 31 - u64::from(hash.leading_zeros().min(62) / 2);
    let [x, y] = point.map(|value| (value + LIMIT) as u64);
    let bits = 0..=LIMIT.ilog2();
    let interleaved = bits.map(|bit| (x >> bit & 1 | (y >> bit & 1) << 1) << (2 * bit));
    round << 58 | interleaved.sum::<u64>()
}

fn next(edge: u32) -> u32 {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

impl Triangulation {
    /// From `point` to the start of a half-edge.
    #[inline]
    fn arm(&self, edge: u32, point: [i32; 2]) -> [i64; 2] {
        let start = self.points[self.starts[edge as usize] as usize];
        [0, 1].map(|axis| i64::from(start[axis]) - i64::from(point[axis]))
    }

    /// Walks to the triangle that holds the point.
    fn locate(&self, mut triangle: u32, point: [i32; 2]) -> u32 {
        let hides = |&edge: &u32| cross(self.arm(edge, point), self.arm(next(edge), point)) < 0;
        while let Some(edge) = (3 * triangle..3 * triangle + 3).find(hides) {
            triangle = self.twins[edge as usize] / 3;
        }
        triangle
    }

    fn is_in_circle(&self, triangle: u32, point: [i32; 2]) -> bool {
        let [a, b, c] = [0, 1, 2].map(|corner| self.arm(3 * triangle + corner, point));
        let term = |[x, y]: [i64; 2], area: i64| i128::from(x * x + y * y) * i128::from(area);
        term(a, cross(b, c)) + term(b, cross(c, a)) + term(c, cross(a, b)) > 0
    }

    /// Replaces the triangles whose circles hold the point by a fan around it.
    fn insert(&mut self, triangle: u32, row: u32) {
        let point = self.points[row as usize];
        if !self.is_in_circle(triangle, point) {
            return;
        }
        self.cavity.clear();
        self.rim.clear();
        self.cavity.push(triangle);
        // The cavity's triangles form a tree, and this order goes around it anticlockwise.
        self.pending.extend((3 * triangle..3 * triangle + 3).rev());
        while let Some(edge) = self.pending.pop() {
            let outside = self.twins[edge as usize];
            if outside != NONE && self.is_in_circle(outside / 3, point) {
                self.cavity.push(outside / 3);
                self.pending.extend([next(next(outside)), next(outside)]);
            } else {
                let start = self.starts[edge as usize];
                self.rim.push(RimEdge { start, outside });
            }
        }
        // The fan has two more.
        let first_new = self.starts.len() as u32 / 3;
        self.cavity.extend([first_new, first_new + 1]);
        self.starts.extend([NONE; 6]);
        self.twins.extend([NONE; 6]);
        for (place, &RimEdge { start, outside }) in self.rim.iter().enumerate() {
            let following = (place + 1) % self.rim.len();
            let [own, after] = [place, following].map(|place| 3 * self.cavity[place] as usize);
            self.starts[own..own + 3].copy_from_slice(&[start, self.rim[following].start, row]);
            self.twins[own] = outside;
            if outside != NONE {
                self.twins[outside as usize] = own as u32;
            }
            self.twins[own + 1] = after as u32 + 2;
            self.twins[after + 2] = own as u32 + 1;
        }
    }
}

#[inline]
fn cross(a: [i64; 2], b: [i64; 2]) -> i64 {
    a[0] * b[1] - a[1] * b[0]
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn triangles_fill_a_square_once_and_have_empty_circles() {
        // The smaller squares are full of repeats, lines and points on one circle.
        for (seed, side) in [3, 12, 1000].into_iter().enumerate() {
            let mut random = SmallRng::seed_from_u64(seed as u64);
            let mut points = vec![[0, 0], [side, 0], [0, side], [side, side]];
            points.extend((0..200).map(|_| [(); 2].map(|()| random.random_range(0..=side))));
            let mut twice_area = 0;
            for corners in triangulate(&points, &Progress::default()).unwrap() {
                let arms = |from: [i32; 2]| {
                    corners.map(|row| {
                        [0, 1].map(|axis| i64::from(points[row as usize][axis] - from[axis]))
                    })
                };
                let [_, b, c] = arms(points[corners[0] as usize]);
                assert!(cross(b, c) > 0);
                twice_area += cross(b, c);
                for [a, b, c] in points.iter().map(|&point| arms(point)) {
                    let term = |[x, y]: [i64; 2], area| (x * x + y * y) * area;
                    assert!(
                        term(a, cross(b, c)) + term(b, cross(c, a)) + term(c, cross(a, b)) <= 0
                    );
                }
            }
            assert_eq!(twice_area, 2 * i64::from(side).pow(2));
        }
    }
}
