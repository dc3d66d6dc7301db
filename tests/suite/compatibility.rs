//! Files of every released format still open, and give what they gave. Their fixtures are never written again.

use std::fs;

use throng::{Checkpoint, Recipe, Scene, Take};

use crate::support::*;

/// At the end of the take.
const DIGEST: &str = "b1ba82b629f12d00";

fn format_2(name: &str) -> std::path::PathBuf {
    format_1("../format-2").join(name)
}

fn scene_and_take() -> (Scene, Take) {
    let take = Take::load(format_1("run.take")).unwrap();
    (take.scene(&everything()).unwrap(), take)
}

#[test]
fn a_scene_of_format_1_keeps_its_digest() {
    let mut world = on_cpu(&everything());
    assert_eq!(world.step(300).and_then(|()| world.digest()).unwrap().to_string(), "8883cc051c0c929c");
}

#[test]
fn a_take_of_format_1_replays_on_every_device() {
    let (scene, take) = scene_and_take();
    assert_same(&gpus(), "the take", &scene, |world| {
        assert_eq!((take.commands().len(), world.doubts(&take).len()), (12, 0));
        world.play(take.clone()).unwrap();
        let frame = frame_after(world, [96, 64], take.ticks());
        assert_eq!(world.digest().unwrap().to_string(), DIGEST);
        frame
    });
}

#[test]
fn a_checkpoint_of_format_1_goes_on_to_the_same_frame() {
    let folder = tempfile::tempdir().unwrap();
    let ((scene, take), out) = (scene_and_take(), folder.path().join("%d.png"));
    let (mut world, checkpoint) = (on_cpu(&scene), Checkpoint::load(format_1("moment.checkpoint")).unwrap());
    assert_eq!(checkpoint.tick(), 20);
    world.play(take).unwrap();
    let export = throng::Export::to(out).frames(41).range(40..41).from_checkpoint(checkpoint);
    assert_eq!(export.run(&mut world).unwrap().warnings, [""; 0]);
    assert_eq!(world.digest().unwrap().to_string(), DIGEST);
    assert!(decoded(&folder.path().join("40.png"), "rgb24") == decoded(&format_1("still.png"), "rgb24"));
}

#[test]
fn recipes_of_format_1_make_their_exports_again() {
    let folder = tempfile::tempdir().unwrap();
    for (name, digest) in [("still.png", DIGEST), ("film.mp4", "3b121ea1f5ba1db2")] {
        let (recipe, again) = (Recipe::load(format_1(name)).unwrap(), folder.path().join(name));
        let mut world = on_cpu(&recipe.scene().unwrap());
        assert_eq!(recipe.warnings(&world), [""; 0]);
        recipe.prepare(&mut world).unwrap();
        recipe.export(&again).run(&mut world).unwrap();
        assert_eq!(world.digest().unwrap().to_string(), digest);
    }
    assert!(decoded(&folder.path().join("still.png"), "rgb24") == decoded(&format_1("still.png"), "rgb24"));
}

/// A key that a release adds is one that older checkpoints lack.
#[test]
fn a_checkpoint_that_lacks_a_key_opens_while_that_key_has_its_default() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut parts) = (folder.path().join("older"), checkpoint_parts(&format_1("moment.checkpoint")));
    let key = parts[0].windows(14).position(|bytes| bytes == b"\ndither = true").unwrap();
    parts[0][key + 1] = b'#';
    write_checkpoint(&path, &parts);
    let (older, mut scene) = (Checkpoint::load(&path).unwrap(), everything());
    on_cpu(&scene).restore(&older).unwrap();
    scene.set("look.dither", false).unwrap();
    assert_says(&refusal(on_cpu(&scene).restore(&older)), &["another scene", "`look.dither` was true, and is false"]);
}

