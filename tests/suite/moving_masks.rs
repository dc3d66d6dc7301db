//! Masks that play footage or take live pictures.

use std::fs;
use std::path::Path;

use throng::glam::DVec2;
use throng::{Command, Device, Fit, Material, Pixels, Scene, Take, View, World};

use crate::support::*;

const SIZE: [u32; 2] = [96, 54];

/// A point to a pixel, with the live mask `m`.
fn live(rest: &str) -> Scene {
    Scene::parse(&format!("world.size = [96, 54]\nmask.m.live = true\nmask.m.resolution = 96\n{rest}")).unwrap()
}

fn picture(color_at: impl Fn(u32, u32) -> [u8; 3]) -> Pixels {
    Pixels::new(SIZE, (0..96 * 54).flat_map(|index| color_at(index % 96, index / 96)).collect::<Vec<u8>>()).unwrap()
}

fn lit(is_lit: impl Fn(u32, u32) -> bool) -> Pixels {
    picture(|x, y| [255 * u8::from(is_lit(x, y)); 3])
}

fn disc(middle: u32) -> Pixels {
    picture(
        |x, y| if x.abs_diff(middle).pow(2) + y.abs_diff(27).pow(2) < 200 { [250, 160 + y as u8, 90] } else { [0; 3] },
    )
}

fn positions(world: &mut World) -> Vec<DVec2> {
    world.agents("a").unwrap().iter().map(|agent| agent.position).collect()
}

#[test]
fn agents_spread_over_each_picture_by_its_weight_and_keep_out_of_its_gaps() {
    let mut world = on_cpu(&live("flock.a = { count = 200_000, form = 'm', gather = 1 }"));
    // Bars with gaps between them, a ramp of grey, and a lone pixel.
    let level = |x: u32, y: u32| match x {
        ..30 => 255 * u32::from(y % 7 < 2),
        40..80 => 40 + 4 * y,
        _ => 255 * u32::from([x, y] == [90, 3]),
    };
    world.show("m", picture(|x, y| [level(x, y) as u8; 3])).and_then(|()| world.step(1)).unwrap();
    let mut counts = vec![0.0; 96 * 54];
    for position in positions(&mut world) {
        counts[position.y as usize * 96 + position.x as usize] += 1.0;
    }
    let weight = |index: u32| f64::from(level(index % 96, index / 96));
    let agents_a_weight = 200_000.0 / (0..96 * 54).map(weight).sum::<f64>();
    let mut strays = 0.0;
    let mut misplaced = 0.0;
    for (count, index) in counts.into_iter().zip(0..) {
        strays += if weight(index) == 0.0 { count } else { 0.0 };
        misplaced += (count - weight(index) * agents_a_weight).abs() / 2.0;
    }
    // A home on the very edge of a pixel may round into the next.
    assert!(strays < 100.0 && misplaced < 0.05 * 200_000.0, "{strays} strays, {misplaced} misplaced");
}

#[test]
fn a_form_that_moves_a_little_moves_each_home_a_little() {
    let mut world = on_cpu(&live("flock.a = { count = 5000, form = 'm', gather = 1 }"));
    let [before, after] = [40, 43].map(|middle| {
        world.show("m", disc(middle)).and_then(|()| world.step(1)).unwrap();
        positions(&mut world)
    });
    assert!(before.iter().zip(after).all(|(before, after)| after.distance(*before + DVec2::new(3.0, 0.0)) < 0.01));
}

#[test]
fn a_blank_picture_lets_the_flock_go_and_stops_its_emitter() {
    let rest = "flock.a = { count = 300, form = 'm', gather = 1, min_speed = 20, max_speed = 30 }\nflock.b.capacity = 999\n\
                emitter.e = { flock = 'b', area = { mask = 'm' }, rate = 600, speed = 0 }\nflock.b.max_speed = 0.01";
    let mut world = on_cpu(&live(rest));
    let is_still = |world: &mut World| world.agents("a").unwrap().iter().all(|agent| agent.velocity == DVec2::ZERO);
    for (pixels, born, is_held) in
        [(lit(|x, y| x + y == 0), 0, false), (disc(70), 50, true), (lit(|_, _| false), 50, false)]
    {
        world.show("m", pixels).and_then(|()| world.step(5)).unwrap();
        assert_eq!((world.count("b").unwrap(), is_still(&mut world)), (born, is_held));
    }
    assert!(world.agents("b").unwrap().iter().all(|agent| agent.position.distance(DVec2::new(70.5, 27.5)) < 15.0));
}

