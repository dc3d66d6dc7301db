//! What sites and hardware decoders ask of a film: its level, its index, its bit rate and its encoder.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use throng::{Codec, Error, Export, Flock, Look, Scene};

use crate::formats::probe;
use crate::support::*;

/// Fine grain that changes all over, which is as costly as a film gets.
fn grain([width, height]: [u32; 2]) -> Scene {
    Scene::new([width, height])
        .flock("a", Flock::new(width * height / 3).max_speed(300.0).wander(2.0).palette("aurora"))
}

fn field(path: &Path, name: &str) -> String {
    probe(path).lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().into()
}

/// The types of an MP4's outermost boxes.
fn boxes(mut file: &[u8]) -> Vec<String> {
    let mut types = Vec::new();
    while let [a, b, c, d, rest @ ..] = file {
        types.push(String::from_utf8_lossy(&rest[..4]).into());
        file = &file[match u32::from_be_bytes([*a, *b, *c, *d]) {
            1 => u64::from_be_bytes(*rest[4..].first_chunk().unwrap()) as usize,
            short => short as usize,
        }..];
    }
    types
}

#[test]
fn the_built_in_mp4_has_its_index_first_and_a_level_that_its_rate_keeps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    let mut levels = Vec::new();
    for (fps, quality) in [(30, 0), (160, 100), (290, 100), (1000, 100)] {
        let film = Export::to(&path).frames(8).fps(fps).quality(quality);
        let warnings = film.run(&mut on_cpu(&grain([640, 360]).tick_rate(fps))).unwrap().warnings.concat();
        assert_eq!(boxes(&fs::read(&path).unwrap()), ["ftyp", "moov", "mdat", "uuid"]);
        assert_eq!(decoded(&path, "gray").len(), 8 * 640 * 360);
        let (level, megabits) = (field(&path, "level"), field(&path, "bit_rate").parse::<f64>().unwrap() / 1e6);
        // The High profile's limits, from Annex A of H.264.
        let limit = match level.as_str() {
            "41" | "42" => 62.5,
            "50" => 168.75,
            "51" | "52" | "60" => 300.0,
            "61" => 600.0,
            _ => 1000.0,
        };
        assert!(megabits <= limit || warnings.contains("beyond every level"), "level {level} at {megabits} Mbit/s");
        assert_eq!(warnings.contains("--max-bitrate"), level.as_str() > "52", "{warnings}");
        assert_eq!(warnings.contains("too fine"), quality == 100, "{warnings}");
        levels.push(level);
    }
    assert!(levels.is_sorted() && levels[0] == "41" && levels[1].as_str() > "42" && levels[3] == "62", "{levels:?}");
}

#[test]
fn an_mp4_is_the_same_file_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), small_scene().to_toml()).unwrap();
    let films = ["1", "7"].map(|threads| {
        let mut render = command(folder.path(), "render s.toml -o a.mp4 --frames 190 --device cpu");
        finished(render.env("RAYON_NUM_THREADS", threads).output(), 0);
        fs::read(folder.path().join("a.mp4")).unwrap()
    });
    assert!(films[0] == films[1]);

    // Each frame is nearest to its own, so no group is out of order.
    throng(folder.path(), "render s.toml -o a.y4m --frames 190 --device cpu", 0);
    let [found, exact] = ["a.mp4", "a.y4m"].map(|name| decoded(&folder.path().join(name), "gray"));
    let error = |a: &[u8], b: &[u8]| a.iter().zip(b).map(|(a, b)| u64::from(a.abs_diff(*b))).sum::<u64>();
    assert_eq!(found.len(), exact.len());
    for (index, frame) in found.chunks(160 * 90).enumerate() {
        assert_eq!(exact.chunks(160 * 90).enumerate().min_by_key(|(_, other)| error(frame, other)).unwrap().0, index);
    }
}

