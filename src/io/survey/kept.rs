//! What has been decoded once, and may be wanted again.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::data::memory::Budget;
use crate::data::{Dataset, Scratch};
use crate::io::formats::las::Steps;

/// Chunks by their numbers, in bounded memory. The one that was used longest ago goes first.
pub struct Recent<T>(Mutex<Entries<T>>);

struct Entries<T> {
    values: HashMap<usize, Arc<T>>,
    /// With their bytes.
    order: VecDeque<(usize, u64)>,
    free: i64,
}

impl<T> Recent<T> {
    fn new(bytes: u64) -> Self {
        Self(Mutex::new(Entries {
            values: HashMap::new(),
            order: VecDeque::new(),
            free: bytes as i64,
        }))
    }

    pub fn get(&self, chunk: usize) -> Option<Arc<T>> {
        let mut entries = lock(&self.0);
        let value = Arc::clone(entries.values.get(&chunk)?);
        let place = entries.order.iter().rposition(|entry| entry.0 == chunk)?;
        let entry = entries.order.remove(place)?;
        entries.order.push_back(entry);
        Some(value)
    }

    pub fn insert(&self, chunk: usize, value: Arc<T>, bytes: usize) {
        let mut entries = lock(&self.0);
        if entries.values.insert(chunk, value).is_none() {
            entries.order.push_back((chunk, bytes as u64));
            entries.free -= bytes as i64;
        }
        while entries.free < 0
            && let Some((oldest, bytes)) = entries.order.pop_front()
        {
            entries.values.remove(&oldest);
            entries.free += bytes as i64;
        }
    }
}

/// By chunk: its offset and its length.
type Places = HashMap<usize, (u64, usize)>;

pub struct Kept {
    /// Whole rows, for a view.
    pub clouds: Recent<Dataset>,
    steps: Recent<Steps>,
    /// If present, it has all steps, and where each chunk's lie in it.
    pub disk: Option<(Scratch, Mutex<Places>)>,
}

impl Kept {
    pub fn in_memory(budget: Budget) -> Self {
        Self {
            clouds: Recent::new(Self::room_for_clouds(budget)),
            steps: Recent::new(budget.0 / 16),
            disk: None,
        }
    }

    pub fn room_for_clouds(budget: Budget) -> u64 {
        (budget.0 / 4).min(4 << 30)
    }

    pub fn steps(&self, chunk: usize) -> io::Result<Option<Arc<Steps>>> {
        let Some((scratch, places)) = &self.disk else {
            return Ok(self.steps.get(chunk));
        };
        let Some((place, length)) = lock(places).get(&chunk).copied() else {
            return Ok(None);
        };
        let mut steps = vec![0; length];
        scratch.read(place, bytemuck::cast_slice_mut(&mut steps))?;
        Ok(Some(Arc::new(steps)))
    }

    pub fn keep_steps(&self, chunk: usize, steps: &Arc<Steps>) -> io::Result<()> {
        match &self.disk {
            Some((scratch, places)) => {
                let place = scratch.append(bytemuck::cast_slice(steps))?;
                lock(places).insert(chunk, (place, steps.len()));
            }
            None => self
                .steps
                .insert(chunk, Arc::clone(steps), 2 * steps.capacity()),
        }
        Ok(())
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_that_is_used_again_outlasts_later_ones() {
        let recent = Recent::new(2);
        for chunk in 0..3 {
            recent.insert(chunk, Arc::new(()), 1);
            recent.get(0);
        }
        assert_eq!(
            [0, 1, 2].map(|chunk| recent.get(chunk).is_some()),
            [true, false, true]
        );
    }
}
