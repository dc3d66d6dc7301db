//! Scenes with a `world.loop`: those that close by themselves, and those whose agents hand over.

use std::path::Path;

use throng::{Device, Export, Scene, World};

use crate::support::*;

const MORTALS: &str = "world = { size = [120, 80], edges = 'open', loop = '2 beats' }\naudio.bpm = 120\nlook.trail = 0.02\n\
    field.wind = { scale = 40, speed = 2 }\nemitter.a = { flock = 'a', rate = 233.3 }\nemitter.b.flock = 'b'\n\
    flock.a = { capacity = 400, lifetime = 0.7, lifetime_spread = 0.5, flow_field = 'wind', wander = 1, sprite = 'bird', size_spread = 0.5, spin = 99 }\n\
    flock.b = { capacity = 200, lifetime = 1.3, flow = 2, color_by = 'random', gravity = { wave = 'noise', period = 0.5, range = [[0, 0], [0, 40]] } }\n\
    [[event]]\nat = 0.4\nimpulse = { from = [60, 40], speed = [5, 50] }";

/// A flock that cannot repeat. A third of the frame is ink of one colour, so a double image would show as a lack of it.
const BOIDS: &str = "world = { size = [160, 90], loop = 2, preroll = 1 }\nlook = { background = 'black', dither = false }\n\
    flock.a = { count = 150, separation = 1.5, alignment = 1, max_speed = 20, size = 6, blend = 'over', color = 'white' }";

/// The frames of a film, as RGB, and its warnings.
fn film(scene: &Scene, device: Device, export: impl Fn(Export) -> Export) -> (Vec<Vec<u8>>, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut world = World::on(scene, device).unwrap();
    let exported = export(Export::to(folder.path().join("%03d.png"))).run(&mut world).unwrap();
    let rgb = ffmpeg(folder.path(), "-pattern_type glob -i *.png -f rawvideo -pix_fmt rgb24 -");
    (rgb.chunks(rgb.len() / exported.frames as usize).map(Vec::from).collect(), exported.warnings.join("\n"))
}

/// The step from the last frame to the first, as a share of the largest step between two others.
fn seam(frames: &[Vec<u8>]) -> f64 {
    let step = |a: &[u8], b: &[u8]| mean(a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))));
    let largest = frames.windows(2).map(|pair| step(&pair[0], &pair[1])).fold(0.0, f64::max);
    step(&frames[frames.len() - 1], &frames[0]) / largest
}

#[test]
fn mortal_agents_repeat_exactly_from_lap_to_lap() {
    let scene = Scene::parse(MORTALS).unwrap();
    let (frames, warnings) = film(&scene, Device::cpu(), |export| export.frames(120));
    assert_eq!(warnings, "");
    assert!(frames[0] != frames[30]);
    for (index, (first, second)) in frames.iter().zip(&frames[60..]).enumerate() {
        assert!(first == second, "frame {index}");
    }
    assert!(film(&scene, Device::cpu(), |export| export).0 == frames[..60]);
    assert_same(&gpus(), "a loop", &scene, |world| frame_after(world, [120, 80], 30));
}

#[test]
fn a_slow_emitter_repeats_though_its_agents_live_for_less_than_a_lap() {
    let text = "world = { size = [60, 40], loop = 2 }\nemitter.a.rate = 7\nflock.a = { capacity = 40, lifetime = 0.77, size = 5 }";
    let (frames, _) = film(&Scene::parse(text).unwrap(), Device::cpu(), |export| export.frames(121));
    assert!(frames[0] == frames[120] && frames[0] != frames[60]);
}

#[test]
fn the_seam_of_embers_is_no_larger_than_its_other_steps() {
    let mut scene = Scene::built_in("embers").unwrap();
    scene.set("emitter.flame.rate", 5000).unwrap();
    let (mut frames, _) = film(&scene, Device::cpu(), |export| export.size([192, 108]).fps(30).frames(181));
    assert!(frames.pop().unwrap() == frames[0]);
    assert!(seam(&frames) <= 1.0, "{}", seam(&frames));
}

#[test]
fn agents_that_interact_hand_over_one_by_one_and_never_show_double() {
    let scene = Scene::parse(BOIDS).unwrap();
    let (frames, warnings) = film(&scene, Device::cpu(), |export| export.fps(30));
    assert_eq!((frames.len(), warnings.as_str()), (60, ""));
    assert!(seam(&frames) <= 1.0, "{}", seam(&frames));
    let solid = |frame: &Vec<u8>| frame.iter().filter(|&&level| level == 255).count() as f64;
    let least_solid = |frames: &[Vec<u8>]| frames.iter().map(solid).fold(f64::MAX, f64::min) / solid(&frames[0]);
    assert!(least_solid(&frames) > 0.7, "{}", least_solid(&frames));

    let mut plain = scene.clone();
    plain.set("world.loop", 0).unwrap();
    let (dissolved, _) = film(&plain, Device::cpu(), |export| export.fps(30).seconds(2.0).cross_fade(1.0));
    assert!(least_solid(&dissolved) < 0.4);
    assert!(seam(&film(&plain, Device::cpu(), |export| export.fps(30).seconds(2.0)).0) > 2.0);
}

