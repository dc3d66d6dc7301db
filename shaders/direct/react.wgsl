// Relations, eating and panic. Twin of `Sighting` in lookout.rs and `Reaction` in nudges.rs.

struct Sighting {
    toward: vec2i,
    velocity: vec2i,
    closest: i32,
    alarm: i32,
}

var<private> sighting: Sighting;
var<private> own: i32;

fn meet(other: vec4u, offset: vec2i, level: u32, down: u32) {
    if i32(other.w) <= own {
        return;
    }
    sighting.alarm = max(sighting.alarm, i32(other.w));
    if params.spreads != 0u {
        sighting.toward += round_shift2(offset, down);
        sighting.closest = 1;
        return;
    }
    let within = params.grid.radius * params.grid.radius - offset.x * offset.x - offset.y * offset.y;
    let room = max((within << (24u - 2u * params.grid.cell_shift.y)) >> 9u, 1);
    let square = (room * room) >> 15u;
    sighting.toward += round_shift2(round_shift2(unit(offset) * max((square * square) >> 15u, 1), 11u), down);
    sighting.velocity += round_shift2(halves(other.z), down);
    sighting.closest = max(sighting.closest, room);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    var panic = traits[body.id].panic;
    own = select(0, panic, params.spreads != 0u);
    sighting = Sighting(vec2i(0), vec2i(0), 0, 0);
    look(body.position);
    if params.spreads != 0u {
        panic = (max(panic, (sighting.alarm * params.contagion) >> 15u) * params.lingers) >> 15u;
    }
    var sum = Mix(nudges[body.id].pull, nudges[body.id].drag);
    if sighting.closest > 0 {
        panic = select(panic, ONE, params.frightens != 0u);
        if params.kills != 0u {
            traits[body.id].left = 1u;
        }
        let away = params.fear + mul_q15(params.avoid, sighting.closest) + mul_q15(params.panic, panic);
        sum = aim(aim(aim(sum, params.chase, sighting.toward), away, -sighting.toward), params.align,
            sighting.velocity);
    }
    traits[body.id].panic = panic;
    nudges[body.id] = Nudge(sum.pull, sum.drag, mul_q15(params.haste, panic));
}
