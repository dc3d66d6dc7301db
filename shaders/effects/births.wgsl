// Gives one upload of new agents, in order, the lowest free ids. It follows `vacancies.wgsl` and a prefix sum.

// import effects/agents
// import flock/body

// For each id, how many lower ids are free.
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
        let record = newborn[rank];
        let body = body_in(record, id);
        bodies[index] = words_of(body);
        motions[index] = vec2u(body.coarse, 0u);
        attributes[id] = record.attributes;
    }
}
