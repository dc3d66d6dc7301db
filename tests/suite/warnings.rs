//! Whatever is ignored, dropped or guessed is named.

use std::fs;

use throng::{Command, Scene, Take};

use crate::support::*;

fn warnings(scene: &str) -> String {
    Scene::parse(scene).unwrap().check().unwrap().warnings.join("\n")
}

#[test]
fn built_in_scenes_have_none() {
    for name in Scene::built_in_names() {
        assert_eq!(Scene::built_in(name).unwrap().check().unwrap().warnings, [""; 0], "{name}");
    }
}

#[test]
fn a_flag_with_no_effect_is_named() {
    let folder = sample("output-over-input");
    let notes = |arguments: &str| throng(folder.path(), &format!("{arguments} --device cpu"), 0).1;
    for (output, flag) in [
        ("a.png", "--samples 4"),
        ("a.png", "--quality 9"),
        ("a.png", "--paths 9"),
        ("a.png", "--paper a3"),
        ("a.png", "--alpha straight"),
        ("a.png", "--fit cover"),
        ("a.y4m", "--quality 9"),
        ("a.mov", "--quality 9"),
        ("a.mp4", "--depth 8"),
        ("a.mp4", "--mute"),
        ("a.svg", "--size 9x9"),
        ("a.svg", "--fit cover"),
        ("a.svg", "--transparent"),
        ("a.svg", "--checkpoint-every 1"),
    ] {
        let name = flag.split(' ').next().unwrap();
        let expected = format!("note: `{name}` has no effect");
        assert_says(&notes(&format!("render plain.toml --frames 1 -o {output} {flag}")), &[&expected]);
    }
    assert_says(&notes("sheet plain.toml -o a.png --seeds 1,2 --seconds 0 --steps 3"), &["`--steps` has no effect"]);
    let all = "--samples 2 --shutter 90 --quality 9 --size 32x32 --fit cover --checkpoint-every 1";
    assert!(!notes(&format!("render plain.toml --frames 1 -o a.gif {all}")).contains("note:"));
}

#[test]
fn a_goal_inside_a_wall_is_named_by_every_command() {
    let folder = sample("route-goal-in-wall");
    for arguments in ["check", "run --ticks 1", "render -o a.png --frames 1", "sheet -o a.png --seeds 1 --seconds 0"] {
        let (out, err) = throng(folder.path(), &format!("{arguments} scene.toml --device cpu"), 0);
        assert_eq!((out + &err).matches("inside a wall").count(), 1, "{arguments}");
    }
    let mut scene = scene_in(&folder);
    assert_says(&scene.check().unwrap().warnings.concat(), &["`route.r.goal`", "160, 30"]);
    scene.set("route.r.goal", [190, 90]).unwrap();
    let mut world = on_cpu(&scene);
    assert_eq!(world.warnings(), [""; 0]);
    let wall = Command::Paint(throng::Material::Wall, throng::Shape::Disc([190.0, 90.0, 5.0]));
    world.play(Take::from_iter([(30, wall)])).unwrap();
    assert_says(&world.warnings().concat(), &["inside a wall", "tick 30"]);
}

#[test]
fn a_setting_that_cannot_show_is_named() {
    let event = |at: f64, set: &str| format!("[[event]]\nat = {at}\nset = {{ {set} }}\n");
    let flock = "flock.a.count = 9\n";
    let palette = event(1.0, "flock.a.palette = 'ember'");
    assert_says(&warnings(&format!("{flock}{palette}")), &["`flock.a.palette` has no effect", "`color_by`"]);
    assert_eq!(warnings(&format!("{flock}{palette}{}", event(2.0, "flock.a.color_by = 'speed'"))), "");
    assert_says(&warnings(&format!("{flock}flock.a.target = [1, 2]")), &["`flock.a.target`", "`seek`"]);
    assert_says(&warnings(&format!("{flock}flock.a.habitat = 'water'\nterrain.cells = [9, 9]")), &["no water"]);

    let [one, two] = [1, 2].map(|seek| event(1.0, &format!("flock.a.seek = {seek}")));
    let contested = format!("{flock}{one}{two}");
    assert_says(&warnings(&contested), &["two events", "`flock.a.seek`", "later in the file"]);
    let mut world = on_cpu(&Scene::parse(&contested).unwrap());
    world.step(61).unwrap();
    assert_eq!(world.get("flock.a.seek").unwrap().as_f64(), Some(2.0));
}

#[test]
fn a_text_mask_is_white_until_it_is_given_a_colour() {
    let scene = "world.size = [40, 40]\nmask.m.text = 'I'\n[flock.a]\ncount = 4000\nspawn = { mask = 'm' }\n\
                 form = 'm'\ncolor_by = 'home'\nblend = 'over'\nsize = 4\n";
    assert_says(&warnings(&format!("{scene}color = 'red'")), &["`mask.m.color`"]);
    let tinted = Scene::parse(&format!("mask.m.color = 'red'\n{scene}")).unwrap();
    assert_eq!(frame_after(&mut on_cpu(&tinted), [40, 40], 0).pixel(20, 20), Some([255, 0, 0, 255]));
}

