//! Sprites, ramps and palettes, against a plain float rendering and against their areas.

use std::f64::consts::{PI, TAU};

use throng::glam::{DVec2, DVec3, DVec4};
use throng::{Export, Fit, Scene, View, World};

use crate::support::*;

/// Twice as wide as tall: red on the left, half-clear blue at the upper right, and nothing at the lower right.
const FLAG: &str = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 1'><rect width='1' height='1' fill='red'/>\
                    <rect x='1' width='1' height='.5' fill='blue' opacity='.5'/></svg>";

/// [`FLAG`] at a place that counts from its middle, in widths. Alpha is premultiplied.
fn flag(at: DVec2) -> DVec4 {
    match at {
        _ if at.x.abs() > 0.5 || at.y.abs() > 0.25 => DVec4::ZERO,
        _ if at.x < 0.0 => DVec4::new(1.0, 0.0, 0.0, 1.0),
        _ if at.y < 0.0 => DVec4::new(0.0, 0.0, 0.5, 0.5),
        _ => DVec4::ZERO,
    }
}

fn ramp(stops: &[f64], share: f64) -> f64 {
    let place = share * (stops.len() - 1) as f64;
    let index = (place as usize).min(stops.len() - 2);
    stops[index] + (stops[index + 1] - stops[index]) * (place - index as f64)
}

/// The mean of `picture` round `middle`, under a Gaussian of about half a pixel.
fn filtered(middle: DVec2, picture: impl Fn(DVec2) -> DVec4) -> DVec4 {
    let offsets = (0..625).map(|index| DVec2::new(f64::from(index % 25 - 12), f64::from(index / 25 - 12)) / 9.7);
    let weighed = |offset: DVec2| ((-offset.length_squared() / (2.0 * 0.52 * 0.52)).exp(), picture(middle + offset));
    let (total, sum) = offsets
        .map(weighed)
        .fold((0.0, DVec4::ZERO), |(total, sum), (weight, color)| (total + weight, sum + color * weight));
    sum / total
}

#[test]
fn sprites_with_ramps_match_a_float_rendering_as_light_and_in_order() {
    let agent = |id: u32| {
        let place = DVec2::new(16.0 + f64::from(id % 4) * 13.37, 16.0 + f64::from(id / 4) * 14.21);
        let velocity = DVec2::from_angle(0.3 + f64::from(id) * 2.4) * (8.0 + f64::from(id) * 8.0);
        [place.x, place.y, velocity.x, velocity.y]
    };
    let agents: Vec<_> = (0..12).map(agent).collect();
    for blend in ["add", "over"] {
        let keys = format!(
            "world.size = [72, 60]\nflock.a.blend = '{blend}'\nflock.a.sprite = 'flag.svg'\nflock.a.color = '#ff00bc'\n\
             flock.a.max_speed = 100\nflock.a.size = 20\nflock.a.size_by = 'speed'\nflock.a.size_ramp = [0.3, 1.5, 1]\n\
             flock.a.opacity_by = 'heading'\nflock.a.opacity_ramp = [1, 0.4]\nflock.a.faces_heading = true\n\
             flock.a.angle = 10\nflock.a.angle_by = 'speed'\nflock.a.angle_ramp = [0, 90]"
        );
        let scene = placed(&agents, &keys).attach("flag.svg", FLAG.as_bytes().to_vec());
        let mut errors = Vec::new();
        for (found, index) in light_of(&frame_of(&scene, 0)).into_iter().zip(0..) {
            let middle = DVec2::new(f64::from(index % 72), f64::from(index / 72)) + 0.5;
            let mut expected = DVec3::ZERO;
            for &[x, y, vx, vy] in agents.iter().filter(|[x, y, ..]| middle.distance(DVec2::new(*x, *y)) < 20.0) {
                let (speed, heading) = (vx.hypot(vy) / 100.0, vy.atan2(vx).rem_euclid(TAU));
                let unturn = DVec2::from_angle(-heading - (10.0 + 90.0 * speed).to_radians());
                let size = 20.0 * ramp(&[0.3, 1.5, 1.0], speed);
                let texel = filtered(middle, |at| flag(unturn.rotate(at - DVec2::new(x, y)) / size));
                let color = texel * DVec4::new(1.0, 0.0, 0.503, 1.0) * ramp(&[1.0, 0.4], heading / TAU);
                expected = color.truncate() + expected * if blend == "over" { 1.0 - color.w } else { 1.0 };
            }
            errors.push((found - expected.min(DVec3::ONE)).abs().max_element());
        }
        let (worst, average) = (errors.iter().copied().fold(0.0, f64::max), mean(errors));
        assert!(worst < 0.06 && average < 0.003, "{blend}: at worst {worst}, and on average {average}");
    }
}

