//! Checkpoints, takes, ranges and resuming: each gives the unbroken run.

use std::fs;
use std::ops::ControlFlow;
use std::process::Stdio;
use std::time::{Duration, Instant};

use throng::{Agent, Checkpoint, Curve, Device, Export, Fit, Material, Shape, Spawn, Take, View, World};

use crate::support::*;

#[test]
fn a_restored_run_equals_the_unbroken_one_at_every_tick_on_any_device() {
    let (folder, scene, gpus) = (tempfile::tempdir().unwrap(), directed_scene(), gpus());
    let path = folder.path().join("moment");
    let start = |device: &Device| {
        let mut world = World::on(&scene, device.clone()).unwrap();
        (View::new(&mut world, [90, 60], Fit::Contain).unwrap(), world)
    };
    let go_on = |(view, world): &mut (View, World)| -> Vec<_> {
        (0..16).map(|_| view.step(world, 1).and_then(|()| Ok((world.digest()?, view.frame(world)?))).unwrap()).collect()
    };
    for (from, to) in [(Device::cpu(), gpus[0].clone()), (gpus[gpus.len() - 1].clone(), Device::cpu())] {
        let (mut first, mut second) = (start(&from), start(&to));
        first.0.step(&mut first.1, 9).unwrap();
        first.1.set("flock.prey.flow", Curve::keys([(0.0, 0.0), (1.0, 9.0)])).unwrap();
        first.1.set("route.out.goal", [20, 20]).unwrap();
        first.1.paint(Material::Wall, Shape::Disc([60.0, 60.0, 9.0])).unwrap();
        first.0.checkpoint(&mut first.1).unwrap().save(&path).unwrap();
        let (unbroken, checkpoint) = (go_on(&mut first), Checkpoint::load(&path).unwrap());
        for run in [&mut second, &mut first] {
            run.0.restore(&mut run.1, &checkpoint).unwrap();
            assert!(run.1.tick() == 9 && go_on(run) == unbroken, "from {from:?} on {:?}", run.1.device());
        }
    }
}

#[test]
fn a_damaged_checkpoint_or_one_of_another_scene_is_refused() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), small_scene());
    let (path, mut world) = (folder.path().join("moment"), on_cpu(&scene));
    View::new(&mut world, [16, 9], Fit::Contain).unwrap().checkpoint(&mut world).unwrap().save(&path).unwrap();
    let (whole, checkpoint) = (fs::read(&path).unwrap(), Checkpoint::load(&path).unwrap());
    let mut changed = scene.clone();
    changed.set("flock.a.cohesion", 0.81).unwrap();
    for other in [scene.clone().seed(1), changed] {
        assert_says(&refusal(on_cpu(&other).restore(&checkpoint)), &["another scene"]);
    }
    assert_says(
        &refusal(View::new(&mut world, [16, 8], Fit::Contain).unwrap().restore(&mut world, &checkpoint)),
        &["16x9"],
    );
    for at in (0..whole.len()).step_by(41).chain(whole.len() - 14..whole.len()) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x10;
        fs::write(&path, &whole[..at]).unwrap();
        assert_says(&refusal(Checkpoint::load(&path)), &["checkpoint"]);
        fs::write(&path, flipped).unwrap();
        // A flip in a compressed run of one value can leave the contents as they were.
        if let Ok(same) = Checkpoint::load(&path) {
            same.save(&path).unwrap();
            assert!(fs::read(&path).unwrap() == whole, "byte {at}");
        }
    }
    fs::write(&path, [b"throng checkpoint 2", &whole[19..]].concat()).unwrap();
    assert_says(&refusal(Checkpoint::load(&path)), &["format 2", "update throng"]);
}

#[test]
fn a_take_repeats_every_kind_of_command_through_its_text() {
    let mut world = on_cpu(&directed_scene());
    world.set("flock.prey.target", Curve::wave(throng::Wave::Circle, 0.3, [0.1, 0.2], [99.0, 1.0 / 3.0])).unwrap();
    world.step(3).unwrap();
    world.remove_in("prey", [0, 0], [70, 70]).unwrap();
    world.spawn("prey", Spawn::Mask("word".into()), 40).unwrap();
    world.remove_nearest("hawks", [5, 5]).unwrap();
    world.step(3).unwrap();
    world.set_agents("hawks", &[Agent::new(1, [0.1, 7.0], [1.0 / 7.0, 0.0])]).unwrap();
    world.paint(Material::Sand, Shape::Line([1.0, 2.0, 50.0, 9.0, 3.0])).unwrap();
    world.erase(Shape::Mask("word".into())).unwrap();
    world.edit_flock("prey", |flock| flock.seek(3.0)).unwrap();
    world.step(9).unwrap();
    let text = Take::from_iter(world.take_commands()).to_text();
    for text in [text.clone(), text.replace('\n', "\r\n"), format!("{text}{{ set = {{ \"flock.prey.se")] {
        let mut again = on_cpu(&directed_scene());
        again.play(Take::parse(&text).unwrap()).unwrap();
        again.step(15).unwrap();
        assert_eq!(again.difference(&mut world).unwrap(), None);
    }
    assert_says(
        &refusal(on_cpu(&small_scene()).play(Take::parse(&text).unwrap())),
        &["does not fit", "no flock `prey`"],
    );
    assert_says(&refusal(Take::parse(&text.replacen("tick", "tock", 1))), &["take:2"]);
    assert_says(&refusal(Take::parse("take = 2\n")), &["format 2"]);
}

