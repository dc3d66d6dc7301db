//! Relations, panic, pools, forces and scent.

use std::collections::BTreeSet;

use proptest::prelude::*;
use throng::glam::DVec2;
use throng::{Agent, ColorBy, Command, Edges, Emitter, Flock, Force, Look, Relation, Scene, Scent, Spawn, World};

use crate::support::*;

/// At rest until something steers it, which it then does at once and without a cap.
fn still(count: u32) -> Flock {
    Flock::new(count).max_speed(100.0).spawn_speed(0.0).max_force(1e6)
}

fn placed(world: &mut World, flock: &str, agents: &[([f64; 2], [f64; 2])]) {
    let agents: Vec<_> = agents.iter().zip(0..).map(|(&(at, velocity), id)| Agent::new(id, at, velocity)).collect();
    world.set_agents(flock, &agents).unwrap();
}

fn ids(world: &mut World, flock: &str) -> Vec<u32> {
    world.agents(flock).unwrap().iter().map(|agent| agent.id).collect()
}

#[test]
fn one_tick_of_relations_and_forces_matches_their_formulas() {
    let (size, radius) = (DVec2::new(400.0, 300.0), 30.0);
    let relation = Relation::new("a", "b").radius(radius).chase(1.0).avoid(2.5).fear(0.5).align(1.5);
    let moving = |count| Flock::new(count).max_speed(100.0).spawn_speed(60.0).max_force(1e6).panic_speed(1.0);
    let forces: Vec<_> = (0..20)
        .map(f64::from)
        .map(|n| (DVec2::new(20.0 * n, 14.0 * n), 20.0 + 5.0 * n, n % 3.0 - 1.0, n % 2.0))
        .collect();
    let mut scene = Scene::new(size).flock("a", moving(2000)).flock("b", moving(300)).relation("r", relation);
    for (index, &(at, range, attract, swirl)) in forces.iter().enumerate() {
        scene = scene.force(&format!("f{index}"), Force::at(at).range(range).attract(attract).swirl(swirl).flocks("a"));
    }
    let mut world = on_cpu(&scene);
    let (before, others) = (world.agents("a").unwrap(), world.agents("b").unwrap());
    world.step(1).unwrap();
    let matches = before.iter().zip(world.agents("a").unwrap()).filter(|(me, after)| {
        let aim = |way: DVec2| way.try_normalize().map_or(DVec2::ZERO, |way| way * 100.0 - me.velocity);
        let (mut toward, mut heading, mut closest) = (DVec2::ZERO, DVec2::ZERO, 0.0f64);
        for other in &others {
            let offset = shortest(other.position - me.position, size);
            let room = 1.0 - offset.length_squared() / (radius * radius);
            if room > 0.0 {
                (toward, heading, closest) =
                    (toward + offset.normalize() * room.powi(4), heading + other.velocity, closest.max(room));
            }
        }
        let mut force = aim(toward) + (0.5 + 2.5 * closest) * aim(-toward) + 1.5 * aim(heading);
        for &(at, range, attract, swirl) in &forces {
            let offset = shortest(at - me.position, size);
            force += (1.0 - offset.length() / range).max(0.0)
                * (attract.abs() * aim(offset * attract) + swirl * aim(-offset.perp()));
        }
        after.velocity.distance(me.velocity + force / 60.0) < 0.1
    });
    assert!(matches.count() >= 1960);
    assert!(
        others.iter().zip(world.agents("b").unwrap()).all(|(a, b)| a.velocity.distance(b.velocity) < 1e-3),
        "b is not acted on"
    );
}

