// A parallel reduction of a flock to the few agents that may be the nearest to a point. src/systems/flock/nearest.rs
// explains it. A thread takes every `params.threads`th agent or, in the second pass (MERGES), every such finalist.

// import flock/body
// import flock/space

@group(1) @binding(0) var<storage, read> bodies: array<vec4u>;
@group(1) @binding(1) var<storage, read> motions: array<vec2u>;
@group(1) @binding(2) var<storage, read> earlier: array<Finalist>;
@group(1) @binding(3) var<storage, read_write> finalists: array<Finalist>;

// The finalist of no agents, which is further away than any other.
const NOBODY = Finalist(vec2i(-1), 0u, 0u, 0xffffffffu, 0xffffffffu, 0xffffffffu);

fn finalist_of(body: Body) -> Finalist {
    if body.id >= DEAD {
        return NOBODY;
    }
    let offset = offset_in(params.space, body.position >> vec2u(params.shift), params.point);
    let how_far = u32(length_along(offset, unit(offset)));
    return Finalist(body.position, body.coarse, body.fine, body.id, how_far, NOBODY.runner_up);
}

// Returns the nearer finalist, with its runner-up updated. Of two on one spot the lower id wins, and the other is no
// runner-up.
fn merged(a: Finalist, b: Finalist) -> Finalist {
    let together = all(a.position == b.position);
    var winner = a;
    if select(b.distance < a.distance, b.id < a.id, together) {
        winner = b;
    }
    let beaten = select(max(a.distance, b.distance), NOBODY.distance, together);
    winner.runner_up = min(min(a.runner_up, b.runner_up), beaten);
    return winner;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let first = item_of(thread);
    if first >= launch.end {
        return;
    }
    var best = NOBODY;
    for (var index = first; index < params.count; index += params.threads) {
        if MERGES {
            best = merged(best, earlier[index]);
        } else {
            best = merged(best, finalist_of(body_of(bodies[index], motions[index].x)));
        }
    }
    finalists[params.first_finalist + first] = best;
}
