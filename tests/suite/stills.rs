//! Tiles, motion blur, loops, sheets and recipes.

use std::fs;
use std::path::Path;

use throng::{Agent, Device, Export, Flock, Look, Recipe, Scene, Tone, World};

use crate::support::*;

fn linear(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[test]
fn a_still_in_tiles_equals_the_untiled_picture() {
    let (folder, gpus) = (tempfile::tempdir().unwrap(), gpus());
    let path = folder.path().join("a.png");
    let still = |scene: &Scene, export: Export, device: &Device| {
        let warnings = export.frames(5).run(&mut World::on(scene, device.clone()).unwrap()).unwrap().warnings;
        (decoded(&path, "rgba64be"), warnings)
    };
    let mut scene = directed_scene();
    assert_says(&still(&scene, Export::to(&path).tile_rows(60), &Device::cpu()).1.concat(), &["moving camera"]);
    scene.set("camera.zoom", 1.2).unwrap();
    for (export, rows) in [
        (Export::to(&path).size([601, 333]), 120),
        (Export::to(&path).size([40, 30]).shutter(180.0).samples(2).depth(16), 11),
    ] {
        let whole = still(&scene, export.clone(), &Device::cpu());
        for device in [&Device::cpu(), &gpus[0]] {
            assert!(still(&scene, export.clone().tile_rows(rows), device) == whole, "{rows} rows on {device:?}");
        }
    }
    let with_checkpoints =
        Export::to(&path).frames(5).tile_rows(60).save_checkpoint(folder.path().join("a.checkpoint"));
    assert_says(&refusal(with_checkpoints.check(&on_cpu(&scene))), &["tiles", "no checkpoint"]);
    let wide = Export::to(&path).size([20_000, 24]).fit(throng::Fit::Stretch);
    assert!(
        still(&small_scene(), wide.clone().tile_rows(12), &Device::cpu())
            == still(&small_scene(), wide, &Device::cpu())
    );
}

#[test]
fn motion_blur_spreads_the_same_light_over_the_shutters_time() {
    let folder = tempfile::tempdir().unwrap();
    let look = Look::new().background("black").bloom(0.0).tone(Tone::Linear).exposure(1.0).dither(false);
    let scene = Scene::new([200, 20]).flock("a", Flock::new(1).max_speed(1000.0).size(6.0).color("white")).look(look);
    let [sharp, half, whole] = [0.0, 180.0, 360.0].map(|degrees| {
        let (path, mut world) = (folder.path().join("a.png"), on_cpu(&scene));
        world.set_agents("a", &[Agent::new(0, [20, 10], [960, 0])]).unwrap();
        Export::to(&path).fps(24).frames(2).shutter(degrees).run(&mut world).unwrap();
        let light: Vec<_> = decoded(&path, "rgb24").iter().step_by(3).map(|&byte| linear(byte)).collect();
        let total: f64 = light.iter().sum();
        (
            total,
            light.iter().enumerate().map(|(index, light)| light * ((index % 200) as f64 + 0.5)).sum::<f64>() / total,
        )
    });
    // A frame is 40 points of travel, and the shutter opens at 60.
    for ((total, middle), expected) in [(sharp, 60.0), (half, 69.5), (whole, 79.4)] {
        assert!((total / sharp.0 - 1.0).abs() < 0.02 && (middle - expected).abs() < 0.3, "{total} at {middle}");
    }
}

#[test]
fn a_loop_ends_by_fading_into_what_comes_before_its_start() {
    let folder = tempfile::tempdir().unwrap();
    let film = |export: fn(Export) -> Export, name: &str| {
        export(Export::to(folder.path().join(name))).run(&mut on_cpu(&small_scene())).unwrap();
        decoded(&folder.path().join(name), "rgb24").chunks(160 * 90 * 3).map(<[u8]>::to_vec).collect::<Vec<_>>()
    };
    let (run, looped) = (
        film(|export| export.frames(13), "run%d.png"),
        film(|export| export.frames(10).cross_fade(0.05), "loop%d.png"),
    );
    assert!(looped.len() == 10 && looped[..7] == run[3..10]);
    for (step, frame) in looped[7..].iter().enumerate() {
        let share = (step + 1) as f64 / 4.0;
        let errors = frame.iter().zip(run[step].iter().zip(&run[10 + step]));
        assert!(
            errors
                .map(|(&found, (&early, &late))| linear(found) - share * linear(early) - (1.0 - share) * linear(late))
                .all(|error| error.abs() < 0.018)
        );
    }
}

#[test]
fn a_sheet_holds_each_still_above_its_label() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), small_scene().to_toml()).unwrap();
    let run = |arguments: &str, status| {
        throng(folder.path(), &format!("{arguments} s.toml --device cpu --size 160x90"), status)
    };
    let picture = |name: &str| decoded(&folder.path().join(name), "rgb24");
    // Two columns; a gap of 7 round each still, and 22 rows for its label.
    let rows = |sheet: &[u8], cell: usize, rows: std::ops::Range<usize>| -> Vec<u8> {
        rows.flat_map(|y| sheet[3 * ((7 + cell / 2 * 115 + y) * 341 + 7 + cell % 2 * 167)..][..480].to_vec()).collect()
    };
    for (vary, last) in [
        ("--seeds 4..7", "--seed 6"),
        ("--vary flock.a.cohesion=0..3 --steps 3", "--set flock.a.cohesion=3"),
        ("--vary flock.a.palette=ice,ink,ember", "--set flock.a.palette=ember"),
    ] {
        run(&format!("sheet -o sheet.png --seconds 0.1 {vary}"), 0);
        run(&format!("render -o still.png --frames 7 {last}"), 0);
        let sheet = picture("sheet.png");
        assert!(sheet.len() == 341 * 237 * 3 && rows(&sheet, 2, 0..90) == picture("still.png"), "{vary}");
        assert!(
            rows(&sheet, 0, 90..112).iter().any(|&byte| byte > 150)
                && rows(&sheet, 0, 90..112) != rows(&sheet, 1, 90..112)
        );
    }
    assert_says(&run("sheet -o a.png --seeds 0..99999999999", 2).1, &["from 1 to 400"]);
    assert_says(&run("sheet -o a.png --vary flock.a.opacity=1,2", 2).1, &["opacity` is 2"]);
}

