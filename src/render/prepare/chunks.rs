//! Puts a layer's points in the order in which they are drawn, and measures how far apart they lie.
//!
//! Splitting at the median of the longest axis gives full chunks of neighbouring points whatever
//! their distribution; a grid would collapse under one far outlier. The splits go on inside each
//! chunk, down to small leaves that show the local spacing. Then the chunk is shuffled, so that any
//! prefix of it is a uniform sample.
//!
//! A large layer is split bucket by bucket, and each is uploaded while the next are made.

use nalgebra::Vector3;
use pulp::{Arch, Simd, WithSimd};
use rand::rngs::SmallRng;
use rand::{SeedableRng, seq::SliceRandom};

use super::buckets::{Buckets, Entry, compare, partition};
use crate::data::{Float, Matrix, Rows, memory, parallel};
use crate::render::gpu::Error;
use crate::render::gpu::pages::Pages;
use crate::render::gpu::shaders::{CHUNK_POINTS, Point};
use crate::with_rows;

pub const CHUNK: usize = CHUNK_POINTS as usize;
/// Layers up to this size are prepared on the calling thread alone, which then never queues behind
/// a long job.
pub const SMALL_LAYER: usize = 4 * CHUNK;
/// Points in one task, and in one upload.
const PIECE: usize = 32 * CHUNK;
const LEAF: usize = 32;
/// Discs that reach this neighbour cover all but a percent of a randomly sampled surface.
const COVERING_NEIGHBOUR: usize = 4;
/// Leaves hold only some of a point's neighbours, which overstates its spacing.
const RADIUS_PER_SPACING: f32 = 0.75;
/// A point beside a gap grows into it, up to this many times the size that is usual in its leaf.
const GAP_GROWTH: f32 = 2.0;
/// Stray points are far from everything, and must not become the largest things in view. No splat
/// is more than this many times as wide as those of a sparse chunk: the one at the ninth decile.
const MAX_SIZE_FACTOR: f32 = 3.0;
/// Keeps an absurd coordinate, and sums of it, finite in 32 bits.
pub const FARTHEST: f64 = 1e30;

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    /// The median of each coordinate, so that offsets are small even beside an outlier.
    pub origin: [f64; 3],
    /// From the origin to the farthest point.
    pub radius: f64,
    /// The median of its points' sizes.
    pub size: f32,
}

/// The finite rows, chunk after chunk. Every chunk but the last is full.
pub struct Ordered {
    pub chunks: Vec<Chunk>,
    pub rows: Vec<u32>,
}

/// Some chunks, with their points and those points' rows.
struct Piece {
    chunks: Vec<Chunk>,
    points: Vec<Point>,
    rows: Vec<u32>,
}

/// A point's size, given its row and the size that would close the gaps around it.
pub type Resize<'a> = &'a (dyn Fn(u32, f32) -> f32 + Sync);

/// Also sends the points to `pages`.
pub fn order(positions: &Matrix, resize: Resize, pages: &mut Pages) -> Result<Ordered, Error> {
    with_rows!(positions, rows => order_rows(rows, resize, pages))
}

/// A position as shaders take it.
pub fn offset_from(origin: [f64; 3], position: [f64; 3]) -> [f32; 3] {
    std::array::from_fn(|axis| (position[axis] - origin[axis]).clamp(-FARTHEST, FARTHEST) as f32)
}

fn order_rows<T: Float>(
    positions: &Rows<T>,
    resize: Resize,
    pages: &mut Pages,
) -> Result<Ordered, Error> {
    let buckets = Buckets::of(positions);
    let of_bucket = |bucket| {
        let mut entries = buckets.entries(bucket);
        split(&mut entries);
        let rest = entries.split_off(entries.len() / CHUNK * CHUNK);
        Ok((fill(&entries, resize), rest))
    };

    let mut chunks = Vec::new();
    let mut rows = memory::zeroed(positions.len());
    rows.clear();
    let mut append = |pieces: Vec<Piece>| {
        pieces.into_iter().try_for_each(|piece| {
            chunks.extend(piece.chunks);
            rows.extend(piece.rows);
            pages.append(&piece.points)
        })
    };
    // What each bucket has beyond its last full chunk joins that of the buckets near it.
    let mut leftovers = Vec::new();
    parallel::stream(0..buckets.count, of_bucket, |(pieces, rest)| {
        leftovers.extend(rest);
        append(pieces)
    })?;
    split(&mut leftovers);
    append(fill(&leftovers, resize))?;
    if buckets.count > 1 {
        rayon::spawn(memory::release_freed);
    }
    Ok(Ordered { chunks, rows })
}

/// Gives the most that a point's size should count for, and holds the chunks to it.
pub fn limit_sizes(chunks: &mut [Chunk]) -> f32 {
    let mut sizes: Vec<_> = chunks
        .iter()
        .map(|chunk| chunk.size)
        .filter(|size| size.is_finite())
        .collect();
    let decile = sizes.len() * 9 / 10;
    let max_size = if sizes.is_empty() {
        FARTHEST as f32
    } else {
        MAX_SIZE_FACTOR * ranked(&mut sizes, decile)
    };
    for chunk in chunks {
        chunk.size = chunk.size.min(max_size);
    }
    max_size
}