#[test]
fn panic_travels_a_neighbour_a_tick_weakens_and_wears_off() {
    let prey = still(12).perception_radius(15.0).contagion(0.8).calm(0.1).panic(0.0).color_by(ColorBy::Panic);
    let scene = Scene::new([200, 20]).edges(Edges::Bounce).look(Look::new().background("black").dither(false));
    let scene = scene
        .flock("prey", prey.palette(["black", "white"]).size(6.0).blend(throng::Blend::Over))
        .flock("hawk", still(1).size(0.0));
    let mut world = on_cpu(&scene.relation("dread", Relation::new("prey", "hawk").radius(8.0).fear(1e-3)));
    placed(&mut world, "prey", &Vec::from_iter((1..=12).map(|n| ([10.0 * f64::from(n), 10.0], [0.0; 2]))));
    placed(&mut world, "hawk", &[([5.0, 10.0], [0.0; 2])]);
    let shades = |world: &mut World, ticks| {
        let frame = frame_after(world, [200, 20], ticks);
        Vec::from_iter((1..=12).map(|n| frame.pixel(10 * n, 10).unwrap()[0]))
    };
    for reached in 1..=6 {
        let shades = shades(&mut world, 1);
        assert_eq!(shades.iter().filter(|&&shade| shade > 0).count(), reached, "{shades:?}");
        assert!(shades[0] == 255 && shades[..reached].is_sorted_by(|a, b| a > b), "{shades:?}");
    }
    world.remove_nearest("hawk", [0, 0]).unwrap();
    assert_eq!(shades(&mut world, 120), [0; 12]);
}

#[test]
fn the_panicked_run_faster_and_away() {
    let prey = Flock::new(3000).max_speed(50.0).perception_radius(12.0).panic_speed(2.0).panic(8.0).max_force(2000.0);
    let hawk = still(1).spawn(Spawn::Disc([150.0, 150.0, 0.0]));
    let scene = Scene::new([300, 300]).flock("a", prey).flock("hawk", hawk);
    let agents = agents_after(&scene.relation("dread", Relation::new("a", "hawk").radius(20.0).fear(8.0)), 20);
    let outward = |agent: &Agent| agent.velocity.dot((agent.position - 150.0).normalize());
    // These never saw the hawk.
    assert!(
        mean(
            agents
                .iter()
                .filter(|agent| (55.0..70.0).contains(&agent.position.distance(DVec2::splat(150.0))))
                .map(outward)
        ) > 25.0
    );
    let fastest = agents.iter().map(|agent| agent.velocity.length()).fold(0.0, f64::max);
    assert!((75.0..100.1).contains(&fastest), "{fastest}");
}

#[test]
fn exactly_those_in_reach_are_eaten() {
    let (size, scene) = (
        DVec2::new(200.0, 100.0),
        Scene::new([200, 100]).flock("prey", three_rules(4000)).flock("hawks", Flock::new(9)),
    );
    let mut world = on_cpu(&scene.relation("hunt", Relation::new("hawks", "prey").chase(2.0).eat(6.0)));
    for _ in 0..20 {
        let (hawks, before) = (world.agents("hawks").unwrap(), world.agents("prey").unwrap());
        world.step(1).unwrap();
        let after = BTreeSet::from_iter(ids(&mut world, "prey"));
        for prey in before {
            let nearest = hawks
                .iter()
                .map(|hawk| shortest(hawk.position - prey.position, size).length())
                .fold(f64::MAX, f64::min);
            assert!((nearest - 6.0).abs() < 0.01 || after.contains(&prey.id) == (nearest > 6.0), "{nearest}");
        }
    }
    assert!(
        world.count("prey").unwrap() < 3800
            && world.stats().unwrap().agents == u64::from(world.count("prey").unwrap()) + 9
    );
}

