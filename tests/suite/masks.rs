//! Masks in each of their uses, from each kind of source.

use std::fs;
use std::process::Command;

use throng::glam::DVec2;
use throng::{Blend, Channel, ColorBy, Curve, Fit, Flock, Look, Mask, Material, Route, Scene, Shape, Spawn, Terrain};

use crate::support::*;

/// On a page of 200 x 100: a red square of side 40, and a blue hairline 160 long and a quarter wide.
const LOGO: &str = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 200 100'>\
    <rect x='20' y='10' width='40' height='40' fill='red'/><rect x='20' y='80' width='160' height='0.25' fill='blue'/></svg>";

fn logo() -> Scene {
    Scene::new([200, 100]).attach("logo.svg", LOGO).mask("m", Mask::new().file("logo.svg"))
}

fn positions(scene: &Scene, ticks: u64) -> Vec<DVec2> {
    agents_after(scene, ticks).iter().map(|agent| agent.position).collect()
}

fn within(point: &DVec2, [left, top, right, bottom]: [f64; 4]) -> bool {
    (left..=right).contains(&point.x) && (top..=bottom).contains(&point.y)
}

/// The corners of the box round the agents of a flock that spawns on `mask`.
fn extent(scene: Scene, mask: Mask) -> [f64; 4] {
    let points = positions(&scene.mask("m", mask).flock("a", Flock::new(20_000).spawn(Spawn::Mask("m".into()))), 0);
    let (low, high) =
        points.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    [low.x, low.y, high.x, high.y].map(f64::round)
}

#[test]
fn a_flock_gathers_exactly_on_the_beat_thin_strokes_and_all_and_lets_go() {
    let mut scene =
        logo().audio(throng::Audio::new().bpm(120.0)).flock("a", three_rules(4100).flow(2.0).min_speed(20.0).form("m"));
    scene
        .set("flock.a.gather", Curve::keys([("0 beats", 0), ("2 beats", 1), ("3 beats", 1), ("3.5 beats", 0)]))
        .unwrap();
    let home = positions(&scene, 60);
    assert!(positions(&scene, 90) == home && positions(&scene.clone().preroll(0.3), 60) == home);
    assert!(agents_after(&scene, 60).iter().all(|agent| agent.velocity == DVec2::ZERO));

    // The hairline has 40 of the 1,640 square points, and gets that share, evenly along it.
    let mut line: Vec<_> = home.iter().filter(|at| within(at, [19.9, 79.9, 180.1, 80.35])).map(|at| at.x).collect();
    let square = home.iter().filter(|at| within(at, [19.9, 9.9, 60.1, 50.1])).count();
    assert!(line.len().abs_diff(100) <= 3 && line.len() + square == 4100, "{} and {square}", line.len());
    line.sort_by(f64::total_cmp);
    assert!(line.windows(2).all(|pair| pair[1] - pair[0] < 5.0));

    let away = |ticks| {
        mean(
            positions(&scene, ticks)
                .iter()
                .zip(&home)
                .map(|(at, home)| shortest(at - home, DVec2::new(200.0, 100.0)).length()),
        )
    };
    let approach = [0, 20, 40, 50, 58].map(away);
    assert!(approach.is_sorted_by(|a, b| a > b) && approach[4] < 1.0 && away(150) > 10.0, "{approach:?}");
}

#[test]
fn agents_take_their_colours_from_their_homes_or_from_what_is_under_them() {
    let flock = Flock::new(60_000).blend(Blend::Over).size(1.5).form("m").color_mask("m");
    for (by, gather) in [(ColorBy::Home, 1.0), (ColorBy::Mask, 0.0)] {
        let scene = logo().look(Look::new().background("white")).flock("a", flock.clone().color_by(by).gather(gather));
        let frame = frame_after(&mut on_cpu(&scene), [200, 100], 3);
        assert_eq!(
            [(40, 30), (120, 30)].map(|(x, y)| frame.pixel(x, y).unwrap()),
            [[255, 0, 0, 255], [255; 4]],
            "{by:?}"
        );
        assert!(by == ColorBy::Mask || frame.pixel(100, 80).unwrap() == [0, 0, 255, 255]);
    }
}

#[test]
fn the_form_can_change_while_the_world_runs() {
    let scene = logo()
        .mask("dot", Mask::new().shape(Shape::Disc([150.0, 30.0, 5.0])))
        .flock("a", Flock::new(500).form("m").gather(1.0));
    let mut world = on_cpu(&scene);
    world.set("flock.a.form", "dot").unwrap();
    world.step(1).unwrap();
    assert!(world.agents("a").unwrap().iter().all(|agent| agent.position.distance(DVec2::new(150.0, 30.0)) < 5.01));
    assert_says(&refusal(world.set("flock.a.form", "dott")), &["did you mean `dot`"]);
}

#[test]
fn a_mask_is_an_obstacle_without_gaps_and_a_goal() {
    let mask = || Shape::Mask("m".into());
    let mut world = on_cpu(&logo().terrain(Terrain::new([50, 25]).paint(Material::Wall, mask())));
    let grid = world.terrain().unwrap();
    assert!((5..45).all(|x| grid.get(x, 20) == Some(Material::Wall)) && grid.get(10, 7) == Some(Material::Wall));
    assert_eq!(grid.cells().iter().filter(|&&cell| cell == Material::Wall).count(), 40 + 10 * 11);
    world.erase(mask()).unwrap();
    assert!(world.terrain().unwrap().cells().iter().all(|&cell| cell == Material::Empty));
    let field = on_cpu(&logo().terrain(Terrain::new([50, 25])).route("r", Route::to(mask()))).route("r").unwrap();
    assert_eq!([(30, 20), (30, 17)].map(|(x, y)| field.get(x, y).unwrap()), [Some(0.0), Some(3.0)]);
}

