//! Timing by medians, with the jobs taking turns so that a busy moment falls on all of them.

use std::time::Instant;

use throng::{Device, World};

use crate::cli::failure::Outcome;

const SAMPLES: usize = 7;
/// How often a hardware GPU does a job for one sample, so that the wait at the end is a small part of the time.
const HARDWARE_REPEATS: u64 = 5;

/// Work to time. It runs the given number of times, and returns once the device is idle.
pub type Job<'a> = &'a mut dyn FnMut(u64) -> Outcome;

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// Returns the median milliseconds of each job, after one run to warm it up.
pub fn medians<const N: usize>(device: &Device, mut jobs: [Job; N]) -> Outcome<[f64; N]> {
    let repeats = if device.is_hardware() { HARDWARE_REPEATS } else { 1 };
    for job in &mut jobs {
        job(1)?;
    }
    let mut times = [[0.0; SAMPLES]; N];
    for sample in 0..SAMPLES {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job(repeats)?;
            times[sample] = milliseconds_since(start) / repeats as f64;
        }
    }
    Ok(times.map(median))
}

fn median(mut times: [f64; SAMPLES]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[SAMPLES / 2]
}

/// Returns the job of stepping `world`.
pub fn stepping(world: &mut World) -> impl FnMut(u64) -> Outcome {
    |ticks| {
        world.step(ticks)?;
        Ok(world.wait()?)
    }
}
