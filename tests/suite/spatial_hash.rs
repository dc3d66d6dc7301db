//! The public hash, used as a caller would, against brute force.

use throng::glam::{DVec2, DVec3, Vec2};
use throng::{Device, HashConfig, SpatialHash, wgpu};

use crate::support::*;

/// For each particle: how many it found, and the sum of their indices squared.
const SEARCH: &str = "
@group(0) @binding(0) var<storage, read_write> found: array<vec2u>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&found) { return; }
    let position = hash_positions[id.x];
    var sums = vec2u(0u);
    for (var strip = 0u; strip < HASH_STRIPS; strip++) {
        let slots = hash_strip(position, strip);
        for (var slot = slots.x; slot < slots.y; slot++) {
            let offset = hash_offset(position, hash_positions[slot]);
            if dot(offset, offset) < HASH_RADIUS * HASH_RADIUS { sums += vec2u(1u, hash_indices[slot] * hash_indices[slot]); }
        }
    }
    found[hash_indices[id.x]] = sums;
}";

fn words(device: &Device, buffer: &wgpu::Buffer) -> Vec<u32> {
    let ((device, queue), (sender, receiver)) = (device.wgpu().unwrap(), std::sync::mpsc::channel());
    wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
        sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap()
    });
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

/// Sorts twice, to show that nothing is left over, with positions in the middle of 16-byte records.
fn sorted(device: &Device, config: HashConfig, points: &[Vec2]) -> SpatialHash {
    let hash = SpatialHash::new(device, &config.layout(16, 4)).unwrap();
    let records: Vec<_> = points.iter().map(|point| [9.0, point.x, point.y, 9.0]).collect();
    let input = hash.bind(&storage(device, bytemuck::cast_slice(&records)), points.len() as u32).unwrap();
    let mut encoder = device.wgpu().unwrap().0.create_command_encoder(&Default::default());
    hash.record(&mut encoder, &input);
    hash.record(&mut encoder, &input);
    device.wgpu().unwrap().1.submit([encoder.finish()]);
    hash
}

fn search(gpu: &Device, hash: &SpatialHash, count: usize) -> Vec<u32> {
    let ((device, queue), found) = (gpu.wgpu().unwrap(), storage(gpu, &vec![0; 8 * count]));
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl((hash.wgsl(1) + SEARCH).into()),
    });
    let descriptor = |layout| wgpu::ComputePipelineDescriptor {
        label: None,
        layout,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = [wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
    let own = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&own), Some(hash.bind_group_layout())],
        ..Default::default()
    });
    let entries = [wgpu::BindGroupEntry { binding: 0, resource: found.as_entire_binding() }];
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&device.create_compute_pipeline(&descriptor(Some(&layout))));
    pass.set_bind_group(
        0,
        &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &own, entries: &entries }),
        &[],
    );
    pass.set_bind_group(1, hash.bind_group(), &[]);
    pass.dispatch_workgroups(count.div_ceil(64) as u32, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    words(gpu, &found)
}

/// On a lattice of halves, so that no distance is near a radius of 4.1; some lie outside the rectangle.
fn scattered(count: u32, size: DVec2) -> Vec<Vec2> {
    let at = |i: u32| (DVec2::new(0.754_877_666, 0.569_840_291) * f64::from(i * i % 9973)).fract() * size * 1.3 - 20.0;
    (0..count).map(|i| ((at(i) * 2.0).round() / 2.0).as_vec2()).collect()
}

#[test]
fn searches_equal_brute_force_in_open_wrapped_and_tiny_worlds() {
    for device in gpus().iter() {
        for (size, wraps, ordered) in [
            ([100.0, 60.0], false, false),
            ([100.0, 60.0], true, true),
            ([9.0, 3.0], true, false),
            ([13.0, 50.0], true, false),
        ] {
            let (size, points) = (DVec2::from(size), scattered(700, size.into()));
            let hash = sorted(
                device,
                HashConfig::new(1000, size, 4.1).origin([-10, -5]).wrap(wraps).ordered(ordered),
                &points,
            );
            let expected = points.iter().flat_map(|me| {
                let near = |&i: &u32| {
                    let offset = (points[i as usize] - me).as_dvec2();
                    if wraps { shortest(offset, size) } else { offset }.length() < 4.1
                };
                [(0..700).filter(near).count() as u32, (0..700).filter(near).map(|i| i * i).sum()]
            });
            assert!(search(device, &hash, 700).into_iter().eq(expected), "{size} on {device:?}");
        }
    }
}

