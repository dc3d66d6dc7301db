// Stands in for the parameters of a rule that has none.

struct user_Params {
    none: f32,
}

fn given_params() -> user_Params {
    return user_Params(0.0);
}
