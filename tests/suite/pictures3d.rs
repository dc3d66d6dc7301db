//! How 3D flocks look: perspective, depth of field, fog, ink, figures and trails.

use std::f64::consts::PI;

use throng::glam::{DVec2, DVec3};
use throng::{Checkpoint, Device, Fit, Frame, Scene, View, World};

use crate::support::*;

const FRAME: [u32; 2] = [300, 200];

/// A scene whose flock `a` starts as `agents`, which are rows of x, y, z, vx, vy and vz. The camera is at (50, 50, 0),
/// and looks along z with a focal length of 100 pixels. Light adds up plainly on black.
fn placed_3d(agents: &[[f64; 6]], changes: &[(&str, &str)]) -> Scene {
    let text = "world = { size = [100, 100, 100], edges = 'open' }
        look = { background = 'black', exposure = 0.5, bloom = 0, tone = 'linear', dither = false }
        camera = { position = [50, 50, 0], field_of_view = 90 }
        flock.a = { spawn = { file = 'a.csv' }, color = 'white', size = 4, max_speed = 100 }";
    let rows: String = agents.iter().map(|row| row.map(|number| format!("{number:.4}")).join(",") + "\n").collect();
    let mut scene = Scene::parse(text).unwrap().attach("a.csv", format!("x,y,z,vx,vy,vz\n{rows}").into_bytes());
    for (path, value) in changes {
        scene.set(path, throng::Value::parse(value)).unwrap();
    }
    scene
}

const ON_WHITE: [(&str, &str); 3] =
    [("look.background", "'white'"), ("flock.a.blend", "'over'"), ("flock.a.color", "'black'")];

fn still(agents: &[[f64; 6]], changes: &[(&str, &str)]) -> Frame {
    frame_after(&mut on_cpu(&placed_3d(agents, changes)), FRAME, 0)
}

/// The sum of some `amounts`, one for each pixel, with their middle and their RMS distance from that.
fn moments(amounts: impl Iterator<Item = f64>) -> (f64, DVec2, f64) {
    let pixels: Vec<(f64, DVec2)> = amounts
        .zip(0..)
        .map(|(amount, at)| (amount, DVec2::new((at % FRAME[0]).into(), (at / FRAME[0]).into()) + 0.5))
        .collect();
    let sum: f64 = pixels.iter().map(|(amount, _)| amount).sum();
    let middle = pixels.iter().map(|(amount, at)| amount * at).sum::<DVec2>() / sum;
    (sum, middle, (pixels.iter().map(|(amount, at)| amount * at.distance_squared(middle)).sum::<f64>() / sum).sqrt())
}

fn light(frame: &Frame) -> (f64, DVec2, f64) {
    moments(light_of(frame).into_iter().map(|light| light.x))
}

fn ink(frame: &Frame) -> (f64, DVec2, f64) {
    moments(light_of(frame).into_iter().map(|light| 1.0 - light.x))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not near {expected}");
}

#[test]
fn place_and_size_follow_perspective() {
    for (depth, size) in [(10.0, "4"), (40.0, "4"), (90.0, "2"), (90.0, "0.7")] {
        let (sum, middle, _) = light(&still(&[[55.0, 47.0, depth, 0.0, 0.0, 0.0]], &[("flock.a.size", size)]));
        assert!(middle.distance(DVec2::new(150.0, 100.0) + DVec2::new(5.0, -3.0) * 100.0 / depth) < 0.1, "{middle}");
        assert_near(sum, 0.5 * PI * (size.parse::<f64>().unwrap() * 50.0 / depth).powi(2), 0.02);
    }
    assert_eq!(light(&still(&[[50.0, 50.0, -9.0, 0.0, 0.0, 0.0]], &[])).0, 0.0);
}

#[test]
fn the_camera_orbits_rolls_and_follows() {
    let point = [70.0, 40.0, 50.0, 0.0, 0.0, 0.0];
    for (changes, expected) in [
        (&[("camera.orbit", "90")][..], [150.0, 100.0 - 1000.0 / 70.0]),
        (&[("camera.angle", "90")], [170.0, 140.0]),
        (&[("camera.zoom", "2")], [230.0, 60.0]),
        (&[("camera.look_at", "'a'")], [150.0, 100.0]),
    ] {
        let mut world = on_cpu(&placed_3d(&[point], changes));
        let mut view = View::new(&mut world, FRAME, Fit::Contain).unwrap();
        assert!(light(&view.frame(&mut world).unwrap()).1.distance(expected.into()) < 0.1, "{changes:?}");
        assert!(view.pixel_of(&world, [70, 40, 50]).distance(expected.into()) < 0.01, "{changes:?}");
        assert!(view.pixel_of(&world, view.point_at_3d(&world, [20, 30])).distance(DVec2::new(20.0, 30.0)) < 1e-6);
    }
    let mut world = on_cpu(&placed_3d(&[point], &[]));
    let mut view = View::new(&mut world, FRAME, Fit::Contain).unwrap();
    view.orbit(90.0, 30.0, 2.0).unwrap();
    assert!(view.camera_position(&world).distance(DVec3::new(50.0 - 50.0 * 3f64.sqrt(), 0.0, 50.0)) < 1e-6);
    view.follow_camera();
    assert_eq!(view.camera_position(&world), DVec3::new(50.0, 50.0, 0.0));
    assert_says(&refusal(view.orbit(0.0, 0.0, 0.0)), &["distance 0"]);
}

