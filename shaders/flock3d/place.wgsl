// Writes one upload of records into a flock. A living agent keeps its posture and its attributes, and a record that is
// dead removes its agent. Twin of `place` in src/systems/flock3d/cpu.rs.

@group(1) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(1) @binding(1) var<storage, read_write> attributes: array<Attributes>;
@group(1) @binding(2) var<storage, read> incoming: array<AgentRecord>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = item_of(thread);
    if index >= launch.end {
        return;
    }
    var body = incoming[index].body;
    let id = body.id & ~DEAD;
    if bodies[id].id < DEAD {
        body.posture = bodies[id].posture;
    } else if params.is_directed != 0u {
        attributes[id] = incoming[index].attributes;
    }
    bodies[id] = body;
}
