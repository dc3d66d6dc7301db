//! The promise: a scene and a seed give the same state and pixels on every device.

use proptest::prelude::*;
use sha2::{Digest, Sha256};
use throng::{
    Agent, Blend, ColorBy, Device, Edges, Fit, Flock, Look, Material, Route, Scene, Shape, Spawn, Sprite, Terrain,
    Tone, View, World,
};

use crate::support::*;

const LATE_PINS: &str = include_str!("../fixtures/late-digests.txt");

fn chaotic() -> Scene {
    let birds =
        three_rules(3000).wander(0.5).flow(0.8).seek(0.2).flee(0.1).arrive(0.1).min_speed(20.0).palette("aurora");
    let ink = three_rules(60).blend(Blend::Over).size(7.0).palette("ember").color_by(ColorBy::Speed).view_angle(120.0);
    Scene::new([317, 203]).seed(11).flock("birds", birds).flock("ink", ink).look(Look::new().trail(0.1))
}

#[test]
fn a_chaotic_flock_is_identical_everywhere_after_300_ticks() {
    let run = |world: &mut World| frame_after(world, [254, 163], 300);
    assert_same(&with_each_variant(&gpus()), "chaotic", &chaotic(), run);
    let outcomes = [1, 2, 7].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut world = on_cpu(&chaotic().flock("many", three_rules(40_000)));
            (run(&mut world), world.digest().unwrap())
        })
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn the_flock_is_chaotic_enough_to_show_one_wrong_bit() {
    let mut worlds = [on_cpu(&chaotic()), on_cpu(&chaotic())];
    let agent = worlds[0].agent("birds", 5).unwrap().unwrap();
    worlds[0].set_agents("birds", &[Agent::new(5, agent.position + 1e-3, agent.velocity)]).unwrap();
    let [nudged, plain] = worlds.each_mut().map(|world| world.step(300).and_then(|()| world.agents("birds")).unwrap());
    assert!(nudged.iter().zip(&plain).filter(|(a, b)| a.position.distance(b.position) > 1.0).count() > 1500);
    let [nudged, plain] = &mut worlds;
    assert_says(&nudged.difference(plain).unwrap().unwrap(), &["flock `birds`, agent 0"]);
}

#[test]
fn awkward_worlds_are_identical_everywhere() {
    let heap = |radius: f64| three_rules(6000).spawn(Spawn::Disc([2.0, 2.0, radius]));
    let cases = [
        ("one cell", Scene::new([20, 9]).flock("a", three_rules(300).perception_radius(16.0))),
        ("two cells, crowded", Scene::new([33, 33]).flock("a", three_rules(2500).perception_radius(16.0))),
        ("folded", Scene::new([1e6, 1e6]).flock("a", heap(100.0).perception_radius(8.0))),
        ("folded and crowded", Scene::new([1e6, 1e6]).flock("a", heap(9.0).perception_radius(8.0))),
        ("tiny radius", Scene::new([1920, 1080]).flock("a", heap(0.005).perception_radius(0.001))),
        ("crowd on the seam", Scene::new([300, 200]).flock("a", heap(6.0))),
        (
            "one point",
            Scene::new([300, 200])
                .edges(Edges::Bounce)
                .flock("a", heap(0.0).spawn_speed(0.0).size(5.0))
                .look(Look::new().exposure(400.0)),
        ),
        (
            "ink past counting",
            Scene::new([300, 200]).flock(
                "a",
                Flock::new(40_000).spawn(Spawn::Disc([9.0, 9.0, 0.0])).max_speed(0.0).blend(Blend::Over).size(9.0),
            ),
        ),
        (
            "huge marks",
            Scene::new([30, 20])
                .flock("a", Flock::new(3).size(25.0).max_speed(900.0))
                .look(Look::new().trail(1.0).exposure(0.1)),
        ),
        ("heavy pushes", Scene::new([300, 200]).flock("a", heap(20.0).perception_radius(8.0).separation_radius(0.2))),
        ("nobody", Scene::new([300, 200]).flock("a", three_rules(0))),
        ("no flock", Scene::new([300, 200])),
    ];
    let gpus = gpus();
    for (label, scene) in cases {
        assert_same(&with_each_variant(&gpus), label, &scene, |world| frame_after(world, [210, 140], 4));
    }
}

