//! Whatever a world accepts comes back whole from a take and from a checkpoint.

use std::collections::HashSet;
use std::mem::discriminant;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use throng::{
    Agent, Checkpoint, Command, Device, Facing, Fit, Material, Parameter, Scene, Shape, Spawn, Take, Value, View, World,
};

use crate::mixtures::{candidates, mixture};
use crate::support::*;

/// Values of the kinds that are neither numbers, points nor choices.
const OTHER_VALUES: [&str; 12] = [
    "'red'",
    "'#12345680'",
    "'ember'",
    "['red', 'blue']",
    "['white', 'teal']",
    "{ ore = 'red', bar = 'blue' }",
    "{ ore = 'pink', bar = 'green' }",
    "{ disc = [40, 30, 9] }",
    "{ rect = [10, 10, 5, 5] }",
    "'band'",
    "''",
    "'pointer'",
];

fn rng(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

fn pick<T: Clone>(rng: &mut TestRng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())].clone()
}

/// Every parameter's value and curve, as text.
fn parameters(world: &World) -> Vec<String> {
    let describe = |(path, _): (String, _)| {
        let curve = world.curve(&path).map(|curve| curve.to_string());
        format!("{path} = {} {curve:?}", world.get(&path).unwrap())
    };
    world.paths().into_iter().map(describe).collect()
}

#[track_caller]
fn assert_same_world(world: &mut World, other: &mut World, label: &str) {
    let differing = parameters(world).into_iter().zip(parameters(other)).find(|(a, b)| a != b);
    assert_eq!(differing, None, "{label}");
    assert_eq!(world.difference(other).unwrap(), None, "{label}");
}

fn through_file(checkpoint: &Checkpoint) -> Checkpoint {
    let folder = tempfile::tempdir().unwrap();
    checkpoint.save(folder.path().join("c")).and_then(|()| Checkpoint::load(folder.path().join("c"))).unwrap()
}

/// A new world of `scene` that goes on from a checkpoint of `unbroken` has its parameters, state and pixels.
fn assert_restores(scene: &Scene, unbroken: &mut World, label: &str) {
    let mut restored = World::on(scene, unbroken.device().clone()).unwrap();
    let [mut view, mut restored_view] =
        [&mut *unbroken, &mut restored].map(|world| View::new(world, [96, 54], Fit::Contain).unwrap());
    view.step(unbroken, 5).unwrap();
    let checkpoint = through_file(&view.checkpoint(unbroken).unwrap());
    restored_view.restore(&mut restored, &checkpoint).unwrap_or_else(|error| panic!("{label}: {error}"));
    for ticks in [0, 1, 7] {
        view.step(unbroken, ticks).and_then(|()| restored_view.step(&mut restored, ticks)).unwrap();
        assert_same_world(unbroken, &mut restored, label);
        assert!(view.frame(unbroken).unwrap() == restored_view.frame(&mut restored).unwrap(), "{label}");
    }
}

/// A value that the parameter may or may not take. It is near the present one as often as not.
fn any_value(rng: &mut TestRng, parameter: &Parameter, present: &Value) -> Value {
    let mut values = candidates(rng, parameter);
    values.push(Value::parse(pick(rng, &OTHER_VALUES)));
    let near = present.as_f64().map(|number| number * rng.random_range(0.5..1.0));
    let near = near.map(|number| if parameter.accepts().contains("whole") { number.round() } else { number });
    near.filter(|_| rng.random()).map_or_else(|| pick(rng, &values), Value::from)
}

/// A curve between the present value and another, over the first few ticks.
fn any_curve(rng: &mut TestRng, present: &Value, other: &Value) -> Value {
    Value::parse(&match rng.random_range(0..3) {
        0 => format!("{{ keys = [[0, {present}], [0.07, {other}], [0.31, {present}]] }}"),
        1 => format!("{{ keys = [[0.02, {other}], [0.4, {present}]], ease = 'in-out' }}"),
        _ => format!("{{ wave = 'sine', period = 0.23, range = [{present}, {other}] }}"),
    })
}

/// Gives every live key a curve, and returns those for which none was accepted.
fn animate(rng: &mut TestRng, world: &mut World) -> Vec<String> {
    let mut plain = Vec::new();
    for (path, parameter) in world.paths().into_iter().filter(|(_, parameter)| parameter.is_live()) {
        let present = world.get(&path).unwrap();
        let is_animated = (0..12).any(|attempt| {
            let other = if attempt < 11 { any_value(rng, parameter, &present) } else { present.clone() };
            world.set(&path, any_curve(rng, &present, &other)).is_ok()
        });
        plain.extend((!is_animated).then_some(path));
    }
    plain
}

