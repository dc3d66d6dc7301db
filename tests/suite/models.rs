//! OBJ and PLY models, as places to spawn and forms to take.

use throng::Agent;
use throng::glam::DVec3;

use crate::support::*;

/// A floor of 4 by 2, and a wall of 4 by 1 on its far edge. In the file y is up, and z is toward the viewer.
const CORNERS: [[f32; 3]; 6] = [[0., 0., 2.], [4., 0., 2.], [4., 0., 0.], [0., 0., 0.], [4., 1., 0.], [0., 1., 0.]];
const FACES: [[i32; 4]; 2] = [[0, 1, 2, 3], [3, 2, 4, 5]];

fn obj_vertices() -> String {
    CORNERS.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat()
}

fn obj() -> String {
    obj_vertices() + "f 1 2 3 4\nf 4 3 5 6\n"
}

fn ply_header(format: &str) -> String {
    let vertex = "element vertex 6\nproperty float x\nproperty float y\nproperty float z";
    format!("ply\nformat {format} 1.0\n{vertex}\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n")
}

fn text_ply() -> String {
    ply_header("ascii") + &obj_vertices().replace("v ", "") + "4 0 1 2 3\n4 3 2 4 5\n"
}

fn binary_ply(format: &str, bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let vertices = CORNERS.as_flattened().iter().flat_map(|number| bytes(number.to_bits()));
    let faces = FACES.iter().flat_map(|face| [4].into_iter().chain(face.iter().flat_map(|&index| bytes(index as u32))));
    ply_header(format).bytes().chain(vertices).chain(faces).collect()
}

/// A folder with a scene whose model is `file`, ten times its size and in the middle of the world.
fn folder_with(file: impl AsRef<[u8]>, model: &str, flock: &str) -> tempfile::TempDir {
    let text = format!("world.size = [50, 50, 50]\n[model.m]\nfile = 'm'\n{model}\n[flock.a]\ncount = 3000\n{flock}");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), text).unwrap();
    std::fs::write(folder.path().join("m"), file).unwrap();
    folder
}

fn spawned_on(file: impl AsRef<[u8]>, model: &str) -> Vec<DVec3> {
    let folder = folder_with(file, model, "spawn = { model = 'm' }");
    agents_after(&scene_in(&folder), 0).iter().map(Agent::position_3d).collect()
}

fn is_on_floor(point: &DVec3, within: f64) -> bool {
    point.distance(point.clamp([5.0, 30.0, 15.0].into(), [45.0, 30.0, 35.0].into())) < within
}

fn is_on_wall(point: &DVec3, within: f64) -> bool {
    point.distance(point.clamp([5.0, 20.0, 35.0].into(), [45.0, 30.0, 35.0].into())) < within
}

#[test]
fn agents_spread_over_the_faces_by_area() {
    let points = spawned_on(obj(), "");
    assert!(points.iter().all(|point| is_on_floor(point, 1e-3) || is_on_wall(point, 1e-3)));
    assert!((mean(points.iter().map(|point| f64::from(is_on_wall(point, 1e-3)))) - 1.0 / 3.0).abs() < 0.03);
    assert!((mean(points.iter().map(|point| f64::from(point.x < 15.0))) - 0.25).abs() < 0.03);

    // With z up, the floor stands on the near side and the wall lies under it.
    for (point, upright) in points.iter().zip(spawned_on(obj(), "up = 'z'")) {
        assert!(upright.distance([point.x, point.z, 50.0 - point.y].into()) < 1e-3);
    }
    // Seen from above, a quarter turn clockwise takes the far side to the right.
    for (point, turned) in points.iter().zip(spawned_on(obj(), "angle = 90")) {
        assert!(turned.distance([point.z, point.y, 50.0 - point.x].into()) < 1e-3);
    }
}

