//! `throng verify`

use clap::Args;
use throng::{Device, Fit, Frame, View, World};

use super::failure::{Failure, Outcome, say};
use super::scene::{Opened, SceneArgs, size};

/// Frames compared in a run, besides the first. Trails carry a difference from the ticks between into the next.
const FRAMES: u64 = 4;

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    scene: SceneArgs,
    /// How many ticks to compare, from time 0, after any preroll
    #[arg(long, value_name = "N")]
    ticks: u64,
    /// The size of the frames that are compared
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "640x360")]
    size: [u32; 2],
}

struct Runner {
    world: World,
    view: View,
}

impl Runner {
    fn new(scene: &Opened, device: Device, size: [u32; 2]) -> Outcome<Self> {
        let mut world = scene.world(device)?;
        Ok(Self { view: View::new(&mut world, size, Fit::Contain)?, world })
    }

    fn advance(&mut self, tick: u64, draw: bool) -> Outcome<Option<Frame>> {
        self.view.step(&mut self.world, tick.min(1))?;
        Ok(draw.then(|| self.view.frame(&mut self.world)).transpose()?)
    }
}

impl Verify {
    pub fn run(self) -> Outcome {
        let scene = self.scene.open(None)?;
        if scene.scene.needs_adapter() {
            let why = "this scene has a rule in WGSL, which the CPU cannot run; it repeats exactly on one adapter and \
                       driver, but not from one to another";
            return Err(Failure::BadInput(why.into()));
        }
        let mut reference = Runner::new(&scene, Device::cpu(), self.size)?;
        let devices = match self.scene.device {
            Some(_) => vec![self.scene.device(&scene.scene)?],
            None => Device::adapters().iter().map(Device::open).collect::<Result<_, _>>()?,
        };
        if devices.is_empty() {
            return Err(Failure::Failed(
                "there is no GPU adapter to compare the CPU with; install a Vulkan or OpenGL driver".into(),
            ));
        }
        let total = devices.len();
        let mut agreeing =
            devices.into_iter().map(|device| Runner::new(&scene, device, self.size)).collect::<Outcome<Vec<_>>>()?;
        for tick in 0..=self.ticks {
            let draw = (self.ticks - tick).is_multiple_of(self.ticks.div_ceil(FRAMES).max(1)) || tick == 0;
            let expected = reference.advance(tick, draw)?;
            for mut runner in std::mem::take(&mut agreeing) {
                let frame = runner.advance(tick, draw)?;
                match runner
                    .world
                    .difference(&mut reference.world)?
                    .or_else(|| pixel_difference(frame.as_ref()?, expected.as_ref()?))
                {
                    Some(what) => {
                        say(format!("{}: differs from the CPU at tick {tick}: {what}", runner.world.device().name()))?
                    }
                    None => agreeing.push(runner),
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

fn pixel_difference(frame: &Frame, expected: &Frame) -> Option<String> {
    let index = frame.rgba().iter().zip(expected.rgba()).position(|(a, b)| a != b)? as u32 / 4;
    let (x, y) = (index % frame.size()[0], index / frame.size()[0]);
    Some(format!("the picture, pixel ({x}, {y}): {:?}, against {:?}", frame.pixel(x, y)?, expected.pixel(x, y)?))
}
