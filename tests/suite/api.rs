//! The async forms, error kinds, and the ways to get state out of a world.

use std::fmt::Debug;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use throng::{
    Checkpoint, Command, Device, Digest, Error, ErrorKind, Fit, Flock, Frame, Material, Scene, Shape, Spawn, View,
    World,
};

use crate::support::{assert_says, directed_scene, gpus, on_cpu, small_scene};

/// Drives a future that must be `Send`, as a server's runtime would need.
fn run<T>(future: impl Future<Output = T> + Send) -> T {
    pollster::block_on(future)
}

/// Polls a future once, and drops it. Returns whether it had to wait.
fn start_and_drop(future: impl Future) -> bool {
    matches!(pin!(future).poll(&mut Context::from_waker(Waker::noop())), Poll::Pending)
}

/// Has every system, mites, ants and depots among them.
fn scene_of_format_1() -> Scene {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1/scene.toml")).unwrap()
}

async fn play_async(scene: &Scene, device: Device) -> throng::Result<(Digest, Frame)> {
    let mut world = World::on_async(scene, device).await?;
    let mut view = View::new(&mut world, [96, 64], Fit::Contain)?;
    let flock = world.flock_names().remove(0);
    view.step_async(&mut world, 5).await?;
    world.remove_nearest_async(&flock, [10, 10]).await?;
    world.spawn_async(&flock, Spawn::default(), 3).await?;
    world.apply_async(Command::paint(Material::Wall, Shape::disc([30, 30], 6.0))).await?;
    let checkpoint = view.checkpoint_async(&mut world).await?;
    view.step_async(&mut world, 9).await?;
    view.restore_async(&mut world, &checkpoint).await?;
    view.step_async(&mut world, 4).await?;
    world.stats_async().await?;
    Ok((world.digest_async().await?, view.frame_async(&mut world).await?))
}

fn play_blocking(scene: &Scene) -> throng::Result<(Digest, Frame)> {
    let mut world = on_cpu(scene);
    let mut view = View::new(&mut world, [96, 64], Fit::Contain)?;
    let flock = world.flock_names().remove(0);
    view.step(&mut world, 5)?;
    world.remove_nearest(&flock, [10, 10])?;
    world.spawn(&flock, Spawn::default(), 3)?;
    world.paint(Material::Wall, Shape::disc([30, 30], 6.0))?;
    view.step(&mut world, 4)?;
    Ok((world.digest()?, view.frame(&mut world)?))
}

#[test]
fn the_async_forms_give_the_bits_of_the_blocking_ones() {
    let gpus = gpus();
    for scene in [directed_scene(), scene_of_format_1()] {
        let (digest, frame) = play_blocking(&scene).unwrap();
        for device in gpus.iter().cloned().chain([Device::cpu()]) {
            let found = run(play_async(&scene, device.clone())).unwrap();
            assert_eq!(found.0, digest, "on {device:?}");
            assert!(found.1 == frame, "the frame differs on {device:?}");
        }
    }
}

#[test]
fn a_dropped_step_is_noticed_and_a_checkpoint_mends_the_world() {
    let gpus = gpus();
    let scene = scene_of_format_1();
    let mut reference = on_cpu(&scene);
    reference.step(3).unwrap();
    for device in gpus.iter() {
        let mut world = World::on(&scene, device.clone()).unwrap();
        let start = world.checkpoint().unwrap();
        // Mites wait for the GPU in the middle of every tick.
        assert!(start_and_drop(world.step_async(1000)), "on {device:?}");
        world.wait().unwrap();
        if let Err(error) = world.digest() {
            assert_says(&error.to_string(), &["half changed", "restore a checkpoint"]);
        } else {
            panic!("the half-run tick went unnoticed on {device:?}");
        }
        world.restore(&start).unwrap();
        world.step(3).unwrap();
        assert_eq!(world.difference(&mut reference).unwrap(), None, "on {device:?}");
    }
}

#[test]
fn a_dropped_read_changes_nothing() {
    let gpus = gpus();
    let mut reference = on_cpu(&small_scene());
    let mut view = View::new(&mut reference, [64, 36], Fit::Contain).unwrap();
    let expected = view.frame(&mut reference).unwrap();
    for device in gpus.iter() {
        let mut world = World::on(&small_scene(), device.clone()).unwrap();
        let mut view = View::new(&mut world, [64, 36], Fit::Contain).unwrap();
        view.step(&mut world, 0).unwrap();
        // More frames than the view has staging buffers.
        for _ in 0..8 {
            start_and_drop(view.frame_async(&mut world));
            start_and_drop(world.digest_async());
        }
        assert!(view.frame(&mut world).unwrap() == expected, "on {device:?}");
        assert_eq!(world.difference(&mut reference).unwrap(), None, "on {device:?}");
    }
}

