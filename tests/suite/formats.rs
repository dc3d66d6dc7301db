//! Each format, read back by ffmpeg or another independent reader; and what happens when writing fails.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use throng::glam::DVec2;
use throng::{Agent, Alpha, Audio, Blend, Codec, Export, Flock, FrameRate, Look, Mask, Scene, Spawn};

use crate::support::*;

const COLORS: [[u8; 3]; 6] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 200, 40], [255, 255, 255], [90, 20, 140]];

/// Discs of flat colour, with their middles on row 24 at every 48th column from 24.
fn swatches(background: &str) -> Scene {
    let disc = |x: f64| Flock::new(1).spawn(Spawn::Disc([x, 24.0, 0.0])).max_speed(0.0).size(40.0).blend(Blend::Over);
    COLORS.iter().zip(0..).fold(
        Scene::new([288, 48]).look(Look::new().background(background)),
        |scene, ([red, green, blue], index)| {
            scene.flock(
                &index.to_string(),
                disc(24.0 + 48.0 * f64::from(index)).color(format!("rgb({red} {green} {blue})")),
            )
        },
    )
}

pub fn probe(path: &Path) -> String {
    finished(Command::new("ffprobe").args(["-v", "error", "-show_streams", "-show_format"]).arg(path).output(), 0).0
}

fn seconds(path: &Path) -> f64 {
    probe(path).lines().rfind(|line| line.starts_with("duration=")).unwrap()[9..].parse().unwrap()
}

#[test]
fn every_film_has_its_frames_duration_colours_and_alpha() {
    let folder = tempfile::tempdir().unwrap();
    let films = [
        ("a.gif", None, "gif", false),
        ("a.y4m", None, "rawvideo", false),
        ("a.mp4", Some(Codec::X264), "h264", false),
        ("-y é.mp4", Some(Codec::Hevc), "hevc", false),
        ("b.mp4", Some(Codec::Vp9), "vp9", false),
        ("a.mkv", None, "h264", false),
        ("a.webm", None, "vp9", true),
        ("http:a.mov", None, "profile=HQ", false),
        ("b.mov", None, "profile=4444", true),
    ];
    for (name, codec, kind, transparent) in films {
        // Over five seconds, so that ffmpeg's segments are joined.
        let (path, mut world) =
            (folder.path().join(name), on_cpu(&swatches(if transparent { "transparent" } else { "gray" })));
        codec
            .into_iter()
            .fold(Export::to(&path), Export::codec)
            .fps(FrameRate::new(6000, 1001))
            .frames(40)
            .run(&mut world)
            .unwrap();
        assert_says(&probe(&path), &[kind, "width=288", "height=48"]);
        assert!((seconds(&path) - 40.0 * 1.001 / 6.0).abs() < 0.011, "{name} lasts {}", seconds(&path));
        let film = decoded(&path, "rgba");
        assert_eq!(film.len(), 40 * 288 * 48 * 4, "{name}");
        for frame in film.chunks(288 * 48 * 4) {
            for (index, expected) in COLORS.iter().enumerate() {
                let found = &frame[4 * (24 * 288 + 24 + 48 * index)..][..4];
                assert!(
                    found.iter().zip(expected.iter().chain(&[255])).all(|(a, b)| a.abs_diff(*b) <= 4),
                    "{name}: {found:?} for {expected:?}"
                );
            }
            assert_eq!(frame[3] < 3, transparent, "{name}");
        }
    }
    assert_eq!(files_in(folder.path()).len(), films.len());
}

#[test]
fn y4m_goes_to_standard_output_alone_and_memory_stays_flat() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), small_scene().to_toml()).unwrap();
    let mut child = command(folder.path(), "render s.toml --device cpu --set look.bloom=0 -o - --frames 10100")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    throng(folder.path(), "render s.toml --device cpu --set look.bloom=0 -o a.y4m --frames 3", 0);
    let (file, mut stream, frame) =
        (fs::read(folder.path().join("a.y4m")).unwrap(), child.stdout.take().unwrap(), 6 + 160 * 90 * 3 / 2);
    let mut start = vec![0; file.len()];
    stream.read_exact(&mut start).unwrap();
    assert!(start == file);
    let peak_after = |frames: u64| {
        assert_eq!(
            std::io::copy(&mut stream.by_ref().take(frames * frame), &mut std::io::sink()).unwrap(),
            frames * frame
        );
        let memory = finished(Command::new("ps").args(["-o", "rss=", "-p", &child.id().to_string()]).output(), 0).0;
        memory.trim().parse::<u64>().unwrap()
    };
    let [early, late] = [497, 9500].map(peak_after);
    assert!(late < early + 1024, "{early} kB, then {late}");
    assert_eq!(std::io::copy(&mut stream, &mut std::io::sink()).unwrap(), 100 * frame);
    assert!(child.wait().unwrap().success());
}

