//! `throng play --kiosk`.

use std::fs;
use std::path::Path;

use throng::Checkpoint;

use crate::desktop::{Desktop, until};
use crate::drivers::{with_fault, workplace};
use crate::live::{CAMERA, MICROPHONE, PIECE, digest_in, folder_with, logged, logs, osc_port, oscsend, take_has};
use crate::support::*;

const KIOSK: &str = "play s.toml --kiosk --checkpoint last --checkpoint-every 0.25";

#[track_caller]
fn checkpoint_past(folder: &Path, tick: u64) -> Checkpoint {
    until("a later checkpoint", || Checkpoint::load(folder.join("last")).ok().filter(|saved| saved.tick() > tick))
}

#[test]
fn a_kiosk_fills_the_screen_ignores_hands_and_leaves_no_take() {
    let folder = folder_with(
        "world.size = [160, 120]\nflock.a = { count = 1, size = 0.01 }\nlook = { background = 'teal', dither = false }",
    );
    let home = folder.path();
    let window = Desktop::start_on(command(home, "play s.toml --kiosk --monitor 1 --device cpu"), "320x240");
    let is_all_teal =
        || window.grab([0, 0, 320, 240]).chunks(3).filter(|pixel| *pixel == [0, 128, 128]).count() > 320 * 240 - 9;
    until("the picture alone", || is_all_teal().then_some(()));
    window.act("key h space p n 2 ctrl+s; mousemove 99 99 click 1 click 4");
    assert!(window.size() == "320x240" && is_all_teal());
    let summary = window.quit();
    let tick = summary.split(' ').nth(3).unwrap();
    assert_eq!(digest_in(&throng(home, &format!("run s.toml --ticks {tick} --device cpu"), 0).0), digest_in(&summary));
    assert_eq!(files_in(home), ["s.toml"]);
}

#[test]
fn a_kiosk_goes_on_after_a_crash_and_its_take_renders_from_there() {
    let folder = folder_with(PIECE);
    let home = folder.path();
    let start = |flags: &str| {
        let mut program = command(home, &format!("{KIOSK} --device cpu --osc 0 {flags}"));
        program.args(["--video-in", CAMERA]);
        Desktop::start_on(logged(program, home), "320x240")
    };
    let mut window = start("");
    oscsend(&osc_port(home), &["/flock/a/gather", "f", "0.25"]);
    let gather = || {
        let mut world = on_cpu(&throng::Scene::parse(PIECE).unwrap());
        world.restore(&checkpoint_past(home, 20)).and_then(|()| world.get("flock.a.gather")).unwrap().as_f64()
    };
    until("the change in a checkpoint", || (gather() == Some(0.25)).then_some(()));
    window.kill();
    let crashed_at = checkpoint_past(home, 20).tick();

    let window = start("--record s.take");
    take_has(&home.join("s.take"), "show = ", 3);
    let summary = window.quit();
    assert_eq!((Checkpoint::load(home.join("s.take.checkpoint")).unwrap().tick(), gather()), (crashed_at, Some(0.25)));
    let mut world = on_cpu(&throng::Scene::parse(PIECE).unwrap());
    let take = throng::Take::load(home.join("s.take")).unwrap();
    assert_eq!(take.first_tick(), crashed_at);
    assert_says(&world.doubts(&take)[0], &["not the recorded run"]);
    world.restore(&Checkpoint::load(home.join("s.take.checkpoint")).unwrap()).unwrap();
    assert_eq!(world.doubts(&take), [""; 0]);
    world.play(take.clone()).unwrap();
    world.step(take.ticks() - crashed_at).unwrap();
    assert_eq!(world.digest().unwrap().to_string(), digest_in(&summary));
    let range = format!("{crashed_at}..{}", take.ticks() + 1);
    let arguments =
        format!("render s.toml --take s.take --from s.take.checkpoint --fps 30 --range {range} -o f/%d.png");
    let (rendered, notes) = throng(home, &arguments, 0);
    assert_eq!((digest_in(&rendered), notes.contains("not the recorded run")), (digest_in(&summary), false));
    fs::rename(home.join("s.take"), home.join("moved.take")).unwrap();
    let notes = throng(home, "run s.toml --take moved.take", 0).1;
    assert_says(&notes, &[&format!("from a checkpoint at tick {crashed_at}")]);

    for (flags, cause) in [("--seed 9", "another scene"), ("", "damaged")] {
        if flags.is_empty() {
            fs::write(home.join("last"), "throng checkpoint 1\nx").unwrap();
        }
        let _window = start(flags);
        assert_says(&logs(home, "starts afresh"), &[cause]);
    }
}

