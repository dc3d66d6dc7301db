//! What fits on a device, worked out before anything is allocated.

use super::prepared::Prepared;
use super::systems::Systems;
use crate::error::{Diagnostic, ErrorKind, Result};
use crate::gpu::Device;
use crate::routing::field_bytes;
use crate::scene::{Flock, Resolved, Scene};
use crate::system::{Footprint, System};
use crate::systems::flock::Flocks;
use crate::systems::routes::{Routes, RoutesState};
use crate::systems::terrain::TerrainSystem;

/// Returns the bytes that the scene's state takes on a GPU, or on the CPU device.
pub(super) fn bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    flock_bytes(scene, on_gpu) + land_bytes(scene, on_gpu) + Footprint::total(&Systems::other_footprints(scene, on_gpu))
}

fn flock_bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    Footprint::total(&Flocks::footprints(scene, on_gpu))
}

fn land_bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    Footprint::total(&TerrainSystem::footprints(scene, on_gpu)) + Footprint::total(&Routes::footprints(scene, on_gpu))
}

fn too_large(message: String) -> Diagnostic {
    Diagnostic::new(message).of_kind(ErrorKind::TooLarge)
}

/// Refuses terrain and routes that do not fit, and else gives the memory that they leave.
fn admit_land(scene: &Resolved, device: &Device) -> Result<Option<u64>, Diagnostic> {
    let memory = device.memory();
    let Some(terrain) = &scene.terrain else { return Ok(memory) };
    let cells = terrain.settings.cells;
    let layout = RoutesState::layout(scene);
    let needed = land_bytes(scene, device.gpu().is_some());
    let refuse = |why: String| {
        let what = format!("terrain of {cells} cells with {} routes does not fit on {}", layout.slots, device.name());
        Err(too_large(what).with_help(why))
    };
    let room = device.gpu().map(|gpu| gpu.largest_binding()).into_iter().chain(memory).min().unwrap_or(u64::MAX);
    let longest = device.gpu().map_or(u32::MAX, |gpu| gpu.limits.max_texture_dimension_2d);
    if cells.max_element() > longest || 4 * u64::from(cells.element_product()) > room {
        refuse(format!("it takes {} cells at most, and {longest} on a side", room / 4))
    } else if field_bytes(&layout) > room {
        refuse(format!("{} routes would fit, or more with a `horizon`", room / (4 * layout.area() as u64 + 16)))
    } else if memory.is_some_and(|memory| needed > memory) {
        refuse(format!("they need {} MB", needed.div_ceil(1_000_000)))
    } else {
        Ok(memory.map(|memory| memory - needed))
    }
}

/// Refuses other systems that do not fit in the `memory` that the land leaves, and else gives what they leave.
fn admit_arrays(scene: &Resolved, device: &Device, mut memory: Option<u64>) -> Result<Option<u64>, Diagnostic> {
    let binding = device.gpu().map_or(u64::MAX, |gpu| gpu.largest_binding());
    for Footprint { path, arrays } in Systems::other_footprints(scene, device.gpu().is_some()) {
        let needed: u64 = arrays.iter().sum();
        let largest = arrays.into_iter().max().unwrap_or(0);
        let why = match memory {
            _ if largest > binding => format!(
                "one of its arrays takes {} MiB, and a binding holds {}",
                largest.div_ceil(1 << 20),
                binding >> 20
            ),
            Some(left) if needed > left => {
                format!("it needs {} MB, and there are {} MB", needed.div_ceil(1_000_000), left / 1_000_000)
            }
            _ => {
                memory = memory.map(|left| left - needed);
                continue;
            }
        };
        let refusal = too_large(format!("`{path}` does not fit on {}: {why}", device.name()));
        return Err(refusal
            .with_help("lower the number of cells, or its count or `horizon` if it has them")
            .about(path));
    }
    Ok(memory)
}