#[test]
fn other_columns_of_a_spawn_file_are_ignored_and_named() {
    let folder = sample("csv-speed-column");
    let scene = scene_in(&folder);
    assert_says(&scene.check().unwrap().warnings.concat(), &["start.csv", "`v`", "at rest"]);
    let agents = on_cpu(&scene).agents("people").unwrap();
    assert!(agents.len() == 2 && agents.iter().all(|agent| agent.velocity.length() == 0.0));
    fs::write(folder.path().join("start.csv"), "x,y,vel_x,vel_y\n1,2,3,4\n").unwrap();
    assert_says(&refusal(scene.check()), &["`vx` and `vy`"]);
}

#[test]
fn mistakes_say_what_would_do() {
    let mistake = |scene: &str| refusal(Scene::parse(scene).and_then(|scene| scene.check()));
    assert_says(&mistake("mask.m = { text = 'a', font = 'Helvetica' }"), &["Helvetica", "sans-bold", "serif-italic"]);
    assert_says(&mistake("flock.a = { count = 1, seek = 'lots' }"), &["a number", "or a curve"]);
    assert!(!mistake("flock.a.count = 'lots'").contains("curve"));
}

#[test]
fn a_good_render_prints_no_error_without_a_desktop() {
    let folder = sample("output-over-input");
    for device in ["auto", "gpu"] {
        let mut render = command(folder.path(), &format!("render plain.toml -o a.png --frames 1 --device {device}"));
        let (_, err) = finished(render.env_remove("XDG_RUNTIME_DIR").env_remove("WGPU_BACKEND").output(), 0);
        assert!(!err.contains("error"), "{err}");
    }
}

#[test]
fn what_comes_to_nothing_is_named_and_what_may_yet_show_is_not() {
    let base = "world = { size = [200, 100], edges = 'bounce' }\n[flock.a]\ncount = 9\n";
    let wall = "[terrain]\ncells = [100, 50]\nshapes = [{ rect = [80, 20, 40, 40] }]\n";
    let event = |at: u32, command: &str| format!("[[event]]\nat = {at}\n{command}\n");
    let spawn = event(1, "spawn = { flock = 'a', count = 5 }");
    let source = format!("{wall}sources = [{{ disc = [100, 40, 3] }}]\n");
    let erase = |at: u32| event(at, "erase = { rect = [80, 20, 40, 40] }");
    let far_force = "[force.f]\nattract = 1\nrange = 10\nposition";
    for (rest, named) in [
        ("flow_scale = 3".into(), "`flock.a.flow_scale`"),
        ("color_by = 'age'".into(), "`lifetime`"),
        ("color_by = 'panic'".into(), "`fear`"),
        ("size = 0".into(), "blank"),
        ("color = 'black'".into(), "black light"),
        ("[look]\nbackground = 'white'".into(), "light to white"),
        ("blend = 'over'\ncolor = 'red'\n[look]\nbackground = 'red'".into(), "background's"),
        ("blend = 'over'\n[look]\nexposure = 3".into(), "`look.exposure`"),
        ("[camera]\nposition = [2000, 0]".into(), "`camera.position`"),
        ("[audio]\nstart = 3".into(), "`audio.start`"),
        ("[emitter.e]\nrate = 9".into(), "full"),
        (spawn.clone(), "full"),
        ("spawn = { disc = [900, 900, 9] }".into(), "outside its bounds"),
        ("[force.f]\nrange = 10".into(), "`force.f.range`"),
        (format!("{far_force} = [900, 0]"), "does not reach"),
        ("[relation.r]\nflock = 'a'\nother = 'b'\n[flock.b]\ncount = 1".into(), "`relation.r.other`"),
        ("[terrain]\nshapes = [{ rect = [900, 0, 9, 9] }]".into(), "outside the world"),
        (format!("{wall}rays = 1"), "no water"),
        (format!("{wall}doorway = 9"), "`terrain.rooms`"),
        (source.clone(), "`terrain.sources`"),
        (format!("spawn = {{ disc = [100, 40, 5] }}\n{wall}"), "`flock.a.spawn`"),
        (format!("{wall}[mites.m]\ncount = 9\nnests = [[100, 40]]"), "`mites.m.nests`"),
        (format!("{wall}[depot.d]\nitems = 'ore'\nat = [100, 40]"), "`depot.d.at`"),
    ] {
        assert_says(&warnings(&format!("{base}{rest}")), &[named]);
    }
    for rest in [
        "size = { keys = [[0, 0], [1, 2]] }".into(),
        "opacity = 0\ndeposit = 1\n[scent.s]\nbrightness = 1".into(),
        format!("lifetime = 1\n{spawn}"),
        format!("capacity = 20\n{spawn}"),
        format!("{far_force} = {{ keys = [[0, [-900, 0]], [1, [900, 0]]] }}"),
        format!("{source}{}", erase(1)),
        format!("{wall}rays = 1\n{}", event(1, "paint = { material = 'water', disc = [9, 9, 5] }")),
        format!("follow = 1\n{wall}[route.r]\ngoal = [100, 40]\n{}", erase(0)),
    ] {
        let scene = Scene::parse(&format!("{base}{rest}")).unwrap();
        assert_eq!(scene.check().unwrap().warnings, [""; 0], "{rest}");
        assert_eq!(scene.freeze().unwrap().check().unwrap().warnings, [""; 0], "frozen: {rest}");
    }
}
