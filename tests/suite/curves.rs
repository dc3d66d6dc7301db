//! Keyframes, waves, sound and the camera.

use std::process::Command;

use throng::glam::DVec2;
use throng::{Audio, Curve, Ease, Fit, Flock, Look, Scene, Spawn, Value, View, Wave, World};

use crate::support::*;

fn scene() -> Scene {
    Scene::new([200, 100]).flock("a", Flock::new(10))
}

fn at(world: &mut World, tick: u64, path: &str) -> Value {
    world.step(tick - world.tick()).unwrap();
    world.get(path).unwrap()
}

fn samples<const N: usize>(scene: Scene, curve: Curve, ticks: [u64; N]) -> [f64; N] {
    let mut scene = scene.preroll(0.1);
    scene.set("flock.a.flow", curve).unwrap();
    let mut world = on_cpu(&scene);
    ticks.map(|tick| (at(&mut world, tick, "flock.a.flow").as_f64().unwrap() * 1e6).round() / 1e6)
}

#[test]
fn keyframes_and_waves_have_their_shapes() {
    let (keys, ticks) = (|| Curve::keys([(1.0, 0.0), (2.0, 8.0)]), [0, 60, 75, 90, 120, 150]);
    assert_eq!(samples(scene(), keys(), ticks), [0.0, 0.0, 2.0, 4.0, 8.0, 8.0]);
    assert_eq!(samples(scene(), keys().ease(Ease::In), ticks), [0.0, 0.0, 0.125, 1.0, 8.0, 8.0]);
    assert_eq!(samples(scene(), keys().ease(Ease::Out), ticks), [0.0, 0.0, 4.625, 7.0, 8.0, 8.0]);
    assert_eq!(samples(scene(), keys().ease(Ease::InOut), ticks), [0.0, 0.0, 1.25, 4.0, 8.0, 8.0]);
    assert_eq!(samples(scene(), keys().ease(Ease::Step), ticks), [0.0, 0.0, 0.0, 0.0, 8.0, 8.0]);
    assert_eq!(samples(scene(), keys().repeat(), ticks), [0.0, 0.0, 2.0, 4.0, 0.0, 4.0]);
    let wave = |wave, phase| {
        samples(
            scene().audio(Audio::new().bpm(240.0)),
            Curve::wave(wave, "4 beats", 1, 5).phase(phase),
            [0, 10, 30, 45, 60],
        )
    };
    assert_eq!(wave(Wave::Sine, 0.0), [1.0, 2.0, 5.0, 3.0, 1.0]);
    assert_eq!(wave(Wave::Triangle, 0.5), [5.0, 3.666667, 1.0, 3.0, 5.0]);
    assert_eq!(wave(Wave::Saw, 0.0), [1.0, 1.666667, 3.0, 4.0, 1.0]);
    assert_eq!(wave(Wave::Square, 0.0), [1.0, 1.0, 5.0, 5.0, 1.0]);
}

#[test]
fn points_colours_words_and_the_pointer_can_be_curves_and_commands_replace_them() {
    let text = "[flock.a]\ncount = 9\ntarget = { wave = 'circle', period = 1, range = [[0, 0], [20, 10]] }\n\
        color = { keys = [[0, 'black'], [1, 'white']] }\ncolor_by = { keys = [[0, 'fixed'], [1, 'speed']] }\n\
        max_speed = { keys = [[0, 1], [1, 900]] }\n[camera]\nposition = 'pointer'\n\
        [[event]]\nat = 1.5\nset = { flock.a.flow = { keys = [[1.5, 0], [2, 3]] } }";
    let mut world =
        on_cpu(&Scene::parse(text).unwrap().freeze().and_then(|frozen| Scene::parse(&frozen.to_toml())).unwrap());
    let Value::List(top) = at(&mut world, 15, "flock.a.target") else { panic!() };
    assert!((top[0].as_f64().unwrap() - 10.0).abs() < 1e-9 && top[1].as_f64() == Some(0.0));
    // Half of white's light.
    assert_eq!(
        ["flock.a.color", "flock.a.color_by"].map(|path| at(&mut world, 30, path)),
        ["#bcbcbc".into(), "fixed".into()]
    );
    world.set("world.pointer", [7, 8]).unwrap();
    world.set("flock.a.color", "red").unwrap();
    let now = ["camera.position", "flock.a.color", "flock.a.color_by", "flock.a.max_speed", "flock.a.flow"]
        .map(|path| at(&mut world, 105, path));
    assert_eq!(now, [[7.0, 8.0].into(), "#ff0000".into(), "speed".into(), 900.0.into(), 1.5.into()]);
}