fn same_pixels(folder: &Path, a: &str, b: &str) -> bool {
    decoded(&folder.join(a), "rgb24") == decoded(&folder.join(b), "rgb24")
}

#[test]
fn an_export_can_be_made_again_from_its_recipe_alone_at_any_size() {
    let folder = tempfile::tempdir().unwrap();
    let (home, run) = (folder.path(), |arguments: &str, status| {
        throng(folder.path(), &format!("render --device cpu {arguments}"), status)
    });
    let svg = home.join("art/dot.svg");
    fs::create_dir(home.join("art")).unwrap();
    fs::write(&svg, "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='9'><circle r='9'/></svg>").unwrap();
    let scene = small_scene()
        .mask("m", throng::Mask::new().file(svg.to_str().unwrap()))
        .mask("t", throng::Mask::new().text("\"\"\"\nformat = 9 '''"));
    fs::write(home.join("s.toml"), scene.to_toml()).unwrap();
    let first = "s.toml --seed 77 --set flock.a.spawn.mask=m --frames 9 --fps 24 --shutter 90";
    for output in ["old.png", "old.mp4", "f%d.png", "old.mov", "large.png --size 320x180"] {
        run(&format!("{first} -o {output}"), 0);
    }
    fs::remove_file(home.join("s.toml")).unwrap();
    for name in ["old.png", "old.mp4", "old.mov"] {
        let text = String::from_utf8_lossy(&fs::read(home.join(name)).unwrap()).into_owned();
        assert!(
            text.contains("seed = 77") && text.contains("dot.svg") && !text.contains(home.to_str().unwrap()),
            "{name}"
        );
        run(&format!("{name} --assets art -o new.png --size 320x180"), 0);
        assert!(same_pixels(home, "new.png", "large.png"), "{name}");
    }
    run("f4.png --assets art -o new.png", 0);
    run("old.png --assets art -o new.mp4", 0);
    assert!(same_pixels(home, "new.png", "f4.png") && same_pixels(home, "new.mp4", "old.mp4"));

    assert_says(&run("old.png -o new.png", 2).1, &["dot.svg", "--assets"]);
    fs::write(home.join("dot.svg"), "<svg/>").unwrap();
    assert_says(&run("old.png -o new.png", 2).1, &["not the file that the recipe was made with"]);
    let film = fs::read(home.join("old.mp4")).unwrap();
    let recipe = film.windows(6).rposition(|bytes| bytes == b"recipe").unwrap();
    let edited = |from: &str, to: &str| {
        [&film[..recipe], String::from_utf8_lossy(&film[recipe..]).replace(from, to).as_bytes()].concat()
    };
    for (bytes, cause) in [
        (edited("dot.svg", "../x.sv"), "inside its folder"),
        (edited("v1format = 1", "v1format = 9"), "format 9"),
        (edited("fps", "fp="), "damaged"),
        (film[..recipe].to_vec(), "no recipe"),
    ] {
        fs::write(home.join("edited.mp4"), bytes).unwrap();
        assert_says(&run("edited.mp4 -o new.png", 2).1, &[cause]);
    }
}

#[test]
fn a_recipe_holds_what_a_program_did_first_and_finds_built_in_files() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::built_in("pulse").unwrap().preroll(0.1);
    scene.set("flock.sparks.capacity", 9000).unwrap();
    let mut world = on_cpu(&scene);
    world.step(5).unwrap();
    world.set("force.drum.swirl", 40).unwrap();
    world.step(5).unwrap();
    world.set("look.background", "navy").unwrap();
    Export::to(folder.path().join("a.png")).size([160, 90]).frames(1).run(&mut world).unwrap();
    let recipe = Recipe::load(folder.path().join("a.png")).unwrap();
    let mut again = on_cpu(&recipe.scene().unwrap());
    recipe.prepare(&mut again).unwrap();
    recipe.export(folder.path().join("b.png")).run(&mut again).unwrap();
    assert!(same_pixels(folder.path(), "a.png", "b.png") && world.digest().unwrap() == again.digest().unwrap());
    world.take_commands();
    assert_says(
        &Export::to(folder.path().join("c.png")).size([16, 9]).frames(1).run(&mut world).unwrap().warnings.concat(),
        &["no recipe"],
    );
    assert_says(&refusal(Recipe::load(folder.path().join("c.png"))), &["no recipe"]);
}

#[test]
fn the_audit_passes_every_adapter_and_changes_nothing() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), directed_scene().preroll(0.0));
    let export = |mut world: World| {
        (Export::to(folder.path().join("a.png")).frames(20).run(&mut world).unwrap().audit, world.digest().unwrap())
    };
    let (none, expected) = export(on_cpu(&scene));
    assert!(none.is_none());
    for device in gpus().iter() {
        let (audit, digest) = export(World::on(&scene, device.clone()).unwrap());
        assert!(digest == expected && audit.is_some_and(|audit| audit.ticks >= 1 && audit.agents > 500), "{device:?}");
    }
}
