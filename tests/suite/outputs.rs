//! No command loses a file: not one that it reads, and not one that it has finished.

use std::fs;
use std::ops::ControlFlow;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use throng::{Error, Export};

use crate::support::*;

#[test]
fn no_output_replaces_a_file_that_the_run_reads() {
    let folder = sample("output-over-input");
    let home = folder.path();
    fs::write(home.join("a.take"), "take = 1\n{ tick = 1 }\n").unwrap();
    fs::write(home.join("flock.a.csv"), "x,y\n1,2\n").unwrap();
    fs::write(home.join("placed.toml"), "flock.a.spawn = { file = 'flock.a.csv' }").unwrap();
    throng(home, "render plain.toml -o old.png --frames 1 --save-checkpoint c --device cpu", 0);
    symlink("logo.png", home.join("link.png")).unwrap();
    symlink("logo.png", home.join("f3.png")).unwrap();
    symlink(".", home.join("here")).unwrap();
    fs::hard_link(home.join("logo.png"), home.join("hard.png")).unwrap();
    let before = contents(home);
    for (arguments, input) in [
        ("render scene.toml -o logo.png", "logo.png"),
        ("render scene.toml -o link.png", "logo.png"),
        ("render scene.toml -o hard.png", "logo.png"),
        ("render scene.toml -o here/logo.png", "logo.png"),
        ("render scene.toml -o new/../logo.png", "logo.png"),
        ("render scene.toml -o f%d.png", "logo.png"),
        ("render plain.toml -o z.png --save-checkpoint plain.toml", "plain.toml"),
        ("render plain.toml -o z.png --take a.take --save-checkpoint a.take", "a.take"),
        ("render plain.toml -o z.png --from c --save-checkpoint ./c", "c"),
        ("render old.png -o old.png", "old.png"),
        ("sheet scene.toml -o link.png", "logo.png"),
        ("run placed.toml --ticks 1 --dump .", "flock.a.csv"),
    ] {
        assert_says(&throng(home, &format!("{arguments} --device cpu"), 2).1, &[input, "this run reads"]);
        assert!(contents(home) == before, "{arguments}");
    }
    let appended = fs::File::options().append(true).open(home.join("plain.toml")).unwrap();
    let piped = command(home, "render plain.toml -o - --device cpu").stdout(appended).output();
    assert_says(&finished(piped, 2).1, &["standard output is plain.toml"]);
    assert!(contents(home) == before);

    let refused = Export::to(home.join("link.png")).run(&mut on_cpu(&scene_in(&folder)));
    assert_says(&refusal(refused), &["logo.png"]);
    // The link is no frame of this range.
    throng(home, "render scene.toml -o f%d.png --frames 3 --device cpu", 0);
}

#[test]
fn two_outputs_never_take_one_name() {
    let folder = sample("output-over-input");
    symlink("z.png", folder.path().join("dangling")).unwrap();
    let before = files_in(folder.path());
    for (outputs, cause) in [
        ("z.png --save-checkpoint ./z.png", "one file"),
        ("z.png --save-checkpoint dangling", "one file"),
        ("f/%03d.png --save-checkpoint f/007.png", "one file"),
        ("f/z.png --save-checkpoint f", "folder of"),
        ("z.png --save-checkpoint z.png/c", "folder of"),
        ("z.mp4 --save-checkpoint .z.mp4.throng/c", "working folder"),
    ] {
        assert_says(&throng(folder.path(), &format!("render plain.toml --device cpu -o {outputs}"), 2).1, &[cause]);
        assert_eq!(files_in(folder.path()), before);
    }
}

#[test]
fn every_output_is_tried_before_the_first_tick() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir_all(path("5.png")).unwrap();
    fs::write(path("file"), "").unwrap();
    symlink("circle", path("circle")).unwrap();
    let film = |checkpoint: &str| Export::to(path("film.mp4")).save_checkpoint(path(checkpoint));
    let long_name = "x".repeat(300);
    let checkpoints = ["5.png", "new/", "file/c", "circle", &long_name].map(film);
    for export in checkpoints.into_iter().chain(["%d.png", "file/a.svg"].map(|name| Export::to(path(name)))) {
        let mut world = on_cpu(&small_scene());
        let failed = export.run_with(&mut world, |_| panic!("{export:?} began"));
        assert!(matches!(failed, Err(Error::Write { .. })), "{failed:?}");
    }
    assert_eq!(files_in(folder.path()), ["5.png", "circle", "file"]);
}

#[test]
fn a_film_outlives_a_checkpoint_that_cannot_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (film, checkpoint) = (folder.path().join("film.mp4"), folder.path().join("c"));
    let failed = Export::to(&film).frames(5).save_checkpoint(&checkpoint).run_with(&mut on_cpu(&small_scene()), |_| {
        fs::create_dir_all(&checkpoint).unwrap();
        ControlFlow::Continue(())
    });
    assert!(matches!(failed, Err(Error::Write { .. })), "{failed:?}");
    assert_eq!(decoded(&film, "rgb24").len(), 5 * 160 * 90 * 3);
}