const SCENE: &str = "scene.toml --device cpu";

fn with_scene() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.toml"), small_scene().to_toml()).unwrap();
    folder
}

#[test]
fn ranges_from_the_start_or_from_a_checkpoint_are_the_frames_of_the_whole() {
    let folder = with_scene();
    let render = |arguments: &str, status| {
        throng(
            folder.path(),
            &format!("render {SCENE} --frames 12 --fps 50 --shutter 200 --loop 0.06 {arguments}"),
            status,
        )
    };
    render("-o whole/%02d.png", 0);
    render("-o shared/%02d.png --range 10..12", 0);
    render("-o shared/%02d.png --range 0..3 --save-checkpoint 3.check", 0);
    render("-o shared/%02d.png --range 7..7 --from 3.check --save-checkpoint 7.check", 0);
    render("-o shared/%02d.png --range 7..10 --from 7.check", 0);
    render("-o shared/%02d.png --range 3..7 --from 3.check", 0);
    assert!(contents(&folder.path().join("shared")) == contents(&folder.path().join("whole")));
    assert_says(&render("-o shared/%02d.png --range 3..7 --from 7.check", 2).1, &["after the first frame"]);
    assert_says(&render("-o shared/%02d.png --range 7..9 --from 7.check --seed 2", 2).1, &["another scene"]);
    assert_says(&render("-o shared/%02d.png --range 7..13", 2).1, &["0..12"]);
}

#[test]
fn a_render_killed_at_random_moments_resumes_to_the_same_frames() {
    let (folder, mut luck) = (with_scene(), 12_345u64);
    for (name, length) in [
        ("%03d.png", "--frames 150"),
        ("a.mp4", "--frames 300 --fps 10"),
        ("a.gif", "--frames 90"),
        ("a.y4m", "--frames 300"),
        ("a.mov", "--frames 120 --fps 4"),
    ] {
        let arguments = |into: &str| {
            format!(
                "render {SCENE} {length} -o {into}{}/{name} --checkpoint-every 0.02 --resume",
                &name[name.len() - 3..]
            )
        };
        let began = Instant::now();
        throng(folder.path(), &arguments("whole-"), 0);
        let (whole, mut resumed, mut limit) = (began.elapsed(), 0, 0.3);
        let into = |start: &str| folder.path().join(format!("{start}{}", &name[name.len() - 3..]));
        // However fast or busy the machine is, it goes on until a run has been resumed twice.
        for attempt in 0.. {
            assert!(attempt < 300, "{name} was never killed after a checkpoint");
            let mut child = command(folder.path(), &arguments("killed-"))
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            luck = luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            std::thread::sleep(whole.mul_f64(limit * (0.5 + (luck >> 40) as f64 / f64::from(1 << 24))));
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(!errors.contains("error"), "{errors}");
            resumed += u32::from(errors.contains("resuming at frame") && !errors.contains("resuming at frame 0"));
            if output.status.success() && resumed >= 2 {
                break;
            } else if output.status.success() {
                fs::remove_dir_all(into("killed-")).unwrap();
                (resumed, limit) = (0, limit / 2.0);
            } else {
                limit *= 1.05;
            }
        }
        assert!(contents(&into("killed-")) == contents(&into("whole-")), "{name}");
    }
}

#[test]
fn an_interrupted_film_is_both_playable_and_resumable_but_only_as_it_was_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let film = |name: &str| {
        Export::to(folder.path().join(name)).fps(4).frames(30).checkpoint_every(Duration::ZERO).resume(true)
    };
    film("whole.mp4").run(&mut on_cpu(&small_scene())).unwrap();
    let stop = |progress: throng::Progress| {
        if progress.frames < 19 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    assert!(film("film.mp4").run_with(&mut on_cpu(&small_scene()), stop).unwrap().resumable);
    assert_eq!(decoded(&folder.path().join("film.mp4"), "rgb24").len(), 19 * 160 * 90 * 3);
    assert_says(&refusal(film("film.mp4").quality(9).run(&mut on_cpu(&small_scene()))), &["other settings"]);
    assert_says(&refusal(film("film.mp4").run(&mut on_cpu(&small_scene().seed(9)))), &["another scene"]);
    assert_says(
        &film("film.mp4").run(&mut on_cpu(&small_scene())).unwrap().warnings.concat(),
        &["resuming at frame 16"],
    );
    let files = contents(folder.path());
    assert!(files.len() == 2 && files[0].1 == files[1].1);
}

#[test]
fn a_pending_checkpoint_is_of_its_own_moment_however_the_world_runs_on() {
    let folder = tempfile::tempdir().unwrap();
    for device in gpus().iter().chain([&throng::Device::cpu()]) {
        let mut world = throng::World::on(&everything(), device.clone()).unwrap();
        let mut view = throng::View::new(&mut world, [96, 64], throng::Fit::Contain).unwrap();
        view.step(&mut world, 5).unwrap();
        let (at_once, pending) = (view.checkpoint(&mut world).unwrap(), view.begin_checkpoint(&mut world).unwrap());
        view.step(&mut world, 5).unwrap();
        let later = std::thread::spawn(|| pending.wait()).join().unwrap().unwrap();
        let [at_once, later] = [at_once, later].map(|checkpoint| {
            checkpoint.save(folder.path().join("saved")).unwrap();
            checkpoint_parts(&folder.path().join("saved"))
        });
        assert!(at_once == later, "{device:?}");
    }
}
