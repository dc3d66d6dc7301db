//! Lost devices, old clocks, and files that ask for too much.

use std::fs;
use std::ops::ControlFlow;
use std::time::Duration;

use throng::{Checkpoint, Device, Error, Export, Recipe, Scene, World, wgpu};

use crate::support::*;

#[test]
fn a_device_lost_in_a_render_is_an_error_that_says_how_to_go_on() {
    let (_turn, folder) = (gpus(), tempfile::tempdir().unwrap());
    let film = |name: &str| Export::to(folder.path().join(name)).fps(4).frames(40).checkpoint_every(Duration::ZERO);
    film("whole.mp4").run(&mut on_cpu(&small_scene())).unwrap();
    let device = Device::named("gpu").unwrap();
    let failed = film("film.mp4").run_with(&mut World::on(&small_scene(), device.clone()).unwrap(), |progress| {
        if progress.frames == 20 {
            device.wgpu().unwrap().0.destroy();
        }
        ControlFlow::Continue(())
    });
    let Err(Error::Device(message)) = failed else { panic!("{failed:?}") };
    assert_says(&message, &["lost", "`--resume`", "`cpu`"]);
    let resumed = film("film.mp4").resume(true).run(&mut on_cpu(&small_scene())).unwrap();
    assert_says(&resumed.warnings.concat(), &["resuming at frame 16"]);
    assert!(fs::read(folder.path().join("film.mp4")).unwrap() == fs::read(folder.path().join("whole.mp4")).unwrap());
}

#[test]
fn a_lost_device_is_an_error_in_every_system() {
    let _turn = gpus();
    let device = Device::named("gpu").unwrap();
    let mut world = World::on(&everything(), device.clone()).unwrap();
    let mut view = throng::View::new(&mut world, [96, 64], throng::Fit::Contain).unwrap();
    view.step(&mut world, 2).unwrap();
    device.wgpu().unwrap().0.destroy();
    for outcome in [
        world.step(5).and_then(|()| world.wait()),
        world.digest().map(drop),
        world.stats().map(drop),
        world.checkpoint().map(drop),
        view.frame(&mut world).map(drop),
        World::on(&everything(), device.clone()).and_then(|mut world| world.digest()).map(drop),
    ] {
        assert!(matches!(outcome, Err(Error::Device(_))), "{outcome:?}");
    }
}

#[test]
fn a_scene_that_outgrows_a_device_is_refused_with_the_limit() {
    let _turn = gpus();
    let adapter = Device::adapters().into_iter().next().unwrap();
    let required_limits = wgpu::Limits { max_buffer_size: 1 << 20, ..adapter.limits() };
    let (device, queue) =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
            .unwrap();
    let device = Device::from_wgpu(&device, &queue);
    for table in ["flock.a.count = 3e6", "ants.a.count = 3e6", "mites.a.count = 3e6", "scent.a.cells = [4000, 4000]"] {
        let refused = refusal(World::on(&Scene::parse(table).unwrap(), device.clone()));
        assert!(refused.contains("does not fit") && refused.contains("MiB"), "{table}: {refused}");
    }
}

/// The world of `scene` after 20 ticks, with its clock then set to `clock`.
fn aged(scene: &Scene, clock: u64) -> Checkpoint {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), on_cpu(scene));
    let path = folder.path().join("aged");
    world.step(20).and_then(|()| world.checkpoint()?.save(&path)).unwrap();
    let mut parts = checkpoint_parts(&path);
    parts[1][..8].copy_from_slice(&clock.to_le_bytes());
    write_checkpoint(&path, &parts);
    Checkpoint::load(&path).unwrap()
}

