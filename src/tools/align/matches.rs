//! Pairs points of one cloud with planes of the other. Planes are fitted only where a match needs
//! one.

use foldhash::HashMap;

use super::RigidTransform;
use crate::compute::search::{Index, Queries};
use crate::data::{Matrix, NONE, parallel};
use crate::tools::support::patch::{Patch, Vector, dot, minus, scaled};
use crate::tools::support::work::{Work, spread_sample};
use crate::tools::{Error, Result};

/// Where noise is as large as the spacing, a small patch is a blob. The first size whose typical
/// curvature is flat is taken, or else the flattest.
const PATCH_SIZES: [usize; 3] = [16, 64, 256];
const CENTROID_PATCH_SIZE: usize = 12;
const FLAT: f64 = 0.05;
const PROBES: usize = 256;
/// A normal may be off by about this many radians, so a distant point may stray that much further
/// from its patch.
const LEAN: f64 = 0.3;

#[derive(Clone, Copy)]
pub struct Match {
    /// The moving point, where it is now.
    pub point: Vector,
    /// Of the plane that it is matched with, and of its own patch, to the same side.
    pub normal: Vector,
    pub own_normal: Vector,
    pub residual: f64,
    /// The two patches' variances along their normals, added.
    pub thickness: f64,
    /// The radius of the plane's patch.
    pub reach: f64,
}

/// A cloud, and the patches fitted to it so far.
pub struct Side<'a> {
    index: &'a Index,
    size: usize,
    patches: HashMap<u32, Option<Patch>>,
}

impl<'a> Side<'a> {
    /// Chooses the patches' size. This also builds the index, while that can show its progress and
    /// be cancelled.
    pub fn new(index: &'a Index, work: &mut Work) -> Result<Self> {
        let (points, mut best) = (index.points(), (f64::INFINITY, PATCH_SIZES[0]));
        let rows = spread_sample(points, PROBES);
        for size in PATCH_SIZES {
            let found = work.take(index.knn(Queries::Rows(&rows), size, work.run))?;
            let fit =
                |place: usize| Patch::fit(points, rows[place] as usize, found.indices_of(place));
            let mut curvatures =
                Vec::from_iter((0..rows.len()).filter_map(fit).map(Patch::curvature));
            curvatures.sort_by(f64::total_cmp);
            if let Some(&median) = curvatures
                .get(curvatures.len() / 2)
                .filter(|&&median| median < best.0)
            {
                best = (median, size);
            }
            if best.0 < FLAT {
                break;
            }
        }
        Ok(Self {
            index,
            size: best.1,
            patches: HashMap::default(),
        })
    }

    /// For a cloud of voxels' centroids, whose noise is already averaged.
    pub fn of_centroids(index: &'a Index) -> Self {
        Self {
            index,
            size: CENTROID_PATCH_SIZE,
            patches: HashMap::default(),
        }
    }

    /// Of a patch, in those of the usual size.
    pub fn cost(&self) -> usize {
        self.size.div_ceil(PATCH_SIZES[0])
    }

    pub fn points(&self) -> &Matrix {
        self.index.points()
    }

    fn fit(&mut self, rows: &[u32], work: &mut Work) -> Result<()> {
        let is_new = |row: &u32| *row != NONE && !self.patches.contains_key(row);
        let mut rows = Vec::from_iter(rows.iter().copied().filter(is_new));
        rows.sort_unstable();
        rows.dedup();
        if !rows.is_empty() {
            let found = work.quietly(|run| self.index.knn(Queries::Rows(&rows), self.size, run))?;
            let fit = |place: usize| {
                Patch::fit(self.points(), rows[place] as usize, found.indices_of(place))
            };
            let patches = work.measure(|| parallel::collect(rows.len(), fit));
            self.patches.extend(rows.into_iter().zip(patches));
        }
        Ok(())
    }

    /// Of those `rows` that `transform` puts over the other cloud's surface.
    pub fn matches(
        &mut self,
        rows: &[u32],
        transform: RigidTransform,
        other: &mut Side,
        work: &mut Work,
    ) -> Result<Vec<Match>> {
        self.fit(rows, work)?;
        let moved = Vec::from_iter(
            rows.iter()
                .map(|&row| transform.point(self.points().position(row as usize))),
        );
        // In the other's precision, or it would need a second index. Only the choice of partner is
        // rounded.
        let queries = match other.points() {
            Matrix::F32(_) => Matrix::new(
                moved
                    .as_flattened()
                    .iter()
                    .map(|&value| value as f32)
                    .collect(),
                3,
            ),
            Matrix::F64(_) => Matrix::new(moved.as_flattened().to_vec(), 3),
        };
        let nearest = work
            .quietly(|run| other.index.nearest(&queries, run))?
            .indices;
        other.fit(&nearest, work)?;
        let has_planes = |side: &Side| side.patches.values().any(Option::is_some);
        if !has_planes(self) || !has_planes(other) {
            return Err(Error::Slides);
        }
        let pair = |place: usize| {
            let (own, patch) = (
                self.patches[&rows[place]]?,
                (*other.patches.get(&nearest[place])?)?,
            );
            let offset = minus(
                moved[place],
                other.points().position(nearest[place] as usize),
            );
            let from_centre = minus(offset, patch.to_centre);
            let height = dot(from_centre, patch.normal);
            // The radius of a disc with the patch's variance.
            let reach = (2.0 * patch.variance).sqrt();
            let is_over = dot(from_centre, from_centre) - height * height
                <= (reach + LEAN * height.abs()).powi(2);
            let turned = transform.direction(own.normal);
            // A curved surface bulges from its patch's centre, in proportion to the patch's area.
            // The point's own patch shows by how much.
            let bulge = -dot(transform.direction(own.to_centre), patch.normal)
                * (patch.variance / own.variance).min(2.0);
            let own_normal = scaled(turned, dot(turned, patch.normal).signum());
            is_over.then(|| Match {
                point: moved[place],
                normal: patch.normal,
                own_normal,
                // A plane through the nearest point follows a curve better, and one through the
                // centre sheds noise.
                residual: if other.size <= PATCH_SIZES[0] {
                    dot(offset, patch.normal)
                } else {
                    height - bulge
                },
                thickness: own.thickness + patch.thickness,
                reach,
            })
        };
        Ok(work.measure(|| (0..rows.len()).filter_map(pair).collect()))
    }
}
