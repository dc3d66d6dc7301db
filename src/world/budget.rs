//! What fits on a device, worked out before anything is allocated.

use super::prepared::Prepared;
use super::systems::Systems;
use crate::error::{Diagnostic, ErrorKind, Result};
use crate::gpu::Device;
use crate::routing::field_bytes;
use crate::scene::{Flock, Resolved, ResolvedFlock, Scene};
use crate::system::{Footprint, System};
use crate::systems::flock::Flocks;
use crate::systems::flock3d::Flocks3d;
use crate::systems::routes::{Routes, RoutesState};
use crate::systems::terrain::TerrainSystem;

/// Bytes in a megabyte, the unit in which messages give memory.
const MB: u64 = 1_000_000;
/// Bytes in a mebibyte, the unit in which messages give the size of a binding.
const MIB: u64 = 1 << 20;
/// The bytes of one cell of the terrain, or of a route's field.
const CELL_BYTES: u64 = 4;
/// The bytes that a route's field takes besides its cells.
const FIELD_HEADER_BYTES: u64 = size_of::<[u32; crate::routing::HEADER_WORDS]>() as u64;

/// Returns the bytes that the scene's state takes on a GPU, or on the CPU device.
pub(super) fn bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    flock_bytes(scene, on_gpu) + land_bytes(scene, on_gpu) + Footprint::total(&Systems::other_footprints(scene, on_gpu))
}

fn flock_bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    Footprint::total(&Flocks::footprints(scene, on_gpu)) + Footprint::total(&Flocks3d::footprints(scene, on_gpu))
}

/// Returns the bytes that the terrain and routes take.
fn land_bytes(scene: &Resolved, on_gpu: bool) -> u64 {
    Footprint::total(&TerrainSystem::footprints(scene, on_gpu)) + Footprint::total(&Routes::footprints(scene, on_gpu))
}

fn too_large(message: String) -> Diagnostic {
    Diagnostic::new(message).of_kind(ErrorKind::TooLarge)
}

/// Refuses terrain and routes that do not fit. Returns the bytes that they leave free, if the device's memory is known.
fn check_land(scene: &Resolved, device: &Device) -> Result<Option<u64>, Diagnostic> {
    let memory = device.memory();
    let Some(terrain) = &scene.terrain else { return Ok(memory) };
    let cells = terrain.settings.cells;
    let layout = RoutesState::layout(scene);
    let needed = land_bytes(scene, device.gpu().is_some());
    let refuse = |why: String| {
        let what = format!("terrain of {cells} cells with {} routes does not fit on {}", layout.slots, device.name());
        Err(too_large(what).with_help(why))
    };
    let max_array_bytes = max_binding_bytes(device).min(memory.unwrap_or(u64::MAX));
    let max_side = device.gpu().map_or(u32::MAX, |gpu| gpu.limits.max_texture_dimension_2d);
    if cells.max_element() > max_side || CELL_BYTES * u64::from(cells.element_product()) > max_array_bytes {
        refuse(format!("it takes {} cells at most, and {max_side} on a side", max_array_bytes / CELL_BYTES))
    } else if field_bytes(&layout) > max_array_bytes {
        let route_bytes = CELL_BYTES * layout.area() as u64 + FIELD_HEADER_BYTES;
        refuse(format!("{} routes would fit, or more with a `horizon`", max_array_bytes / route_bytes))
    } else if memory.is_some_and(|memory| needed > memory) {
        refuse(format!("they need {} MB", needed.div_ceil(MB)))
    } else {
        Ok(memory.map(|memory| memory - needed))
    }
}

/// Returns the most bytes that one array can have for a shader to bind it. The CPU device has no such limit.
fn max_binding_bytes(device: &Device) -> u64 {
    device.gpu().map_or(u64::MAX, |gpu| gpu.largest_binding())
}

/// Refuses scent and colonies that do not fit in the `free` bytes, if those are known. Returns the bytes still free.
fn check_other_systems(scene: &Resolved, device: &Device, mut free: Option<u64>) -> Result<Option<u64>, Diagnostic> {
    let max_binding = max_binding_bytes(device);
    for Footprint { path, arrays } in Systems::other_footprints(scene, device.gpu().is_some()) {
        let refuse = |why: String| {
            too_large(format!("`{path}` does not fit on {}: {why}", device.name()))
                .with_help("lower the number of cells, or its count or `horizon` if it has them")
                .about(&path)
        };
        let needed: u64 = arrays.iter().sum();
        let largest = arrays.into_iter().max().unwrap_or(0);
        if largest > max_binding {
            return Err(refuse(format!(
                "one of its arrays takes {} MiB, and a binding holds {}",
                largest.div_ceil(MIB),
                max_binding / MIB
            )));
        }
        if let Some(free) = &mut free {
            if needed > *free {
                return Err(refuse(format!("it needs {} MB, and there are {} MB", needed.div_ceil(MB), *free / MB)));
            }
            *free -= needed;
        }
    }
    Ok(free)
}

/// Returns why the flocks do not fit in the `free` bytes or in the device's bindings, or `None` if they do fit.
fn flock_shortfall(scene: &Resolved, device: &Device, free: Option<u64>) -> Option<String> {
    let needed = flock_bytes(scene, device.gpu().is_some());
    if let Some(free) = free
        && needed > free
    {
        return Some(format!("the flocks need {} MB, and there are {} MB", needed.div_ceil(MB), free / MB));
    }
    let gpu = device.gpu()?;
    if Flocks::can_bind(scene, gpu) && Flocks3d::can_bind(scene, gpu) {
        return None;
    }
    Some(format!("its bindings hold {} MiB at most", gpu.largest_binding() / MIB))
}

