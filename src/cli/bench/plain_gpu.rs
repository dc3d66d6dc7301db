//! Runs `plain.wgsl`, the way a first wgpu program would.

use throng::wgpu;
use wgpu::util::DeviceExt;

use super::flock::{MAX_FORCE, MAX_SPEED, RADIUS, cells};
use crate::cli::failure::{Failure, Outcome};

/// `None` if it does not fit one binding and one row of workgroups.
pub fn flock(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    start: &[[f32; 4]],
) -> Option<impl FnMut(u64) -> Outcome + use<>> {
    let (agents, side, limits) = (start.len() as u32, cells(start.len() as u32), device.limits());
    if size_of_val(start) as u64 > limits.max_storage_buffer_binding_size
        || agents.div_ceil(256) > limits.max_compute_workgroups_per_dimension
    {
        return None;
    }
    let constants = format!(
        "const AGENTS = {agents}u; const SIDE = {side}u; const RADIUS = {RADIUS}f; const MAX_SPEED = {MAX_SPEED}f; const MAX_FORCE = {MAX_FORCE}f;"
    );
    let source = wgpu::ShaderSource::Wgsl((constants + include_str!("plain.wgsl")).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let (start, zeros) = (bytemuck::cast_slice(start), &vec![0; 4 * (side * side + 1) as usize][..]);
    let usage = wgpu::BufferUsages::STORAGE;
    let buffers = [start, start, zeros, zeros, zeros]
        .map(|contents| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage }));
    let passes: [(&str, u32, &[u32]); 5] = [
        ("count", agents, &[0, 2]),
        ("total_rows", side, &[2, 4]),
        ("scan_rows", side, &[2, 3, 4]),
        ("scatter", agents, &[0, 1, 2, 3]),
        ("steer", agents, &[0, 1, 3]),
    ];
    let passes = passes.map(|(name, threads, used)| {
        let (entry_point, compilation_options) = (Some(name), Default::default());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point,
            compilation_options,
            cache: None,
        });
        let entries: Vec<_> = used
            .iter()
            .map(|&binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() })
            .collect();
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        (pipeline, group, threads.div_ceil(256))
    });
    let (device, queue) = (device.clone(), queue.clone());
    Some(move |ticks| {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (pipeline, group, groups) in (0..ticks).flat_map(|_| &passes) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(*groups, 1, 1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| Failure::Failed(error.to_string()))?;
        Ok(())
    })
}
