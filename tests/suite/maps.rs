//! Terrain from PNG and Moving AI files.

use std::fs;
use std::path::Path;

use throng::Material::{Empty, Sand, Wall, Water};
use throng::{Device, Grid, Material, Scene, Terrain, Value, World};

use crate::support::*;

fn load(path: &Path, legend: &str) -> throng::Result<Grid<Material>> {
    let terrain = Terrain::default().file(path.to_str().unwrap()).legend(Value::parse(legend));
    World::on(&Scene::default().terrain(terrain), Device::cpu())?.terrain()
}

fn load_bytes(name: &str, bytes: &[u8], legend: &str) -> throng::Result<Grid<Material>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    load(&folder.path().join(name), legend)
}

fn png(width: u32, height: u32, rgba: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(rgba).unwrap();
    bytes
}

#[test]
fn dark_opaque_pixels_are_walls_unless_the_legend_says_otherwise() {
    let picture =
        png(5, 1, [[0, 0, 0, 255], [0, 0, 0, 0], [255; 4], [2, 0, 253, 255], [255, 255, 0, 255]].as_flattened());
    assert_eq!(load_bytes("a.png", &picture, "{}").unwrap().cells(), [Wall, Empty, Empty, Wall, Empty]);
    assert_eq!(
        load_bytes("misnamed.map", &picture, "{ blue = 'water', '#ff0' = 'sand' }").unwrap().cells(),
        [Wall, Empty, Empty, Water, Sand]
    );
}

#[test]
fn text_maps_are_read_however_they_were_saved() {
    for bytes in encodings("type octile\nwidth 4\nHeight 2\n\nmap\n.@TG\nS~OW\n\n") {
        let grid = load_bytes("é level.map", &bytes, "{ '~' = 'water' }").unwrap();
        assert_eq!((grid.size(), grid.cells()), ([4, 2], &[Empty, Wall, Wall, Empty, Empty, Water, Wall, Wall][..]));
    }
}

#[test]
fn a_broken_ragged_or_oversized_map_gets_its_cause() {
    let map = |rest: &str| format!("type octile\nheight 2\nwidth 3\nmap\n{rest}").into_bytes();
    let cases: [(&str, Vec<u8>, &[&str]); 10] = [
        ("a.map", map("...\n..\n"), &["a.map:6:", "row 2 has 2 cells", "3 wide"]),
        ("a.map", map("...\n"), &["after 1 of its 2 rows"]),
        ("a.map", map("...\n...\n...\n"), &[":7:", "2 high"]),
        ("a.map", map("...\n.?.\n"), &[":6:", "`?`"]),
        ("a.map", b"height 99999\nwidth 4000000000\nmap\n".into(), &["4000000000x99999", "8192"]),
        ("a.map", b"height two\n".into(), &[":1:", "`two`"]),
        ("a.map", b"type octile".into(), &["no line `map`"]),
        ("a.png", png(2, 2, &[7; 16])[..45].into(), &["a.png", "not a whole PNG"]),
        ("a.png", b"GIF89a and so on".into(), &["not a whole PNG"]),
        ("a.png", png(9000, 1, &[0; 36_000]), &["9000x1", "8192"]),
    ];
    for (name, bytes, parts) in cases {
        assert_says(&refusal(load_bytes(name, &bytes, "{}")), parts);
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "THRONG_TEST_DATA is not set")]
fn every_png_of_the_suite_loads_as_ffmpeg_reads_it() {
    let pictures = test_data("pngsuite", "png");
    assert!(pictures.len() >= 16);
    for path in pictures {
        let output = std::process::Command::new("ffmpeg")
            .args(["-v", "error", "-i"])
            .arg(&path)
            .args("-f rawvideo -pix_fmt rgba -".split(' '))
            .output();
        let (rgba, grid) = (output.unwrap().stdout, load(&path, "{}").unwrap());
        assert_eq!(rgba.len(), 4 * grid.cells().len(), "{}", path.display());
        for (pixel, &cell) in rgba.chunks(4).zip(grid.cells()) {
            let luma = 0.2126 * f64::from(pixel[0]) + 0.7152 * f64::from(pixel[1]) + 0.0722 * f64::from(pixel[2]);
            let borderline = (luma - 128.0).abs() < 2.0 || pixel[3].abs_diff(128) < 2;
            assert!(borderline || (cell == Wall) == (luma < 128.0 && pixel[3] >= 128), "{}: {pixel:?}", path.display());
        }
    }
}
