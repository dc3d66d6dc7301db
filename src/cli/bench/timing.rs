//! Timing by medians, with rivals taking turns so that a busy moment falls on both.

use std::time::Instant;

use throng::{Device, World};

use crate::cli::failure::Outcome;

const SAMPLES: usize = 7;

/// Does its work so many times, and returns once the device is idle.
pub type Job<'a> = &'a mut dyn FnMut(u64) -> Outcome;

/// The median milliseconds of each job, after a turn to warm up. A hardware GPU does five at a time, as it would in
/// use, so that the wait is not what is timed.
pub fn medians<const N: usize>(device: &Device, mut jobs: [Job; N]) -> Outcome<[f64; N]> {
    let (repeats, mut times) = (if device.is_hardware() { 5 } else { 1 }, [[0.0; SAMPLES]; N]);
    jobs.iter_mut().try_for_each(|job| job(1))?;
    for sample in 0..SAMPLES {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job(repeats)?;
            times[sample] = start.elapsed().as_secs_f64() * 1e3 / repeats as f64;
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1))
}

pub fn stepping(world: &mut World) -> impl FnMut(u64) -> Outcome {
    |ticks| Ok(world.step(ticks).and_then(|()| world.wait())?)
}
