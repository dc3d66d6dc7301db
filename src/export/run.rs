//! Running an export: it is planned and checked, and then handed to the writer for its kind of output.

use std::ops::ControlFlow;

use super::ffmpeg::Encoding;
use super::format::Format;
use super::options::Export;
use super::plan::Plan;
use super::progress::{Progress, ProgressReporter};
use super::{plot, render_loop, tiles};
use crate::error::Result;
use crate::world::{Audit, World};

/// What an export wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// With none, there is no file.
    pub frames: u64,
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Whether it was stopped early.
    pub stopped: bool,
    /// Whether a checkpoint is left for [`Export::resume`].
    pub resumable: bool,
    /// What the audit covered, on an adapter: built-in steering, on a sample of ticks and of agents.
    pub audit: Option<Audit>,
    /// What the user should know.
    pub warnings: Vec<String>,
}

impl Export {
    /// Refuses the settings that [`run`](Self::run) would refuse for this world, without doing any work. It does not try
    /// the outputs.
    pub fn check(&self, world: &World) -> Result<()> {
        let export = self.inheriting();
        let plan = Plan::new(&export, world)?;
        check_ffmpeg(&plan, world)?;
        Ok(())
    }

    /// Runs the export. The world is left at the last frame's tick.
    pub fn run(&self, world: &mut World) -> Result<Exported> {
        self.run_with(world, |_| ControlFlow::Continue(()))
    }

    /// Calls `on_progress` before every tick and frame. If it breaks, the frames so far are finished as a shorter film.
    pub fn run_with(
        &self,
        world: &mut World,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Exported> {
        let export = self.inheriting();
        let plan = Plan::new(&export, world)?;
        let encoding = check_ffmpeg(&plan, world)?;
        plan.preflight(world)?;
        let mut progress = ProgressReporter::new(&mut on_progress, plan.warnings(world));
        world.audit = world.device().gpu().filter(|_| !self.unaudited).map(|_| Audit::begin());
        let outcome = match (&plan.format, tiles::strips(&plan, world)) {
            (Format::Plot, _) => plot::run(&plan, world, &mut progress).map(|frames| (frames, false)),
            (_, Some(strips)) => tiles::run(&plan, world, &strips, &mut progress).map(|frames| (frames, false)),
            _ => render_loop::run(&plan, encoding.as_ref(), world, &mut progress),
        };
        let (audit, (frames, resumable)) = (world.audit.take(), outcome?);
        Ok(Exported {
            frames,
            size: plan.size,
            stopped: progress.stopped,
            resumable,
            audit,
            warnings: progress.warnings,
        })
    }
}

/// Returns the options for ffmpeg, or `None` if the format does not need it. Fails if ffmpeg could not encode the film.
fn check_ffmpeg(plan: &Plan, world: &World) -> Result<Option<Encoding>> {
    let Format::Ffmpeg { codec, ending } = &plan.format else { return Ok(None) };
    Encoding::checked(plan, codec, ending, plan.export.has_sound(world)).map(Some)
}