#[test]
fn a_kiosk_that_starts_again_writes_over_nothing_and_needs_no_take() {
    let folder = folder_with(PIECE);
    let home = folder.path();
    let run_past = |tick: u64, flags: &str, note: &str| {
        let window =
            Desktop::start_on(logged(command(home, &format!("{KIOSK} --device cpu {flags}")), home), "320x240");
        logs(home, note);
        checkpoint_past(home, tick + 10);
        window.quit();
        checkpoint_past(home, tick).tick()
    };
    let tick = run_past(0, "--osc 0", "listening");
    for taken in ["film.mkv", "s.take.checkpoint"] {
        fs::write(home.join(taken), "mine").unwrap();
    }
    let tick = run_past(tick, "--record s.take --video-out film.mkv", "frames go out to film-2.mkv");
    for taken in ["film.mkv", "s.take.checkpoint"] {
        assert_eq!(fs::read_to_string(home.join(taken)).unwrap(), "mine");
    }
    assert!(home.join("s-2.take.checkpoint").is_file() && !decoded(&home.join("film-2.mkv"), "gray").is_empty());
    run_past(tick, "--record film.mkv/s.take", "The take is not being saved");

    fs::remove_file(home.join("last")).unwrap();
    run_past(0, "--take s-2.take", "not the recorded run");
}

#[test]
fn a_kiosk_outlives_a_lost_device_with_its_inputs() {
    for device in ["gpu", "cpu"] {
        let folder = workplace(PIECE);
        let home = folder.path();
        let mut program = with_fault(home, "lose", &format!("{KIOSK} --device {device} --osc 0"));
        program.env("FAULT_FILE", home.join("now")).args(["--video-in", CAMERA]);
        let window = Desktop::start_on(logged(program, home), "320x240");
        checkpoint_past(home, 10);
        fs::write(home.join("now"), "").unwrap();
        logs(home, "the kiosk starts again");
        // The first attempt to start again meets the same fault.
        std::thread::sleep(std::time::Duration::from_secs(3));
        let lost_at = checkpoint_past(home, 10).tick();
        fs::remove_file(home.join("now")).unwrap();
        logs(home, "goes on from its last checkpoint");
        checkpoint_past(home, lost_at + 5);
        oscsend(&osc_port(home), &["/look/background", "s", "red"]);
        until("the picture", || {
            (window.grab([0, 0, 320, 240]).chunks(3).any(|pixel| pixel[0] > 250 && pixel[1] < 9)).then_some(())
        });
        window.quit();
    }
}

#[test]
fn what_can_never_work_is_refused_before_the_piece_starts() {
    let folder = folder_with(PIECE);
    let home = folder.path();
    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for (flags, status, cause) in [
        ("--checkpoint s.toml".into(), 2, "is no checkpoint"),
        ("--monitor 9".into(), 2, "the monitors are: 1"),
        ("--video-in camara=a.mp4".into(), 2, "did you mean `camera`"),
        ("--video-out a.mp4 --video-out-size 161x90".into(), 2, "must be even"),
        ("--video-out - --video-out-fps 0".into(), 2, "a second"),
        (format!("--osc {}", taken.local_addr().unwrap().port()), 1, "cannot listen"),
    ] {
        assert_says(&Desktop::refusal(command(home, &format!("play s.toml --kiosk {flags}")), status), &[cause]);
    }
    assert_eq!(fs::read_to_string(home.join("s.toml")).unwrap(), PIECE);
}

#[test]
#[ignore = "full tier"]
fn slow_a_million_ticks_of_a_kiosk_with_inputs_take_flat_memory_and_disk() {
    let folder =
        folder_with(&PIECE.replace("tick_rate = 30", "tick_rate = 10_000").replace("count = 300", "count = 40"));
    let home = folder.path();
    let mut program = command(home, &format!("{KIOSK} --device cpu --osc 0"));
    program.args(["--video-in", CAMERA, "--sound-in", MICROPHONE, "--video-out", "-f null -"]);
    let window = Desktop::start_on(logged(program, home), "320x240");
    let port = osc_port(home);
    let mut tick = 0;
    let mut samples = Vec::new();
    while tick < 1_000_000 {
        oscsend(&port, &["/flock/a/wander", "f", &(tick % 3).to_string()]);
        tick = checkpoint_past(home, tick).tick();
        samples.push((window.resident_memory(), fs::metadata(home.join("last")).unwrap().len()));
    }
    window.quit();
    let fifths: Vec<_> = samples.chunks(samples.len().div_ceil(5)).collect();
    let memory: Vec<_> = fifths.iter().map(|fifth| mean(fifth.iter().map(|sample| sample.0 as f64))).collect();
    println!("kilobytes in each fifth: {memory:.0?}; {} samples", samples.len());
    // Eight bytes a tick would show as 4,700 kilobytes.
    assert!(memory[4] - memory[1] < 2000.0, "{memory:?}");
    assert!(samples.iter().all(|sample| sample.1 < 20_000));
    assert_eq!(files_in(home), ["errors", "last", "s.toml"]);
}