#[test]
fn a_ceiling_holds_the_bit_rate_and_most_of_it_is_used() {
    let folder = tempfile::tempdir().unwrap();
    for (name, codec) in [("a.mp4", Codec::H264), ("b.mp4", Codec::X264), ("c.mp4", Codec::Hevc), ("d.mp4", Codec::Vp9)]
    {
        let path = folder.path().join(name);
        let film = Export::to(&path).codec(codec).fps(20).frames(50);
        let megabits = |film: Export| {
            assert_eq!(film.run(&mut on_cpu(&grain([160, 96]))).unwrap().warnings, [""; 0], "{codec}");
            assert_eq!(decoded(&path, "gray").len(), 50 * 160 * 96);
            field(&path, "bit_rate").parse::<f64>().unwrap() / 1e6
        };
        let (free, capped) = (megabits(film.clone()), megabits(film.max_bitrate(0.5)));
        assert!(free > 0.8 && (0.25..=0.5).contains(&capped), "{codec}: {free}, and then {capped}");
    }
    let mut world = on_cpu(&grain([160, 96]));
    let starved = Export::to(folder.path().join("e.mp4")).frames(5).max_bitrate(0.001).run(&mut world).unwrap();
    assert_says(&starved.warnings.concat(), &["could not keep to 0.001 Mbit/s"]);
    for (name, megabits, why) in
        [("a.png", 5.0, "no bit rate"), ("a.mov", 5.0, "no bit rate"), ("a.mp4", f64::NAN, "from 0.001")]
    {
        assert_says(&refusal(Export::to(name).max_bitrate(megabits).check(&world)), &[why]);
    }
}

#[test]
fn a_ceiling_that_a_film_keeps_anyway_does_not_starve_a_lone_last_frame() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    let scene = small_scene().look(Look::new().trail(0.1));
    let film = Export::to(&path).frames(121);
    film.run(&mut on_cpu(&scene)).unwrap();
    let (free, megabits) = (decoded(&path, "gray"), field(&path, "bit_rate").parse::<f64>().unwrap() / 1e6);
    film.max_bitrate(1.15 * megabits).run(&mut on_cpu(&scene)).unwrap();
    assert!(decoded(&path, "gray")[120 * 160 * 90..] == free[120 * 160 * 90..]);
}

#[test]
fn any_encoder_of_ffmpeg_makes_a_film_or_fails_before_the_first_frame() {
    let folder = tempfile::tempdir().unwrap();
    let orange = Scene::new([64, 48]).look(Look::new().background("rgb(240 120 30)"));
    for (encoder, name) in
        [("mpeg4", "a.mp4"), ("ffv1", "a.mkv"), ("libvpx", "b.mkv"), ("qtrle", "a.mov"), ("libx264", "b.mp4")]
    {
        let path = folder.path().join(name);
        // Over five seconds, so that segments are joined.
        Export::to(&path).encoder(encoder).fps(4).frames(30).run(&mut on_cpu(&orange)).unwrap();
        let pixels = decoded(&path, "rgb24");
        assert_eq!(pixels.len(), 30 * 64 * 48 * 3, "{encoder}");
        let last = &pixels[pixels.len() - 3..];
        assert!(
            last.iter().zip([240, 120, 30]).all(|(found, wanted)| found.abs_diff(wanted) <= 4),
            "{encoder}: {last:?}"
        );
    }
    let mut world = on_cpu(&orange);
    let film = |name: &str, encoder: &str| Export::to(folder.path().join(name)).encoder(encoder);
    // H.261 takes only two sizes of frame, and WebM cannot hold MPEG-4.
    for (export, why) in [
        (film("x.mkv", "h261"), "trial frame"),
        (film("x.webm", "mpeg4"), "trial frame"),
        (film("x.mp4", "nonesuch"), "no encoder `nonesuch`"),
    ] {
        let Err(Error::Encoder(message)) = export.run(&mut world) else { panic!("{why}") };
        assert_says(&message, &[why]);
    }
    assert_eq!(world.tick(), 0);
    assert_says(&refusal(film("x.mp4", "mpeg4 -y other.mp4").check(&world)), &["no name"]);
    assert_says(&refusal(film("x.png", "mpeg4").check(&world)), &["takes no encoder"]);
    assert_says(&refusal(film("x.mp4", "mpeg4").codec(Codec::Hevc).check(&world)), &["not both"]);
    let clear = on_cpu(&orange.look(Look::new().background("transparent")));
    assert_says(&refusal(film("x.mp4", "mpeg4").check(&clear)), &["no alpha"]);
    film("x.mov", "qtrle").check(&clear).unwrap();
}

