//! Variants of the kernels, and `throng bench`, which times them.

use throng::{Blend, Fit, Flock, Kernels, Look, Scene, View, World};

use crate::support::*;

#[test]
fn the_trials_of_a_large_flock_change_no_bit() {
    let flock = three_rules(100_000).perception_radius(2.0).view_angle(250.0).size(1.0);
    let scene = Scene::new([640, 360]).flock("a", flock).look(Look::new().trail(0.05));
    assert_same(&gpus()[..1], "tuned", &scene, |world| {
        let mut view = View::new(world, [320, 180], Fit::Contain).unwrap();
        view.warm_up(world).unwrap();
        view.step(world, 15).unwrap();
        view.frame(world).unwrap()
    });
}

#[test]
fn merged_marks_overflow_and_collide_as_unmerged_ones_do() {
    let fine = |count: u32| Flock::new(count).size(2.5).wander(1.0).max_speed(900.0);
    let heap = fine(50_000).spawn(throng::Spawn::Disc([20.0, 20.0, 0.5])).max_speed(0.0);
    let (world, trails) = (Scene::new([300, 200]), Look::new().trail(0.2));
    let cases = [
        ("more pixels than places", world.clone().flock("a", fine(3000)).look(trails.clone())),
        ("ink", world.clone().flock("a", fine(3000).blend(Blend::Over)).look(trails.clone())),
        ("light past counting", world.clone().flock("a", heap.clone()).look(trails.exposure(400.0))),
        ("ink past counting", world.flock("a", heap.blend(Blend::Over))),
    ];
    let gpus = gpus();
    let merging: Vec<_> = gpus.iter().map(|gpu| gpu.clone().with_kernels(Kernels::Alternative)).collect();
    for (label, scene) in cases {
        assert_same(&merging, label, &scene, |world| frame_after(world, [300, 200], 3));
    }
}

#[test]
fn drawing_a_sorted_flock_by_tiles_draws_each_agent_once() {
    let flock = three_rules(5000).size(1.5);
    let cases = [
        ("even", flock.clone()),
        ("a folded grid", flock.clone().perception_radius(0.2)),
        ("one row", flock.clone().perception_radius(60.0)),
        ("a heap", flock.clone().spawn(throng::Spawn::Disc([20.0, 20.0, 3.0]))),
        ("dead agents", flock.capacity(9000)),
    ];
    let gpus = gpus();
    let merging: Vec<_> = gpus.iter().map(|gpu| gpu.clone().with_kernels(Kernels::Alternative)).collect();
    for (label, flock) in cases {
        let scene = Scene::new([300, 200]).flock("a", flock).look(Look::new().trail(0.2));
        assert_same(&merging, label, &scene, |world| {
            world.step(2).unwrap();
            // The starts of the last sort are now out of date.
            world.remove_in("a", [0, 0], [20, 200]).unwrap();
            world.spawn("a", throng::Spawn::Everywhere, 900).unwrap();
            frame_after(world, [300, 200], 0)
        });
    }
}

/// Metal allows 32 sets of timestamp queries.
#[test]
fn forty_worlds_each_keep_their_own_times() {
    let gpus = gpus();
    let scene = |index: u32| {
        Scene::new([99, 99]).flock("a", if index.is_multiple_of(2) { three_rules(99) } else { Flock::new(99) })
    };
    let mut worlds: Vec<_> = (0..40).map(|index| World::on(&scene(index), gpus[0].clone()).unwrap()).collect();
    worlds.iter_mut().for_each(|world| world.step(2).unwrap());
    let has_timestamps = gpus[0].wgpu().unwrap().0.features().contains(throng::wgpu::Features::TIMESTAMP_QUERY);
    for (index, world) in worlds.iter_mut().enumerate() {
        let passes: Vec<_> = world.stats().unwrap().pass_ms.iter().map(|(name, _)| *name).collect();
        let expected = if index % 2 == 0 { &["scan", "scatter", "steer"][..] } else { &["steer"] };
        assert_eq!(passes, if has_timestamps { expected } else { &[] });
    }
}

#[test]
fn bench_reports_each_table_that_it_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let (text, _) = throng(folder.path(), "bench flock 3d edits --device cpu --agents 2000 --settle 3", 0);
    assert_says(
        &text,
        &["the CPU device", "| flock | 2000 agents from tick 3 |", "plain floats", "| 3d |", "| edits |", "0 failed"],
    );
    let (json, _) = throng(folder.path(), "bench flock forces --device gpu --agents 2000 --settle 0 --json", 0);
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    let rows = report["rows"].as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| row["table"].as_str().unwrap()).collect::<Vec<_>>(),
        ["flock", "flock", "forces", "forces"]
    );
    assert!(report["failures"] == 0 && rows.iter().all(|row| row["ms"].as_f64() > Some(0.0)));
    assert_says(&throng(folder.path(), "bench --agents 5", 2).1, &["1000"]);
    assert_eq!(files_in(folder.path()), [""; 0]);
}

#[test]
#[ignore = "full tier"]
fn slow_bench_finds_every_built_in_scene_the_same_and_times_every_table() {
    let (json, _) = throng(tempfile::tempdir().unwrap().path(), "bench --json --agents 20000", 0);
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    let rows = report["rows"].as_array().unwrap();
    assert_eq!(rows.iter().filter(|row| row["verdict"] == "same state and pixels").count(), 22);
    assert_eq!(rows.chunk_by(|a, b| a["table"] == b["table"]).count(), 15);
}
