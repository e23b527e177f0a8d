//! Exact distances to a mesh: the kd-tree of its triangles' centres, with boxes that hold them whole.

use super::regions::{Centres, point};
use super::traverse::{Bounds, Collector, Group};
use super::tree::{KdTree, LEAF, Leaf, Span};
use crate::compute::host::set_bits;
use crate::compute::search::surface::patch::dot;
use crate::compute::search::surface::{Closest, Mesh, Triangle};
use crate::compute::search::tree::geometry::larger;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Progress, parallel};

pub fn distances_to(
    mesh: &Mesh,
    points: &Centres,
    is_signed: bool,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Vec<f64>> {
    let faces = timings.measure(Phase::Build, || FaceTree::build(mesh, progress))?;
    progress.begin("Measuring to the faces", points.cloud.len() as u64);
    let search = |(): &mut (), group: Group<f64>, results: &mut [[f64; 1]]| {
        let nearest = faces.nearest(&group);
        let behind = if is_signed {
            faces.behind(&group, &nearest)
        } else {
            0
        };
        for (lane, [result]) in results.iter_mut().enumerate() {
            if let Some((_, closest)) = nearest[lane] {
                let distance = closest.square.sqrt();
                *result = if behind >> lane & 1 == 1 {
                    -distance
                } else {
                    distance
                };
            }
        }
    };
    let [distances] = timings.measure(Phase::Query, || {
        points.map_groups(&faces.tree, [f64::NAN], progress, search)
    })?;
    Ok(distances)
}

/// By lane: the place of the nearest triangle, and its closest point.
type Nearest = [Option<(usize, Closest)>; LEAF];

struct FaceTree {
    tree: KdTree<f64>,
    /// By place.
    triangles: Vec<Triangle>,
    /// The triangles' boxes: by axis the low ends, then the high ones, each by place. As the tree's
    /// columns do, these run a leaf past the last.
    boxes: [Vec<f64>; 6],
}

impl FaceTree {
    fn build(mesh: &Mesh, progress: &Progress) -> Result<Self> {
        let tree = KdTree::build(mesh.centres(), progress)?;
        let triangles = parallel::collect(tree.len(), |place| {
            mesh.triangles[tree.rows[place] as usize]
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
        faces.refit(faces.tree.roots[0]);
        Ok(faces)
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

    /// Of triangles that are as near, the mesh's first counts.
    fn nearest(&self, group: &Group<f64>) -> Nearest {
        let mut nearest: Nearest = [None; LEAF];
        let rank = |(place, closest): (usize, Closest)| (closest.square, self.tree.rows[place]);
        let mut collector = NearFaces {
            faces: self,
            bounds: [f64::INFINITY; LEAF],
            visit: |lane: usize, place, closest: Closest, bound: &mut f64| {
                if nearest[lane].is_none_or(|best| rank((place, closest)) < rank(best)) {
                    nearest[lane] = Some((place, closest));
                    *bound = closest.square;
                }
            },
        };
        group.traverse(group.queries.lanes(), f64::INFINITY, &mut collector);
        nearest
    }

    /// The lanes that lie behind the mesh. At an edge or a corner, a second search finds the triangles
    /// that touch there, and they vote.
    fn behind(&self, group: &Group<f64>, nearest: &Nearest) -> u32 {
        let [mut behind, mut voting] = [0u32; 2];
        let [mut tolerances, mut bounds] = [[0.0; LEAF]; 2];
        for (lane, found) in nearest.iter().enumerate() {
            let Some((place, closest)) = found.filter(|(_, closest)| closest.square > 0.0) else {
                continue;
            };
            let triangle = &self.triangles[place];
            if closest.is_inside_edges {
                behind |= u32::from(dot(triangle.normal, closest.offset) > 0.0) << lane;
            } else {
                tolerances[lane] = triangle.tolerance(point(&group.queries, lane));
                let reach = closest.square.sqrt() + tolerances[lane];
                bounds[lane] = reach * reach;
                voting |= 1 << lane;
            }
        }
        if voting == 0 {
            return behind;
        }
        let mut votes = [0i64; LEAF];
        let mut collector = NearFaces {
            faces: self,
            bounds,
            visit: |lane: usize, place: usize, _: Closest, _: &mut f64| {
                if let Some((_, closest)) = &nearest[lane] {
                    let query = point(&group.queries, lane);
                    let vote = self.triangles[place].vote(query, closest, tolerances[lane]);
                    votes[lane] = votes[lane].wrapping_add(vote);
                }
            },
        };
        group.traverse(voting, bounds.into_iter().fold(0.0, larger), &mut collector);
        set_bits(voting).fold(behind, |behind, lane| {
            behind | u32::from(votes[lane] > 0) << lane
        })
    }
}

/// The lower of two values for one of a box's first three columns, and else the higher.
fn outermost(column: usize, a: f64, b: f64) -> f64 {
    if column < 3 { a.min(b) } else { a.max(b) }
}

/// Visits each triangle within a lane's bound, with its place and closest point. A visit may lower the
/// bound.
struct NearFaces<'a, Visit> {
    faces: &'a FaceTree,
    bounds: [f64; LEAF],
    visit: Visit,
}

impl<Visit: FnMut(usize, usize, Closest, &mut f64)> Collector<f64> for NearFaces<'_, Visit> {
    #[inline(always)]
    fn scan(&mut self, group: &Group<f64>, lanes: u32, leaf: &Leaf<f64>, bounds: &mut Bounds<f64>) {
        for lane in set_bits(lanes) {
            self.take(group, lane, leaf);
            bounds.distances[lane] = self.bounds[lane];
        }
    }
}

impl<Visit: FnMut(usize, usize, Closest, &mut f64)> NearFaces<'_, Visit> {
    #[inline(always)]
    fn take(&mut self, group: &Group<f64>, lane: usize, leaf: &Leaf<f64>) {
        let to_centres = group.distances(lane, leaf);
        let query = point(&group.queries, lane);
        let start = leaf.start as usize;
        let bound = &mut self.bounds[lane];
        let mut gaps = [0.0; LEAF];
        for (axis, value) in query.into_iter().enumerate() {
            let low = &self.faces.boxes[axis][start..][..LEAF];
            let high = &self.faces.boxes[3 + axis][start..][..LEAF];
            for face in 0..LEAF {
                let gap = larger(larger(low[face] - value, value - high[face]), 0.0);
                gaps[face] = gap.mul_add(gap, gaps[face]);
            }
        }
        let mut waiting = leaf.lanes() & group.at_most(&gaps, &[*bound; LEAF]);
        // The nearest centre goes first, as its triangle rules out most of the others.
        let nearer = |a: usize, b: usize| if to_centres[b] < to_centres[a] { b } else { a };
        let mut next = set_bits(waiting).reduce(nearer);
        while let Some(face) = next {
            waiting ^= 1 << face;
            let triangle = &self.faces.triangles[start + face];
            if let Some(closest) = triangle.closest_to(query, gaps[face], *bound) {
                (self.visit)(lane, start + face, closest, bound);
                waiting &= group.at_most(&gaps, &[*bound; LEAF]);
            }
            next = set_bits(waiting).next();
        }
    }
}
