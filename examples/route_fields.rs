//! `RouteFields` on your own device and wall grid: a kernel of your own walks each field from corner to goal.

use std::error::Error;

use throng::wgpu::util::DeviceExt;
use throng::{Device, RouteConfig, RouteFields, wgpu};

const SIDE: u32 = 96;

const KERNEL: &str = "
@group(0) @binding(0) var<storage, read_write> steps: array<u32>;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u) {
    let slot = id.x;
    var ways = array(vec2i(1, 0), vec2i(0, 1), vec2i(-1, 0), vec2i(0, -1));
    var cell = vec2i(0);
    for (var turn = 0u; turn < 4000u; turn++) {
        if route_distance(slot, cell + ways[turn % 4u]) < route_distance(slot, cell) {
            cell += ways[turn % 4u];
            steps[slot] += 1u;
        }
    }
}";

fn main() -> Result<(), Box<dyn Error>> {
    let config = RouteConfig::new([SIDE; 2], 2);
    let adapter = Device::adapters().into_iter().next().ok_or("this example needs a GPU adapter")?;
    let descriptor = wgpu::DeviceDescriptor { required_limits: config.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let buffer = |words: &[u32]| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(words),
            usage,
        })
    };
    // One wall down the middle, with a gap at the bottom.
    let walls =
        buffer(&(0..SIDE * SIDE).map(|cell| (cell % SIDE == SIDE / 2 && cell / SIDE < 90).into()).collect::<Vec<_>>());
    let steps = buffer(&[0; 2]);

    let mut fields = RouteFields::new(&Device::from_wgpu(&device, &queue), &config, &walls)?;
    let slots = [fields.want(&[[95, 0]])?, fields.want(&[[20, 30], [40, 40]])?];
    fields.solve()?;

    let source = wgpu::ShaderSource::Wgsl((fields.wgsl(1) + KERNEL).into());
    let (module, entry_point) =
        (&device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }), None);
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
    let own = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let bind_group_layouts = &[Some(own), Some(fields.bind_group_layout())];
    let layout = Some(
        &device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() }),
    );
    let pipeline = wgpu::ComputePipelineDescriptor {
        label: None,
        layout,
        module,
        entry_point,
        compilation_options: Default::default(),
        cache: None,
    };
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: steps.as_entire_binding() }];

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&device.create_compute_pipeline(&pipeline));
    pass.set_bind_group(
        0,
        &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: own, entries }),
        &[],
    );
    pass.set_bind_group(1, fields.bind_group(), &[]);
    pass.dispatch_workgroups(2, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);

    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(&device, &queue, &steps.slice(..), move |bytes| {
        _ = sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec::<u8, u32>(&bytes)));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let walked = receiver.recv()??;
    for slot in slots {
        let (walked, shortest) = (walked[slot as usize], fields.distances(slot)?[0]);
        println!("slot {slot}: the kernel walked {walked} steps");
        assert_eq!(Some(f64::from(walked)), shortest);
    }
    Ok(())
}
