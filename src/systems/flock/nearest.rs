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

/// The most threads for each page of agents, and threads that merge their finalists.
const THREADS: u32 = 16_384;
const FINALISTS: u32 = 256;
/// Beyond so many laps of a torus, an `f64` no longer places a point to within a unit.
const MAX_LAPS: f64 = 65_536.0;

flags! {
    /// The second pass, which reads finalists and not agents.
    MERGES,
}

pub(super) const NEAREST: Shader =
    shader!("nearest", NearestParams, ["flock/nearest"], flags: [MERGES], uses: [SHARED], structs: [Finalist]);

uniform! {
    struct NearestParams {
        space: Space,
        /// In units of position, shifted down by `shift` so that every offset to it fits.
        point: IVec2,
        shift: u32,
        /// How many agents or finalists are read, and by how many threads.
        count: u32,
        threads: u32,
        /// Where the first thread writes.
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
        distance: u32,
        /// The least distance of those on any other spot.
        runner_up: u32,
        ..pad 1
    }
}

/// The point and the shift for [`NearestParams`]; `None` if it is too far off for integers.
fn integer_point(units: &Units, point: DVec2) -> Option<(IVec2, u32)> {
    if units.wraps() {
        return ((point / units.extent()).abs().max_element() < MAX_LAPS).then(|| (units.position(point), 0));
    }
    let point = point * units.per_point - units.origin.as_dvec2();
    let shift = (1..30).find(|&shift| point.abs().max_element() <= libm::ldexp(1.0, 28 + shift))?;
    Some(((point / f64::from(1 << shift)).round().as_ivec2(), shift as u32))
}

impl GpuFlock {
    /// Some agents, among which is the nearest to `point`; `None` if they cannot be narrowed down.
    pub(crate) async fn nearest_few(
        &self,
        stream: &mut Stream,
        units: &Units,
        point: DVec2,
    ) -> Result<Option<Vec<Body>>> {
        let Some((point, shift)) = integer_point(units, point) else { return Ok(None) };
        let params = NearestParams { space: units.space(), point, shift, ..NearestParams::default() };
        let gpu = stream.gpu.clone();
        let (first_round, merge) = (gpu.kernel(&NEAREST, &[])?, gpu.kernel(&NEAREST, &[MERGES])?);
        let merged = gpu.guard(|| {
            let array = |length: u32| gpu.storage("finalists", u64::from(length) * size_of::<Finalist>() as u64);
            let pages = self.pages().count() as u32;
            let threads = THREADS.min((gpu.largest_binding() / size_of::<Finalist>() as u64) as u32 / pages);
            let entrants = threads * pages;
            let (earlier, merged) = (array(entrants), array(FINALISTS));
            // Each pass names the arrays of both, so those that it does not read are bound too.
            for ((page, count), first_finalist) in self.pages().zip((0..).step_by(threads as usize)) {
                let pass = first_round.bind(&[&page[..], &[("earlier", &merged), ("finalists", &earlier)]].concat());
                let params = NearestParams { count, threads, first_finalist, ..params };
                stream.batch.dispatch(&pass, &params, Work::costing(threads, 200 * u64::from(count / threads + 1)));
            }
            let pass = merge.bind(&[&self.whole()[..], &[("earlier", &earlier), ("finalists", &merged)]].concat());
            let params = NearestParams { count: entrants, threads: FINALISTS, ..params };
            stream.batch.dispatch(&pass, &params, Work::costing(FINALISTS, entrants.into()));
            Ok(merged)
        })?;
        let mut finalists: Vec<Finalist> = stream.read(&merged, 0..FINALISTS as usize).await?;
        finalists.retain(|finalist| finalist.id < Body::DEAD);
        let least = finalists.iter().map(|finalist| finalist.distance).min().unwrap_or(0);
        // Twice the error of a distance, which is under 5 units and 1.2 parts in ten million.
        let limit = least + 12 + (least >> 21);
        if finalists.iter().any(|finalist| finalist.runner_up <= limit) {
            return Ok(None);
        }
        finalists.retain(|finalist| finalist.distance <= limit);
        let body = |&Finalist { position, coarse, fine, id, .. }: &Finalist| Body { position, coarse, fine, id };
        Ok(Some(finalists.iter().map(body).collect()))
    }
}
