//! Exports, read back by independent decoders.

use std::fs::{self, File};
use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use throng::{Blend, Export, Flock, FrameRate, Look, Scene, Spawn, World};

use crate::support::*;

fn png(path: &Path) -> Vec<u8> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgb).unwrap();
    rgb
}

#[test]
fn a_still_is_the_last_frame_of_the_sequence_and_the_views_own() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["new folder/f%03d.png", "é still.PNG"] {
        Export::to(folder.path().join(name)).frames(4).run(&mut on_cpu(&small_scene())).unwrap();
    }
    assert_eq!(files_in(&folder.path().join("new folder")), ["f000.png", "f001.png", "f002.png", "f003.png"]);
    let expected: Vec<u8> = frame_after(&mut on_cpu(&small_scene()), [160, 90], 3)
        .rgba()
        .chunks(4)
        .flat_map(|pixel| pixel[..3].to_vec())
        .collect();
    assert!(
        png(&folder.path().join("new folder/f003.png")) == expected
            && png(&folder.path().join("é still.PNG")) == expected
    );
}

#[test]
fn frame_k_shows_time_k_over_fps_whatever_the_rate_or_device() {
    let folder = tempfile::tempdir().unwrap();
    let gpus = gpus();
    let film = |rate: &str, frames: u64, mut world: World| -> Vec<Vec<u8>> {
        Export::to(folder.path().join("%d.png"))
            .fps(rate.parse::<FrameRate>().unwrap())
            .frames(frames)
            .run(&mut world)
            .unwrap();
        (0..frames).map(|frame| png(&folder.path().join(format!("{frame}.png")))).collect()
    };
    for (slow, fast, step) in [("30", "60", 2), ("24", "120", 5), ("30000/1001", "59.94", 2)] {
        let (few, many) =
            (film(slow, 6, on_cpu(&small_scene())), film(fast, 5 * step as u64 + 1, on_cpu(&small_scene())));
        assert!(few.iter().eq(many.iter().step_by(step)), "{slow} and {fast}");
        assert!(many.windows(2).all(|pair| pair[0] != pair[1]));
        assert!(film(slow, 6, World::on(&small_scene(), gpus[0].clone()).unwrap()) == few);
    }
    let mut world = on_cpu(&small_scene());
    Export::to(folder.path().join("end.png")).fps(FrameRate::new(30_000, 1001)).frames(501).run(&mut world).unwrap();
    assert_eq!(world.tick(), 1001);
}

#[test]
fn saturated_colours_survive_the_mp4() {
    let colors = [
        [255u8, 0, 0],
        [0, 255, 0],
        [0, 0, 255],
        [255, 255, 0],
        [0, 255, 255],
        [255, 0, 255],
        [255, 255, 255],
        [0, 0, 0],
    ];
    let mut scene = Scene::new([640, 80]).look(Look::new().background("gray"));
    for (index, [red, green, blue]) in colors.into_iter().enumerate() {
        let flock = Flock::new(1)
            .spawn(Spawn::Disc([40.0 + 80.0 * index as f64, 40.0, 0.0]))
            .max_speed(0.0)
            .size(76.0)
            .blend(Blend::Over);
        scene = scene.flock(&index.to_string(), flock.color(format!("rgb({red} {green} {blue})")));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bars.mp4");
    Export::to(&path).frames(5).run(&mut on_cpu(&scene)).unwrap();
    for frame in decoded(&path, "rgb24").chunks(640 * 80 * 3) {
        for (index, expected) in colors.iter().enumerate() {
            let found = &frame[3 * (40 * 640 + 40 + 80 * index)..][..3];
            assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 3), "{found:?} for {expected:?}");
        }
    }
}

#[test]
fn an_mp4_has_the_frames_rate_and_tags_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rate) = (folder.path().join("film.mp4"), FrameRate::new(30_000, 1001));
    for name in ["film.mp4", "%d.png"] {
        Export::to(folder.path().join(name))
            .fps(rate)
            .seconds(2.5)
            .size([322, 182])
            .run(&mut on_cpu(&small_scene()))
            .unwrap();
    }
    let (probe, _) = finished(Command::new("ffprobe").args(["-v", "error", "-show_streams"]).arg(&path).output(), 0);
    let tags =
        ["color_space=bt709", "color_primaries=bt709", "color_transfer=bt709", "color_range=tv", "pix_fmt=yuv420p"];
    assert_says(&probe, &tags);
    assert_says(
        &probe,
        &["codec_name=h264", "width=322", "height=182", "avg_frame_rate=30000/1001", "nb_frames=75", "duration=2.5025"],
    );
    let film = decoded(&path, "rgb24");
    assert_eq!(film.len(), 75 * 322 * 182 * 3);
    for (index, frame) in film.chunks(322 * 182 * 3).enumerate() {
        // Colour is kept at half the resolution, so compare brightness.
        let luma = |rgb: &[u8]| 0.2126 * f64::from(rgb[0]) + 0.7152 * f64::from(rgb[1]) + 0.0722 * f64::from(rgb[2]);
        let exact = png(&folder.path().join(format!("{index}.png")));
        let error = mean(frame.chunks(3).zip(exact.chunks(3)).map(|(a, b)| (luma(a) - luma(b)).abs()));
        assert!(error < 2.5, "frame {index} is off by {error}");
    }
}

#[test]
fn a_bad_export_is_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    let to = |name: &str| Export::to(folder.path().join(name));
    let cases = [
        (to("a.mp4").size([161, 90]), "162x90"),
        (to("a.mp4").size([7680, 4320]), "3840x2160"),
        (to("a.png").size([0, 90]), "from 1 to 20000"),
        (to("a.avi"), "film.mp4"),
        (to("%d-%d.png"), "more than one"),
        (to("a.png").frames(0), "from 1 to"),
        (to("a.png").seconds(f64::NAN), "NaN"),
        (to("a.png").seconds(1e300), "from 1 to"),
        (to("a.png").fps(0), "frame rate"),
        (to("a.png").fps(FrameRate::new(30, 0)), "frame rate"),
    ];
    for (export, cause) in cases {
        assert_says(&refusal(export.run_with(&mut on_cpu(&small_scene()), |_| panic!("work began"))), &[cause]);
    }
    assert!(files_in(folder.path()).is_empty());
    fs::write(folder.path().join("file"), "").unwrap();
    let blocked = to("file/a.mp4").run_with(&mut on_cpu(&small_scene()), |_| panic!("work began")).unwrap_err();
    assert_says(&blocked.to_string(), &["cannot write", "a.mp4"]);
}

#[test]
fn an_earlier_file_stands_until_the_new_one_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film.mp4");
    fs::write(&path, "earlier").unwrap();
    for stop_at in [0, 7] {
        let exported = Export::to(&path).run_with(&mut on_cpu(&small_scene()), |progress| {
            assert_eq!(fs::read(&path).unwrap(), b"earlier");
            if progress.frames == stop_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert!(exported.is_ok_and(|exported| exported.stopped && exported.frames == stop_at));
        assert_eq!(files_in(folder.path()), ["film.mp4"]);
    }
    assert_eq!(decoded(&path, "rgb24").len(), 7 * 160 * 90 * 3);
}
