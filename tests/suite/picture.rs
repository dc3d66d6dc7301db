//! What is drawn, against what geometry and arithmetic say it should be.

use std::f64::consts::{LN_2, PI};

use throng::glam::DVec2;
use throng::{Agent, Blend, ColorBy, Edges, Fit, Flock, Frame, Look, Scene, Spawn, Tone, View, World};

use crate::support::*;

/// Pixels are then the light itself.
fn plain() -> Look {
    Look::new().background("black").tone(Tone::Linear).bloom(0.0).exposure(1.0).dither(false)
}

fn lone(flock: Flock, look: Look, position: [f64; 2], velocity: [f64; 2]) -> World {
    let mut world = on_cpu(&Scene::new([200, 100]).flock("a", flock.count(1).max_speed(2000.0)).look(look));
    world.set_agents("a", &[Agent::new(0, position, velocity)]).unwrap();
    world
}

fn white(size: f64) -> Flock {
    Flock::new(1).color("white").size(size)
}

fn light(frame: &Frame, x: u32, y: u32) -> f64 {
    let value = f64::from(frame.pixel(x, y).unwrap()[1]) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The total light, and its centre.
fn energy(frame: &Frame) -> (f64, DVec2) {
    let [width, height] = frame.size();
    let lit =
        (0..height).flat_map(|y| (0..width).map(move |x| (light(frame, x, y), DVec2::new(x.into(), y.into()) + 0.5)));
    let (total, moment) =
        lit.fold((0.0, DVec2::ZERO), |(total, moment), (light, at)| (total + light, moment + at * light));
    (total, moment / total)
}

#[test]
fn a_mark_has_its_discs_energy_at_any_size_and_place() {
    for size in [0.2, 0.5, 1.0, 1.7, 2.9, 3.0, 4.4, 30.0, 90.0] {
        for at in [[100.0, 50.0], [100.5, 50.5], [100.27, 49.81]] {
            let (total, centre) = energy(&frame_after(&mut lone(white(size), plain(), at, [0.0; 2]), [200, 100], 0));
            assert!((total / (PI * size * size / 4.0) - 1.0).abs() < 0.04, "size {size} at {at:?}: {total}");
            assert!(centre.distance(at.into()) < 0.15, "size {size} at {at:?}: {centre}");
        }
    }
}

#[test]
fn a_mark_on_the_seam_shows_on_every_side_unless_edges_bounce() {
    let corners = |edges: Edges| {
        let flock = white(10.0).spawn(Spawn::Disc([0.0; 3])).max_speed(0.0);
        let frame = frame_after(
            &mut on_cpu(&Scene::new([200, 100]).edges(edges).flock("a", flock).look(plain())),
            [200, 100],
            1,
        );
        [(0, 0), (199, 0), (0, 99), (199, 99)].map(|(x, y)| light(&frame, x, y))
    };
    assert_eq!((corners(Edges::Wrap), corners(Edges::Bounce)), ([1.0; 4], [1.0, 0.0, 0.0, 0.0]));
}

#[test]
fn ink_and_paper_are_exactly_their_colours() {
    for [red, green, blue] in [[0u8, 0, 0], [1, 2, 3], [0x1a, 0x2b, 0x3c], [254, 128, 7], [255, 255, 255]] {
        // One mark, several, and more than a word can count.
        for count in [1, 37, 40_000] {
            let flock =
                Flock::new(count).spawn(Spawn::Disc([20.0, 20.0, 2.0])).max_speed(10.0).size(9.0).blend(Blend::Over);
            let scene = Scene::new([40, 40]).flock("a", flock.color(format!("#{red:02x}{green:02x}{blue:02x}")));
            let frame =
                frame_after(&mut on_cpu(&scene.look(Look::new().background("#fdfaf3").trail(0.5))), [40, 40], 2);
            assert_eq!(frame.pixel(20, 20), Some([red, green, blue, 255]), "{count}");
            assert!((0..40).all(|x| frame.pixel(x, 3) == Some([0xfd, 0xfa, 0xf3, 255])));
        }
    }
}

#[test]
fn later_names_are_inked_over_earlier_ones_and_opacity_mixes_in_linear_light() {
    let dot =
        |color: &str| Flock::new(1).spawn(Spawn::Disc([20.0, 20.0, 0.0])).size(9.0).blend(Blend::Over).color(color);
    let middle = |scene: Scene| frame_after(&mut on_cpu(&scene.look(plain())), [40, 40], 0).pixel(20, 20).unwrap();
    assert_eq!(middle(Scene::new([40, 40]).flock("z", dot("red")).flock("a", dot("blue"))), [255, 0, 0, 255]);
    assert_eq!(middle(Scene::new([40, 40]).flock("a", dot("white").opacity(0.5))), [188, 188, 188, 255]);
    assert_eq!(middle(Scene::new([40, 40]).flock("a", dot("#ffffff80"))), [188, 188, 188, 255]);
}

#[test]
fn a_trail_halves_in_its_half_life_with_no_gaps_or_beads() {
    for (size, blend) in [(1.0, Blend::Add), (8.0, Blend::Add), (1.0, Blend::Over), (8.0, Blend::Over)] {
        // 19.7 points a tick, and a half-life of five ticks.
        let mut world = lone(white(size).blend(blend), plain().trail(5.0 / 60.0), [10.0, 50.5], [1182.0, 0.0]);
        let frame = frame_after(&mut world, [200, 100], 9);
        for x in 16..175 {
            let behind = 187.3 - (f64::from(x) + 0.5) - size / 2.0;
            let (found, expected) = (light(&frame, x, 50), 0.5f64.powf(behind / 98.5));
            assert!((found / expected - 1.0).abs() < 0.03, "size {size}, {blend:?}, x {x}: {found} for {expected}");
        }
    }
}

#[test]
fn a_trail_has_the_same_energy_in_every_direction() {
    for size in [0.6, 2.0, 6.0] {
        for degrees in (0..360).step_by(15) {
            let velocity = DVec2::from_angle(f64::from(degrees).to_radians()) * 300.0;
            let mut world = lone(white(size), plain().trail(0.03).exposure(0.45), [100.0, 50.0], velocity.into());
            let (total, _) = energy(&frame_after(&mut world, [200, 100], 20));
            let expected = 0.45 * (PI * size * size / 4.0 + size * 300.0 * 0.03 / LN_2);
            assert!((total / expected - 1.0).abs() < 0.05, "size {size} at {degrees} degrees: {total} for {expected}");
        }
    }
}

#[test]
fn trails_fade_to_exactly_the_background() {
    for blend in [Blend::Add, Blend::Over] {
        let scene = Scene::new([80, 50]).flock("a", three_rules(3000).size(3.0).blend(blend));
        let mut world = on_cpu(&scene.look(Look::new().background("#123456").trail(0.05).exposure(400.0).bloom(4.0)));
        let mut view = View::new(&mut world, [80, 50], Fit::Contain).unwrap();
        let mut only_background_after = |world: &mut World, ticks: u64| {
            view.step(world, ticks).unwrap();
            view.frame(world).unwrap().rgba().chunks(4).all(|pixel| pixel == [0x12, 0x34, 0x56, 255])
        };
        only_background_after(&mut world, 20);
        world.set("flock.a.opacity", 0).unwrap();
        assert!(!only_background_after(&mut world, 3) && only_background_after(&mut world, 100));
    }
}

#[test]
fn a_large_frame_scaled_down_looks_like_the_small_one() {
    for size in [0.7, 2.0, 5.0] {
        let scene = Scene::new([240, 135])
            .flock("a", three_rules(400).size(size))
            .look(plain().trail(0.05).bloom(0.5).exposure(0.1));
        let [small, large] = [[240, 135], [480, 270]].map(|frame| frame_after(&mut on_cpu(&scene), frame, 40));
        // Both are brought to blocks of 3 points, where their filters no longer differ.
        let block = |frame: &Frame, side: u32, at: u32| {
            mean((0..side * side).map(|i| light(frame, at % 80 * side + i % side, at / 80 * side + i / side)))
        };
        let pairs: Vec<_> = (0..80 * 45).map(|at| (block(&small, 3, at), block(&large, 6, at))).collect();
        let level = mean(pairs.iter().map(|pair| pair.0));
        assert!((mean(pairs.iter().map(|pair| pair.1)) / level - 1.0).abs() < 0.02, "size {size}");
        let unlike = mean(pairs.iter().map(|(a, b)| (a - b).abs())) / level;
        assert!(unlike < 0.06, "size {size}: {unlike}");
    }
}

#[test]
fn fit_says_what_another_aspect_ratio_does() {
    for (fit, centre, scale) in
        [(Fit::Contain, [35.0, 35.0], 0.25), (Fit::Cover, [20.0, 20.0], 1.0), (Fit::Stretch, [35.0, 20.0], 0.5)]
    {
        let mut world = lone(white(12.0), plain(), [70.0, 20.0], [0.0; 2]);
        let (total, found) = energy(&View::new(&mut world, [100, 100], fit).unwrap().frame(&mut world).unwrap());
        assert!(
            found.distance(centre.into()) < 0.05 && (total / (PI * 36.0 * scale) - 1.0).abs() < 0.02,
            "{fit:?}: {total} at {found}"
        );
    }
}

#[test]
fn a_frame_between_ticks_shows_that_moment() {
    let mut world = lone(white(1.0), plain(), [10.0, 50.0], [600.0, 60.0]);
    let mut view = View::new(&mut world, [200, 100], Fit::Contain).unwrap();
    for (tick, fraction) in [(0, 0.0), (0, 0.25), (0, 0.5), (1, 0.0), (4, 0.999), (9, 0.1)] {
        let (time, (_, centre)) = (tick as f64 + fraction, energy(&view.frame_at(&mut world, tick, fraction).unwrap()));
        assert!(centre.distance(DVec2::new(10.0 + 10.0 * time, 50.0 + time)) < 0.03, "{time}: {centre}");
    }
    assert_says(&refusal(view.frame_at(&mut world, 3, 0.0)), &["has passed"]);
}

#[test]
fn palettes_follow_heading_speed_and_id() {
    let colors = |by: ColorBy, velocities: [[f64; 2]; 4]| {
        let flock = Flock::new(4).size(9.0).max_speed(90.0).palette(["red", "lime", "blue", "white"]).color_by(by);
        let mut world = on_cpu(&Scene::new([80, 20]).flock("a", flock).look(plain()));
        world
            .set_agents("a", &[0, 1, 2, 3].map(|id| Agent::new(id, [10 + 20 * id, 10], velocities[id as usize])))
            .unwrap();
        let frame = frame_after(&mut world, [80, 20], 0);
        [10, 30, 50, 70].map(|x| {
            frame.pixel(x, 10).unwrap().map(|byte| {
                if byte > 225 {
                    1
                } else if byte < 45 {
                    0
                } else {
                    9
                }
            })
        })
    };
    let stops = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1; 4]];
    assert_eq!(colors(ColorBy::Heading, [[5.0, 0.0], [0.0, 5.0], [-5.0, 0.0], [0.0, -5.0]]), stops);
    assert_eq!(colors(ColorBy::Speed, [[0.0, 0.0], [0.0, 30.0], [-60.0, 0.0], [54.0, 72.0]]), stops);
    assert_eq!(colors(ColorBy::Id, [[0.0; 2]; 4]), stops);
}

