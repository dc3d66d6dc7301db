// The part of the step that only a directed flock has: its accumulators and forces. `plain.wgsl` is the alternative.

// import flock/forces

// A `SteerAccumulator` for each id, and then the table of forces. They share a buffer to stay within WebGPU's eight
// storage bindings.
@group(1) @binding(7) var<storage, read> influences: array<vec4i>;

// A directed flock has only one page of neighbour records, so this is never read.
fn high_record(index: u32) -> vec2u {
    return vec2u(0u);
}

// Returns what the pre-step and the forces add to the steering of `body`.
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
