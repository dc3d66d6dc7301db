// Gives one upload of new agents, in order, the lowest free ids. It follows `select.wgsl` and a prefix sum.

@group(1) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> attributes: array<Attributes>;
@group(1) @binding(2) var<storage, read> incoming: array<AgentRecord>;
// For each id, how many lower ids were free.
@group(1) @binding(3) var<storage, read> starts: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end || bodies[id].id < DEAD {
        return;
    }
    let rank = starts[id] - params.first;
    if rank < params.count {
        var body = incoming[rank].body;
        body.id = id;
        bodies[id] = body;
        attributes[id] = incoming[rank].attributes;
    }
}
