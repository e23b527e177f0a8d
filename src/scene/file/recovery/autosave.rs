//! The thread that writes a window's recovery scene.
//!
//! It holds the latest unsaved state itself, so it can finish writing when the window's thread has
//! hung or panicked.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::slot::{Slot, Summary};
use crate::data::Progress;
use crate::scene::file::Saving;
use crate::scene::jobs::catch_panic;
use crate::scene::{JobError, Notice};

/// Changes that follow each other within this time share one write.
const DELAY: Duration = Duration::from_secs(2);
/// After a write, the disk rests this many times as long as the write took.
const REST_FACTOR: u32 = 20;
const LONGEST_REST: Duration = Duration::from_secs(600);
/// How often to look whether a source has changed, and to try a failed write again.
const RECHECK: Duration = Duration::from_secs(30);

pub(super) struct Work {
    pub summary: Summary,
    pub saving: Saving,
}

impl Work {
    /// A scene refers to these, so it must be written again, with that layer whole, when one of
    /// them changes.
    fn unchanged_sources(&self) -> usize {
        let files = self
            .saving
            .snapshot
            .layers
            .iter()
            .filter_map(|kept| kept.layer.source.origin.as_ref()?.file.as_ref());
        files.filter(|(_, stamp)| stamp.holds()).count()
    }
}

/// What a window would leave behind if it ended now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The recovery scene, if there is one.
    pub scene: Option<PathBuf>,
    /// Why the latest changes are not in it.
    pub error: Option<String>,
}

#[derive(Default)]
struct Queue {
    /// Each takes the place of the slot in use, which is then removed.
    next_slots: Vec<Option<Slot>>,
    /// The latest unsaved state.
    work: Option<Arc<Work>>,
    /// When to write it, if it has changed.
    due: Option<Instant>,
    rest_until: Option<Instant>,
    /// Of the write under way.
    progress: Progress,
    is_busy: bool,
    is_flushing: bool,
    is_stopped: bool,
    outcome: Outcome,
}

/// A handle on the thread, which any other thread may use.
#[derive(Clone, Default)]
pub struct Autosave(Arc<(Mutex<Queue>, Condvar)>);

impl Autosave {
    /// Its slot will be in `folder`, which is made at the first write.
    pub(super) fn start(folder: PathBuf, report: impl Fn(Notice) + Send + 'static) -> Self {
        let autosave = Self::default();
        let writer = Writer {
            autosave: autosave.clone(),
            folder,
            slot: None,
            written: None,
        };
        thread::spawn(move || writer.run(report));
        autosave
    }

    /// Writes what is waiting at once, and returns when that is done.
    pub fn flush(&self) -> Outcome {
        self.change(|queue| {
            queue.is_flushing = true;
            queue.due = queue.work.as_ref().map(|_| Instant::now());
        });
        let has_more = |queue: &mut Queue| {
            queue.is_busy || queue.due.is_some() || !queue.next_slots.is_empty()
        };
        let mut queue = self
            .0
            .1
            .wait_while(self.queue(), has_more)
            .unwrap_or_else(PoisonError::into_inner);
        queue.is_flushing = false;
        queue.outcome.clone()
    }

    pub(super) fn keep(&self, work: Work) {
        self.change(|queue| {
            let soon = Instant::now()
                + if queue.is_flushing {
                    Duration::ZERO
                } else {
                    DELAY
                };
            queue.due.get_or_insert(soon);
            queue.work = Some(Arc::new(work));
        });
    }

    /// Removes the recovery scene, and goes on with `slot` if there is one.
    pub(super) fn replace_slot(&self, slot: Option<Slot>) {
        self.change(|queue| {
            queue.progress.cancel();
            (queue.work, queue.due, queue.rest_until) = (None, None, None);
            queue.next_slots.push(slot);
        });
    }

    /// Flushes, frees the slot for other windows and ends the thread.
    pub(super) fn stop(&self) {
        self.flush();
        self.change(|queue| (queue.is_stopped, queue.is_busy, queue.work) = (true, true, None));
        self.flush();
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Queue)) {
        change(&mut self.queue());
        self.0.1.notify_all();
    }

    /// Waits until there is something to do.
    fn next_step(&self) -> Step {
        let recheck = Instant::now() + RECHECK;
        let mut queue = self.queue();
        loop {
            if !queue.next_slots.is_empty() {
                queue.is_busy = true;
                return Step::ReplaceSlot(queue.next_slots.remove(0));
            }
            if queue.is_stopped {
                return Step::Stop;
            }
            let rest_until = queue.rest_until.filter(|_| !queue.is_flushing);
            let due = queue.due.unwrap_or(recheck);
            let start = queue
                .work
                .as_ref()
                .map(|_| due.max(rest_until.unwrap_or(due)));
            let wait = start.map_or(Duration::MAX, |start| {
                start.saturating_duration_since(Instant::now())
            });
            if let Some(work) = queue.work.clone().filter(|_| wait.is_zero()) {
                (queue.is_busy, queue.due, queue.progress) = (true, None, Progress::default());
                return Step::Write(work, queue.progress.clone());
            }
            queue = self
                .0
                .1
                .wait_timeout(queue, wait)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}

enum Step {
    ReplaceSlot(Option<Slot>),
    Write(Arc<Work>, Progress),
    Stop,
}

struct Writer {
    autosave: Autosave,
    folder: PathBuf,
    slot: Option<Slot>,
    /// The state that is on disk, and how many of its sources were unchanged then.
    written: Option<(Weak<Work>, usize)>,
}

impl Writer {
    fn run(mut self, report: impl Fn(Notice)) {
        loop {
            let error = match self.autosave.next_step() {
                Step::Write(work, progress) => self
                    .write(&work, &progress)
                    .err()
                    .map(|error| error.to_string()),
                Step::ReplaceSlot(next) => {
                    // One that cannot be removed is offered again, which loses nothing.
                    _ = std::mem::replace(&mut self.slot, next).map(Slot::remove);
                    None
                }
                Step::Stop => break,
            };
            let is_news = error != self.autosave.queue().outcome.error;
            if let Some(error) = error.as_ref().filter(|_| is_news) {
                report(Notice::error(
                    "Keeping a recovery scene",
                    format!("{error}\nSave the scene to keep your work."),
                ));
            }
            let scene = self
                .slot
                .as_ref()
                .map(Slot::scene)
                .filter(|scene| scene.exists());
            self.autosave
                .change(|queue| (queue.is_busy, queue.outcome) = (false, Outcome { scene, error }));
        }
        self.slot = None;
        self.autosave.change(|queue| queue.is_busy = false);
    }

    fn write(&mut self, work: &Arc<Work>, progress: &Progress) -> Result<(), JobError> {
        let state = Arc::downgrade(work);
        let sources = work.unchanged_sources();
        if self
            .written
            .as_ref()
            .is_some_and(|written| written.0.ptr_eq(&state) && written.1 == sources)
        {
            return Ok(());
        }
        let slot = match self.slot.take() {
            Some(slot) => slot,
            None => Slot::create(&self.folder)
                .map_err(|cause| format!("{}: {cause}", self.folder.display()))?,
        };
        let started = Instant::now();
        let written = catch_panic(|| slot.write(&work.summary, &work.saving, progress)).flatten();
        self.slot = Some(slot);
        if progress.check().is_err() {
            return Ok(());
        }
        let rest = (started.elapsed() * REST_FACTOR).min(LONGEST_REST);
        self.autosave
            .change(|queue| queue.rest_until = Some(Instant::now() + rest));
        written?;
        self.written = Some((state, sources));
        Ok(())
    }
}
