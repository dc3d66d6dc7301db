//! Running an export: it is planned and checked, and then handed to the writer for its kind of output.

use std::ops::ControlFlow;

use super::ffmpeg::Encoding;
use super::format::Format;
use super::options::Export;
use super::plan::Plan;
use super::preflight::check_outputs;
use super::progress::{Progress, ProgressReporter};
use super::render_loop::{self, Written};
use super::warnings::initial_warnings;
use super::{plot, tiles};
use crate::error::Result;
use crate::world::{Audit, World};

/// What an export wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// How many frames the output holds. With none, there is no file.
    pub frames: u64,
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Whether the export was stopped early.
    pub stopped: bool,
    /// Whether a checkpoint is left for [`Export::resume`].
    pub resumable: bool,
    /// What the audit covered, on an adapter: built-in steering, on a sample of ticks and of agents.
    pub audit: Option<Audit>,
    /// Every warning for the user, those that [`Progress::warnings`] has shown included.
    pub warnings: Vec<String>,
}

impl Export {
    /// Refuses the settings that [`run`](Self::run) would refuse for this world, without doing any work. It does not
    /// try the outputs.
    pub fn check(&self, world: &World) -> Result<()> {
        let export = self.with_inherited_encoding();
        let plan = Plan::new(&export, world)?;
        check_ffmpeg(&plan, world)?;
        if plan.format == Format::Plot {
            plot::paper_and_margin(&export, world.size())?;
        }
        check_tiles(&plan, world)
    }

    /// Starts to audit `world`, if it is on an adapter and the export asks for that.
    pub(super) fn begin_audit(&self, world: &mut World) {
        let is_audited = world.device().gpu().is_some() && !self.skips_audit;
        world.audit = is_audited.then(Audit::begin);
    }

    /// Runs the export. The world is left at the last frame's tick.
    pub fn run(&self, world: &mut World) -> Result<Exported> {
        self.run_with(world, |_| ControlFlow::Continue(()))
    }

    /// Runs the export, and calls `on_progress` before every tick and frame. If that breaks, the frames so far are
    /// finished as a shorter film.
    pub fn run_with(
        &self,
        world: &mut World,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Exported> {
        let export = self.with_inherited_encoding();
        let plan = Plan::new(&export, world)?;
        let encoding = check_ffmpeg(&plan, world)?;
        check_tiles(&plan, world)?;
        check_outputs(&plan, world)?;
        let mut progress = ProgressReporter::new(&mut on_progress, initial_warnings(&plan, world));

        self.begin_audit(world);
        let written = write_output(&plan, encoding.as_ref(), world, &mut progress);
        // The audit ends even if the export has failed.
        let audit = world.audit.take();
        let Written { frames, resumable } = written?;
        Ok(Exported {
            frames,
            size: plan.outer_size(),
            stopped: progress.stopped,
            resumable,
            audit,
            warnings: progress.warnings,
        })
    }
}

/// Returns the options for ffmpeg, or `None` if the format does not need it. Fails if ffmpeg could not encode the film.
pub(super) fn check_ffmpeg(plan: &Plan, world: &World) -> Result<Option<Encoding>> {
    let Format::Ffmpeg { codec, ending } = &plan.format else { return Ok(None) };
    Encoding::checked(plan, codec, ending, plan.export.has_sound(world)).map(Some)
}

/// Fails if the export is a still in tiles, and has an option that tiles cannot.
pub(super) fn check_tiles(plan: &Plan, world: &World) -> Result<()> {
    tiles::strips(plan, world).map_or(Ok(()), |strips| tiles::check(plan, &strips))
}

/// Writes an SVG, a still in tiles, or else whole frames.
fn write_output(
    plan: &Plan,
    encoding: Option<&Encoding>,
    world: &mut World,
    progress: &mut ProgressReporter,
) -> Result<Written> {
    let frames = match (&plan.format, tiles::strips(plan, world)) {
        (Format::Plot, _) => plot::run(plan, world, progress)?,
        (_, Some(strips)) => tiles::run(plan, world, &strips, progress)?,
        (_, None) => return render_loop::run(plan, encoding, world, progress),
    };
    Ok(Written { frames, resumable: false })
}
