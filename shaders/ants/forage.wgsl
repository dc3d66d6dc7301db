// Steps each ant, and bids for the food that it finds. Twin of src/systems/ants/forage.rs.

// import ants/ant
// import ants/chunks
// import claims/bid
// import colony/compass
// import colony/ground

@group(1) @binding(18) var<storage, read> nests: array<Nest>;

// Picks one of the `open` bearings by roulette-wheel selection, or STAY if there is none. A bearing's weight is one
// more than the pheromone in that neighbour, times its momentum. `chance` is a uniform random word.
fn roulette(ant: Ant, open: u32, chance: u32) -> u32 {
    // Opposite bearings differ by 4.
    let facing = ant_bearing(ant) ^ (4u * u32((ant.state & TURNED) != 0u));
    var prefix_sums = array<u32, 8>();
    var total = 0u;
    for (var bearing = 0u; bearing < 8u; bearing++) {
        if ((open >> bearing) & 1u) != 0u {
            let turn = (bearing - facing) & STATE_BEARING_MASK;
            let is_ahead = turn == 0u;
            let is_aslant = turn == 1u || turn == 7u;
            let momentum = select(select(1u, params.aslant, is_aslant), params.ahead, is_ahead);
            let neighbour = cell_at(unpack(ant.cell) + step_of(bearing));
            total += (1u + pheromone_at(offset_of(neighbour))) * momentum;
        }
        prefix_sums[bearing] = total;
    }
    let drawn = mul_hi(chance, total);
    var chosen = 0u;
    for (var bearing = 0u; bearing < 8u; bearing++) {
        chosen += u32(prefix_sums[bearing] <= drawn);
    }
    return chosen;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let id = item_of(thread);
    if id >= launch.end {
        return;
    }
    abstain(id);
    var ant = ants[id];
    if !ant_is_awake(ant) {
        return;
    }

    // Choose a bearing.
    let nest = nests[ant_nest(ant)];
    let start = ant.cell;
    let homing = ant_load(ant) > 0u || nest.status == ABANDONED;
    let open = open_bearings(start);
    var bearing = STAY;
    if !homing {
        bearing = roulette(ant, open, random(params.choice_key, id));
    } else if start != nest.cell {
        bearing = bearing_to(start, nest.cell, open, random(params.choice_key, id));
    }

    // Move.
    ant.state &= ~(MOVED | TURNED);
    if bearing != STAY {
        ant.cell = cell_at(unpack(start) + step_of(bearing));
        ant.state = (ant.state & ~STATE_BEARING_MASK) | bearing | MOVED;
    }

    if !homing {
        let offset = offset_of(ant.cell);
        let stock = food_at(offset);
        if stock > 0u {
            bid(id, offset, id, params.carry, stock);
        }
    } else if ant.cell == nest.cell {
        // In an abandoned nest the ant falls asleep. Either way, take.wgsl sees TURNED and delivers its load.
        ant.state &= ~(AWAKE * u32(nest.status == ABANDONED));
        ant.state |= TURNED;
    }
    ants[id] = ant;
}