#[test]
fn pictures_are_fitted_and_read_by_their_natural_channel() {
    let folder = tempfile::tempdir().unwrap();
    let make = |name: &str, ground: &str, ink: &str| {
        let (path, source) = (
            folder.path().join(name),
            format!("color={ground}:s=160x80,format=rgb24,drawbox=x=40:y=16:w=32:h=48:c={ink}:t=fill"),
        );
        finished(
            Command::new("ffmpeg")
                .args(["-v", "error", "-f", "lavfi", "-i", &source, "-frames:v", "1", "-q:v", "2"])
                .arg(&path)
                .output(),
            0,
        );
        Mask::new().file(path.to_str().unwrap())
    };
    let (scene, dark) = (|| Scene::new([320, 320]), make("é dark.png", "white", "black"));
    let others = [("light.png", "black", "white"), ("dark.jpg", "white", "black"), ("logo.jpg", "teal", "orange")];
    for mask in others.map(|(name, ground, ink)| make(name, ground, ink)).into_iter().chain([dark.clone()]) {
        assert_eq!(extent(scene(), mask), [80.0, 112.0, 144.0, 208.0]);
    }
    ffmpeg(folder.path(), "-f lavfi -i mandelbrot=s=160x80 -frames:v 1 photo.jpg");
    let photo = Mask::new().file(folder.path().join("photo.jpg").to_str().unwrap());
    assert_eq!(extent(scene(), photo), [0.0, 80.0, 320.0, 240.0]);
    assert_eq!(
        extent(scene(), dark.clone().channel(Channel::All).size([80, 80]).position([100, 50])),
        [60.0, 30.0, 140.0, 70.0]
    );
    assert_eq!(extent(scene(), dark.clone().fit(Fit::Stretch)), [80.0, 64.0, 144.0, 256.0]);
    assert_eq!(extent(scene(), dark.clone().fit(Fit::Cover).size([160, 160])), [80.0, 112.0, 144.0, 208.0]);
    let rest =
        positions(&scene().mask("m", dark.invert(true)).flock("a", Flock::new(9000).spawn(Spawn::Mask("m".into()))), 0);
    assert!(!rest.iter().any(|at| within(at, [80.2, 112.2, 143.8, 207.8])) && rest.iter().any(|at| at.y < 5.0));
}

#[test]
fn text_fills_its_box_in_any_font_and_markup_in_it_stays_text() {
    let text = |text: &str, font: &str| {
        extent(Scene::new([400, 400]).attach("own.ttf", dejavu::serif::bold()), Mask::new().text(text).font(font))
    };
    for font in ["sans", "serif-italic", "mono", "own.ttf"] {
        let [left, top, right, bottom] = text("HELLO", font);
        assert!(
            left <= 41.0 && right >= 359.0 && (top + bottom - 400.0).abs() <= 2.0 && bottom - top < 100.0,
            "{font}"
        );
    }
    let height = |[_, top, _, bottom]: [f64; 4]| bottom - top;
    assert!(height(text("HELLO\nHELLO", "sans")) > 2.2 * height(text("HELLO", "sans")));
    assert!(height(text("</text><rect width='900' height='900'/>&", "sans")) < 25.0);
}

#[test]
fn a_bad_mask_is_refused_with_its_cause() {
    let linked = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><image href='other.png' width='9' height='9'/></svg>";
    let file = |contents: &[u8]| Scene::default().attach("f", contents).mask("m", Mask::new().file("f"));
    let of = |mask: Mask| Scene::default().mask("m", mask);
    for (scene, parts) in [
        (of(Mask::new()), &["exactly one of"][..]),
        (of(Mask::new().text("a").file("b.svg")), &["exactly one of"]),
        (of(Mask::new().file("missing.svg")), &["cannot read missing.svg"]),
        (of(Mask::new().text("群")), &["has no '群'"]),
        (of(Mask::new().text("  ")), &["shows nothing"]),
        (of(Mask::new().text("a").font("Comic")), &["Comic", "sans-bold"]),
        (of(Mask::new().text("a").font("f")).attach("f", "no font"), &["mask.m.text"]),
        (of(Mask::new().text("a").position([-9000, 0])), &["covers nothing"]),
        (file(b"GIF89a"), &["not an SVG, PNG or JPEG"]),
        (file(b"\x89PNG\r\n\x1a\n\0\0"), &["not a whole picture"]),
        (file(linked.as_bytes()), &["other.png", "embed"]),
        (file(b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"), &["covers nothing"]),
    ] {
        assert_says(&refusal(scene.check()), parts);
    }
    for bytes in encodings(LOGO) {
        assert_eq!(extent(Scene::new([200, 100]).attach("f", bytes), Mask::new().file("f")), [20.0, 10.0, 180.0, 80.0]);
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "THRONG_TEST_DATA is not set")]
fn every_kind_of_png_is_a_mask_and_every_broken_one_is_refused() {
    for path in test_data("pngsuite", "png") {
        let scene = Scene::default()
            .attach("f", fs::read(&path).unwrap())
            .mask("m", Mask::new().file("f").channel(Channel::All));
        assert_eq!(scene.check().is_err(), path.file_name().unwrap().to_string_lossy().starts_with('x'), "{path:?}");
    }
}
