//! Work that runs on other threads, so that the window never waits.
//!
//! Each job has a key, and a key has at most one job running and one waiting. A new request
//! replaces the waiting one, so a dragged slider costs one computation at a time and always ends on
//! its last value. The running job is left to finish, since it may be building an index that the
//! next one needs.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::data::Progress;
use crate::scene::error::JobError;

type Work<T> = Box<dyn FnOnce(&Progress) -> Result<T, JobError> + Send>;

/// A job under way.
pub struct Job<K, T> {
    pub key: K,
    /// What it does, such as "Opening scan.ply".
    pub title: String,
    pub progress: Progress,
    started: Instant,
    result: Receiver<(Result<T, JobError>, Duration)>,
    waiting: Option<(String, Work<T>)>,
}

impl<K, T> Job<K, T> {
    pub fn age(&self) -> Duration {
        self.started.elapsed()
    }
}

/// A job that has ended.
pub struct Finished<T> {
    pub title: String,
    pub notes: Vec<String>,
    /// From its start to its end, however long it then waited to be taken.
    pub time: Duration,
    pub result: Result<T, JobError>,
}

/// The jobs under way, by key `K`, each of which gives a `T`.
pub struct Jobs<K, T> {
    running: Vec<Job<K, T>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl<K: PartialEq, T: Send + 'static> Jobs<K, T> {
    /// `wake` is called on a job's thread when it ends.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            running: Vec::new(),
            wake: Arc::new(wake),
        }
    }

    /// Runs `work` now, or after the job that is running under the same key.
    pub fn request(
        &mut self,
        key: K,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, JobError> + Send + 'static,
    ) {
        match self.running.iter_mut().find(|job| job.key == key) {
            Some(job) => job.waiting = Some((title.into(), Box::new(work))),
            None => self.spawn(key, title.into(), Box::new(work)),
        }
    }

    /// Asks the matching jobs to stop, and forgets them: nothing that they give is ever reported.
    pub fn cancel(&mut self, matches: impl Fn(&K) -> bool) {
        self.running
            .extract_if(.., |job| matches(&job.key))
            .for_each(|job| job.progress.cancel());
    }

    pub fn cancel_task(&mut self, key: &K) {
        self.cancel(|running| running == key);
    }

    pub fn is_running(&self, key: &K) -> bool {
        self.running.iter().any(|job| job.key == *key)
    }

    pub fn running(&self) -> &[Job<K, T>] {
        &self.running
    }

    /// Takes one job that has ended, and starts the one that waited for it.
    pub fn take_finished(&mut self) -> Option<Finished<T>> {
        let ended = |(place, job): (usize, &Job<K, T>)| Some((place, job.result.try_recv().ok()?));
        let (place, (result, time)) = self.running.iter().enumerate().find_map(ended)?;
        let job = self.running.remove(place);
        if let Some((title, work)) = job.waiting {
            self.spawn(job.key, title, work);
        }
        Some(Finished {
            title: job.title,
            notes: job.progress.take_notes(),
            time,
            result,
        })
    }

    fn spawn(&mut self, key: K, title: String, work: Work<T>) {
        let (sender, result) = channel();
        let progress = Progress::default();
        let (link, wake) = (progress.clone(), Arc::clone(&self.wake));
        let started = Instant::now();
        thread::spawn(move || {
            // Work owns its inputs and changes no shared state but caches, so nothing half-done
            // outlives a panic.
            let outcome = catch_panic(|| work(&link)).flatten();
            if sender.send((outcome, started.elapsed())).is_ok() {
                wake();
            }
        });
        self.running.push(Job {
            key,
            title,
            progress,
            started,
            result,
            waiting: None,
        });
    }
}

impl<K, T> Drop for Jobs<K, T> {
    fn drop(&mut self) {
        self.running.iter().for_each(|job| job.progress.cancel());
    }
}

/// Turns a panic into an error. Nothing that `work` may leave half changed should be used
/// afterwards.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, JobError> {
    crate::data::catch_panic(work).map_err(JobError::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jobs() -> (Jobs<u8, u32>, Receiver<()>) {
        let (wake, woken) = channel();
        (Jobs::new(move || _ = wake.send(())), woken)
    }

    fn next(jobs: &mut Jobs<u8, u32>, woken: &Receiver<()>) -> Result<u32, JobError> {
        woken.recv().unwrap();
        jobs.take_finished().unwrap().result
    }

    #[test]
    fn the_newest_request_replaces_those_that_wait() {
        let (mut jobs, woken) = jobs();
        for value in 1..=5 {
            jobs.request(0, "Counting", move |_| Ok(value));
        }
        assert_eq!(next(&mut jobs, &woken).unwrap(), 1);
        assert_eq!(next(&mut jobs, &woken).unwrap(), 5);
        assert!(jobs.running().is_empty());
    }

    #[test]
    fn a_cancelled_job_is_told_and_never_reported() {
        let (mut jobs, _woken) = jobs();
        let (stopping, stopped) = channel();
        jobs.request(0, "Waiting", move |progress| {
            while progress.check().is_ok() {
                thread::yield_now();
            }
            stopping.send(())?;
            Ok(1)
        });
        jobs.cancel(|&key| key == 0);
        stopped.recv().unwrap();
        assert!(jobs.running().is_empty() && jobs.take_finished().is_none());
    }

    #[test]
    fn a_panic_becomes_an_error_with_its_cause() {
        let (mut jobs, woken) = jobs();
        jobs.request(0, "Failing", |_| panic!("row {} is missing", 7));
        jobs.request(0, "Counting", |_| Ok(2));
        assert!(
            next(&mut jobs, &woken)
                .unwrap_err()
                .to_string()
                .starts_with("row 7 is missing")
        );
        assert_eq!(next(&mut jobs, &woken).unwrap(), 2);
    }
}
