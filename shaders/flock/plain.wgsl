// The part of the step for a flock that is not directed. With no accumulators or forces, it can spend its last binding
// on a second page of neighbour records. `directed.wgsl` is the alternative.

@group(1) @binding(7) var<storage, read> near_high: array<vec2u>;

fn high_record(index: u32) -> vec2u {
    return near_high[index];
}

fn accumulator_of(body: Body) -> SteerAccumulator {
    return SteerAccumulator(vec2i(0), 0, 0);
}
