// Relations, eating and panic: each agent reacts to one query grid. Twin of `QuerySums` in query_grid.rs and `Reaction`
// in pre_step.rs, which are in src/systems/flock/effects/.

// import effects/agents
// import effects/query_grid
// import flock/body
// import flock/mix

struct QuerySums {
    toward: vec2i,
    velocity: vec2i,
    closeness: i32,
    max_alarm: i32,
}

var<private> sums: QuerySums;
// Only records whose last word is above this count.
var<private> own_alarm: i32;

// Adds one record to `sums`. Twin of `QuerySums::add`.
fn meet(other: vec4u, offset: vec2i, level: u32, shift: u32) {
    if i32(other.w) <= own_alarm {
        return;
    }
    sums.max_alarm = max(sums.max_alarm, i32(other.w));
    if params.spreads_panic != 0u {
        sums.toward += round_shift2(offset, shift);
        sums.closeness = 1;
        return;
    }
    // The radius is 2^cell_shift.y, so shifts divide by its square: first to Q24, and then to Q15.
    let within = params.grid.radius * params.grid.radius - offset.x * offset.x - offset.y * offset.y;
    let closeness = max((within << (24u - 2u * params.grid.cell_shift.y)) >> 9u, 1);
    let square = (closeness * closeness) >> 15u;
    let weight = max((square * square) >> 15u, 1);
    sums.toward += round_shift2(round_shift2(unit(offset) * weight, 11u), shift);
    sums.velocity += round_shift2(halves(other.z), shift);
    sums.closeness = max(sums.closeness, closeness);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let body = body_at(item_of(thread));
    if body.id >= DEAD {
        return;
    }
    var panic = attributes[body.id].panic;
    own_alarm = select(0, panic, params.spreads_panic != 0u);
    sums = QuerySums(vec2i(0), vec2i(0), 0, 0);
    look(body.position);
    if params.spreads_panic != 0u {
        let caught = (sums.max_alarm * params.contagion) >> 15u;
        panic = (max(panic, caught) * params.panic_decay) >> 15u;
    }
    var sum = Mix(accumulators[body.id].pull, accumulators[body.id].drag);
    if sums.closeness > 0 {
        panic = select(panic, ONE, params.frightens != 0u);
        if params.kills != 0u {
            attributes[body.id].ticks_left = 1u;
        }
        let away = params.fear + mul_q15(params.avoid, sums.closeness) + mul_q15(params.panic, panic);
        sum = aim(sum, params.chase, sums.toward);
        sum = aim(sum, away, -sums.toward);
        sum = aim(sum, params.align, sums.velocity);
    }
    attributes[body.id].panic = panic;
    accumulators[body.id] = SteerAccumulator(sum.pull, sum.drag, mul_q15(params.speed_bonus, panic));
}