#[test]
fn public_types_are_debug_and_may_go_to_another_thread() {
    fn is_debug_and_send<T: Debug + Send>() -> &'static str {
        std::any::type_name::<T>()
    }
    let names = [
        is_debug_and_send::<World>(),
        is_debug_and_send::<View>(),
        is_debug_and_send::<throng::Prepared>(),
        is_debug_and_send::<throng::PendingCheckpoint>(),
        is_debug_and_send::<throng::Player>(),
        is_debug_and_send::<throng::RouteFields>(),
        is_debug_and_send::<throng::SpatialHash>(),
        is_debug_and_send::<throng::HashInput>(),
    ];
    assert!(names.iter().all(|name| name.starts_with("throng::")));
    let view = View::new(&mut on_cpu(&small_scene()), [64, 36], Fit::Contain).unwrap();
    assert_says(&format!("{view:?}"), &["[64, 36]"]);
}

#[test]
fn errors_have_kinds_and_paths() {
    let kind = |result: throng::Result<World>| result.unwrap_err().kind();
    let large = Scene::new([900, 900]).flock("a", Flock::new(1_000_000));
    assert_eq!(kind(World::on(&large, Device::cpu().with_memory(1_000_000))), ErrorKind::TooLarge);
    assert_eq!(Scene::load("no-such-scene.toml").unwrap_err().kind(), ErrorKind::Unreadable);
    let missing_map = Scene::parse("[terrain]\nfile = \"no-such-map.png\"").unwrap();
    assert_eq!(kind(World::on(&missing_map, Device::cpu())), ErrorKind::Unreadable);
    assert_eq!(Device::among("gpu", &[]).unwrap_err().kind(), ErrorKind::NoAdapter);
    let checkpoint = on_cpu(&small_scene()).checkpoint().unwrap();
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(checkpoint.save(not_a_folder.path().join("a.checkpoint")).unwrap_err().kind(), ErrorKind::Unwritable);

    let error = on_cpu(&small_scene()).set("flock.a.max_speed", -1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    let Error::Input(diagnostic) = error else { panic!("{error}") };
    assert_eq!(diagnostic.path(), Some("flock.a.max_speed"));
}

#[test]
fn a_lost_device_has_its_own_kind() {
    let _turn = gpus();
    let device = Device::named("gpu").unwrap();
    let mut world = World::on(&small_scene(), device.clone()).unwrap();
    device.wgpu().unwrap().0.destroy();
    assert_eq!(run(world.digest_async()).unwrap_err().kind(), ErrorKind::DeviceLost);
}

#[test]
fn a_digest_is_a_number_and_parses_from_its_text() {
    let digest = on_cpu(&small_scene()).digest().unwrap();
    assert_eq!(format!("{:016x}", u64::from(digest)), digest.to_string());
    assert_eq!(digest.to_string().parse::<Digest>().unwrap(), digest);
    assert!(Digest::from(1) < Digest::from(2));
    for text in ["", "12", "+123456789abcdef", "0123456789abcdeg"] {
        assert_says(&text.parse::<Digest>().unwrap_err().to_string(), &["sixteen hex digits"]);
    }
}

#[test]
fn a_checkpoints_bytes_are_those_of_its_file() {
    let mut world = on_cpu(&directed_scene());
    world.step(7).unwrap();
    let checkpoint = world.checkpoint().unwrap();
    let bytes = checkpoint.to_bytes();
    let folder = tempfile::tempdir().unwrap();
    checkpoint.save(folder.path().join("a")).unwrap();
    assert!(std::fs::read(folder.path().join("a")).unwrap() == bytes);

    let mut other = on_cpu(&directed_scene());
    other.restore(&Checkpoint::from_bytes(&bytes).unwrap()).unwrap();
    assert_eq!(other.difference(&mut world).unwrap(), None);
    for length in [0, 10, bytes.len() / 2, bytes.len() - 1] {
        assert_eq!(Checkpoint::from_bytes(&bytes[..length]).unwrap_err().kind(), ErrorKind::Unreadable);
    }
}

#[test]
fn commands_that_are_not_recorded_still_act() {
    let mut world = on_cpu(&small_scene());
    world.set("flock.a.seek", 1).unwrap();
    world.set_recording(false);
    world.set("flock.a.seek", 2).unwrap();
    assert_eq!(world.get("flock.a.seek").unwrap().as_f64(), Some(2.0));
    assert_eq!(world.checkpoint().unwrap().commands().unwrap().commands().len(), 1);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    throng::Export::to(&path).size([32, 18]).run(&mut world).unwrap();
    assert_says(&throng::Recipe::load(&path).unwrap_err().to_string(), &["carries no recipe"]);

    world.set_recording(true);
    world.set("flock.a.seek", 3).unwrap();
    assert_eq!(world.take_commands().len(), 2);
}

#[test]
fn a_flock_is_read_into_a_slice_by_id() {
    let gpus = gpus();
    for device in gpus.iter().cloned().chain([Device::cpu()]) {
        let mut world = World::on(&small_scene(), device).unwrap();
        let removed = world.remove_nearest("a", [80, 45]).unwrap().unwrap();
        let mut rows = vec![[0.0; 4]; world.capacity("a").unwrap() as usize];
        assert_eq!(world.agents_into("a", &mut rows).unwrap(), 299);
        assert!(rows[removed.id as usize].iter().all(|value| value.is_nan()));
        for agent in world.agents("a").unwrap() {
            assert_eq!(
                rows[agent.id as usize],
                [agent.position.x, agent.position.y, agent.velocity.x, agent.velocity.y]
            );
        }
        assert_says(&world.agents_into("a", &mut rows[1..]).unwrap_err().to_string(), &["rows", "capacity"]);
    }
}

#[test]
fn a_prepared_scene_does_not_read_its_files_again() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), "[flock.a]\nspawn = { file = \"a.csv\" }").unwrap();
    std::fs::write(folder.path().join("a.csv"), "x,y\n12,34\n").unwrap();
    let scene = Scene::load(folder.path().join("scene.toml")).unwrap();
    let prepared = scene.prepare().unwrap();
    std::fs::remove_file(folder.path().join("a.csv")).unwrap();

    assert_eq!(scene.check().unwrap_err().kind(), ErrorKind::Unreadable);
    assert_eq!(prepared.report().flocks.len(), 1);
    let mut world = World::from_prepared(&prepared, Device::cpu()).unwrap();
    assert_eq!(world.agents("a").unwrap()[0].position.to_array(), [12.0, 34.0]);
}

