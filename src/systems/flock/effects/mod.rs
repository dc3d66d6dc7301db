//! Directing a flock: what happens to its agents before and after their step.
//!
//! Before it, relations, panic, scent, fields and the user's rule each add to a `SteerAccumulator`. After it, agents gather,
//! age, lay scent, die and are born. `query_grid`, `pre_step`, `birds`, `drift`, `gather` and `post_step` are the rules, with twins in
//! `shaders/effects/`. A flock that uses none of this runs none of it.

mod birds;
mod cpu;
mod drift;
mod gather;
mod gpu;
mod params;
mod post_step;
mod pre_step;
mod query_grid;
mod rule;
mod rule_inputs;
mod rule_passes;

pub(super) use cpu::CpuEffects;
pub(crate) use gpu::{GpuEffects, GpuQueryGrid};
pub(crate) use params::EffectParams;
pub(super) use params::{Effects, TickContext};
pub(crate) use post_step::PostStep;
pub(crate) use query_grid::{CpuQueryGrid, QuerySpec};
pub(crate) use rule::{RuleParams, check_rule};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
