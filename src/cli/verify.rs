//! `throng verify`

use clap::Args;
use throng::{Device, Fit, Frame, Scene, View, World};

use super::failure::{Failure, Outcome, say};
use super::scene::{OpenedScene, SceneArgs, parse_size};

/// Frames compared in a run, besides the first. Trails carry a difference from the ticks between into the next.
const COMPARED_FRAMES: u64 = 4;

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    scene: SceneArgs,
    /// How many ticks to compare, from time 0, after any preroll
    #[arg(long, value_name = "N")]
    ticks: u64,
    /// The size of the frames that are compared
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "640x360")]
    size: [u32; 2],
}

/// The scene's world and view on one device.
struct Runner {
    world: World,
    view: View,
}

impl Runner {
    fn new(opened: &OpenedScene, device: Device, size: [u32; 2]) -> Outcome<Self> {
        let mut world = opened.build_world(device)?;
        let view = View::new(&mut world, size, Fit::Contain)?;
        Ok(Self { world, view })
    }

    /// Steps from the tick before `tick` to it, and returns the frame if `draw` is set. For tick 0 it runs any preroll.
    fn advance_to(&mut self, tick: u64, draw: bool) -> Outcome<Option<Frame>> {
        let steps = if tick == 0 { 0 } else { 1 };
        self.view.step(&mut self.world, steps)?;
        Ok(if draw { Some(self.view.frame(&mut self.world)?) } else { None })
    }
}

impl Verify {
    /// Opens the device that `--device` names, or else every adapter.
    fn open_devices(&self, scene: &Scene) -> Outcome<Vec<Device>> {
        if self.scene.device.is_some() {
            return Ok(vec![self.scene.open_device(scene)?]);
        }
        let devices = Device::adapters().iter().map(Device::open).collect::<Result<Vec<_>, _>>()?;
        if devices.is_empty() {
            return Err(Failure::Failed(
                "there is no GPU adapter to compare the CPU with; install a Vulkan or OpenGL driver".into(),
            ));
        }
        Ok(devices)
    }

    /// Returns whether pixels are compared at `tick`: the first, the last, and some evenly between.
    fn draws_at(&self, tick: u64) -> bool {
        let interval = self.ticks.div_ceil(COMPARED_FRAMES).max(1);
        tick == 0 || (self.ticks - tick).is_multiple_of(interval)
    }

    pub fn run(self) -> Outcome {
        let opened = self.scene.open(None)?;
        if opened.scene.needs_adapter() {
            let why = "this scene has a rule in WGSL, which the CPU cannot run; it repeats exactly on one adapter and \
                       driver, but not from one to another";
            return Err(Failure::BadInput(why.into()));
        }
        let mut reference = Runner::new(&opened, Device::cpu(), self.size)?;
        let mut agreeing = Vec::new();
        for device in self.open_devices(&opened.scene)? {
            agreeing.push(Runner::new(&opened, device, self.size)?);
        }
        let total = agreeing.len();
        for tick in 0..=self.ticks {
            let draw = self.draws_at(tick);
            let expected = reference.advance_to(tick, draw)?;
            // A device is dropped at its first difference.
            for mut runner in std::mem::take(&mut agreeing) {
                let frame = runner.advance_to(tick, draw)?;
                let in_state = runner.world.difference(&mut reference.world)?;
                let difference = in_state.or_else(|| pixel_difference(frame.as_ref()?, expected.as_ref()?));
                if let Some(what) = difference {
                    say(format!("{}: differs from the CPU at tick {tick}: {what}", runner.world.device().name()))?;
                } else {
                    agreeing.push(runner);
                }
            }
        }
        let differing = total - agreeing.len();
        for Runner { mut world, .. } in [reference].into_iter().chain(agreeing) {
            say(format!("{}: tick {}, digest {}", world.device().name(), world.tick(), world.digest()?))?;
        }
        match differing {
            0 => say("state and pixels are identical on every device"),
            _ => Err(Failure::Failed(format!("{differing} of {total} adapters differ from the CPU"))),
        }
    }
}

/// Describes the first pixel that differs, if one does.
fn pixel_difference(frame: &Frame, expected: &Frame) -> Option<String> {
    let byte = frame.rgba().iter().zip(expected.rgba()).position(|(a, b)| a != b)?;
    let pixel = byte as u32 / 4;
    let [width, _] = frame.size();
    let x = pixel % width;
    let y = pixel / width;
    Some(format!("the picture, pixel ({x}, {y}): {:?}, against {:?}", frame.pixel(x, y)?, expected.pixel(x, y)?))
}
