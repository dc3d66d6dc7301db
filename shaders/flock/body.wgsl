// One agent's position, velocity and id, packed as fixed point. Twin of src/systems/flock/body.rs.
//
// A GPU stores a `Body` in two arrays, since neighbours read only its coarse velocity:
// - `bodies` has (x, y, fine word, id). So `.w >= DEAD` tests for a free slot.
// - `motions` has (coarse velocity, the agent's rank in its bucket for the counting sort).

// Joins an element of `bodies` and the x of its element of `motions`.
fn body_of(words: vec4u, coarse: u32) -> Body {
    return Body(vec2i(words.xy), coarse, words.z, words.w);
}

// Returns the element of `bodies` for `body`.
fn words_of(body: Body) -> vec4u {
    return vec4u(vec2u(body.position), body.fine, body.id);
}

// Twin of `Body::pack`. `heading` is a Q15 unit vector, and is stored only if `velocity` is zero.
fn pack_body(id: u32, position: vec2i, velocity: vec2i, heading: vec2i, wander: u32) -> Body {
    let coarse = round_shift2(velocity, FINE_BITS);
    let stopped = (velocity.x | velocity.y) == 0;
    let remainder = velocity - (coarse << vec2u(FINE_BITS));
    let stored_heading = round_shift2(heading * STORED_HEADING_LENGTH, 15u);
    let fine = vec2u(select(remainder, stored_heading, stopped)) & vec2u(0xffu);
    let coarse_word = (u32(coarse.x) & 0xffffu) | (u32(coarse.y) << 16u);
    let fine_word = fine.x | (fine.y << 8u) | (wander << 16u);
    return Body(position, coarse_word, fine_word, id);
}

// Unpacks two 16-bit signed values from a word: x from the low half, and y from the high.
fn halves(word: u32) -> vec2i {
    return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u);
}

fn fine_part(body: Body) -> vec2i {
    return vec2i(i32(body.fine << 24u), i32(body.fine << 16u)) >> vec2u(24u);
}

// Returns a vector along the heading, of any length: the velocity, or a stopped agent's stored heading.
fn facing_of(body: Body) -> vec2i {
    return (halves(body.coarse) << vec2u(FINE_BITS)) + fine_part(body);
}

fn velocity_of(body: Body) -> vec2i {
    let fine = abs(fine_part(body));
    return select(facing_of(body), vec2i(0), max(fine.x, fine.y) > MAX_FINE_PART);
}

// Returns the counter of an agent's random numbers for one tick. Twin of `Body::counter`.
fn counter_of(body: Body, loops: u32) -> u32 {
    return select((u32(body.position.x) * GOLDEN) ^ u32(body.position.y) ^ body.fine, body.id, loops == 0u);
}

// Returns how far `velocity` moves an agent in one tick, in units of position. Its twin is in steer.rs.
fn step_of(velocity: vec2i, shift: vec2u) -> vec2i {
    return round_shift2(velocity << shift.xx, shift.y);
}

// Mirrors `value` into `0..size`. Twin of `reflect` in steer.rs, a name that WGSL has taken.
fn reflect_into(value: vec2i, size: vec2i) -> vec2i {
    return select(select(value, size - 1 - (value - size), value >= size), -1 - value, value < vec2i(0));
}

// Returns the body in `record`, with `id` in place of its own. The words are in the order of `Body`'s fields.
fn body_in(record: AgentRecord, id: u32) -> Body {
    return Body(vec2i(vec2u(record.body[0], record.body[1])), record.body[2], record.body[3], id);
}