#[test]
fn a_curve_is_checked_whole_before_the_world_runs() {
    for (line, parts) in [
        ("opacity = { keys = [[0, 1], [9, 2]] }", &["scene:3", "opacity` is 2"][..]),
        ("speed_ceiling = 50\nspawn_speed = 1\nmax_speed = { keys = [[0, 1], [9, 60]] }", &["speed_ceiling"]),
        ("perception_radius = { keys = [[0, 1]] }", &["fixed", "curve"]),
        ("flow = { keys = [[2, 1], [1, 2]] }", &["after a later one"]),
        ("flow = { keys = [] }", &["[time, value]"]),
        ("flow = { keys = [['2 beats', 1]] }", &["audio.bpm"]),
        ("flow = { keys = [[0, 1]], eas = 'out' }", &["did you mean `ease`"]),
        ("flow = { wave = 'sine', range = [0, 1] }", &["period"]),
        ("flow = { wave = 'circle', period = 1, range = [0, 1] }", &["two points"]),
        ("flow = { audio = 'bass', range = [0, 1] }", &["audio.file"]),
        ("[audio]\nfile = 'Cargo.toml'", &["Cargo.toml", "not WAV, FLAC or MP3"]),
    ] {
        assert_says(
            &refusal(Scene::parse(&format!("[flock.a]\ncount = 9\n{line}")).and_then(|scene| scene.check())),
            parts,
        );
    }
}

#[test]
fn curves_follow_loudness_and_bands_of_wav_flac_and_mp3() {
    let folder = tempfile::tempdir().unwrap();
    // Half a second each of silence, 60 Hz, silence, 6 kHz at half the level, and silence.
    let source = "aevalsrc='0.8*sin(2*PI*60*t)*between(t,0.5,1)+0.4*sin(2*PI*6000*t)*between(t,1.5,2)':d=2.5:s=44100";
    let traces = ["wav", "flac", "mp3"].map(|ending| {
        let path = folder.path().join(format!("track.{ending}"));
        finished(
            Command::new("ffmpeg")
                .args([
                    "-v",
                    "error",
                    "-f",
                    "lavfi",
                    "-i",
                    source,
                    "-ac",
                    "2",
                    "-sample_fmt",
                    if ending == "mp3" { "s16p" } else { "s16" },
                ])
                .arg(&path)
                .output(),
            0,
        );
        let heard = |start: f64| scene().audio(Audio::new().file(path.to_str().unwrap()).start(start));
        let (ticks, quick) = ([27, 33, 57, 80, 110, 999], |band: Value| Curve::audio(band, 0, 1).attack(0).release(0));
        let near = |found: [f64; 6], expected: [f64; 6]| {
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1), "{ending}: {found:?}")
        };
        near(samples(heard(0.0), quick("loudness".into()), ticks), [0.0, 1.0, 1.0, 0.0, 0.5, 0.0]);
        near(samples(heard(0.0), quick("bass".into()), ticks), [0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        near(samples(heard(0.0), quick("treble".into()), ticks), [0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        near(samples(heard(1.0), quick([5000, 7000].into()), ticks), [0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        let slow = samples(heard(0.0), Curve::audio("bass", 0, 1).attack(0.1).release(0.3), [27, 36, 59, 79, 79, 999]);
        near(slow, [0.0, 0.63, 1.0, 0.37, 0.37, 0.0]);
        slow
    });
    assert_eq!(traces[0], traces[1]);
}

#[test]
fn the_camera_moves_the_picture_and_its_trails_and_nothing_else() {
    let dot = Flock::new(1).spawn(Spawn::Disc([50.0, 50.0, 0.0])).max_speed(60.0).size(4.0);
    let still = Scene::new([200, 100])
        .flock("a", dot)
        .look(Look::new().trail(100.0).bloom(0.0).exposure(1.0).background("black"));
    let mut moving = still.clone();
    moving.set("camera.position", Curve::keys([(0.5, [100, 50]), (0.6, [70, 40])])).unwrap();
    moving.set("camera.zoom", Curve::keys([(0.5, 1), (0.6, 2)])).unwrap();
    let [first, second] = [still, moving].map(|scene| {
        let mut world = on_cpu(&scene);
        world.set_agents("a", &[throng::Agent::new(0, [50, 50], [60, 0])]).unwrap();
        let mut view = View::new(&mut world, [200, 100], Fit::Contain).unwrap();
        view.step(&mut world, 40).unwrap();
        let (frame, early) = (view.frame(&mut world).unwrap(), view.pixel_of(&world, [60, 50]));
        assert!(view.point_at(&world, early).distance(DVec2::new(60.0, 50.0)) < 1e-9);
        let light = |x: f64, y: f64| frame.pixel(x as u32, y as u32).unwrap()[0];
        assert!(
            light(early.x, early.y) > 150 && light(early.x, early.y - 12.0) == 0 && light(early.x - 40.0, early.y) == 0
        );
        (early, world.digest().unwrap())
    });
    assert_eq!((first.0, second.0, first.1), (DVec2::new(60.0, 50.0), DVec2::new(80.0, 70.0), second.1));
}
