//! What fits on a device, worked out before anything is allocated.

use crate::error::{Diagnostic, Result};
use crate::gpu::Device;
use crate::scene::{Flock, Resolved, Scene};
use crate::systems::flock::{CpuFlock, GpuFlock, Units};

/// The bytes that the scene's state takes on the CPU device, or on a GPU.
pub(super) fn bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    let of = if on_gpu { GpuFlock::bytes } else { CpuFlock::bytes };
    scene.flocks.iter().map(|flock| of(&Units::new(&flock.settings, &scene.world))).sum()
}

/// Why the scene does not fit, if it does not.
fn obstacle(scene: &Resolved, device: &Device, memory: Option<u64>) -> Option<String> {
    let needed = bytes(scene, device.gpu().is_some());
    if let Some(memory) = memory.filter(|&memory| needed > memory) {
        return Some(format!(
            "the scene needs {} MB, and there are {} MB",
            needed.div_ceil(1_000_000),
            memory / 1_000_000
        ));
    }
    let gpu = device.gpu()?;
    let binds = scene.flocks.iter().all(|flock| GpuFlock::can_bind(gpu, &Units::new(&flock.settings, &scene.world)));
    (!binds).then(|| format!("its bindings hold {} MiB at most", gpu.largest_binding() >> 20))
}

/// The largest count up to `most` that `fits`, to two significant digits.
fn largest(most: u32, fits: impl Fn(u32) -> bool) -> u32 {
    let mut count = most;
    while count > 0 && !fits(count) {
        let step = 10u32.pow((count - 1).max(10).ilog10() - 1);
        count = (count - 1) / step * step;
    }
    count
}

/// Refuses a scene that does not fit, with the count of its largest flock that would.
pub(super) fn admit(scene: &Scene, resolved: &Resolved, device: &Device) -> Result<()> {
    let memory = device.memory();
    let (Some(obstacle), Some(flock)) =
        (obstacle(resolved, device, memory), resolved.flocks.iter().max_by_key(|flock| flock.settings.count))
    else {
        return Ok(());
    };
    let (path, count) = (format!("flock.{}.count", flock.name), flock.settings.count);
    // Other defaults follow from the count, unless a file gives it.
    let with_count = |count: u32| {
        let mut smaller = scene.clone();
        let derived =
            flock.placed.is_empty().then(|| smaller.set(&path, count).and_then(|()| smaller.resolve()).ok()).flatten();
        derived.unwrap_or_else(|| resolved.with_count(&flock.name, count))
    };
    let fits = largest(count, |count| self::obstacle(&with_count(count), device, memory).is_none());
    let refusal = Diagnostic::new(format!("`{path}` is {count}, which does not fit on {}: {obstacle}", device.name()));
    Err(scene.place(refusal.with_help(format!("{fits} would fit")).about(path).into()))
}

impl Device {
    /// Refuses a scene that does not fit here, as building it would, with the count that would fit.
    pub fn admit(&self, scene: &Scene) -> Result<()> {
        admit(scene, &scene.resolve()?, self)
    }

    /// About the most agents that one flock with default settings can have here. For a hardware GPU this counts only
    /// its limits, unless [`with_memory`](Self::with_memory) has said how much memory it has.
    pub fn most_agents(&self) -> u32 {
        let memory = self.memory();
        largest(u32::MAX, |count| {
            Scene::default()
                .flock("a", Flock::new(count))
                .resolve()
                .is_ok_and(|scene| obstacle(&scene, self, memory).is_none())
        })
    }
}
