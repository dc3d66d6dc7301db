//! Particle caches and EXR files. `crates/python/tests` reads their values back with independent readers.

use std::fs;
use std::path::Path;
use std::time::Duration;

use throng::{Aov, Device, Export, Scene, World};

use crate::support::*;

/// Returns an export of seven frames that fall between ticks.
fn export_to(folder: &Path, name: &str) -> Export {
    let export = Export::to(folder.join(name)).frames(7).fps(25);
    if name.ends_with("exr") {
        export.size([60, 40]).shutter(180.0).samples(2).aovs([Aov::Flocks, Aov::Motion])
    } else {
        export
    }
}

#[test]
fn every_device_writes_the_same_bytes() {
    let devices = gpus();
    for (label, scene) in [("everything", everything()), ("styled", styled_scene()), ("3D", scene_3d())] {
        let written = |device: &Device| {
            let folder = tempfile::tempdir().unwrap();
            for name in ["%d.ply", "a.usda", "%d.exr"] {
                export_to(folder.path(), name).run(&mut World::on(&scene, device.clone()).unwrap()).unwrap();
            }
            contents(folder.path())
        };
        let expected = written(&Device::cpu());
        assert_eq!(expected.len(), 15);
        for device in devices.iter() {
            for (ours, theirs) in written(device).iter().zip(&expected) {
                assert!(ours == theirs, "{label}: {} on {}", ours.0, device.name());
            }
        }
    }
}

#[test]
fn a_resumed_export_and_a_range_equal_the_unbroken_one() {
    for scene in [directed_scene(), scene_3d()] {
        for name in ["%d.ply", "%d.csv", "a.usda", "%d.exr"] {
            let [whole, broken, ranged] = [(); 3].map(|()| tempfile::tempdir().unwrap());
            export_to(whole.path(), name).run(&mut on_cpu(&scene)).unwrap();

            let export = export_to(broken.path(), name).checkpoint_every(Duration::ZERO);
            assert!(export.run_with(&mut on_cpu(&scene), stop_at(4)).unwrap().resumable);
            assert_says(
                &export.resume(true).run(&mut on_cpu(&scene)).unwrap().warnings.concat(),
                &["resuming at frame"],
            );
            assert!(contents(broken.path()) == contents(whole.path()), "{name}");

            if name.starts_with('%') {
                export_to(ranged.path(), name).range(5..7).run(&mut on_cpu(&scene)).unwrap();
                assert!(contents(ranged.path()) == contents(whole.path())[5..], "{name}");
            }
        }
    }
}

#[test]
fn a_ply_frame_starts_each_flock_where_it_was() {
    for size in ["[100.1, 70]", "[30, 20, 30.1]"] {
        let folder = tempfile::tempdir().unwrap();
        let scene = |a: &str, b: &str| {
            let text =
                format!("world = {{ size = {size}, edges = 'open' }}\nflock.a = {{ {a} }}\nflock.'möwe' = {{ {b} }}");
            fs::write(folder.path().join("s.toml"), text).unwrap();
            on_cpu(&Scene::load(folder.path().join("s.toml")).unwrap())
        };
        let mut first = scene("count = 50", "count = 70");
        Export::to(folder.path().join("last.ply")).seconds(20.0).run(&mut first).unwrap();
        let from_file = "spawn = { file = 'last.ply' }";
        let mut second = scene(from_file, from_file);
        for flock in ["a", "möwe"] {
            let [before, after] = [&mut first, &mut second].map(|world| world.agents(flock).unwrap());
            assert_eq!(before.len(), after.len());
            for (before, after) in before.iter().zip(after) {
                assert!(before.position_3d().distance(after.position_3d()) < 1e-3, "{before:?} {after:?}");
                assert!(before.velocity_3d().distance(after.velocity_3d()) < 1e-2, "{before:?} {after:?}");
            }
        }
    }
}

#[test]
fn a_ply_frame_at_a_flocks_limits_is_still_a_spawn_file() {
    for flock in [
        "count = 300, min_speed = 33.3, max_speed = 33.3, speed_ceiling = 33.3",
        "count = 300, bounds = [900000.1, 900000.3, 5.7, 3.1]",
        "count = 0, capacity = 5",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("world = {{ size = [1e6, 1e6], edges = 'bounce' }}\nflock.a = {{ {flock} }}");
        let mut scene = Scene::parse(&text).unwrap();
        let mut first = on_cpu(&scene);
        Export::to(folder.path().join("%d.ply")).frames(12).run(&mut first).unwrap();
        scene.set("flock.a.spawn", throng::Value::parse("{ file = 'a.ply' }")).unwrap();
        for (_, frame) in contents(folder.path()) {
            assert_eq!(on_cpu(&scene.clone().attach("a.ply", frame)).count("a").unwrap(), first.count("a").unwrap());
        }
    }
}

#[test]
fn a_bad_ply_spawn_file_is_refused_by_name() {
    let ply = |properties: &str, rows: &str| {
        let properties: String = properties.split(' ').map(|name| format!("property float {name}\n")).collect();
        format!("ply\nformat ascii 1.0\nelement vertex 2\n{properties}end_header\n{rows}\n")
    };
    let start = |file: Vec<u8>| {
        let scene = Scene::parse("world.size = [9, 9]\nflock.a.spawn = { file = 'a.ply' }").unwrap();
        World::on(&scene.attach("a.ply", file), Device::cpu())
    };
    for saved in encodings(&ply("x y", "1 2\n3 4")) {
        assert_eq!(start(saved).unwrap().agents("a").unwrap()[1].position.to_array(), [3.0, 4.0]);
    }
    for (file, says) in [
        (ply("x z", "1 2\n3 4"), "needs the numbers `x` and `y`"),
        (ply("x y vx", "1 2 0\n3 4 0"), "both `vx` and `vy`"),
        (ply("x y", "1 2\n30 4"), "vertex 1: the position"),
        (ply("x y z", "1 2 0\n3 4 1"), "the world is 2D"),
        (ply("x y id", "1 2 5\n3 4 5"), "the id 5 is used twice"),
        (ply("x y", "1 2"), "not valid PLY"),
        (ply("x y", "1 2").replace("vertex 2", "vertex 4000000000"), "too short"),
    ] {
        assert_says(&refusal(start(file.into())), &["a.ply", says]);
    }
}

#[test]
fn an_exr_carries_its_recipe() {
    let folder = tempfile::tempdir().unwrap();
    export_to(folder.path(), "%d.exr").depth(32).run(&mut on_cpu(&small_scene())).unwrap();
    throng(folder.path(), "render 4.exr -o again.exr", 0);
    let [first, again] = ["4.exr", "again.exr"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(first == again);
}

#[test]
fn flags_that_a_format_cannot_use_are_refused_or_noted() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), small_scene().to_toml()).unwrap();
    for (flags, status, says) in [
        ("a.png --aov motion", 2, "only an EXR"),
        ("a.exr --aov depth", 2, "is for 3D worlds"),
        ("a.exr --aov normals", 2, "one of flocks, motion, depth"),
        ("a.exr --depth 8", 2, "16 or 32"),
        ("a.usdc", 2, "end its name in .usda"),
        ("%d.ply --shutter 180", 0, "`--shutter` has no effect on a cache"),
        ("%d.csv --size 9x9", 0, "`--size` has no effect"),
        ("a.ply --range 1..1 --save-checkpoint c.check", 0, ""),
        ("a.png --from c.check", 0, "the checkpoint has no trails"),
    ] {
        assert_says(&throng(folder.path(), &format!("render s.toml --frames 2 -o {flags}"), status).1, &[says]);
    }
}
