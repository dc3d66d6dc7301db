// The pool of ants, and the fields of an ant's packed state. Twin of src/systems/ants/ant.rs.

@group(1) @binding(10) var<storage, read_write> ants: array<Ant>;

fn ant_is_awake(ant: Ant) -> bool {
    return (ant.state & AWAKE) != 0u;
}

// Returns the way that the ant faces, from 0 to 7.
fn ant_bearing(ant: Ant) -> u32 {
    return ant.state & STATE_BEARING_MASK;
}

// Returns how much food the ant carries.
fn ant_load(ant: Ant) -> u32 {
    return (ant.state >> LOAD_SHIFT) & MAX_LOAD;
}

// Returns the slot of the ant's nest.
fn ant_nest(ant: Ant) -> u32 {
    return ant.state >> NEST_SHIFT;
}