#[test]
fn encoded_frames_outlive_an_ffmpeg_that_cannot_join_them() {
    let (folder, programs) = (sample("output-over-input"), tempfile::tempdir().unwrap());
    let path = std::env::var("PATH").unwrap();
    let script = format!("#!/bin/sh\ncase \"$*\" in *concat*) exit 1;; esac\nPATH='{path}' exec ffmpeg \"$@\"\n");
    fs::write(programs.path().join("ffmpeg"), script).unwrap();
    fs::set_permissions(programs.path().join("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut render = command(folder.path(), "render plain.toml -o film.mov --frames 3 --device cpu");
    assert_says(&finished(render.env("PATH", programs.path()).output(), 1).1, &["kept in film.mov.parts"]);
    ffmpeg(&folder.path().join("film.mov.parts"), "-f concat -i list -c copy ../film.mov");
    assert_eq!(decoded(&folder.path().join("film.mov"), "rgb24").len(), 3 * 160 * 90 * 3);
}

#[test]
fn an_output_that_is_a_link_stays_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("store")).unwrap();
    fs::write(path("store/a.png"), "earlier").unwrap();
    for name in ["a.png", "b.mp4", "c.svg", "f0.png"] {
        symlink(format!("store/{name}"), path(name)).unwrap();
        Export::to(path(&name.replace('0', "%d"))).frames(1).run(&mut on_cpu(&small_scene())).unwrap();
        assert!(path(name).is_symlink() && fs::read(path(name)).unwrap().len() > 100, "{name}");
    }
    assert_eq!(files_in(&path("store")), ["a.png", "b.mp4", "c.svg", "f0.png"]);
}

#[test]
fn ranges_share_a_sequence_but_not_a_film() {
    let folder = tempfile::tempdir().unwrap();
    for (name, is_shared) in [("film.mp4", false), ("%d.png", true)] {
        let whole = Export::to(folder.path().join(name)).frames(4);
        let (start, end) = (whole.clone().range(0..2), whole.clone().range(2..4));
        for (first, second) in [(&whole, &end), (&start, &whole), (&start, &end)] {
            let mut meanwhile = None;
            let watch = |_: throng::Progress| {
                meanwhile.get_or_insert_with(|| second.run(&mut on_cpu(&small_scene())));
                ControlFlow::Continue(())
            };
            first.run_with(&mut on_cpu(&small_scene()), watch).unwrap();
            match meanwhile.unwrap() {
                Ok(_) => assert!(is_shared),
                Err(error) => assert!(!is_shared && error.to_string().contains("another render"), "{error}"),
            }
        }
    }
    assert_eq!(files_in(folder.path()), ["0.png", "1.png", "2.png", "3.png", "film.mp4"]);
}

#[test]
fn a_resumed_sequence_goes_back_for_missing_frames() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let frames = |name: &str| Export::to(path(name)).frames(12).checkpoint_every(Duration::ZERO);
    frames("whole/%d.png").run(&mut on_cpu(&small_scene())).unwrap();
    assert!(frames("f/%d.png").run_with(&mut on_cpu(&small_scene()), stop_at(9)).unwrap().resumable);
    fs::remove_file(path("f/5.png")).unwrap();
    fs::write(path("f/3.png"), "").unwrap();
    let resumed = frames("f/%d.png").resume(true).run(&mut on_cpu(&small_scene())).unwrap();
    assert_says(&resumed.warnings.concat(), &["3.png is missing"]);
    assert!(resumed.frames == 12 && contents(&path("f")) == contents(&path("whole")));
}

#[test]
fn a_resumed_sequence_names_frames_that_another_render_has_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let frames = || Export::to(folder.path().join("%d.png")).frames(12).checkpoint_every(Duration::ZERO);
    frames().run_with(&mut on_cpu(&small_scene()), stop_at(9)).unwrap();
    frames().range(2..4).run(&mut on_cpu(&small_scene().seed(9))).unwrap();
    // The same frames again are no other render's.
    frames().range(5..6).run(&mut on_cpu(&small_scene())).unwrap();
    let resumed = frames().resume(true).run(&mut on_cpu(&small_scene())).unwrap();
    assert_says(&resumed.warnings.concat(), &["another render", "2 in all", "2.png"]);
}

#[test]
fn a_film_whose_encoded_part_is_gone_is_not_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let film = || Export::to(folder.path().join("a.y4m")).frames(12).checkpoint_every(Duration::ZERO);
    film().run_with(&mut on_cpu(&small_scene()), stop_at(9)).unwrap();
    fs::remove_file(folder.path().join(".a.y4m.throng/film.part")).unwrap();
    assert_says(&refusal(film().resume(true).run(&mut on_cpu(&small_scene()))), &["film.part", "missing"]);
}

#[cfg(unix)]
#[test]
fn a_frame_that_is_a_link_to_another_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("0.png", folder.path().join("1.png")).unwrap();
    let frames = Export::to(folder.path().join("%d.png")).frames(3);
    assert_says(&refusal(frames.run(&mut on_cpu(&small_scene()))), &["0.png", "1.png", "one file"]);
}

#[test]
fn a_percent_sign_in_a_word_is_no_place_for_a_number() {
    for (name, files) in [
        ("50%density.png", &["50%density.png"][..]),
        ("my%20design.png", &["my%20design.png"]),
        ("film%03d.y4m", &["film%03d.y4m"]),
        ("50%dense-%d.png", &["50%dense-0.png", "50%dense-1.png"]),
        ("%02dleft.png", &["00left.png", "01left.png"]),
        ("f%dleft.png", &["f0left.png", "f1left.png"]),
        ("v2%d.png", &["v20.png", "v21.png"]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let exported = Export::to(folder.path().join(name)).frames(2).run(&mut on_cpu(&small_scene())).unwrap();
        assert_eq!(files_in(folder.path()), files);
        assert_eq!(exported.warnings.concat().contains("is kept as it is"), files[0].contains('%'), "{name}");
        assert_eq!(exported.warnings.concat().contains("frame 0 is"), name == "f%dleft.png");
    }
}
