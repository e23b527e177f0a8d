//! Finds the poses that many matched features agree on, though most of the matches are wrong.
//!
//! A rigid motion keeps distances and angles, so right matches are all compatible with each other.
//! Each match seeds a clique in the graph of compatibility, which grows by second-order scores, as
//! in Chen's SC²-PCR. Nothing is drawn at random.

use std::cmp::Reverse;

use super::RigidTransform;
use super::features::{Features, Keypoint};
use crate::compute::search::{Index, Queries};
use crate::compute::with_simd;
use crate::data::parallel::{self, blocks};
use crate::tools::Result;
use crate::tools::support::patch::{Vector, cross, dot, minus, scaled};
use crate::tools::support::work::Work;

/// A keypoint's second match is sought among this many of the most alike, at least this many voxels
/// from its first.
const ALIKE: usize = 6;
const ELSEWHERE: f64 = 3.0;
/// Two matches are compatible if their distances differ by less than this many voxels, and their
/// cosines by less than this.
const SPAN_SLACK: f32 = 1.0;
const COSINE_SLACK: f64 = 0.3;
/// Matches closer than this many voxels would agree by chance.
const LEAST_SPAN: f32 = 2.5;
const LEAST_CLIQUE: usize = 3;
/// A pose explains the matches that it brings within this many voxels.
const EXPLAINED: f64 = 2.0;
const TASK_ROWS: usize = 64;

/// A keypoint of the moving cloud, and one of the fixed cloud that looks like it.
pub type Correspondence = [Keypoint; 2];

/// Gives each moving keypoint its best match, and the next best that lies elsewhere, so that a
/// shape that repeats shows all of its poses.
pub fn correspondences(
    moving: &Features,
    fixed: Features,
    voxel: f64,
    work: &mut Work,
) -> Result<Vec<Correspondence>> {
    let k = ALIKE.min(fixed.keypoints.len());
    if k == 0 || moving.keypoints.is_empty() {
        return Ok(Vec::new());
    }
    let index = Index::new(fixed.histograms.into());
    let found = work.quietly(|run| index.knn(Queries::Points(&moving.histograms), k, run))?;
    let mut pairs = Vec::new();
    for (query, &keypoint) in moving.keypoints.iter().enumerate() {
        let rows = found.indices_of(query).iter();
        let mut alike = rows.filter_map(|&row| fixed.keypoints.get(row as usize));
        let Some(&best) = alike.next() else { continue };
        let is_elsewhere =
            |other: &&Keypoint| !is_within(other.position, best.position, ELSEWHERE * voxel);
        pairs.push([keypoint, best]);
        pairs.extend(alike.find(is_elsewhere).map(|&other| [keypoint, other]));
    }
    Ok(pairs)
}

#[inline]
fn is_within(a: Vector, b: Vector, distance: f64) -> bool {
    let offset = minus(a, b);
    dot(offset, offset) < distance * distance
}

fn ends(pair: &Correspondence) -> [Vector; 2] {
    pair.map(|keypoint| keypoint.position)
}

fn explained(
    pairs: impl Iterator<Item = [Vector; 2]>,
    pose: RigidTransform,
    voxel: f64,
) -> impl Iterator<Item = [Vector; 2]> {
    pairs.filter(move |&[from, to]| is_within(pose.point(from), to, EXPLAINED * voxel))
}

/// How many of the matches a pose explains.
pub fn votes(pairs: &[Correspondence], pose: RigidTransform, voxel: f64) -> usize {
    explained(pairs.iter().map(ends), pose, voxel).count()
}

/// Up to `most` poses, from the largest clique down.
pub fn poses(pairs: &[Correspondence], voxel: f64, most: usize) -> Vec<RigidTransform> {
    let mut cliques = Compatibility::of(pairs, voxel).cliques();
    cliques.sort_by_key(|clique| Reverse(clique.len()));
    let mut poses = Vec::new();
    for clique in cliques {
        if poses.len() == most {
            break;
        }
        let members = Vec::from_iter(clique.iter().map(|&place| ends(&pairs[place])));
        let is_known =
            |&pose| 2 * explained(members.iter().copied(), pose, voxel).count() > members.len();
        if !poses.iter().any(is_known)
            && let Some(rough) = RigidTransform::fitted(&members)
        {
            let inliers = Vec::from_iter(explained(pairs.iter().map(ends), rough, voxel));
            poses.extend(RigidTransform::fitted(&inliers));
        }
    }
    poses
}

/// A row of bits for each match, set for those that it is compatible with.
struct Compatibility {
    bits: Vec<u64>,
    words: usize,
    count: usize,
}