#[test]
fn emitters_keep_their_rate_and_agents_their_lifetime() {
    let flock = Flock::new(0).capacity(500).lifetime(1.0).max_speed(100.0);
    let jet = Emitter::new("a", 90.0).position([50, 200]).direction(-90.0).spread(20.0).speed(80.0);
    let mut world = on_cpu(&Scene::new([400, 400]).flock("a", flock).emitter("jet", jet));
    for tick in 1..=150u32 {
        world.step(1).unwrap();
        assert!(world.count("a").unwrap().abs_diff(tick.min(60) * 3 / 2) <= 1, "tick {tick}");
    }
    for agent in world.agents("a").unwrap() {
        let way = agent.position - DVec2::new(50.0, 200.0);
        assert!(
            way.length() <= 81.5 && way.angle_to(DVec2::NEG_Y).abs().to_degrees() <= 10.01 && agent.id < 92,
            "{agent:?}"
        );
    }
    world.set("emitter.jet.rate", 1e9).unwrap();
    world.step(2).unwrap();
    assert_eq!(ids(&mut world, "a"), Vec::from_iter(0..500));
    world.set("emitter.jet.rate", 0).unwrap();
    world.step(60).unwrap();
    assert_eq!(world.count("a").unwrap(), 0);
}

#[test]
fn removing_and_spawning_leave_the_others_as_they_were() {
    let mut world = on_cpu(&Scene::new([100, 100]).flock("a", three_rules(200).capacity(205)));
    world.step(5).unwrap();
    let (before, inside) = (world.agents("a").unwrap(), world.agents_in("a", [20, 20], [30, 40]).unwrap());
    assert!(inside.len() > 5 && world.remove_in("a", [20, 20], [30, 40]).unwrap() == inside);
    let nearest = world.remove_nearest("a", [99, 99]).unwrap().unwrap();
    let distance = |agent: &Agent| shortest(agent.position - 99.0, DVec2::splat(100.0)).length();
    assert!(before.iter().all(|other| distance(other) >= distance(&nearest)));
    let kept = Vec::from_iter(before.iter().filter(|agent| !inside.contains(agent) && **agent != nearest).copied());
    assert!(world.agents("a").unwrap() == kept && world.agent("a", nearest.id).unwrap().is_none());

    let free = Vec::from_iter((0..205).filter(|&id| kept.iter().all(|agent| agent.id != id)));
    assert_eq!(world.spawn("a", Spawn::Disc([70.0, 70.0, 2.0]), 3).unwrap(), free[..3]);
    assert!(world.agent("a", free[0]).unwrap().unwrap().position.distance(DVec2::splat(70.0)) <= 2.0);
    assert_eq!(world.spawn("a", Spawn::Everywhere, 1000).unwrap(), free[3..]);
    assert!(
        kept.iter().all(|agent| world.agent("a", agent.id).unwrap() == Some(*agent))
            && world.count("a").unwrap() == 205
    );
    assert_says(&refusal(world.spawn("a", Spawn::Disc([f64::NAN, 0.0, 1.0]), 1)), &["area"]);
    assert_says(&refusal(world.set("flock.a.lifetime", 2)), &["lifetime", "set it in the scene"]);
}

#[test]
fn the_removed_are_neither_seen_nor_drawn() {
    let scene = Scene::new([100, 100]).flock("a", three_rules(300).perception_radius(9.0).max_speed(60.0).size(2.0));
    let mut world = on_cpu(&scene);
    world.remove_in("a", [0, 0], [100, 100]).unwrap();
    placed(&mut world, "a", &[([50.0, 50.0], [30.0, 0.0])]);
    let frame = frame_after(&mut world, [100, 100], 10);
    assert_eq!(world.agents("a").unwrap()[0].velocity.round(), DVec2::new(30.0, 0.0));
    assert!(
        frame.pixel(55, 50).unwrap()[0] > 100 && frame.rgba().chunks(4).filter(|pixel| pixel[0] > 100).count() < 12
    );
}

