// Diffuses and evaporates scent, from `merged` back into `amounts`. Twin of src/systems/scent/spread.rs.

@group(1) @binding(0) var<storage, read_write> amounts: array<u32>;
@group(1) @binding(1) var<storage, read> merged: array<u32>;

// Returns the sum of three cells of row `y`, weighted 1, 2, 1.
fn row_sum(y: u32, left: u32, x: u32, right: u32) -> u32 {
    let row = y * params.cells.x;
    return merged[row + left] + 2u * merged[row + x] + merged[row + right];
}

// Returns the scent in a cell that has `here`, after one tick. `blur_sum` is the blurred 3x3 around it, times 16.
fn spread(here: u32, blur_sum: u32) -> u32 {
    let change = round_shift(mul_q15(i32(blur_sum) - 16 * i32(here), params.diffusion_q15), 4u);
    let diffused = u32(i32(here) + change);
    // What evaporates rounds up, so that scent reaches zero.
    let evaporated = mul_hi(diffused, params.evaporation_q32) + u32(params.evaporation_q32 != 0u);
    return diffused - min(diffused, evaporated);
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
    let before = select(at - 1u, last * params.wraps, at == vec2u(0u));
    let after = select(at + 1u, last * (1u - params.wraps), at == last);
    // A 3x3 binomial blur, whose weights add up to 16.
    let above = row_sum(before.y, before.x, at.x, after.x);
    let middle = row_sum(at.y, before.x, at.x, after.x);
    let below = row_sum(after.y, before.x, at.x, after.x);
    amounts[index] = spread(merged[index], above + 2u * middle + below);
}