#[test]
fn the_clock_survives_a_year_of_ticks() {
    const YEAR: u64 = 366 * 86_400;
    let text = fs::read_to_string(format_1("scene.toml")).unwrap();
    let without_mites = text.split("\n\n").filter(|table| !table.starts_with("[mites") && !table.starts_with("[tank"));
    let mut without_mites = Scene::parse(&without_mites.collect::<Vec<_>>().join("\n")).unwrap();
    for name in ["level.map", "start.csv"] {
        without_mites = without_mites.attach(name, fs::read(format_1(name)).unwrap());
    }
    let gpus = gpus();
    // These pass a year at 60 ticks a second, 2^31, 2^32, and a year at the highest rate.
    for (scene, clock) in [
        (&everything(), 60 * YEAR),
        (&everything(), (1 << 31) - 9),
        (&without_mites, (1 << 32) - 9),
        (&without_mites, 10_000 * YEAR),
    ] {
        let checkpoint = aged(scene, clock);
        assert_same(&gpus[..1], &clock.to_string(), scene, |world| {
            world.restore(&checkpoint).unwrap();
            let (dust, before) = (world.agents("dust").unwrap(), world.stats().unwrap().colonies);
            let frame = frame_after(world, [96, 64], 30);
            let after = world.stats().unwrap().colonies;
            assert_eq!(world.tick(), clock + 30 - 3);
            assert!(world.agents("dust").unwrap().iter().zip(&dust).all(|(now, was)| now.position != was.position));
            assert!(world.count("prey").unwrap() > 0 && after.items["ore"].made > before.items["ore"].made);
            frame
        });
    }
    let mut world = on_cpu(&everything());
    world.restore(&aged(&everything(), (1 << 32) - 9)).unwrap();
    assert_says(&refusal(world.step(30)), &["mites"]);
}

#[test]
fn a_checkpoint_that_claims_more_than_fits_is_refused_before_it_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut frame = lz4_flex::frame::FrameEncoder::new(b"throng checkpoint 1\n".to_vec());
    std::io::Write::write_all(&mut frame, &(1u64 << 40).to_le_bytes()).unwrap();
    fs::write(folder.path().join("huge"), frame.finish().unwrap()).unwrap();
    assert_says(&refusal(Checkpoint::load(folder.path().join("huge"))), &["1048576 MiB", "limit"]);
}

#[cfg(unix)]
#[test]
fn a_recipe_reads_nothing_outside_its_folder_and_does_not_choose_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let (home, gift) = (folder.path(), folder.path().join("gift"));
    fs::create_dir(&gift).unwrap();
    fs::copy(format_1("start.csv"), home.join("start.csv")).unwrap();
    fs::copy(format_1("level.map"), gift.join("level.map")).unwrap();
    let film = fs::read(format_1("film.mp4")).unwrap();
    let load = |from: &str, to: &str| {
        let mut film = film.clone();
        while let Some(at) = film.windows(from.len()).position(|bytes| bytes == from.as_bytes() && from != to) {
            film[at..at + to.len()].copy_from_slice(to.as_bytes());
        }
        fs::write(gift.join("film.mp4"), film).unwrap();
        Recipe::load(gift.join("film.mp4")).and_then(|recipe| recipe.scene()?.check())
    };
    for outside in ["../st.csv", "/tmp/s.cs", "a/../../s"] {
        assert_says(&refusal(load("start.csv", outside)), &["inside its folder"]);
    }
    std::os::unix::fs::symlink("../start.csv", gift.join("start.csv")).unwrap();
    assert_says(&refusal(load("start.csv", "start.csv")), &["inside its folder"]);
    fs::remove_file(gift.join("start.csv")).unwrap();
    finished(std::process::Command::new("mkfifo").arg(gift.join("start.csv")).output(), 0);
    assert_says(&refusal(load("start.csv", "start.csv")), &["plain files"]);
    fs::rename(home.join("start.csv"), gift.join("start.csv")).unwrap();

    let recipe = film.windows(10).position(|at| at == b"format = 1").unwrap();
    let wishes = b"output = 'evil.png'\npath = '../evil.png'\nsave_checkpoint = 'evil'\n";
    let length = u32::from_be_bytes(*film[recipe - 24..].first_chunk().unwrap()) + wishes.len() as u32;
    let parts = [&film[..recipe - 24], &length.to_be_bytes(), &film[recipe - 20..recipe], wishes, &film[recipe..]];
    fs::write(gift.join("film.mp4"), parts.concat()).unwrap();
    throng(home, "render gift/film.mp4 -o asked.png --device cpu", 0);
    assert_eq!(files_in(home), ["asked.png", "gift"]);
    assert_eq!(files_in(&gift), ["film.mp4", "level.map", "start.csv"]);
}
