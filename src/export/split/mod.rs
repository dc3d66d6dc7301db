//! One export shared among many machines, which have nothing in common but a folder.
//!
//! The frames are cut into *stretches*. One machine runs the simulation, and leaves a checkpoint for each stretch. Others
//! each render a stretch from its checkpoint. A last one checks that their digests agree, and joins their parts. Any step
//! can be killed and run again, and does only what is missing. Nothing here knows of a scheduler.

mod folder;
mod join;
mod schedule;
mod simulate;
mod stretch;

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::format::{Encoder, Format};
use super::limits::require;
use super::options::Export;
use super::plan::Plan;
use super::preflight::check_outputs;
use super::resume;
use super::run::{check_ffmpeg, check_tiles};
use super::scratch_dir::ScratchDir;
use super::warnings::initial_warnings;
use crate::error::{Error, Result};
use crate::scene::sha256;
use crate::world::World;
use folder::{SharedFolder, is_sealed};
use schedule::Schedule;

/// An export that is cut into stretches. Every machine makes its own, from the same export and a new world of the same
/// scene, and passes that world to each method.
///
/// It is public for the command's sake, and is no part of the API.
#[doc(hidden)]
#[derive(Debug)]
pub struct SplitExport {
    export: Export,
    format: Format,
    folder: SharedFolder,
    /// The most stretches that were asked for when the work began.
    most: u32,
    schedule: Schedule,
    warnings: Vec<String>,
}

/// Returns a hash of all that decides the output.
fn signature_of(plan: &Plan) -> String {
    let export = plan.export;
    let settings = resume::signature(plan, &plan.recipe);
    let recipe = plan.recipe.without_adapter().text(None);
    let start = export.start_checkpoint.as_ref().map(|start| [sha256(&start.state), sha256(&start.trails)]);
    sha256(format!("{settings} {recipe} {start:?} {:?}", export.save_checkpoint).as_bytes())
}

impl SplitExport {
    /// Plans `export` in at `most` so many stretches, or in as many as the same export has already been begun with. It
    /// writes nothing.
    pub fn new(export: &Export, world: &World, most: u32) -> Result<Self> {
        let export = export.with_inherited_encoding();
        let plan = Plan::new(&export, world)?;
        require(plan.format != Format::Pipe, format_args!("a farm cannot write to standard output"))?;
        require(!plan.frames.is_empty(), format_args!("the range {:?} has no frames", plan.frames))?;
        check_tiles(&plan, world)?;
        let scratch =
            ScratchDir::folder_for(&export.path, export.range.as_ref()).map_err(Error::write(&export.path))?;
        let folder = SharedFolder::new(scratch.with_extension("farm"), &signature_of(&plan));
        let most = folder.most_stretches().unwrap_or(most);
        let schedule = Schedule::new(&plan, world, most)?;
        let warnings = initial_warnings(&plan, world);
        let format = plan.format;
        Ok(Self { export, format, folder, most, schedule, warnings })
    }

    /// Returns the hidden folder beside the output, which the machines share.
    pub fn folder(&self) -> &Path {
        &self.folder.root
    }

    /// Returns the frames of each stretch. If there is only one, it is an ordinary export, and needs no simulation.
    pub fn stretches(&self) -> &[Range<u64>] {
        &self.schedule.stretches
    }

    /// Returns the warnings that can be given before any work.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns whether the folder holds the work of this very export.
    pub fn has_begun(&self) -> bool {
        self.folder.most_stretches().is_some()
    }

    /// Tries the outputs, and readies the folder. The work of any other export to the same name is deleted.
    pub fn begin(&self, world: &World) -> Result<()> {
        let plan = self.plan(world)?;
        // A hardware encoder may be on the machines that render alone.
        if !matches!(plan.format, Format::Ffmpeg { codec: Encoder::Named(_), .. }) {
            check_ffmpeg(&plan, world)?;
        }
        check_outputs(&plan, world)?;
        if self.has_begun() { Ok(()) } else { self.folder.start_afresh(self.most) }
    }

    /// Returns the indices of the stretches that have yet to be rendered.
    pub fn missing(&self) -> Vec<usize> {
        let is_joined = !self.format.is_sequence() && self.is_finished();
        (0..self.stretches().len()).filter(|&index| !is_joined && !self.is_rendered(index)).collect()
    }

    /// Returns whether the output is whole, has been checked, and has not been changed since.
    pub fn is_finished(&self) -> bool {
        if self.is_whole() {
            return self.is_rendered(0);
        }
        self.has_begun() && is_sealed(&self.folder.joined(), self.outputs_of(self.schedule.frames()))
    }

    /// Returns whether the export is not cut at all.
    fn is_whole(&self) -> bool {
        self.stretches().len() == 1
    }

    /// Returns the checkpoint that the export is to save, if it saves one after these `frames`.
    fn checkpoint_after(&self, frames: &Range<u64>) -> Option<PathBuf> {
        self.export.save_checkpoint.clone().filter(|_| frames.end == self.schedule.frames().end)
    }

    /// Returns the files of the output that hold these `frames`, and any checkpoint after them.
    fn outputs_of(&self, frames: Range<u64>) -> impl Iterator<Item = PathBuf> {
        let checkpoint = self.checkpoint_after(&frames);
        let count = if self.format.is_sequence() { usize::MAX } else { 1 };
        frames.take(count).map(|frame| self.format.frame_path(&self.export.path, frame)).chain(checkpoint)
    }

    /// Returns the files that a stretch leaves: its outputs, or for a part of a film the state of its sink.
    fn files_of_stretch(&self, index: usize) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        let frames = self.stretches()[index].clone();
        if self.is_whole() || self.format.is_sequence() {
            Box::new(self.outputs_of(frames))
        } else {
            Box::new(self.checkpoint_after(&frames).into_iter().chain([self.folder.sink_state(index)]))
        }
    }

    fn is_rendered(&self, index: usize) -> bool {
        self.has_begun() && is_sealed(&self.folder.rendered(index), self.files_of_stretch(index))
    }

    fn plan(&self, world: &World) -> Result<Plan<'_>> {
        let mut plan = Plan::new(&self.export, world)?;
        plan.segment_frames = self.schedule.segment_frames;
        Ok(plan)
    }

    /// Returns the plan for a machine that works on the export, which must be the one that was begun.
    fn plan_of_work(&self, world: &World) -> Result<Plan<'_>> {
        let folder = self.folder().display();
        require(
            self.has_begun(),
            format_args!("the scene or its files have changed since the jobs were submitted, or {folder} has gone"),
        )?;
        self.plan(world)
    }
}
