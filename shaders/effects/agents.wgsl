// A directed flock's arrays. Bodies are in any order, the dead among them; the rest is by id.

// import flock/body

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> attributes: array<Attributes>;
@group(1) @binding(3) var<storage, read_write> accumulators: array<SteerAccumulator>;

// A thread past the end gets one of the dead.
fn body_at(index: u32) -> Body {
    if index >= launch.end {
        return Body(vec2i(0), 0u, 0u, DEAD);
    }
    return body_of(bodies[index], motions[index].x);
}
