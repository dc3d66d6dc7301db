//! `throng render`

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use throng::{Export, Fit, FrameRate, Progress, World};

use super::failure::{Failure, Outcome, say};
use super::scene::{SceneArgs, size};

/// How often progress is printed where there is no terminal to draw a bar on.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    scene: SceneArgs,
    /// film.mp4, still.png (the last frame), or frames/%05d.png (a sequence from 0)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The length [default: 5]
    #[arg(long, value_name = "S", conflicts_with = "frames", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// The length in frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Frames a second, such as 24 or 30000/1001
    #[arg(long, value_name = "F", default_value = "60")]
    fps: FrameRate,
    /// In pixels [default: the world's size]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// For another aspect ratio than the world's: contain (bars), cover (crop) or stretch
    #[arg(long, default_value = "contain")]
    fit: Fit,
}

impl Render {
    pub fn run(self) -> Outcome {
        let scene = self.scene.scene()?;
        let mut export = Export::to(&self.output).fps(self.fps).fit(self.fit);
        export = self.seconds.into_iter().fold(export, Export::seconds);
        export = self.frames.into_iter().fold(export, Export::frames);
        export = self.size.into_iter().fold(export, Export::size);
        export.check(scene.check()?.size)?;
        let mut world = World::on(&scene, self.scene.device()?)?;

        // Without the handler an interrupt only loses the film, so failing to set it is no reason to stop.
        _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
        let mut meter = Meter::new();
        let exported = export.run_with(&mut world, |progress| {
            meter.show(progress);
            if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        meter.bar.finish_and_clear();

        let (exported, name) = (exported?, self.output.display());
        if exported.frames == 0 {
            return Err(Failure::Failed(format!("interrupted before the first frame; {name} was not written")));
        }
        let ([width, height], frames, device) = (exported.size, exported.frames, world.device().name());
        let plural = if frames == 1 { "" } else { "s" };
        say(format!(
            "wrote {name}: {frames} frame{plural} of {width}x{height} on {device}, tick {}, digest {}",
            world.tick(),
            world.digest()?
        ))?;
        if exported.stopped {
            Err(Failure::Failed(format!("interrupted; {name} holds the frames so far")))
        } else {
            Ok(())
        }
    }
}

struct Meter {
    bar: ProgressBar,
    logged: Option<Instant>,
}

impl Meter {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:>16} {wide_bar} {percent:>3}%  {eta} left");
        Self {
            bar: ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            logged: None,
        }
    }

    fn show(&mut self, progress: Progress) {
        let (done, total) = (progress.ticks + progress.frames, progress.total_ticks + progress.total_frames);
        let message = match progress.frames {
            0 => format!("tick {}", progress.ticks),
            frames => format!("frame {frames}/{}", progress.total_frames),
        };
        if io::stderr().is_terminal() {
            self.bar.set_length(total);
            self.bar.set_position(done);
            self.bar.set_message(message);
        } else if self.logged.is_none_or(|logged| logged.elapsed() >= LOG_INTERVAL) {
            self.logged = Some(Instant::now());
            _ = writeln!(io::stderr(), "rendering: {:.0}%, {message}", 100.0 * done as f64 / total as f64);
        }
    }
}
