// Stands in for `steer` in a rule that leaves it out.

fn user_steer(me: user_Agent, sum: vec4f) -> vec2f {
    return sum.xy;
}
