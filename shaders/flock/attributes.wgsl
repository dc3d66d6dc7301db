// What each agent of a directed flock has besides its body. Twin of src/systems/flock/attributes.rs.

struct Attributes {
    stride: array<i32, 2>,
    age: u32,
    left: u32,
    panic: i32,
    color: u32,
    state: array<u32, 4>,
}

struct SteerAccumulator {
    pull: vec2i,
    drag: i32,
    speed_bonus: i32,
}

struct Home {
    position: vec2i,
    color: u32,
}

struct AgentRecord {
    body: array<u32, 5>,
    attributes: Attributes,
}
