// Stands in for `steer` in a 3D rule that leaves it out.

fn user_steer(me: user_Agent, sum: vec4f) -> vec3f {
    return sum.xyz;
}
