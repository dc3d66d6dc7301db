// The step of a flock that is not directed. Its last binding goes to a second page of neighbour records.

@group(1) @binding(7) var<storage, read> near_high: array<vec2u>;

fn high_record(index: u32) -> vec2u {
    return near_high[index];
}

fn accumulator_of(body: Body) -> SteerAccumulator {
    return SteerAccumulator(vec2i(0), 0, 0);
}