/// A built-in scene with few agents and no preroll.
fn thinned(name: &str, device: &Device) -> Scene {
    let mut scene = Scene::built_in(name).unwrap().preroll(0.0).freeze().unwrap();
    let paths = World::on(&scene, device.clone()).unwrap().paths();
    for (path, _) in paths.into_iter().filter(|(path, _)| path.ends_with(".count")) {
        let count = scene.get(&path).and_then(|count| count.as_f64()).unwrap();
        scene.set(&path, count.min(2000.0)).unwrap();
    }
    scene
}

#[test]
fn every_built_in_scene_restores_with_a_curve_on_every_live_key() {
    let (mut rng, gpus) = (rng(1), gpus());
    for name in Scene::built_in_names() {
        // A rule in WGSL needs an adapter.
        let device =
            if Device::cpu().admit(&Scene::built_in(name).unwrap()).is_ok() { Device::cpu() } else { gpus[0].clone() };
        let scene = thinned(name, &device);
        let build = || World::on(&scene, device.clone()).unwrap();
        assert_restores(&scene, &mut build(), name);
        let mut world = build();
        assert_eq!(animate(&mut rng, &mut world), ["world.pointer"], "{name}");
        assert_restores(&scene, &mut world, name);
    }
}

#[test]
fn random_mixtures_restore_with_a_curve_on_every_live_key() {
    let (mut rng, paths) = (rng(2), on_cpu(&everything()).paths());
    for case in 0..40 {
        let (scene, _) = mixture(&mut rng, everything(), &paths);
        let mut world = on_cpu(&scene);
        assert_eq!(animate(&mut rng, &mut world), ["world.pointer"], "case {case}");
        assert_restores(&scene, &mut world, &format!("case {case}"));
    }
}

fn any_command(rng: &mut TestRng, world: &World) -> Command {
    let odd = [0.0, -0.0, -5.0, 1.0 / 3.0, 1e-300, 1e9, 1e300, f64::NAN, f64::INFINITY];
    let number = |rng: &mut TestRng| if rng.random_ratio(1, 8) { pick(rng, &odd) } else { rng.random_range(0.0..64.0) };
    let [a, b, c, d, e] = [(); 5].map(|()| number(rng));
    let count = pick(rng, &[0, 1, 7, 150, 65_535, 65_536, 400_000_001, u32::MAX]);
    let shapes =
        [Shape::Disc([a, b, c]), Shape::Rect([a, b, c, d]), Shape::Line([a, b, c, d, e]), Shape::Mask("band".into())];
    let shape = pick(rng, &shapes);
    let areas =
        [Spawn::Everywhere, Spawn::Disc([a, b, c]), Spawn::Mask("band".into()), Spawn::File("start.csv".into())];
    let flock = pick(rng, &["prey", "hawks", "dust", "nobody"]).to_string();
    let material = pick(rng, &[Material::Empty, Material::Wall, Material::Sand, Material::Water]);
    let live: Vec<_> = world.paths().into_iter().filter(|(_, parameter)| parameter.is_live()).collect();
    let change = |rng: &mut TestRng| {
        if rng.random_ratio(1, 8) {
            let entry = pick(rng, &["goods.colors.ore", "goods.colors.bar"]);
            return (entry.to_string(), pick(rng, &["red", "teal"]).into());
        }
        let (path, parameter) = pick(rng, &live);
        let present = world.get(&path).unwrap();
        let value = any_value(rng, parameter, &present);
        (path, if rng.random() { any_curve(rng, &present, &value) } else { value })
    };
    match rng.random_range(0..22) {
        0 => Command::SetAgents(flock, vec![Agent::new(count, [a, b], [c, d]), Agent::new(1, [c, d], [a, e])]),
        1 => Command::Spawn(flock, pick(rng, &areas), count),
        2 => Command::RemoveNearest(flock, [a, b]),
        3 => Command::RemoveIn(flock, [a, b, c, d]),
        4 => Command::Paint(material, shape),
        5 => Command::Erase(Some(material).filter(|_| rng.random()), shape),
        6 => Command::Feed("colony".into(), shape, count),
        7 => Command::FoundNest("colony".into(), [a, b]),
        8 => Command::AbandonNest("colony".into(), [a, b]),
        9 => Command::Build("forge".into(), [a, b], pick(rng, &[Facing::Up, Facing::Left])),
        10 => Command::Demolish([a, b]),
        11 => Command::Turn([a, b]),
        12 => Command::Block([24.0, 36.0], vec![count; rng.random_range(0..3)]),
        _ => Command::Set((0..rng.random_range(0..3)).map(|_| change(rng)).collect()),
    }
}

