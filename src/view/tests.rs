//! What only a canvas or a stream can show: atomic additions, readbacks, and light before it is rounded to a pixel.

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

#[test]
#[cfg(feature = "colonies")]
fn drawing_into_a_texture_reads_nothing_back() {
    let device = Device::named("gpu").unwrap();
    let texture = device.wgpu().unwrap().0.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 160, height: 90, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for name in ["aquarium", "bridge", "foundry", "hourglass", "mites"] {
        let mut world = World::on(&Scene::built_in(name).unwrap().preroll(0.0), device.clone()).unwrap();
        let mut view = View::new(&mut world, [160, 90], Fit::Contain).unwrap();
        view.look_at(world.size() / 2.0, 8.0).unwrap();
        view.step(&mut world, 2).unwrap();
        let before = world.backend.gpu_stream().readbacks;
        view.draw_into(&mut world, &texture).unwrap();
        assert_eq!(world.backend.gpu_stream().readbacks, before, "{name}");
        view.frame(&mut world).unwrap();
        assert!(world.backend.gpu_stream().readbacks > before, "{name}");
    }
}

#[test]
#[cfg(feature = "colonies")]
fn figures_shaped_on_a_gpu_give_the_light_of_those_shaped_on_the_host() {
    /// Returns the light of a frame that is part of the way through a tick, looking `zoom` times closer at `middle`.
    fn light(world: &mut World, view: &mut View, middle: glam::DVec2, zoom: f64) -> Vec<glam::UVec3> {
        view.look_at(middle, zoom).unwrap();
        view.frame_at(world, world.tick(), 0.37).unwrap();
        let read = async { view.canvases.target(world).read_later(Canvas::Frame(Blend::Add)).await?.await };
        block_on(read).unwrap().iter().map(|pixel| pixel.truncate()).collect()
    }

    let devices = [Device::cpu(), Device::named("gpu").unwrap()];
    for (name, ticks) in [("mites", 1200), ("foundry", 3000)] {
        let scene = Scene::built_in(name).unwrap().preroll(0.0);
        let mut warm = World::on(&scene, Device::cpu()).unwrap();
        warm.step(ticks).unwrap();
        let start = warm.checkpoint().unwrap();
        let [on_host, on_gpu] = devices.clone().map(|device| {
            let mut world = World::on(&scene, device).unwrap();
            world.restore(&start).unwrap();
            let mut view = View::new(&mut world, [320, 180], Fit::Contain).unwrap();
            // A tank patrols here in the one scene, and a forge with snatchers stands here in the other.
            let middle = glam::DVec2::new(640.0, 550.0);
            let zooms = [1.0, 1.7, 2.3, 3.1, 4.9, 7.7];
            zooms.map(|zoom| light(&mut world, &mut view, middle, zoom))
        });
        assert!(on_host == on_gpu, "{name}");
    }
}
