//! Software prefetch, for loops that do too much between loads for the CPU to look ahead by itself.

/// Bytes in a cache line.
const CACHE_LINE: usize = 64;

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_line(_sse2: Sse2, line: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(line);
    }
);

/// Starts loading the item at `index` into the cache. This does nothing except on x86-64.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        prefetch_line(sse2, items.as_ptr().wrapping_add(index).cast());
    }
}

/// Starts loading `count` items from `first`, or as many as the slice has. An item is no longer than a cache line.
#[inline(always)]
pub(crate) fn prefetch_from<T>(items: &[T], first: usize, count: usize) {
    let end = items.len().min(first + count);
    for index in (first..end).step_by(CACHE_LINE / size_of::<T>()) {
        prefetch(items, index);
    }
}