#[test]
fn walls_and_goals_follow_the_picture_and_leave_other_walls_standing() {
    let rest = "world.edges = 'bounce'\nmask.goal = { live = true, resolution = 96 }\n\
                terrain = { cells = [96, 54], shapes = [{ mask = 'm' }, { rect = [0, 20, 60, 4] }] }\n\
                route.r = { goal = { mask = 'goal' }, resident = true, horizon = 300 }";
    let mut world = on_cpu(&live(rest));
    for left in [10, 15, 70] {
        let is_lit = |x: u32, y: u32| (left..left + 12).contains(&x) && y > 9;
        world.show("m", lit(is_lit)).unwrap();
        world.show("goal", lit(|x, y| x / 4 == left / 4 && y < 4)).and_then(|()| world.step(1)).unwrap();
        let (terrain, route) = (world.terrain().unwrap(), world.route("r").unwrap());
        for (x, y) in (0..96 * 54).map(|index| (index % 96, index / 96)) {
            let is_wall = is_lit(x, y) || (x < 60 && (20..24).contains(&y));
            assert_eq!(terrain.get(x, y) == Some(Material::Wall), is_wall, "{x}, {y}");
            assert_eq!(route.get(x, y) == Some(Some(0.0)), x / 4 == left / 4 && y < 4, "{x}, {y}");
        }
        assert_eq!(route.get(left + 1, 40), Some(None));
    }
}

#[test]
fn a_field_a_colour_and_a_layer_follow_the_picture() {
    let rest = "field.f = { mask = 'm', along = 'color' }\nlook = { bloom = 0, dither = false, tone = 'linear' }\n\
                flock.a = { count = 99, flow = 3, flow_field = 'f', color_by = 'mask', color_mask = 'm', size = 4 }";
    for has_layer in [false, true] {
        let layer = if has_layer { "layer.l = { mask = 'm', front = true }" } else { "" };
        let mut world = on_cpu(&live(&format!("{rest}\n{layer}")));
        let mut view = View::new(&mut world, SIZE, Fit::Contain).unwrap();
        for (color, way, brightest) in [([255, 128, 0], DVec2::X, 0), ([128, 255, 0], DVec2::Y, 1)] {
            world.show("m", picture(|_, _| color)).and_then(|()| view.step(&mut world, 240)).unwrap();
            assert!(world.agents("a").unwrap().iter().all(|agent| agent.velocity.normalize().dot(way) > 0.95));
            let frame = view.frame(&mut world).unwrap();
            assert_eq!(light_of(&frame).into_iter().sum::<throng::glam::DVec3>().max_position(), brightest);
            assert!(!has_layer || pixel_at(&frame, 9, 9)[..3] == color);
        }
    }
}

const EVERY_USE: &str = "
world.edges = 'bounce'
mask.m.angle = { wave = 'sine', period = 1, range = [0, 9] }
mask.s = { live = true, threshold = 0.4, color = 'teal', resolution = 50, size = [120, 60], invert = true }
mask.word = { text = 'o' }
field.f.mask = 'm'
terrain = { cells = [48, 27], shapes = [{ mask = 'm' }], sources = [{ disc = [48, 4, 4] }] }
route.r.goal = { mask = 's' }
flock.a = { count = 900, form = 'm', gather = 0.8, morph = 0.1, stagger = 0.1, stagger_by = 'radius', color_by = 'home' }
flock.b = { count = 500, form = 's', gather = 0.5, color_by = 'home', spawn = { mask = 's' }, follow = 1 }
flock.c = { count = 99, capacity = 500, flow = 2, flow_field = 'f', color_by = 'mask', color_mask = 'm', size_by = 'mask', ramp_mask = 's' }
emitter.e = { flock = 'c', area = { mask = 'm' }, rate = 300 }
layer.l = { mask = 'm', opacity = 0.3 }
look.trail = 0.05
event = [{ at = 0.3, set = { 'flock.a.form' = 'word' } }]
";

fn performance() -> Take {
    let pictures = (0..10).flat_map(|step| {
        let pixels = if step == 4 { lit(|_, _| false) } else { disc(20 + 6 * step) };
        ["m", "s"].map(|mask| (1 + 3 * u64::from(step), Command::show(mask, pixels.clone())))
    });
    pictures.collect()
}

