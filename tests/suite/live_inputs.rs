//! Live sound and MIDI, as a world takes them.

use std::f32::consts::TAU;

use throng::{Command, Scene, Take, Value, World};

use crate::support::*;

const CURVES: &str = "world.size = [160, 90]\n[flock.a]\ncount = 99\n\
    flow = { audio = 'bass', range = [0, 1] }\nwander = { audio = 'treble', range = [0, 1], release = 0.05 }\n";

fn number(world: &World, path: &str) -> f64 {
    world.get(path).unwrap().as_f64().unwrap()
}

/// Low and high notes in turn, four to the second, each quieter than the last.
fn tune(sample: u32) -> f32 {
    let note = sample / 12_000;
    let pitch = if note.is_multiple_of(2) { 80.0 } else { 5000.0 };
    (TAU * pitch * sample as f32 / 48_000.0).sin() * 0.8 / (1.0 + (note / 2) as f32)
}

#[test]
fn live_sound_moves_curves_as_the_same_sound_does_from_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let samples: Vec<f32> = (0..96_000).map(tune).collect();
    std::fs::write(folder.path().join("raw"), bytemuck::cast_slice(&samples)).unwrap();
    let wav = ffmpeg(folder.path(), "-f f32le -ar 48000 -i raw -f wav -");
    let mut from_file = on_cpu(&Scene::parse(&format!("audio.file = 'a.wav'\n{CURVES}")).unwrap().attach("a.wav", wav));
    let scene = Scene::parse(&format!("audio.live = true\n{CURVES}")).unwrap();
    let mut live = on_cpu(&scene);
    let mut differences = Vec::new();
    // A file's window of 1/40 s is centred on the tick, and live sound's can only end there. Half of it makes up for that.
    let (lead, rest) = samples.split_at(600);
    live.hear(lead, 48_000).unwrap();
    for (tick, piece) in rest.chunks(800).enumerate() {
        // In uneven pieces, as a driver gives them.
        for part in piece.chunks(333) {
            live.hear(part, 48_000).unwrap();
        }
        live.step(1).and_then(|()| from_file.step(1)).unwrap();
        // Live sound learns each band's peak from its first note.
        if tick > 30 {
            differences.extend(
                ["flock.a.flow", "flock.a.wander"].map(|path| (number(&live, path) - number(&from_file, path)).abs()),
            );
        }
    }
    assert!(mean(differences.iter().copied()) < 0.03, "{differences:.2?}");
    assert!(number(&live, "flock.a.wander") > 0.2);

    let take = Take::parse(&Take::from_iter(live.recorded().to_vec()).to_text()).unwrap();
    let checkpoint = live.checkpoint().unwrap();
    live.step(9).unwrap();
    for device in gpus().iter() {
        let [mut replayed, mut restored] = [(); 2].map(|()| World::on(&scene, device.clone()).unwrap());
        replayed.play(take.clone()).and_then(|()| replayed.step(129)).unwrap();
        restored.restore(&checkpoint).and_then(|()| restored.step(9)).unwrap();
        assert_eq!([replayed.digest().unwrap(), restored.digest().unwrap()], [live.digest().unwrap(); 2]);
    }
}

#[test]
fn silence_is_not_recorded_twice_and_nonsense_in_a_sound_does_no_harm() {
    let mut world = on_cpu(&Scene::parse(&format!("audio.live = true\n{CURVES}")).unwrap());
    for _ in 0..9 {
        world.hear(&[0.0; 800], 48_000).unwrap();
    }
    assert_eq!(world.recorded().len(), 1);
    world.hear(&[f32::NAN, f32::INFINITY, -1e30].repeat(999), 1000).and_then(|()| world.step(1)).unwrap();
    assert!((0.0..=1.0).contains(&number(&world, "flock.a.flow")));
    assert_says(&refusal(world.hear(&[0.0], 0)), &["sample rate"]);
    assert_says(&refusal(world.apply(Command::levels([("flock.a.flow", 2.0)]))), &["from 0 to 1"]);
    assert_says(&refusal(world.apply(Command::levels([("flock.typo.flow", 1.0)]))), &["typo"]);
    assert_says(&refusal(Scene::parse(CURVES).unwrap().check()), &["`audio.live`"]);
}

const BINDINGS: &str = "
flock.a.count = 9
[[midi.bindings]]
control = 74
channel = 2
path = 'flock.a.max_speed'
range = [10, 900]
[[midi.bindings]]
note = 36
path = 'look.background'
range = ['black', 'red']
[[midi.bindings]]
note = 36
impulse = { from = [9, 9], speed = 500 }
";

#[test]
fn midi_bindings_turn_messages_into_commands_that_the_scene_has_room_for() {
    let mut world = on_cpu(&Scene::parse(BINDINGS).unwrap());
    let mut send = |message: &[u8]| {
        let commands = world.midi_commands(message);
        commands.iter().for_each(|command| world.apply(command.clone()).unwrap());
        (commands.len(), number(&world, "flock.a.max_speed"), world.get("look.background").unwrap())
    };
    assert_eq!(send(&[0xb1, 74, 127]).1, 900.0);
    assert!((send(&[0xb1, 74, 64]).1 - (10.0 + 890.0 * 64.0 / 127.0)).abs() < 1e-6);
    for ignored in [&[0xb0, 74, 0][..], &[0xb1, 36, 9], &[0xe1, 74, 9], &[0xb1, 74], &[0xb1, 74, 200], &[]] {
        assert_eq!(send(ignored).0, 0);
    }
    let (down, up) = (send(&[0x99, 36, 127]), send(&[0x89, 36, 90]));
    assert_eq!([(down.0, down.2), (up.0, up.2)], [(2, Value::from("#ff0000")), (1, "#000000".into())]);
}

#[test]
fn a_wrong_binding_is_refused_with_the_scene() {
    for (from, to, cause) in [
        ("control = 74", "control = 740", "`control` is 740"),
        ("control = 74", "knob = 74", "exactly one of"),
        ("flock.a.max_speed", "flock.b.max_speed", "no flock `b`"),
        ("flock.a.max_speed", "flock.a.count", "fixed"),
        ("[10, 900]", "[10]", "two values"),
        ("'red'", "'rod'", "look.background"),
        ("impulse =", "impluse =", "did you mean `impulse`"),
    ] {
        assert_says(&refusal(Scene::parse(&BINDINGS.replace(from, to)).and_then(|scene| scene.check())), &[cause]);
    }
}
