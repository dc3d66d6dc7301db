//! Where a render starts: at the beginning, at a checkpoint that it was given, or where the same render stopped.

use super::plan::Plan;
use super::progress::ProgressReporter;
use super::recipe::Recipe;
use super::recipe_gap::already_played;
use super::scratch_dir::ScratchDir;
use crate::error::{Diagnostic, Error, Result};
use crate::record::{Reader, Writer, ensure_valid};
use crate::scene::{Take, sha256};
use crate::view::View;
use crate::world::{Checkpoint, World};

/// How far a render has got.
pub(super) struct ResumePoint {
    /// The next frame of the film.
    pub next: u64,
    /// What its sink needs to go on, unless it starts a new file.
    pub sink: Option<Vec<u8>>,
}

/// What must be the same for one export to go on from another's checkpoint.
fn signature(plan: &Plan, recipe: &Recipe) -> String {
    let Plan { format, frames, quality, is_16_bit, export, .. } = plan;
    let identity = recipe.identity();
    let alpha = export.alpha.unwrap_or_default();
    let mute = export.mute.unwrap_or_default();
    let ceiling = export.max_bitrate.map(|megabits| format!(" {megabits}")).unwrap_or_default();
    sha256(format!("{identity} {format:?} {frames:?} {quality} {is_16_bit} {alpha:?} {mute}{ceiling}").as_bytes())
}

/// Saves the checkpoint that `--resume` goes on from. `sink` is what the sink gave when it paused before `next`.
pub(super) fn save(plan: &Plan, scratch: &ScratchDir, checkpoint: &Checkpoint, next: u64, sink: &[u8]) -> Result<()> {
    let mut record = Writer::default();
    record.text(&signature(plan, &plan.recipe)).put(&next).list(sink);
    checkpoint.save_with(&scratch.checkpoint(), &record.0)
}

/// What [`save`] wrote.
fn load(plan: &Plan, scratch: &ScratchDir) -> Result<(Checkpoint, ResumePoint)> {
    let (checkpoint, record) = Checkpoint::load_with(&scratch.checkpoint())?;
    let from = &mut Reader(&record);
    let saved = from.text()?;
    // The first release read the values in a take's file with their tables spelled out.
    if saved != signature(plan, &plan.recipe) && saved != signature(plan, &plan.recipe.spelled_out()) {
        let refusal = Diagnostic::new(format!("the unfinished {} has other settings", plan.export.path.display()));
        return Err(refusal.with_help("give the same ones, or leave out `--resume` to start again").into());
    }
    let point = ResumePoint { next: from.get()?, sink: Some(from.list()?) };
    ensure_valid(plan.frames.contains(&point.next))?;
    Ok((checkpoint, point))
}

/// The first frame of a sequence before `next` whose file is gone or empty.
fn first_missing(plan: &Plan, next: u64) -> Option<u64> {
    let is_there = |frame: u64| {
        let file = plan.format.numbered(&plan.export.path, frame).metadata();
        file.is_ok_and(|file| file.is_file() && file.len() > 0)
    };
    (plan.frames.start..next).take_while(|_| plan.format.is_sequence()).find(|&frame| !is_there(frame))
}

/// A warning if another render has replaced any frame of a sequence before `next`. That may have been meant.
fn replaced_frames(plan: &Plan, next: u64) -> Option<String> {
    let frames = (plan.frames.start..next).take_while(|_| plan.format.is_sequence());
    let files = frames.map(|frame| plan.format.numbered(&plan.export.path, frame));
    let mut replaced = files.filter(|file| plan.recipe.is_contradicted_by(file));
    let first = replaced.next()?;
    let count = 1 + replaced.count();
    Some(format!(
        "frames of another render are kept, {count} in all, from {} on; `--range` makes them again",
        first.display()
    ))
}

/// Takes the world to `checkpoint`, from which the film's `frame` must still be ahead.
fn go_to(
    plan: &Plan,
    (world, view): (&mut World, &mut View),
    checkpoint: &Checkpoint,
    frame: u64,
    progress: &mut ProgressReporter,
) -> Result<()> {
    if checkpoint.head()?.clock > plan.clock_at(frame + plan.fade_frames, 0) {
        world.decode(checkpoint)?;
        let first = plan.sample_time(frame + plan.fade_frames, 0).0;
        return Err(Error::input(format!(
            "the checkpoint is at tick {}, after the first frame, at tick {first}",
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
    progress.warnings.extend(world.doubt_adapter("the checkpoint was made", checkpoint.adapter()));
    Ok(())
}

/// Takes the world to where the render starts, and says which frame that is.
pub(super) fn begin(
    plan: &Plan,
    world_and_view: (&mut World, &mut View),
    scratch: Option<&ScratchDir>,
    progress: &mut ProgressReporter,
) -> Result<ResumePoint> {
    let mut next = plan.frames.start;
    let warning = match (plan.export.resume, scratch.filter(|scratch| scratch.checkpoint().exists())) {
        (true, Some(unfinished)) => {
            let (checkpoint, point) = load(plan, unfinished)?;
            let missing = first_missing(plan, point.next);
            progress.warnings.extend(replaced_frames(plan, missing.unwrap_or(point.next)));
            let Some(missing) = missing else {
                go_to(plan, world_and_view, &checkpoint, point.next, progress)?;
                progress.warnings.push(format!("resuming at frame {}, from tick {}", point.next, checkpoint.tick()));
                return Ok(point);
            };
            next = missing;
            let file = plan.format.numbered(&plan.export.path, missing);
            Some(format!("{} is missing, so this goes back to frame {missing}", file.display()))
        }
        (true, None) => Some("there is no checkpoint to resume from, so this starts again".into()),
        (false, Some(_)) => Some("this replaces an unfinished render, which `--resume` would have gone on with".into()),
        (false, None) => None,
    };
    if let Some(checkpoint) = &plan.export.from {
        go_to(plan, world_and_view, checkpoint, next, progress)?;
    }
    progress.warnings.extend(warning);
    if let Some(scratch) = scratch {
        scratch.clear();
    }
    Ok(ResumePoint { next, sink: None })
}
