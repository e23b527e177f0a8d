//! A value that is remade in the background whenever what it is made from changes.
//!
//! One job runs at a time, and the last finished value stays in use meanwhile. Requests that arrive during a job
//! are dropped; since the caller asks on every frame, the newest is the next to run.

use std::ops::Deref;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Compares by identity. It holds its value alive, so no other value can take that address.
pub struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub struct Latest<Input, Output> {
    finished: Option<(Input, Output)>,
    running: Option<JoinHandle<(Input, Output)>>,
}

impl<Input, Output> Default for Latest<Input, Output> {
    fn default() -> Self {
        Self { finished: None, running: None }
    }
}

impl<Input: PartialEq + Send + 'static, Output: Clone + Send + 'static> Latest<Input, Output> {
    /// Asks for the value of `input`: at once if `wait`, and otherwise for a later call to collect.
    /// `make` is also given the value before, whose parts it may reuse.
    pub fn request(
        &mut self,
        input: Input,
        wait: bool,
        make: impl FnOnce(&Input, Option<Output>) -> Output + Send + 'static,
    ) {
        if let Some(job) = self.running.take_if(|job| wait || job.is_finished()) {
            self.finished = Some(job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        if self.is_busy() || self.finished.as_ref().is_some_and(|(made_from, _)| *made_from == input) {
            return;
        }
        let previous = self.get().cloned();
        let job = move || {
            let output = make(&input, previous);
            (input, output)
        };
        if wait {
            self.finished = Some(job());
        } else {
            self.running = Some(std::thread::spawn(job));
        }
    }

    pub fn get(&self) -> Option<&Output> {
        self.finished.as_ref().map(|(_, output)| output)
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }
}

impl<Input, Value, Error: Clone> Latest<Input, Result<Value, Error>> {
    pub fn failure(&self) -> Option<Error> {
        self.finished.as_ref()?.1.as_ref().err().cloned()
    }
}
