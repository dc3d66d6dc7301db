//! Devices, scenes and programs that the tests share.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use proptest::strategy::Strategy;
use throng::glam::{DVec2, DVec3};
use throng::{Agent, Device, Error, Fit, Flock, Frame, Kernels, Look, Scene, View, World, wgpu};
use wgpu::util::DeviceExt;

const CHECKPOINT: &[u8] = b"throng checkpoint 1\n";

/// Every adapter, for one test at a time: an OpenGL context serves one thread.
///
/// There must be at least one, and one for each comma-separated name in `THRONG_TEST_ADAPTERS`.
pub fn gpus() -> MutexGuard<'static, Vec<Device>> {
    static GPUS: LazyLock<Mutex<Vec<Device>>> =
        LazyLock::new(|| Mutex::new(Device::adapters().iter().map(|adapter| Device::open(adapter).unwrap()).collect()));
    let gpus = GPUS.lock().unwrap_or_else(PoisonError::into_inner);
    assert!(!gpus.is_empty(), "no GPU adapter was found; scripts/test installs software ones");
    for name in std::env::var("THRONG_TEST_ADAPTERS").unwrap_or_default().split(',') {
        assert!(gpus.iter().any(|gpu| gpu.name().contains(name)), "no adapter among {gpus:?} is {name}");
    }
    gpus
}

/// Each of `devices` with each variant of the kernels.
pub fn with_each_variant(devices: &[Device]) -> Vec<Device> {
    let variants =
        |device: &Device| [Kernels::Plain, Kernels::Alternative].map(|kernels| device.clone().with_kernels(kernels));
    devices.iter().flat_map(variants).collect()
}

pub fn on_cpu(scene: &Scene) -> World {
    World::on(scene, Device::cpu()).unwrap()
}

pub fn three_rules(count: u32) -> Flock {
    Flock::new(count).separation(1.5).alignment(1.5).cohesion(0.8)
}

/// 160 x 90, with trails and a preroll.
pub fn small_scene() -> Scene {
    Scene::new([160, 90]).preroll(0.2).flock("a", three_rules(300).palette("aurora")).look(Look::new().trail(0.1))
}

/// 150 x 100, with every system and every kind of direction.
pub fn directed_scene() -> Scene {
    Scene::parse(include_str!("../fixtures/directed.toml")).unwrap()
}

/// 150 x 100, with every kind of mark, layer, field and motion.
pub fn styled_scene() -> Scene {
    Scene::parse(include_str!("../fixtures/styled.toml")).unwrap()
}

/// 60 x 40 x 50, with every kind of behaviour, direction and mark that a 3D world has.
pub fn scene_3d() -> Scene {
    Scene::parse(include_str!("../fixtures/three-d.toml")).unwrap()
}

/// A scene whose flock `a` starts as `agents`, which are rows of x, y, vx and vy. Light adds up plainly on black.
pub fn placed(agents: &[[f64; 4]], rest: &str) -> Scene {
    let rows: String = agents.iter().map(|[x, y, vx, vy]| format!("{x:.4},{y:.4},{vx:.4},{vy:.4}\n")).collect();
    let look = "look = { background = 'black', exposure = 1, bloom = 0, tone = 'linear', dither = false }";
    let scene = Scene::parse(&format!("{look}\nflock.a.spawn = {{ file = 'a.csv' }}\n{rest}")).unwrap();
    scene.attach("a.csv", format!("x,y,vx,vy\n{rows}").into_bytes())
}

/// The red, green and blue of each pixel, in linear light.
pub fn light_of(frame: &Frame) -> Vec<DVec3> {
    let decode = |byte: u8| match f64::from(byte) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    };
    frame.rgba().chunks(4).map(|pixel| DVec3::new(decode(pixel[0]), decode(pixel[1]), decode(pixel[2]))).collect()
}

/// The frame after `ticks` on the CPU, at a pixel to a point.
pub fn frame_of(scene: &Scene, ticks: u64) -> Frame {
    let mut world = on_cpu(scene);
    let size = world.size().as_uvec2().into();
    frame_after(&mut world, size, ticks)
}

