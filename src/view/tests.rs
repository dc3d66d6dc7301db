//! Counting the atomic additions that a frame makes on the canvas.

use super::View;
use super::ops::Canvas;
use crate::gpu::block_on;
use crate::scene::Blend;
use crate::{Checkpoint, Device, Fit, Kernels, Scene, World};

/// A line of the shader that draws marks, and a replacement that also counts its atomic additions. It counts in a
/// pixel's fourth word, which light leaves alone.
const COUNTING: (&str, &str) = (
    "var before = vec4u(0u);",
    "var before = vec4u(0u); atomicAdd(&canvas[word + 3u], 2u * dot(vec3u(even.xyz != vec3u(0u)), vec3u(1u)));",
);

/// Counts the atomic additions for the ribbons and heads of the tick after `start`, at 1080p.
fn count_atomics(scene: &Scene, start: &Checkpoint, kernels: Kernels) -> u64 {
    let device = Device::named("gpu").unwrap().with_kernels(kernels);
    device.gpu().unwrap().fault.set(COUNTING).unwrap();
    let mut world = World::on(scene, device).unwrap();
    world.restore(start).unwrap();
    let mut view = View::new(&mut world, [1920, 1080], Fit::Contain).unwrap();
    view.step(&mut world, 1).unwrap();
    view.frame(&mut world).unwrap();
    let frame = block_on(async { view.canvases.target(&mut world).read_later(Canvas::Frame(Blend::Add)).await?.await })
        .unwrap();
    frame.iter().map(|pixel| u64::from(pixel.w / 2)).sum()
}

#[test]
#[ignore = "full tier"]
fn slow_merging_cuts_the_atomics_of_a_murmuration_frame_to_a_third() {
    let scene = Scene::built_in("murmuration").unwrap();
    let mut world = World::on(&scene, Device::cpu()).unwrap();
    world.step(30).unwrap();
    let start = world.checkpoint().unwrap();
    let [unmerged, merged] =
        [Kernels::Plain, Kernels::Alternative].map(|kernels| count_atomics(&scene, &start, kernels));
    println!("{unmerged} atomics unmerged, and {merged} merged");
    assert!(merged > 0 && 3 * merged <= unmerged);
}
