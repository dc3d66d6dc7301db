// Relations, eating and panic. Twin of `QuerySums` in query_grid.rs and `Reaction` in pre_step.rs.

// import effects/agents
// import effects/query_grid
// import flock/body
// import flock/mix

struct QuerySums {
    toward: vec2i,
    velocity: vec2i,
    closest: i32,
    alarm: i32,
}

var<private> sums: QuerySums;
var<private> own: i32;

fn meet(other: vec4u, offset: vec2i, level: u32, down: u32) {
    if i32(other.w) <= own {
        return;
    }
    sums.alarm = max(sums.alarm, i32(other.w));
    if params.spreads != 0u {
        sums.toward += round_shift2(offset, down);
        sums.closest = 1;
        return;
    }
    let within = params.grid.radius * params.grid.radius - offset.x * offset.x - offset.y * offset.y;
    let room = max((within << (24u - 2u * params.grid.cell_shift.y)) >> 9u, 1);
    let square = (room * room) >> 15u;
    sums.toward += round_shift2(round_shift2(unit(offset) * max((square * square) >> 15u, 1), 11u), down);
    sums.velocity += round_shift2(halves(other.z), down);
    sums.closest = max(sums.closest, room);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    var panic = attributes[body.id].panic;
    own = select(0, panic, params.spreads != 0u);
    sums = QuerySums(vec2i(0), vec2i(0), 0, 0);
    look(body.position);
    if params.spreads != 0u {
        panic = (max(panic, (sums.alarm * params.contagion) >> 15u) * params.lingers) >> 15u;
    }
    var sum = Mix(accumulators[body.id].pull, accumulators[body.id].drag);
    if sums.closest > 0 {
        panic = select(panic, ONE, params.frightens != 0u);
        if params.kills != 0u {
            attributes[body.id].left = 1u;
        }
        let away = params.fear + mul_q15(params.avoid, sums.closest) + mul_q15(params.panic, panic);
        sum = aim(aim(aim(sum, params.chase, sums.toward), away, -sums.toward), params.align,
            sums.velocity);
    }
    attributes[body.id].panic = panic;
    accumulators[body.id] = SteerAccumulator(sum.pull, sum.drag, mul_q15(params.speed_bonus, panic));
}
