// Gives the listed agents their new bodies. An agent whose id was free gets its attributes too. Twin of `place` in
// src/systems/flock/cpu.rs.

// import flock/body
// import flock/listed

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read> records: array<AgentRecord>;
@group(1) @binding(4) var<storage, read_write> attributes: array<Attributes>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    let id = bodies[index].w & ~DEAD;
    let place = place_in_list(id);
    if place == params.listed {
        return;
    }
    let record = records[place];
    if params.has_attributes != 0u && bodies[index].w >= DEAD {
        attributes[id] = record.attributes;
    }
    let body = body_in(record, id);
    bodies[index] = words_of(body);
    motions[index] = vec2u(body.coarse, 0u);
}