#[test]
fn a_handover_with_trails_light_and_blur_is_the_same_on_every_device_and_in_a_range() {
    let text = format!(
        "{BOIDS}\nflock.b = {{ count = 99, cohesion = 1, deposit = 1 }}\nscent.s = {{ cells = [40, 20], brightness = 1 }}\nlayer.a.gradient = ['navy']"
    );
    let mut scene = Scene::parse(&text).unwrap();
    scene.set("look.trail", 0.03).unwrap();
    let blurred = |export: Export| export.fps(10).shutter(180.0).samples(2);
    let (frames, _) = film(&scene, Device::cpu(), blurred);
    assert!(seam(&frames) <= 1.0, "{}", seam(&frames));
    assert!(film(&scene, Device::cpu(), |export| blurred(export).range(7..15)).0 == frames[7..15]);
    for device in gpus().iter() {
        assert!(film(&scene, device.clone(), blurred).0 == frames, "{device:?}");
    }
}

#[test]
fn what_keeps_a_loop_from_closing_is_named() {
    let sand =
        "world = { size = [60, 40], loop = 1 }\nterrain = { cells = [30, 20], sources = [{ disc = [30, 4, 2] }] }";
    let (frames, warnings) = film(&Scene::parse(sand).unwrap(), Device::cpu(), |export| export.fps(20));
    assert_says(&warnings, &["dissolve", "sand"]);
    assert!(seam(&frames) <= 1.2, "{}", seam(&frames));
    let boids = Scene::parse(BOIDS).unwrap();
    assert_says(&film(&boids, Device::cpu(), |export| export.frames(9)).1, &["120 frames", "will not loop"]);
    assert_says(
        &film(&boids, Device::cpu(), |export| export.fps("3.2".parse::<throng::FrameRate>().unwrap())).1,
        &["slips by 0.40"],
    );
    for (keys, part) in [
        ("flock.a.seek = { wave = 'sine', period = 0.7, range = [0, 1] }", "period of 0.6667"),
        ("flock.a.seek = { keys = [[0, 0], [3, 1]] }", "never reached"),
        ("[[event]]\nat = 2\nset = { flock.a.seek = 1 }", "never happens"),
        ("flock.a.lifetime = 1\nemitter.a.rate = 99", "`capacity` of"),
    ] {
        let scene = Scene::parse(&format!("world.loop = 2\nflock.a.count = 9\n{keys}")).unwrap();
        assert_says(&scene.check().unwrap().warnings.concat(), &[part]);
    }
    assert_says(
        &refusal(Scene::parse("world.loop = '8 beats'").and_then(|scene| scene.check())),
        &["world.loop", "audio.bpm"],
    );
}

fn samples(folder: &Path, name: &str) -> Vec<i16> {
    let bytes = ffmpeg(folder, &format!("-i {name} -map 0:a -ar 48000 -ac 1 -f s16le -"));
    bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect()
}

#[test]
fn the_sound_and_the_curves_that_follow_it_repeat() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    ffmpeg(home, "-f lavfi -i aevalsrc=0.3*t*sin(900*t*t):d=3:s=48000 sweep.wav");
    let scene = "world = { size = [32, 32], loop = 1 }\naudio = { file = 'sweep.wav', start = 0.5 }\n\
                 layer.a = { gradient = ['white'], opacity = { audio = 'loudness', range = [0, 1] } }";
    std::fs::write(home.join("s.toml"), scene).unwrap();
    throng(home, "render s.toml -o a.mov --device cpu --seconds 2 --fps 10", 0);
    let (heard, file) = (samples(home, "a.mov"), samples(home, "sweep.wav"));
    assert_eq!(heard.len(), 96_000);
    // Five milliseconds at each end are faded, since the loop cuts into the sound.
    for lap in heard.chunks(48_000) {
        assert!(lap[250..47_750].iter().zip(&file[24_250..]).all(|(a, b)| a.abs_diff(*b) <= 2));
    }
    let frames = decoded(&home.join("a.mov"), "gray");
    let (first, second) = frames.split_at(frames.len() / 2);
    assert!(first == second && first[5 * 1024] < first[9 * 1024]);
}

#[test]
fn a_loop_warns_of_a_flock_that_dies_out_and_of_a_camera_that_does_not_return() {
    let warnings =
        |text: &str| Scene::parse(&format!("world.loop = 2\n{text}")).unwrap().check().unwrap().warnings.join("\n");
    assert!(warnings("flock.a = { count = 10, lifetime = 1 }").contains("flock `a` has died out"));
    assert!(warnings("camera.zoom.keys = [[0, 1], [2, 2]]").contains("`camera.zoom` jumps at the seam"));
    assert_eq!(warnings("camera = { zoom.keys = [[0, 1], [1, 2], [2, 1]], angle.keys = [[0, 0], [2, 360]] }"), "");
}
