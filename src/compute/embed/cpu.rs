//! Training on the CPU: a thread takes a walk at a time, and keeps a step's centres in registers.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::lanes::{Eight, LANES, Lanes, Plain, Shared};
use super::{CENTRES, Loss, SHARING, Tables, Training};
use crate::compute::host::prefetch;
use crate::compute::{Device, Phase, Result, Run, Timings};
use crate::data::{Cancelled, Walks, memory, parallel};

/// Nodes in a slice of walks.
const SLICE_NODES: usize = 1 << 20;
/// Logarithms cost more than the step itself, so a slice's loss is that of about this many of its
/// steps.
const LOSS_STEPS: usize = 1 << 9;

pub fn train(training: &Training, timings: &mut Timings) -> Result<Vec<f32>> {
    let tables = Tables::new(training, Device::Cpu, timings)?;
    timings.measure(Phase::Query, || {
        let model = Model::new(training, &tables)?;
        let workers = tables.workers.min(rayon::current_num_threads());
        training.for_each_slice(workers, SLICE_NODES, |range| {
            let run = Run {
                device: Device::Cpu,
                progress: training.progress.part(),
            };
            let walks = training
                .walker
                .walks(&training.plan, range.clone(), &run)?
                .value;
            let next = AtomicUsize::new(0);
            let losses = parallel::try_map(0..workers, |_| {
                #[cfg(target_arch = "x86_64")]
                if let Some(simd) = pulp::x86::V3::try_new() {
                    return simd.vectorize(
                        #[inline(always)]
                        || model.work(simd, &walks, range.start, &next),
                    );
                }
                model.work(Plain, &walks, range.start, &next)
            })?;
            Ok([0, 1].map(|part| losses.iter().map(|loss| loss[part]).sum()))
        })?;
        let values = |row| {
            <[Shared]>::iter(row)
                .flat_map(|part| Plain.load(part))
                .take(training.settings.dim)
        };
        Ok(model.vectors.chunks(model.parts).flat_map(values).collect())
    })
}

struct Model<'a> {
    training: &'a Training<'a>,
    tables: &'a Tables,
    /// The length of a row in both matrices.
    parts: usize,
    vectors: Vec<Shared>,
    contexts: Vec<Shared>,
}

/// One context of a step.
#[derive(Clone, Copy)]
struct Target {
    /// Where its row starts.
    row: usize,
    pace: f32,
    /// By centre: how many terms of the loss the pair stands for, negated if the context is a
    /// negative.
    weights: [f32; CENTRES],
}

impl<'a> Model<'a> {
    fn new(training: &'a Training, tables: &'a Tables) -> Result<Self> {
        let parts = training.settings.dim.div_ceil(LANES);
        let first = training.first_vectors(parts * LANES)?;
        let [vectors, contexts] = [(); 2].map(|()| memory::zeroed(first.len() / LANES));
        vectors
            .iter()
            .zip(first.as_chunks().0)
            .for_each(|(part, &values)| Plain.store(part, values));
        Ok(Self {
            training,
            tables,
            parts,
            vectors,
            contexts,
        })
    }

    /// Trains on walks until none is left.
    #[inline(always)]
    fn work<L: Lanes>(
        &self,
        lanes: L,
        walks: &Walks,
        first_walk: u64,
        next: &AtomicUsize,
    ) -> Result<Loss, Cancelled> {
        let mut targets = Vec::new();
        let mut upcoming = Vec::new();
        let mut slopes = Vec::new();
        let mut loss = [0.0; 2];
        let loss_every = walks.nodes.len().div_ceil(CENTRES * LOSS_STEPS);
        loop {
            let walk = next.fetch_add(1, Relaxed);
            if walk >= walks.count() {
                return Ok(loss);
            }
            let path = walks.path(walk);
            let number = first_walk + walk as u64;
            let mut random = SmallRng::seed_from_u64(self.training.key(number));
            let rate = self.training.rate(number);
            self.choose(path, 0, &mut random, &mut upcoming);
            for first in (0..path.len()).step_by(CENTRES) {
                self.training.progress.check()?;
                std::mem::swap(&mut targets, &mut upcoming);
                self.choose(path, first + CENTRES, &mut random, &mut upcoming);
                // Places past the end repeat the last node, with no weight.
                let centres = std::array::from_fn(|centre| {
                    path[(first + centre).min(path.len() - 1)] as usize
                });
                self.score(lanes, centres, &targets, &upcoming, &mut slopes);
                if random.random_range(0..loss_every) == 0 {
                    add_loss(&mut loss, &targets, &slopes);
                }
                for (scores, pair) in slopes.iter_mut().zip(targets.as_chunks::<2>().0) {
                    to_slopes(
                        scores,
                        bytemuck::cast([pair[0].weights, pair[1].weights]),
                        rate,
                    );
                }
                self.descend(
                    lanes,
                    centres,
                    &targets,
                    slopes.as_flattened().as_chunks().0,
                );
            }
        }
    }

