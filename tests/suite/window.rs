//! `throng play` and sketches, in a real window.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use throng::{Command, Fit, Material, Scene, Spawn, Take, View};

use crate::desktop::{Desktop, PICTURE, WINDOW, until};
use crate::support::*;

/// Two pixels of the picture to a point.
const TANK: &str = "# A small tank.
[world]
size = [320, 180]
edges = \"bounce\"

[flock.fish]                # they make for the right
count = 200
capacity = 300
sprite = \"fish\"
spawn = { rect = [10, 10, 80, 160] }
max_speed = 150
separation = 1.5
cohesion = 0.8              # the slider moves this
follow = 3

[terrain]
cells = [80, 45]

[route.home]
goal = [310, 90]

[look]
trail = 0.1
";

fn tank() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tank.toml"), TANK).unwrap();
    folder
}

fn play(folder: &Path, arguments: &str) -> Desktop {
    Desktop::open(command(folder, &format!("play {arguments} --paused {WINDOW}")))
}

fn replayed(folder: &Path, arguments: &str) -> String {
    throng(folder, &format!("run {arguments}"), 0).0.split_once("digest ").unwrap().1.trim().into()
}

/// Waits until the take's file has a command that `is_it`.
#[track_caller]
fn recorded(path: &Path, is_it: impl Fn(&Command) -> bool) {
    until("the command in the take", || {
        Take::load(path).ok()?.commands().iter().any(|(_, command)| is_it(command)).then_some(())
    });
}

fn sets(path: &'static str) -> impl Fn(&Command) -> bool {
    move |command| matches!(command, Command::Set(changes) if changes.iter().any(|(changed, _)| changed == path))
}

#[test]
fn a_wall_and_a_slider_replay_on_another_device_to_the_digest_that_the_window_showed() {
    for (live, other) in [("gpu", "cpu"), ("cpu", "gpu")] {
        let folder = tank();
        let (home, take) = (folder.path(), folder.path().join("tank.take"));
        let window = play(home, &format!("tank.toml --device {live}"));
        window.act("key period period period 8");
        window.digest_at(3);
        window.drag(1, [320, 20 + 36], [320, 300 + 36]);
        recorded(&take, |command| matches!(command, Command::Paint(Material::Wall, _)));

        window.act("key space ctrl+f; type fish.cohesion");
        window.drag(1, [800, 111], [850, 111]);
        window.title_with("tank*");
        window.act("key ctrl+s");
        let saved = until("the save", || fs::read_to_string(home.join("tank.toml")).ok().filter(|text| text != TANK));
        until("a second of the run", || Take::load(&take).ok().filter(|take| take.ticks() > 60));
        window.act("mousemove 900 300 key Escape space");
        let title = window.title_with("tank: paused at");
        let tick: u64 = title.split(['k', ',']).nth(2).unwrap().trim().parse().unwrap();
        let digest = window.digest_at(tick);

        // The window shows the very frame of an export, once its notice has gone.
        throng(
            home,
            &format!(
                "render tank.toml --take tank.take --device {other} -o end.png --size 640x360 --frames {}",
                tick + 1
            ),
            0,
        );
        window.shows(PICTURE, &home.join("end.png"));
        assert_says(&window.quit(), &[&format!("tick {tick} "), &digest, "tank.take"]);
        assert_eq!(replayed(home, &format!("tank.toml --take tank.take --device {other} --dump end")), digest);
        assert_ne!(replayed(home, &format!("tank.toml --ticks {tick} --device cpu")), digest);
        assert_eq!(
            fs::read_to_string(home.join("end/terrain.csv")).unwrap().lines().nth(20).unwrap().split(',').nth(40),
            Some("1")
        );

        let changed: Vec<_> = saved.lines().zip(TANK.lines()).filter(|(now, before)| now != before).collect();
        assert!(
            matches!(changed[..], [(now, _)] if now.starts_with("cohesion = ") && now.ends_with("# the slider moves this")),
            "{saved}"
        );
    }
}

