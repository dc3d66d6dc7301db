//! A hint to the CPU's cache, for loops that do too much between loads for it to look ahead by itself.

/// Bytes in a line of the cache.
const LINE: usize = 64;

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_line(_sse2: Sse2, line: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(line);
    }
);

/// Starts loading `items`, which will soon be used. It does nothing but on x86-64.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<T>(items: &[T]) {
    for offset in (0..size_of_val(items)).step_by(LINE) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            prefetch_line(sse2, items.as_ptr().cast::<i8>().wrapping_add(offset));
        }
    }
}

/// Starts loading up to `count` of `items` from `first`, as far as there are any.
#[inline(always)]
pub(crate) fn prefetch_from<T>(items: &[T], first: usize, count: usize) {
    let rest = items.get(first..).unwrap_or_default();
    prefetch(&rest[..count.min(rest.len())]);
}
