// `curl_noise`, for a 3D rule that calls it: the unit vector along the built-in flow, with a cell to each unit of x, y
// and z, and wholly new with each unit of w.

// import effects/lattice
// import shared/noise3

// The noise repeats after so many cells.
const RULE_CELLS_3D = 1024;

fn user_curl_noise(point: vec4f) -> vec3f {
    let moment = lattice_at(point.w);
    let lattice = Noise3(vec3i(RULE_CELLS_3D), moment.blend_q15, vec3i(ONE), moment.earlier, moment.later);
    let place = vec3i(lattice_place(point.xy), lattice_place(point.zz).x) & vec3i(RULE_CELLS_3D * ONE - 1);
    return vec3f(unit3(curl3(lattice, place))) / f32(ONE);
}
