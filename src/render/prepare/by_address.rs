//! Shared values that are compared by identity, which is how the renderer tells what has changed.

use std::ops::Deref;
use std::sync::Arc;

/// It holds its value alive, so no other value can take that address.
pub struct ByAddress<T>(pub Arc<T>);

impl<T> ByAddress<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for ByAddress<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for ByAddress<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