#[test]
fn scent_is_conserved_spreads_evenly_and_evaporates_at_its_rate() {
    let scene = Scene::new([64, 64]).flock("a", still(1).spawn(Spawn::Disc([0.5, 32.5, 0.0])).deposit(600.0));
    let mut world = on_cpu(&scene.scent("s", Scent::new().cells([64, 64]).diffusion(30.0).evaporation(0.0)));
    world.step(1).unwrap();
    world.set("flock.a.deposit", 0).unwrap();
    world.step(39).unwrap();
    let (grid, total) =
        (world.scent("s").unwrap(), |world: &mut World| world.scent("s").unwrap().cells().iter().sum::<f64>());
    assert!((total(&mut world) - 10.0).abs() < 0.05, "{}", total(&mut world));
    // Each tick adds half of the blur's own variance, which is a half on each axis.
    let variance: f64 = grid
        .cells()
        .iter()
        .enumerate()
        .map(|(index, amount)| amount / 10.0 * (index as f64 / 64.0 - 32.0).floor().powi(2))
        .sum();
    assert!((variance - 10.0).abs() < 0.2, "{variance}");
    assert!(
        (1..20)
            .all(|step| grid.get(step, 32) == grid.get(64 - step, 32) && grid.get(step, 32) == grid.get(0, 32 + step))
    );
    world.set("scent.s.evaporation", 2).unwrap();
    world.step(30).unwrap();
    assert!((total(&mut world) / 10.0 - (-1.0f64).exp()).abs() < 0.03, "{}", total(&mut world));
    world.step(600).unwrap();
    assert_eq!(total(&mut world), 0.0);
}

#[test]
fn sniffing_draws_agents_into_veins_and_onto_or_off_another_flocks() {
    let flock = |count, sniff| {
        Flock::new(count).min_speed(60.0).max_speed(60.0).max_force(1e4).sniff(sniff).sniff_distance(8.0)
    };
    let scene = |sniff| {
        Scene::new([160, 160]).flock("a", flock(8000, sniff).deposit(1.0)).scent("s", Scent::new().cells([160, 160]))
    };
    let [drawn, coasting] = [30.0, 0.0].map(|sniff| {
        let mut cells = [0.0; 40 * 40];
        for agent in agents_after(&scene(sniff), 120) {
            cells[agent.position.y as usize / 4 * 40 + agent.position.x as usize / 4] += 1.0;
        }
        mean(cells.map(|count: f64| (count - 5.0).powi(2))) / 5.0
    });
    assert!(drawn > 5.0 && (0.85..1.15).contains(&coasting), "{drawn} {coasting}");

    let mut world = on_cpu(&scene(30.0).flock("toward", flock(500, 30.0)).flock("away", flock(500, -30.0)));
    world.step(120).unwrap();
    let (grid, even) = (world.scent("s").unwrap(), mean(world.scent("s").unwrap().cells().to_vec()));
    let smell = |agent: &Agent| grid.get(agent.position.x as u32, agent.position.y as u32).unwrap() / even;
    let [toward, away] = ["toward", "away"].map(|name| mean(world.agents(name).unwrap().iter().map(smell)));
    assert!(toward > 3.0 && away < 0.3, "{toward} {away}");
}

#[test]
fn every_kind_of_direction_is_the_same_on_every_device() {
    let gpus = gpus();
    for edges in [Edges::Wrap, Edges::Bounce] {
        let mut scene = directed_scene().edges(edges);
        for by in ["age", "panic", "home", "mask"].into_iter().skip(2 * edges as usize).take(2) {
            scene.set("flock.prey.color_by", by).unwrap();
            assert_same(&gpus, by, &scene, |world| frame_after(world, [150, 100], 24));
        }
    }
}

