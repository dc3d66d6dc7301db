// Gives the listed agents their new bodies. One that was dead gets its traits too.

@group(1) @binding(0) var<storage, read_write> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> motions: array<vec2u>;
@group(1) @binding(3) var<storage, read> members: array<Member>;
@group(1) @binding(4) var<storage, read_write> traits: array<Traits>;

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
    let member = &members[place];
    if params.has_traits != 0u && bodies[index].w >= DEAD {
        traits[id] = member.traits;
    }
    bodies[index] = vec4u(member.body[0], member.body[1], member.body[3], id);
    motions[index] = vec2u(member.body[2], 0u);
}
