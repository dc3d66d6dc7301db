//! A still too large to hold at once. Trails are history, so the run is repeated for each strip of rows.

use std::io;
use std::ops::Range;

use glam::UVec4;

use super::format::Format;
use super::output::write_whole;
use super::plan::{Plan, camera_drags_trails};
use super::png::write_png;
use super::progress::ProgressReporter;
use crate::error::{Error, Result};
use crate::view::View;
use crate::world::{Checkpoint, World};

/// The most pixels in a strip, which then takes about 3 GB.
const MAX_PIXELS: u64 = 1 << 26;

/// `None` unless it is a still that needs more than one.
pub(super) fn strips(plan: &Plan, world: &World) -> Option<Vec<Range<u32>>> {
    let by_choice = if camera_drags_trails(world) { u64::MAX } else { MAX_PIXELS };
    let most = plan.export.tile_rows.map_or(by_choice, |rows| u64::from(rows) * u64::from(plan.size[0]));
    Some(View::strips(world, plan.size, most)).filter(|strips| plan.format == Format::Still && strips.len() > 1)
}

struct Run<'a, 'b> {
    plan: &'a Plan<'a>,
    world: &'a mut World,
    start: Checkpoint,
    /// Where the camera is held, if it is.
    held: Option<(glam::DVec2, f64)>,
    progress: &'a mut ProgressReporter<'b>,
}

impl Run<'_, '_> {
    /// A view of `rows`, with the world run from the start to the still; `None` if the export was stopped.
    fn repeat(&mut self, rows: &Range<u32>) -> Result<Option<View>> {
        self.world.restore(&self.start)?;
        let mut view = View::of_rows(self.world, self.plan.size, self.plan.fit(), rows.clone())?;
        self.held.iter().try_for_each(|&(position, zoom)| view.look_at(position, zoom))?;
        let arrived = self.progress.run_to(self.world, &mut view, self.plan.clock_at(self.plan.frames.start, 0))?
            && self.progress.report();
        Ok(arrived.then_some(view))
    }

    /// For each sample, the whole frame's small image, which the glow of every strip is made from.
    fn smalls(&mut self, strips: &[Range<u32>]) -> Result<Vec<Vec<UVec4>>> {
        let mut smalls = vec![Vec::new(); self.plan.samples as usize];
        for rows in strips {
            let Some(mut view) = self.repeat(rows)? else { break };
            self.plan.draw_samples((self.world, &mut view), self.plan.frames.start, |world, view, drawn, sample| {
                let part = view.small(world, drawn)?;
                smalls[sample].resize(part.len(), UVec4::ZERO);
                smalls[sample].iter_mut().zip(part).for_each(|(whole, part)| *whole += part);
                Ok(())
            })?;
        }
        Ok(smalls)
    }

    fn strip(&mut self, rows: &Range<u32>, smalls: &[Vec<UVec4>]) -> Result<Option<Vec<u8>>> {
        let Some(mut view) = self.repeat(rows)? else { return Ok(None) };
        let composite = self.plan.average_samples((self.world, &mut view), self.plan.frames.start, smalls)?;
        Ok(Some(self.plan.encode(&view.read_linear(self.world, &composite)?)))
    }
}

/// Returns how many frames it wrote: one, unless it was stopped.
pub(super) fn run(
    plan: &Plan,
    world: &mut World,
    strips: &[Range<u32>],
    progress: &mut ProgressReporter,
) -> Result<u64> {
    let export = plan.export;
    if export.resume || export.from.is_some() || export.save_checkpoint.is_some() || plan.fade_frames > 0 {
        return Err(Error::input(format!(
            "this still is drawn in {} tiles, so it takes no checkpoint and no loop",
            strips.len()
        )));
    }
    let (blooms, holds) = (View::may_bloom(world), camera_drags_trails(world));
    if holds {
        progress.warnings.push(
            "tiles cannot follow a moving camera's trails, so those are drawn as if it had stood where it ends".into(),
        );
    }
    let runs = strips.len() as u64 * (1 + u64::from(blooms)) + u64::from(holds);
    (progress.ticks[1], progress.frames[1]) = (runs * (plan.clock_at(plan.frames.start, 0) - world.clock), 1);
    let (mut run, mut failure) = (Run { plan, start: world.capture()?, world, held: None, progress }, None);
    let mut draw = |file: &mut dyn io::Write| {
        let mut keep = |error: Error| {
            failure = Some(error);
            io::ErrorKind::Other
        };
        if holds {
            run.repeat(&(0..1)).map_err(&mut keep)?;
            run.held = Some((run.world.scene.camera.position, run.world.scene.camera.zoom));
        }
        let smalls = if blooms { run.smalls(strips).map_err(&mut keep)? } else { Vec::new() };
        let rows =
            strips.iter().map(|rows| Ok(run.strip(rows, &smalls).map_err(&mut keep)?.ok_or(io::ErrorKind::Other)?));
        write_png(file, plan.png(plan.frames.start), rows)
    };
    let written = write_whole(&export.path, &mut draw);
    match failure {
        Some(error) => Err(error),
        None if run.progress.stopped => Ok(0),
        None => written.map(|()| 1),
    }
}
