// Writes each agent's position and velocity into a caller's buffer, indexed by id, as floats in points and seconds. A
// free id gets (-1, -1, 0, 0).

// import flock/body

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> agents: array<vec4u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let body = body_of(bodies[index], motions[index].x);
    let position = vec2f(body.position + params.origin) * params.points_per_unit;
    let floats = vec4f(position, vec2f(velocity_of(body)) * params.speed_per_unit);
    agents[body.id & ~DEAD] = bitcast<vec4u>(select(floats, vec4f(-1.0, -1.0, 0.0, 0.0), body.id >= DEAD));
}