#[test]
fn a_difference_is_traced_to_the_system_that_has_it() {
    let scene = scene_of_format_1();
    let differs_after = |command: Command| {
        let mut world = on_cpu(&scene);
        world.apply(command).unwrap();
        world.difference(&mut on_cpu(&scene)).unwrap().unwrap()
    };
    assert_says(&differs_after(Command::paint(Material::Water, Shape::disc([30, 30], 20.0))), &["the terrain, cell ("]);
    let ants = on_cpu(&scene).ant_names().remove(0);
    assert_says(&differs_after(Command::feed(&ants, Shape::disc([30, 30], 9.0), 7)), &["ants `", "cell with food"]);
}

#[test]
fn a_scene_says_which_files_and_features_it_needs() {
    let needs = |toml: &str| {
        let scene = Scene::parse(toml).unwrap();
        (scene.file_names().join(" "), scene.needs_decoders())
    };
    assert_eq!(
        needs("flock.a = { sprite = 'bird', rule = 'fn size(me: Agent) -> f32 { return 1.5; }' }"),
        ("".into(), false)
    );
    assert_eq!(needs("flock.a = { rule = 'b.wgsl', spawn = { file = 'a' } }"), ("a b.wgsl".into(), false));
    assert_eq!(needs("mask.a = { text = 'a.b', font = 'fonts/c.ttf' }"), ("fonts/c.ttf".into(), true));
    assert_eq!(needs("flock.a.sprite = { file = 'leaf.png', frames = 2 }"), ("leaf.png".into(), true));
    assert_eq!(needs("audio.file = 'a.wav'"), ("a.wav".into(), true));
    let with_colonies = Scene::built_in_names().iter().filter(|name| Scene::built_in(name).unwrap().needs_colonies());
    assert_eq!(with_colonies.copied().collect::<Vec<_>>(), ["bridge", "forage", "foundry", "mites", "siege"]);
}

#[test]
fn a_scene_is_read_from_bytes_as_from_a_file() {
    let utf_16: Vec<u8> = "\u{feff}seed = 7\r\nsead = 8\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    for bytes in [&utf_16[..], b"\xef\xbb\xbfseed = 7\r\nsead = 8\r\n"] {
        std::fs::write(&path, bytes).unwrap();
        let refusal = Scene::from_bytes(path.to_str().unwrap(), bytes).unwrap_err();
        assert_eq!(refusal.to_string(), Scene::load(&path).unwrap_err().to_string());
    }
    assert_eq!(Scene::from_bytes("mine.toml", b"seed = 7").unwrap().get("seed").unwrap().as_f64(), Some(7.0));
}

#[test]
fn commands_are_read_from_a_table_and_stay_on_record() {
    let table = |key: &str, value: throng::Value| throng::Value::Table([(key.to_string(), value)].into());
    let commands = Command::read(&table("set", table("look.trail", 0.5.into()))).unwrap();
    let mut world = on_cpu(&small_scene());
    world.step(3).unwrap();
    world.apply(commands[0].clone()).unwrap();
    assert_eq!(world.get("look.trail").unwrap().as_f64(), Some(0.5));
    assert_eq!(world.recorded(), [(3, commands[0].clone())]);
    assert_eq!(world.take_commands().len(), 1);
    assert_says(&Command::read(&table("at", 1.into())).unwrap_err().to_string(), &["runs at once"]);
    assert_says(&Command::read(&table("piant", 1.into())).unwrap_err().to_string(), &["piant", "paint"]);
}

#[test]
fn a_world_gives_the_length_of_its_loop() {
    assert_eq!(on_cpu(&small_scene()).loop_ticks(), None);
    assert_eq!(on_cpu(&Scene::parse("world = { loop = 2, tick_rate = 30 }").unwrap()).loop_ticks(), Some(60));
}