#[test]
fn every_use_of_a_live_mask_is_the_same_on_every_device_from_a_take_and_after_a_checkpoint() {
    let (scene, gpus) = (live(EVERY_USE), gpus());
    let playing = |device: &Device, take: Take| {
        let mut world = World::on(&scene, device.clone()).unwrap();
        world.play(take).map(|()| world).unwrap()
    };
    assert_same(&gpus, "live masks", &scene, |world| {
        world.play(performance()).unwrap();
        frame_after(world, SIZE, 32)
    });
    let mut unbroken = playing(&Device::cpu(), performance());
    unbroken.step(21).unwrap();
    let checkpoint = throng::Checkpoint::from_bytes(&unbroken.checkpoint().unwrap().to_bytes()).unwrap();
    let expected = frame_after(&mut unbroken, SIZE, 11);
    let written = Take::from_iter(unbroken.recorded().to_vec()).to_text();
    for device in gpus.iter().chain([&Device::cpu()]) {
        let mut world = playing(device, Take::parse(&written).unwrap());
        world.step(5).and_then(|()| world.restore(&checkpoint)).unwrap();
        assert!(frame_after(&mut world, SIZE, 11) == expected, "on {device:?}");
        assert_eq!(world.difference(&mut unbroken).unwrap(), None, "on {device:?}");
    }
}

#[test]
fn a_rule_and_a_3d_flock_see_each_new_picture() {
    let gpus = gpus();
    let rule = "flock.a = { count = 50, rule = 'fn steer(me: Agent, sum: vec4f) -> vec2f { return vec2f(1e3 * (mask_m(me.position) - 0.5), 0.0); }' }";
    let mut world = World::on(&live(rule), gpus[0].clone()).unwrap();
    for is_lit in [true, false] {
        world.show("m", lit(|_, _| is_lit)).and_then(|()| world.step(90)).unwrap();
        assert!(world.agents("a").unwrap().iter().all(|agent| (agent.velocity.x > 0.0) == is_lit));
    }
    let mut scene = live("flock.a = { count = 300, form = 'm', gather = 1 }");
    scene.set("world.size", [96, 54, 30]).unwrap();
    assert_same(&gpus, "3D", &scene, |world| {
        for middle in [20, 70] {
            world.show("m", disc(middle)).and_then(|()| world.step(1)).unwrap();
            assert!(positions(world).iter().all(|at| at.distance(DVec2::new(middle.into(), 27.0)) < 16.0));
        }
        frame_after(world, SIZE, 1)
    });
}

#[test]
fn a_picture_of_another_shape_is_fitted_and_a_silhouette_takes_little_of_a_take() {
    for (fit, span) in [("contain", [21.0, 48.0]), ("cover", [0.0, 48.0]), ("stretch", [0.0, 48.0])] {
        let rest = format!(
            "mask.m.fit = '{fit}'\nmask.m.threshold = 0.5\nflock.a = {{ count = 999, form = 'm', gather = 1 }}"
        );
        let mut world = on_cpu(&live(&rest));
        let left_half: Vec<u8> =
            (0..500 * 500).map(|index| if index % 500 < 250 { 240 } else { index as u8 % 90 }).collect();
        world.show("m", Pixels::new([500, 500], left_half).unwrap()).and_then(|()| world.step(1)).unwrap();
        let across: Vec<f64> = positions(&mut world).iter().map(|at| at.x).collect();
        let found = [f64::min, f64::max].map(|end| across.iter().copied().reduce(end).unwrap().round());
        assert_eq!(found, span, "{fit}");
        assert!(Take::from_iter(world.recorded().to_vec()).to_text().len() < 250);
    }
}

/// Twelve frames in `frames/`. Frame N has a white bar from x = 8 N.
fn footage(folder: &Path) {
    fs::create_dir(folder.join("frames")).unwrap();
    let bars = "color=s=96x54:r=24:d=0.5,format=gray,geq=255*eq(floor(X/8)\\,N)";
    ffmpeg(folder, &format!("-f lavfi -i {bars} -start_number 1001 frames/a_%04d.png"));
}

fn write_scene(folder: &Path, mask: &str) {
    let rest = "flock.a = { count = 900, form = 'm', gather = 1 }\nlook.bloom = 0\nlayer.l.mask = 'm'";
    let scene = format!("world.size = [96, 54]\nmask.m = {{ resolution = 96, threshold = 0.5, {mask} }}\n{rest}");
    fs::write(folder.join("s.toml"), scene).unwrap();
}

