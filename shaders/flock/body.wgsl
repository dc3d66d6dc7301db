// One agent's state. Twin of src/systems/flock/body.rs.

// On a GPU the coarse velocity is stored apart, since neighbours read it.
fn body_of(words: vec4u, coarse: u32) -> Body {
    return Body(vec2i(words.xy), coarse, words.z, words.w);
}

fn words_of(body: Body) -> vec4u {
    return vec4u(vec2u(body.position), body.fine, body.id);
}

fn pack_body(id: u32, position: vec2i, velocity: vec2i, heading: vec2i, wander: u32) -> Body {
    let coarse = round_shift2(velocity, 7u);
    let stopped = (velocity.x | velocity.y) == 0;
    let fine = vec2u(select(velocity - (coarse << vec2u(7u)), round_shift2(heading * 127, 15u), stopped))
        & vec2u(0xffu);
    return Body(position, (u32(coarse.x) & 0xffffu) | (u32(coarse.y) << 16u),
        fine.x | (fine.y << 8u) | (wander << 16u), id);
}

fn halves(word: u32) -> vec2i {
    return vec2i(i32(word << 16u), i32(word)) >> vec2u(16u);
}

fn fine_part(body: Body) -> vec2i {
    return vec2i(i32(body.fine << 24u), i32(body.fine << 16u)) >> vec2u(24u);
}

fn facing_of(body: Body) -> vec2i {
    return (halves(body.coarse) << vec2u(7u)) + fine_part(body);
}

fn velocity_of(body: Body) -> vec2i {
    let fine = abs(fine_part(body));
    return select(facing_of(body), vec2i(0), max(fine.x, fine.y) > 64);
}

fn step_of(velocity: vec2i, shift: vec2u) -> vec2i {
    return round_shift2(velocity << shift.xx, shift.y);
}

// `reflect` in Rust; WGSL has the name already.
fn reflect_into(value: vec2i, size: vec2i) -> vec2i {
    return select(select(value, size - 1 - (value - size), value >= size), -1 - value, value < vec2i(0));
}

// The body in an `AgentRecord`, whose words are in the order of Rust's `Body`.
fn body_in(record: AgentRecord, id: u32) -> Body {
    return Body(vec2i(vec2u(record.body[0], record.body[1])), record.body[2], record.body[3], id);
}