#[test]
fn a_plain_flock_with_holes_and_a_heap_of_scent_are_the_same_on_every_device() {
    let gpus = gpus();
    let plain =
        Scene::new([120, 80]).flock("a", three_rules(2000).capacity(2500)).flock("b", Flock::new(100).flow(1.0));
    let plain = ["a", "b"]
        .into_iter()
        .fold(plain, |scene, flock| scene.event(0.05, Command::RemoveIn(flock.into(), [0.0, 0.0, 60.0, 80.0])));
    assert_same(&gpus, "holes", &plain.event(0.1, Command::Spawn("a".into(), Spawn::Everywhere, 700)), |world| {
        frame_after(world, [60, 40], 12)
    });
    // 70,000 newborn take two uploads, and their scent overflows a word.
    let heap =
        Scene::new([8, 8]).tick_rate(1).flock("a", still(0).max_speed(1.0).capacity(70_000).deposit(1000.0).size(0.0));
    let heap = heap
        .scent("s", Scent::new().cells([4, 4]).brightness(1.0))
        .emitter("e", Emitter::new("a", 69_000.0).position([1, 1]));
    assert_same(&gpus, "heap", &heap, |world| frame_after(world, [8, 8], 3));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn direction_at_extreme_values_is_the_same_on_a_gpu(
        (side, bounce, count) in (magnitude(-1.0, 6.0), any::<bool>(), 0..2500u32),
        lengths in prop::array::uniform6(magnitude(-3.0, 0.7)),
        weights in prop::array::uniform8(prop_oneof![Just(0.0), -3.0..3.0f64, -1000.0..1000.0f64]),
        (speed, gather, life, zoom) in (magnitude(-3.0, 1.5), prop_oneof![Just(0.0), Just(1.0), 0.0..1.0f64], magnitude(-3.0, 4.0), magnitude(-2.0, 3.0)),
    ) {
        let ([sight, radius, eat, range, nose, heap], [chase, avoid, fear, align, attract, swirl, sniff, panic]) = (lengths.map(|share| share * side), weights);
        let flock = |count| Flock::new(count).perception_radius(sight).max_speed(speed * side).spawn(Spawn::Disc([0.0, 0.0, heap])).size(side / 200.0);
        let a = flock(count).capacity(2500).alignment(1.0).panic(panic).panic_speed(4.0).form("m").gather(gather).lifetime(life).fade(life);
        let mut scene = Scene::new([side, side * 0.6]).edges(if bounce { Edges::Bounce } else { Edges::Wrap })
            .flock("a", a.sniff(sniff).sniff_distance(nose).deposit(1000.0).color_by(ColorBy::Age))
            .flock("b", flock(1500))
            .relation("r", Relation::new("a", "b").radius(radius).chase(chase).avoid(avoid).fear(fear).align(align).eat(eat / 100.0))
            .force("f", Force::at([-range, heap]).range(range).attract(attract).swirl(swirl))
            .emitter("e", Emitter::new("a", 3000.0))
            .scent("s", Scent::new().cells([7, 5]).brightness(16.0).level(1e-3))
            .mask("m", throng::Mask::new().shape(throng::Shape::Line([0.0, 0.0, side, side / 100.0, side / 50.0])))
            .look(Look::new().trail(0.1));
        scene.set("camera.zoom", throng::Curve::keys([(0.0, 1.0), (0.1, zoom)])).unwrap();
        assert_same(&gpus()[..1], "extremes", &scene, |world| frame_after(world, [48, 30], 5));
    }
}

#[test]
fn mistakes_in_direction_name_their_key() {
    let base = "[flock.a]\ncount = 9\n[flock.b]\ncount = 9\n";
    for (more, parts) in [
        ("[relation.r]\nflock = 'a'\nother = 'c'", &["scene:7", "no flock `c`"][..]),
        ("[relation.r]\nflock = 'a'", &["has no `other`"]),
        ("[relation.r]\nflock = 'a'\nother = 'a'", &["the flock itself"]),
        ("bounds = [0, 0, 9, 9]\n[relation.r]\nflock = 'a'\nother = 'b'", &["other `bounds`"]),
        ("[emitter.e]\nrate = 5", &["has no `flock`"]),
        ("[emitter.e]\nflock = 'a'\nspeed = 1e9", &["speed_ceiling"]),
        ("[force.f]\nflocks = ['z']", &["no flock `z`"]),
        ("capacity = 3", &["under the `count` of 9"]),
        ("sniff = 1", &["has no scent"]),
        ("gather = 1", &["has no mask"]),
        ("[[event]]\nat = 1\nspawn = { flock = 'a' }", &["`count`"]),
    ] {
        assert_says(&refusal(Scene::parse(&format!("{base}{more}")).and_then(|scene| scene.check())), parts);
    }
}