#[test]
fn every_tool_is_recorded_and_a_crash_loses_none_of_it() {
    let folder = tank();
    let (mut window, take) = (play(folder.path(), "tank.toml --device cpu"), folder.path().join("tank.take"));
    type Recognise<'a> = &'a dyn Fn(&Command) -> bool;
    let tools: [(u32, Recognise); 9] = [
        (1, &sets("flock.fish.seek")),
        (2, &sets("flock.fish.flee")),
        (3, &|command| matches!(command, Command::Spawn(..))),
        (4, &|command| matches!(command, Command::RemoveNearest(_, [50.0, 32.0]))),
        (5, &|command| matches!(command, Command::RemoveIn(_, [50.0, 32.0, 25.0, 50.0]))),
        (6, &|command| matches!(command, Command::Paint(Material::Sand, _))),
        (7, &|command| matches!(command, Command::Paint(Material::Water, _))),
        (9, &|command| matches!(command, Command::Paint(Material::Empty, _))),
        (0, &sets("route.home.goal")),
    ];
    for (key, is_it) in tools {
        window.act(&format!("key {key} mousemove 100 100 mousedown 1 key period mousemove 150 200 mouseup 1"));
        recorded(&take, is_it);
    }
    window.act("key shift+period");
    let digest = window.digest_at(69);
    until("the tick in the take", || Take::load(&take).ok().filter(|take| take.ticks() == 69));
    window.kill();
    assert_eq!(replayed(folder.path(), "tank.toml --take tank.take --device gpu"), digest);

    // Attracting and repelling leave the scene's own values behind them.
    let mut world = on_cpu(&throng::Scene::parse(TANK).unwrap());
    world.play(Take::load(&take).unwrap()).and_then(|()| world.step(69)).unwrap();
    assert_eq!(["seek", "flee"].map(|key| world.get(&format!("flock.fish.{key}")).unwrap()), [0.0.into(), 0.0.into()]);
}

#[test]
fn looking_and_scrubbing_change_nothing_and_a_new_past_starts_a_new_take() {
    let folder = tank();
    let (home, window) = (folder.path(), play(folder.path(), "tank.toml --device gpu"));
    let start = window.digest_at(0);
    window.act("key 4 shift+period mousemove 100 100 click 1 key shift+period shift+period");
    let end = window.digest_at(180);
    window.act("key v o sleep 0.3 click 4 click 4 sleep 0.3 key o sleep 0.3 key o f sleep 0.3 click 1 key comma");
    let before_end = window.digest_at(179);
    window.drag(3, [300, 200], [200, 150]);
    window.act("key Home");
    assert_eq!(window.digest_at(0), start);
    window.act("key End");
    assert_eq!(window.digest_at(180), end);
    assert_eq!(
        [179, 180].map(|tick| replayed(home, &format!("tank.toml --take tank.take --device cpu --ticks {tick}"))),
        [before_end, end.clone()]
    );

    // The timeline spans ten seconds, from x = 8 to 992.
    window.drag(1, [250, 415], [106, 415]);
    window.act("key c o 8");
    window.digest_at(60);
    window.drag(1, [200, 100], [200, 300]);
    window.act("key period p");
    let branched = window.digest_at(61);
    window.act("key ctrl+e");
    until("the export", || home.join("tank.mp4").exists().then_some(()));
    assert_says(&window.quit(), &["tank-2.take"]);
    assert_eq!(
        ["tank.take", "tank-2.take"].map(|take| replayed(home, &format!("tank.toml --take {take} --device cpu"))),
        [end, branched.clone()]
    );
    assert_eq!(replayed(home, "tank.mp4 --ticks 61 --device cpu"), branched);
    assert_eq!(decoded(&home.join("tank.mp4"), "gray").len(), 62 * 1920 * 1080);
    assert_eq!(decoded(&home.join("tank-61.png"), "gray").len(), 640 * 360);
}

#[test]
fn what_is_done_faster_than_the_window_keeps_up_happens_in_order_and_at_its_tick() {
    let folder = tank();
    let (home, window) = (folder.path(), play(folder.path(), "tank.toml --device gpu"));
    window.act_at_once(
        "key shift+period shift+period 8 mousemove 100 100 click 1 key 4 shift+period mousemove 200 200 click 1 \
         key period p Home p End ctrl+f n r Escape period p ctrl+q",
    );
    let printed = window.ended();
    let take = Take::load(home.join("tank.take")).unwrap();
    assert!(
        matches!(take.commands(), [(120, Command::Paint(..)), (180, Command::RemoveNearest(..))]),
        "{:?}",
        take.commands()
    );
    assert_says(&printed, &["tick 182 ", &replayed(home, "tank.toml --take tank.take --device cpu")]);
    for tick in [0, 181, 182] {
        let render = "render tank.toml --take tank.take --device cpu -o expected.png --size 640x360";
        throng(home, &format!("{render} --frames {}", tick + 1), 0);
        let [shot, expected] = [format!("tank-{tick}.png"), "expected.png".into()].map(|name| home.join(name));
        assert!(decoded(&shot, "rgb24") == decoded(&expected, "rgb24"), "tick {tick}");
    }
}

