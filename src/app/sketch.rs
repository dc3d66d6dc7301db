//! `sketch`: a short program that opens a window, or exports a film.

use std::path::PathBuf;

use super::each_tick::call_each_tick;
use super::player::Player;
use crate::{Device, Error, Export, FrameRate, Result, Scene, Take, World};

const USAGE: &str = "a sketch takes: [-o OUT] [--seconds S] [--fps F] [--size WxH] [--device NAME]";
const DEFAULT_SECONDS: f64 = 5.0;
const MAX_SECONDS: f64 = 1e9;

/// A sketch's command line.
#[derive(Default)]
struct Arguments {
    output: Option<String>,
    seconds: Option<f64>,
    fps: Option<FrameRate>,
    size: Option<[u32; 2]>,
    device: Option<String>,
}

impl Arguments {
    /// Returns `None` if a flag is unknown, or its value is missing or malformed.
    fn parse(mut words: impl Iterator<Item = String>) -> Option<Self> {
        let mut parsed = Self::default();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-o" | "--output" => parsed.output = Some(words.next()?),
                "--seconds" => parsed.seconds = Some(parse_seconds(&words.next()?)?),
                "--fps" => parsed.fps = Some(words.next()?.parse().ok()?),
                "--size" => parsed.size = Some(parse_size(&words.next()?)?),
                "--device" => parsed.device = Some(words.next()?),
                _ if parsed.output.is_none() && !word.starts_with('-') => parsed.output = Some(word),
                _ => return None,
            }
        }
        Some(parsed)
    }
}

fn parse_seconds(text: &str) -> Option<f64> {
    text.parse().ok().filter(|seconds| (0.0..MAX_SECONDS).contains(seconds))
}

/// Parses a size like `1920x1080`.
fn parse_size(text: &str) -> Option<[u32; 2]> {
    let (width, height) = text.split_once('x')?;
    Some([width.parse().ok()?, height.parse().ok()?])
}

/// Opens a window on `scene`, and calls `each_tick` before every tick. If the program is given `-o OUT`, it exports the
/// same sketch instead, and also takes `--seconds`, `--fps`, `--size` and `--device`.
///
/// ```no_run
/// use throng::{Flock, Scene};
///
/// throng::sketch(Scene::new([1280, 720]).flock("birds", Flock::new(5000).seek(1.0)), |world| {
///     let seconds = world.tick() as f64 / 60.0;
///     world.set("flock.birds.target", [640.0 + 400.0 * seconds.cos(), 360.0])
/// })?;
/// # Ok::<(), throng::Error>(())
/// ```
///
/// An export runs the sketch once without drawing, to learn its commands, and then draws that take. So its recipe
/// repeats it without the program. [`Player`] has more options for the window.
pub fn sketch(scene: Scene, mut each_tick: impl FnMut(&mut World) -> Result<()> + Send + 'static) -> Result<()> {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let program = PathBuf::from(words.next().unwrap_or_default());
    let arguments = Arguments::parse(words).ok_or_else(|| Error::Window(USAGE.into()))?;
    let device_name = arguments.device.as_deref().unwrap_or("auto");
    let Some(output) = arguments.output else {
        let name = program.file_stem().map_or("sketch".into(), |name| name.to_string_lossy());
        let mut player = Player::new(&name, scene).device(device_name).each_tick(each_tick);
        if let Some(size) = arguments.size {
            player = player.size(size);
        }
        player.run()?;
        return Ok(());
    };

    let device = Device::named_for(device_name, &scene)?;
    let seconds = arguments.seconds.unwrap_or(DEFAULT_SECONDS);
    let mut export = Export::to(&output).seconds(seconds);
    if let Some(size) = arguments.size {
        export = export.size(size);
    }
    if let Some(fps) = arguments.fps {
        export = export.fps(fps);
    }
    let prepared = scene.prepare()?;
    let dry_run = World::from_prepared(&prepared, device.clone())?;
    export.check(&dry_run)?;
    let take = record_take(dry_run, seconds, &mut each_tick)?;

    let mut world = World::from_prepared(&prepared, device)?;
    world.play(take)?;
    let exported = export.run(&mut world)?;
    for warning in &exported.warnings {
        eprintln!("note: {warning}");
    }
    eprintln!("wrote {output}: tick {}, digest {}", world.tick(), world.digest()?);
    Ok(())
}

/// Runs the sketch for `seconds` without drawing, and returns its commands. The world is dropped, to free its memory.
fn record_take(mut world: World, seconds: f64, each_tick: &mut dyn FnMut(&mut World) -> Result<()>) -> Result<Take> {
    // Runs any preroll.
    world.step(0)?;
    while (world.tick() as f64) < seconds * f64::from(world.tick_rate()) {
        call_each_tick(each_tick, &mut world)?;
        world.step(1)?;
    }
    Ok(Take::from_iter(world.take_commands()))
}