impl Compatibility {
    fn of(pairs: &[Correspondence], voxel: f64) -> Self {
        let (count, words) = (pairs.len(), pairs.len().div_ceil(64));
        // In voxels from the first match, so that 32 bits are enough.
        let columns = [0, 1].map(|side| {
            [0, 1, 2].map(|axis| {
                let along = |pair: &Correspondence| pair[side].position[axis];
                let steps = |pair| ((along(pair) - along(&pairs[0])) / voxel) as f32;
                Vec::from_iter(pairs.iter().map(steps))
            })
        });
        let earlier = parallel::map(blocks(count, TASK_ROWS), |rows| {
            let (mut edges, mut is_kept) = (Vec::new(), vec![0u8; words * 64]);
            for row in rows {
                mark_equal_spans(&columns, row, &mut is_kept[..row]);
                let groups = is_kept[..row.next_multiple_of(8)].as_chunks().0.iter();
                let kept = set_bits(groups.map(|&group| u64::from_le_bytes(group)));
                let alike = kept
                    .map(|bit| bit / 8)
                    .filter(|&other| has_equal_angles(&pairs[row], &pairs[other]));
                edges.extend(alike.map(|other| [row as u32, other as u32]));
            }
            edges
        });
        let mut bits = vec![0; count * words];
        for [a, b] in earlier
            .iter()
            .flatten()
            .map(|edge| edge.map(|end| end as usize))
        {
            bits[a * words + b / 64] |= 1 << (b % 64);
            bits[b * words + a / 64] |= 1 << (a % 64);
        }
        Self { bits, words, count }
    }

    #[inline(always)]
    fn row(&self, place: usize) -> &[u64] {
        &self.bits[place * self.words..][..self.words]
    }

    /// One from each match that no earlier clique holds.
    fn cliques(&self) -> Vec<Vec<usize>> {
        let (mut cliques, mut is_used) = (Vec::new(), vec![false; self.count]);
        for seed in 0..self.count {
            if is_used[seed] {
                continue;
            }
            let clique = with_simd(
                #[inline(always)]
                || self.grow(seed),
            );
            for &member in &clique {
                is_used[member] = true;
            }
            cliques.extend((clique.len() >= LEAST_CLIQUE).then_some(clique));
        }
        cliques
    }

    /// Takes the seed's neighbours in the order of how many others they share with it.
    #[inline(always)]
    fn grow(&self, seed: usize) -> Vec<usize> {
        let mut open = self.row(seed).to_vec();
        let mut ranked = Vec::new();
        for other in set_bits(open.iter().copied()) {
            let both = open.iter().zip(self.row(other));
            let shared: u32 = both.map(|(a, b)| (a & b).count_ones()).sum();
            ranked.push((Reverse(shared), other as u32));
        }
        ranked.sort_unstable();
        let mut clique = vec![seed];
        for other in ranked.into_iter().map(|(_, other)| other as usize) {
            if open[other / 64] >> (other % 64) & 1 == 1 {
                clique.push(other);
                for (word, theirs) in open.iter_mut().zip(self.row(other)) {
                    *word &= theirs;
                }
            }
        }
        clique
    }
}

/// Marks the matches that lie as far from this one in both clouds.
fn mark_equal_spans(columns: &[[Vec<f32>; 3]; 2], row: usize, is_kept: &mut [u8]) {
    let own = columns
        .each_ref()
        .map(|side| side.each_ref().map(|values| values[row]));
    let [[a, b, c], [d, e, f]] = columns
        .each_ref()
        .map(|side| side.each_ref().map(|values| &values[..is_kept.len()]));
    let span = |[x, y, z]: [f32; 3], from: [f32; 3]| {
        ((x - from[0]).powi(2) + (y - from[1]).powi(2) + (z - from[2]).powi(2)).sqrt()
    };
    with_simd(
        #[inline(always)]
        || {
            for (other, flag) in is_kept.iter_mut().enumerate() {
                let here = span([a[other], b[other], c[other]], own[0]);
                let there = span([d[other], e[other], f[other]], own[1]);
                *flag = u8::from(((here - there).abs() < SPAN_SLACK) & (here > LEAST_SPAN));
            }
        },
    );
}

#[inline]
fn has_equal_angles(first: &Correspondence, second: &Correspondence) -> bool {
    let cosines = |a: &Keypoint, b: &Keypoint| {
        let offset = minus(b.position, a.position);
        let line = scaled(offset, 1.0 / dot(offset, offset).sqrt());
        // The last tells a shape from its mirror image.
        [
            dot(a.normal, line),
            dot(b.normal, line),
            dot(a.normal, b.normal),
            dot(cross(a.normal, b.normal), line),
        ]
    };
    let (here, there) = (
        cosines(&first[0], &second[0]),
        cosines(&first[1], &second[1]),
    );
    (0..4).fold(true, |all, place| {
        all & ((here[place] - there[place]).abs() < COSINE_SLACK)
    })
}

#[inline(always)]
fn set_bits(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(place, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(64 * place + bit)
        })
    })
}
