//! A window and its equipment. OSC comes from liblo's `oscsend`, and ffmpeg stands in for a camera and a microphone.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::UdpSocket;
use std::path::Path;
use std::process::Command as Program;
use std::sync::{Arc, Mutex};

use throng::{Command, Take};

use crate::desktop::{Desktop, WINDOW, until};
use crate::support::*;

pub const PIECE: &str = "world = { size = [160, 90], tick_rate = 30 }
audio.live = true
mask.camera = { live = true, threshold = 0.5, resolution = 160 }
flock.a = { count = 300, form = 'camera', gather = 0.7, flow = { audio = 'bass', range = [0, 3] } }
midi.bindings = [{ control = 7, path = 'flock.a.gather', range = [0, 1] }]
";
pub const CAMERA: &str = "-re -f lavfi -i testsrc=s=320x180:r=30";
pub const MICROPHONE: &str = "-re -f lavfi -i aevalsrc=sin(500*t)*sin(3*t)";

pub fn folder_with(scene: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), scene).unwrap();
    folder
}

/// The command, with its standard error in the file `errors`.
pub fn logged(mut program: Program, folder: &Path) -> Program {
    program.stderr(File::create(folder.join("errors")).unwrap());
    program
}

#[track_caller]
pub fn logs(folder: &Path, part: &str) -> String {
    until(part, || {
        fs::read_to_string(folder.join("errors")).ok().filter(|errors| errors.contains(part) && errors.ends_with('\n'))
    })
}

/// The port that `--osc 0` has found.
pub fn osc_port(folder: &Path) -> String {
    let errors = logs(folder, "listening on 127.0.0.1:");
    errors.split_once("127.0.0.1:").unwrap().1.lines().next().unwrap().into()
}

pub fn oscsend(port: &str, words: &[&str]) {
    finished(Program::new("oscsend").args(["127.0.0.1", port]).args(words).output(), 0);
}

fn pipe(folder: &Path, name: &str) {
    finished(Program::new("mkfifo").arg(folder.join(name)).output(), 0);
}

/// Waits until so many lines of the take have `part` in them.
#[track_caller]
pub fn take_has(take: &Path, part: &str, lines: usize) {
    let count =
        || fs::read_to_string(take).unwrap_or_default().lines().skip(2).filter(|line| line.contains(part)).count();
    until(part, || (count() >= lines).then_some(()));
}

pub fn digest_in(summary: &str) -> &str {
    &summary.split_once("digest ").unwrap().1[..16]
}

#[test]
fn a_performance_with_every_input_replays_on_another_device_with_no_equipment() {
    for (live, other) in [("gpu", "cpu"), ("cpu", "gpu")] {
        let folder = folder_with(PIECE);
        let (home, take) = (folder.path(), folder.path().join("s.take"));
        pipe(home, "knobs");
        let mut program = command(home, &format!("play s.toml --device {live} --osc 0 --midi ./knobs {WINDOW}"));
        program.args(["--video-in", CAMERA, "--sound-in", MICROPHONE, "--video-out", "out.mkv"]);
        let window = Desktop::start(logged(program, home));
        let port = osc_port(home);
        take_has(&take, "show = ", 5);
        oscsend(&port, &["/flock/a/cohesion", "f", "1.2"]);
        oscsend(&port, &["/flock/a/target", "ii", "20", "30"]);
        oscsend(&port, &["/look/dither", "f", "0"]);
        oscsend(&port, &["/look/background", "s", "navy"]);
        oscsend(&port, &["/impulse", "fff", "80", "45", "20"]);
        oscsend(&port, &["/remove", "s", "{ flock = 'a', nearest = [9, 9] }"]);
        File::options().write(true).open(home.join("knobs")).unwrap().write_all(&[0xb0, 7, 9, 0xf8, 7, 127]).unwrap();
        for part in ["cohesion\" = 1.2 ", "[20, 30]", "dither\" = false", "navy", "impulse", "remove", "gather\" = 1 "]
        {
            take_has(&take, part, 1);
        }
        take_has(&take, "levels = ", 5);

        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let nested = (0..3000).fold(Vec::new(), |inner, _| {
            [&b"#bundle\0\0\0\0\0\0\0\0\x01"[..], &(inner.len() as u32).to_be_bytes(), &inner].concat()
        });
        for packet in [&b"hello"[..], b"/flock/a/cohesion\0\0\0,f\0\0\x3f", &nested] {
            socket.send_to(packet, format!("127.0.0.1:{port}")).unwrap();
        }
        oscsend(&port, &["/flock/a/count", "i", "5"]);
        oscsend(&port, &["/flock/a/cohesoin", "f", "1"]);
        logs(home, "did you mean `cohesion`");

        let summary = window.quit();
        logs(home, "5 packets and messages were ignored");
        let (replayed, _) = throng(home, &format!("run s.toml --take s.take --device {other}"), 0);
        assert_eq!(digest_in(&replayed), digest_in(&summary));
        assert!(
            decoded(&home.join("out.mkv"), "gray").chunks(640 * 360).any(|frame| frame.iter().any(|&level| level > 99))
        );
    }
}