/// The light round each of 64 agents that lie on an 8 x 8 grid of 24 points, each on another part of its pixel and with
/// another heading.
fn energies(keys: &str) -> Vec<f64> {
    let agent = |id: u32| {
        let place = DVec2::new(f64::from(id % 8), f64::from(id / 8)) * 24.125 + 11.0;
        let velocity = DVec2::from_angle(f64::from(id) * 2.4);
        [place.x, place.y, velocity.x, velocity.y]
    };
    let scene = placed(
        &(0..64).map(agent).collect::<Vec<_>>(),
        &format!("world.size = [192, 192]\nflock.a.color = 'white'\n{keys}"),
    );
    let mut sums = vec![0.0; 64];
    for (index, light) in light_of(&frame_of(&scene, 0)).iter().enumerate() {
        sums[index / 192 / 24 * 8 + index % 192 / 24] += light.y;
    }
    sums
}

#[test]
fn a_small_sprite_has_the_light_of_its_area_wherever_it_falls_and_however_it_is_turned() {
    for (sprite, area) in [("square", 1.0), ("triangle", 0.3125)] {
        for (blend, size) in [("add", 0.4), ("add", 1.0), ("add", 1.7), ("over", 2.6), ("add", 4.0), ("over", 9.0)] {
            let keys = format!("flock.a.sprite = '{sprite}'\nflock.a.blend = '{blend}'\nflock.a.size = {size}");
            for energy in energies(&keys) {
                let share = energy / (area * size * size);
                assert!((share - 1.0).abs() < 0.04, "a {sprite} of {size} has {share} of its light");
            }
        }
    }
}

#[test]
fn sizes_spread_evenly_and_each_dot_has_the_light_of_its_own_area() {
    let diameters =
        |keys: &str| energies(keys).into_iter().map(|energy| (4.0 * energy / PI).sqrt()).collect::<Vec<_>>();
    for keys in ["flock.a.size = 12\nflock.a.size_spread = 0.75", "flock.a.size = 6\nflock.a.size_ramp = [0.5, 2]"] {
        let found = diameters(keys);
        assert!(found.iter().all(|diameter| (2.9..12.1).contains(diameter)), "{found:?}");
        assert!(found.iter().any(|&diameter| diameter < 4.0) && found.iter().any(|&diameter| diameter > 11.0));
        assert!((mean(found) - 7.5).abs() < 1.0);
    }
    let by_mask = "mask.left.shape = { rect = [0, 0, 96, 192] }\nflock.a.size = 2\nflock.a.size_by = 'mask'\nflock.a.size_ramp = [0.4, 4]";
    for (id, diameter) in diameters(by_mask).into_iter().enumerate() {
        assert!((diameter / if id % 8 < 4 { 8.0 } else { 0.8 } - 1.0).abs() < 0.03, "{id}: {diameter}");
    }
}

#[test]
fn a_ramp_by_age_runs_from_birth_to_death() {
    let keys = "world.size = [40, 40]\nflock.a.color = 'white'\nflock.a.lifetime = 1\nflock.a.size = 10\n\
                flock.a.size_ramp = [0, 2, 1]\nflock.a.opacity_ramp = [1, 0]";
    let scene = placed(&[[20.0, 20.0, 0.0, 0.0]], keys);
    for ticks in [6, 15, 30, 54] {
        let age = ticks as f64 / 60.0;
        let expected = PI * (5.0 * ramp(&[0.0, 2.0, 1.0], age)).powi(2) * (1.0 - age);
        let found: f64 = light_of(&frame_of(&scene, ticks)).iter().map(|light| light.y).sum();
        assert!((found / expected - 1.0).abs() < 0.03, "{found} and not {expected} after {ticks} ticks");
    }
}

