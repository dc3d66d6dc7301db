//! Sound files as people have them, and the sound that films carry.

use std::fs;
use std::path::Path;

use throng::{Audio, Curve, Flock, Scene};

use crate::support::*;

fn hearing(path: &Path) -> Scene {
    let flock = Flock::new(1);
    let mut scene = Scene::new([64, 36]).flock("a", flock).audio(Audio::new().file(path.to_str().unwrap()));
    scene.set("flock.a.seek", Curve::audio("loudness", 0, 1).attack(0).release(0)).unwrap();
    scene
}

/// The loudness at each of these ticks.
fn levels<const N: usize>(path: &Path, ticks: [u64; N]) -> [f64; N] {
    let mut world = on_cpu(&hearing(path));
    ticks.map(|tick| {
        world.step(tick - world.tick()).unwrap();
        world.get("flock.a.seek").unwrap().as_f64().unwrap()
    })
}

/// The first channel as ffmpeg decodes it, with 8,000 samples a second.
fn by_ffmpeg(folder: &Path, name: &str) -> Vec<i16> {
    let bytes = ffmpeg(folder, &format!("-i {name} -af pan=mono|c0=c0 -ar 8000 -f s16le -"));
    bytes.as_chunks().0.iter().map(|&sample| i16::from_le_bytes(sample)).collect()
}

#[test]
fn joined_and_rf64_files_are_as_long_as_ffmpeg_finds_them() {
    let folder = sample("audio-playable-refused");
    for name in ["mono-then-stereo.mp3", "rf64.wav"] {
        let world = on_cpu(&hearing(&folder.path().join(name)));
        let (samples, rate) = world.sound().unwrap();
        let expected = by_ffmpeg(folder.path(), name).len() as f64 / 8000.0;
        assert!((samples.len() as f64 / f64::from(rate) - expected).abs() < 0.1, "{name}");
    }
}

#[test]
fn an_mp3_inside_a_wav_is_heard() {
    let folder = tempfile::tempdir().unwrap();
    let tone = "aevalsrc='0.5*sin(2*PI*440*t)*between(t,0.5,1)':d=1.5:s=44100";
    ffmpeg(folder.path(), &format!("-f lavfi -i {tone} -c:a libmp3lame wrapped.wav"));
    let [before, during, after] = levels(&folder.path().join("wrapped.wav"), [20, 45, 75]);
    assert!(before < 0.1 && during > 0.9 && after < 0.1, "{before} {during} {after}");
}

#[test]
fn every_common_format_is_read_in_time() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), "-f lavfi -i aevalsrc='0.5*sin(2*PI*440*t)*between(t,0.5,1)':d=1.5:s=44100 -ac 2 tone.wav");
    for (name, options) in [
        ("a.m4a", "-c:a aac"),
        ("b.m4a", "-c:a alac"),
        ("a.ogg", "-c:a libvorbis"),
        ("a.aiff", "-c:a pcm_s24be"),
        ("a.flac", "-ac 6 -ar 96000"),
        ("a.mp3", "-ar 8000 -ac 1"),
        ("a.wav", "-c:a pcm_f64le"),
        ("b.wav", "-c:a pcm_u8"),
        ("c.wav", "-c:a pcm_mulaw"),
        ("d.wav", "-c:a adpcm_ima_wav"),
        ("e.wav", "-c:a pcm_s24le -rf64 always -write_bext 1"),
    ] {
        ffmpeg(folder.path(), &format!("-i tone.wav {options} {name}"));
        let found = levels(&folder.path().join(name), [29, 31, 59, 61]);
        assert!(found.iter().zip([0.0, 1.0, 1.0, 0.0]).all(|(a, b)| (a - b).abs() < 0.15), "{name}: {found:?}");
    }
}

#[test]
fn a_sound_that_is_cut_off_gets_a_warning() {
    let folder = with_tone();
    let path = folder.path().join("tone.wav");
    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    assert_says(&hearing(&path).check().unwrap().warnings.concat(), &["tone.wav", "of the 4.00 seconds"]);
}

