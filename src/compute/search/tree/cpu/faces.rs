//! Exact distances to a mesh: the kd-tree of its triangles' centres, with boxes that hold them whole.
//!
//! At an edge or a corner the sign comes from the angle-weighted pseudonormal (Bærentzen and Aanæs,
//! 2005). Its triangles are those that the search finds touching the closest point, so they need
//! share no vertices, and may meet at T-junctions.

use nalgebra::Vector3;

use super::lanes::Ranked;
use super::regions::{SpatialTree, point};
use super::traverse::{Bounds, Collector, Group};
use super::tree::{KdTree, LEAF, Leaf, Span};
use super::triangle::Triangle;
use crate::compute::Result;
use crate::compute::host::set_bits;
use crate::compute::search::request::Cloud;
use crate::compute::search::tree::geometry::larger;
use crate::data::{Matrix, Progress, parallel};

pub struct FaceTree {
    tree: KdTree<f64>,
    /// By place.
    triangles: Vec<Triangle>,
    /// The triangles' boxes: by axis the low ends, then the high ones, each by place. As the tree's
    /// columns do, these run a leaf past the last.
    boxes: [Vec<f64>; 6],
}

impl FaceTree {
    /// Leaves out the triangles that have no area, or a corner that is not finite.
    pub fn build(vertices: &Matrix, faces: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let triangle = |face: usize| {
            Triangle::new(faces[face].map(|row| vertices.position(row as usize).into()))
        };
        let centres = parallel::collect(faces.len(), |face| match triangle(face) {
            Some(triangle) => (triangle.corners.iter().sum::<Vector3<f64>>() / 3.0).into(),
            None => [f64::NAN; 3],
        });
        let tree = KdTree::build(Cloud::spatial(centres.as_flattened()), progress)?;
        let triangles = parallel::collect(tree.len(), |place| {
            triangle(tree.rows[place] as usize).expect("only triangles have a centre")
        });
        let boxes = std::array::from_fn(|column| {
            parallel::collect(tree.len() + LEAF, |place| {
                triangles.get(place).map_or(0.0, |triangle| {
                    let [a, b, c] = triangle.corners.map(|corner| corner[column % 3]);
                    outermost(column, outermost(column, a, b), c)
                })
            })
        });
        let mut faces = Self {
            tree,
            triangles,
            boxes,
        };
        if faces.triangle_count() > 0 {
            faces.refit(faces.tree.roots[0]);
        }
        Ok(faces)
    }

    /// Those that were not left out.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// Widens a subtree's boxes from its centres to its triangles, and gives its own.
    fn refit(&mut self, span: Span) -> [f64; 6] {
        let corners: [f64; 6] = if span.is_leaf() {
            std::array::from_fn(|column| {
                let ends = &self.boxes[column][span.start as usize..][..span.len as usize];
                ends.iter().fold(ends[0], |a, &b| outermost(column, a, b))
            })
        } else {
            let [left, right] = span.children().map(|child| self.refit(child));
            std::array::from_fn(|column| outermost(column, left[column], right[column]))
        };
        self.tree.corners[6 * span.node as usize..][..6].copy_from_slice(&corners);
        corners
    }

    /// From each point to the nearest triangle, or NaN if it is not finite. If `is_signed`, it is
    /// negative behind the surface.
    pub fn distances(
        &self,
        points: &SpatialTree,
        is_signed: bool,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let search = |near: &mut [Vec<u32>; LEAF], group: Group<f64>, results: &mut [f64]| {
            near.iter_mut().for_each(Vec::clear);
            let mut nearest = NearestFaces {
                faces: self,
                queries: group.queries,
                best: [None; LEAF],
                near,
            };
            group.traverse(group.queries.lanes(), f64::INFINITY, &mut nearest);
            for (lane, result) in results.iter_mut().enumerate() {
                if let Some(best) = &nearest.best[lane] {
                    let is_behind = is_signed && nearest.is_behind(lane, best);
                    *result = if is_behind {
                        -best.distance
                    } else {
                        best.distance
                    };
                }
            }
        };
        points.map_groups(&self.tree, f64::NAN, progress, search)
    }
}