#[test]
fn density_picks_the_colour_and_weights_share_out_a_palette_that_does_not_blend() {
    let heap = (0..100).map(|id| [20.0 + f64::from(id % 10), 20.0 + f64::from(id / 10), 0.0, 0.0]);
    let agents: Vec<_> = heap.chain([[80.0, 80.0, 0.0, 0.0]]).collect();
    let keys = "world.size = [100, 100]\nflock.a.size = 4\nflock.a.blend = 'over'\nflock.a.perception_radius = 10\n\
                flock.a.color_by = 'density'\nflock.a.palette = ['blue', 'red']\nflock.a.palette_blend = false";
    let frame = frame_of(&placed(&agents, keys), 0);
    assert_eq!([pixel_at(&frame, 25, 25), pixel_at(&frame, 80, 80)], [[255, 0, 0, 255], [0, 0, 255, 255]]);

    let spots = || (0..2500).map(|id| [2 + id % 50 * 5, 2 + id / 50 * 5]);
    let agents: Vec<_> = spots().map(|[x, y]| [f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0, 0.0]).collect();
    let keys = "world.size = [250, 250]\nflock.a.size = 4\nflock.a.blend = 'over'\nflock.a.palette_blend = false\n\
                flock.a.palette = ['red', 'lime', 'blue']\nflock.a.palette_weights = [7, 2, 1]";
    let frame = frame_of(&placed(&agents, keys), 0);
    let counts = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]
        .map(|color| spots().filter(|&[x, y]| pixel_at(&frame, x, y) == color).count());
    assert_eq!(counts.iter().sum::<usize>(), 2500);
    assert!(counts.iter().zip([1750, 500, 250]).all(|(count, expected)| count.abs_diff(expected) < 70), "{counts:?}");
}

#[test]
fn a_sheet_plays_its_frames_in_reading_order_at_its_rate() {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    let sheet = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><path d='M0 0h1v1H0z' fill='red'/>\
                 <path d='M1 0h1v1H1z' fill='lime'/><path d='M0 1h1v1H0z' fill='blue'/></svg>";
    let keys = "world.size = [20, 20]\nflock.a.size = 12\nflock.a.sprite = { file = 's.svg', frames = 3, columns = 2, fps = 6 }";
    let mut world = on_cpu(&placed(&[[10.0, 10.0, 0.0, 0.0]], keys).attach("s.svg", sheet.as_bytes().to_vec()));
    let mut shown = |ticks| {
        let found = pixel_at(&frame_after(&mut world, [20, 20], ticks), 10, 10);
        colors.iter().position(|color| *color == found).unwrap()
    };
    let first = shown(1);
    assert_eq!([10, 10, 10, 20].map(&mut shown), [1, 2, 3, 5].map(|later| (first + later) % 3));
}

#[test]
fn the_bird_beats_its_wings_and_spin_turns_a_sprite() {
    let spans = |keys: &str| {
        let keys = format!("world.size = [64, 64]\nflock.a.size = 40\nflock.a.color = 'white'\n{keys}");
        let mut world = on_cpu(&placed(&[[32.0, 32.0, 0.01, 0.0]], &keys));
        let mut span = || {
            let light = light_of(&frame_after(&mut world, [64, 64], 1));
            light.chunks(64).filter(|row| row.iter().any(|light| light.y > 0.1)).count()
        };
        let spans: Vec<_> = (0..40).map(|_| span()).collect();
        [*spans.iter().min().unwrap(), *spans.iter().max().unwrap()]
    };
    let [folded, spread] = spans("flock.a.sprite = 'bird'");
    assert!(folded < 18 && (36..=41).contains(&spread), "{folded} to {spread}");
    assert_eq!(spans("flock.a.sprite = 'square'"), [42, 42]);
    let [upright, diagonal] = spans("flock.a.sprite = 'square'\nflock.a.spin = 5000");
    assert!(upright < 46 && diagonal > 54, "{upright} to {diagonal}");
}

#[test]
fn every_kind_of_mark_layer_and_motion_is_the_same_on_every_device_and_resumes() {
    let gpus = gpus();
    for edges in ["open", "wrap"] {
        let mut scene = styled_scene();
        scene.set("world.edges", edges).unwrap();
        if edges == "wrap" {
            scene.set("camera.angle", 0).unwrap();
        }
        assert_eq!(scene.check().unwrap().warnings, [""; 0]);
        assert_same(&with_each_variant(&gpus), edges, &scene, |world| {
            let mut view = View::new(world, [300, 200], Fit::Contain).unwrap();
            view.frame_at(world, 24, 0.4).unwrap()
        });
        assert_resumes(&gpus, &scene, [21, 9]);
    }
}

