//! A short program that is a window, or an export.

use super::player::Player;
use crate::{Device, Error, Export, Result, Scene, Take, World};

const USAGE: &str = "a sketch takes: [-o OUT] [--seconds S] [--fps F] [--size WxH] [--device NAME]";
const SECONDS: f64 = 5.0;

#[derive(Default)]
struct Arguments {
    output: Option<String>,
    seconds: Option<f64>,
    fps: Option<crate::FrameRate>,
    size: Option<[u32; 2]>,
    device: Option<String>,
}

impl Arguments {
    fn read(mut words: impl Iterator<Item = String>) -> Option<Self> {
        let mut read = Self::default();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-o" | "--output" => read.output = Some(words.next()?),
                "--seconds" => {
                    read.seconds = Some(words.next()?.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds))?)
                }
                "--fps" => read.fps = Some(words.next()?.parse().ok()?),
                "--size" => {
                    read.size = Some(
                        words
                            .next()?
                            .split('x')
                            .map(|side| side.parse().ok())
                            .collect::<Option<Vec<_>>>()?
                            .try_into()
                            .ok()?,
                    )
                }
                "--device" => read.device = Some(words.next()?),
                _ if read.output.is_none() && !word.starts_with('-') => read.output = Some(word),
                _ => return None,
            }
        }
        Some(read)
    }
}

/// Calls a sketch's closure, and holds it to its side of the bargain.
pub(super) fn call(each_tick: &mut dyn FnMut(&mut World) -> Result<()>, world: &mut World) -> Result<()> {
    let tick = world.tick();
    each_tick(world)?;
    if world.tick() == tick {
        Ok(())
    } else {
        Err(Error::Window("a sketch's closure must not step the world; that is done for it".into()))
    }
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
    let program = std::path::PathBuf::from(words.next().unwrap_or_default());
    let Arguments { output, seconds, fps, size, device } =
        Arguments::read(words).ok_or_else(|| Error::Window(USAGE.into()))?;
    let device = device.as_deref().unwrap_or("auto");
    let Some(output) = output else {
        let name = program.file_stem().map_or("sketch".into(), |name| name.to_string_lossy());
        let player = Player::new(&name, scene).device(device).each_tick(each_tick);
        return size.into_iter().fold(player, Player::size).run().map(drop);
    };
    let (device, seconds) = (Device::named_for(device, &scene)?, seconds.unwrap_or(SECONDS));
    let export =
        fps.into_iter().fold(size.into_iter().fold(Export::to(&output).seconds(seconds), Export::size), Export::fps);
    let mut rehearsal = World::on(&scene, device.clone())?;
    export.check(&rehearsal)?;
    rehearsal.step(0)?;
    while (rehearsal.tick() as f64) < seconds * f64::from(rehearsal.tick_rate()) {
        call(&mut each_tick, &mut rehearsal)?;
        rehearsal.step(1)?;
    }
    let take = Take::from_iter(rehearsal.take_commands());
    drop(rehearsal);
    let mut world = World::on(&scene, device)?;
    world.play(take)?;
    let exported = export.run(&mut world)?;
    exported.warnings.iter().for_each(|warning| eprintln!("note: {warning}"));
    eprintln!("wrote {output}: tick {}, digest {}", world.tick(), world.digest()?);
    Ok(())
}