fn split<T: Float>(entries: &mut [Entry<T>]) {
    let count = entries.len();
    if count <= LEAF {
        return;
    }
    let middle = (count / 2).next_multiple_of(if count > CHUNK { CHUNK } else { LEAF });
    partition(entries, middle);
    let (low, high) = entries.split_at_mut(middle);
    if count > SMALL_LAYER {
        rayon::join(|| split(low), || split(high));
    } else {
        split(low);
        split(high);
    }
}

fn fill<T: Float>(entries: &[Entry<T>], resize: Resize) -> Vec<Piece> {
    parallel::map(entries.chunks(PIECE), |entries| {
        let mut points = vec![Point::default(); entries.len()];
        let mut rows = vec![0; entries.len()];
        let targets = points.chunks_mut(CHUNK).zip(rows.chunks_mut(CHUNK));
        let parts = entries.chunks(CHUNK).zip(targets);
        let chunks = parts
            .map(|(entries, (points, rows))| fill_chunk(entries, resize, points, rows))
            .collect();
        Piece {
            chunks,
            points,
            rows,
        }
    })
}

fn fill_chunk<T: Float>(
    entries: &[Entry<T>],
    resize: Resize,
    points: &mut [Point],
    rows: &mut [u32],
) -> Chunk {
    let origin = std::array::from_fn(|axis| {
        median(
            entries
                .iter()
                .step_by(entries.len().div_ceil(LEAF))
                .map(|entry| entry.position[axis])
                .collect(),
        )
        .into()
    });
    let place = |entry: &Entry<T>| {
        (
            Point {
                offset: offset_from(origin, entry.position.map(T::into)),
                size: 0.0,
            },
            entry.row,
        )
    };
    let mut placed: Vec<_> = entries.iter().map(place).collect();
    let mut sizes = Vec::new();
    for leaf in placed.chunks_mut(LEAF) {
        let squares = Arch::new().dispatch(SquaredSpacings(leaf));
        let own = squares.map(|square| RADIUS_PER_SPACING * square.sqrt());
        let mut reordered = own;
        let usual = ranked(&mut reordered[..leaf.len()], leaf.len() / 2);
        for ((point, _), own) in leaf.iter_mut().zip(own) {
            point.size = own.clamp(usual, GAP_GROWTH * usual);
        }
        sizes.push(usual);
    }
    placed.shuffle(&mut SmallRng::seed_from_u64(entries[0].row.into()));
    let mut radius_squared: f64 = 0.0;
    for (slot, (point, row)) in placed.into_iter().enumerate() {
        let size = resize(row, point.size.min(FARTHEST as f32));
        points[slot] = Point { size, ..point };
        rows[slot] = row;
        radius_squared =
            radius_squared.max(Vector3::from(point.offset).cast::<f64>().norm_squared());
    }
    Chunk {
        origin,
        radius: radius_squared.sqrt(),
        size: median(sizes),
    }
}

/// Each point's squared distance to its covering neighbour; infinite if the leaf has too few distinct
/// points to tell.
struct SquaredSpacings<'a>(&'a [(Point, u32)]);

impl WithSimd for SquaredSpacings<'_> {
    type Output = [f32; LEAF];

    /// Each lane has a point, and keeps its nearest in order.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; LEAF] {
        let Self(leaf) = self;
        let mut by_axis = [[0.0; LEAF]; 3];
        for (lane, (point, _)) in leaf.iter().enumerate() {
            [by_axis[0][lane], by_axis[1][lane], by_axis[2][lane]] = point.offset;
        }
        let zero = simd.splat_f32s(0.0);
        let infinity = simd.splat_f32s(f32::INFINITY);
        let mut squares = [0.0; LEAF];
        for (group, result) in S::as_mut_simd_f32s(&mut squares).0.iter_mut().enumerate() {
            let mut nearest = [infinity; COVERING_NEIGHBOUR];
            for (other, _) in leaf {
                let mut square = zero;
                for (values, &others) in by_axis.iter().zip(&other.offset) {
                    let own = S::as_simd_f32s(values).0[group];
                    let gap = simd.sub_f32s(own, simd.splat_f32s(others));
                    square = simd.add_f32s(square, simd.mul_f32s(gap, gap));
                }
                let is_apart = simd.greater_than_f32s(square, zero);
                let mut carried = simd.select_f32s(is_apart, square, infinity);
                for kept in &mut nearest {
                    (*kept, carried) =
                        (simd.min_f32s(*kept, carried), simd.max_f32s(*kept, carried));
                }
            }
            *result = nearest[COVERING_NEIGHBOUR - 1];
        }
        squares
    }
}

/// # Panics
/// If there are no values.
pub fn median<T: Float>(mut values: Vec<T>) -> T {
    let middle = values.len() / 2;
    ranked(&mut values, middle)
}

fn ranked<T: Float>(values: &mut [T], rank: usize) -> T {
    *values
        .select_nth_unstable_by(rank, |&a, &b| compare(a, b))
        .1
}
