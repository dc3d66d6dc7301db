// What each agent of a directed flock has besides its body. Twin of src/systems/flock/traits.rs.

struct Traits {
    stride: array<i32, 2>,
    age: u32,
    left: u32,
    panic: i32,
    color: u32,
    state: array<u32, 4>,
}

struct Nudge {
    pull: vec2i,
    drag: i32,
    haste: i32,
}

struct Home {
    position: vec2i,
    color: u32,
}

struct Member {
    body: array<u32, 5>,
    traits: Traits,
}
