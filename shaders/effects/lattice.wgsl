// The built-in noise for a user's rule, at a cell to each unit of x and y, and wholly new with each unit of z.

// import shared/noise

// The noise repeats after so many cells.
const RULE_CELLS = 16384;

// Returns the noise at the moment `z`.
fn lattice_at(z: f32) -> Noise {
    let moment = clamp(finite(vec4f(z)).x, -1e9, 1e9);
    let whole = u32(i32(floor(moment)));
    let earlier = Key(random(params.fixed_key, whole), params.fixed_key.x);
    let later = Key(random(params.fixed_key, whole + 1u), params.fixed_key.x);
    let part = moment - floor(moment);
    return Noise(vec2i(RULE_CELLS), vec2i(ONE), earlier, later, i32(part * part * (3.0 - 2.0 * part) * f32(ONE)));
}

// Returns the Q15 lattice coordinates of a point, inside one period.
fn lattice_place(point: vec2f) -> vec2i {
    let at = clamp(finite(point.xyxy).xy, vec2f(-1e9), vec2f(1e9));
    let cell = vec2i(floor(at)) & vec2i(RULE_CELLS - 1);
    return cell * ONE + min(vec2i((at - floor(at)) * f32(ONE)), vec2i(ONE - 1));
}