#[test]
fn a_model_gives_the_same_agents_however_it_was_saved() {
    let exported = "# Exported\nmtllib missing.mtl\no Stage\n".to_owned()
        + &obj_vertices()
        + "vt 0 0\nvn 0 1 0\nusemtl paint\ns off\nf 1/1/1 2/1/1 3/1/1 4/1/1\ng wall\nf -3//1 -4//1 -2//1 -1//1";
    let commented = text_ply().replace("element vertex", "comment made by a scanner\nelement vertex");
    let binary =
        [binary_ply("binary_little_endian", u32::to_le_bytes), binary_ply("binary_big_endian", u32::to_be_bytes)];
    let expected = spawned_on(obj(), "");
    for (index, file) in
        [obj(), exported, text_ply(), commented].iter().flat_map(|text| encodings(text)).chain(binary).enumerate()
    {
        assert!(spawned_on(file, "") == expected, "file {index}");
    }
}

#[test]
fn a_cloud_without_faces_gives_its_points() {
    let points = spawned_on(obj_vertices(), "");
    for [x, y, z] in CORNERS.map(|corner| corner.map(f64::from)) {
        let corner = DVec3::new(5.0 + 10.0 * x, 30.0 - 10.0 * y, 35.0 - 10.0 * z);
        assert!((400..600).contains(&points.iter().filter(|point| point.distance(corner) < 1e-3).count()));
    }
}

#[test]
fn a_flock_gathers_into_a_model_and_takes_its_colours() {
    let green = obj_vertices().replace('\n', " 0 1 0\n") + "f 1 2 3 4\nf 4 3 5 6\n";
    let folder = folder_with(green, "", "form = 'm'\ngather = 1\nmax_speed = 40\ncolor_by = 'home'");
    let scene = scene_in(&folder);
    let points: Vec<_> = agents_after(&scene, 300).iter().map(Agent::position_3d).collect();
    assert!(points.iter().all(|point| is_on_floor(point, 0.5) || is_on_wall(point, 0.5)));
    let light: DVec3 = light_of(&frame_of(&scene, 1)).into_iter().sum();
    assert!(light.y > 5.0 * light.x.max(light.z), "{light}");
    assert_same(&gpus(), "a form", &scene, |world| frame_after(world, [64, 36], 5));
}

#[test]
fn a_scan_keeps_its_colours_and_loses_only_its_gaps() {
    let scan = |channel: &str| {
        let header = format!(
            "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nproperty uchar {channel}\nend_header\n"
        );
        let rows = [0.0, f32::NAN, 1.0].map(|at| [&at.to_be_bytes().repeat(3)[..], &[0]].concat());
        folder_with([header.into_bytes(), rows.concat()].concat(), "", "form = 'm'\ncolor_by = 'home'")
    };
    let warnings = |channel: &str| scene_in(&scan(channel)).check().unwrap().warnings;
    assert_eq!(warnings("diffuse_red"), ["m has points that are not numbers, and they are ignored: 1 in all"]);
    assert_says(&warnings("intensity").concat(), &["model `m`, whose vertices have none"]);
}

#[test]
fn bad_models_are_refused_with_the_cause() {
    let mut cut_short = binary_ply("binary_little_endian", u32::to_le_bytes);
    cut_short.truncate(cut_short.len() - 9);
    for (file, cause) in [
        (Vec::from("# nothing\n"), "no vertices"),
        ("solid cube\nendsolid\n".into(), "neither OBJ nor PLY"),
        (b"glTF\x02\0\0\0\xff\xfe\x80".into(), "neither OBJ nor PLY"),
        ((obj() + "f 1 2 9\n").into(), "not valid OBJ"),
        ("v 1 two 3\n".into(), "not valid OBJ"),
        ("v 1 nan 3\n".into(), "a vertex at"),
        (text_ply().replace("2 4 5", "2 4 6").into(), "a face names vertex 6"),
        (text_ply().replace("2 4 5", "2 4 -1").into(), "whole numbers from 0"),
        (text_ply().replace("float z", "float w").into(), "`x`, `y` and `z`"),
        (text_ply().replace("vertex 6", "vertex 4000000000").into(), "too short"),
        (cut_short, "not valid PLY"),
    ] {
        assert_says(
            &refusal(scene_in(&folder_with(file, "", "spawn = { model = 'm' }")).check()),
            &["scene.toml:3", cause],
        );
    }
}