#[test]
fn a_styled_still_is_the_same_in_tiles_from_its_recipe_and_when_frozen() {
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), styled_scene());
    scene.set("camera.angle", 20).unwrap();
    let render = |scene: &Scene, name: &str, rows: u32| {
        let path = folder.path().join(name);
        Export::to(&path).frames(25).tile_rows(rows).run(&mut on_cpu(scene)).unwrap();
        decoded(&path, "rgb24")
    };
    let whole = render(&scene, "whole.png", 100);
    assert!(render(&scene, "tiles.png", 24) == whole);
    assert!(render(&scene.freeze().unwrap(), "frozen.png", 100) == whole);
    let recipe = throng::Recipe::load(folder.path().join("whole.png")).unwrap();
    assert!(render(&recipe.scene().unwrap(), "again.png", 100) == whole);
}

#[test]
fn bad_pictures_sheets_and_ramps_are_refused_with_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), "-f lavfi -i testsrc=size=50x20 -frames:v 1 sheet.png");
    let sheet = std::fs::read(folder.path().join("sheet.png")).unwrap();
    let cases: [(&str, &[&str]); 15] = [
        ("sprite = 'gone.png'", &["gone.png", "cannot read"]),
        ("sprite = 'brid'", &["flock.a.sprite", "did you mean \"bird\""]),
        ("sprite = 'cut.png'", &["cut.png"]),
        ("sprite = 'words.png'", &["words.png", "SVG"]),
        ("sprite = 'clear.svg'", &["clear.svg", "transparent"]),
        ("sprite = { file = 'sheet.png', frames = 8 }", &["50x20", "8 by 1 frames"]),
        ("sprite = { file = 'sheet.png', frames = 0 }", &["`frames` must be"]),
        ("sprite = { file = 'sheet.png', frames = 2, columns = 3 }", &["`columns` must be"]),
        ("sprite = { file = 'sheet.png', frame = 2 }", &["did you mean", "frames"]),
        ("sprite = { frames = 2 }", &["needs `file`"]),
        ("size_ramp = []", &["flock.a.size_ramp", "1 to 64 stops"]),
        ("opacity_ramp = [0, 2]", &["flock.a.opacity_ramp", "from 0 to 1"]),
        ("size_by = 'mask'", &["size_by", "ramp_mask"]),
        ("size_by = 'rule'", &["fn size(me: Agent) -> f32"]),
        ("palette = ['red', 'blue']\npalette_weights = [1]", &["1 weights", "2 colours"]),
    ];
    for (keys, parts) in cases {
        let with_files = |scene: Scene| {
            scene
                .attach("sheet.png", sheet.clone())
                .attach("cut.png", sheet[..sheet.len() / 2].to_vec())
                .attach("words.png", b"hello".to_vec())
                .attach(
                    "clear.svg",
                    b"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><path d='M20 0h9v9z'/></svg>".to_vec(),
                )
        };
        let built = Scene::parse(&format!("[flock.a]\ncount = 5\n{keys}"))
            .and_then(|scene| World::on(&with_files(scene), throng::Device::cpu()));
        assert_says(&built.err().unwrap_or_else(|| panic!("{keys} was accepted")).to_string(), parts);
    }
}

#[test]
fn a_sprite_at_its_own_size_keeps_its_pixels() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), "-f lavfi -i testsrc=size=50x50 -frames:v 1 card.png");
    let path = folder.path().join("card.png");
    let text = "world.size = [50, 50]\nlook = { background = 'black', dither = false }\n\
        flock.a = { count = 1, spawn.disc = [25, 25, 0], max_speed = 0, sprite.file = 'card.png', size = 50, \
        faces_heading = false, color = 'white', blend = 'over' }";
    let frame = frame_of(&Scene::parse(text).unwrap().attach("card.png", std::fs::read(&path).unwrap()), 0);
    let worst = frame.rgba().iter().zip(decoded(&path, "rgba")).map(|(found, expected)| found.abs_diff(expected)).max();
    assert!(worst <= Some(2), "{worst:?}");
}
