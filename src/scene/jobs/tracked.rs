//! The inputs of a derived value, so that it is computed again when, and only when, they change.

use std::sync::{Arc, Weak};

/// The inputs that a value was last asked for with.
pub struct Tracked<K>(Option<K>);

impl<K> Default for Tracked<K> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq> Tracked<K> {
    /// Takes the present inputs, and says whether they are new.
    pub fn update(&mut self, inputs: K) -> bool {
        let is_new = self.0.as_ref() != Some(&inputs);
        self.0 = Some(inputs);
        is_new
    }

    /// Takes the present inputs, and gives the earlier ones if there were any and they differ.
    pub fn replace(&mut self, inputs: K) -> Option<K> {
        let earlier = self.0.take().filter(|earlier| *earlier != inputs);
        self.0 = Some(inputs);
        earlier
    }

    pub fn forget(&mut self) {
        self.0 = None;
    }
}

/// Stands for a large shared value among inputs. It compares by address, and keeps none of the
/// value's memory.
pub struct Identity<T>(Weak<T>);

impl<T> Identity<T> {
    pub fn of(value: &Arc<T>) -> Self {
        Self(Arc::downgrade(value))
    }
}

impl<T> Clone for Identity<T> {
    fn clone(&self) -> Self {
        Self(Weak::clone(&self.0))
    }
}

impl<T> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}
