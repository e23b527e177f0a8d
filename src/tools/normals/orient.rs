//! Turns estimated normals to one side of their surface.
//!
//! A sample of the points passes its side along a spanning tree of the flattest links, after Hoppe
//! and others (1992). Each connected piece then faces outward, or up if it is open, and every other
//! point follows its nearest sample.

use rayon::slice::ParallelSliceMut;

use crate::compute::search::{Index, Queries};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Bounds, Matrix, NONE, Neighbours, radix_sort};
use crate::tools::Result;
use crate::tools::support::nearest::nearest_rows;
use crate::tools::support::patch::{Vector, dot, minus, scaled};
use crate::tools::support::work::{Work, spread_sample};

const SAMPLE_BITS: u32 = 18;
pub(crate) const MOST_SAMPLES: usize = 1 << SAMPLE_BITS;
const LINKS: usize = 8;
/// Normals this alike, at about 25°, lie on one smooth piece.
const SMOOTH: f64 = 0.9;
/// A piece is open if its normals' mean is this long. A half sphere's is 0.5.
const OPEN: f64 = 0.25;

/// From its highest bits: how far two samples' normals are from parallel, whether they face apart,
/// and the samples. So the flattest sort first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Link(u64);

impl Link {
    /// `agreement` is the product of the normals.
    #[inline]
    fn new(a: u32, b: u32, agreement: f64) -> Self {
        const STEPS: f64 = (1 << 26) as f64;
        let bend = u64::from(((1.0 - agreement.abs()) * STEPS) as u32);
        let turn = bend << 1 | u64::from(agreement < 0.0);
        Self((turn << SAMPLE_BITS | u64::from(a)) << SAMPLE_BITS | u64::from(b))
    }

    fn ends(self) -> [u32; 2] {
        let mask = MOST_SAMPLES as u32 - 1;
        [(self.0 >> SAMPLE_BITS) as u32 & mask, self.0 as u32 & mask]
    }

    fn flips(self) -> bool {
        self.0 >> (2 * SAMPLE_BITS) & 1 == 1
    }
}

/// Each sample's parent, and whether it faces the other way.
type Forest = [(u32, bool)];

pub(crate) fn orient(index: &Index, columns: &mut [Vec<f32>; 3], work: &mut Work) -> Result<()> {
    let points = index.points();
    work.run.progress.begin("Orienting normals", 0);
    let rows = in_morton_order(points, &spread_sample(points, MOST_SAMPLES));
    let mut normals = parallel::collect(rows.len(), |sample| {
        let part = |axis: usize| f64::from(columns[axis][rows[sample] as usize]);
        [part(0), part(1), part(2)]
    });
    let fitted = rows
        .into_iter()
        .zip(&normals)
        .filter(|(_, normal)| !normal[0].is_nan());
    let rows = Vec::from_iter(fitted.map(|(row, _)| row));
    normals.retain(|normal| !normal[0].is_nan());
    let sample = match index.batches() {
        _ if rows.is_empty() => return Ok(()),
        Some(batches) => Index::batched(points.select(&rows).into(), batches.select(&rows))?,
        None => Index::new(points.select(&rows).into()),
    };
    let near = work.quietly(|run| sample.knn(Queries::All, LINKS, run))?;
    let links = links_of(&near, &normals);
    // The spanning tree grows on one thread, and leaves the others free.
    let (nearest, guides) = std::thread::scope(|scope| {
        let growing = scope.spawn(|| guides(sample.points(), &normals, links));
        (nearest_rows(&sample, index, work), growing.join())
    });
    let guides = guides.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    turn(columns, &nearest?, |guide| Some(guides[guide]));
    Ok(())
}

/// Near samples then lie near in memory too.
pub(crate) fn in_morton_order(points: &Matrix, rows: &[u32]) -> Vec<u32> {
    const BITS: u32 = 10;
    let sample = points.select(rows);
    let Bounds { min, max } = sample.bounds().unwrap_or(Bounds::EMPTY);
    let side = minus(max, min).into_iter().fold(0.0, f64::max);
    let scale = f64::from((1 << BITS) - 1) / side;
    let spread = |cell: u64| (0..BITS).map(|bit| (cell >> bit & 1) << (3 * bit)).sum();
    let spread: Vec<u64> = (0..1 << BITS).map(spread).collect();
    let mut keys = parallel::collect(rows.len(), |place| {
        let [x, y, z] = scaled(minus(sample.position(place), min), scale);
        let digits = |cell: f64| spread[cell as usize % (1 << BITS)];
        let code = digits(x) << 2 | digits(y) << 1 | digits(z);
        code << 32 | u64::from(rows[place])
    });
    keys.par_sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}

