// A directed flock's arrays. `bodies` and `motions` are in any order, and include the dead. `attributes` and
// `accumulators` are indexed by agent id.

// import flock/body

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> attributes: array<Attributes>;
@group(1) @binding(3) var<storage, read_write> accumulators: array<SteerAccumulator>;

// Returns the body in slot `index`, or a dead one for a thread past the end.
fn body_at(index: u32) -> Body {
    if index >= launch.end {
        return Body(vec2i(0), 0u, 0u, DEAD);
    }
    return body_of(bodies[index], motions[index].x);
}