/// The lower of two values for one of a box's first three columns, and else the higher.
fn outermost(column: usize, a: f64, b: f64) -> f64 {
    if column < 3 { a.min(b) } else { a.max(b) }
}

#[derive(Clone, Copy)]
struct Closest {
    place: u32,
    /// From the query.
    offset: Vector3<f64>,
    distance: f64,
    is_inside_edges: bool,
    /// How near another triangle must come to touch this point.
    tolerance: f64,
}

struct NearestFaces<'a> {
    faces: &'a FaceTree,
    queries: Leaf<'a, f64>,
    best: [Option<Closest>; LEAF],
    /// By lane: the places of the triangles that were as near as the best of their time.
    near: &'a mut [Vec<u32>; LEAF],
}

impl NearestFaces<'_> {
    #[inline(always)]
    fn offer(&mut self, lane: usize, place: u32, bound: &mut f64) {
        let triangle = &self.faces.triangles[place as usize];
        let seen = triangle.seen_from(point(&self.queries, lane));
        if seen.height() * seen.height() > *bound {
            return;
        }
        let (offset, is_inside_edges) = seen.closest();
        let square = offset.norm_squared();
        if square > *bound {
            return;
        }
        self.near[lane].push(place);
        let distance = square.sqrt();
        if self.best[lane].is_none_or(|best| distance < best.distance) {
            let tolerance = triangle.rounding() + seen.rounding();
            *bound = (distance + tolerance) * (distance + tolerance);
            self.best[lane] = Some(Closest {
                place,
                offset,
                distance,
                is_inside_edges,
                tolerance,
            });
        }
    }

    fn is_behind(&self, lane: usize, best: &Closest) -> bool {
        let triangles = &self.faces.triangles;
        if best.is_inside_edges {
            return triangles[best.place as usize].normal.dot(&best.offset) > 0.0;
        }
        let weighted = |&place: &u32| {
            let seen = triangles[place as usize].seen_from(point(&self.queries, lane));
            seen.normal * seen.seen_from(best.offset).angle_at_origin(best.tolerance)
        };
        let pseudonormal: Vector3<f64> = self.near[lane].iter().map(weighted).sum();
        pseudonormal.dot(&best.offset) > 0.0
    }
}

impl Collector<f64> for NearestFaces<'_> {
    #[inline(always)]
    fn take(
        &mut self,
        lane: usize,
        _: u32,
        to_centres: &[f64; LEAF],
        leaf: &Leaf<f64>,
        bounds: &mut Bounds<f64>,
    ) {
        let query = point(&self.queries, lane);
        let bound = &mut bounds.distances[lane];
        let mut gaps = [0.0; LEAF];
        for axis in 0..3 {
            let low = &self.faces.boxes[axis][leaf.start as usize..][..LEAF];
            let high = &self.faces.boxes[3 + axis][leaf.start as usize..][..LEAF];
            for face in 0..LEAF {
                let gap = larger(
                    larger(low[face] - query[axis], query[axis] - high[face]),
                    0.0,
                );
                gaps[face] += gap * gap;
            }
        }
        let mut waiting = leaf.lanes() & f64::at_most(&gaps, &[*bound; LEAF]);
        // The nearest centre goes first, as its triangle rules out most of the others.
        let nearer = |a: usize, b: usize| if to_centres[b] < to_centres[a] { b } else { a };
        let Some(first) = set_bits(waiting).reduce(nearer) else {
            return;
        };
        self.offer(lane, leaf.start + first as u32, bound);
        waiting &= !(1 << first) & f64::at_most(&gaps, &[*bound; LEAF]);
        for face in set_bits(waiting) {
            if gaps[face] <= *bound {
                self.offer(lane, leaf.start + face as u32, bound);
            }
        }
    }
}