#[test]
fn quality_trades_size_for_likeness() {
    let folder = tempfile::tempdir().unwrap();
    Export::to(folder.path().join("%d.png")).frames(8).run(&mut on_cpu(&small_scene())).unwrap();
    let (exact, path) = (decoded(&folder.path().join("%d.png"), "gray"), folder.path().join("a.mp4"));
    for codec in [Codec::H264, Codec::X264] {
        let [low, high] = [10, 95].map(|quality| {
            Export::to(&path).codec(codec).quality(quality).frames(8).run(&mut on_cpu(&small_scene())).unwrap();
            (
                fs::metadata(&path).unwrap().len(),
                mean(decoded(&path, "gray").iter().zip(&exact).map(|(a, b)| a.abs_diff(*b).into())),
            )
        });
        assert!(low.0 * 2 < high.0 && low.1 > 2.0 * high.1, "{codec}: {low:?} {high:?}");
    }
}

#[test]
fn a_film_has_the_scenes_sound_in_step_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let track = folder.path().join("-track.mp3");
    let source = "aevalsrc='0.5*sin(2*PI*440*t)*between(t,1.5,2)':d=2.2";
    finished(Command::new("ffmpeg").args(["-v", "error", "-f", "lavfi", "-i", source]).arg(&track).output(), 0);
    let scene = small_scene().audio(Audio::new().file(track.to_str().unwrap()).start(0.5));
    let film = |name: &str| Export::to(folder.path().join(name)).fps(10).frames(25).range(5..25);
    for name in ["a.mp4", "a.mov", "a.webm"] {
        film(name).run(&mut on_cpu(&scene)).unwrap();
        let path = folder.path().join(name);
        let sound = Command::new("ffmpeg")
            .args(["-v", "error", "-i"])
            .arg(&path)
            .args(["-ac", "1", "-ar", "8000", "-f", "s8", "-"])
            .output()
            .unwrap()
            .stdout;
        let loud: Vec<_> =
            (0..sound.len()).filter(|&at| (sound[at] as i8).abs() > 20).map(|at| at as f64 / 8000.0).collect();
        assert!(
            (loud[0] - 0.5).abs() < 0.015 && (loud[loud.len() - 1] - 1.0).abs() < 0.015,
            "{name}: from {}",
            loud[0]
        );
        assert!((seconds(&path) - 2.0).abs() < 0.05 && decoded(&path, "gray").len() == 20 * 160 * 90, "{name}");
    }
    assert_says(&refusal(film("b.mp4").codec(Codec::H264).run(&mut on_cpu(&scene))), &["mute"]);
    assert_says(&film("a.gif").run(&mut on_cpu(&scene)).unwrap().warnings.concat(), &["cannot hold the scene's sound"]);
    assert!(film("b.mp4").mute(true).run(&mut on_cpu(&scene)).unwrap().warnings.is_empty());
    assert!(!probe(&folder.path().join("b.mp4")).contains("codec_type=audio"));
}

#[test]
fn a_transparent_frame_over_black_is_the_opaque_one_at_either_depth() {
    let (folder, gpus) = (tempfile::tempdir().unwrap(), gpus());
    let path = folder.path().join("a.png");
    let still = |background: &str, depth: u32, alpha: Alpha, device: &throng::Device| -> Vec<u32> {
        let mut scene = directed_scene();
        scene.set("look.background", background).unwrap();
        Export::to(&path)
            .frames(6)
            .depth(depth)
            .alpha(alpha)
            .run(&mut throng::World::on(&scene, device.clone()).unwrap())
            .unwrap();
        let bytes = decoded(&path, if depth == 8 { "rgba" } else { "rgba64be" });
        bytes
            .chunks(depth as usize / 8)
            .map(|value| value.iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte)))
            .collect()
    };
    let cpu = throng::Device::cpu();
    let opaque = [8, 16].map(|depth| {
        let (full, opaque) = ((1 << depth) - 1, still("black", depth, Alpha::Straight, &cpu));
        let (straight, premultiplied) = (
            still("transparent", depth, Alpha::Straight, &cpu),
            still("transparent", depth, Alpha::Premultiplied, &gpus[0]),
        );
        for ((opaque, straight), premultiplied) in opaque.chunks(4).zip(straight.chunks(4)).zip(premultiplied.chunks(4))
        {
            let over_black: Vec<_> =
                straight[..3].iter().map(|value| (value * straight[3] + full / 2) / full).collect();
            assert!(over_black == opaque[..3] && premultiplied[..3] == opaque[..3] && straight[3] == premultiplied[3]);
        }
        let alphas = || straight.iter().skip(3).step_by(4);
        assert!(alphas().any(|&alpha| alpha < full / 8) && alphas().any(|&alpha| alpha == full));
        opaque
    });
    assert!(opaque[0].iter().zip(&opaque[1]).all(|(byte, word)| (byte * 257).abs_diff(*word) <= 257));
    assert!(opaque[1].iter().collect::<std::collections::BTreeSet<_>>().len() > 5000);
    for name in ["a.mp4", "a.gif", "a.y4m", "a.mkv"] {
        let export = Export::to(folder.path().join(name));
        let export = if name == "a.mkv" { export.codec(Codec::ProRes422) } else { export };
        assert_says(&refusal(export.run(&mut on_cpu(&swatches("transparent")))), &["no alpha"]);
    }
}