    /// The contexts of the step whose centres start at `first`: an even number of them.
    #[inline(always)]
    fn choose(&self, path: &[u32], first: usize, random: &mut SmallRng, targets: &mut Vec<Target>) {
        targets.clear();
        if first >= path.len() || path.len() == 1 {
            return;
        }
        let settings = &self.training.settings;
        let Tables {
            negatives, paces, ..
        } = self.tables;
        let target = |node: u32, weights| Target {
            row: node as usize * self.parts,
            pace: paces[node as usize],
            weights,
        };
        let reach = random.random_range(1..=settings.window);
        let mut pairs = [0.0; CENTRES];
        let near = first.saturating_sub(reach)..path.len().min(first + CENTRES + reach);
        for (place, &node) in near.clone().zip(&path[near]) {
            let is_pair = |centre: usize| {
                (centre < path.len()) & (centre.abs_diff(place).wrapping_sub(1) < reach)
            };
            let weights: [f32; CENTRES] =
                std::array::from_fn(|centre| is_pair(first + centre).into());
            pairs = std::array::from_fn(|centre| pairs[centre] + weights[centre]);
            targets.push(target(node, weights));
        }
        let drawn = (2 * reach * settings.negatives).div_ceil(SHARING);
        let drawn = drawn + (targets.len() + drawn) % 2;
        let weights = pairs.map(|pairs| -pairs * settings.negatives as f32 / drawn as f32);
        targets.extend(
            (0..drawn).map(|_| target(negatives[random.random_range(0..negatives.len())], weights)),
        );
    }

    /// The product of each centre with each target. Meanwhile the next step's rows are fetched.
    #[inline(always)]
    fn score<L: Lanes>(
        &self,
        lanes: L,
        centres: [usize; CENTRES],
        targets: &[Target],
        upcoming: &[Target],
        scores: &mut Vec<Eight>,
    ) {
        let parts = self.parts;
        let row = |centre: usize| &self.vectors[centres[centre] * parts..][..parts];
        let centres: [_; CENTRES] = [row(0), row(1), row(2), row(3)];
        // The negatives come last, and are the ones that the cache lacks.
        let mut upcoming = upcoming.iter().rev();
        scores.resize(targets.len() / 2, [0.0; LANES]);
        for ([a, b], scores) in targets.as_chunks().0.iter().zip(scores) {
            let a = &self.contexts[a.row..][..parts];
            let b = &self.contexts[b.row..][..parts];
            let ahead = upcoming
                .next()
                .map_or(a.as_ptr(), |target| &self.contexts[target.row]);
            let mut sums = [lanes.splat(0.0); LANES];
            for part in 0..parts {
                prefetch(ahead.wrapping_add(part));
                let a = lanes.load(&a[part]);
                let b = lanes.load(&b[part]);
                for centre in 0..CENTRES {
                    let values = lanes.load(&centres[centre][part]);
                    sums[centre] = lanes.mul_add(values, a, sums[centre]);
                    sums[CENTRES + centre] = lanes.mul_add(values, b, sums[CENTRES + centre]);
                }
            }
            *scores = lanes.sums(sums);
        }
    }

    /// Moves centres and targets along each other, by each pair's slope.
    #[inline(always)]
    fn descend<L: Lanes>(
        &self,
        lanes: L,
        centres: [usize; CENTRES],
        targets: &[Target],
        slopes: &[[f32; CENTRES]],
    ) {
        let vectors = &self.vectors[..];
        let contexts = &self.contexts[..];
        let zero = lanes.splat(0.0);
        for part in 0..self.parts {
            let mut values = [zero; CENTRES];
            let mut changes = [zero; CENTRES];
            for centre in 0..CENTRES {
                values[centre] = lanes.load(&vectors[centres[centre] * self.parts + part]);
            }
            for (target, slopes) in targets.iter().zip(slopes) {
                let place = &contexts[target.row + part];
                let context = lanes.load(place);
                let mut change = zero;
                for centre in 0..CENTRES {
                    let slope = lanes.splat(slopes[centre]);
                    changes[centre] = lanes.mul_add(slope, context, changes[centre]);
                    change = lanes.mul_add(slope, values[centre], change);
                }
                lanes.store(
                    place,
                    lanes.mul_add(lanes.splat(target.pace), change, context),
                );
            }
            for (node, change) in centres.into_iter().zip(changes) {
                // Read anew, since a node may be two of the centres.
                let place = &vectors[node * self.parts + part];
                lanes.store(
                    place,
                    lanes.mul_add(
                        lanes.splat(self.tables.paces[node]),
                        change,
                        lanes.load(place),
                    ),
                );
            }
        }
    }
}

/// Replaces each score by its slope: the weight times the chance that the model gives to the wrong
/// answer.
#[inline(always)]
fn to_slopes(scores: &mut Eight, weights: Eight, rate: f32) {
    const SQUARINGS: usize = 10;
    for (score, weight) in scores.iter_mut().zip(weights) {
        let margin = (*score * 1f32.copysign(weight)).clamp(-16.0, 16.0);
        // The exponential as compound interest, which needs only products.
        let odds = (0..SQUARINGS).fold(1.0 + margin / (1 << SQUARINGS) as f32, |power, _| {
            power * power
        });
        *score = rate * weight / (1.0 + odds);
    }
}

fn add_loss([loss, pairs]: &mut Loss, targets: &[Target], scores: &[Eight]) {
    for (weight, score) in targets
        .iter()
        .flat_map(|target| target.weights)
        .zip(scores.as_flattened())
    {
        let margin = score * weight.signum();
        *loss += f64::from(weight.abs() * ((-margin.abs()).exp().ln_1p() - margin.min(0.0)));
        *pairs += f64::from(weight.max(0.0));
    }
}
