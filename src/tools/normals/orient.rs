//! Turns estimated normals to one side of their surface.
//!
//! A sample of the points passes its side along a spanning tree of the flattest links, after Hoppe
//! and others (1992). Each connected piece then faces outward, or up if it is open, and every other
//! point follows its nearest sample.

use crate::compute::search::{Batches, Index, Queries, Search};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Matrix, NONE};
use crate::tools::Result;
use crate::tools::support::patch::{Vector, dot, minus, scaled};
use crate::tools::support::work::{Work, spread_sample};

const MOST_SAMPLES: usize = 1 << 18;
const LINKS: usize = 8;
/// Normals this alike, at about 25°, lie on one smooth piece.
const SMOOTH: f32 = 0.9;
/// A piece is open if its normals' mean is this long. A half sphere's is 0.5.
const OPEN: f64 = 0.25;
/// Rows that ask for their nearest sample at once.
const SLICE_ROWS: usize = 1 << 22;

/// Two samples, and the product of their normals.
struct Link {
    ends: [u32; 2],
    agreement: f32,
}

pub(crate) fn orient(index: &Index, columns: &mut [Vec<f32>; 3], work: &mut Work) -> Result<()> {
    let points = index.points();
    let normal_of =
        |columns: &[Vec<f32>; 3], row: usize| [0, 1, 2].map(|axis| f64::from(columns[axis][row]));
    let batches_of = |rows: &[u32]| {
        let ids = |all: &Batches| {
            Vec::from_iter(
                rows.iter()
                    .map(|&row| i64::from(all.of_row()[row as usize])),
            )
        };
        index.batches().map(|all| Batches::from_ids(&ids(all)))
    };
    work.run
        .progress
        .begin("Orienting normals", points.len() as u64);
    let mut rows = spread_sample(points, MOST_SAMPLES);
    rows.retain(|&row| !columns[0][row as usize].is_nan());
    let sample = match batches_of(&rows) {
        _ if rows.is_empty() => return Ok(()),
        Some(batches) => Index::batched(points.select(&rows).into(), batches)?,
        None => Index::new(points.select(&rows).into()),
    };
    let near = work.quietly(|run| sample.knn(Queries::All, LINKS, run))?;
    let normals = Vec::from_iter(rows.iter().map(|&row| normal_of(columns, row as usize)));
    let guides = work.measure(|| {
        let link = |a: usize, b: u32| Link {
            ends: [a as u32, b],
            agreement: dot(normals[a], normals[b as usize]) as f32,
        };
        // A mutual link is listed once.
        let is_first =
            |a: usize, b: u32| a < b as usize || !near.indices_of(b as usize).contains(&(a as u32));
        let pairs = (0..rows.len()).flat_map(|a| near.indices_of(a).iter().map(move |&b| (a, b)));
        let mut links = Vec::from_iter(
            pairs
                .filter(|&(a, b)| is_first(a, b))
                .map(|(a, b)| link(a, b)),
        );
        links.sort_unstable_by_key(|link| std::cmp::Reverse(link.agreement.abs().to_bits()));
        let whole = propagate(sample.points(), &normals, &links);
        // On ground seen from above, a roof is better told by the sky than by a path through trees.
        let [rise, steepness] =
            [|z| z, f64::abs].map(|part| whole.iter().map(|normal| part(normal[2])).sum::<f64>());
        if rise < 0.5 * steepness || steepness < 0.5 * whole.len() as f64 {
            return whole;
        }
        propagate(
            sample.points(),
            &normals,
            &links[..links.partition_point(|link| link.agreement.abs() > SMOOTH)],
        )
    });

    for slice in blocks(points.len(), SLICE_ROWS) {
        let asking = Vec::from_iter(slice.start as u32..slice.end as u32);
        let (queries, batches) = (points.select(&asking), batches_of(&asking));
        let search = Search {
            batches: batches.as_ref(),
            ..Queries::Points(&queries).into()
        };
        let nearest = work.quietly(|run| sample.knn(search, 1, run))?.indices;
        let faces_away = parallel::collect(slice.len(), |place| {
            nearest[place] != NONE
                && dot(
                    normal_of(columns, slice.start + place),
                    guides[nearest[place] as usize],
                ) < 0.0
        });
        let parts = columns.iter_mut().flat_map(|axis| {
            axis[slice.clone()]
                .chunks_mut(BLOCK)
                .zip(faces_away.chunks(BLOCK))
        });
        parallel::for_each(parts, |(values, flips)| {
            values
                .iter_mut()
                .zip(flips)
                .filter(|(_, flips)| **flips)
                .for_each(|(value, _)| *value = -*value);
        });
        work.run.progress.advance(slice.len() as u64)?;
    }
    Ok(())
}

/// Kruskal's algorithm on sorted links, with each sample's sign against its parent.
fn propagate(points: &Matrix, normals: &[Vector], links: &[Link]) -> Vec<Vector> {
    let mut forest = Vec::from_iter((0..normals.len() as u32).map(|node| (node, false)));
    for link in links {
        let [(a, a_flips), (b, b_flips)] = link.ends.map(|end| root_of(&mut forest, end));
        if a != b {
            forest[a.max(b) as usize] = (a.min(b), a_flips ^ b_flips ^ (link.agreement < 0.0));
        }
    }
    let (mut pieces, sign) = (vec![Piece::default(); normals.len()], |flips| {
        if flips { -1.0 } else { 1.0 }
    });
    let mut aligned = Vec::with_capacity(normals.len());
    for (node, &normal) in normals.iter().enumerate() {
        let (root, flips) = root_of(&mut forest, node as u32);
        let normal = scaled(normal, sign(flips));
        pieces[root as usize].add(
            minus(points.position(node), points.position(root as usize)),
            normal,
        );
        aligned.push((root, normal));
    }
    aligned
        .into_iter()
        .map(|(root, normal)| scaled(normal, sign(pieces[root as usize].is_reversed())))
        .collect()
}

/// Halves the path on the way.
fn root_of(forest: &mut [(u32, bool)], mut node: u32) -> (u32, bool) {
    let mut flips = false;
    while forest[node as usize].0 != node {
        let (parent, step) = forest[node as usize];
        let (grandparent, further) = forest[parent as usize];
        forest[node as usize] = (grandparent, step ^ further);
        (node, flips) = (grandparent, flips ^ step ^ further);
    }
    (node, flips)
}

/// Sums over a connected piece.
#[derive(Clone, Default)]
struct Piece {
    count: f64,
    offsets: Vector,
    normals: Vector,
    products: f64,
}

impl Piece {
    fn add(&mut self, offset: Vector, normal: Vector) {
        self.count += 1.0;
        self.offsets = std::array::from_fn(|axis| self.offsets[axis] + offset[axis]);
        self.normals = std::array::from_fn(|axis| self.normals[axis] + normal[axis]);
        self.products += dot(offset, normal);
    }

    /// An open piece faces up, or along x or y if it is a wall. A closed one faces away from its
    /// centre.
    fn is_reversed(&self) -> bool {
        let [x, y, z] = scaled(self.normals, 1.0 / self.count);
        match x.hypot(y).hypot(z) {
            length if length < OPEN => self.products < dot(self.offsets, [x, y, z]),
            length if z.abs() > 0.1 * length => z < 0.0,
            _ => (if x.abs() > y.abs() { x } else { y }) < 0.0,
        }
    }
}
