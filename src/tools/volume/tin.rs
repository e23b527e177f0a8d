//! A surface of triangles, as seen from above: a mesh's own, or those between a cloud's points.

use super::cells::{Grid, REACH, thinned};
use super::delaunay::{self, LIMIT};
use crate::data::{Matrix, Progress};
use crate::tools::error::parameter;
use crate::tools::support::patch::{Vector, minus};
use crate::tools::{Error, Result};

/// More cells than this would take gigabytes, and make no volume more exact.
const MOST_CELLS: usize = 10_000_000;
/// A triangle spans a gap if an edge is over this many times the spacing at its corners. Among
/// points at random, that leaves out well under a thousandth of the area.
const GAP: f64 = 5.0;
/// Leaving out over this share of the triangles is worth a note.
const MANY_GAPS: f64 = 0.05;

/// A triangulated irregular network.
pub struct Tin {
    /// As offsets from the origin that both surfaces share.
    vertices: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
}

impl Tin {
    pub fn of_mesh(vertices: &Matrix, triangles: &[[u32; 3]], origin: Vector) -> Result<Self> {
        let count = vertices.len();
        let mut corners = triangles.iter().flatten();
        if let Some(&vertex) = corners.find(|&&row| row as usize >= count) {
            return Err(Error::UnknownVertex { vertex, count });
        }
        let mut tin = Self {
            vertices: Vec::from_iter((0..count).map(|row| minus(vertices.position(row), origin))),
            triangles: Vec::new(),
        };
        let is_usable = |&triangle: &[u32; 3]| {
            let corners = tin.corners(triangle);
            twice_area(corners).is_normal() && corners.iter().all(|corner| corner[2].is_finite())
        };
        tin.triangles = triangles.iter().copied().filter(is_usable).collect();
        match tin.triangles.is_empty() {
            true => Err(Error::NoFacesFromAbove),
            false => Ok(tin),
        }
    }

    /// Triangles with an edge longer than `max_gap` are left out. Without it, the limit follows the
    /// spacing from place to place.
    pub fn of_cloud(
        what: &'static str,
        cloud: &Matrix,
        grid: Grid,
        max_gap: Option<f64>,
        progress: &Progress,
    ) -> Result<Self> {
        let too_small = || {
            parameter(
                "the cell size",
                "large enough that a cloud fills at most 10,000,000 cells, and spans at most 8,000,000",
                grid.cell,
            )
        };
        let (vertices, beyond) =
            thinned(cloud, grid, MOST_CELLS, progress)?.ok_or_else(too_small)?;
        if vertices.is_empty() {
            return Err(Error::NoCommonArea);
        }
        if beyond > cloud.len() / 100 {
            return Err(too_small());
        }
        if beyond > 0 {
            progress.note(format!(
                "Left out {beyond} of {what}'s points, for lying far from the rest."
            ));
        }
        let steps = f64::from(LIMIT / REACH) / grid.cell;
        let snapped = |vertex: &Vector| [0, 1].map(|axis| (vertex[axis] * steps).round() as i32);
        let triangles =
            delaunay::triangulate(&Vec::from_iter(vertices.iter().map(snapped)), progress)?;
        let mut tin = Self {
            vertices,
            triangles,
        };

        let limits = match max_gap {
            Some(gap) => vec![gap; tin.vertices.len()],
            None if tin.triangles.len() == 1 => vec![f64::INFINITY; tin.vertices.len()],
            None => Vec::from_iter(tin.spacings().into_iter().map(|spacing| GAP * spacing)),
        };
        let is_short = |&triangle: &[u32; 3]| {
            let limit = triangle
                .map(|corner| limits[corner as usize])
                .into_iter()
                .fold(0.0, f64::max);
            edges(triangle)
                .into_iter()
                .all(|edge| tin.length(edge) <= limit)
        };
        let all = tin.triangles.len();
        tin.triangles = tin.triangles.iter().copied().filter(is_short).collect();
        if tin.triangles.is_empty() {
            return Err(Error::NoArea(what));
        }
        if max_gap.is_none() && (all - tin.triangles.len()) as f64 > MANY_GAPS * all as f64 {
            progress.note(format!("Much of {what} is gaps, which are not measured. A greater maximum gap bridges them."));
        }
        Ok(tin)
    }

    #[inline]
    pub fn corners(&self, triangle: [u32; 3]) -> [Vector; 3] {
        triangle.map(|corner| self.vertices[corner as usize])
    }

    fn length(&self, edge: [usize; 2]) -> f64 {
        let [x, y, _] = minus(self.vertices[edge[0]], self.vertices[edge[1]]);
        (x * x + y * y).sqrt()
    }

    /// The spacing at each vertex. That is its third shortest edge, which on a scan line crosses to
    /// the next, and on a rim still lies inside. It counts only as far as two neighbours share it,
    /// so that a stray point spans nothing.
    fn spacings(&self) -> Vec<f64> {
        let all_edges = || self.triangles.iter().copied().flat_map(edges);
        let mut shortest = vec![[f64::INFINITY; 3]; self.vertices.len()];
        for edge in all_edges() {
            keep_least(&mut shortest[edge[0]], self.length(edge));
        }
        let longest_of =
            |lengths: &[f64; 3]| lengths.iter().copied().rfind(|length| length.is_finite());
        let own = Vec::from_iter(
            shortest
                .iter()
                .map(|lengths| longest_of(lengths).unwrap_or(0.0)),
        );
        // Negated, so that the least are the widest.
        let mut widest = vec![[0.0; 2]; self.vertices.len()];
        for [from, to] in all_edges() {
            keep_least(&mut widest[from], -own[to]);
        }
        let shared = |(own, widest): (&f64, [f64; 2])| own.min(-widest[1]);
        own.iter().zip(widest).map(shared).collect()
    }
}

fn edges(triangle: [u32; 3]) -> [[usize; 2]; 3] {
    let [a, b, c] = triangle.map(|corner| corner as usize);
    [[a, b], [b, c], [c, a]]
}

/// Puts a value in its place in an ascending list, whose last then drops out.
fn keep_least(list: &mut [f64], mut value: f64) {
    for kept in list {
        (*kept, value) = (kept.min(value), kept.max(value));
    }
}

/// From above. It is positive if the corners run anticlockwise.
#[inline]
pub fn twice_area([a, b, c]: [Vector; 3]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