#[test]
fn quitting_does_not_wait_out_a_long_winding_and_still_does_what_was_asked() {
    let folder = tank();
    let (home, scene) = (folder.path(), Scene::parse(TANK).unwrap());
    fs::write(home.join("long.take"), on_cpu(&scene).begin_take().with_commands([], 1 << 30).to_text()).unwrap();
    let window = play(home, "tank.toml --take long.take --device cpu");
    window.act("key End p");
    assert_says(&window.quit(), &["tick "]);
    let is_png = |entry: &fs::DirEntry| entry.path().extension().is_some_and(|ending| ending == "png");
    assert_eq!(fs::read_dir(home).unwrap().flatten().filter(is_png).count(), 1);
}

#[test]
fn saving_in_an_editor_reloads_and_a_mistake_shows_while_the_last_good_version_runs_on() {
    let folder = tempfile::tempdir().unwrap();
    let (home, scene) =
        (folder.path(), "[world]\nsize = [320, 180]\n[flock.a]\ncount = 50\nrule = 'r.wgsl'\nflow = 1\n");
    let save =
        |name: &str, text: &str| throng::write_whole(home.join(name), |file| file.write_all(text.as_bytes())).unwrap();
    let rule =
        |force: &str| save("r.wgsl", &format!("fn steer(me: Agent, sum: vec4f) -> vec2f {{\n return {force};\n}}"));
    save("s.toml", scene);
    rule("vec2f(9.0)");
    let window = play(home, "s.toml");
    window.act("key period");
    window.digest_at(1);

    // A live value becomes a command, and the run goes on.
    save("s.toml", &scene.replace("flow = 1", "flow = 30"));
    recorded(&home.join("s.take"), sets("flock.a.flow"));
    save("s.toml", &scene.replace("flow", "flwo"));
    window.title_with("s.toml:6: unknown key");
    window.act("key period Escape");
    assert_eq!(window.digest_at(2), replayed(home, "boids --take s.take --ticks 2"));

    save("s.toml", &scene.replace("50", "60"));
    window.digest_at(0);
    window.act("key period");
    let first = window.digest_at(1);
    rule("me.velocty");
    window.title_with("r.wgsl:2");
    rule("vec2f(-90.0)");
    window.digest_at(0);
    window.act("key period");
    assert!(window.digest_at(1) != first && window.digest_at(1) == replayed(home, "s.toml --ticks 1"));
    window.act("key n");
    assert_eq!(window.digest_at(0), replayed(home, "s.toml --ticks 0 --seed 1"));
    window.quit();
}

#[test]
fn the_picture_is_exact_on_hidpi_and_after_resizing_and_hiding() {
    let folder = tank();
    let (home, mut program) =
        (folder.path(), command(folder.path(), &format!("play tank.toml --device gpu --paused {WINDOW}")));
    program.env("WINIT_X11_SCALE_FACTOR", "2");
    let window = Desktop::open(program);
    let exported = |size: &str| -> PathBuf {
        throng(home, &format!("render tank.toml --device cpu --frames 4 --size {size} -o {size}.png"), 0);
        home.join(format!("{size}.png"))
    };
    window.act("mousemove 2040 1020 key period period period");
    window.shows([0, 72, 1280, 720], &exported("1280x720"));
    window.act("windowsize WINDOW 1 1; sleep 0.3; windowunmap --sync WINDOW; sleep 0.3; windowmap --sync WINDOW; windowsize WINDOW 777 501; windowfocus --sync WINDOW; key h");
    window.shows([0, 0, 777, 501], &exported("777x501"));
    assert_says(&window.quit(), &["tick 3 "]);
    assert!(!home.join("tank.take").exists());
}

