// `curl_noise`, for a rule that calls it: the unit vector along the contours of the built-in noise.

// import effects/lattice

fn user_curl_noise(point: vec3f) -> vec2f {
    return vec2f(unit(curl(lattice_at(point.z), lattice_place(point.xy)))) / f32(ONE);
}