/// Returns `max_count` if it `fits`, and else the largest lower count with two significant digits that does.
fn largest_count(max_count: u32, fits: impl Fn(u32) -> bool) -> u32 {
    let mut count = max_count;
    while count > 0 && !fits(count) {
        let below = count - 1;
        let second_digit = 10u32.pow(below.max(10).ilog10() - 1);
        count = below / second_digit * second_digit;
    }
    count
}

/// Refuses a scene that has a flock with a WGSL rule, unless `device` is a GPU adapter.
fn check_rules_can_run(scene: &Resolved, device: &Device) -> Result<(), Diagnostic> {
    if device.gpu().is_some() {
        return Ok(());
    }
    let Some(flock) = scene.flocks.iter().find(|flock| flock.rule.is_some()) else { return Ok(()) };
    let path = format!("flock.{}.rule", flock.name);
    let help = if cfg!(target_family = "wasm") {
        "use the device `gpu`, in a browser with WebGPU, over HTTPS or on localhost"
    } else if Device::adapters().is_empty() {
        "there is none here; install a GPU driver, or a software one such as Mesa's lavapipe"
    } else {
        "use the device `gpu`; a software adapter will do"
    };
    Err(Diagnostic::new(format!("`{path}` is WGSL, which needs a GPU adapter")).with_help(help).about(path))
}

/// Returns the scene as it would be if `path`, which is the count or the capacity of `flock`, were `count`.
fn with_flock_size(scene: &Scene, resolved: &Resolved, flock: &ResolvedFlock, path: &str, count: u32) -> Resolved {
    // Other defaults follow from the count, so the scene is resolved again, unless that would mean reading files.
    if flock.placed.is_empty() && resolved.digests.is_empty() && resolved.masks.is_empty() {
        let mut smaller = scene.clone();
        if smaller.set(path, count).is_ok()
            && let Ok(resized) = smaller.resolve()
        {
            return resized;
        }
    }
    let mut resized = resolved.clone();
    for other in resized.flocks.iter_mut().filter(|other| other.name == flock.name) {
        other.settings.count = count;
        other.settings.capacity = 0;
    }
    resized
}

/// Refuses flocks that do not fit in the `free` bytes, and says what size of the largest flock would fit.
fn check_flocks(scene: &Scene, resolved: &Resolved, device: &Device, free: Option<u64>) -> Result<(), Diagnostic> {
    let Some(why) = flock_shortfall(resolved, device, free) else { return Ok(()) };
    let Some(flock) = resolved.flocks.iter().max_by_key(|flock| flock.settings.pool_size()) else { return Ok(()) };
    let key = if flock.settings.capacity == 0 { "count" } else { "capacity" };
    let path = format!("flock.{}.{key}", flock.name);
    let count = flock.settings.pool_size();
    let fitting_count = largest_count(count, |count| {
        let resized = with_flock_size(scene, resolved, flock, &path, count);
        flock_shortfall(&resized, device, free).is_none()
    });
    let refusal = too_large(format!("`{path}` is {count}, which does not fit on {}: {why}", device.name()));
    Err(refusal.with_help(format!("{fitting_count} would fit")).about(path))
}

/// Refuses a scene that cannot run on `device`. The flocks get the memory that all other systems leave.
fn check_scene(scene: &Scene, resolved: &Resolved, device: &Device) -> Result<(), Diagnostic> {
    check_rules_can_run(resolved, device)?;
    let free = check_land(resolved, device)?;
    let free = check_other_systems(resolved, device, free)?;
    check_flocks(scene, resolved, device, free)
}

impl Prepared {
    /// Refuses a scene that does not fit on `device`, as building it would, with the count that would fit.
    pub fn check_fit(&self, device: &Device) -> Result<()> {
        check_scene(&self.scene, &self.resolved, device).map_err(|refusal| self.scene.place(refusal.into()))
    }
}

impl Device {
    /// Picks a device as [`auto`](Self::auto) does, but a scene that needs an adapter gets a software one if there is
    /// no other.
    pub(super) fn auto_for(scene: &Scene) -> Self {
        if scene.needs_adapter()
            && let Ok(device) = Self::named("gpu")
        {
            return device;
        }
        Self::auto()
    }

    /// Opens a device as [`named`](Self::named) does. If the scene needs an adapter, `auto` takes a software one when
    /// there is no other.
    pub fn named_for(name: &str, scene: &Scene) -> Result<Self> {
        if name.eq_ignore_ascii_case("auto") { Ok(Self::auto_for(scene)) } else { Self::named(name) }
    }

    /// Refuses a scene that does not fit here, as building it would, with the count that would fit.
    #[doc(alias = "fits", alias = "check_fit")]
    pub fn admit(&self, scene: &Scene) -> Result<()> {
        scene.prepare()?.check_fit(self)
    }

    /// Returns about the most agents that one flock with default settings can have here. For a discrete GPU this counts
    /// only its limits, unless [`with_memory`](Self::with_memory) has said how much memory it has.
    #[doc(alias = "max_agents")]
    pub fn most_agents(&self) -> u32 {
        let memory = self.memory();
        largest_count(u32::MAX, |count| {
            let scene = Scene::default().flock("a", Flock::new(count));
            scene.resolve().is_ok_and(|scene| flock_shortfall(&scene, self, memory).is_none())
        })
    }
}
