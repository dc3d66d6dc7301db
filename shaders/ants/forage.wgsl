// One ant's step. Twin of `forage` in src/systems/ants/ant.rs.

// import ants/ant
// import claims/bid
// import colony/compass
// import colony/ground

@group(1) @binding(18) var<storage, read> nests: array<Nest>;

fn roulette(ant: Ant, open: u32, chance: u32) -> u32 {
    let facing = (ant.state & 7u) ^ (4u * u32((ant.state & TURNED) != 0u));
    var sums = array<u32, 8>();
    var total = 0u;
    for (var bearing = 0u; bearing < 8u; bearing++) {
        if ((open >> bearing) & 1u) != 0u {
            let turn = (bearing - facing) & 7u;
            let momentum = select(select(1u, params.aslant, turn == 1u || turn == 7u), params.ahead, turn == 0u);
            total += (1u + pheromone_at(offset_of(cell_at(unpack(ant.cell) + step_of(bearing))))) * momentum;
        }
        sums[bearing] = total;
    }
    let drawn = mul_hi(chance, total);
    var passed = 0u;
    for (var bearing = 0u; bearing < 8u; bearing++) {
        passed += u32(sums[bearing] <= drawn);
    }
    return passed;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    abstain(id);
    var ant = ants[id];
    if (ant.state & AWAKE) == 0u {
        return;
    }
    let nest = nests[ant.state >> 16u];
    let start = ant.cell;
    let homing = load_in(ant) > 0u || nest.status == ABANDONED;
    let open = open_bearings(start);
    var bearing = STAY;
    if !homing {
        bearing = roulette(ant, open, random(params.choice_key, id));
    } else if start != nest.cell {
        bearing = bearing_to(start, nest.cell, open, random(params.choice_key, id));
    }
    ant.state &= ~(MOVED | TURNED);
    if bearing != STAY {
        ant = Ant(cell_at(unpack(start) + step_of(bearing)), (ant.state & ~7u) | bearing | MOVED);
    }
    if !homing && food_at(offset_of(ant.cell)) > 0u {
        bid(id, offset_of(ant.cell), id, params.carry, food_at(offset_of(ant.cell)));
    }
    // `take` delivers its load.
    if homing && ant.cell == nest.cell {
        ant.state = (ant.state & ~(AWAKE * u32(nest.status == ABANDONED))) | TURNED;
    }
    ants[id] = ant;
}
