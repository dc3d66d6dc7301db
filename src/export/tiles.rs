//! A still too large to hold at once. Trails are history, so the run is repeated for each tile: a strip of whole rows.

use std::io::{self, Write};
use std::ops::Range;

use glam::UVec4;

use super::format::Format;
use super::output::write_whole;
use super::plan::{Plan, camera_drags_trails};
use super::png::write_png_in_strips;
use super::progress::ProgressReporter;
use super::sampling::{average_samples, draw_sample, to_rgba};
use crate::error::{Error, Result};
use crate::gpu::block_on;
use crate::raster::Lens;
use crate::scene::CameraSettings;
use crate::view::View;
use crate::world::{Checkpoint, World};

/// The most pixels in a strip, which then takes about 3 GB.
const MAX_PIXELS: u64 = 1 << 26;

/// Returns the rows of each strip, or `None` unless the output is a still that needs more than one.
pub(super) fn strips(plan: &Plan, world: &World) -> Option<Vec<Range<u32>>> {
    let max_pixels = match plan.export.tile_rows {
        Some(rows) => u64::from(rows) * u64::from(plan.size[0]),
        // Strips would change this picture, so it is cut only if the device cannot hold it.
        None if camera_drags_trails(world) => u64::MAX,
        None => MAX_PIXELS,
    };
    let strips = View::strips(world, plan.size, max_pixels);
    (plan.format == Format::Still && strips.len() > 1).then_some(strips)
}

/// Refuses the options that a still in these `strips` cannot have.
pub(super) fn check(plan: &Plan, strips: &[Range<u32>]) -> Result<()> {
    if plan.export.uses_checkpoints() || plan.fade_frames > 0 || plan.second_run_frame(plan.frames.start).is_some() {
        return Err(Error::input(format!(
            "this still is drawn in {} tiles, so it takes no checkpoint and no loop",
            strips.len()
        )));
    }
    Ok(())
}

/// Draws a still a strip at a time, running the world again from one checkpoint for each.
struct StripRenderer<'a, 'b> {
    plan: &'a Plan<'a>,
    world: &'a mut World,
    start: Checkpoint,
    /// Where the camera is held throughout a run, if it is held.
    fixed_camera: Option<Lens>,
    progress: &'a mut ProgressReporter<'b>,
}

impl StripRenderer<'_, '_> {
    /// Runs the world from the start to the still, and returns a view of `rows`, or `None` if the export was stopped.
    fn rerun(&mut self, rows: &Range<u32>) -> Result<Option<View>> {
        self.world.restore(&self.start)?;
        let mut view = View::of_rows(self.world, self.plan.size, self.plan.fit(), rows.clone())?;
        view.lens_override = self.fixed_camera;
        view.handover = self.plan.handover(true);
        let still_clock = self.plan.clock_at(self.plan.frames.start);
        let goes_on = self.progress.run_to(self.world, &mut view, still_clock)? && self.progress.report();
        Ok(goes_on.then_some(view))
    }

    /// Runs the world once to find where its camera ends, and holds it there in every later run.
    fn fix_camera(&mut self) -> Result<()> {
        self.rerun(&(0..1))?;
        let scene = &self.world.scene;
        let CameraSettings { position, zoom, angle, .. } = scene.camera;
        self.fixed_camera = Some(Lens { position: position.xy, zoom, angle: scene.camera_turns().then_some(angle) });
        Ok(())
    }

    /// Returns for each sample the whole frame's small image, from which the bloom of every strip is made.
    fn bloom_sources(&mut self, strips: &[Range<u32>]) -> Result<Vec<Vec<UVec4>>> {
        let plan = self.plan;
        let mut sources = vec![Vec::new(); plan.samples as usize];
        for rows in strips {
            let Some(mut view) = self.rerun(rows)? else { break };
            for (source, sample) in sources.iter_mut().zip(0..) {
                let composite = draw_sample(plan, self.world, &mut view, plan.frames.start, sample)?;
                let part = block_on(view.bloom_source(self.world, &composite))?;
                source.resize(part.len(), UVec4::ZERO);
                for (sum, texel) in source.iter_mut().zip(part) {
                    *sum += texel;
                }
            }
        }
        Ok(sources)
    }

    /// Returns the pixels of `rows`, or `None` if the export was stopped.
    fn draw_strip(&mut self, rows: &Range<u32>, bloom_sources: &[Vec<UVec4>]) -> Result<Option<Vec<u8>>> {
        let Some(mut view) = self.rerun(rows)? else { return Ok(None) };
        let composite = average_samples(self.plan, self.world, &mut view, self.plan.frames.start, bloom_sources)?;
        let picture = block_on(view.read_linear(self.world, &composite))?;
        Ok(Some(to_rgba(self.plan, &picture)))
    }
}

/// Writes the still in these `strips`. Returns how many frames it wrote: one, or none if it was stopped.
pub(super) fn run(
    plan: &Plan,
    world: &mut World,
    strips: &[Range<u32>],
    progress: &mut ProgressReporter,
) -> Result<u64> {
    let may_bloom = View::may_bloom(world);
    let needs_fixed_camera = camera_drags_trails(world);
    if needs_fixed_camera {
        progress.warnings.push(
            "tiles cannot follow a moving camera's trails, so those are drawn as if it had stood where it ends".into(),
        );
    }
    let runs_per_strip = if may_bloom { 2 } else { 1 };
    let runs = strips.len() as u64 * runs_per_strip + u64::from(needs_fixed_camera);
    progress.total_ticks = runs * (plan.clock_at(plan.frames.start) - world.clock);
    progress.total_frames = 1;

    let start = block_on(world.capture())?;
    let mut renderer = StripRenderer { plan, world, start, fixed_camera: None, progress };
    // Writing can fail only with an `io::Error`, so a failure to render is set aside here while the file is abandoned.
    let mut render_error = None;
    let written = write_whole(&plan.export.path, |file: &mut dyn Write| {
        let mut set_aside = |error: Error| {
            render_error = Some(error);
            io::Error::from(io::ErrorKind::Other)
        };
        if needs_fixed_camera {
            renderer.fix_camera().map_err(&mut set_aside)?;
        }
        let bloom_sources =
            if may_bloom { renderer.bloom_sources(strips).map_err(&mut set_aside)? } else { Vec::new() };
        let drawn_strips = strips.iter().map(|rows| {
            let pixels = renderer.draw_strip(rows, &bloom_sources).map_err(&mut set_aside)?;
            pixels.ok_or(io::Error::from(io::ErrorKind::Other))
        });
        write_png_in_strips(file, plan.png_header(plan.frames.start), drawn_strips)
    });
    if let Some(error) = render_error {
        return Err(error);
    }
    if renderer.progress.stopped {
        return Ok(0);
    }
    written?;
    Ok(1)
}