#[test]
fn bloom_adds_its_share_of_light_round_the_mark() {
    let frame = |bloom: f64| {
        frame_after(
            &mut lone(white(20.0), plain().exposure(0.5).bloom(bloom).bloom_radius(15.0), [100.0, 50.0], [0.0; 2]),
            [200, 100],
            0,
        )
    };
    let [(bare, _), (glowing, centre)] = [0.0, 0.6].map(|bloom| energy(&frame(bloom)));
    assert!(
        (glowing / bare - 1.6).abs() < 0.03 && centre.distance(DVec2::new(100.0, 50.0)) < 0.2,
        "{glowing}, {bare}, {centre}"
    );
    assert!(light(&frame(0.0), 115, 50) == 0.0 && light(&frame(0.6), 115, 50) > 0.01);
}

#[test]
fn dither_keeps_a_level_that_lies_between_two_bytes() {
    // 0.2 encodes to 123.55.
    let frame =
        frame_after(&mut lone(white(90.0), plain().exposure(0.2).dither(true), [100.0, 50.0], [0.0; 2]), [200, 100], 0);
    let level = mean((0..2500).map(|i| f64::from(frame.pixel(75 + i % 50, 25 + i / 50).unwrap()[0])));
    assert!((level - 123.55).abs() < 0.05, "{level}");
}

#[test]
fn default_exposure_suits_any_density() {
    for (count, trail, size) in
        [(30_000, 0.0, None), (1_000_000, 0.0, None), (300_000, 0.05, Some(3.0)), (2000, 0.3, None)]
    {
        let flock = size.into_iter().fold(Flock::new(count), Flock::size);
        let frame = frame_after(
            &mut on_cpu(&Scene::new([1920, 1080]).flock("a", flock).look(Look::new().trail(trail))),
            [480, 270],
            30,
        );
        let level = energy(&frame).0 / 480.0 / 270.0;
        assert!((0.03..0.3).contains(&level), "{count}: {level}");
    }
}