#[test]
fn the_sound_plays_along_and_the_pointer_leads() {
    let folder = tempfile::tempdir().unwrap();
    let (home, player) = (folder.path(), folder.path().join("pacat"));
    throng(home, "new s --from pulse", 0);
    fs::write(
        home.join("s.toml"),
        "world.size = [320, 180]\naudio.file = 'pulse.wav'\n[flock.a]\ncount = 9\nseek = 2\ntarget = 'pointer'",
    )
    .unwrap();
    fs::write(&player, "#!/bin/sh\nexec /bin/cat > heard\n").unwrap();
    fs::set_permissions(&player, fs::Permissions::from_mode(0o755)).unwrap();
    let mut program = command(home, &format!("play s.toml --device cpu --paused {WINDOW}"));
    program.env("PATH", home);
    let window = Desktop::open(program);
    window.act("mousemove 100 136 key space");
    let heard =
        until("half a second of sound", || fs::read(home.join("heard")).ok().filter(|heard| heard.len() >= 48_000));
    recorded(&home.join("s.take"), |command| *command == Command::Set(vec![("world.pointer".into(), [50, 50].into())]));
    let printed = window.quit();
    assert_says(&printed, &[&replayed(home, "s.toml --take s.take --device gpu")]);
    // The file has 32,000 samples a second, so every other one is every third of these.
    let wav = fs::read(home.join("pulse.wav")).unwrap();
    assert!(heard[..48_000].chunks(2).step_by(3).eq(wav[44..][..32_000].chunks(2).step_by(2)));
    assert_says(&throng(home, "render s.toml -o a.png --frames 1", 0).1, &["follows the pointer", "[160, 90]"]);
}

#[test]
fn with_no_display_it_points_to_render() {
    let folder = tank();
    for display in ["", ":4913"] {
        let output =
            command(folder.path(), "play tank.toml").env("DISPLAY", display).env_remove("WAYLAND_DISPLAY").output();
        assert_says(&finished(output, 1).1, &["no display", "throng render"]);
    }
    assert_says(&throng(folder.path(), "play tank.toml --set flock.fish.min_speed=900", 2).1, &["min_speed"]);
}

#[test]
fn a_sketch_is_the_same_run_in_its_window_and_as_an_export() {
    let folder = tempfile::tempdir().unwrap();
    let sketch = |arguments: &str| {
        let path = Path::new(env!("CARGO_BIN_EXE_throng")).with_file_name("examples").join("sketch");
        assert!(path.exists(), "run `cargo test` without `--test`, or `cargo build --examples` first");
        let mut sketch = std::process::Command::new(path);
        sketch.current_dir(folder.path()).args(arguments.split(' '));
        sketch
    };
    let window = Desktop::start(sketch(&format!("--device cpu {WINDOW}")));
    until("the sketch run", || Take::load(folder.path().join("sketch.take")).ok().filter(|take| take.ticks() > 5));
    window.act("key space Home period period period period period");
    let digest = window.digest_at(5);
    window.quit();
    assert_says(
        &finished(sketch("-o a.png --seconds 0.1 --size 64x36 --device gpu").output(), 0).1,
        &["tick 5,", &digest],
    );
    assert_eq!(replayed(folder.path(), "a.png --ticks 5"), digest);
    assert_says(&finished(sketch("--what").output(), 1).1, &["-o OUT"]);
}

#[test]
fn a_click_sends_a_tank_and_the_arrows_drive_it() {
    let folder = tempfile::tempdir().unwrap();
    let (home, take) = (folder.path(), folder.path().join("hunt.take"));
    let scene =
        "world.size = [320, 180]\nterrain.cells = [32, 18]\n[mites.swarm]\ncount = 60\n[tank.one]\nposition = [55, 55]";
    fs::write(home.join("hunt.toml"), scene).unwrap();
    let window = play(home, "hunt.toml --device cpu");
    window.act("key t");
    window.drag(1, [230, 110 + 36], [230, 110 + 36]);
    recorded(&take, sets("tank.one.goal"));
    window.act("key shift+period shift+period");
    window.digest_at(120);
    window.act("keydown Down key shift+period");
    window.digest_at(180);
    window.act("keyup Down key shift+period");
    let digest = window.digest_at(240);
    window.quit();

    let mut world = on_cpu(&Scene::parse(scene).unwrap());
    world.play(Take::load(&take).unwrap()).and_then(|()| world.step(120)).unwrap();
    assert_eq!(world.tank("one").unwrap().cell, [11, 5]);
    world.step(120).unwrap();
    assert_eq!((world.tank("one").unwrap().cell, world.digest().unwrap().to_string()), ([11, 8], digest));
}

