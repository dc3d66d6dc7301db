//! The audit of a flock: repeats a GPU's step on the host, by the scalar code, for a sample of the agents.

use rayon::prelude::*;

use super::attributes::SteerAccumulator;
use super::body::Body;
use super::cpu::CpuFlock;
use super::state::TickParams;
use super::units::Units;
use crate::land::Land;
use crate::math::random;

/// The most agents that one audit of a flock steps.
const MAX_SAMPLE: u32 = 1024;

/// An agent that a GPU stepped differently from the host.
pub(crate) struct Mismatch {
    /// The agent as the host stepped it.
    pub expected: Body,
    /// The agent as the GPU stepped it, or `None` if the GPU lost it.
    pub actual: Option<Body>,
}

/// Steps a sample of `before`, and compares the results with `after`. Returns the size of the sample, or the first
/// agent that differs.
///
/// `before` is in order of id, and `after` in any order. `accumulators` is indexed by id, or is empty if the tick had
/// no pre-step.
pub(crate) fn audit(
    units: &Units,
    tick_params: &TickParams,
    land: Land,
    before: Vec<Body>,
    after: &[Body],
    accumulators: &[SteerAccumulator],
) -> Result<u64, Mismatch> {
    let steering = &tick_params.steering;
    let interval = (before.len() as u32).div_ceil(MAX_SAMPLE).max(1);
    let first = random(steering.sample_key, 0) % interval;
    let sample: Vec<Body> = before.iter().skip(first as usize).step_by(interval as usize).copied().collect();

    let mut is_sampled = vec![false; units.capacity as usize];
    for body in &sample {
        is_sampled[body.id as usize] = true;
    }
    let mut actual = vec![None; sample.len()];
    for body in after.iter().filter(|body| is_sampled.get(body.id as usize) == Some(&true)) {
        let index = sample.partition_point(|other| other.id < body.id);
        actual[index] = Some(*body);
    }

    let flock = CpuFlock::sorted_for(units, steering, before);
    let expected = sample.par_iter().map(|body| {
        let mut accumulator = accumulators.get(body.id as usize).copied().unwrap_or_default();
        accumulator.set_mix(tick_params.forces().forcing(accumulator.mix(), body.position));
        flock.steer_scalar(steering, land, body, accumulator)
    });
    match expected.zip(actual).find_first(|(expected, actual)| Some(*expected) != *actual) {
        Some((expected, actual)) => Err(Mismatch { expected, actual }),
        None => Ok(sample.len() as u64),
    }
}
