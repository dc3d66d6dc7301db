// Diffuses and evaporates scent, from `merged` back into `amounts`. Twin of `Spread` in src/systems/scent/spread.rs.

@group(1) @binding(0) var<storage, read_write> amounts: array<u32>;
@group(1) @binding(1) var<storage, read> merged: array<u32>;

// Returns the sum of three cells of row `y`, weighted 1, 2, 1.
fn row_sum(y: u32, left: u32, x: u32, right: u32) -> u32 {
    let row = y * params.cells.x;
    return merged[row + left] + 2u * merged[row + x] + merged[row + right];
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let at = vec2u(index % params.cells.x, index / params.cells.x);
    let last = params.cells - 1u;
    // The columns and rows on either side. At an edge that does not wrap, a cell stands in for the one beyond.
    let low = select(at - 1u, last * params.wraps, at == vec2u(0u));
    let high = select(at + 1u, last * (1u - params.wraps), at == last);
    // A 3x3 binomial blur, whose weights add up to 16.
    let sum = row_sum(low.y, low.x, at.x, high.x) + 2u * row_sum(at.y, low.x, at.x, high.x)
        + row_sum(high.y, low.x, at.x, high.x);
    let here = i32(merged[index]);
    let mixed = u32(here + round_shift(mul_q15(i32(sum) - 16 * here, params.mixing), 4u));
    // What evaporates rounds up, so scent ends at nothing.
    amounts[index] = mixed - min(mixed, mul_hi(mixed, params.loss) + u32(params.loss != 0u));
}
