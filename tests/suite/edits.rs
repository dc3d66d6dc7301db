//! Finding, adding and removing some agents of a flock, against brute force over all of them.

use throng::glam::DVec2;
use throng::{Agent, Edges, Flock, Force, Scene, Spawn, World};

use crate::support::*;

fn nearest_of(agents: &[Agent], point: DVec2, torus: Option<DVec2>) -> Option<Agent> {
    let distance2 = |agent: &Agent| {
        let offset = agent.position - point;
        torus.map_or(offset, |size| shortest(offset, size)).length_squared()
    };
    agents.iter().copied().min_by(|a, b| distance2(a).total_cmp(&distance2(b)))
}

fn inside(agents: &[Agent], corner: DVec2, size: DVec2) -> Vec<Agent> {
    let holds = |agent: &&Agent| agent.position.cmpge(corner).all() && agent.position.cmplt(corner + size).all();
    agents.iter().filter(holds).copied().collect()
}

/// Edits flock `a`, whose capacity is above its count, and checks each answer.
pub fn edit_and_check(world: &mut World, wraps: bool) {
    let torus = wraps.then_some(world.size());
    world.step(2).unwrap();
    let mut agents = world.agents("a").unwrap();
    let on_one = agents[agents.len() / 2].position;
    for point in [
        on_one,
        DVec2::ZERO,
        DVec2::new(150.0, 100.0),
        DVec2::new(-700.0, 90.0),
        DVec2::splat(3e7),
        DVec2::splat(1e200),
    ] {
        assert_eq!(world.nearest("a", point).unwrap(), nearest_of(&agents, point, torus), "{point}");
    }
    // An edge that an agent lies on is inside at the corner, and outside across from it.
    for (corner, size) in [
        (on_one, DVec2::splat(9.0)),
        (on_one - 8.0, DVec2::splat(8.0)),
        (DVec2::splat(-1e30), DVec2::splat(2e30)),
        (on_one, DVec2::NAN),
    ] {
        assert!(world.agents_in("a", corner, size).unwrap() == inside(&agents, corner, size), "{corner} {size}");
    }

    let mut removed = world.remove_in("a", on_one, [30, 20]).unwrap();
    assert!(!removed.is_empty() && removed == inside(&agents, on_one, DVec2::new(30.0, 20.0)));
    agents.retain(|agent| removed.binary_search_by_key(&agent.id, |gone| gone.id).is_err());
    let last = world.remove_nearest("a", on_one).unwrap();
    assert_eq!(last, nearest_of(&agents, on_one, torus));
    agents.retain(|agent| Some(*agent) != last);
    removed.extend(last);
    assert!(world.agents("a").unwrap() == agents);
    assert_eq!((world.count("a").unwrap() as usize, world.agent("a", removed[0].id).unwrap()), (agents.len(), None));

    let is_free = |id: &u32| agents.binary_search_by_key(id, |agent| agent.id).is_err();
    let lowest: Vec<u32> = (0..).filter(is_free).take(removed.len() + 2).collect();
    assert_eq!(world.spawn("a", Spawn::Disc([9.0, 9.0, 4.0]), lowest.len() as u32).unwrap(), lowest);
    let (free, living) = (lowest[lowest.len() - 1] + 1, lowest[0]);
    let placed =
        [Agent::new(free, [21, 11], [0, 0]), Agent::new(living, [33, 44], [0, 0]), Agent::new(free, [55, 66], [0, 0])];
    world.set_agents("a", &placed).unwrap();
    for wanted in &placed[1..] {
        let found = world.agent("a", wanted.id).unwrap().unwrap();
        assert!(found.position == wanted.position && found.velocity == wanted.velocity, "{found:?}");
    }
    assert_eq!(world.count("a").unwrap() as usize, agents.len() + lowest.len() + 1);
    world.step(2).unwrap();
    let room = world.get("flock.a.capacity").unwrap().as_f64().unwrap() as usize - world.agents("a").unwrap().len();
    assert_eq!(world.spawn("a", Spawn::Everywhere, u32::MAX).unwrap().len(), room);
}

#[test]
fn edits_equal_brute_force_and_are_the_same_on_every_device() {
    let flock = three_rules(6000).capacity(6100);
    // On a ring, thousands are as near to its middle as each other, to within rounding.
    let ring = Flock::new(40_000).capacity(40_100).max_speed(0.0).spawn(Spawn::Ring([150.0, 100.0, 50.0, 50.0]));
    let world = Scene::new([300, 200]);
    let cases = [
        ("a torus", world.clone().flock("a", flock.clone()), true),
        (
            "walls",
            world.clone().edges(Edges::Bounce).flock("a", flock.clone().bounds([20.0, 10.0, 250.0, 180.0])),
            false,
        ),
        ("mortals", world.clone().flock("a", flock.clone().lifetime(9.0).fade(0.1)), true),
        ("a force", world.clone().flock("a", flock).force("f", Force::at([99, 99]).swirl(1.0)), true),
        ("a ring", world.flock("a", ring), true),
    ];
    let gpus = gpus();
    for (label, scene, wraps) in cases {
        assert_same(&gpus, label, &scene, |world| {
            edit_and_check(world, wraps);
            frame_after(world, [150, 100], 1)
        });
    }
}

#[test]
fn an_edit_of_a_million_agents_on_a_gpu_moves_under_64_kb() {
    type Edit = fn(&mut World) -> throng::Result<usize>;
    let edits: [Edit; 5] = [
        |world| Ok(world.count("a")? as usize),
        |world| Ok(world.nearest("a", [900, 500])?.iter().count()),
        |world| Ok(world.remove_nearest("a", [900, 500])?.iter().count()),
        |world| Ok(world.remove_in("a", [5, 5], [9, 9])?.len()),
        |world| Ok(world.spawn("a", Spawn::Everywhere, 20)?.len()),
    ];
    let gpus = gpus();
    // Half of them are on one spot, so that they tie.
    let flock = Flock::new(500_000).capacity(1_000_100).lifetime(9.0);
    let mut world = World::on(&Scene::new([1920, 1080]).flock("a", flock), gpus[0].clone()).unwrap();
    world.spawn("a", Spawn::Disc([900.0, 500.0, 0.0]), 500_000).unwrap();
    for (index, edit) in edits.into_iter().enumerate() {
        let before = world.bytes_transferred();
        assert!(edit(&mut world).unwrap() > 0);
        world.wait().unwrap();
        let moved = world.bytes_transferred() - before;
        assert!((1..64_000).contains(&moved), "edit {index} moved {moved} bytes");
    }
}
