//! What a plot draws, and with which pens.

use std::fs;

use throng::glam::DVec2;
use throng::{Export, Flock, Scene};

use crate::support::*;

/// A pen's colour, and its lines.
type Layer = (String, Vec<Vec<DVec2>>);

/// The layers and the warnings. A point is a millimetre.
fn plot(scene: &Scene, frames: u64) -> (Vec<Layer>, String) {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), on_cpu(scene));
    let path = folder.path().join("a.svg");
    let exported = Export::to(&path).frames(frames).paper((world.size() + 20.0).into()).run(&mut world).unwrap();
    (layers_of(&path, 10.0), exported.warnings.join("\n"))
}

/// The layers of the plot at `path`, in millimetres from inside its `margin`.
pub fn layers_of(path: &std::path::Path, margin: f64) -> Vec<Layer> {
    let point = |text: &str| {
        let (x, y) = text.split_once(' ').unwrap();
        DVec2::new(x.parse().unwrap(), y.parse().unwrap()) - margin
    };
    let layer = |group: roxmltree::Node| {
        let paths = group.children().filter_map(|path| path.attribute("d"));
        let lines = paths.map(|path| path[1..].split('L').map(point).collect());
        (group.attribute("stroke").unwrap().to_string(), lines.collect())
    };
    let svg = fs::read_to_string(path).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("g")).map(layer).collect()
}

#[test]
fn ants_are_traced_to_where_they_are_in_their_nests_colour() {
    let mut scene = Scene::load(sample("plot-empty-or-one-pen").path().join("ants.toml")).unwrap();
    scene.set("ants.colony.palette", throng::Value::parse("['teal']")).unwrap();
    let (layers, warnings) = plot(&scene, 121);
    let [(pen, lines)] = &layers[..] else { panic!("{} pens", layers.len()) };
    assert_eq!(pen, "#008080");
    assert_says(&warnings, &["leaves out", "pheromone"]);
    let mut world = on_cpu(&scene);
    world.step(120).unwrap();
    let cell = 200.0 / f64::from(world.food("colony").unwrap().size()[0]);
    let ants = world.ants("colony").unwrap();
    assert!(ants.len() > 20);
    for ant in ants {
        let at = (DVec2::from(ant.cell.map(f64::from)) + 0.5) * cell;
        assert!(lines.iter().any(|line| line[line.len() - 1].distance(at) < 0.02), "{ant:?}");
    }
}

#[test]
fn mites_tanks_and_carriers_have_their_own_pens() {
    let (layers, warnings) = plot(&everything(), 60);
    let pens: Vec<_> = layers.iter().map(|(pen, _)| pen.as_str()).collect();
    assert_says(&pens.join(" "), &["#2b6f8f", "#7dffb0", "#ff6a2b"]);
    assert_says(&warnings, &["terrain", "scent", "depots"]);
}

#[test]
fn agents_that_stand_still_are_dots() {
    let scene = Scene::load(sample("plot-empty-or-one-pen").path().join("word.toml")).unwrap();
    let (layers, _) = plot(&scene, 30);
    let agents = agents_after(&scene, 29);
    assert_eq!(layers[0].1.len(), 500);
    for (dot, agent) in layers[0].1.iter().zip(agents) {
        assert!(dot[0] != dot[1] && dot.iter().all(|point| point.distance(agent.position) < 0.03), "{dot:?}");
    }
}

#[test]
fn colours_from_a_mask_get_a_pen_each() {
    let folder = sample("plot-empty-or-one-pen");
    let mut scene = Scene::load(folder.path().join("colours.toml")).unwrap();
    for color_by in ["home", "mask"] {
        scene.set("flock.a.color_by", color_by).unwrap();
        scene.set("flock.a.color_mask", "w").unwrap();
        let (layers, _) = plot(&scene, 20);
        assert_eq!(layers.iter().map(|(pen, _)| pen).collect::<Vec<_>>(), ["#0000ff", "#ff0000"]);
        for ((_, lines), is_right) in layers.iter().zip([true, false]) {
            assert!(lines.len() > 80 && lines.iter().all(|line| (line[0].x > 50.0) == is_right), "{color_by}");
        }
    }
    // A picture of countless colours gets a few.
    ffmpeg(folder.path(), "-f lavfi -i color=s=256x256,format=gbrp,geq=r=X:g=Y:b=128 -frames:v 1 ramp.png");
    scene.set("mask.w.file", "ramp.png").unwrap();
    let (layers, warnings) = plot(&scene, 20);
    assert!((6..=16).contains(&layers.len()));
    assert_says(&warnings, &["more colours than pens"]);
}

#[test]
fn a_plot_says_when_it_is_empty_or_partial() {
    let with = |count| Scene::new([100, 100]).flock("a", Flock::new(count));
    assert_says(&plot(&with(0), 2).1, &["is empty"]);
    assert_says(&plot(&with(1001), 2).1, &["--paths"]);
    assert_eq!(plot(&with(1000), 2).1, "");
}

#[test]
fn agents_that_rest_in_a_new_colour_leave_dots_of_it() {
    let scene = "world.size = [200, 100]\nflock.a = { count = 20, form = 'm', gather = 1, color_by = 'home' }\n\
                 mask.m = { text = 'A', color = 'red' }\nmask.n = { text = 'B', color = 'blue' }\n\
                 event = [{ at = 0.1, set = { flock.a.form = 'n' } }]";
    let (layers, _) = plot(&Scene::parse(scene).unwrap(), 30);
    assert!(layers.iter().any(|(color, lines)| color == "#0000ff" && lines.len() == 20));
}

#[test]
fn a_plot_that_is_all_white_or_has_countless_pens_says_so() {
    let warnings = |color: &str| {
        plot(
            &Scene::parse(&format!("world.size = [200, 100]\nflock.a = {{ count = 3, color = {color} }}")).unwrap(),
            99,
        )
        .1
    };
    assert_says(&warnings("'white'"), &["only white"]);
    assert_says(&warnings("{ keys = [[0, 'red'], [2, 'blue']] }"), &["layers", "step"]);
    assert_eq!(warnings("{ keys = [[0, 'red'], [1, 'blue']], ease = 'step' }"), "");
}
