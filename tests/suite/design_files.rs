//! Logos, photographs and lettering as design programs save them.

use std::fs;

use throng::glam::DVec2;
use throng::{Flock, Mask, Material, Scene, Spawn};

use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];

fn svg(body: &str) -> String {
    let spaces = "xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink'";
    format!("<svg {spaces} viewBox='0 0 100 100'>{body}</svg>")
}

/// Agents that cover a picture in its own colours, in a world of 100 by 100.
fn painted(picture: impl Into<Vec<u8>>) -> Scene {
    let flock = "count = 20_000\nspawn = { mask = 'm' }\nform = 'm'\ncolor_by = 'home'\nblend = 'over'\nsize = 4";
    let scene = format!("world.size = [100, 100]\nlook.dither = false\nmask.m.file = 'picture'\n[flock.a]\n{flock}");
    Scene::parse(&scene).unwrap().attach("picture", picture.into())
}

#[track_caller]
fn assert_color(scene: &Scene, [x, y]: [u32; 2], expected: [u8; 3]) {
    let found = frame_after(&mut on_cpu(scene), [100, 100], 0).pixel(x, y).unwrap();
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{found:?}, and not {expected:?}");
}

fn share_in_disc(scene: &Scene, radius: f64) -> f64 {
    let agents = agents_after(scene, 0);
    mean(agents.iter().map(|agent| f64::from(agent.position.distance(DVec2::splat(50.0)) <= radius)))
}

fn file(folder: &str, name: &str) -> Vec<u8> {
    fs::read(sample(folder).path().join(name)).unwrap()
}

#[test]
fn wide_gamut_colours_and_root_rules_are_drawn() {
    let figma = painted(file("svg-modern-colours", "p3.svg"));
    // These are the two Display P3 colours in sRGB.
    assert_color(&figma, [30, 50], [235, 65, 38]);
    assert_color(&figma, [70, 50], [43, 124, 232]);
    assert_color(&painted(file("svg-modern-colours", "root.svg")), [50, 50], [232, 68, 42]);
}

#[test]
fn modern_css_is_applied_as_a_browser_does() {
    let disc = |attributes: &str| format!("<circle cx='50' cy='50' r='30' {attributes}/>");
    let styled = |css: &str| format!("<style>{css}</style><g id='g'>{}</g>", disc("class='a b' fill='blue'"));
    for body in [
        disc("fill='rgb(255 0 0 / 100%)'"),
        disc("fill='oklch(62.8% 0.2577 29.23)'"),
        disc("style='fill: light-dark(red, blue)'"),
        disc("style='fill: color-mix(in srgb, red 100%, blue)'"),
        disc("style='fill: red; fill: nonsense(1)'"),
        disc("style='fill: var(--unset, red)'"),
        disc("style='color: hwb(0 0% 0%)' fill='currentColor'"),
        styled(":root { --ink: var(--red); --red: red } .a { fill: var(--ink) }"),
        styled("#g > :is(.a, .z):not(.c) { fill: red } circle.a { fill: green }"),
        styled(".a { fill: red !important } #g .a { fill: green }"),
        styled(".a { fill: red } @media (prefers-color-scheme: dark) { .a { fill: green } }"),
        format!(
            "<defs>{}</defs><switch><use href='#c' style='--ink: red'/></switch>",
            disc("id='c' style='fill: var(--ink)'")
        ),
    ] {
        println!("{body}");
        assert_color(&painted(svg(&body)), [50, 50], RED);
    }
}

#[test]
fn what_cannot_be_drawn_is_named() {
    let folder = sample("svg-foreignobject-dropped");
    assert_says(
        &throng(folder.path(), "run scene.toml --ticks 0 --device cpu", 0).1,
        &["label.svg", "<foreignObject>"],
    );
    let flowed = "<flowRoot><flowRegion><rect width='90' height='90'/></flowRegion><flowPara>Hi</flowPara></flowRoot>";
    assert_says(&refusal(painted(svg(flowed)).check()), &["covers nothing", "<flowRoot>"]);
    for (body, name) in [(flowed, "<flowRoot>"), ("<meshgradient/>", "<meshgradient>"), ("<use href='#x'/>", "#x")] {
        let warnings = painted(svg(&format!("<circle r='50'/>{body}"))).check().unwrap().warnings;
        assert_says(&warnings.concat(), &[name]);
    }
}

#[test]
fn a_colour_profile_is_honoured() {
    assert_color(&painted(file("mask-icc-ignored", "red-p3.png")), [50, 50], RED);
}

#[test]
fn a_jpeg_that_is_cut_off_anywhere_is_refused() {
    let folder = sample("truncated-jpeg");
    assert_says(&refusal(scene_in(&folder).check()), &["cut.jpg", "not a whole picture"]);
    let whole = file("truncated-jpeg", "whole.jpg");
    for length in (20..whole.len() - 8).step_by(13) {
        assert!(painted(&whole[..length]).check().is_err(), "{length} bytes");
    }
    let half = &whole[..whole.len() * 2 / 3];
    for ending in [vec![0xff, 0xd9], vec![0; whole.len() - half.len()]] {
        assert_says(&refusal(painted([half, &ending].concat()).check()), &["cut off"]);
    }
    // Some cameras leave out the last marker, and some add to the end.
    let expected = agents_after(&painted(&whole[..]), 0);
    assert_eq!(agents_after(&painted(&whole[..whole.len() - 2]), 0), expected);
    assert_eq!(agents_after(&painted([&whole[..], b"notes"].concat()), 0), expected);
    assert_eq!(agents_after(&painted([&whole[..], &[0; 99]].concat()), 0), expected);
    // Stray bytes between two headers are a flaw that loses nothing.
    let second_header = 4 + usize::from(u16::from_be_bytes([whole[4], whole[5]]));
    let sloppy = [&whole[..second_header], &[7; 9], &whole[second_header..]].concat();
    assert_eq!(agents_after(&painted(sloppy), 0), expected);
}