#[test]
fn a_newer_format_of_each_kind_is_refused_as_newer() {
    let folder = tempfile::tempdir().unwrap();
    let newer = |name: &str, number: &[u8]| {
        let (mut bytes, path) = (fs::read(format_1(name)).unwrap(), folder.path().join(name));
        let at = bytes.windows(number.len()).position(|found| found == number).unwrap();
        bytes[at + number.len() - 1] = b'9';
        fs::write(&path, bytes).map(|()| path).unwrap()
    };
    for refused in [
        refusal(Scene::load(newer("scene.toml", b"format = 1"))),
        refusal(Take::load(newer("run.take", b"take = 1"))),
        refusal(Checkpoint::load(newer("moment.checkpoint", b"checkpoint 1"))),
        refusal(Recipe::load(newer("film.mp4", b"format = 1"))),
    ] {
        assert_says(&refused, &["format 9", "throng"]);
    }
}

#[test]
fn a_frame_of_format_2_is_made_again_with_the_take_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let frame = format_2("3.png");
    let (recipe, again) = (Recipe::load(&frame).unwrap(), folder.path().join("again.png"));
    assert_eq!(recipe.take().commands().len(), 200);
    let mut world = on_cpu(&recipe.scene().unwrap());
    assert_eq!(recipe.warnings(&world), [""; 0]);
    recipe.prepare(&mut world).unwrap();
    recipe.export(&again).run(&mut world).unwrap();
    assert!(decoded(&again, "rgb24") == decoded(&frame, "rgb24"));
}

/// `live` has pictures, levels of sound and moving walls. `deep` is a 3D pool.
#[test]
fn live_and_3d_files_play_from_the_start_and_from_their_checkpoints_on_every_device() {
    let gpus = gpus();
    for (name, take, end, digest) in [
        ("live", Take::load(format_2("live.take")).unwrap(), 80, "8e3f85ad7d0b0b2f"),
        ("deep", Take::default(), 30, "04e2e5be30a1c046"),
    ] {
        let scene = Scene::load(format_2(&format!("{name}.toml"))).unwrap();
        let checkpoint = Checkpoint::load(format_2(&format!("{name}.checkpoint"))).unwrap();
        for start in [None, Some(&checkpoint)] {
            assert_same(&gpus, name, &scene, |world| {
                world.play(take.clone()).unwrap();
                start.into_iter().for_each(|start| world.restore(start).unwrap());
                let ticks = end - world.tick();
                let frame = frame_after(world, [96, 54], ticks);
                assert_eq!(world.digest().unwrap().to_string(), digest);
                frame
            });
        }
    }
}

#[test]
fn a_take_that_began_at_a_checkpoint_says_so_and_plays_on_from_it() {
    let take = Take::load(format_2("resumed.take")).unwrap();
    let mut world = on_cpu(&Scene::load(format_2("live.toml")).unwrap());
    assert_says(&world.doubts(&take).concat(), &["from a checkpoint"]);
    world.restore(&Checkpoint::load(format_2("live.checkpoint")).unwrap()).unwrap();
    assert_eq!((world.tick(), world.doubts(&take).len()), (take.first_tick(), 0));
    world.play(take).and_then(|()| world.step(80 - world.tick())).unwrap();
    assert_eq!(world.digest().unwrap().to_string(), "8e3f85ad7d0b0b2f");
}

#[test]
fn the_recipe_of_an_exr_makes_it_again() {
    let folder = tempfile::tempdir().unwrap();
    let (frame, again) = (format_2("deep.exr"), folder.path().join("again.exr"));
    let recipe = Recipe::load(&frame).unwrap();
    let mut world = on_cpu(&recipe.scene().unwrap());
    assert_eq!(recipe.warnings(&world), [""; 0]);
    recipe.prepare(&mut world).unwrap();
    recipe.export(&again).run(&mut world).unwrap();
    assert!(decoded(&again, "gbrpf32le") == decoded(&frame, "gbrpf32le"));
}

/// Other people's programs read these.
#[test]
fn particle_caches_keep_their_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let scene = Scene::load(format_2("deep.toml")).unwrap();
    for (output, kept) in [("%d.ply", "deep.ply"), ("%d.csv", "deep.csv"), ("deep.usda", "deep.usda")] {
        throng::Export::to(folder.path().join(output)).fps(2).frames(2).run(&mut on_cpu(&scene)).unwrap();
        let written = folder.path().join(output.replace("%d", "1"));
        assert!(fs::read(written).unwrap() == fs::read(format_2(kept)).unwrap(), "{kept}");
    }
}
