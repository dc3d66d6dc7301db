//! Particle caches: each frame's agents, for another program to light and render.

mod table;
mod usd;

use std::io::{self, Write};

use rayon::prelude::*;

use super::plan::Plan;
use crate::appearance::particle::{Cloud, Particle};
use crate::error::Result;
use crate::gpu::block_on;
use crate::raster::Eye;
use crate::view::View;
use crate::world::World;
pub(super) use table::{write_csv, write_ply};
pub(super) use usd::Usd;

/// How many particles one thread turns into bytes at a time.
const PARTICLES_A_TASK: usize = 4096;
/// How many particles are turned into bytes before any are written.
const PARTICLES_A_BATCH: usize = 64 * PARTICLES_A_TASK;

/// One frame of a cache.
pub(super) struct CacheFrame {
    /// Every flock, and then every colony.
    clouds: Vec<Cloud>,
    /// The camera of a 3D world.
    camera: Option<CameraSample>,
    /// The time since time 0.
    seconds: f64,
}

/// A 3D camera at one frame.
struct CameraSample {
    eye: Eye,
    /// The distance that is sharp, in points.
    focus: f64,
    /// The width of the lens, in points.
    aperture: f64,
}

impl CacheFrame {
    /// Reads the output's `frame` from a world that stands at it.
    pub(super) fn read(plan: &Plan, world: &mut World, view: &mut View, frame: u64) -> Result<Self> {
        let until = plan.until(frame);
        let clouds = block_on(view.clouds(world, until))?;
        let eye = block_on(view.eye(world, until))?;
        let settings = &world.scene.camera;
        let camera = eye.map(|eye| {
            let focus = if settings.focus > 0.0 { settings.focus } else { eye.distance() };
            CameraSample { eye, focus, aperture: settings.aperture }
        });
        let (tick, fraction) = plan.sample_time(frame, 0);
        Ok(Self { clouds, camera, seconds: (tick as f64 + fraction) / f64::from(plan.tick_rate) })
    }
}

/// Writes the bytes that `encode` gives for each of `particles`, in order. Every thread helps to make them.
fn write_each(
    file: &mut dyn Write,
    particles: &[Particle],
    encode: impl Fn(&mut Vec<u8>, &Particle) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let encode_all = |particles: &[Particle]| {
        let mut bytes = Vec::new();
        particles.iter().try_for_each(|particle| encode(&mut bytes, particle)).map(|()| bytes)
    };
    for batch in particles.chunks(PARTICLES_A_BATCH) {
        let pieces: Vec<Vec<u8>> = batch.par_chunks(PARTICLES_A_TASK).map(encode_all).collect::<io::Result<_>>()?;
        pieces.iter().try_for_each(|piece| file.write_all(piece))?;
    }
    Ok(())
}