#[test]
fn the_figure_is_found_whatever_its_ground() {
    let stops = "<stop stop-color='#fd5'/><stop offset='.5' stop-color='#d25'/><stop offset='1' stop-color='#77d'/>";
    let ramp = format!(
        "<linearGradient id='r'><stop stop-color='#f80'/><stop offset='1' stop-color='#c0f'/></linearGradient>\
         <linearGradient id='three' y2='1'>{stops}</linearGradient>\
         <radialGradient id='round' r='.7'>{stops}</radialGradient>"
    );
    let tile = |ground: &str, ink: &str| {
        svg(&format!("{ramp}<rect width='100' height='100' {ground}/><circle cx='50' cy='50' r='20' fill='{ink}'/>"))
    };
    let samples = ["logo.png", "opaque.png", "tile.svg"].map(|name| file("mask-auto-one-clear-pixel", name));
    let tiles = [
        tile("fill='#1877f2'", "white"),
        tile("fill='gray'", "#c04040"),
        tile("fill='#e60023' rx='18'", "white"),
        tile("fill='#e60023' rx='27'", "white"),
        tile("fill='url(#r)'", "white"),
        tile("fill='url(#three)' rx='22'", "white"),
        tile("fill='url(#round)'", "black"),
        tile("fill='#e00' stroke='white'", "white"),
        tile("fill='white' stroke='gray'", "black"),
        tile("fill='black'", "#0000a0"),
    ];
    for (number, picture) in samples.into_iter().chain(tiles.map(Vec::from)).enumerate() {
        assert!(share_in_disc(&painted(picture), 22.0) > 0.995, "picture {number}");
    }
    let folder = sample("mask-auto-one-clear-pixel");
    let (out, _) = throng(folder.path(), "check scene.toml --set mask.logo.file=tile.svg", 0);
    assert_says(&out, &["mask `logo`: channel = \"figure\""]);
}

#[test]
fn a_frame_is_ink_and_not_the_ground() {
    let on_ground = |agent: &throng::Agent| {
        let from_middle = agent.position - 50.0;
        from_middle.length() > 21.0 && from_middle.abs().max_element() < 46.0
    };
    for frame in ["black", "#4ca"] {
        let card = format!("<rect width='100' height='100' fill='white' stroke='{frame}' stroke-width='6'/>");
        let framed = painted(svg(&format!("{card}<circle cx='50' cy='50' r='20' fill='navy'/>")));
        assert!(!agents_after(&framed, 0).iter().any(on_ground), "{frame}");
        assert!(share_in_disc(&framed, 21.0) > 0.4, "{frame}");
        // With nothing on it, the card is the figure.
        assert!(agents_after(&painted(svg(&card)), 0).iter().any(on_ground), "{frame}");
    }
}

#[test]
fn pale_ink_makes_a_wall_as_dark_ink_does() {
    let folder = sample("mask-pale-ink-no-wall");
    let mut scene = scene_in(&folder);
    let terrain = on_cpu(&scene).terrain().unwrap();
    let walls = |half: usize| {
        let cells = terrain.cells().chunks(50).skip(half).step_by(2).flatten();
        cells.filter(|&&cell| cell == Material::Wall).count()
    };
    assert!(walls(0).abs_diff(walls(1)) < 10 && (1257..1400).contains(&walls(0)), "{} {}", walls(0), walls(1));
    assert_eq!(scene.check().unwrap().warnings, [""; 0]);
    scene.set("mask.logo.channel", "dark").unwrap();
    assert_says(&scene.check().unwrap().warnings.concat(), &["mask `logo`", "too faint"]);
}

fn lettering(text: &str) -> Vec<DVec2> {
    let flock = Flock::new(4000).spawn(Spawn::Mask("m".into()));
    let scene = Scene::new([600, 100]).mask("m", Mask::new().text(text).font("sans")).flock("a", flock);
    agents_after(&scene, 0).iter().map(|agent| agent.position).collect()
}

#[test]
fn a_glyph_that_fills_its_box_is_a_mask() {
    scene_in(&sample("solid-glyph")).check().unwrap();
    for glyph in ["I", "l", "-", ".", "|", "█"] {
        assert!((mean(lettering(glyph).iter().map(|point| point.x)) - 300.0).abs() < 2.0, "{glyph}");
    }
}

#[test]
fn a_line_runs_the_way_of_its_first_letter() {
    // How much ink each tenth of the width has.
    let profile = |text: &str| {
        let points = lettering(text);
        (0..10).map(|tenth| points.iter().filter(|at| (at.x / 60.0) as u32 == tenth).count()).collect::<Vec<_>>()
    };
    let distance = |a: &[usize], b: &[usize]| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).sum::<usize>();
    let found = profile("שלום GPU עולם!");
    // A left-to-right mark sets the order of the words by hand.
    assert!(distance(&found, &profile("\u{200e}!עולם GPU שלום")) < 40);
    assert!(distance(&found, &profile("\u{200e}שלום GPU עולם!")) > 100);
}
