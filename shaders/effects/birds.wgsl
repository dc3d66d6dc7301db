// The keys that birds steer by, in 2D. Twin of src/systems/flock/effects/birds.rs.

// import effects/agents
// import effects/query_grid
// import flock/space
// import steering/birds
// import steering/falloff
// import steering/nearest

var<private> own_id: u32;
// The inward normals of the two edges of the view, as xy and zw.
var<private> normals: vec4i;
// The sums for `edge`: of the offsets to all that are seen, and of the radius once for each.
var<private> offsets: vec2i;
var<private> radii: i32;
// How many of them are too close.
var<private> crushing: i32;

// Takes in one record of the query grid, whose last word is its id.
fn meet(other: vec4u, offset: vec2i, level: u32, shift: u32) {
    let left = normals.x * offset.x + normals.y * offset.y;
    let right = normals.z * offset.x + normals.w * offset.y;
    if other.w == own_id || ((left & right) | ((left | right) & params.narrow_view)) < 0 {
        return;
    }
    offsets += round_shift2(offset << vec2u(EDGE_BITS), shift);
    radii += round_shift(params.grid.radius << EDGE_BITS, shift);
    let distance2 = offset.x * offset.x + offset.y * offset.y;
    crushing += select(i32(distance2 < crush_radius2(params.falloff)), CRUSHED, shift > 0u);
    if params.nearest != 0u {
        offer(params.nearest, distance2, other.w, vec4i(offset, halves(other.z)));
    }
}

// Adds the three rules of boids over the nearest, and the pull at the flock's edge.
fn steer_by_neighbours(before: Mix, body: Body) -> Mix {
    let heading = unit(facing_of(body));
    own_id = body.id;
    normals = vec4i(rotate(heading, params.view_edge), rotate(heading, params.view_edge * vec2i(1, -1)));
    offsets = vec2i(0);
    radii = 0;
    crushing = 0;
    forget_found();
    look(body.position);
    var toward = vec2i(0);
    var velocity = vec2i(0);
    var push = vec2i(0);
    var coincident = 0;
    for (var index = 0u; index < found_count; index++) {
        let other = found[index];
        toward += other.neighbour.xy;
        velocity += other.neighbour.zw;
        push -= other.neighbour.xy * push_weight(params.falloff, other.distance2);
        coincident += i32(other.distance2 == 0);
    }
    push += scaled(direction(random(params.parting_key, body.id)), params.falloff.peak * coincident);
    let sum = aim(aim(aim(before, params.separation, push), params.alignment, velocity), params.cohesion, toward);
    let inward = vec2i(ratio_q15(offsets.x, radii), ratio_q15(offsets.y, radii));
    let edge = mul_q15(params.edge, rim_share(length_along(inward, unit(inward)), crushing));
    return Mix(sum.pull + inward * edge, sum.drag);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    var sum = Mix(accumulators[body.id].pull, accumulators[body.id].drag);
    if params.nearest != 0u || params.edge != 0 {
        sum = steer_by_neighbours(sum, body);
    }
    let to_goal = round_shift2(offset_in(params.space, body.position, params.goal), 2u);
    sum.pull += roost_pull(params.roost, to_goal, velocity_of(body), body.id);
    sum.pull.y += level_pull(params.level, to_goal.y, velocity_of(body).y);
    accumulators[body.id].pull = sum.pull;
    accumulators[body.id].drag = sum.drag;
}
