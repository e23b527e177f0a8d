//! Large arrays, and whether there is room for them.

mod budget;
mod cgroup;
mod guard;
mod limits;
mod threads;

use std::fmt;

pub use budget::Budget;
use bytemuck::Zeroable;
pub use guard::{SetAside, Shortage, check, guarded, set_aside};
pub(super) use guard::{keep_margin, require};
pub use limits::{ceiling, enforce_container_limit, free_under_ulimit, is_limited, limit_remark};
pub use threads::{StartError, fitting_pool};

pub const HUGE_PAGE: usize = 2 << 20;

/// A number of bytes, as messages show it.
pub struct Size(pub u128);

impl Size {
    pub fn of(bytes: u64) -> Self {
        Self(bytes.into())
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (unit, name) = if self.0 < 1_000_000_000 {
            (1e6, "MB")
        } else {
            (1e9, "GB")
        };
        write!(formatter, "{:.1} {name}", self.0 as f64 / unit)
    }
}

/// A vector of zeros whose pages are not touched until they are written.
pub fn zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    require(len.saturating_mul(size_of::<T>()));
    let mut values = bytemuck::zeroed_vec(len);
    prefer_huge_pages(&mut values);
    values
}

/// Gives the system back what threads have freed, which glibc would keep for each of them.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this frees only pages that hold no allocation, under malloc's own locks.
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Faulting in a gigabyte 4 KB at a time takes longer than the search that fills it.
#[cfg(target_os = "linux")]
pub(super) fn prefer_huge_pages<T>(values: &mut [T]) {
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the pages lie inside `values`, and this advice changes none of their contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn prefer_huge_pages<T>(_: &mut [T]) {}
