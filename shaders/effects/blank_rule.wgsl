// What stands in for each part that a rule leaves out, a line each.

struct user_Params { none: f32 }
fn given_params() -> user_Params { return user_Params(0.0); }
fn user_neighbour(me: user_Agent, other: user_Agent) -> vec4f { return vec4f(0.0); }
fn user_steer(me: user_Agent, sum: vec4f) -> vec2f { return sum.xy; }
fn user_color(me: user_Agent) -> vec4f { return vec4f(1.0); }
