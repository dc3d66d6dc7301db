// The step of a directed flock. It has one page, so its last binding goes to what else steers it.

// import flock/forces

// A `SteerAccumulator` for each id, and then the table of forces. They share a buffer to stay within eight bindings.
@group(1) @binding(7) var<storage, read> influences: array<vec4i>;

fn high_record(index: u32) -> vec2u {
    return vec2u(0u);
}

fn accumulator_of(body: Body) -> SteerAccumulator {
    var words = vec4i(0);
    if params.has_pre_step != 0u {
        words = influences[body.id];
    }
    var sum = Mix(words.xy, words.z);
    if params.forces.cells.x != 0 {
        sum = forcing(sum, body.position);
    }
    return SteerAccumulator(sum.pull, sum.drag, words.w);
}