/// Turns each of the `cloud`'s normals to the side of the nearest guide's, if that has one.
pub(crate) fn turn_towards(
    guides: &Index,
    normal_of: &(dyn Fn(usize) -> Option<Vector> + Sync),
    cloud: &Index,
    columns: &mut [Vec<f32>; 3],
    work: &mut Work,
) -> Result<()> {
    turn(columns, &nearest_rows(guides, cloud, work)?, normal_of);
    Ok(())
}

fn turn(
    columns: &mut [Vec<f32>; 3],
    nearest: &[u32],
    normal_of: impl Fn(usize) -> Option<Vector> + Sync,
) {
    let [x, y, z] = columns.each_mut().map(|axis| axis.chunks_mut(BLOCK));
    let parts = x.zip(y).zip(z).zip(nearest.chunks(BLOCK));
    parallel::for_each(parts, |(((x, y), z), nearest)| {
        for (row, &guide) in nearest.iter().enumerate() {
            let Some(side) = (guide != NONE).then(|| normal_of(guide as usize)).flatten() else {
                continue;
            };
            let own = [x[row], y[row], z[row]];
            let sign = u32::from(dot(own.map(f64::from), side) < 0.0) << 31;
            [x[row], y[row], z[row]] = own.map(|part| f32::from_bits(part.to_bits() ^ sign));
        }
    });
}

/// The links between near samples. A mutual one is listed once, unless it ties for the last place.
fn links_of(near: &Neighbours, normals: &[Vector]) -> Vec<Link> {
    let parts = parallel::map(blocks(normals.len(), BLOCK / LINKS), |samples| {
        let mut links = vec![Link::default(); samples.len() * LINKS];
        let mut count = 0;
        for a in samples {
            // A branch on what is read would be mispredicted half of the time.
            for (b, distance) in near.of(a) {
                let is_mutual = distance < near.distance(near.entries(b as usize).end - 1);
                links[count] = Link::new(a as u32, b, dot(normals[a], normals[b as usize]));
                count += usize::from((a < b as usize) | !is_mutual);
            }
        }
        links.truncate(count);
        links
    });
    parts.concat()
}

/// The samples' normals, on their sides. This is Kruskal's algorithm, with a stop where the smooth links
/// end.
fn guides(points: &Matrix, normals: &[Vector], mut links: Vec<Link>) -> Vec<Vector> {
    let ends = 2 * SAMPLE_BITS;
    radix_sort(&mut links, u64::BITS - ends, |link| link.0 >> ends);
    let smooth_count = links.partition_point(|link| *link < Link::new(0, 0, SMOOTH));
    let mut smooth = Vec::from_iter((0..normals.len() as u32).map(|node| (node, false)));
    grow(&mut smooth, &links[..smooth_count]);
    let mut whole = smooth.clone();
    grow(&mut whole, &links[smooth_count..]);
    let (whole, smooth) = parallel::join(
        || turned(points, normals, &mut whole),
        || turned(points, normals, &mut smooth),
    );
    // On ground seen from above, a roof is better told by the sky than by a path through trees.
    let [rise, steepness] =
        [|z| z, f64::abs].map(|part| whole.iter().map(|normal| part(normal[2])).sum::<f64>());
    if rise < 0.5 * steepness || steepness < 0.5 * whole.len() as f64 {
        whole
    } else {
        smooth
    }
}

fn grow(forest: &mut Forest, links: &[Link]) {
    for link in links {
        let [a, b] = link.ends();
        let ((a, a_flips), (b, b_flips)) = (root_of(forest, a), root_of(forest, b));
        if a != b {
            forest[a.max(b) as usize] = (a.min(b), a_flips ^ b_flips ^ link.flips());
        }
    }
}

/// Each normal on the side of its tree's root, and each tree on its right side.
fn turned(points: &Matrix, normals: &[Vector], forest: &mut Forest) -> Vec<Vector> {
    let sign = |flips| if flips { -1.0 } else { 1.0 };
    let mut pieces = Vec::new();
    let mut piece_of = Vec::with_capacity(normals.len());
    let mut aligned = Vec::with_capacity(normals.len());
    for (node, &normal) in normals.iter().enumerate() {
        let (root, flips) = root_of(forest, node as u32);
        // A root comes before the rest of its tree.
        if root as usize == node {
            piece_of.push(pieces.len());
            pieces.push(Piece::default());
        } else {
            piece_of.push(piece_of[root as usize]);
        }
        let normal = scaled(normal, sign(flips));
        let offset = minus(points.position(node), points.position(root as usize));
        pieces[piece_of[node]].add(offset, normal);
        aligned.push(normal);
    }
    let signs = Vec::from_iter(pieces.iter().map(|piece| sign(piece.is_reversed())));
    for (normal, piece) in aligned.iter_mut().zip(piece_of) {
        *normal = scaled(*normal, signs[piece]);
    }
    aligned
}

/// Halves the path on the way.
fn root_of(forest: &mut Forest, mut node: u32) -> (u32, bool) {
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