/// Returns why the flocks do not fit, if they do not.
fn why_not(scene: &Resolved, device: &Device, memory: Option<u64>) -> Option<String> {
    let needed = flock_bytes(scene, device.gpu().is_some());
    if let Some(memory) = memory.filter(|&memory| needed > memory) {
        return Some(format!(
            "the flocks need {} MB, and there are {} MB",
            needed.div_ceil(1_000_000),
            memory / 1_000_000
        ));
    }
    let gpu = device.gpu()?;
    (!Flocks::can_bind(scene, gpu)).then(|| format!("its bindings hold {} MiB at most", gpu.largest_binding() >> 20))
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
fn admit(scene: &Scene, resolved: &Resolved, device: &Device) -> Result<()> {
    if let Some(flock) = resolved.flocks.iter().find(|flock| flock.rule.is_some() && device.gpu().is_none()) {
        let path = format!("flock.{}.rule", flock.name);
        let help = match Device::adapters().is_empty() {
            true => "there is none here; install a GPU driver, or a software one such as Mesa's lavapipe",
            false => "use the device `gpu`; a software adapter will do",
        };
        return Err(scene.place(
            Diagnostic::new(format!("`{path}` is WGSL, which needs a GPU adapter")).with_help(help).about(path).into(),
        ));
    }
    let memory =
        admit_arrays(resolved, device, admit_land(resolved, device)?).map_err(|error| scene.place(error.into()))?;
    let (Some(why_not), Some(flock)) =
        (why_not(resolved, device, memory), resolved.flocks.iter().max_by_key(|flock| flock.settings.room()))
    else {
        return Ok(());
    };
    let key = if flock.settings.capacity == 0 { "count" } else { "capacity" };
    let path = format!("flock.{}.{key}", flock.name);
    let count = flock.settings.room();
    // Other defaults follow from the count, and are found again unless that would mean reading files.
    let with_count = |count: u32| {
        let mut smaller = scene.clone();
        let derived = (flock.placed.is_empty() && resolved.digests.is_empty() && resolved.masks.is_empty())
            .then(|| smaller.set(&path, count).and_then(|()| smaller.resolve()).ok())
            .flatten();
        derived.unwrap_or_else(|| {
            let mut resized = resolved.clone();
            for other in resized.flocks.iter_mut().filter(|other| other.name == flock.name) {
                other.settings.count = count;
                other.settings.capacity = 0;
            }
            resized
        })
    };
    let fits = largest(count, |count| self::why_not(&with_count(count), device, memory).is_none());
    let refusal = too_large(format!("`{path}` is {count}, which does not fit on {}: {why_not}", device.name()));
    Err(scene.place(refusal.with_help(format!("{fits} would fit")).about(path).into()))
}

impl Prepared {
    /// Refuses a scene that does not fit on `device`, as building it would, with the count that would fit.
    pub fn check_fit(&self, device: &Device) -> Result<()> {
        admit(&self.scene, &self.resolved, device)
    }
}

impl Device {
    /// As [`auto`](Self::auto), but a scene that needs an adapter gets a software one if there is no other.
    pub(super) fn auto_for(scene: &Scene) -> Self {
        scene.needs_adapter().then(|| Self::named("gpu").ok()).flatten().unwrap_or_else(Self::auto)
    }

    /// As [`named`](Self::named), but if the scene needs an adapter, `auto` takes a software one where it must.
    pub fn named_for(name: &str, scene: &Scene) -> Result<Self> {
        if name.eq_ignore_ascii_case("auto") { Ok(Self::auto_for(scene)) } else { Self::named(name) }
    }

    /// Refuses a scene that does not fit here, as building it would, with the count that would fit.
    #[doc(alias = "fits", alias = "check_fit")]
    pub fn admit(&self, scene: &Scene) -> Result<()> {
        scene.prepare()?.check_fit(self)
    }

    /// About the most agents that one flock with default settings can have here. For a discrete GPU this counts only
    /// its limits, unless [`with_memory`](Self::with_memory) has said how much memory it has.
    #[doc(alias = "max_agents")]
    pub fn most_agents(&self) -> u32 {
        let memory = self.memory();
        largest(u32::MAX, |count| {
            Scene::default()
                .flock("a", Flock::new(count))
                .resolve()
                .is_ok_and(|scene| why_not(&scene, self, memory).is_none())
        })
    }
}