#[test]
fn a_lens_spreads_light_by_the_thin_lens_rule_and_fog_halves_it() {
    let dot = |changes: &[(&str, &str)]| {
        light(&still(&[[50.0, 50.0, 20.0, 0.0, 0.0, 0.0]], &[&[("flock.a.size", "0.6")], changes].concat()))
    };
    let (sharp, ..) = dot(&[]);
    let (blurred, _, spread) = dot(&[("camera.aperture", "6")]);
    assert_near(blurred, sharp, 0.04);
    // The circle of confusion has a radius of 3 x 100 x (1/20 - 1/50) pixels, and a disc's RMS radius is that over √2.
    assert_near(spread, 9.0 / 2f64.sqrt(), 0.03);
    assert_eq!(dot(&[("camera.aperture", "6"), ("camera.focus", "20")]), dot(&[]));
    assert_near(dot(&[("camera.fog", "10")]).0, sharp / 4.0, 0.03);
    let in_red = still(&[[50.0, 50.0, 20.0, 0.0, 0.0, 0.0]], &[("camera.fog", "20"), ("camera.fog_color", "'red'")]);
    assert!(light_of(&in_red)[100 * 300 + 150].distance(DVec3::new(0.5, 0.25, 0.25)) < 0.01);
}

#[test]
fn ink_lets_through_the_product_of_what_each_mark_does() {
    for marks in [1, 2, 5] {
        let agents: Vec<_> = (0..marks).map(|mark| [50.0, 50.0, f64::from(20 + mark), 0.0, 0.0, 0.0]).collect();
        let frame = still(&agents, &[&ON_WHITE[..], &[("flock.a.opacity", "0.4")]].concat());
        assert_near(light_of(&frame)[100 * 300 + 150].x, 0.6f64.powi(marks), 0.03);
    }
}

#[test]
fn a_bird_shows_the_wing_area_that_faces_the_camera_near_or_far() {
    // The mean over some birds, which are at different moments of their beats.
    let area = |size: f64, camera: &str| {
        let birds: Vec<_> = (0..36)
            .map(|bird| [32.5 + 7.0 * f64::from(bird % 6), 50.0, 32.5 + 7.0 * f64::from(bird / 6), 1.0, 0.0, 0.0])
            .collect();
        let size_text = size.to_string();
        let changes = [
            ("flock.a.sprite", "'bird'"),
            ("flock.a.size", &size_text),
            ("camera.position", camera),
            ("camera.field_of_view", "3"),
        ];
        ink(&still(&birds, &[&ON_WHITE[..], &changes].concat())).0 / (size * size)
    };
    let [above, side] = ["[50, -1000, 50]", "[-100, -100, -1000]"];
    let (near, far) = (area(5.0, above), area(1.0, above));
    assert_near(far, near, 0.1);
    assert_near(area(1.0, side), area(5.0, side), 0.25);
    assert!(area(1.0, side) < 0.7 * far);

    let changes =
        [&ON_WHITE[..], &[("flock.a.sprite", "'bird'"), ("flock.a.size", "30"), ("flock.a.beat_rate", "5")]].concat();
    let mut world = on_cpu(&placed_3d(&[[50.0, 50.0, 40.0, 0.0, 0.0, 1e-3]], &changes));
    let heights: Vec<f64> = (0..12).map(|_| ink(&frame_after(&mut world, FRAME, 1)).1.y).collect();
    assert!(
        heights.iter().any(|&y| y < 97.0) && heights.iter().any(|&y| y > 102.0),
        "the wings do not beat: {heights:?}"
    );
}

#[test]
fn a_camera_overhead_orbits_and_a_tall_frame_can_be_covered() {
    let agent = [[70.0, 50.0, 50.0, 0.0, 0.0, 0.0]];
    let from = |position: &str| light(&still(&agent, &[("camera.position", position), ("camera.orbit", "45")])).1;
    assert!(from("[50, 0, 50]").distance(from("[50, 0, 49.99]")) < 0.1);

    let area = |fit: Fit| {
        let mut world = on_cpu(&placed_3d(&[[50.0, 50.0, 20.0, 0.0, 0.0, 0.0]], &[]));
        let frame = View::new(&mut world, [100, 200], fit).unwrap().frame(&mut world).unwrap();
        light_of(&frame).iter().map(|light| light.x).sum::<f64>()
    };
    assert_near(area(Fit::Cover), 4.0 * area(Fit::Contain), 0.03);
}

