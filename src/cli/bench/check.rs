//! The built-in scenes on a GPU against the CPU, with each variant of the kernels.

use throng::{Device, Fit, Frame, Kernels, Scene, View, World};

use super::report::Row;
use super::setup::{Setup, thinned};
use crate::cli::failure::Outcome;

/// The most agents in any flock or colony on a software adapter.
const SOFTWARE_COUNT: f64 = 10_000.0;

/// Runs the scene, and returns the world and its last frame. Trails carry a difference on any tick into that frame.
fn run(setup: &Setup, scene: &Scene, device: Device) -> Outcome<(World, Frame)> {
    let mut world = World::on(scene, device)?;
    let mut view = View::new(&mut world, setup.scaled([1280, 720], [320, 180]), Fit::Contain)?;
    view.step(&mut world, setup.check_ticks)?;
    let frame = view.frame(&mut world)?;
    Ok((world, frame))
}

/// Describes the first difference from the CPU, if there is one.
fn difference(setup: &Setup, scene: &Scene) -> Outcome<Option<String>> {
    let (mut reference, expected) = run(setup, scene, Device::cpu())?;
    for kernels in [Kernels::Plain, Kernels::Alternative] {
        let (mut world, frame) = run(setup, scene, setup.device.clone().with_kernels(kernels))?;
        let in_state = world.difference(&mut reference)?;
        let in_pixels = (frame != expected).then(|| "the pixels".into());
        if let Some(found) = in_state.or(in_pixels) {
            return Ok(Some(format!("with {kernels:?} kernels, it differs from the CPU in {found}")));
        }
    }
    Ok(None)
}

pub fn built_in_scenes(setup: &mut Setup) -> Outcome {
    for name in Scene::built_in_names() {
        let scene = Scene::built_in(name)?.preroll(0.0);
        // A rule in WGSL has nothing to be compared with, and nor has the CPU.
        if scene.needs_adapter() || setup.device.wgpu().is_none() {
            continue;
        }
        let scene = if setup.is_software { thinned(scene, SOFTWARE_COUNT)? } else { scene };
        let work = format!("`{name}`, {} ticks", setup.check_ticks);
        let row = match difference(setup, &scene) {
            Ok(None) => Row::passed(work, "same state and pixels"),
            Ok(Some(difference)) => Row::failed(work, difference),
            Err(failure) => Row::failed(work, failure),
        };
        setup.report.add(row)?;
    }
    Ok(())
}
