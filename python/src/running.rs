//! Runs an operator without the GIL, and turns its errors and Ctrl-C into exceptions.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use nearwalk::compute::{self, Error, Phase, Run, Timed, Timings};
use nearwalk::data::Progress;
use nearwalk::data::memory::{self, SetAside, Shortage, StartError};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::{arrays, wording};

/// How long Ctrl-C may go unnoticed.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// The device that did the work, and the milliseconds of each phase.
pub type Cost = (&'static str, [(&'static str, f64); Phase::ALL.len()]);

/// Either side's error, so that `?` serves both.
pub struct BindingError(PyErr);

impl From<Error> for BindingError {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::TooLarge { needed, free } => {
                PyMemoryError::new_err(Shortage { needed, free }.to_string())
            }
            Error::NoCuda(_) | Error::Cuda(_) | Error::Cancelled(_) => {
                PyRuntimeError::new_err(error.to_string())
            }
            _ => PyValueError::new_err(error.to_string()),
        })
    }
}

impl From<Shortage> for BindingError {
    fn from(shortage: Shortage) -> Self {
        Error::from(shortage).into()
    }
}

impl From<StartError> for BindingError {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Memory(shortage) => shortage.into(),
            StartError::Threads(_) => Self(PyRuntimeError::new_err(error.to_string())),
        }
    }
}

impl From<PyErr> for BindingError {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<BindingError> for PyErr {
    fn from(error: BindingError) -> Self {
        error.0
    }
}

/// Keeps room for the tables, counts and cursors that an operator makes for each of `count` rows,
/// nodes or edges.
pub fn room_for_scratch(count: usize) -> compute::Result<SetAside> {
    const BYTES_EACH: usize = 24;
    Ok(memory::set_aside(count * BYTES_EACH)?)
}

/// Copies an array's values without the GIL, if there is room for them.
pub fn copied<T: Copy + Send + Sync>(py: Python, values: &[T]) -> PyResult<Vec<T>> {
    memory::check(size_of_val(values) as u128).map_err(BindingError::from)?;
    Ok(py.detach(|| values.to_vec()))
}

/// A forked process, such as a data loader's worker, has none of its parent's threads and needs its
/// own.
fn pool(_: Python) -> Result<&'static ThreadPool, BindingError> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match *slot {
        Some((process, pool)) if process == std::process::id() => Ok(pool),
        _ => {
            let pool = memory::fitting_pool()?.build().map_err(StartError::from)?;
            Ok(slot
                .insert((std::process::id(), Box::leak(Box::new(pool))))
                .1)
        }
    }
}

/// Does `work` on other threads, since only the calling one can hear Ctrl-C.
pub fn interruptibly<T: Send>(
    py: Python,
    device: &str,
    work: impl FnOnce(&Run) -> compute::Result<T> + Send,
) -> PyResult<T> {
    let run = &Run::on(arrays::device(device)?);
    let pool = pool(py)?;
    let outcome = py.detach(|| {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(memory::guarded(|| work(run))));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => {
                        return Ok(result
                            .map_err(BindingError::from)?
                            .map_err(BindingError::from)?);
                    }
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| run.progress.cancel())?,
                    // The work panicked, and the scope passes that on instead of this.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the work was lost"));
                    }
                }
            }
        })
    });
    for note in run.progress.take_typed_notes() {
        let note = note.message(wording::advice);
        py.import("logging")?
            .call_method1("getLogger", ("nearwalk",))?
            .call_method1("warning", ("nearwalk: %s", note))?;
    }
    outcome
}

/// As [`interruptibly`], for work on the CPU whose errors are exceptions already.
pub fn on_cpu<T: Send>(
    py: Python,
    work: impl FnOnce(&Progress) -> PyResult<T> + Send,
) -> PyResult<T> {
    interruptibly(py, "cpu", |run| Ok(work(&run.progress)))?
}

pub fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// `convert` runs without the GIL too, and counts as [`Phase::Other`].
pub fn timed<T, U: Send>(
    py: Python,
    device: &str,
    work: impl FnOnce(&Run) -> compute::Result<Timed<T>> + Send,
    convert: impl FnOnce(T) -> compute::Result<U> + Send,
) -> PyResult<(U, Cost)> {
    let start = Instant::now();
    let (value, mut timings) = interruptibly(py, device, |run| {
        let Timed { value, timings } = work(run)?;
        Ok((convert(value)?, timings))
    })?;
    timings.extend_to(start.elapsed());
    Ok((value, cost_of(&timings)))
}

pub fn cost_of(timings: &Timings) -> Cost {
    (
        timings.backend.name(),
        Phase::ALL.map(|phase| (phase.name(), timings.get(phase).as_secs_f64() * 1e3)),
    )
}
