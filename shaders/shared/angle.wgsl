// Angles, in 65,536ths of a turn. Twin of src/math/angle.rs.

fn sine(angle: u32) -> i32 {
    let half_turn = i32(angle & 0x7fffu);
    let x = 2 * min(half_turn, ONE - half_turn);
    let square = (x * x) >> 15u;
    let odd_terms = 51456 - ((square * (21041 - ((square * 2355) >> 15u))) >> 15u);
    let value = min((x * odd_terms + ONE / 2) >> 15u, ONE);
    return select(-value, value, (angle & 0x8000u) == 0u);
}

fn direction(angle: u32) -> vec2i {
    return vec2i(sine(angle + 0x4000u), sine(angle));
}

fn rotate(d: vec2i, by: vec2i) -> vec2i {
    return round_shift2(vec2i(d.x * by.x - d.y * by.y, d.x * by.y + d.y * by.x), 15u);
}

fn angle_of(along: vec2i) -> u32 {
    let off = abs(along.y) - abs(along.x);
    let first = 8192 + round_shift(off * (7306 + ((((off * off) >> 15u) * 886) >> 15u)), 15u);
    let upper = select(first, 32768 - first, along.x < 0);
    return u32(select(upper, -upper, along.y < 0)) & 0xffffu;
}
