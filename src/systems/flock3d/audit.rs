//! The audit of a 3D flock: repeats a GPU's step on the host, by the scalar code, for a sample of the agents.

use std::time::Duration;

use rayon::prelude::*;
use web_time::Instant;

use super::body::Body;
use super::neighbours::look_around;
use super::search::SortedFlock;
use super::state::TickParams;
use super::steer::{Mix, steer};
use super::system::{Flocks3d, describe};
use super::units::Units;
use crate::error::Result;
use crate::gpu::Stream;
use crate::math::random;

/// The most agents that one audit of a flock steps.
const MAX_SAMPLE: usize = 1024;

/// What the audit of one step found.
pub(crate) struct Audited {
    /// How many agents the host stepped.
    pub agents: u64,
    /// The time that it took, without the GPU's own work.
    pub spent: Duration,
    /// The id of the first agent that differs, and its state as it should be and as it is.
    pub mismatch: Option<(u32, [String; 2])>,
}

/// Returns `body` after one tick of the scalar code. `sorted` holds the flock, if that looks at neighbours.
pub(super) fn steer_scalar(params: &TickParams, sorted: &SortedFlock, body: &Body, accumulated: Mix) -> Body {
    let steering = &params.steering;
    let mix = params.forces.iter().fold(accumulated, |mix, force| force.forcing(&steering.space, mix, body.position));
    let sums = if steering.is_social() { look_around(steering, sorted, body) } else { Default::default() };
    steer(steering, body, mix, sums)
}

/// Returns a sample of the bodies `before` a step, as the host steps them. `accumulators` is indexed by id, or is empty.
fn expected(units: &Units, params: &TickParams, before: &[Body], accumulators: &[Mix]) -> Vec<Body> {
    let mut sorted = SortedFlock::new(units.grid, units.capacity);
    if params.steering.is_social() {
        sorted.build(before, params.steering.sample_key);
    }
    let interval = before.len().div_ceil(MAX_SAMPLE).max(1);
    let first = random(params.steering.sample_key, 0) as usize % interval;
    let step = |body: &Body| {
        steer_scalar(params, &sorted, body, accumulators.get(body.id as usize).copied().unwrap_or_default())
    };
    before.par_iter().skip(first).step_by(interval).map(step).collect()
}

impl Flocks3d {
    /// Runs one flock's whole tick on a GPU, and checks a sample of its step. What the pre-step gave is taken on trust.
    pub(crate) async fn step_audited(
        &mut self,
        stream: &mut Stream,
        flock: usize,
        params: &TickParams,
    ) -> Result<Audited> {
        let units = &self.states[flock].units;
        let flock = &mut self.arrays.gpu_mut().flocks[flock];
        flock.pre_step(stream, params);
        stream.finish().await?;

        let began = Instant::now();
        let before = flock.read_bodies(stream).await?.await?;
        let accumulated = if params.steering.has_pre_step != 0 { units.capacity as usize } else { 0 };
        let accumulators: Vec<Mix> = stream.read(&flock.accumulators, 0..accumulated).await?;
        let time_before_step = began.elapsed();

        flock.step(stream, params)?;
        stream.finish().await?;

        let began = Instant::now();
        let after: Vec<Body> = stream.read(&flock.bodies, 0..units.capacity as usize).await?;
        let expected = expected(units, params, &before, &accumulators);
        let wrong = expected.iter().find(|body| after[body.id as usize] != **body);
        let mismatch = wrong.map(|body| (body.id, [body, &after[body.id as usize]].map(|body| describe(units, body))));
        let spent = time_before_step + began.elapsed();
        flock.post_step(stream, params).await?;
        Ok(Audited { agents: expected.len() as u64, spent, mismatch })
    }
}
