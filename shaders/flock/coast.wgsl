// Steps a flock in place, when none of its behaviours looks at neighbours and so it needs no sort.

// import flock/body
// import flock/steer

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w >= DEAD {
        return;
    }
    let body = body_of(bodies[index], motions[index].x);
    let next = steer(body, unit(facing_of(body)), Mix(vec2i(0), 0));
    bodies[index] = words_of(next);
    motions[index] = vec2u(next.coarse, 0u);
}
