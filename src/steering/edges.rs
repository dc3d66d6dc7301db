//! One coordinate at the edges of a world.

/// Wraps `value`, which is at most one period outside, into `0..period`.
#[inline(always)]
pub(crate) fn wrap(value: i32, period: i32) -> i32 {
    value
        + if value < 0 {
            period
        } else if value >= period {
            -period
        } else {
            0
        }
}

/// Mirrors `value`, which is at most `size` outside, into `0..size`.
#[inline(always)]
pub(crate) fn reflect(value: i32, size: i32) -> i32 {
    if value < 0 {
        -1 - value
    } else if value >= size {
        size - 1 - (value - size)
    } else {
        value
    }
}

/// Returns the shorter way round a torus: `offset` itself, or `offset` plus or minus one period.
#[inline(always)]
pub(crate) fn shortest(offset: i32, period: i32) -> i32 {
    offset
        + if offset > period >> 1 {
            -period
        } else if offset < -(period >> 1) {
            period
        } else {
            0
        }
}
