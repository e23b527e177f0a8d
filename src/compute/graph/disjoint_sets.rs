//! Union-find that many threads may use at once.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::data::parallel;

/// The higher root goes under the lower, so a set's root is its first member whatever the threads
/// do.
pub struct DisjointSets(Vec<AtomicU32>);

impl DisjointSets {
    /// Each member alone.
    pub fn new(count: usize) -> Self {
        Self(parallel::collect(count, |member| {
            AtomicU32::new(member as u32)
        }))
    }

    /// Makes `parent` the parent of a `member` that is no lower, and that nothing has joined yet.
    #[inline]
    pub fn adopt(&self, parent: u32, member: u32) {
        self.0[member as usize].store(parent, Relaxed);
    }

    /// Gives the root of the joined set.
    #[inline]
    pub fn join(&self, mut a: u32, mut b: u32) -> u32 {
        loop {
            (a, b) = (self.root_of(a), self.root_of(b));
            let (low, high) = (a.min(b), a.max(b));
            let link = || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed);
            if low == high || link().is_ok() {
                return low;
            }
        }
    }

    /// Halves the path on the way. Any ancestor is a sound parent, so a stale store does no harm.
    #[inline]
    pub fn root_of(&self, mut member: u32) -> u32 {
        loop {
            let parent = self.0[member as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.0[member as usize].store(grandparent, Relaxed);
            member = grandparent;
        }
    }

    /// Starts to fetch a member that will be joined soon.
    #[inline]
    pub fn prefetch(&self, member: u32) {
        crate::compute::host::prefetch(self.0.as_ptr().wrapping_add(member as usize));
    }

    /// Reads the parents of the members from `first` on.
    #[inline]
    pub fn parents_from(&self, first: u32, parents: &mut [u32]) {
        for (parent, held) in parents.iter_mut().zip(&self.0[first as usize..]) {
            *parent = held.load(Relaxed);
        }
    }

    /// Each member's root.
    pub fn into_roots(self) -> Vec<u32> {
        let mut roots: Vec<u32> = self.0.into_iter().map(AtomicU32::into_inner).collect();
        // A parent comes before its children, so one pass in order reaches every root.
        for member in 0..roots.len() {
            roots[member] = roots[roots[member] as usize];
        }
        roots
    }
}
