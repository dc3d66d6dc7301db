//! Directing a flock: what happens to its agents before and after their step.
//!
//! Before it, relations, panic, scent and the user's rule each add to a `Nudge`. After it, agents gather,
//! age, lay scent, die and are born. `lookout`, `nudges` and `aftermath` are the rules, with twins in
//! `shaders/direct/`. A flock that uses none of this runs none of it.

mod aftermath;
mod cpu;
mod gpu;
mod lookout;
mod nudges;
mod orders;
mod rule;

pub(crate) use aftermath::Aftermath;
pub(super) use cpu::CpuDirector;
pub(crate) use gpu::{GpuDirector, GpuLookout};
pub(crate) use lookout::{CpuLookout, Watch};
pub(crate) use orders::Direction;
pub(super) use orders::{Director, Moment};
pub(crate) use rule::{RuleParams, check_rule};

#[cfg(test)]
pub(crate) use gpu::SHADERS;
