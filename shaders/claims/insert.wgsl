// Inserts each bid into the hash table. The first bidder to insert a thing is its leader, and sums the demand for it.
// The grants do not depend on which bidder that is.

// import claims/bid
// import claims/table

// The most slots that a bidder probes: far more than a half-empty table needs, and under lavapipe's limit on loops.
const MAX_PROBES = 60000u;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder == 0u {
        // One workgroup, and no contested bidders.
        for (var word = 0u; word < 4u; word++) {
            atomicStore(&indirect[word], u32(word < CONTESTED_COUNT));
        }
    }
    if bidder >= launch.end || claims[bidder].want == 0u {
        return;
    }
    let claim = &claims[bidder];
    var slot = random(Key(0u, 0u), claim.thing) >> (32u - params.slot_bits);
    var leader = bidder;
    for (var probe = 0u; probe < MAX_PROBES; probe++) {
        var occupant = atomicLoad(&slots[slot]);
        if occupant == 0u {
            let attempt = atomicCompareExchangeWeak(&slots[slot], 0u, bidder + 1u);
            if attempt.exchanged {
                break;
            }
            occupant = attempt.old_value;
        }
        if occupant != 0u && claims[occupant - 1u].thing == claim.thing {
            leader = occupant - 1u;
            break;
        }
        // A weak exchange may fail on an empty slot, which is then tried again.
        slot = (slot + u32(occupant != 0u)) & ((1u << params.slot_bits) - 1u);
    }
    claim.leader = leader;
    claim.slot = slot;
    atomicAdd(&claims[leader].demand, claim.want);
    atomicMax(&claims[leader].lowest_key_complement, ~claim.key);
}