/// A command whose `ffmpeg` is this shell script, in which the real one is `ffmpeg`.
#[cfg(unix)]
fn with_ffmpeg(folder: &Path, script: &str, arguments: &str) -> std::process::Command {
    use std::os::unix::fs::PermissionsExt;
    let path = folder.join("programs/ffmpeg");
    fs::create_dir_all(folder.join("programs")).unwrap();
    fs::write(&path, format!("#!/bin/sh\nPATH='{}'\n{script}\n", std::env::var("PATH").unwrap())).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = command(folder, arguments);
    command.env("PATH", folder.join("programs"));
    command
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_drops_frames_or_lacks_the_sounds_encoder_is_found_out() {
    let folder = tempfile::tempdir().unwrap();
    let render = "render pulse -o a.webm --size 64x36 --frames 20 --device cpu --set world.preroll=0";
    let lossy = r#"case "$*" in *rawvideo*) tail -c 92160 | ffmpeg "$@" ;; *) ffmpeg "$@" ;; esac"#;
    assert_says(&finished(with_ffmpeg(folder.path(), lossy, render).output(), 1).1, &["kept 10 of the 20 frames"]);
    let errors = finished(with_ffmpeg(folder.path(), r#"ffmpeg "$@" | grep -v libopus"#, render).output(), 1).1;
    assert!(errors.contains("no libopus") && !errors.contains("rendering"), "{errors}");
    assert_eq!(files_in(folder.path()), ["programs"]);
}

#[test]
fn a_film_that_cannot_take_its_name_is_kept_under_another() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film.mp4");
    // No rename replaces a folder, as none on Windows replaces a file that is being played.
    let failed = Export::to(&path).frames(9).run_with(&mut on_cpu(&small_scene()), |_| {
        fs::create_dir_all(&path).unwrap();
        ControlFlow::Continue(())
    });
    assert_says(&failed.unwrap_err().to_string(), &["cannot write", "film-2.mp4 instead"]);
    assert_eq!(files_in(folder.path()), ["film-2.mp4", "film.mp4"]);
    assert_eq!(decoded(&folder.path().join("film-2.mp4"), "gray").len(), 9 * 160 * 90);
}

#[test]
fn sound_that_players_read_is_read_and_goes_into_a_film_at_48_khz() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let tone = |options: &str, name: &str| {
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.args("-v error -f lavfi -i sine=440:d=1".split(' ')).args(options.split(' ')).arg(home.join(name));
        finished(ffmpeg.output(), 0);
        fs::read(home.join(name)).unwrap()
    };
    let scene =
        |file: Vec<u8>| Scene::parse("world.size = [64, 36]\naudio.file = 'sound'").unwrap().attach("sound", file);
    let samples = |file: Vec<u8>| on_cpu(&scene(file)).sound().unwrap().0.to_vec();
    let wav = tone("-ar 96000", "a.wav");
    assert!(samples(tone("-ar 96000 -rf64 always", "b.wav")) == samples(wav.clone()));
    Export::to(home.join("a.mp4")).frames(9).run(&mut on_cpu(&scene(wav))).unwrap();
    assert_eq!(field(&home.join("a.mp4"), "sample_rate"), "48000");

    let bare = "-write_xing 0 -id3v2_version 0 -b:a 64k -ar 48000";
    let (mono, stereo) = (tone(&format!("{bare} -ac 1"), "a.mp3"), tone(&format!("{bare} -ac 2"), "b.mp3"));
    assert_eq!(samples([&mono[..], &stereo].concat()).len(), samples(mono.clone()).len() + samples(stereo).len());
    // Every frame is 192 bytes long. This spoils what follows the header of one.
    let mut spoilt = mono;
    spoilt[10 * 192 + 4..][..17].fill(255);
    assert_says(&scene(spoilt).check().unwrap().warnings.concat(), &["packets that cannot be decoded, 1 in all"]);
}
