//! `SpatialHash` on your own device, buffer and encoder: the density round each of 100,000 particles.
//!
//! The density is a float sum, which depends on the order of its terms. Ordered buckets make it repeat exactly.

use std::error::Error;

use throng::wgpu::util::DeviceExt;
use throng::{Device, HashConfig, SpatialHash, wgpu};

const COUNT: u32 = 100_000;
const SIDE: f32 = 1000.0;

const KERNEL: &str = "
@group(0) @binding(0) var<storage, read_write> densities: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&densities) { return; }
    let position = hash_positions[id.x];
    var density = 0.0;
    for (var strip = 0u; strip < HASH_STRIPS; strip++) {
        let slots = hash_strip(position, strip);
        for (var slot = slots.x; slot < slots.y; slot++) {
            let offset = hash_offset(position, hash_positions[slot]) / HASH_RADIUS;
            density += max(1.0 - dot(offset, offset), 0.0);
        }
    }
    densities[hash_indices[id.x]] = density * 2.0 / (3.14159265 * HASH_RADIUS * HASH_RADIUS);
}";

fn main() -> Result<(), Box<dyn Error>> {
    let config = HashConfig::new(COUNT, [SIDE; 2], 12.0).wrap(true).ordered(true);
    let adapter = Device::adapters().into_iter().next().ok_or("this example needs a GPU adapter")?;
    let descriptor = wgpu::DeviceDescriptor { required_limits: config.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    let spread =
        |index: u32| [0.754_877_666_2, 0.569_840_291].map(|step| (f64::from(index) * step).fract() as f32 * SIDE);
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let buffer =
        |contents: &[u8]| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let positions = buffer(bytemuck::cast_slice(&(0..COUNT).map(spread).collect::<Vec<_>>()));
    let densities = buffer(&vec![0; 4 * COUNT as usize]);

    let hash = SpatialHash::new(&Device::from_wgpu(&device, &queue), &config)?;
    let input = hash.bind(&positions, COUNT)?;

    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = [wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
    let own_layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let entries = [wgpu::BindGroupEntry { binding: 0, resource: densities.as_entire_binding() }];
    let own_group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &own_layout, entries: &entries });
    let bind_group_layouts = &[Some(&own_layout), Some(hash.bind_group_layout())];
    let source = wgpu::ShaderSource::Wgsl((hash.wgsl(1) + KERNEL).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(
            &device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() }),
        ),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    hash.record(&mut encoder, &input);
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &own_group, &[]);
    pass.set_bind_group(1, hash.bind_group(), &[]);
    pass.dispatch_workgroups(COUNT.div_ceil(64), 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);

    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(&device, &queue, &densities.slice(..), move |bytes| {
        _ = sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec::<u8, f32>(&bytes)));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let mean = receiver.recv()??.iter().sum::<f32>() / COUNT as f32;
    println!("mean density {mean:.4}, for {} particles to a unit of area", COUNT as f32 / (SIDE * SIDE));
    Ok(())
}
