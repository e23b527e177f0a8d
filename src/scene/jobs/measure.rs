//! Runs an operator on the chosen device, or on both, and remembers how long the latest runs took.

use std::collections::VecDeque;
use std::time::Duration;

use super::Task;
use crate::compute::{Device, Phase, Run, Timed, Timings};
use crate::data::Progress;

/// How many runs are kept.
pub const RECENT_LENGTH: usize = 32;

/// Where the explorer's work runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Devices {
    One(Device),
    /// On CUDA and then on the CPU, to compare their speed and their results.
    Both,
}

/// One run of an operator.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// What was computed, such as "16 nearest".
    pub title: String,
    pub timings: Timings,
    pub comparison: Option<Comparison>,
    /// The operator's remarks, such as why it chose the CPU.
    pub notes: Vec<String>,
}

/// The CPU's run of work that also ran on CUDA.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub cpu: Timings,
    /// Whether the two results are the same in every bit.
    pub agree: bool,
}

impl Measurement {
    /// How many times longer the CPU took than CUDA. Starting CUDA happens once, so it is left out.
    pub fn ratio(&self) -> Option<f64> {
        let seconds =
            |timings: &Timings| (timings.total() - timings.get(Phase::Prepare)).as_secs_f64();
        Some(seconds(&self.comparison.as_ref()?.cpu) / seconds(&self.timings))
            .filter(|ratio| ratio.is_finite())
    }
}

impl Devices {
    /// The device for work that is done once.
    pub(crate) fn leading(self) -> Device {
        if let Self::One(device) = self {
            device
        } else {
            Device::Auto
        }
    }

    /// The device whose result is used.
    pub(crate) fn first(self) -> Device {
        match self {
            Self::One(device) => device,
            Self::Both => Device::Cuda,
        }
    }

    pub(crate) fn measure<T: PartialEq, E>(
        self,
        title: impl Into<String>,
        progress: &Progress,
        operator: impl Fn(&Run) -> Result<Timed<T>, E>,
    ) -> Result<(T, Measurement), E> {
        let on = |device| {
            let run = Run {
                device,
                progress: progress.clone(),
            };
            let first = operator(&run)?;
            // One device may have its index from an earlier job, so a comparison is between runs
            // that both had it.
            if self != Self::Both || first.timings.get(Phase::Build).is_zero() {
                return Ok(first);
            }
            drop(first);
            operator(&run)
        };
        let result = on(self.first())?;
        let second = (self == Self::Both).then(|| on(Device::Cpu)).transpose()?;
        let comparison = second.map(|cpu| Comparison {
            agree: cpu.value == result.value,
            cpu: cpu.timings,
        });
        let notes = progress.take_notes();
        Ok((
            result.value,
            Measurement {
                title: title.into(),
                timings: result.timings,
                comparison,
                notes,
            },
        ))
    }
}

/// The latest runs, and the job that the last of them came from.
#[derive(Default)]
pub struct Measurements {
    recent: Recent<Measurement>,
    latest_task: Option<Task>,
    /// The whole time of the job whose result is being taken in.
    pub(crate) job_time: Duration,
}

impl Measurements {
    pub fn latest(&self) -> Option<&Measurement> {
        self.recent.latest()
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Measurement> {
        self.recent.iter()
    }

    pub(crate) fn latest_task(&self) -> Option<&Task> {
        self.latest_task.as_ref()
    }

    /// Counts all of the job's time, unless that covers both devices.
    pub(crate) fn record(&mut self, task: Task, mut measurement: Measurement) {
        if measurement.comparison.is_none() {
            measurement.timings.extend_to(self.job_time);
        }
        log::debug!(
            "{} took {:?} on {}",
            measurement.title,
            measurement.timings.total(),
            measurement.timings.backend.name()
        );
        self.latest_task = Some(task);
        self.recent.push(measurement);
    }
}

/// The latest values of something, oldest first.
#[derive(Debug)]
pub struct Recent<T>(VecDeque<T>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Recent<T> {
    pub fn push(&mut self, value: T) {
        if self.0.len() == RECENT_LENGTH {
            self.0.pop_front();
        }
        self.0.push_back(value);
    }

    pub fn latest(&self) -> Option<&T> {
        self.0.back()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.0.iter()
    }
}
