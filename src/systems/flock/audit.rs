//! Checking a GPU's step against the host's index-ordered buckets and the plain rules.

use rayon::prelude::*;

use super::body::Body;
use super::cpu::CpuFlock;
use super::state::Orders;
use super::traits::Nudge;
use super::units::Units;
use crate::land::Land;
use crate::math::random;

/// Agents steered in one audit of a flock.
const SAMPLE: u32 = 1024;

/// Returns how many agents it steered; or the first that differs, as it should be and as it is. `before` is in order of
/// id, `after` in any, and `nudges` by id, or empty if the tick had none.
pub(crate) fn audit(
    units: &Units,
    orders: &Orders,
    land: Land,
    [before, after]: [Vec<Body>; 2],
    nudges: &[Nudge],
) -> Result<u64, (Body, Option<Body>)> {
    let rules = &orders.rules;
    let step = (before.len() as u32).div_ceil(SAMPLE).max(1);
    let sample: Vec<Body> =
        before.iter().skip((random(rules.sample_key, 0) % step) as usize).step_by(step as usize).copied().collect();
    let mut found = vec![None; sample.len()];
    let mut chosen = vec![false; units.capacity as usize];
    sample.iter().for_each(|body| chosen[body.id as usize] = true);
    for body in after.iter().filter(|body| chosen.get(body.id as usize) == Some(&true)) {
        found[sample.partition_point(|other| other.id < body.id)] = Some(*body);
    }
    let flock = CpuFlock::sorted_for(units, rules, before);
    let expected = sample.par_iter().map(|body| {
        let mut nudge = nudges.get(body.id as usize).copied().unwrap_or_default();
        nudge.mix = orders.forces().forcing(nudge.mix, body.position);
        flock.steer_plainly(rules, land, body, nudge)
    });
    expected.zip(found).find_first(|(expected, found)| Some(*expected) != *found).map_or(Ok(sample.len() as u64), Err)
}
