// Stands in for `color` in a rule that leaves it out.

fn user_color(me: user_Agent) -> vec4f {
    return vec4f(1.0);
}
