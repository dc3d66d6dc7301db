// Gives the newborn, in order, to the lowest free ids.

@group(1) @binding(4) var<storage, read> starts: array<u32>;
@group(1) @binding(5) var<storage, read> newborn: array<AgentRecord>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end || bodies[index].w < DEAD {
        return;
    }
    let id = bodies[index].w - DEAD;
    let rank = starts[id] - params.first;
    if rank < params.count {
        let record = &newborn[rank];
        bodies[index] = vec4u(record.body[0], record.body[1], record.body[3], id);
        motions[index] = vec2u(record.body[2], 0u);
        attributes[id] = record.attributes;
    }
}