pub fn pixel_at(frame: &Frame, x: u32, y: u32) -> [u8; 4] {
    frame.rgba().as_chunks().0[(y * frame.size()[0] + x) as usize]
}

pub fn magnitude(from: f64, to: f64) -> impl Strategy<Value = f64> {
    (from..to).prop_map(|power| 10f64.powf(power))
}

/// Every frame in one of ffmpeg's pixel formats, by the colour tags in the file.
pub fn decoded(path: &Path, pixels: &str) -> Vec<u8> {
    // ffmpeg's own VP9 decoder leaves alpha out.
    let decoder = if path.extension().is_some_and(|ending| ending == "webm") { "-c:v libvpx-vp9" } else { "" };
    let after = format!("-sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt {pixels} -vsync passthrough -");
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-xerror"]).args(decoder.split_whitespace()).arg("-i").arg(path).args(after.split(' '));
    let output = ffmpeg.output().expect("ffmpeg is needed");
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{path:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// The agents of flock `a` after `ticks` on the CPU.
pub fn agents_after(scene: &Scene, ticks: u64) -> Vec<Agent> {
    let mut world = on_cpu(scene);
    world.step(ticks).unwrap();
    world.agents("a").unwrap()
}

pub fn frame_after(world: &mut World, size: [u32; 2], ticks: u64) -> Frame {
    let mut view = View::new(world, size, Fit::Contain).unwrap();
    view.step(world, ticks).unwrap();
    view.frame(world).unwrap()
}

/// Runs `script` on the CPU and on each of `devices`; state, stats and the frame that it returns must be the same.
pub fn assert_same(devices: &[Device], label: &str, scene: &Scene, script: impl Fn(&mut World) -> Frame) {
    let mut reference = on_cpu(scene);
    let (expected, stats) = (script(&mut reference), reference.stats().unwrap());
    for device in devices {
        let mut world = World::on(scene, device.clone()).unwrap();
        let frame = script(&mut world);
        assert_eq!(world.difference(&mut reference).unwrap(), None, "{label} on {device:?}");
        let differing = frame.rgba().iter().zip(expected.rgba()).position(|(a, b)| a != b);
        assert_eq!(differing.map(|byte| byte / 4), None, "{label} on {device:?}: that pixel differs");
        let found = world.stats().unwrap();
        assert_eq!(
            (found.neighbour_checks, found.crowded_agents, found.moving_grains),
            (stats.neighbour_checks, stats.crowded_agents, stats.moving_grains),
            "{label} on {device:?}"
        );
        assert_eq!(found.colonies, stats.colonies, "{label} on {device:?}");
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn shortest(offset: DVec2, size: DVec2) -> DVec2 {
    offset - size * (offset / size).round()
}

/// The text of an error that must be about the input.
pub fn refusal<T>(result: Result<T, Error>) -> String {
    match result {
        Err(error @ Error::Input(_)) => error.to_string(),
        Err(other) => panic!("not refused as bad input: {other}"),
        Ok(_) => panic!("not refused"),
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}

/// The command, to run in `folder` with arguments split at spaces.
pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// Standard output and standard error of a program that must exit with `status`.
#[track_caller]
pub fn finished(output: std::io::Result<Output>, status: i32) -> (String, String) {
    let output = output.expect("the program should start");
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert_eq!(output.status.code(), Some(status), "{out}{err}");
    (out, err)
}

#[track_caller]
pub fn throng(folder: &Path, arguments: &str, status: i32) -> (String, String) {
    finished(command(folder, arguments).output(), status)
}

pub fn files_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// As people's editors save text.
pub fn encodings(text: &str) -> [Vec<u8>; 5] {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    [
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', " \r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}

pub fn storage(device: &Device, contents: &[u8]) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    device.wgpu().unwrap().0.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// The files with an ending in one folder of the outside data.
pub fn test_data(folder: &str, ending: &str) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(
        Path::new(&std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA should be set")).join(folder),
    );
    entries
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == ending))
        .collect()
}

/// A world with a point to a cell and edges that bounce, and then `rest`.
pub fn on_cells([width, height]: [u32; 2], rest: &str) -> Scene {
    let size = format!("[{width}, {height}]");
    Scene::parse(&format!("world.size = {size}\nworld.edges = 'bounce'\nterrain.cells = {size}\n{rest}")).unwrap()
}

/// Runs `scene` on the CPU to a checkpoint, and on from there on each of `devices`, which must end as the CPU does.
pub fn assert_resumes(devices: &[Device], scene: &Scene, [before, after]: [u64; 2]) {
    let mut unbroken = on_cpu(scene);
    unbroken.step(before).unwrap();
    let checkpoint = unbroken.checkpoint().unwrap();
    let expected = frame_after(&mut unbroken, [120, 90], after);
    for device in devices.iter().chain([&Device::cpu()]) {
        let mut world = World::on(scene, device.clone()).unwrap();
        world.step(7).and_then(|()| world.restore(&checkpoint)).unwrap();
        let again = world.checkpoint().unwrap();
        world.restore(&again).unwrap();
        assert!(frame_after(&mut world, [120, 90], after) == expected, "the frame differs on {device:?}");
        assert_eq!(world.difference(&mut unbroken).unwrap(), None, "on {device:?}");
        assert_eq!(world.stats().unwrap().colonies, unbroken.stats().unwrap().colonies, "on {device:?}");
    }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

/// One of the samples of format 1.
pub fn format_1(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

/// 96 x 64, with every system, colonies too.
pub fn everything() -> Scene {
    Scene::load(format_1("scene.toml")).unwrap()
}

/// A checkpoint file's head, state and trails.
pub fn checkpoint_parts(path: &Path) -> [Vec<u8>; 3] {
    let file = std::fs::read(path).unwrap();
    let mut frame = lz4_flex::frame::FrameDecoder::new(file.strip_prefix(CHECKPOINT).unwrap());
    let mut read = |length: u64| {
        let mut bytes = vec![0; length as usize];
        frame.read_exact(&mut bytes).map(|()| bytes).unwrap()
    };
    [(); 3].map(|()| {
        let length = u64::from_le_bytes(read(8).try_into().unwrap());
        read(length)
    })
}

pub fn write_checkpoint(path: &Path, parts: &[Vec<u8>; 3]) {
    let mut frame = lz4_flex::frame::FrameEncoder::new(CHECKPOINT.to_vec());
    for part in parts {
        frame.write_all(&[&(part.len() as u64).to_le_bytes()[..], part].concat()).unwrap();
    }
    std::fs::write(path, [frame.finish().unwrap(), b"end\n".into()].concat()).unwrap();
}

/// A scratch copy of one of the folders of small inputs that are easy to get wrong.
pub fn sample(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/faults").join(name);
    for file in files_in(&original) {
        std::fs::copy(original.join(&file), folder.path().join(file)).unwrap();
    }
    folder
}

/// The scene of a [`sample`].
pub fn scene_in(folder: &tempfile::TempDir) -> Scene {
    Scene::load(folder.path().join("scene.toml")).unwrap()
}

/// Runs ffmpeg in `folder`, with arguments split at spaces, and returns its standard output.
#[track_caller]
pub fn ffmpeg(folder: &Path, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    let output = command.current_dir(folder).args(["-v", "error", "-y"]).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The name and the bytes of each file in a folder.
pub fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let read = |name: String| (name.clone(), std::fs::read(folder.join(name)).unwrap_or_default());
    files_in(folder).into_iter().map(read).collect()
}

/// Has an export stop once it has so many frames.
pub fn stop_at(frames: u64) -> impl Fn(throng::Progress) -> std::ops::ControlFlow<()> {
    use std::ops::ControlFlow::{Break, Continue};
    move |progress| if progress.frames < frames { Continue(()) } else { Break(()) }
}

/// A folder with `scene.toml`, whose sound, `tone.wav`, is a tone of four seconds.
pub fn with_tone() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), "audio.file = 'tone.wav'\nflock.a.count = 10\n").unwrap();
    ffmpeg(folder.path(), "-f lavfi -i sine=440:d=4 tone.wav");
    folder
}
