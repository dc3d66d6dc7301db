//! Checking that the machines of a split export agree, and joining their parts.

use std::fs;

use super::SplitExport;
use super::folder::{Report, Witness, mark, seal};
use crate::error::{Error, IS_FAULTY, Result};
use crate::export::plan::Plan;
use crate::export::render_loop::finish_and_publish;
use crate::export::run::check_ffmpeg;
use crate::export::scratch_dir::ScratchDir;
use crate::export::sink::Sink;
use crate::gpu::{Device, block_on};
use crate::view::View;
use crate::world::{Digest, World};

/// Returns the error for a `node` that has been caught, for this reason.
fn fault(node: &str, why: &str) -> Error {
    Error::Device(format!("node {node} {IS_FAULTY} {why}"))
}

impl SplitExport {
    /// Checks the digests of every stretch, and makes the output of their parts. Returns any warnings about it.
    ///
    /// Work that fails the check is deleted, so that it counts as missing, and the error names the machine.
    pub fn join(&self, world: &mut World) -> Result<Vec<String>> {
        let plan = &self.plan_of_work(world)?;
        if self.is_finished() {
            return Ok(Vec::new());
        }
        let mut reports = Vec::new();
        for (index, frames) in self.stretches().iter().enumerate() {
            let Some(report) = Report::load(&self.folder.report(index)).filter(|_| self.is_rendered(index)) else {
                self.folder.discard_stretch(index);
                return Err(Error::Device(format!("the frames {frames:?} have not been rendered")));
            };
            self.check_state(plan, world, index, index, &report.first)?;
            self.check_state(plan, world, index, index + 1, &report.last)?;
            reports.push(report);
        }
        self.check_trails(&reports)?;

        let warnings = if self.format.is_sequence() { Vec::new() } else { self.join_parts(plan, world)? };
        seal(&self.folder.joined(), self.outputs_of(self.schedule.frames()))?;
        for index in 0..self.stretches().len() {
            _ = fs::remove_file(self.folder.checkpoint(index));
            _ = fs::remove_dir_all(self.folder.part(index));
        }
        Ok(warnings)
    }

    /// Fails unless what a `stretch` has `found` at a `boundary` is what the simulation found there. So each stretch's
    /// last digest is the next one's first. All that comes before must have passed.
    fn check_state(
        &self,
        plan: &Plan,
        world: &mut World,
        stretch: usize,
        boundary: usize,
        found: &Witness,
    ) -> Result<()> {
        let path = self.folder.witness(boundary);
        let Some(simulated) = Witness::load(&path) else {
            _ = fs::remove_file(&path);
            return Err(Error::Device("the simulation has not reached its end".into()));
        };
        if simulated.state == found.state {
            return Ok(());
        }
        let frames = &self.stretches()[stretch];
        let frame = if boundary == stretch { frames.start } else { frames.end };
        let truth = self.digest_on_cpu(plan, world, stretch, boundary)?;
        if truth != Some(found.state) {
            self.folder.discard_stretch(stretch);
        }
        if truth != Some(simulated.state) {
            self.discard_simulation_from(boundary, stretch + 1);
        }
        let rendered = format!("it rendered the frames {frames:?}, and had {} at frame {frame}", found.state);
        Err(match truth {
            Some(truth) if truth == simulated.state => {
                fault(&found.node, &format!("{rendered}, where node {} and a second run had {truth}", simulated.node))
            }
            Some(truth) if truth == found.state => fault(
                &simulated.node,
                &format!(
                    "it ran the simulation, and had {} at frame {frame}, where node {} and a second run had {truth}",
                    simulated.state, found.node
                ),
            ),
            _ => {
                let rule = if world.adapter().is_some() {
                    "; a scene with a rule needs one kind of GPU throughout"
                } else {
                    ""
                };
                let why = format!("{rendered}, where the simulation had {}{rule}", simulated.state);
                fault(&format!("{} or node {}", found.node, simulated.node), &why)
            }
        })
    }

    /// Simulates again on the CPU, from where a `stretch` starts up to a `boundary`, and returns the digest there. A scene
    /// with a rule cannot run on the CPU, and gives `None`.
    fn digest_on_cpu(&self, plan: &Plan, world: &mut World, stretch: usize, boundary: usize) -> Result<Option<Digest>> {
        if world.adapter().is_some() {
            return Ok(None);
        }
        let world = &mut block_on(world.duplicate(Device::cpu()))?;
        let view = &mut View::blind(world, plan.size, plan.fit())?;
        // A checkpoint from before the stretch's own has been vouched for by an earlier stretch.
        let before = self.schedule.checkpoint_clock(stretch).map_or(0, |clock| clock - 1);
        self.restore_latest(plan, world, view, before, &mut Vec::new())?;
        while world.clock < self.schedule.boundaries[boundary] {
            block_on(view.advance(world, false))?;
        }
        world.digest().map(Some)
    }

    /// Deletes the simulation's digests from a `boundary` on, its checkpoints, and the stretches from `first_stretch` on.
    fn discard_simulation_from(&self, boundary: usize, first_stretch: usize) {
        let count = self.stretches().len();
        for later in boundary..=count {
            _ = fs::remove_file(self.folder.witness(later));
        }
        for stretch in first_stretch - 1..count {
            _ = fs::remove_file(self.folder.checkpoint(stretch));
        }
        for stretch in first_stretch..count {
            self.folder.discard_stretch(stretch);
        }
    }

    /// Fails unless each stretch ends with the trails that the next one starts with.
    fn check_trails(&self, reports: &[Report]) -> Result<()> {
        let differs = |[before, after]: &[Report; 2]| before.last.trails != after.first.trails;
        let Some(index) = reports.array_windows().position(differs) else { return Ok(()) };
        for stretch in [index, index + 1] {
            self.folder.discard_stretch(stretch);
            mark(&self.folder.trails_in_doubt(stretch))?;
        }
        Err(Error::Device(format!(
            "node {} and node {} agree on the agents at frame {}, but not on their trails, so one may draw wrongly",
            reports[index].last.node,
            reports[index + 1].first.node,
            self.stretches()[index].end
        )))
    }

    /// Makes one file of the stretches' parts, with any sound, and gives it the output's name.
    fn join_parts(&self, plan: &Plan, world: &World) -> Result<Vec<String>> {
        let encoding = check_ffmpeg(plan, world)?;
        let mut scratch = ScratchDir::open(&self.export.path, self.export.range.as_ref(), true)?;
        scratch.clear();
        let mut sink = Sink::open(plan, encoding.as_ref(), Some(&scratch), world, plan.frames.start, None)?;
        for (index, frames) in self.stretches().iter().enumerate() {
            let state = fs::read(self.folder.sink_state(index)).unwrap_or_default();
            match sink.append(&self.folder.part(index), &state, frames.end - frames.start) {
                Err(Error::Input(damage)) => {
                    self.folder.discard_stretch(index);
                    return Err(Error::Device(format!("the frames {frames:?} are damaged: {}", damage.message())));
                }
                appended => appended?,
            }
        }
        let mut warnings = Vec::new();
        finish_and_publish(plan, sink, &mut scratch, false, &mut warnings)?;
        Ok(warnings)
    }
}