#[test]
fn searches_in_three_dimensions_equal_brute_force() {
    for device in gpus().iter() {
        for (size, wraps, ordered) in [
            ([40.0, 30.0, 25.0], false, false),
            ([40.0, 30.0, 25.0], true, true),
            ([9.0, 3.0, 13.0], true, false),
            ([9e3, 5.0, 9e3], false, false),
        ] {
            let size = DVec3::from(size);
            let steps = DVec3::new(0.819_172_513, 0.671_043_606, 0.549_700_477);
            let at = |i: u32| (steps * f64::from(i * i % 9973)).fract() * size.min(DVec3::splat(50.0)) * 1.3 - 9.0;
            let points: Vec<DVec3> = (0..700).map(|i| (at(i) * 2.0).round() / 2.0).collect();
            let config = HashConfig::new(1000, size, 4.1).origin([-5, -2, -3]).wrap(wraps).ordered(ordered);
            let hash = SpatialHash::new(device, &config).unwrap();
            let records: Vec<_> = points.iter().map(|point| point.as_vec3().extend(9.0)).collect();
            let input = hash.bind(&storage(device, bytemuck::cast_slice(&records)), 700).unwrap();
            let mut encoder = device.wgpu().unwrap().0.create_command_encoder(&Default::default());
            hash.record(&mut encoder, &input);
            device.wgpu().unwrap().1.submit([encoder.finish()]);
            let expected = points.iter().flat_map(|me| {
                let near = |&i: &u32| {
                    let offset = points[i as usize] - me;
                    (offset - size * (offset / size).round() * f64::from(wraps)).length() < 4.1
                };
                [(0..700).filter(near).count() as u32, (0..700).filter(near).map(|i| i * i).sum()]
            });
            assert!(search(device, &hash, 700).into_iter().eq(expected), "{size} on {device:?}");
            assert!(hash.cells()[0] * hash.cells()[1] * hash.layers() <= 1 << 16);
        }
    }
}

#[test]
fn ordered_buckets_ascend_even_when_one_cell_holds_nearly_everything() {
    let mut points = scattered(3000, DVec2::splat(900.0));
    points.splice(1000..1000, vec![Vec2::splat(77.0); 120_000]);
    for device in gpus().iter() {
        let hash = sorted(device, HashConfig::new(123_000, [900, 900], 4.1).ordered(true), &points);
        let (starts, mut indices, cells) =
            (words(device, hash.starts()), words(device, hash.indices()), hash.cells()[0] * hash.cells()[1]);
        assert_eq!(starts[cells as usize], 123_000);
        assert!(
            starts[..=cells as usize].windows(2).all(|span| indices[span[0] as usize..span[1] as usize].is_sorted()),
            "{device:?}"
        );
        assert!(
            words(device, hash.positions())
                .chunks(2)
                .zip(&indices)
                .all(|(bits, &i)| bits == points[i as usize].to_array().map(f32::to_bits))
        );
        indices.sort();
        assert!(indices.into_iter().eq(0..123_000));
    }
}

#[test]
fn misuse_is_refused() {
    let (gpus, config) = (gpus(), HashConfig::new(10, [10, 10], 1.0));
    assert_says(&refusal(SpatialHash::new(&Device::cpu(), &config)), &["wgpu device"]);
    assert_says(&refusal(SpatialHash::new(&gpus[0], &HashConfig::new(10, [10, 10], f64::NAN))), &["radius NaN"]);
    assert_says(&refusal(SpatialHash::new(&gpus[0], &HashConfig::new(u32::MAX, [10, 10], 1.0))), &["would fit"]);
    assert_says(&refusal(SpatialHash::new(&gpus[0], &config.clone().layout(8, 4))), &["stride of 8"]);
    let (hash, buffer) = (SpatialHash::new(&gpus[0], &config).unwrap(), storage(&gpus[0], &[0; 32]));
    assert_says(&refusal(hash.bind(&buffer, 11)), &["capacity of 10"]);
    assert_says(&refusal(hash.bind(&buffer, 5)), &["40 bytes"]);
}
