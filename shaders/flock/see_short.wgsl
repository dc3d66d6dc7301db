// The variant of `see` with 24-bit products, for records that are not WIDE. Every factor is unsigned and under 2^24.
// AMD's GPUs multiply those four times as fast as whole words; on NVIDIA's, this loop is the longer.
//
// To make it unsigned, each signed 16-bit value is raised by BIAS. With a = A - BIAS and b = B - BIAS,
// a * b = A * B - BIAS * (A + B) + BIAS^2, which holds in wrapping words too.

// import flock/body
// import flock/neighbours
// import flock/steer

const BIAS = 0x8000u;

// Returns one vector's part of the amount by which a dot product of two raised vectors exceeds the true one.
fn excess(raised: vec2u) -> u32 {
    return (raised.x + raised.y) * BIAS - BIAS * BIAS;
}

fn see_short(view: vec4i, at: vec2i, first: u32, end: u32, before: NeighbourSums) -> NeighbourSums {
    let falloff = params.steering.falloff;
    let round_up = (1u << falloff.weight_shift) - 1u;
    let radius2 = params.steering.grid.radius * params.steering.grid.radius;
    let origin = vec2u(at) - BIAS;
    // The masks change no value. They show the compiler that the factors are short.
    let left_edge = (vec2u(view.xy) + BIAS) & vec2u(0xffffu);
    let right_edge = (vec2u(view.zw) + BIAS) & vec2u(0xffffu);
    var sums = before;
    var offsets = vec2u(0u);
    var pushes = vec2u(0u);
    var neighbours = 0u;
    var weights = 0u;
    for (var slot = first; slot < end; slot++) {
        let other = record(slot, 0u);
        let offset = vec2u((other.x - origin.x) & 0xffffu, (other.x - (origin.y << 16u)) >> 16u);
        let own_excess = excess(offset);
        let distance2 = i32(offset.x * offset.x + offset.y * offset.y - 2u * own_excess);
        var seen = distance2 < radius2;
        if CONE {
            let left = left_edge.x * offset.x + left_edge.y * offset.y - excess(left_edge) - own_excess;
            let right = right_edge.x * offset.x + right_edge.y * offset.y - excess(right_edge) - own_excess;
            seen &= inside_edges(i32(left), i32(right));
        }
        if seen {
            neighbours++;
            offsets += offset;
            sums.velocity += halves(other.y);
            if SEPARATION {
                let closeness = (u32(max(falloff.radius2 - distance2, 0)) >> falloff.closeness_shift) & 0x7fffu;
                let weight = ((closeness * closeness + round_up) >> falloff.weight_shift) & 0xffffffu;
                weights += weight;
                pushes += offset * weight;
                sums.coincident += i32(distance2 == 0);
            }
        }
    }
    sums.offset += vec2i(offsets - neighbours * BIAS);
    sums.push -= vec2i(pushes - weights * BIAS);
    return sums;
}
