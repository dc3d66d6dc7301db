//! Drawing all that one EXR holds.

use glam::Vec4;

use super::aov::Aov;
use super::plan::Plan;
use super::sampling::draw_sample;
use super::second_run::{SecondRun, TOTAL_WEIGHT, dissolve_weight};
use crate::error::Result;
use crate::gpu::block_on;
use crate::view::{Surface, View};
use crate::world::World;

/// One frame in linear light, before the tone curve.
pub(super) struct HdrFrame {
    /// The whole picture, and then each flock's if those are asked for. White is 1, and alpha is premultiplied.
    pub pictures: Vec<Vec<Vec4>>,
    /// The name of each flock.
    pub flock_names: Vec<String>,
    /// The nearest agent in each pixel. It is empty unless motion or depth is asked for.
    pub surfaces: Vec<Surface>,
}

/// Returns the mean of a run frame's samples. A `partner` is a second run whose agents join these, with its run frame.
fn expose(
    plan: &Plan,
    world: &mut World,
    view: &mut View,
    run_frame: u64,
    mut partner: Option<(&mut SecondRun, u64)>,
) -> Result<Vec<Vec<Vec4>>> {
    for sample in 0..plan.samples {
        let composite = draw_sample(plan, world, view, run_frame, sample)?;
        if let Some((second_run, its_frame)) = &mut partner {
            second_run.join_sample(plan, world, view, *its_frame, sample)?;
        }
        view.add_hdr_sample(world, &composite)?;
    }
    block_on(view.take_hdr_pictures(world, plan.samples))
}

/// Replaces each of `ours` that is behind the same pixel of `theirs`, or level with it if `they_win_ties`.
fn keep_nearer(ours: &mut [Surface], theirs: Vec<Surface>, they_win_ties: bool) {
    for (our, their) in ours.iter_mut().zip(theirs) {
        if their.depth < our.depth || (they_win_ties && their.depth == our.depth) {
            *our = their;
        }
    }
}

impl HdrFrame {
    /// Draws the output's `frame`. The world must stand at its first sample, as must the `second_run` of a loop, which is
    /// given with its run frame if it shows.
    pub(super) fn draw(
        plan: &Plan,
        world: &mut World,
        view: &mut View,
        frame: u64,
        mut second_run: Option<(&mut SecondRun, u64)>,
    ) -> Result<Self> {
        let run_frame = plan.run_frame(frame);
        let mut surfaces = Vec::new();
        if plan.export.has_aov(Aov::Motion) || plan.export.has_aov(Aov::Depth) {
            surfaces = block_on(view.surfaces(world, plan.until(run_frame)))?;
            if let Some((second_run, its_frame)) = &mut second_run {
                let theirs = block_on(second_run.view.surfaces(&mut second_run.world, plan.until(*its_frame)))?;
                let shows_more = dissolve_weight(plan, frame, *its_frame) > TOTAL_WEIGHT / 2;
                keep_nearer(&mut surfaces, theirs, shows_more);
            }
        }
        let pictures = match second_run {
            Some((second_run, its_frame)) if view.handover.is_none() => {
                let theirs = expose(plan, &mut second_run.world, &mut second_run.view, its_frame, None)?;
                let mut ours = expose(plan, world, view, run_frame, None)?;
                let share = dissolve_weight(plan, frame, its_frame) as f32 / TOTAL_WEIGHT as f32;
                for (our, their) in ours.iter_mut().flatten().zip(theirs.into_iter().flatten()) {
                    *our += (their - *our) * share;
                }
                ours
            }
            partner => expose(plan, world, view, run_frame, partner)?,
        };
        Ok(Self { pictures, flock_names: world.flock_names(), surfaces })
    }
}