#[test]
fn the_tools_feed_ants_move_their_nests_and_place_depots() {
    let folder = tempfile::tempdir().unwrap();
    let (home, take) = (folder.path(), folder.path().join("yard.take"));
    let scene = "world.size = [320, 180]\nterrain.cells = [32, 18]\nants.a = { count = 50, piles = 0 }\ndepot.bin.items = 'ore'";
    fs::write(home.join("yard.toml"), scene).unwrap();
    let window = play(home, "yard.toml --device cpu");
    for (done, (key, x)) in
        [("g", 100), ("a", 210), ("z", 320), ("d", 400), ("d", 500), ("u", 400), ("x", 500)].into_iter().enumerate()
    {
        window.act(&format!("key {key}"));
        window.drag(1, [x, 140], [x, 140]);
        until("the command in the take", || Take::load(&take).ok().filter(|take| take.commands().len() > done));
    }
    window.act("key period");
    let digest = window.digest_at(1);
    window.quit();

    let mut world = on_cpu(&Scene::parse(scene).unwrap());
    world.play(Take::load(&take).unwrap()).and_then(|()| world.step(1)).unwrap();
    let (nests, bins) = (world.nests("a").unwrap(), world.depots("bin").unwrap());
    assert_eq!((world.food("a").unwrap().get(5, 5), nests[0].abandoned, nests[1].cell), (Some(254), true, [10, 5]));
    assert_eq!((bins.len(), bins[0].facing, world.digest().unwrap().to_string()), (1, throng::Facing::Down, digest));
}

#[test]
fn keyframes_are_added_moved_and_deleted_on_the_timeline_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let scene = "world.size = [320, 180]\n[flock.a]\ncount = 50\nseek = { keys = [[1, 0], [3, 4, 'back']] }   # mine\n";
    fs::write(home.join("s.toml"), scene).unwrap();
    let window = play(home, "s.toml --device cpu");
    let saves_as = |keys: &str| {
        window.title_with("s*");
        window.act("key ctrl+s");
        let expected = throng::Value::parse(&format!("{{ keys = {keys} }}"));
        until(keys, || {
            Scene::load(home.join("s.toml")).ok().filter(|scene| scene.get("flock.a.seek") == Some(expected.clone()))
        });
        window.title_with("s: paused");
    };
    // The timeline spans ten seconds, from x = 8 to 992. A click on a keyframe chooses its parameter, and the next goes there.
    window.act("mousemove 106 427 sleep 0.3 click 1 sleep 0.6 click 1");
    window.digest_at(60);
    window.act("key shift+period shift+period shift+period");
    window.digest_at(240);
    window.act("key k");
    saves_as("[[1, 0], [3, 4, 'back'], [4, 4]]");
    window.act("mousemove 303 427 sleep 0.3 mousedown 1 sleep 0.3 mousemove 250 427 sleep 0.3 mousemove 205 427 sleep 0.3 mouseup 1");
    saves_as("[[1, 0], [2, 4, 'back'], [4, 4]]");
    window.act("mousemove 106 427 sleep 0.3 click 3");
    saves_as("[[2, 4, 'back'], [4, 4]]");
    window.digest_at(240);
    window.act("key Delete");
    saves_as("[[2, 4, 'back']]");
    assert_eq!(window.digest_at(240), replayed(home, "s.toml --ticks 240 --device cpu"));
    assert_says(&fs::read_to_string(home.join("s.toml")).unwrap(), &["# mine"]);
    window.quit();
}

#[test]
fn in_3d_a_drag_orbits_the_wheel_dollies_and_tools_act_at_the_subject() {
    let folder = tempfile::tempdir().unwrap();
    let (home, take) = (folder.path(), folder.path().join("box.take"));
    let camera = "camera = { position = [20, 20, -40], look_at = [20, 20, 20] }";
    fs::write(
        home.join("box.toml"),
        format!("world.size = [40, 40, 40]\n{camera}\nflock.a = {{ count = 300, capacity = 400 }}\n"),
    )
    .unwrap();
    let window = play(home, "box.toml --device cpu");
    window.act("key 3 mousemove 320 216 click 1");
    let is_middle = |ball: &[f64; 4]| ball[..3].iter().all(|at| (at - 20.0).abs() < 0.01);
    recorded(&take, |command| matches!(command, Command::Spawn(_, Spawn::Ball(ball), _) if is_middle(ball)));

    // Three fifths of the picture's height is a quarter turn. Then come the wheel, and "Keep this view".
    window.drag(3, [320, 216], [536, 216]);
    window.act("click 4");
    until("the view in the take", || {
        window.act("mousemove 450 62 click 1");
        Take::load(&take).ok()?.commands().iter().any(|(_, command)| sets("camera.position")(command)).then_some(())
    });
    let mut world = on_cpu(&Scene::load(home.join("box.toml")).unwrap());
    world.play(Take::load(&take).unwrap()).and_then(|()| world.step(1)).unwrap();
    let position = View::new(&mut world, [640, 360], Fit::Contain).unwrap().camera_position(&world) - 20.0;
    assert!((30.0..59.0).contains(&position.x.abs()) && position.y.hypot(position.z) < 0.1, "{position}");
}
