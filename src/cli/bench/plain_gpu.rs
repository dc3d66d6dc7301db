//! Runs `plain.wgsl` or `plain3d.wgsl`, the way a first wgpu program would.

use throng::glam::Vec4;
use throng::wgpu;
use wgpu::util::DeviceExt;

use super::workload::{MAX_FORCE, MAX_SPEED, RADIUS, cells_across, cells_across_3d};
use crate::cli::failure::{Failure, Outcome};

/// The `@workgroup_size` of every pass in those.
const WORKGROUP_SIZE: u32 = 256;

/// Returns the job of stepping the agents of `start`, or `None` if they do not fit one binding and one row of
/// workgroups.
pub fn flock(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    start: &[[f32; 4]],
) -> Option<impl FnMut(u64) -> Outcome + use<>> {
    let agents = start.len() as u32;
    let side = cells_across(agents);
    job(
        device,
        queue,
        bytemuck::cast_slice(start),
        Layout { agents, side, cells: side.pow(2), wgsl: include_str!("plain.wgsl") },
    )
}

/// Does the same in three dimensions.
pub fn flock_3d(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    start: &[[Vec4; 2]],
) -> Option<impl FnMut(u64) -> Outcome + use<>> {
    let agents = start.len() as u32;
    let side = cells_across_3d(agents);
    job(
        device,
        queue,
        bytemuck::cast_slice(start),
        Layout { agents, side, cells: side.pow(3), wgsl: include_str!("plain3d.wgsl") },
    )
}

/// A baseline's sizes and code.
struct Layout {
    agents: u32,
    /// The cells along each axis.
    side: u32,
    cells: u32,
    wgsl: &'static str,
}

fn job(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    start: &[u8],
    Layout { agents, side, cells, wgsl }: Layout,
) -> Option<impl FnMut(u64) -> Outcome + use<>> {
    let limits = device.limits();
    if size_of_val(start) as u64 > limits.max_storage_buffer_binding_size
        || agents.div_ceil(WORKGROUP_SIZE) > limits.max_compute_workgroups_per_dimension
    {
        return None;
    }
    let constants = format!(
        "const AGENTS = {agents}u; const SIDE = {side}u; const RADIUS = {RADIUS}f; const MAX_SPEED = {MAX_SPEED}f; const MAX_FORCE = {MAX_FORCE}f;"
    );
    let source = wgpu::ShaderSource::Wgsl((constants + wgsl).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let zeros = &vec![0; 4 * (cells + 1) as usize][..];
    let usage = wgpu::BufferUsages::STORAGE;
    // In order of binding: agents, sorted, counts, starts, row_totals.
    let buffers = [start, start, zeros, zeros, zeros]
        .map(|contents| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage }));
    // Each pass's entry point, its threads, and the bindings that it uses.
    let passes: [(&str, u32, &[u32]); 5] = [
        ("count", agents, &[0, 2]),
        ("total_rows", side, &[2, 4]),
        ("scan_rows", side, &[2, 3, 4]),
        ("scatter", agents, &[0, 1, 2, 3]),
        ("steer", agents, &[0, 1, 3]),
    ];
    let passes = passes.map(|(name, threads, used)| {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: Some(name),
            compilation_options: Default::default(),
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
        (pipeline, group, threads.div_ceil(WORKGROUP_SIZE))
    });
    let device = device.clone();
    let queue = queue.clone();
    Some(move |ticks| {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for _ in 0..ticks {
            for (pipeline, bind_group, workgroups) in &passes {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bind_group, &[]);
                pass.dispatch_workgroups(*workgroups, 1, 1);
            }
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| Failure::Failed(error.to_string()))?;
        Ok(())
    })
}
