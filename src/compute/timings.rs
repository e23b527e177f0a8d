//! Where an operator's time went.

use std::time::{Duration, Instant};

use super::Backend;

/// A stage of an operator's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Starting CUDA and loading or compiling kernels: paid once.
    Prepare,
    /// Reading the input's values, to choose a precision and a scale that keep the result exact.
    Check,
    /// Copying the input to the GPU.
    Upload,
    /// Making a tree or tables, which later calls reuse.
    Build,
    /// The search, walks or other work itself.
    Query,
    /// Copying the result from the GPU.
    Download,
    /// The rest of a whole job, which no operator claimed.
    Other,
}

impl Phase {
    /// Every phase, in the order in which they run.
    pub const ALL: [Self; 7] = [
        Self::Prepare,
        Self::Check,
        Self::Upload,
        Self::Build,
        Self::Query,
        Self::Download,
        Self::Other,
    ];

    /// In lower case, as reports print it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Prepare => "prepare",
            Self::Check => "check",
            Self::Upload => "upload",
            Self::Build => "build",
            Self::Query => "query",
            Self::Download => "download",
            Self::Other => "other",
        }
    }
}

/// Wall-clock time by phase. On CUDA a phase ends when the GPU has finished it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timings {
    /// Where the work ran.
    pub backend: Backend,
    phases: [Duration; Phase::ALL.len()],
}

impl Timings {
    /// No time in any phase.
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            phases: Default::default(),
        }
    }

    /// For work on the GPU whose times nobody reports.
    pub(super) fn discarded() -> Self {
        Self::new(Backend::Cuda)
    }

    /// The time of one phase.
    pub fn get(&self, phase: Phase) -> Duration {
        self.phases[phase as usize]
    }

    /// The time of all phases together.
    pub fn total(&self) -> Duration {
        self.phases.iter().sum()
    }

    /// Adds the times of a later call, and takes its backend.
    pub fn add(&mut self, later: &Self) {
        self.backend = later.backend;
        for (sum, time) in self.phases.iter_mut().zip(later.phases) {
            *sum += time;
        }
    }

    /// Accounts for a job that took `whole`: what the phases leave of it is [`Phase::Other`].
    pub fn extend_to(&mut self, whole: Duration) {
        self.count(Phase::Other, whole.saturating_sub(self.total()));
    }

    fn count(&mut self, phase: Phase, time: Duration) {
        self.phases[phase as usize] += time;
    }

    /// Does some work and counts its time toward `phase`.
    pub fn measure<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let value = work();
        self.count(phase, start.elapsed());
        value
    }
}

/// An operator's result and what it cost.
#[derive(Clone, Debug)]
pub struct Timed<T> {
    /// The result.
    pub value: T,
    /// What it cost.
    pub timings: Timings,
}

impl<T> Timed<T> {
    pub(super) fn after_checking(mut self, time: Duration) -> Self {
        self.timings.count(Phase::Check, time);
        self
    }

    /// Accounts for all of the time since `start`.
    #[doc(hidden)]
    pub fn since(mut self, start: Instant) -> Self {
        self.timings.extend_to(start.elapsed());
        self
    }

    /// Converts the result, and keeps the timings.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Timed<U> {
        Timed {
            value: convert(self.value),
            timings: self.timings,
        }
    }
}
