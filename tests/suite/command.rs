//! The command, as a user runs it.

use std::fs;

use crate::support::*;

const SMALL: &str = "boids --set flock.birds.count=400 --set world.preroll=0.1";

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_new_user_can_start_check_and_render_with_no_driver_or_ffmpeg() {
    let folder = tempfile::tempdir().unwrap();
    let bare = |arguments: &str, status: i32| {
        let mut command = command(folder.path(), arguments);
        finished(
            command
                .env("PATH", "")
                .env("WGPU_BACKEND", "vulkan")
                .env("VK_ICD_FILENAMES", "none")
                .env("VK_DRIVER_FILES", "none")
                .output(),
            status,
        )
    };
    assert_says(&bare("new mine", 0).0, &["mine.toml"]);
    assert_says(&bare("new mine.toml --from murmuration", 2).1, &["exists already"]);
    assert_says(
        &bare("check mine.toml", 0).0,
        &["perception_radius = 20.98", "neighbours         20.0", "turning circle     3.8", "memory"],
    );
    assert_says(&bare("check mine", 2).1, &["did you mean `mine.toml`"]);
    let (out, progress) = bare("render mine.toml -o film.mp4 --frames 3 --size 320x180 --set world.preroll=0", 0);
    let digest = json(&bare("run mine.toml --ticks 2 --json --set world.preroll=0", 0).0)["digest"]
        .as_str()
        .unwrap()
        .to_string();
    assert_says(out.lines().last().unwrap(), &["film.mp4", "on cpu", &digest]);
    assert!(!progress.is_empty() && progress.lines().all(|line| line.starts_with("rendering: ")), "{progress}");
    assert_eq!(decoded(&folder.path().join("film.mp4"), "rgb24").len(), 3 * 320 * 180 * 3);
    assert_says(&bare("run mine.toml --ticks 1 --device gpu", 1).1, &["none was found", "cpu"]);
    assert_says(&bare("verify mine.toml --ticks 1", 1).1, &["no GPU adapter"]);
}

#[test]
fn run_prints_json_and_a_dump_that_spawns_the_same_agents() {
    let folder = tempfile::tempdir().unwrap();
    let run = |more: &str| json(&throng(folder.path(), &format!("run {SMALL} --json {more}"), 0).0);
    let (cpu, gpu) = (run("--ticks 9 --device cpu --dump one"), run("--ticks 9 --device gpu"));
    assert_eq!((&cpu["tick"], &cpu["device"], &cpu["stats"]["agents"]), (&9.into(), &"cpu".into(), &400.into()));
    assert!(
        cpu["digest"] == gpu["digest"] && cpu["device"] != gpu["device"] && cpu["ms_per_tick"].as_f64() > Some(0.0)
    );
    assert_ne!(cpu["digest"], run("--ticks 9 --seed 99")["digest"]);
    run("--ticks 0 --set world.preroll=0 --set flock.birds.spawn.file=one/flock.birds.csv --dump two");
    let [one, two] =
        ["one", "two"].map(|dump| fs::read_to_string(folder.path().join(dump).join("flock.birds.csv")).unwrap());
    assert!(one.starts_with("id,x,y,vx,vy\n0,") && one.lines().count() == 401);
    assert_eq!(one, two);
}

#[test]
fn a_frozen_scene_is_the_same_scene_and_keeps_its_motion_at_another_count() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("frozen.toml"), throng(folder.path(), &format!("check {SMALL} --freeze"), 0).0)
        .unwrap();
    let [first, second] =
        [SMALL, "frozen.toml"].map(|scene| json(&throng(folder.path(), &format!("run {scene} --ticks 9 --json"), 0).0));
    assert_eq!(first["digest"], second["digest"]);
    let [all, draft] = [400, 40].map(|count| {
        throng(folder.path(), &format!("check frozen.toml --freeze --set flock.birds.count={count}"), 0).0
    });
    assert_eq!(all.replace("count = 400", "count = 40"), draft);
}

#[test]
fn verify_and_devices_cover_every_adapter() {
    let (folder, gpus) = (tempfile::tempdir().unwrap(), gpus());
    let (verified, _) = throng(folder.path(), &format!("verify {SMALL} --ticks 5 --size 96x54"), 0);
    let (listed, _) = throng(folder.path(), "devices", 0);
    for name in gpus.iter().map(|gpu| gpu.name()).chain(["cpu".into()]) {
        assert_says(&verified, &[&format!("{name}: tick 5"), "identical"]);
        assert_says(&listed, &[&name, "agents"]);
    }
}

#[test]
fn bad_input_exits_with_2_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("typo.toml"), "[flock.a]\ncount = 5\ncohesoin = 1\n").unwrap();
    let cases: [(&str, &[&str]); 10] = [
        ("check typo.toml", &["typo.toml:3", "cohesoin = 1", "did you mean `cohesion`"]),
        ("check missing.toml", &["cannot read missing.toml"]),
        ("check murmeration", &["did you mean `murmuration`"]),
        ("check boids --set flock.bird.seek=1", &["did you mean `birds`"]),
        ("check boids --set flock.birds.seek", &["PATH=VALUE"]),
        ("check boids --set look.trail=-1", &["look.trail", "from 0 to"]),
        ("run boids --ticks 1 --device nonesuch", &["nonesuch", "cpu"]),
        ("render murmuration -o a.mp4 --size 1921x1080", &["even"]),
        ("render boids -o a.mp4 --seconds 1 --frames 2", &["--frames"]),
        ("render boids -o a.mp4 --fps fast", &["30000/1001"]),
    ];
    for (arguments, parts) in cases {
        let (out, err) = throng(folder.path(), arguments, 2);
        assert_says(&err, parts);
        assert_eq!(out, "");
    }
    assert_eq!(files_in(folder.path()), ["typo.toml"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_a_playable_shorter_film() {
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    let arguments =
        format!("render {SMALL} -o film.mp4 --seconds 600 --checkpoint-every 1e6 --size 320x180 --device cpu");
    let child = command(folder.path(), &arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let begun = || fs::metadata(folder.path().join(".film.mp4.throng/film.part")).is_ok_and(|part| part.len() > 20_000);
    assert!((0..6000).any(|_| begun() || {
        std::thread::sleep(std::time::Duration::from_millis(10));
        false
    }));
    assert!(!folder.path().join("film.mp4").exists());
    finished(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).output(), 0);
    let (out, err) = finished(child.wait_with_output(), 1);
    let frames = decoded(&folder.path().join("film.mp4"), "rgb24").len() / (320 * 180 * 3);
    assert_says(&(out + &err), &[&format!(": {frames} frame"), "interrupted"]);
    assert_eq!(files_in(folder.path()), ["film.mp4"]);
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let folder = tempfile::tempdir().unwrap();
    let (script, _) = throng(folder.path(), "completions bash", 0);
    std::fs::write(folder.path().join("script"), script).unwrap();
    let complete = "source ./script; COMP_WORDS=(throng render --resu); COMP_CWORD=2; _throng throng --resu render; echo $COMPREPLY";
    let bash = std::process::Command::new("bash").current_dir(folder.path()).args(["-c", complete]).output();
    assert_eq!(finished(bash, 0).0, "--resume\n");
    for name in ["render", "play", "sheet", "run", "verify", "check", "new", "completions"] {
        let (help, _) = throng(folder.path(), &format!("{name} --help"), 0);
        let (flags, examples) = help.split_once("Examples:").unwrap();
        assert_says(examples, &[&format!("throng {name} ")]);
        assert!(examples.split_whitespace().filter(|word| word.starts_with("--")).all(|flag| flags.contains(flag)));
    }
}
