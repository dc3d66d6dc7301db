//! A recipe makes the very file that carries it.

use std::fs;

use throng::{Checkpoint, Command, Export, Recipe, Take};

use crate::support::*;

#[test]
fn a_recipe_keeps_how_its_file_was_encoded() {
    let folder = with_tone();
    let home = folder.path();
    for (ending, flags) in [
        ("png", "--depth 16 --transparent --alpha premultiplied"),
        ("mp4", "--mute --quality 20"),
        ("mp4", "--codec hevc --max-bitrate 2"),
        ("mov", "--encoder mjpeg --loop 0.1"),
        ("svg", "--paths 3 --paper a5"),
    ] {
        let render = |arguments: String| throng(home, &format!("render {arguments} --device cpu"), 0).1;
        render(format!("scene.toml -o a.{ending} --size 64x36 --frames 12 {flags}"));
        assert!(!render(format!("a.{ending} -o b.{ending}")).contains("note:"), "{flags}");
        let [first, second] = ["a", "b"].map(|name| fs::read(home.join(format!("{name}.{ending}"))).unwrap());
        assert!(first == second, "{flags}");
        // None of it stands in the way of another format.
        render(format!("a.{ending} -o c.png"));
    }
    throng(home, "render scene.toml -o a.mp4 --size 64x36 --frames 12 --mute --device cpu", 0);
    throng(home, "render a.mp4 -o b.mp4 --mute=false --device cpu", 0);
    assert!(!ffmpeg(home, "-i b.mp4 -f s16le -").is_empty());
}

#[test]
fn the_recipe_of_a_stopped_film_is_of_the_frames_that_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["a.mp4", "b.mp4"].map(|name| folder.path().join(name));
    Export::to(&first).frames(50).run_with(&mut on_cpu(&small_scene()), stop_at(7)).unwrap();
    throng(folder.path(), "render a.mp4 -o b.mp4 --device cpu", 0);
    assert!(fs::read(first).unwrap() == fs::read(second).unwrap());
}

#[test]
fn a_checkpoint_of_another_take_is_refused() {
    let folder = sample("from-other-take");
    let home = folder.path();
    let render = |flags: &str, status| throng(home, &format!("render scene.toml --device cpu {flags}"), status).1;
    render("--take a.take -o z.png --range 10..10 --save-checkpoint c", 0);
    render("-o z.png --range 10..10 --save-checkpoint plain", 0);
    assert_says(&render("--take b.take -o z.png --from c", 2), &["another take", "tick 2"]);
    assert_says(&render("--take b.take -o z.png --from plain", 2), &["another take", "tick 2"]);
    assert_says(&render("-o z.png --from c", 2), &["another take", "--take"]);
    assert!(!home.join("z.png").exists());

    // Takes may differ after the checkpoint.
    let later = "take = 1\n{ tick = 2, set = { flock.a.seek = 5.0 } }\n{ tick = 10, set = { flock.a.flee = 9 } }\n";
    fs::write(home.join("later.take"), later).unwrap();
    render("--take later.take -o z.png --frames 30 --from c", 0);
    throng(home, "render z.png -o again.png --device cpu", 0);
    assert!(fs::read(home.join("z.png")).unwrap() == fs::read(home.join("again.png")).unwrap());

    let export = Export::to(home.join("z.png")).frames(30).from_checkpoint(Checkpoint::load(home.join("c")).unwrap());
    assert_says(&export.run(&mut on_cpu(&scene_in(&folder))).unwrap().warnings.concat(), &["no recipe"]);
    assert_says(&refusal(Recipe::load(home.join("z.png"))), &["no recipe"]);
}

