//! Stepping the 3D flocks, on whichever device holds them.

use super::rule::RuleParams;
use super::state::TickParams;
use super::system::Flocks3d;
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::math::{Key, Purpose};
use crate::system::Context;

impl Flocks3d {
    /// Does the host's part of every flock's tick and builds the query grids, before any flock moves. Returns what each
    /// flock needs for its step.
    pub(crate) fn begin_tick(&mut self, context: &mut Context) -> Vec<TickParams> {
        let begin =
            |state: &mut super::state::FlockState| state.begin_tick(context.scene, context.clock, &self.queries);
        let all_params: Vec<TickParams> = self.states.iter_mut().map(begin).collect();
        let sample_key = Key::new(context.scene.top.seed, "", context.clock, Purpose::QueryGrid);
        for &(grid, _) in all_params.iter().flat_map(|params| &params.reactions) {
            match &mut self.arrays {
                OnDevice::Cpu(on) => {
                    on.query_grids[grid].build(&on.flocks[self.queries[grid].subject].bodies, sample_key)
                }
                OnDevice::Gpu(on) => on.query_grids[grid].build(&mut context.backend.gpu_stream().batch, sample_key),
            }
        }
        all_params
    }

    /// Runs one flock's whole tick.
    pub(crate) async fn step(&mut self, backend: &mut Backend, flock: usize, params: &TickParams) -> Result<()> {
        match &mut self.arrays {
            OnDevice::Cpu(on) => {
                on.flocks[flock].tick(params, &on.query_grids);
                Ok(())
            }
            OnDevice::Gpu(on) => {
                let stream = backend.gpu_stream();
                on.flocks[flock].pre_step(stream, params);
                on.flocks[flock].step(stream, params)?;
                on.flocks[flock].post_step(stream, params).await
            }
        }
    }

    /// Brings the device up to date with the live parameters.
    pub(crate) async fn refresh(&mut self, context: &mut Context<'_>) -> Result<()> {
        for (flock, state) in self.states.iter_mut().enumerate() {
            let Some(homes) = state.new_homes(context.scene) else { continue };
            match &mut self.arrays {
                OnDevice::Cpu(on) => on.flocks[flock].homes = homes,
                OnDevice::Gpu(on) => context.backend.gpu_stream().upload(&on.flocks[flock].homes, 0, &homes).await?,
            }
        }
        Ok(())
    }

    /// Runs a flock's rule, if it has one, to colour agents that have just been placed. Only a GPU runs rules.
    pub(crate) fn recolor(&self, context: &mut Context, flock: usize) {
        // Colouring does not steer, so any total weight will do.
        if let OnDevice::Gpu(on) = &self.arrays
            && let Some(passes) = &on.flocks[flock].rule
            && let Some(params) = RuleParams::new(&self.states[flock].at(context.scene, context.clock), 1.0)
        {
            passes.paint(&mut context.backend.gpu_stream().batch, &params);
        }
    }
}
