//! Large scenes under a cap on memory: each is taken or refused, and none aborts.

use std::fs;
use std::process::Command;

use throng::{Scene, Spawn};

use crate::support::*;

/// The exit status and all the output of `throng check` with so many megabytes of address space.
fn check_within(megabytes: u32, scene: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let script = format!("ulimit -v {}; exec \"$0\" check scene.toml", megabytes * 1024);
    let mut shell = Command::new("sh");
    // Each thread reserves address space.
    shell.current_dir(folder.path()).env("RAYON_NUM_THREADS", "2");
    let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_throng")]).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
fn masks_take_memory_by_their_detail_and_check_counts_it() {
    let scene = scene_in(&sample("mask-memory"));
    let report = scene.check().unwrap();
    assert!((1_000_000..10_000_000).contains(&report.mask_memory), "{}", report.mask_memory);
    assert!(report.cpu_memory > report.mask_memory);
    let (status, text) = check_within(400, &scene.to_toml());
    assert!(status == Some(0) && text.contains("masks are"), "{text}");
    let plain = Scene::parse("mask.m.shape = { rect = [0, 0, 500, 500] }").unwrap();
    assert!(plain.check().unwrap().mask_memory < 1000);
}

#[test]
fn scenes_at_their_limits_are_checked_in_two_gigabytes() {
    let repeated = |count: u32, line: &dyn Fn(u32) -> String| (0..count).map(line).collect::<String>();
    let wave = "{ wave = 'sine', period = 1, range = [0, 1] }";
    let keys = repeated(100_000, &|key| format!("[{key}, {}],", key % 7));
    for rest in [
        repeated(10_000, &|force| format!("force.f{force}.swirl = {wave}\n")),
        repeated(50_000, &|at| format!("[[event]]\nat = {at}\nset = {{ flock.a.seek = {wave} }}\n")),
        repeated(256, &|mask| format!("mask.m{mask}.shape = {{ disc = [{mask}, 500, 90] }}\n")),
        format!("flock.a.seek = {{ keys = [{keys}] }}"),
    ] {
        let (status, text) = check_within(2048, &format!("flock.a.count = 9\n{rest}"));
        assert_eq!(status, Some(0), "{}", &text[..text.len().min(500)]);
    }
}

#[test]
fn a_scene_that_cannot_be_read_in_the_memory_there_is_gets_a_refusal() {
    let points = format!("route.r.goal = [{}]", "[1,1],".repeat(2_000_000));
    // Each part of a dotted key is a table to the parser.
    let events = format!("flock.a.count = 9\n{}", "[[event]]\nat=0\nset={flock.a.seek=1}\n".repeat(100_000));
    for scene in [points, events] {
        let (status, text) = check_within(400, &scene);
        assert!(status == Some(2) && text.contains("MB of memory"), "{text}");
    }
}

#[test]
fn spawns_on_one_tick_give_the_agents_that_they_give_one_by_one() {
    let scene = "flock.a = { count = 50, capacity = 900, separation = 1 }\n";
    let spawn = |x: u32| format!("[[event]]\nat = 0\nspawn = {{ flock = 'a', count = 3, disc = [{x}, 50, 9] }}\n");
    let removal = "[[event]]\nat = 0\nremove = { flock = 'a', rect = [0, 0, 300, 1080] }\n";
    let events = [(0..200).map(spawn).collect::<String>(), removal.into(), (200..600).map(spawn).collect()].concat();
    let mut together = on_cpu(&Scene::parse(&format!("{scene}{events}")).unwrap());
    let mut apart = on_cpu(&Scene::parse(scene).unwrap());
    for x in 0..600 {
        if x == 200 {
            apart.remove_in("a", [0, 0], [300, 1080]).unwrap();
        }
        apart.spawn("a", Spawn::Disc([f64::from(x), 50.0, 9.0]), 3).unwrap();
    }
    together.step(2).and_then(|()| apart.step(2)).unwrap();
    assert_eq!(together.count("a").unwrap(), 900);
    assert_eq!(together.difference(&mut apart).unwrap(), None);
}