#[test]
fn a_plot_is_in_millimetres_with_a_layer_a_colour_split_at_the_seam() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("a.svg"), "]]></metadata><script>alert('&')</script>");
    let pen = |color: &str| Flock::new(1).max_speed(200.0).color(color);
    let mut world = on_cpu(
        &Scene::new([200, 100])
            .flock("a", pen("red"))
            .flock("b", pen("blue"))
            .flock("c", pen("red"))
            .mask("m", Mask::new().text(text)),
    );
    for (flock, at, velocity) in [("a", [150, 50], [100, 0]), ("b", [190, 10], [40, -20]), ("c", [10, 90], [30, 0])] {
        world.set_agents(flock, &[Agent::new(0, at, velocity)]).unwrap();
    }
    Export::to(&path).frames(61).paper([420.0, 220.0]).run(&mut world).unwrap();
    let svg = fs::read_to_string(&path).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let named = |name: &'static str| document.descendants().filter(move |node| node.has_tag_name(name));
    assert_eq!(
        ["width", "height", "viewBox"].map(|name| document.root_element().attribute(name).unwrap()),
        ["420mm", "220mm", "0 0 420 220"]
    );
    assert!(named("script").count() == 0 && named("metadata").next().unwrap().text().unwrap().contains(text));
    // Two millimetres to the point, inside a margin of ten.
    let layer = |group: roxmltree::Node| {
        let point = |text: &str| {
            text.split_once(' ')
                .map(|(x, y)| (DVec2::new(x.parse().unwrap(), y.parse().unwrap()) - 10.0) / 2.0)
                .unwrap()
        };
        let line = |path: &str| {
            path[1..].split('L').map(point).map(|at| format!("{:.1},{:.1}", at.x, at.y)).collect::<Vec<_>>().join(" ")
        };
        let mut lines: Vec<_> = group.children().filter_map(|path| path.attribute("d")).map(line).collect();
        lines.sort();
        format!("{}: {}", group.attribute("stroke").unwrap(), lines.join(" | "))
    };
    let expected = [
        "#0000ff: 0.0,5.0 10.0,0.0 | 10.0,100.0 30.0,90.0 | 190.0,10.0 200.0,5.0",
        "#ff0000: 0.0,50.0 50.0,50.0 | 10.0,90.0 40.0,90.0 | 150.0,50.0 200.0,50.0",
    ];
    assert_eq!(named("g").map(layer).collect::<Vec<_>>(), expected);
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_an_encoder_that_dies_leaves_the_earlier_file_and_exits_with_1() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, programs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let fails = |name: &str, mut command: Command, parts: &[&str]| {
        fs::write(folder.path().join(name), "earlier").unwrap();
        let arguments = [
            "render",
            "boids",
            "--device",
            "cpu",
            "--set",
            "world.preroll=0",
            "--set",
            "flock.birds.count=3000",
            "--size",
            "480x270",
            "--frames",
            "30",
            "-o",
            name,
        ];
        assert_says(&finished(command.current_dir(folder.path()).args(arguments).output(), 1).1, parts);
        assert!(
            files_in(folder.path()) == [name] && fs::read(folder.path().join(name)).unwrap() == b"earlier",
            "{name}"
        );
        fs::remove_file(folder.path().join(name)).unwrap();
    };
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    for name in ["a.mp4", "a.gif", "a.y4m", "a.png", "a.svg", "a.mov"] {
        let mut limited = Command::new("sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_throng")]);
        fails(name, limited, &["File too large"]);
    }
    let with_ffmpeg = |script: Option<&str>| {
        if let Some(script) = script {
            let path = programs.path().join("ffmpeg");
            fs::write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n[ \"$2\" = -encoders ] && exit\n{script}\n"))
                .unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let mut throng = command(folder.path(), "");
        throng.env("PATH", programs.path());
        throng
    };
    fails("a.mov", with_ffmpeg(None), &["needs ffmpeg"]);
    fails(
        "a.mov",
        with_ffmpeg(Some("yes chatter | head -c 3000000 >&2; head -c 900000 >/dev/null; echo out of tape >&2; exit 3")),
        &["status: 3", "out of tape"],
    );
    fails("a.mov", with_ffmpeg(Some("head -c 900000 >/dev/null; kill -9 $$")), &["signal: 9"]);
    fails("a.mov", with_ffmpeg(Some("cat >/dev/null")), &["without writing"]);
}
