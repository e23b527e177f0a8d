//! Large arrays on huge pages. Faulting in a gigabyte 4 KB at a time takes longer than the search that fills it.

use bytemuck::Zeroable;

pub const HUGE_PAGE: usize = 2 << 20;

/// A vector of zeros whose pages are not touched until they are written.
pub fn zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(len);
    prefer_huge_pages(&mut values);
    values
}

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
