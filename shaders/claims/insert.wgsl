// The bidders for each thing find a leader, and add up what they want. Which of them leads does not show.

// import claims/bid
// import claims/table

// Far more than a half-empty table needs, and under lavapipe's limit on loops.
const PROBES = 60000u;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let bidder = item_of(thread);
    if bidder == 0u {
        for (var word = 0u; word < 4u; word++) {
            atomicStore(&queue[word], u32(word < 3u));
        }
    }
    if bidder >= launch.end || claims[bidder].want == 0u {
        return;
    }
    let claim = &claims[bidder];
    var slot = random(Key(0u, 0u), claim.thing) >> (32u - params.slot_bits);
    var leader = bidder;
    for (var probe = 0u; probe < PROBES; probe++) {
        var sitter = atomicLoad(&slots[slot]);
        if sitter == 0u {
            let attempt = atomicCompareExchangeWeak(&slots[slot], 0u, bidder + 1u);
            if attempt.exchanged {
                break;
            }
            sitter = attempt.old_value;
        }
        if sitter != 0u && claims[sitter - 1u].thing == claim.thing {
            leader = sitter - 1u;
            break;
        }
        // A weak exchange may fail on an empty slot, which is then tried again.
        slot = (slot + u32(sitter != 0u)) & ((1u << params.slot_bits) - 1u);
    }
    claim.leader = leader;
    claim.slot = slot;
    atomicAdd(&claims[leader].demand, claim.want);
    atomicMax(&claims[leader].lowest, ~claim.key);
}