#[test]
fn live_changes_and_part_ticks_are_identical_everywhere() {
    let scene = Scene::new([300, 200]).flock("a", Flock::new(2000).alignment(1.0).view_angle(360.0)).preroll(0.1);
    assert_same(&with_each_variant(&gpus()), "live", &scene, |world| {
        let mut view = View::new(world, [150, 150], Fit::Cover).unwrap();
        let edits: [fn(Flock) -> Flock; 5] = [
            |flock| flock.separation(2.0).view_angle(200.0).flow(1.0).palette("ice").color_by(ColorBy::Id),
            |flock| flock.separation(0.0).alignment(0.0).wander(2.0),
            |flock| flock.cohesion(1.0).max_speed(0.0),
            |flock| flock.max_speed(150.0).min_speed(30.0).size(9.0),
            |flock| flock.size(1.0),
        ];
        for (edit, trail) in edits.into_iter().zip([0.1, 0.0, 0.3, 0.3, 0.2]) {
            view.step(world, 3).unwrap();
            world.edit_flock("a", edit).unwrap();
            world.edit_look(|look| look.trail(trail)).unwrap();
            world.set_agents("a", &[Agent::new(7, [300, 0], [-5, 5])]).unwrap();
        }
        view.frame_at(world, 17, 0.37).unwrap()
    });
}

#[test]
fn frames_of_awkward_widths_come_back_whole() {
    let gpus = gpus();
    for size in [[1, 1], [1, 40], [63, 17], [65, 64], [1080, 3]] {
        assert_same(&gpus, &format!("{size:?}"), &chaotic(), |world| frame_after(world, size, 1));
    }
}

#[test]
fn the_result_does_not_depend_on_how_ticks_are_batched() {
    let mut reference = on_cpu(&chaotic());
    reference.step(90).unwrap();
    for batches in [&[90][..], &[1, 1, 0, 70, 18]] {
        let mut world = World::on(&chaotic(), gpus()[0].clone()).unwrap();
        batches.iter().for_each(|&ticks| world.step(ticks).and_then(|()| world.stats()).map(drop).unwrap());
        assert_eq!(world.digest().unwrap(), reference.digest().unwrap());
    }
}

#[test]
fn adding_a_flock_leaves_the_others_as_they_were() {
    let one = Scene::new([300, 200]).flock("a", three_rules(500).wander(1.0));
    let two = one.clone().flock("0", three_rules(500).wander(1.0));
    assert_eq!(agents_after(&one, 50), agents_after(&two, 50));
    assert_ne!(on_cpu(&two).agents("0").unwrap(), on_cpu(&two).agents("a").unwrap());
}

/// These pin sameness across machines and versions; the other tests show rightness.
#[test]
fn built_in_scenes_keep_their_digests() {
    let found =
        Scene::built_in_names().iter().filter(|name| !Scene::built_in(name).unwrap().needs_adapter()).map(|name| {
            let mut world = on_cpu(&Scene::built_in(name).unwrap().preroll(0.0));
            let frame = frame_after(&mut world, [160, 90], 3);
            let light: u64 = frame.rgba().iter().map(|&byte| u64::from(byte)).sum();
            format!("{name} {} {light}\n", world.digest().unwrap())
        });
    assert_eq!(found.collect::<String>(), include_str!("../fixtures/digests.txt"));
}

/// Three seconds after its whole preroll, which is past every event of a built-in scene.
fn late_pin(name: &str, device: Device) -> String {
    let mut world = World::on(&Scene::built_in(name).unwrap(), device).unwrap();
    let ticks = 3 * u64::from(world.tick_rate());
    let frame = frame_after(&mut world, [640, 360], ticks);
    let pixels: String = Sha256::digest(frame.rgba()).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{name} {} {pixels}\n", world.digest().unwrap())
}

/// The fixture is the released command's output, and is never written again.
#[test]
#[ignore = "full tier"]
fn slow_built_in_scenes_keep_their_state_and_pixels_to_a_late_tick() {
    let released = LATE_PINS.lines().map(|line| line.split_once(' ').unwrap().0);
    assert_eq!(released.map(|name| late_pin(name, Device::cpu())).collect::<String>(), LATE_PINS);
}

#[test]
#[ignore = "full tier"]
fn slow_the_newer_built_in_scenes_keep_their_state_and_pixels_to_a_late_tick() {
    let names = ["baitball", "embers", "ident", "leaves", "mirror", "nebula", "starlings"];
    let pins = names.map(|name| late_pin(name, Device::cpu())).concat();
    assert_eq!(pins, include_str!("../fixtures/format-2/late-digests.txt"));
}

#[test]
fn the_smaller_built_in_scenes_keep_their_state_and_pixels_to_a_late_tick() {
    for name in ["boids", "ink", "mites", "pulse"] {
        assert_says(LATE_PINS, &[&late_pin(name, Device::cpu())]);
    }
}

const BEHAVIOURS: &[&str] =
    &["separation", "alignment", "cohesion", "seek", "flee", "arrive", "wander", "flow", "avoid", "follow"];

