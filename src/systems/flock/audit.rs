//! Checking a GPU's step against the host's index-ordered buckets and the plain rules.

use rayon::prelude::*;

use super::attributes::SteerAccumulator;
use super::body::Body;
use super::cpu::CpuFlock;
use super::state::TickParams;
use super::units::Units;
use crate::land::Land;
use crate::math::random;

/// Agents steered in one audit of a flock.
const SAMPLE: u32 = 1024;

/// Returns how many agents it steered; or the first that differs, as it should be and as it is. `before` is in order of
/// id, `after` in any, and `accumulators` by id, or empty if the tick had none.
pub(crate) fn audit(
    units: &Units,
    tick_params: &TickParams,
    land: Land,
    [before, after]: [Vec<Body>; 2],
    accumulators: &[SteerAccumulator],
) -> Result<u64, (Body, Option<Body>)> {
    let steering = &tick_params.steering;
    let step = (before.len() as u32).div_ceil(SAMPLE).max(1);
    let sample: Vec<Body> =
        before.iter().skip((random(steering.sample_key, 0) % step) as usize).step_by(step as usize).copied().collect();
    let mut found = vec![None; sample.len()];
    let mut chosen = vec![false; units.capacity as usize];
    sample.iter().for_each(|body| chosen[body.id as usize] = true);
    for body in after.iter().filter(|body| chosen.get(body.id as usize) == Some(&true)) {
        found[sample.partition_point(|other| other.id < body.id)] = Some(*body);
    }
    let flock = CpuFlock::sorted_for(units, steering, before);
    let expected = sample.par_iter().map(|body| {
        let mut accumulator = accumulators.get(body.id as usize).copied().unwrap_or_default();
        accumulator.set_mix(tick_params.forces().forcing(accumulator.mix(), body.position));
        flock.steer_plainly(steering, land, body, accumulator)
    });
    expected.zip(found).find_first(|(expected, found)| Some(*expected) != *found).map_or(Ok(sample.len() as u64), Err)
}
