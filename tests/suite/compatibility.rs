//! Files of every released format still open, and give what they gave. Their fixtures are never written again.

use std::fs;

use throng::{Checkpoint, Recipe, Scene, Take};

use crate::support::*;

/// At the end of the take.
const DIGEST: &str = "b1ba82b629f12d00";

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
    let frame = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-2/3.png");
    let (recipe, again) = (Recipe::load(&frame).unwrap(), folder.path().join("again.png"));
    assert_eq!(recipe.take().commands().len(), 200);
    let mut world = on_cpu(&recipe.scene().unwrap());
    assert_eq!(recipe.warnings(&world), [""; 0]);
    recipe.prepare(&mut world).unwrap();
    recipe.export(&again).run(&mut world).unwrap();
    assert!(decoded(&again, "rgb24") == decoded(&frame, "rgb24"));
}