#[test]
fn opposed_channels_do_not_cancel() {
    let folder = sample("audio-antiphase-silent");
    throng(folder.path(), "render scene.toml -o o.png --seconds 0.25 --device cpu", 0);
    assert!(decoded(&folder.path().join("o.png"), "rgb24").iter().all(|&level| level > 245));

    // They agree for a second, and are then opposed.
    ffmpeg(folder.path(), "-f lavfi -i aevalsrc='0.5*sin(2000*t)|0.5*sin(2000*t)*if(lt(t,1),1,-1)':d=2 turns.wav");
    assert!(levels(&folder.path().join("turns.wav"), [30, 90]).iter().all(|&level| level > 0.95));
    // They turn in the middle of a half second, and back within another.
    let opposed = "between(t,1.203,2.3)+between(t,2.6,2.8)";
    ffmpeg(
        folder.path(),
        &format!("-f lavfi -i aevalsrc='0.5*sin(2000*t)|0.5*sin(2000*t)*(1-2*({opposed}))':d=3 b.wav"),
    );
    assert!(levels(&folder.path().join("b.wav"), [80, 88, 125, 136, 165]).iter().all(|&level| level > 0.9));
}

#[test]
fn a_loop_keeps_all_of_its_music_in_step_with_the_picture() {
    let folder = with_tone();
    let home = folder.path();
    // Each second is louder than the one before.
    ffmpeg(home, "-f lavfi -i aevalsrc='0.1*(1+floor(t))*sin(2000*t)':d=6:s=8000 steps.wav");
    let loudness = |flags: &str| {
        throng(home, &format!("render scene.toml -o o.mov --size 64x36 --fps 4 --seconds 4 --device cpu {flags}"), 0);
        let peak = |second: &[i16]| f64::from(*second[1000..7000].iter().max().unwrap()) / 3276.8;
        by_ffmpeg(home, "o.mov").chunks(8000).map(|second| peak(second).round() as u32).collect::<Vec<_>>()
    };
    let tone = loudness("--loop");
    assert!(tone[0] > 0 && tone == [tone[0]; 4], "{tone:?}");
    assert_eq!(loudness("--set audio.file=steps.wav --loop"), [2, 3, 4, 1]);
    assert_eq!(loudness("--set audio.file=steps.wav --loop 2 --range 4..12"), [4, 1]);
    assert_eq!(loudness("--set audio.file=steps.wav --loop 2 --range 12..16"), [2]);
}

#[test]
fn a_file_is_read_whole_whatever_its_header_says_of_its_length() {
    let folder = with_tone();
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let assert_lasts = |bytes: Vec<u8>, seconds: f64| {
        fs::write(folder.path().join("sound"), bytes).unwrap();
        let world = on_cpu(&hearing(&folder.path().join("sound")));
        let (samples, rate) = world.sound().unwrap();
        assert!((samples.len() as f64 / f64::from(rate) - seconds).abs() < 0.1, "{} samples", samples.len());
        assert_eq!(world.warnings(), [""; 0]);
    };
    ffmpeg(folder.path(), "-i tone.wav tone.mp3");
    assert_lasts(read("tone.mp3").repeat(2), 8.0);
    for part in ["lt", "gt"] {
        ffmpeg(folder.path(), &format!("-f lavfi -i aevalsrc='random(0)*{part}(t,1)':d=4 -q:a 0 -write_xing 0 a.mp3"));
        assert_lasts(read("a.mp3"), 4.0);
    }
    let wav = read("tone.wav");
    let data = wav.windows(4).position(|name| name == b"data").unwrap();
    let (whole, samples) = (wav.len() as u32 - 8, (wav.len() - data) as u32 - 8);
    for (file_size, data_size) in [(0, samples), (0, 0), (36, 0), (whole - 9, samples), (whole, u32::MAX)] {
        let mut wav = wav.clone();
        wav[4..8].copy_from_slice(&u32::to_le_bytes(file_size));
        wav[data + 4..data + 8].copy_from_slice(&data_size.to_le_bytes());
        assert_lasts(wav, 4.0);
    }
}
