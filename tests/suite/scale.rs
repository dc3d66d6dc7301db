//! Large flocks, by way of small limits, and what happens when they do not fit.

use throng::{Device, Fit, Look, Scene, Spawn, View, World, wgpu};

use crate::support::*;

fn opened_with(limits: &wgpu::Limits) -> Vec<Device> {
    let open = |adapter: &wgpu::Adapter| {
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits.clone(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Device::from_wgpu(&device, &queue)
    };
    Device::adapters().iter().map(open).collect()
}

/// A binding holds 65,536 agents and a row of workgroups 6,144, as 8 and 16 million do by default.
fn small_limits() -> wgpu::Limits {
    wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 20,
        max_compute_workgroups_per_dimension: 24,
        max_storage_buffers_per_shader_stage: 8,
        ..wgpu::Limits::downlevel_defaults()
    }
}

#[test]
fn flocks_cut_into_pages_and_folded_dispatches_equal_the_cpu() {
    let _turn = gpus();
    let devices = opened_with(&small_limits());
    let cases = [
        ("four pages", three_rules(200_000)),
        ("wide records", three_rules(70_000).perception_radius(0.3).spawn(Spawn::Disc([0.0, 0.0, 40.0]))),
        ("crowded", three_rules(140_000).spawn(Spawn::Disc([0.0, 0.0, 1.0]))),
    ];
    for (label, flock) in cases {
        let scene = Scene::new([1920, 1080]).flock("a", flock).look(Look::new().trail(0.1));
        assert_same(&with_each_variant(&devices), label, &scene, |world| {
            let frame = frame_after(world, [160, 90], 2);
            world.edit_flock("a", |flock| flock.separation(0.0).alignment(0.0).cohesion(0.0)).unwrap();
            world.step(1).unwrap();
            world.edit_flock("a", |flock| flock.cohesion(1.0)).unwrap();
            world.step(1).unwrap();
            frame
        });
    }
}

#[test]
fn edits_of_a_flock_in_pages_equal_the_cpu() {
    let _turn = gpus();
    let scene = Scene::new([1920, 1080]).flock("a", three_rules(140_000).capacity(170_000));
    assert_same(&opened_with(&small_limits()), "pages", &scene, |world| {
        crate::edits::edit_and_check(world, true);
        frame_after(world, [160, 90], 1)
    });
}

#[test]
fn what_cannot_fit_is_refused_with_a_count_that_does() {
    let _turn = gpus();
    let small = opened_with(&small_limits()).remove(0);
    let flock = |count: u32| Scene::new([1920, 1080]).flock("a", three_rules(count));
    for (device, cause) in [
        (small.clone(), "bindings"),
        (Device::cpu().with_memory(5_000_000), "MB"),
        (small.clone().with_memory(3_000_000), "MB"),
    ] {
        let message = refusal(World::on(&flock(400_000_000), device.clone()));
        assert_says(&message, &["flock.a.count", "400000000", "would fit"]);
        let fits: u32 = message.rsplit(' ').nth(2).unwrap().parse().unwrap();
        World::on(&flock(fits), device.clone()).unwrap().step(1).unwrap();
        assert_says(&refusal(World::on(&flock(fits + fits / 9), device)), &[cause]);
    }
    let mut world = World::on(&flock(10), small).unwrap();
    assert_says(&refusal(View::new(&mut world, [1920, 1080], Fit::Contain)), &["1920x1080", "341x192 would"]);
}

#[test]
fn a_flock_takes_at_most_64_bytes_an_agent_however_sparse() {
    for count in [1_000_000, 10_000_000, 100_000_000] {
        let spacing = (1920.0 * 1080.0 / f64::from(count)).sqrt();
        for step in 0..60 {
            let flock = three_rules(count).perception_radius(spacing * 20.0 * 0.87f64.powi(step));
            let bytes = Scene::new([1920, 1080]).flock("a", flock).check().unwrap().gpu_memory;
            assert!(bytes <= 64 * u64::from(count), "{count} agents, step {step}: {bytes}");
        }
    }
    let huge = Scene::new([1e9, 1e9]).flock("a", three_rules(1000).perception_radius(10.0)).check().unwrap();
    assert!(huge.gpu_memory.max(huge.cpu_memory) < 200_000);
}

#[test]
fn the_memory_that_stats_report_is_what_the_device_allocated() {
    let gpus = gpus();
    let mut measured = 0;
    // Only Vulkan and DirectX keep such a report.
    for device in gpus.iter().filter(|device| device.wgpu().unwrap().0.generate_allocator_report().is_some()) {
        let allocated = || {
            device.wgpu().unwrap().0.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            device.wgpu().unwrap().0.generate_allocator_report().unwrap().total_allocated_bytes as f64
        };
        let before = allocated();
        let mut world = World::on(&Scene::new([1920, 1080]).flock("a", three_rules(400_000)), device.clone()).unwrap();
        world.wait().unwrap();
        let ratio = (allocated() - before) / world.stats().unwrap().memory as f64;
        assert!((0.98..1.05).contains(&ratio), "{device:?}: {ratio}");
        measured += 1;
    }
    assert!(measured > 0 || cfg!(target_vendor = "apple"));
}
