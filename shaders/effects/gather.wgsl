// Gathering: the pull of each agent's home, and its way there in a morph. Twin of
// src/systems/flock/effects/gather.rs.

// import flock/morph
// import flock/space
// import flock/variation
// import land/affine

// Each id's home and then, in a flock that morphs, each id's former home.
@group(1) @binding(4) var<storage, read> homes: array<Home>;

// What gathering does to one agent in one tick.
struct Pull {
    // How far it is moved, in units of position.
    offset: vec2i,
    // Whether it is then exactly home, and at rest.
    rests: bool,
}

fn bounded(offset: vec2i) -> vec2i {
    return max(min(offset, vec2i(MAX_COMPONENT)), vec2i(-MAX_COMPONENT));
}

fn share_of(offset: vec2i, share_q15: i32) -> vec2i {
    return vec2i(mul_q15(offset.x, share_q15), mul_q15(offset.y, share_q15));
}

// Returns where a `home` is, once its mask's `pose` has moved it.
fn place_of(home: Home, pose: Affine) -> vec2i {
    if is_set(pose) {
        return inside(params.space, apply_affine(pose, home.position));
    }
    return home.position;
}

fn held(way: vec2i, homing: i32) -> Pull {
    return Pull(share_of(way, homing), homing == ONE);
}

// Returns the pull on an agent of this `age` that has just moved by `moved`.
fn pull_on(body: Body, age: u32, moved: vec2i) -> Pull {
    let gathering = &params.gathering;
    let home = homes[body.id];
    let place = place_of(home, gathering.pose);
    var to_home = offset_in(params.space, body.position, place);
    let is_newborn = age < gathering.newborn_below;
    if gathering.morph.is_on == 0u && !is_newborn {
        return held(to_home, gathering.homing);
    }
    var before = progress_at(gathering.morph, gathering.morph.before, home.delay);
    var now = progress_at(gathering.morph, gathering.morph.now, home.delay);
    var former_homing = gathering.former_homing;
    if is_newborn {
        before = min(before, i32((age << 15u) / gathering.newborn_ticks));
        now = min(now, i32(((age + 1u) << 15u) / gathering.newborn_ticks));
        former_homing = 0;
    }
    let former_place = place_of(homes[gathering.first_former + body.id], gathering.former_pose);
    if now == 0 {
        return held(offset_in(params.space, body.position, former_place), former_homing);
    }
    if before == ONE || gathering.homing == 0 {
        return held(to_home, gathering.homing);
    }
    if now == ONE {
        return Pull(to_home, gathering.homing == ONE);
    }
    if former_homing != 0 {
        // On a torus the shortest way may be over an edge, which would tear the form. This one stays on the screen.
        let expected = share_of(place - former_place, ONE - eased(before));
        to_home = expected + offset_in(params.space, inside(params.space, body.position + expected), place);
    }
    // What a smoothstep has left at `p` is (1 - p)^2 (1 + 2p). This is the ratio of that, now to before.
    let ratio = (u32(ONE - now) << 15u) / u32(ONE - before);
    let keep = ((ratio * ratio) >> 15u) * u32(ONE + 2 * now) / u32(ONE + 2 * before);
    let kept = share_of(to_home, min(i32(keep), ONE));
    // Each agent bends from half of the arc to one and a half times it.
    let own_arc = (gathering.arc >> 1u) + mul_q15(gathering.arc, varied_share(gathering.variation, body.id, VARY_ARC));
    let bend = min(max(mul_q15(own_arc, eased(now) - eased(before)), -MAX_BEND), MAX_BEND);
    let aside = share_of(kept, bend);
    // The agent's own motion dies away as it arrives.
    let undone = share_of(bounded(moved), eased(now));
    return Pull(bounded(to_home - kept) - bounded(vec2i(-aside.y, aside.x)) - undone, false);
}
