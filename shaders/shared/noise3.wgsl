// Curl noise in three dimensions, on a lattice that wraps. Twin of src/math/noise3.rs.

// import shared/blending
// import shared/vector3

// Turns the low ten bits of two hashes into values from -4,092 to 4,092, and cross-fades them.
fn component(noise: Noise3, earlier: u32, later: u32) -> i32 {
    return lerp(i32(earlier & 1023u) * 8 - 4092, i32(later & 1023u) * 8 - 4092, noise.blend_q15);
}

// Returns the vector at a lattice corner. `node` runs from 0 to one period, which wraps to 0.
fn corner_vector(noise: Noise3, node: vec3i) -> vec3i {
    let wrapped = vec3u(select(node, vec3i(0), node == noise.cells));
    let counter = wrapped.x | (wrapped.y << 10u) | (wrapped.z << 20u);
    let earlier = random(noise.earlier, counter);
    let later = random(noise.later, counter);
    return vec3i(
        component(noise, earlier, later),
        component(noise, earlier >> 10u, later >> 10u),
        component(noise, earlier >> 20u, later >> 20u),
    );
}

// Returns one corner's term of the curl, in Q12 of its vector's units. `side` is 0 or 1 on each axis, and `fade` and
// `slope` are the quintic and its derivative at `within`, the Q15 place in the cell.
fn corner_curl(vector: vec3i, side: vec3i, within: vec3i, fade: vec3i, slope: vec3i) -> vec3i {
    let toward = 2 * side - 1;
    let weights = (1 - side) * ONE + toward * fade;
    let others = round_shift3(weights.yzx * weights.zxy, 15u);
    let weight_q12 = round_shift(weights.x * others.x, 18u);
    let gradient_q12 = round_shift3(toward * slope * others, 18u);
    let potential = round_shift3(whole_cross(vector, within - side * ONE), 16u);
    // The product rule: the blend of the curls, plus the slope of the blend across the potential.
    return vector * weight_q12 + whole_cross(gradient_q12, potential);
}

// Returns the flow at Q15 lattice coordinates inside one period. Only its direction has meaning.
fn curl3(noise: Noise3, at: vec3i) -> vec3i {
    let node = at >> vec3u(15u);
    let within = at & vec3i(ONE - 1);
    let x = quintic(within.x);
    let y = quintic(within.y);
    let z = quintic(within.z);
    var sum = vec3i(0);
    for (var index = 0; index < 8; index++) {
        let side = (vec3i(index) >> vec3u(0u, 1u, 2u)) & vec3i(1);
        sum += corner_curl(corner_vector(noise, node + side), side, within, vec3i(x.x, y.x, z.x), vec3i(x.y, y.y, z.y));
    }
    return round_shift3(sum, 12u) * noise.stretch_q15;
}
