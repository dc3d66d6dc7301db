//! Stepping the flocks, on whichever device holds them.

use super::collision::Surroundings;
use super::state::TickParams;
use super::system::Flocks;
use crate::error::Result;
use crate::gpu::{Backend, OnDevice, Stream};
use crate::land::{Land, Scent};
use crate::math::{Key, Purpose};
use crate::system::Context;

impl Flocks {
    /// Does the host's part of every flock's tick and builds the query grids, before any flock moves. Returns what each
    /// flock needs for its step. `surroundings` has an entry for each flock.
    pub(crate) fn begin_tick(
        &mut self,
        context: &mut Context,
        surroundings: &[Option<Surroundings>],
    ) -> Vec<TickParams> {
        let mut all_params = Vec::with_capacity(self.states.len());
        for (state, surroundings) in self.states.iter_mut().zip(surroundings) {
            all_params.push(state.begin_tick(context.scene, context.clock, surroundings.as_ref()));
        }
        for (flock, params) in all_params.iter().enumerate() {
            if params.active_effects().is_some() {
                self.catch_up(context.backend, flock);
            }
        }
        let sample_key = Key::new(context.scene.top.seed, "", context.clock, Purpose::QueryGrid);
        let all_effects = all_params.iter().filter_map(|params| params.effect_params.as_ref());
        for grid in all_effects.flat_map(|effects| effects.query_grids()) {
            match &mut self.arrays {
                OnDevice::Cpu(on) => on.query_grids[grid].build(&on.flocks, sample_key),
                OnDevice::Gpu(on) => on.query_grids[grid].build(&mut context.backend.gpu_stream().batch, sample_key),
            }
        }
        all_params
    }

    /// Runs one flock's whole tick on the CPU device.
    pub(crate) fn step_on_cpu(&mut self, flock: usize, params: &TickParams, land: Land, scents: &mut [Scent]) {
        let on = self.arrays.cpu_mut();
        on.flocks[flock].tick(params, land, &on.query_grids, scents);
    }

    /// Runs one flock's tick on a GPU, up to the end of its step. [`post_step_on_gpu`](Self::post_step_on_gpu) follows.
    pub(crate) async fn step_on_gpu(&mut self, stream: &mut Stream, flock: usize, params: &TickParams) -> Result<()> {
        let on = self.arrays.gpu_mut();
        if let (Some(effects), Some(effect_params)) = (&mut on.effects[flock], params.active_effects())
            && effect_params.has_pre_step()
        {
            effects.pre_step(stream, &on.flocks[flock], effect_params)?;
        }
        on.flocks[flock].tick(stream, params).await
    }

    /// Runs what follows one flock's step on a GPU, if anything does.
    pub(crate) async fn post_step_on_gpu(&self, stream: &mut Stream, flock: usize, params: &TickParams) -> Result<()> {
        match (&self.arrays.gpu().effects[flock], params.active_effects()) {
            (Some(effects), Some(effect_params)) => effects.post_step(stream, effect_params).await,
            _ => Ok(()),
        }
    }

    /// Brings a flock's attributes up to date. This must come before anything that reads or changes them.
    pub(super) fn catch_up(&mut self, backend: &mut Backend, flock: usize) {
        let Some(post_step) = self.states[flock].catch_up() else { return };
        match &mut self.arrays {
            OnDevice::Cpu(on) => on.flocks[flock].catch_up(&post_step),
            OnDevice::Gpu(on) => {
                if let Some(effects) = &on.effects[flock] {
                    effects.catch_up(&mut backend.gpu_stream().batch, &post_step);
                }
                on.flocks[flock].invalidate_counts();
            }
        }
    }

    /// Brings the device up to date with the live parameters.
    pub(crate) async fn refresh(&mut self, context: &mut Context<'_>) -> Result<()> {
        for flock in 0..self.states.len() {
            for homes in self.states[flock].new_homes(context.scene, context.clock) {
                match &mut self.arrays {
                    OnDevice::Cpu(on) => on.flocks[flock].set_homes(&homes, self.states[flock].units.capacity),
                    OnDevice::Gpu(on) => on.flocks[flock].set_homes(context.backend.gpu_stream(), &homes).await?,
                }
            }
            if let OnDevice::Gpu(on) = &mut self.arrays
                && let Some(effects) = &mut on.effects[flock]
            {
                effects.update_rule_inputs(context.backend.gpu_stream(), context.scene)?;
            }
            if self.states[flock].shows_attributes(context.scene) {
                self.catch_up(context.backend, flock);
            }
        }
        Ok(())
    }

    /// Runs a flock's rule, if it has one, to colour agents that have just been placed. Only a GPU runs rules.
    pub(crate) fn recolor(&self, context: &mut Context, flock: usize) {
        if let OnDevice::Gpu(on) = &self.arrays
            && let Some(effects) = &on.effects[flock]
            && let Some(params) = self.states[flock].rule_params(context.scene, context.clock)
        {
            effects.paint(&mut context.backend.gpu_stream().batch, &params);
        }
    }
}