prop_compose! {
    /// Any scale, with lengths and speeds from far below to far above the world's own.
    fn extreme_scene()(
        (side, aspect, tick_rate) in (magnitude(-1.0, 7.0), magnitude(-1.5, 1.5), prop::sample::select(vec![1, 60, 10_000])),
        (count, seed, bounce, ink) in (0..1500u32, any::<u64>(), any::<bool>(), any::<bool>()),
        weights in prop::collection::vec(prop_oneof![Just(0.0), -3.0..3.0f64, -1000.0..1000.0f64], BEHAVIOURS.len()),
        lengths in prop::array::uniform9(magnitude(-4.0, 0.5)),
        (speed, slowest, headroom, force) in (prop_oneof![Just(1.0), magnitude(-6.0, 0.0)], 0.0..1.0f64, magnitude(0.0, 1.9), magnitude(-3.0, 3.0)),
        (view, rate, evolve, trail, exposure) in (1.0..400.0f64, magnitude(-1.0, 4.0), magnitude(-2.0, 3.0), magnitude(-4.0, 6.0), magnitude(-5.0, 2.69)),
        color_by in prop::sample::select(vec![ColorBy::Fixed, ColorBy::Heading, ColorBy::Speed, ColorBy::Id]),
        (cells, fish) in (prop::option::of(prop::array::uniform2(prop_oneof![1..4u32, 1..150u32])), any::<bool>()),
        tone in prop::sample::select(vec![Tone::Soft, Tone::Film, Tone::Linear]),
    ) -> Scene {
        let [sight, apart, slowing, circle, ahead, cell, look, heap, glow] = lengths.map(|share| share * side);
        let speed = speed * side * aspect.min(1.0) * f64::from(tick_rate) * 0.999_999;
        let mut scene = Scene::new([side, side * aspect]).seed(seed).tick_rate(tick_rate).edges(if bounce { Edges::Bounce } else { Edges::Wrap })
            .look(Look::new().trail(trail).exposure(exposure).bloom(4.0 * slowest).bloom_radius(glow).tone(tone))
            .flock("a", Flock::new(count).spawn(Spawn::Disc([0.0, 0.0, heap])).target([side * 7.3, -glow]).view_angle(view.min(360.0))
                .perception_radius(sight).separation_radius(apart).slowing_radius(slowing).size(cell / 20.0)
                .wander_radius(circle).wander_distance(ahead).wander_rate(rate).flow_scale(cell).flow_look_ahead(look).flow_speed(evolve)
                .max_speed(speed).min_speed(speed * slowest).speed_ceiling(speed * headroom).max_force(speed * force)
                .avoid_distance(look).drag(headroom).sprite(if ink && fish { Sprite::Fish } else { Sprite::Dot })
                .color_by(color_by).blend(if ink { Blend::Over } else { Blend::Add }));
        if let Some(cells) = cells {
            let terrain = Terrain::new(cells).rays(1.0).caustics(1.0).sand_color("white").water_color("white").friction(slowest)
                .fall_speed((side * aspect / f64::from(cells[1]) * f64::from(tick_rate) * headroom / 10.0).min(1e12))
                .paint(Material::Water, Shape::Rect([0.0, 0.0, side * 0.7, side * aspect * 0.8]))
                .paint(Material::Wall, Shape::Line([0.0, ahead, side, -circle, apart]))
                .source(Material::Sand, Shape::Disc([side, 0.0, slowing]), rate * 1e4);
            scene = scene.terrain(terrain).route("r", Route::to([side / 2.0, 0.0]).diagonals(fish).horizon(evolve).refresh(0.0));
        }
        // A flock can follow only a route, and a route needs terrain.
        for (key, weight) in BEHAVIOURS.iter().zip(weights).filter(|(key, _)| **key != "follow" || cells.is_some()) {
            scene.set(&format!("flock.a.{key}"), weight).unwrap();
        }
        scene
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn extreme_scenes_overflow_nothing_and_keep_their_limits(scene in extreme_scene()) {
        let mut world = on_cpu(&scene);
        frame_after(&mut world, [48, 32], 4);
        let [top, ceiling] = ["max_speed", "speed_ceiling"].map(|key| world.get(&format!("flock.a.{key}")).unwrap().as_f64().unwrap());
        let grain = (ceiling * 1e-6).max(world.size().max_element() * 1e-17 * f64::from(world.tick_rate()));
        for agent in world.agents("a").unwrap() {
            prop_assert!(agent.position.min_element() >= 0.0 && agent.position.cmple(world.size()).all());
            prop_assert!(agent.velocity.length() <= top * 1.0003 + 2.0 * grain, "{agent:?} is above {top}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn extreme_scenes_are_identical_everywhere(scene in extreme_scene()) {
        assert_same(&with_each_variant(&gpus()), "extreme", &scene, |world| frame_after(world, [48, 32], 4));
    }
}