/// Which bar each frame of a film shows.
fn bars_in(film: &Path) -> Vec<usize> {
    let brightest = |frame: &[u8]| (0..12).max_by_key(|bar| frame[27 * 96 + 8 * bar + 4]).unwrap();
    decoded(film, "gray").chunks(96 * 54).map(brightest).collect()
}

#[test]
fn each_frame_of_an_export_has_its_own_frame_of_the_footage() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    footage(home);
    for (file, fps, encoding) in [
        ("a.mp4", "24", "-pix_fmt yuv420p"),
        ("a.mkv", "30000/1001", "-pix_fmt yuv420p -output_ts_offset 3"),
        ("b 50%.MOV", "60", "-c:v prores_ks -f mov"),
        ("a.mts", "25", "-pix_fmt yuv420p"),
        ("50.mkv", "50", "-c:v ffv1"),
        ("59.webm", "60000/1001", "-pix_fmt yuv420p"),
        ("a.gif", "25", "-loop 0"),
        ("frames/a_%04d.png", "50", ""),
        ("frames/a_%04d.png", "24", ""),
    ] {
        if !encoding.is_empty() {
            let ending = file.rsplit('.').next().unwrap().to_lowercase();
            ffmpeg(home, &format!("-framerate {fps} -start_number 1001 -i frames/a_%04d.png {encoding} new.{ending}"));
            fs::rename(home.join(format!("new.{ending}")), home.join(file)).unwrap();
        }
        for repeats in [false, true] {
            let rate = if encoding.is_empty() { format!(", fps = {fps}") } else { String::new() };
            write_scene(home, &format!("file = '{file}', repeat = {repeats}{rate}"));
            let (_, notes) = throng(home, &format!("render s.toml -o out.y4m --fps {fps} --frames 80 --device cpu"), 0);
            let expected: Vec<_> = (0..80).map(|frame| if repeats { frame % 12 } else { frame.min(11) }).collect();
            assert_eq!(bars_in(&home.join("out.y4m")), expected, "{file}");
            assert!(!notes.contains("note:"), "{notes}");
        }
    }
    assert_resumes(&gpus(), &Scene::load(home.join("s.toml")).unwrap(), [11, 9]);
}

#[test]
fn a_video_that_is_still_and_then_moves_keeps_its_quick_frames() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    // A frame a second for 50 seconds, and then 30 a second.
    let bars = "color=s=96x54:r=30:d=50.4,format=gray,geq=255*eq(floor(X/8)\\,max(N-1500\\,0))";
    let thinned = "select=gte(n\\,1500)+not(mod(n\\,30))";
    ffmpeg(home, &format!("-f lavfi -i {bars},{thinned} -fps_mode vfr -pix_fmt yuv420p a.mkv"));
    write_scene(home, "file = 'a.mkv'");
    throng(home, "render s.toml -o out.y4m --fps 30 --frames 1512 --range 1500..1512 --device cpu", 0);
    assert_eq!(bars_in(&home.join("out.y4m")), Vec::from_iter(0..12));
}

#[test]
fn the_clear_part_of_a_video_is_no_part_of_the_mask() {
    let folder = tempfile::tempdir().unwrap();
    let left_half = "color=white:s=96x54:d=0.2,format=yuva420p,geq=lum=235:cb=128:cr=128:a=255*lt(X\\,48)";
    for (file, encoding) in [("a.webm", "-c:v libvpx-vp9"), ("a.mov", "-c:v prores_ks -pix_fmt yuva444p10le")] {
        ffmpeg(folder.path(), &format!("-f lavfi -i {left_half} {encoding} {file}"));
        write_scene(folder.path(), &format!("file = '{file}'"));
        let mut world = on_cpu(&Scene::load(folder.path().join("s.toml")).unwrap());
        world.step(1).unwrap();
        assert_eq!(positions(&mut world).iter().map(|at| at.x).fold(0.0, f64::max).round(), 48.0, "{file}");
    }
}

#[test]
fn a_sequence_holds_over_a_gap_and_its_recipe_knows_every_file() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    footage(home);
    fs::remove_file(home.join("frames/a_1003.png")).unwrap();
    write_scene(home, "file = 'frames/a_%04d.png'");
    assert_says(&throng(home, "render s.toml -o a.mp4 --fps 30 --frames 5 --device cpu", 0).1, &["lacks frame 1003"]);
    throng(home, "render a.mp4 -o again.y4m --device cpu", 0);
    assert_eq!(bars_in(&home.join("again.y4m")), [0, 1, 1, 3, 4]);
    fs::copy(home.join("frames/a_1001.png"), home.join("frames/a_1009.png")).unwrap();
    assert_says(&throng(home, "render a.mp4 -o again.y4m", 2).1, &["not the file that the recipe was made with"]);
}

