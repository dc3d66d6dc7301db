//! The library's way of changing and reading a world.

use throng::{Agent, Fit, Flock, Scene, View, World};

use crate::support::*;

fn scene() -> Scene {
    Scene::new([300, 200]).flock("a", three_rules(400))
}

#[test]
fn recorded_commands_replay_a_run() {
    let mut live = on_cpu(&scene().preroll(0.1));
    live.edit_flock("a", |flock| flock.seek(2.0).target([10, 20])).unwrap();
    live.step(7).unwrap();
    live.set_agents("a", &[Agent::new(3, [1, 2], [3, 4])]).unwrap();
    live.set("flock.a.flow", 1.5).unwrap();
    live.step(9).unwrap();
    let mut replay = on_cpu(&scene().preroll(0.1));
    for (tick, command) in live.take_commands() {
        replay.step(tick - replay.tick()).unwrap();
        replay.apply(command).unwrap();
    }
    replay.step(16 - replay.tick()).unwrap();
    assert_eq!(replay.digest().unwrap(), live.digest().unwrap());
    assert_ne!(live.agents("a").unwrap(), agents_after(&scene().preroll(0.1), 16));
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut world = on_cpu(&scene());
    assert_says(&refusal(world.edit_flock("a", |flock| flock.alignment(9.0).count(5))), &["flock.a.count", "fixed"]);
    assert_says(&refusal(world.edit_flock("a", |flock| flock.alignment(9.0).max_speed(5000.0))), &["speed_ceiling"]);
    assert_says(&refusal(world.edit_flock("b", |flock| flock)), &["no flock `b`"]);
    assert_says(&refusal(world.set("world.size", [1, 1])), &["fixed"]);
    let good = Agent::new(0, [1, 1], [0, 0]);
    for (bad, cause) in [
        (Agent::new(400, [1, 1], [0, 0]), "400"),
        (Agent::new(1, [f64::NAN, 1.0], [0, 0]), "outside"),
        (Agent::new(1, [1, 1], [1e9, 0.0]), "speed_ceiling"),
    ] {
        assert_says(&refusal(world.set_agents("a", &[good, bad])), &[cause]);
    }
    assert!(world.take_commands().is_empty());
    world.step(5).unwrap();
    assert_eq!(world.agents("a").unwrap(), agents_after(&scene(), 5));
    assert_says(&refusal(world.step(u64::MAX)), &["clock"]);
}

#[test]
fn preroll_is_the_run_before_time_zero() {
    let mut world = on_cpu(&scene().preroll(0.5));
    assert_eq!(world.agents("a").unwrap(), agents_after(&scene(), 30));
    assert_eq!(world.tick(), 0);
}

#[test]
fn queries_find_agents_by_id_nearness_and_rectangle() {
    let mut world = on_cpu(&Scene::new([300, 200]).flock("a", Flock::new(3)));
    world
        .set_agents(
            "a",
            &[Agent::new(2, [299, 100], [0, 0]), Agent::new(0, [20, 100], [0, 0]), Agent::new(1, [150, 50], [0, 0])],
        )
        .unwrap();
    assert_eq!(world.agent("a", 1).unwrap(), Some(Agent::new(1, [150, 50], [0, 0])));
    assert_eq!(world.agent("a", 3).unwrap(), None);
    assert_eq!(world.nearest("a", [2, 100]).unwrap().unwrap().id, 2);
    assert_eq!(
        world.agents_in("a", [20, 0], [279, 200]).unwrap().iter().map(|agent| agent.id).collect::<Vec<_>>(),
        [0, 1]
    );
}

#[test]
fn a_view_belongs_to_its_world() {
    let mut view = View::new(&mut on_cpu(&scene()), [30, 20], Fit::Contain).unwrap();
    assert_says(&refusal(view.frame(&mut on_cpu(&scene()))), &["another world"]);
}

#[test]
fn stats_time_each_pass_where_there_are_timestamps() {
    for device in gpus().iter() {
        let mut world = World::on(&scene(), device.clone()).unwrap();
        world.step(3).unwrap();
        let passes: Vec<_> = world.stats().unwrap().pass_ms.iter().map(|(name, _)| *name).collect();
        let timed = device.wgpu().unwrap().0.features().contains(throng::wgpu::Features::TIMESTAMP_QUERY);
        assert_eq!(passes, if timed { &["scan", "scatter", "steer"][..] } else { &[] }, "{device:?}");
    }
}

#[test]
fn a_lost_device_is_an_error() {
    let _turn = gpus();
    let device = throng::Device::named("gpu").unwrap();
    let mut world = World::on(&scene(), device.clone()).unwrap();
    device.wgpu().unwrap().0.destroy();
    let error = world.step(5).and_then(|()| world.digest()).unwrap_err();
    assert!(matches!(error, throng::Error::Device(_)), "{error}");
}
