//! Where a render starts: at the beginning, at a checkpoint that it was given, or where the same render stopped.

use std::ops::Range;

use super::plan::Plan;
use super::progress::ProgressReporter;
use super::recipe::Recipe;
use super::recipe_gap::already_played;
use super::scratch_dir::ScratchDir;
use crate::error::{Diagnostic, Error, Result};
use crate::gpu::block_on;
use crate::record::{Reader, Writer, ensure_valid};
use crate::scene::{Take, sha256};
use crate::view::View;
use crate::world::{Checkpoint, World};

/// Where in its output a render starts.
pub(super) struct ResumePoint {
    /// The number of the first frame that is still to be drawn.
    pub next_frame: u64,
    /// What the sink needs to go on with its file. `None` if it starts a new one.
    pub sink_state: Option<Vec<u8>>,
}

/// Returns a hash of all that must be the same for one export to go on from another's checkpoint. Unfinished renders
/// hold it, so the text that is hashed must never change.
pub(super) fn signature(plan: &Plan, recipe: &Recipe) -> String {
    let Plan { format, frames, quality, is_16_bit, export, .. } = plan;
    let identity = recipe.identity();
    let alpha = export.alpha.unwrap_or_default();
    let mute = export.mute.unwrap_or_default();
    let ceiling = export.max_bitrate.map(|megabits| format!(" {megabits}")).unwrap_or_default();
    let print = export.dpi.map(|dpi| format!(" {dpi} dpi {}", plan.border.pixels)).unwrap_or_default();
    let channels = if format.is_exr() { format!(" {:?} {:?}", export.depth, export.aovs) } else { String::new() };
    let settings = format!("{format:?} {frames:?} {quality} {is_16_bit} {alpha:?} {mute}{ceiling}{print}{channels}");
    sha256(format!("{identity} {settings}").as_bytes())
}

/// Saves the checkpoint that `--resume` goes on from. `sink_state` is from when the sink paused before `next_frame`.
pub(super) fn save(
    plan: &Plan,
    scratch: &ScratchDir,
    checkpoint: &Checkpoint,
    next_frame: u64,
    sink_state: &[u8],
) -> Result<()> {
    let mut record = Writer::default();
    record.text(&signature(plan, &plan.recipe)).put(&next_frame).list(sink_state);
    checkpoint.save_with(&scratch.checkpoint_path(), &record.0)
}

/// Reads what [`save`] wrote. Refuses it if that render had other settings.
pub(super) fn load(plan: &Plan, scratch: &ScratchDir) -> Result<(Checkpoint, ResumePoint)> {
    let (checkpoint, record) = Checkpoint::load_with(&scratch.checkpoint_path())?;
    let mut record = Reader(&record);
    let saved = record.text()?;
    // The first release's signatures are of takes whose tables are flattened.
    if saved != signature(plan, &plan.recipe) && saved != signature(plan, &plan.recipe.with_tables_flattened()) {
        let refusal = Diagnostic::new(format!("the unfinished {} has other settings", plan.export.path.display()));
        return Err(refusal.with_help("give the same ones, or leave out `--resume` to start again").into());
    }
    let point = ResumePoint { next_frame: record.get()?, sink_state: Some(record.list()?) };
    ensure_valid(plan.frames.contains(&point.next_frame))?;
    Ok((checkpoint, point))
}

/// Returns the frames before `next_frame` that have files of their own: none, unless the output is a sequence.
fn sequence_frames_before(plan: &Plan, next_frame: u64) -> Range<u64> {
    if plan.format.is_sequence() { plan.frames.start..next_frame } else { 0..0 }
}

/// Returns the first frame of a sequence before `next_frame` whose file is gone or empty.
fn first_missing_frame(plan: &Plan, next_frame: u64) -> Option<u64> {
    let is_there = |frame: u64| {
        let metadata = plan.format.frame_path(&plan.export.path, frame).metadata();
        metadata.is_ok_and(|file| file.is_file() && file.len() > 0)
    };
    sequence_frames_before(plan, next_frame).find(|&frame| !is_there(frame))
}

/// Returns a warning if another render has replaced any frame of a sequence before `next_frame`. That may have been
/// meant, so it is no error.
fn replaced_frames_warning(plan: &Plan, next_frame: u64) -> Option<String> {
    let files = sequence_frames_before(plan, next_frame).map(|frame| plan.format.frame_path(&plan.export.path, frame));
    let mut replaced = files.filter(|file| plan.recipe.is_contradicted_by(file));
    let first = replaced.next()?;
    let count = 1 + replaced.count();
    Some(format!(
        "frames of another render are kept, {count} in all, from {} on; `--range` makes them again",
        first.display()
    ))
}

/// Restores the world and the view from `checkpoint`, which must not be later than the output's `frame`.
pub(super) fn restore(
    plan: &Plan,
    world: &mut World,
    view: &mut View,
    checkpoint: &Checkpoint,
    frame: u64,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let run_frame = plan.run_frame(frame);
    if checkpoint.head()?.clock > plan.clock_at(run_frame) {
        // A checkpoint that does not fit the world at all is refused for that instead.
        block_on(world.decode(checkpoint))?;
        let (first_tick, _) = plan.sample_time(run_frame, 0);
        return Err(Error::input(format!(
            "the checkpoint is at tick {}, after the first frame, at tick {first_tick}",
            checkpoint.tick()
        )));
    }
    let played = already_played(world, checkpoint)?;
    view.restore(world, checkpoint)?;
    if !played.is_empty() {
        let mut rest = world.take.commands().to_vec();
        rest.drain(played);
        world.take = Take::from_iter(rest).into();
    }
    warnings.extend(world.adapter_warning("the checkpoint was made", checkpoint.adapter()));
    Ok(())
}

/// Takes the world and the view to where the render starts, and returns where in the output that is. Unless it
/// resumes from the scratch folder's checkpoint, that folder is emptied.
pub(super) fn begin(
    plan: &Plan,
    world: &mut World,
    view: &mut View,
    scratch: Option<&ScratchDir>,
    progress: &mut ProgressReporter,
) -> Result<ResumePoint> {
    let warnings = &mut progress.warnings;
    let unfinished = scratch.filter(|scratch| scratch.has_checkpoint());
    let mut next_frame = plan.frames.start;
    let restart_warning = match (plan.export.resume, unfinished) {
        (true, Some(unfinished)) => {
            let (checkpoint, point) = load(plan, unfinished)?;
            let missing = first_missing_frame(plan, point.next_frame);
            warnings.extend(replaced_frames_warning(plan, missing.unwrap_or(point.next_frame)));
            let Some(missing) = missing else {
                restore(plan, world, view, &checkpoint, point.next_frame, warnings)?;
                warnings.push(format!("resuming at frame {}, from tick {}", point.next_frame, checkpoint.tick()));
                return Ok(point);
            };
            next_frame = missing;
            let file = plan.format.frame_path(&plan.export.path, missing);
            Some(format!("{} is missing, so this goes back to frame {missing}", file.display()))
        }
        (true, None) => Some("there is no checkpoint to resume from, so this starts again".into()),
        (false, Some(_)) => Some("this replaces an unfinished render, which `--resume` would have gone on with".into()),
        (false, None) => None,
    };
    if let Some(checkpoint) = &plan.export.start_checkpoint {
        restore(plan, world, view, checkpoint, next_frame, warnings)?;
    }
    warnings.extend(restart_warning);
    if let Some(scratch) = scratch {
        scratch.clear();
    }
    Ok(ResumePoint { next_frame, sink_state: None })
}
