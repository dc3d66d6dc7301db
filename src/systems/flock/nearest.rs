//! Narrowing a flock on a GPU down to the few agents that may be the nearest to a point.
//!
//! The answer is defined by distances in `f64`, which a shader does not have. So each thread keeps the nearest of its
//! share by an integer distance, and the distance of its runner-up. The host decides among the finalists that are
//! within that distance's error of the best. If a runner-up is too, the whole flock has to be read.

use glam::{DVec2, IVec2};

use super::SHARED;
use super::body::Body;
use super::gpu::GpuFlock;
use super::steer::Space;
use super::units::Units;
use crate::error::Result;
use crate::gpu::{Shader, Stream, Work, flags, shader, uniform};

/// The most threads that search one page of agents in the first pass.
const MAX_THREADS: u32 = 16_384;
/// The threads of the second pass, each of which leaves one finalist for the host.
const FINALISTS: u32 = 256;
/// Beyond so many laps of a torus, an `f64` no longer places a point to within a unit.
const MAX_LAPS: f64 = 65_536.0;
/// A point's coordinates are shifted down until their magnitudes are at most `2^POINT_BITS`.
const POINT_BITS: i32 = 28;
/// Roughly the instructions that one agent's distance takes.
const COST_PER_AGENT: u64 = 200;
/// Twice the absolute error of an integer distance, which is under 5 units, and a margin.
const ABSOLUTE_TOLERANCE: u32 = 12;
/// A distance shifted right by this covers twice its relative error, which is under 1.2 parts in ten million.
const RELATIVE_TOLERANCE_SHIFT: u32 = 21;

flags! {
    /// The second pass, which reads finalists and not agents.
    MERGES,
}

pub(super) const NEAREST: Shader =
    shader!("nearest", NearestParams, ["flock/nearest"], flags: [MERGES], uses: [SHARED], structs: [Finalist]);

uniform! {
    struct NearestParams {
        space: Space,
        /// The point to search from, in units of position shifted right by `shift`.
        point: IVec2,
        /// The right shift of every position, so that its offset to `point` fits an `i32`.
        shift: u32,
        /// How many agents or finalists are read.
        count: u32,
        /// How many threads share them.
        threads: u32,
        /// The index of the finalist that the first thread writes.
        first_finalist: u32,
    }
}

uniform! {
    /// The nearest of some agents. Of those on one spot, it is the one with the lowest id.
    struct Finalist {
        position: IVec2,
        coarse: u32,
        fine: u32,
        id: u32,
        /// The distance to the point, in shifted units of position.
        distance: u32,
        /// The least distance of the agents on any other spot.
        runner_up: u32,
        ..pad 1
    }
}

/// Returns the `point` and the `shift` of [`NearestParams`], or `None` if the point is too far away for integers.
fn integer_point(units: &Units, point: DVec2) -> Option<(IVec2, u32)> {
    if units.wraps() {
        let laps = (point / units.extent()).abs().max_element();
        return (laps < MAX_LAPS).then(|| (units.position(point), 0));
    }
    let point = point * units.per_point - units.origin.as_dvec2();
    let shift = (1..30).find(|&shift| point.abs().max_element() <= libm::ldexp(1.0, POINT_BITS + shift))?;
    Some(((point / f64::from(1 << shift)).round().as_ivec2(), shift as u32))
}

impl GpuFlock {
    /// Returns a few agents that include the nearest to `point`, or `None` if the flock cannot be narrowed down.
    pub(crate) async fn nearest_candidates(
        &self,
        stream: &mut Stream,
        units: &Units,
        point: DVec2,
    ) -> Result<Option<Vec<Body>>> {
        let Some((point, shift)) = integer_point(units, point) else { return Ok(None) };
        let params = NearestParams { space: units.space(), point, shift, ..NearestParams::default() };
        let gpu = stream.gpu.clone();
        let search = gpu.kernel(&NEAREST, &[])?;
        let merge = gpu.kernel(&NEAREST, &[MERGES])?;
        let merged = gpu.guard(|| {
            let array = |length: u32| gpu.storage("finalists", u64::from(length) * size_of::<Finalist>() as u64);
            let pages = self.pages().count() as u32;
            let finalists_per_binding = (gpu.largest_binding() / size_of::<Finalist>() as u64) as u32;
            let threads = MAX_THREADS.min(finalists_per_binding / pages);
            let all_threads = threads * pages;
            let by_thread = array(all_threads);
            let merged = array(FINALISTS);
            // The two passes are one shader, so each binds the arrays that only the other reads.
            for (page, first_finalist) in self.pages().zip((0..).step_by(threads as usize)) {
                let own = [("earlier", &merged), ("finalists", &by_thread)];
                let pass = search.bind(&[&page.buffers[..], &own].concat());
                let params = NearestParams { count: page.slots, threads, first_finalist, ..params };
                let cost = COST_PER_AGENT * u64::from(page.slots / threads + 1);
                stream.batch.dispatch(&pass, &params, Work::costing(threads, cost));
            }
            let own = [("earlier", &by_thread), ("finalists", &merged)];
            let pass = merge.bind(&[&self.first_page()[..], &own].concat());
            let params = NearestParams { count: all_threads, threads: FINALISTS, ..params };
            stream.batch.dispatch(&pass, &params, Work::costing(FINALISTS, all_threads.into()));
            Ok(merged)
        })?;
        let mut finalists: Vec<Finalist> = stream.read(&merged, 0..FINALISTS as usize).await?;
        finalists.retain(|finalist| finalist.id < Body::DEAD);
        let least = finalists.iter().map(|finalist| finalist.distance).min().unwrap_or(0);
        let limit = least + ABSOLUTE_TOLERANCE + (least >> RELATIVE_TOLERANCE_SHIFT);
        if finalists.iter().any(|finalist| finalist.runner_up <= limit) {
            return Ok(None);
        }
        finalists.retain(|finalist| finalist.distance <= limit);
        let body = |&Finalist { position, coarse, fine, id, .. }: &Finalist| Body { position, coarse, fine, id };
        Ok(Some(finalists.iter().map(body).collect()))
    }
}