/// The frames that go out show the tick in the red of their left edge. So time is counted in ticks, however slow they are.
#[test]
fn the_picture_answers_osc_and_the_camera_within_three_ticks() {
    let scene = "world = { size = [64, 36], tick_rate = 4 }
        look = { dither = false, bloom = 0, background = 'black' }
        mask.camera = { live = true, threshold = 0.5, resolution = 64, color = 'lime' }
        mask.edge = { shape = { rect = [0, 0, 16, 36] } }
        flock.a = { count = 20_000, form = 'camera', gather = 1, color_by = 'home', opacity = 1, spawn = { rect = [60, 0, 1, 1] }, max_speed = 1e-3 }
        layer.clock = { mask = 'edge', front = true, gradient = { keys = KEYS, ease = 'step' } }";
    let keys: Vec<_> = (0..256).map(|tick| format!("[{}, ['#{tick:02x}0000']]", f64::from(tick) / 4.0)).collect();
    let folder = folder_with(&scene.replace("KEYS", &format!("[{}]", keys.join(", "))));
    let home = folder.path();
    pipe(home, "lens");
    pipe(home, "frames");
    let mut program =
        command(home, "play s.toml --kiosk --device cpu --osc 0 --video-out frames --video-out-size 64x36");
    program.args(["--video-in", "-probesize 32 -f rawvideo -pix_fmt gray -s 64x36 -i lens"]);
    let window = Desktop::start_on(logged(program, home), "640x360");
    let port = osc_port(home);

    let level = Arc::new(Mutex::new(0u8));
    let camera_level = level.clone();
    let mut lens = File::options().write(true).open(home.join("lens")).unwrap();
    std::thread::spawn(move || {
        while {
            let level = *camera_level.lock().unwrap();
            lens.write_all(&[level; 64 * 36]).is_ok()
        } {
            std::thread::sleep(std::time::Duration::from_millis(33));
        }
    });
    let mut frames = File::open(home.join("frames")).unwrap();
    // The tick of the first frame that `is_it`, going by its tick and the colour of its middle.
    let mut first_tick = |is_it: &dyn Fn(u8, &[u8]) -> bool| {
        let mut frame = [0; 64 * 36 * 4];
        loop {
            frames.read_exact(&mut frame).unwrap();
            let tick = frame[(18 * 64 + 4) * 4];
            assert!(tick < 250, "the picture never answered");
            if is_it(tick, &frame[(18 * 64 + 36) * 4..][..3]) {
                return tick;
            }
        }
    };
    let sent = first_tick(&|tick, _| tick >= 8);
    oscsend(&port, &["/look/background", "s", "blue"]);
    let answered = first_tick(&|_, middle| middle[2] > 200);
    *level.lock().unwrap() = 255;
    let gathered = first_tick(&|_, middle| middle[1] > 20);
    println!("OSC took {} ticks, and the camera {}", answered - sent, gathered - answered);
    assert!(answered - sent <= 3 && gathered - answered <= 3, "{sent}, {answered}, {gathered}");
    window.quit();
}

#[test]
fn a_source_that_is_missing_ends_or_stalls_is_tried_again_and_its_last_picture_stays() {
    let folder = folder_with(PIECE);
    let (home, take) = (folder.path(), folder.path().join("s.take"));
    pipe(home, "unread");
    let mut program = command(home, "play s.toml --kiosk --record s.take --device cpu --video-out unread");
    program.args(["--video-in", "camera=-probesize 32 -f rawvideo -pix_fmt gray -s 16x9 -i lens"]);
    let window = Desktop::start_on(logged(program, home), "320x240");
    logs(home, "has failed");
    pipe(home, "lens");
    for (round, outcome) in [(1, "has stalled"), (2, "has ended")] {
        let shown = fs::read_to_string(&take).unwrap().matches("show = ").count();
        let mut lens = File::options().write(true).open(home.join("lens")).unwrap();
        let left_edge: Vec<u8> = (0..16 * 9 * 9).map(|index| 255 * u8::from(index % 16 < 3 - round)).collect();
        lens.write_all(&left_edge).unwrap();
        take_has(&take, "show = ", shown + 1);
        let _held_open = (round == 1).then_some(lens);
        logs(home, outcome);
    }
    window.quit();
    let take = Take::load(take).unwrap();
    assert!(take.commands().iter().all(|(_, command)| matches!(command, Command::Show(..))));
    let mut world = on_cpu(&take.scene(&Default::default()).unwrap());
    world.play(take.clone()).and_then(|()| world.step(take.ticks())).unwrap();
    world.set("flock.a.gather", 1).and_then(|()| world.step(1)).unwrap();
    // The last picture is lit in the first of 16 columns, which is 10 points wide and blurs into the next.
    let furthest = world.agents("a").unwrap().iter().map(|agent| agent.position.x).fold(0.0, f64::max);
    assert!((8.0..13.0).contains(&furthest), "{furthest}");
}

#[test]
fn a_controller_is_learnt_in_the_window_and_saved_with_the_scene() {
    let folder = folder_with("# Mine.\nworld.size = [160, 90]\nflock.a.count = 50\n");
    let home = folder.path();
    pipe(home, "knobs");
    let window = Desktop::open(command(home, &format!("play s.toml --paused --midi ./knobs {WINDOW}")));
    let mut knobs = File::options().write(true).open(home.join("knobs")).unwrap();
    window.act("key period ctrl+f; type a.cohesion");
    until("the binding", || {
        window.act("mousemove 690 106 click 1; key m");
        knobs.write_all(&[0xb3, 21, 127]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(600));
        knobs.write_all(&[0xb3, 21, 127]).unwrap();
        fs::read_to_string(home.join("s.take")).ok().filter(|take| take.contains("\"flock.a.cohesion\" = 5"))
    });
    window.act("key ctrl+s");
    let saved =
        until("the saved scene", || fs::read_to_string(home.join("s.toml")).ok().filter(|text| text.contains("midi")));
    assert_says(&saved, &["# Mine.", "control = 21", "channel = 4"]);
    assert_says(&window.quit(), &["closed at tick 1 "]);
    let world = on_cpu(&throng::Scene::parse(&saved).unwrap());
    assert_eq!(world.midi_commands(&[0xb3, 21, 0]), [Command::set("flock.a.cohesion", 0)]);
}
