// The k nearest neighbours of one agent, by an insertion sort. Twin of src/steering/nearest.rs.

struct Found {
    distance2: i32,
    id: u32,
    // Whatever else the caller keeps of the neighbour.
    neighbour: vec4i,
}

// Nearest first. Of two that are equally far, the one with the lower id is the nearer.
var<private> found: array<Found, MAX_NEAREST>;
var<private> found_count: u32;
// A neighbour that is further than this squared distance cannot be kept, and need not be offered.
var<private> furthest_found: i32;

fn forget_found() {
    found_count = 0u;
    furthest_found = 0x7fffffff;
}

// Keeps a neighbour if it is among the `wanted` nearest so far. Each place keeps the nearer of two, and hands on the other.
fn offer(wanted: u32, distance2: i32, id: u32, neighbour: vec4i) {
    var carried = Found(distance2, id, neighbour);
    for (var place = 0u; place < found_count; place++) {
        let held = found[place];
        if (carried.distance2 < held.distance2) | ((carried.distance2 == held.distance2) & (carried.id < held.id)) {
            found[place] = carried;
            carried = held;
        }
    }
    if found_count < wanted {
        found[found_count] = carried;
        found_count++;
    }
    if found_count == wanted {
        furthest_found = found[wanted - 1u].distance2;
    }
}
