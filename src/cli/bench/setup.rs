//! What every table of the benchmark works with.

use throng::{Device, Kernels, Scene, World};

use super::report::Report;
use crate::cli::failure::Outcome;

pub struct Setup {
    pub device: Device,
    /// Whether the device is a software adapter, on which the work is scaled down.
    pub is_software: bool,
    /// The sizes of flock to time. There is at least one, and most tables use only the first.
    pub agents: Vec<u32>,
    /// The tick at which a flock counts as formed, and is timed again. At 0 it is timed only once.
    pub formed_tick: u64,
    /// For how many ticks each built-in scene is compared with the CPU.
    pub check_ticks: u64,
    pub report: Report,
}

impl Setup {
    /// Returns `full`, or `reduced` on a software adapter.
    pub fn scaled<T>(&self, full: T, reduced: T) -> T {
        if self.is_software { reduced } else { full }
    }

    /// Returns the variants of the kernels to time, each with the words to add to its row. The CPU has just one.
    pub fn variants(&self, plain: &'static str, alternative: &'static str) -> Vec<(Kernels, &'static str)> {
        match self.device.wgpu() {
            None => vec![(Kernels::Plain, "")],
            Some(_) => vec![(Kernels::Plain, plain), (Kernels::Alternative, alternative)],
        }
    }

    /// Returns the scene, without its preroll on a software adapter.
    pub fn shortened(&self, scene: Scene) -> Scene {
        if self.is_software { scene.preroll(0.0) } else { scene }
    }
}

/// Returns the scene with at most `max_count` agents in any flock or colony.
pub fn thinned(mut scene: Scene, max_count: f64) -> Outcome<Scene> {
    let world = World::on(&scene, Device::cpu())?;
    for (path, _) in world.paths() {
        if path.ends_with(".count") && world.get(&path)?.as_f64().is_some_and(|count| count > max_count) {
            scene.set(&path, max_count)?;
        }
    }
    Ok(scene)
}
