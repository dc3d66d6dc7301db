//! A print's size on paper, margins, and pens that follow the marks.

use std::fs;

use throng::Export;
use throng::glam::DVec2;

use crate::plots::layers_of;
use crate::support::*;

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let scene = "world.size = [100, 140]\nlook.background = '#f0e0d0'\nlayer.a.gradient = ['red']\nflock.a.count = 50";
    fs::write(folder.path().join("s.toml"), scene).unwrap();
    folder
}

/// A PNG's size, and its pixels to a metre.
fn measures(path: &std::path::Path) -> ([u32; 2], Option<u32>) {
    let reader = png::Decoder::new(std::io::BufReader::new(fs::File::open(path).unwrap())).read_info().unwrap();
    (reader.info().size().into(), reader.info().pixel_dims.map(|dims| dims.xppu))
}

#[test]
fn a_print_has_its_paper_s_size_its_dpi_and_a_margin_round_the_whole_picture() {
    let folder = folder();
    let home = folder.path();
    let render = |arguments: &str| throng(home, &format!("render {arguments} --device cpu"), 0);
    let (said, notes) = render("s.toml -o a.png --frames 1 --paper a5 --dpi 50.8 --margin 10");
    assert_says(&said, &["296x420"]);
    assert!(!notes.contains("no effect"), "{notes}");
    assert_eq!(measures(&home.join("a.png")), ([296, 420], Some(2000)));
    render("s.toml -o inner.png --frames 1 --size 256x380");
    assert_eq!(measures(&home.join("inner.png")).1, None);
    let padded = ffmpeg(home, "-i inner.png -vf pad=296:420:20:20:0xf0e0d0 -f rawvideo -pix_fmt rgb24 -");
    assert!(decoded(&home.join("a.png"), "rgb24") == padded);

    render("a.png -o again.png --tile-rows 64");
    assert!(decoded(&home.join("again.png"), "rgb24") == padded);
    render("a.png -o finer.png --dpi 101.6 --depth 16");
    assert_eq!(measures(&home.join("finer.png")), ([592, 840], Some(4000)));
    assert_eq!(decoded(&home.join("finer.png"), "rgb48be")[..6], [0xf0, 0xf0, 0xe0, 0xe0, 0xd0, 0xd0]);
}

#[test]
fn what_cannot_be_printed_is_refused_and_what_has_no_effect_is_named() {
    let folder = folder();
    for (arguments, status, part) in [
        ("a.png --dpi 0", 2, "from 1 to 10000"),
        ("a.png --dpi nan", 2, "from 1 to 10000"),
        ("a.png --margin 5", 2, "--dpi"),
        ("a.png --margin -5 --dpi 72", 2, "0 or more"),
        ("a.png --margin 50 --dpi 72", 2, "leaves nothing"),
        ("a.png --paper a0 --dpi 9000", 2, "20000"),
        ("a.svg --margin 105", 2, "leaves nothing"),
        ("a.svg --pen-widths 0.3,0", 2, "a pen is 0 mm"),
        ("a.gif --dpi 72", 0, "`--dpi` has no effect"),
        ("a.gif --margin 5", 0, "`--margin` has no effect"),
        ("a.png --pen-widths", 0, "`--pen-widths` has no effect"),
    ] {
        assert_says(
            &throng(folder.path(), &format!("render s.toml --device cpu --frames 1 -o {arguments}"), status).1,
            &[part],
        );
    }
}

#[test]
fn a_plot_has_its_margin_pens_that_follow_the_marks_and_nothing_beyond_an_open_edge() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.svg");
    let agents = [[10.0, 10.0, 10.0, 0.0], [10.0, 20.0, 45.0, 0.0], [50.0, 30.0, 100.0, 0.0]];
    let keys = "world = { size = [100, 50], edges = 'open' }\nflock.a.max_speed = 100\nflock.a.size = 0.5\nflock.a.size_by = 'speed'";
    let export = Export::to(&path).frames(61).paper([250.0, 150.0]).margin(25.0);
    let widths = |export: Export| {
        export.run(&mut on_cpu(&placed(&agents, keys))).unwrap();
        let svg = fs::read_to_string(&path).unwrap();
        svg.split("stroke-width=\"").skip(1).map(|rest| rest.split('"').next().unwrap().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(widths(export.clone()), ["0.3"]);
    assert_eq!(widths(export.clone().pen_widths([0.8, 0.25])), ["0.25", "0.8"]);
    // A point is two millimetres, so the marks are 0.1, 0.45 and 1 wide.
    assert_eq!(widths(export.pen_widths([])), ["0.1", "0.5", "1"]);
    let ends: Vec<_> =
        layers_of(&path, 25.0).iter().map(|(_, lines)| lines.last().unwrap().last().unwrap().round()).collect();
    assert_eq!(ends, [DVec2::new(40.0, 20.0), DVec2::new(110.0, 40.0), DVec2::new(200.0, 60.0)]);
}
