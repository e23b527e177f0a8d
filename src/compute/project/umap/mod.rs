//! UMAP (McInnes, Healy and Melville, 2018) on each row's exact nearest neighbours, from a start by
//! PCA.
//!
//! On the GPU the lists, the ties and the epochs all stay on the device.

mod cpu;
mod cuda;
mod powers;
mod settings;
mod start;
mod ties;

pub(in crate::compute) use cuda::programs;
pub use settings::UmapSettings;

use self::start::Start;
use self::ties::Ties;
use crate::compute::cuda::abi::Epoch;
use crate::compute::search::{Index, Queries, Search};
use crate::compute::walk::draws::Draws;
use crate::compute::{Backend, Device, Error, Phase, Result, Run, Timed, Timings, check_room};
use crate::data::{Matrix, NONE, parallel};

/// Pushes from random rows after each pull.
const PUSHES: usize = 4;
/// Half of umap-learn's, since the two ends of a tie move at once.
const FIRST_RATE: f32 = 0.5;
/// A row with more than this many times `k` ties takes them in turns.
const MOST_TIES_PER_NEIGHBOUR: usize = 4;
/// What an entry of the lists takes on the host while it becomes a tie.
const ENTRY_BYTES: u128 = 40;

/// A projection in the making. Each epoch moves it less, until it is at rest.
pub struct Umap {
    settings: UmapSettings,
    optimiser: Optimiser,
    /// `dim` values for each row, in units of the spread.
    positions: Vec<f32>,
    is_placed: Vec<bool>,
    next: Epoch,
    epochs: u32,
}

enum Optimiser {
    Cpu(cpu::Optimiser),
    Cuda(Box<cuda::Optimiser>),
}

impl Umap {
    /// Finds each row's neighbours, and puts the rows at their start. The epochs will run on the
    /// device that this takes.
    pub fn new(index: &Index, settings: &UmapSettings, run: &Run) -> Result<Timed<Self>> {
        settings.check()?;
        let points = index.points();
        let rows = points.len();
        let k = settings.k.min(rows.saturating_sub(1)).max(1);
        if rows * k >= NONE as usize {
            return Err(Error::parameter("k times the rows", "below 2³²", rows * k));
        }
        let epochs = settings.epochs_for(rows);
        let mut timings = Timings::new(Backend::Cpu);
        let start =
            timings.measure(Phase::Build, || Start::new(points, settings, &run.progress))?;

        let on_cpu = |timings: &mut Timings| {
            check_room((rows * k) as u128 * ENTRY_BYTES)?;
            let search = Search {
                metric: settings.metric,
                ..Queries::All.into()
            };
            let found = index.knn(search, k, &on(Device::Cpu, run))?;
            timings.add(&found.timings);
            let lists = found.value;
            let ties = timings.measure(Phase::Build, || {
                Ties::new(&lists.indices, &|entry| lists.distance(entry), k)
            });
            let placed = start.placed.clone();
            Ok(Optimiser::Cpu(cpu::Optimiser { ties, placed }))
        };
        let search_seconds = 2e-11 * (rows * points.dim()) as f64 * rows as f64;
        let epoch_seconds = 2e-7 * rows as f64 * f64::from(epochs);
        // With no rows there is nothing for a GPU to hold.
        let device = if start.placed.is_empty() {
            Device::Cpu
        } else {
            run.device
        };
        let core_seconds = search_seconds + epoch_seconds;
        let optimiser = on(device, run).dispatch(core_seconds, on_cpu, |gpu, timings| {
            let lists = index.knn_on_gpu(gpu, settings.metric, k, &run.progress)?;
            timings.add(&lists.timings);
            let lists = lists.value;
            let optimiser = cuda::Optimiser::new(gpu, lists, k, &start, settings.dim, timings)?;
            Ok(Optimiser::Cuda(Box::new(optimiser)))
        })?;
        timings.add(&optimiser.timings);

        let curve = settings.curve();
        let value = Self {
            settings: *settings,
            optimiser: optimiser.value,
            positions: start.positions,
            is_placed: start.is_placed,
            next: Epoch {
                key: 0,
                number: 0,
                most_ties: (MOST_TIES_PER_NEIGHBOUR * k) as u32,
                rate: FIRST_RATE,
                curve,
                placed: start.placed.len() as u32,
            },
            epochs,
        };
        Ok(Timed { value, timings })
    }

    /// Runs the epochs that are left. After a cancellation it can go on.
    pub fn run_to_rest(&mut self, run: &Run) -> Result<Timings> {
        self.step_while(run, &|_| true)
    }

    /// Runs an epoch, and more while `goes_on` allows. That is told how many there have been in all.
    /// Positions leave the GPU only at the end.
    pub fn step_while(&mut self, run: &Run, goes_on: &dyn Fn(u32) -> bool) -> Result<Timings> {
        let progress = &run.progress;
        progress.begin("Laying out", self.epochs.into());
        progress.advance(self.steps().into())?;
        let Self { next, epochs, .. } = self;
        let UmapSettings { dim, seed, .. } = self.settings;
        let mut run_epochs = |run_one: &mut dyn FnMut(&Epoch) -> Result<()>| {
            while next.number < *epochs {
                next.key = Draws::walk_key(seed, next.number.into());
                next.rate = FIRST_RATE * (1.0 - next.number as f32 / *epochs as f32);
                run_one(next)?;
                next.number += 1;
                progress.advance(1)?;
                if !goes_on(next.number) {
                    break;
                }
            }
            Ok(())
        };
        let positions = &mut self.positions;
        match &mut self.optimiser {
            Optimiser::Cpu(optimiser) => {
                let mut timings = Timings::new(Backend::Cpu);
                let mut run_one = |epoch: &Epoch| {
                    *positions = optimiser.run(epoch, positions, dim);
                    Ok(())
                };
                timings.measure(Phase::Query, || run_epochs(&mut run_one))?;
                Ok(timings)
            }
            Optimiser::Cuda(optimiser) => {
                let done = on(Device::Cuda, run).dispatch(
                    0.0,
                    |_| unreachable!("a run on CUDA does not fall back"),
                    |gpu, timings| {
                        let mut run_one = |epoch: &Epoch| optimiser.run(epoch, progress);
                        let ran = timings.measure(Phase::Query, || run_epochs(&mut run_one));
                        *positions =
                            gpu.measure(timings, Phase::Download, || optimiser.positions())?;
                        ran
                    },
                );
                Ok(done?.timings)
            }
        }
    }

    /// How many epochs have run.
    pub fn steps(&self) -> u32 {
        self.next.number
    }

    /// Whether all of the epochs have run.
    pub fn is_at_rest(&self) -> bool {
        self.steps() == self.epochs
    }

    /// Three 32-bit columns, with a row for each row of the input.
    pub fn positions(&self) -> Matrix {
        let UmapSettings { dim, spread, .. } = self.settings;
        let value = |place: usize| match (place / 3, place % 3) {
            (row, _) if !self.is_placed[row] => f32::NAN,
            (row, axis) if axis < dim => self.positions[row * dim + axis] * spread as f32,
            _ => 0.0,
        };
        Matrix::new(parallel::collect(3 * self.is_placed.len(), value), 3)
    }
}

fn on(device: Device, run: &Run) -> Run {
    Run {
        device,
        progress: run.progress.clone(),
    }
}