#[test]
fn a_trail_stays_in_the_world_when_the_camera_moves() {
    let moving = [[20.0, 50.0, 30.0, 60.0, 0.0, 40.0]];
    let frame_from = |position: &str| {
        let changes = [("look.trail", "0.1"), ("flock.a.size", "1"), ("camera.position", position)];
        frame_after(&mut on_cpu(&placed_3d(&moving, &changes)), FRAME, 40)
    };
    let swooping = frame_from("{ keys = [[0, [0, 90, 20]], [0.65, [50, 30, 0]]] }");
    assert!(swooping == frame_from("[50, 30, 0]"));

    // Across a ribbon there is as much light as its width holds, at the strength that is left after one half-life.
    let changes = [("look.trail", "0.1"), ("flock.a.size", "1")];
    let frame = frame_after(&mut on_cpu(&placed_3d(&[[20.0, 50.0, 50.0, 60.0, 0.0, 0.0]], &changes)), FRAME, 36);
    let column = |x: usize| light_of(&frame).iter().skip(x).step_by(300).map(|light| light.x).sum::<f64>();
    assert_near(column(150), 0.5 * 2.0 * (0.5 - 1.0 / 32.0) * 32.0 / 31.0, 0.04);
    assert!((104..160).all(|x| column(x) <= column(x + 1) + 0.005), "the pieces do not join");
    assert_eq!(column(100), 0.0);
}

#[test]
fn part_of_a_tick_shows_the_agents_and_the_camera_between_two_ticks() {
    let along = "{ keys = [[0, [50, 50, 0]], [1, [110, 50, 0]]], ease = 'linear' }";
    let subject = "{ keys = [[0, [50, 50, 50]], [1, [110, 50, 50]]], ease = 'linear' }";
    let agents = [[50.0, 50.0, 20.0, 60.0, 30.0, 0.0]];
    let mut world = on_cpu(&placed_3d(&agents, &[("camera.position", along), ("camera.look_at", subject)]));
    let mut view = View::new(&mut world, FRAME, Fit::Contain).unwrap();
    // The camera keeps pace along x, so only y would blur.
    let (_, middle, _) = light(&view.frame_at(&mut world, 3, 0.4).unwrap());
    assert!(middle.distance(DVec2::new(150.0, 100.0 + 3.4 * 2.5)) < 0.05, "{middle}");
}

#[test]
fn trails_go_into_a_checkpoint_and_fit_any_size_and_device() {
    let mut unbroken = on_cpu(&scene_3d());
    let [mut small, mut large] =
        [[40, 30], [120, 80]].map(|size| View::new(&mut unbroken, size, Fit::Contain).unwrap());
    small.step(&mut unbroken, 20).unwrap();
    let checkpoint = Checkpoint::from_bytes(&small.checkpoint(&mut unbroken).unwrap().to_bytes()).unwrap();
    let expected = frame_after(&mut on_cpu(&scene_3d()), [120, 80], 22);
    large.restore(&mut unbroken, &checkpoint).unwrap();
    assert!(large.frame_at(&mut unbroken, 22, 0.0).unwrap() == expected);
    for device in gpus().iter().chain([&Device::cpu()]) {
        let mut world = World::on(&scene_3d(), device.clone()).unwrap();
        let mut view = View::new(&mut world, [120, 80], Fit::Contain).unwrap();
        view.restore(&mut world, &checkpoint).unwrap();
        let again = view.checkpoint(&mut world).unwrap();
        view.restore(&mut world, &again).unwrap();
        assert!(view.frame_at(&mut world, 22, 0.0).unwrap() == expected, "{device:?}");
    }
}

#[test]
fn marks_that_fill_the_frame_are_identical_everywhere() {
    let agents =
        [[50.0, 50.5, 1.0, 9.0, 3.0, 2.0], [49.0, 49.0, 3.0, 90.0, 0.0, 1.0], [51.0, 50.0, 0.2, 0.0, 0.0, -30.0]];
    let gpus = gpus();
    for sprite in ["'dot'", "'bird'", "'streak'"] {
        let scene =
            placed_3d(&agents, &[("flock.a.sprite", sprite), ("look.trail", "0.1"), ("flock.a.opacity", "0.3")]);
        assert_same(&gpus, sprite, &scene, |world| frame_after(world, [1500, 700], 2));
    }
}