#[test]
fn an_export_neither_replaces_nor_adds_to_the_sequence_that_it_reads() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    footage(home);
    write_scene(home, "file = 'frames/a_%04d.png'");
    let before = fs::read(home.join("frames/a_1001.png")).unwrap();
    for output in ["frames/a_%04d.png --frames 1002 --range 1001..1002", "./frames/a_%05d.png", "frames/a_1001.png"] {
        assert_says(&throng(home, &format!("render s.toml -o {output}"), 2).1, &["a sequence that this run reads"]);
    }
    assert!(files_in(&home.join("frames")).len() == 12 && fs::read(home.join("frames/a_1001.png")).unwrap() == before);
    throng(home, "render s.toml -o frames/b_%04d.png --frames 1 --device cpu", 0);
}

#[test]
fn a_video_cannot_be_a_playlist_that_opens_an_address_or_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    ffmpeg(home, "-f lavfi -i color=white:s=96x54:d=0.2 other.ts");
    let address = format!("http://{}/a.ts", server.local_addr().unwrap());
    let other = home.join("other.ts").display().to_string();
    let playlist = |entry: &str| format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{entry}\n#EXT-X-ENDLIST\n");
    write_scene(home, "file = 'a.mp4'");
    for contents in [playlist(&address), playlist(&other), format!("ffconcat version 1.0\nfile {other}\n")] {
        fs::write(home.join("a.mp4"), contents).unwrap();
        assert_says(&throng(home, "check s.toml", 2).1, &["a.mp4", "not a video"]);
    }
    write_scene(home, &format!("file = '{address}'"));
    assert_says(&throng(home, "check s.toml", 2).1, &["cannot read"]);
    assert!(server.accept().is_err());
}

#[test]
fn mistakes_with_moving_masks_are_named_and_change_nothing() {
    let refused = |text: &str| refusal(Scene::parse(text).and_then(|scene| scene.check()));
    assert_says(&refused("mask.m = { live = true, text = 'a' }"), &["`mask.m.live`", "still"]);
    assert_says(&refused("mask.m = { live = true, channel = 'figure' }"), &["`mask.m.channel`", "threshold"]);
    assert_says(&refused("mask.m.file = 'nowhere/%04d.png'"), &["no file has such a name"]);
    assert_says(&refusal(Pixels::new([4, 4], [0; 17])), &["4x4", "17"]);
    let scene = live("mask.word = { text = 'a', threshold = 0.5 }\nterrain.sources = [{ mask = 'm' }]");
    assert_says(
        &scene.check().unwrap().warnings.join("\n"),
        &["`mask.word.threshold` has no effect", "only its first picture"],
    );
    let boxed = live("mask.m.invert = true\nmask.m.size = [48, 27]");
    assert_says(&boxed.check().unwrap().warnings.concat(), &["`mask.m.invert` has no effect on the world outside"]);

    let mut world = on_cpu(&scene);
    assert_says(&refusal(world.show("word", disc(9))), &["not live"]);
    let mut line = Take::line(0, Some(&Command::show("m", disc(9))));
    line.replace_range(200..208, "AAAAAAAB");
    let damaged = Take::parse(&format!("take = 1\n{line}")).unwrap().commands()[0].1.clone();
    assert_says(&refusal(world.apply(damaged)), &["damaged"]);
    assert!(world.recorded().is_empty() && world.step(1).is_ok());
}

#[test]
fn a_still_picture_stays_still_whatever_it_is_called() {
    let square =
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4'><rect x='1' y='1' width='1' height='1'/></svg>";
    let [plain, odd, numbered] = ["a.svg", "a.gif", "100%d.svg"].map(|name| {
        let text = format!("mask.m.file = '{name}'\nflock.a = {{ count = 9, spawn = {{ mask = 'm' }} }}");
        agents_after(&Scene::parse(&text).unwrap().attach(name, square), 0)
    });
    assert!(plain == odd && plain == numbered);
}

/// A recipe of `mirror` finds its footage among the built-in files by this digest.
#[test]
fn the_dancer_keeps_its_bytes() {
    use sha2::{Digest, Sha256};
    let scene = Scene::built_in("mirror").unwrap();
    let digest = Sha256::digest(scene.attachments().next().unwrap().1);
    assert_eq!(digest[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>(), "290e13626dd4a69c");
}