#[test]
fn a_sequence_keeps_a_long_take_once() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let nudge = |tick: u64| (tick, Command::Set(vec![("flock.a.seek".into(), (tick as f64 / 7200.0).into())]));
    let mut world = on_cpu(&small_scene());
    world.play((0..7200).map(nudge).collect::<Take>()).unwrap();
    Export::to(home.join("f/%d.png")).size([16, 16]).frames(6).run(&mut world).unwrap();
    let mut files = contents(&home.join("f"));
    let (take, text) = files.pop().unwrap();
    assert!(take.ends_with(".take") && files.len() == 6 && files.iter().all(|(_, bytes)| bytes.len() < 8000));

    // A still holds all of it.
    throng(home, "render f/5.png -o still.png --device cpu", 0);
    assert!(decoded(&home.join("still.png"), "rgb24") == decoded(&home.join("f/5.png"), "rgb24"));
    assert_eq!(Recipe::load(home.join("still.png")).unwrap().take().commands().len(), 7200);

    fs::write(home.join("f").join(&take), &text[..text.len() / 2]).unwrap();
    assert_says(&refusal(Recipe::load(home.join("f/5.png"))), &[&take, "changed"]);
    fs::remove_file(home.join("f").join(&take)).unwrap();
    assert_says(&refusal(Recipe::load(home.join("f/5.png"))), &[&take, "missing"]);
}

#[test]
fn outside_files_of_one_name_are_asked_for_by_their_own_folders() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let mut scene = "world.size = [64, 36]\n".to_string();
    for (name, x) in [("left", 10), ("right", 50)] {
        fs::create_dir_all(home.join("art").join(name)).unwrap();
        fs::write(home.join("art").join(name).join("start.csv"), format!("x,y\n{x},9\n")).unwrap();
        scene += &format!("flock.{name}.spawn = {{ file = '../art/{name}/start.csv' }}\n");
    }
    fs::create_dir(home.join("piece")).unwrap();
    fs::write(home.join("piece/scene.toml"), scene).unwrap();
    throng(home, "render piece/scene.toml -o a.png --frames 2 --device cpu", 0);
    assert_says(&throng(home, "render a.png -o b.png --device cpu", 2).1, &["left/start.csv", "--assets"]);
    throng(home, "render a.png -o b.png --assets art --device cpu", 0);
    assert!(fs::read(home.join("a.png")).unwrap() == fs::read(home.join("b.png")).unwrap());
}

#[test]
fn a_checkpoint_knows_a_file_by_its_contents() {
    let scene = |name: &str, rows: &str| {
        let scene = throng::Scene::parse(&format!("flock.a.spawn = {{ file = '{name}' }}")).unwrap();
        scene.attach(name, format!("x,y\n{rows}\n"))
    };
    let checkpoint = on_cpu(&scene("a.csv", "1,2")).checkpoint().unwrap();
    on_cpu(&scene("b.csv", "1,2")).restore(&checkpoint).unwrap();
    assert_says(&refusal(on_cpu(&scene("a.csv", "1,3")).restore(&checkpoint)), &["a.csv differs"]);
}

#[test]
fn a_checkpoint_between_the_commands_of_one_tick_has_each_of_them_once() {
    let folder = tempfile::tempdir().unwrap();
    let scene = throng::Scene::parse("world.size = [64, 36]\nflock.a = { count = 5, capacity = 99 }").unwrap();
    let mut world = on_cpu(&scene);
    world.step(10).and_then(|()| world.spawn("a", throng::Spawn::Everywhere, 10)).unwrap();
    let checkpoint = world.checkpoint().unwrap();
    world.spawn("a", throng::Spawn::Everywhere, 20).and_then(|_| world.step(5)).unwrap();
    let mut again = on_cpu(&scene);
    again.play(world.take_commands().into_iter().collect()).unwrap();
    let export = Export::to(folder.path().join("a.png")).frames(16).from_checkpoint(checkpoint);
    assert_eq!(export.run(&mut again).unwrap().warnings, [""; 0]);
    assert_eq!((again.count("a").unwrap(), again.difference(&mut world).unwrap()), (35, None));
}
