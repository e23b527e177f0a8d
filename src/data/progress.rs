//! The link between a long job and whoever waits for it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Note;

/// The job stopped because it was asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Carries progress and notes out of a job, and cancellation into it. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: Arc<AtomicBool>,
    stage: Mutex<&'static str>,
    notes: Arc<Mutex<Vec<Note>>>,
}

impl Progress {
    /// For one of a job's many steps, which would each start the bar anew. It shares only notes and
    /// cancellation.
    #[doc(hidden)]
    pub fn part(&self) -> Self {
        Self(Arc::new(Shared {
            cancelled: self.0.cancelled.clone(),
            notes: self.0.notes.clone(),
            ..Shared::default()
        }))
    }

    /// As [`Self::part`], but it keeps its notes to itself.
    #[doc(hidden)]
    pub fn part_with_own_notes(&self) -> Self {
        Self(Arc::new(Shared {
            cancelled: self.0.cancelled.clone(),
            ..Shared::default()
        }))
    }

    /// Starts a stage of `total` units of work; 0 means that its size is unknown.
    pub fn begin(&self, stage: &'static str, total: u64) {
        *lock(&self.0.stage) = stage;
        self.0.done.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// Counts finished work, and tells the job whether to go on.
    pub fn advance(&self, units: u64) -> Result<(), Cancelled> {
        self.0.done.fetch_add(units, Relaxed);
        self.check()
    }

    /// Tells the job whether to go on.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.cancelled.load(Relaxed) {
            Err(Cancelled)
        } else {
            Ok(())
        }
    }

    /// Asks the job to stop at its next check.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// What the job is doing, such as `Reading`.
    pub fn stage(&self) -> &'static str {
        *lock(&self.0.stage)
    }

    /// The finished share of the current stage, if its size is known.
    pub fn fraction(&self) -> Option<f32> {
        let total = self.0.total.load(Relaxed);
        (total > 0).then(|| (self.0.done.load(Relaxed) as f32 / total as f32).min(1.0))
    }

    /// Leaves a remark for the user: something merged, guessed or done another way.
    pub fn note(&self, note: impl Into<Note>) {
        lock(&self.0.notes).push(note.into());
    }

    /// The notes left since they were last taken, with their remedies in neutral words.
    pub fn take_notes(&self) -> Vec<String> {
        self.take_typed_notes()
            .iter()
            .map(Note::to_string)
            .collect()
    }

    /// As [`Self::take_notes`], for a front end that words the remedies itself.
    pub fn take_typed_notes(&self) -> Vec<Note> {
        std::mem::take(&mut lock(&self.0.notes))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
