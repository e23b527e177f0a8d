//! A value that is remade in the background whenever what it is made from changes.
//!
//! One job runs at a time, and the last finished value stays in use meanwhile. Requests that arrive
//! during a job are dropped; since the caller asks on every frame, the newest is the next to run.

use std::thread::JoinHandle;

use crate::data::catch_panic;
use crate::render::gpu::Error;

type Finished<Input, Value> = (Input, Result<Value, Error>);

pub struct BackgroundCache<Input, Value> {
    finished: Option<Finished<Input, Value>>,
    running: Option<JoinHandle<Finished<Input, Value>>>,
}

impl<Input, Value> Default for BackgroundCache<Input, Value> {
    fn default() -> Self {
        Self {
            finished: None,
            running: None,
        }
    }
}

impl<Input: PartialEq + Send + 'static, Value: Clone + Send + 'static>
    BackgroundCache<Input, Value>
{
    /// Asks for the value of `input`: at once if `wait`, and otherwise for a later call to collect.
    /// `make` is also given the value before, whose parts it may reuse. If it panics, that is its
    /// failure.
    pub fn request(
        &mut self,
        input: Input,
        wait: bool,
        make: impl FnOnce(&Input, Option<Value>) -> Result<Value, Error> + Send + 'static,
    ) {
        if let Some(job) = self.running.take_if(|job| wait || job.is_finished()) {
            self.finished = job.join().ok();
        }
        if self.is_busy()
            || self
                .finished
                .as_ref()
                .is_some_and(|(made_from, _)| *made_from == input)
        {
            return;
        }
        let previous = self.get().cloned();
        let job = move || {
            let made = catch_panic(|| make(&input, previous))
                .map_err(Error::Panic)
                .flatten();
            if let Err(error) = &made {
                log::warn!("left out of the picture: {error}");
            }
            (input, made)
        };
        if wait {
            self.finished = Some(job());
        } else {
            self.running = Some(std::thread::spawn(job));
        }
    }

    pub fn get(&self) -> Option<&Value> {
        self.finished.as_ref()?.1.as_ref().ok()
    }

    pub fn failure(&self) -> Option<Error> {
        self.finished.as_ref()?.1.as_ref().err().cloned()
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_until_the_input_changes() {
        for wait in [true, false] {
            let mut cache = BackgroundCache::default();
            cache.request(7, wait, |row, _| panic!("row {row} is missing"));
            cache.request(7, true, |_, _| Ok("tried again"));
            assert!(
                cache
                    .failure()
                    .unwrap()
                    .to_string()
                    .contains("row 7 is missing")
            );
            cache.request(8, true, |_, _| Ok("made"));
            assert_eq!(cache.get(), Some(&"made"));
        }
    }
}