#[test]
fn any_accepted_command_survives_a_take_and_a_checkpoint() {
    let (mut rng, scene, mut kinds) = (rng(3), everything(), HashSet::new());
    for case in 0..60 {
        let (label, mut world) = (format!("case {case}"), on_cpu(&scene));
        for _ in 0..40 {
            let command = any_command(&mut rng, &world);
            if world.apply(command.clone()).is_ok() {
                kinds.insert(discriminant(&command));
            }
            world.step(u64::from(rng.random_ratio(1, 4))).unwrap();
        }
        assert_restores(&scene, &mut world, &label);
        // The refused commands are not in it, so they must have changed nothing.
        let text = Take::from_iter(world.take_commands()).to_text();
        let mut replayed = on_cpu(&scene);
        replayed.play(Take::parse(&text).unwrap()).and_then(|()| replayed.step(world.tick())).unwrap();
        assert_same_world(&mut world, &mut replayed, &text);
    }
    assert_eq!(kinds.len(), 14);
}

#[test]
fn a_refused_checkpoint_leaves_the_world_and_its_view_as_they_were() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), everything());
    let path = folder.path().join("c");
    let [mut world, mut twin] = [(); 2].map(|()| on_cpu(&scene));
    let [mut view, mut twin_view] =
        [&mut world, &mut twin].map(|world| View::new(world, [96, 64], Fit::Contain).unwrap());
    view.step(&mut world, 3).and_then(|()| view.checkpoint(&mut world)?.save(&path)).unwrap();
    view.step(&mut world, 20).and_then(|()| twin_view.step(&mut twin, 23)).unwrap();
    let whole = checkpoint_parts(&path);
    for part in [1, 2] {
        for length in (1..60).map(|share| whole[part].len() * share / 60).chain([whole[part].len() - 1]) {
            let mut parts = whole.clone();
            parts[part].truncate(length);
            write_checkpoint(&path, &parts);
            refusal(view.restore(&mut world, &Checkpoint::load(&path).unwrap()));
            view.step(&mut world, 1).and_then(|()| twin_view.step(&mut twin, 1)).unwrap();
            assert_same_world(&mut world, &mut twin, &format!("{length} bytes of part {part}"));
            assert!(view.frame(&mut world).unwrap() == twin_view.frame(&mut twin).unwrap());
        }
    }
}

#[test]
fn a_curve_on_a_whole_number_steps_and_resumes() {
    let folder = sample("whole-number-curve");
    let mut world = on_cpu(&scene_in(&folder));
    let mut carried = Vec::new();
    for _ in 0..60 {
        world.step(1).unwrap();
        carried.push(world.get("ants.n.carry").unwrap().as_f64().unwrap());
    }
    carried.dedup();
    assert_eq!(carried, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    let render = |flags: &str| throng(folder.path(), &format!("render scene.toml --device cpu {flags}"), 0);
    render("-o whole.png --frames 55");
    render("-o none.png --range 7..7 --save-checkpoint c");
    render("-o rest.png --frames 55 --from c");
    assert!(decoded(&folder.path().join("whole.png"), "rgb24") == decoded(&folder.path().join("rest.png"), "rgb24"));
}

#[test]
fn one_colour_of_goods_is_set_without_losing_the_others() {
    let mut scene = thinned("foundry", &Device::cpu());
    let others = on_cpu(&scene).get("goods.colors.gear").unwrap();
    scene.set("goods.colors.ore", "red").unwrap();
    let mut world = on_cpu(&scene);
    world.set("goods.colors.bar", "blue").unwrap();
    let colors = ["ore", "bar", "gear"].map(|item| world.get(&format!("goods.colors.{item}")).unwrap());
    assert_eq!(colors, ["#ff0000".into(), "#0000ff".into(), others]);
}

#[test]
fn an_event_does_not_stop_the_run_for_where_two_curves_happen_to_be() {
    let scene = "mask.m.shape = { disc = [50, 50, 20] }\nflock.a = { count = 9, form = 'm' }\n\
                 event = [{ at = 0.3, set = { flock.a.seek = 1 } }]";
    let mut world = on_cpu(&Scene::parse(scene).unwrap());
    world.set("flock.a.form", Value::parse("{ keys = [[0, 'm'], [0.1, '']] }")).unwrap();
    world.set("flock.a.gather", Value::parse("{ keys = [[0, 0], [0.2, 0.5]] }")).unwrap();
    world.step(30).unwrap();
    assert_eq!(world.get("flock.a.seek").unwrap().as_f64(), Some(1.0));
}
