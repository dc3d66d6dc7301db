// A rank is twice a stamp's order, plus 1 where it is opaque. Twin of `rank_of` in src/raster/fronts.rs.

// Returns the rank of a stamp of this `order` on a pixel of which it has this `coverage`, or 0 if it is too faint.
fn rank_of(order: u32, coverage: u32) -> u32 {
    return select(2u * order + u32(coverage == 0xffffu), 0u, coverage < FAINTEST_FRONT);
}
