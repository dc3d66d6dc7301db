//! A list of GPU commands with their uniforms, not yet encoded.

use wgpu::util::DeviceExt;

use super::device::Gpu;
use super::kernel::Bound;
use super::timer::Timer;
use super::uniform::{Uniform, uniform};

/// Threads in a workgroup; `GROUP_SIZE` in WGSL.
pub(crate) const GROUP_SIZE: u32 = 256;
/// Bytes set aside for one uniform: a multiple of every device's offset alignment.
pub(crate) const SLOT: usize = 768;

uniform! {
    /// The items that one dispatch covers.
    struct Launch {
        first: u32,
        end: u32,
        /// Workgroups in a row of the folded dispatch.
        row_groups: u32,
        /// Threads that share each item, along z.
        slices: u32,
    }
}

/// The size of a dispatch.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub items: u32,
    /// Roughly the most instructions that one item takes.
    pub cost: u64,
    pub slices: u32,
}

impl Work {
    /// One thread an item, each with little to do.
    pub(crate) fn light(items: u32) -> Self {
        Self::costing(items, 200)
    }

    pub(crate) fn costing(items: u32, cost: u64) -> Self {
        Self { items, cost, slices: 1 }
    }
}

enum Groups {
    Known([u32; 3]),
    /// At the start of this buffer.
    Indirect(wgpu::Buffer),
}

enum Action {
    Dispatch { kernel: Bound, params: Vec<u8>, launch: Launch, groups: Groups },
    Clear(wgpu::Buffer),
    Copy { from: wgpu::Buffer, offset: u64, to: wgpu::Buffer, bytes: u64 },
}

pub(super) struct Op {
    action: Action,
    pub cost: u64,
    pub timed: bool,
}

/// Commands in the order that they will run.
pub(crate) struct Batch {
    pub(super) ops: Vec<Op>,
    /// Whether dispatches added now are timed.
    pub(super) timed: bool,
    most_groups: u32,
    /// See [`Gpu::budget`].
    budget: u64,
}

impl Batch {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            ops: Vec::new(),
            timed: false,
            most_groups: gpu.limits.max_compute_workgroups_per_dimension,
            budget: gpu.budget(),
        }
    }

    /// Runs `kernel` over the items, in as many dispatches as keep each within the budget.
    pub(crate) fn dispatch(&mut self, kernel: &Bound, params: &impl Uniform, work: Work) {
        let most_items = u64::from(self.most_groups).pow(2) * u64::from(GROUP_SIZE);
        let span =
            ((self.budget / work.cost.max(1)).min(most_items).clamp(1, 1 << 30) as u32).next_multiple_of(GROUP_SIZE);
        for first in (0..work.items).step_by(span as usize) {
            let items = span.min(work.items - first);
            let groups = items.div_ceil(GROUP_SIZE);
            let rows = groups.div_ceil(self.most_groups);
            let (row_groups, slices) = (groups.div_ceil(rows), work.slices.min(self.most_groups));
            let launch = Launch { first, end: first + items, row_groups, slices };
            let params = bytemuck::bytes_of(params).to_vec();
            let action = Action::Dispatch {
                kernel: kernel.clone(),
                params,
                launch,
                groups: Groups::Known([row_groups, rows, slices]),
            };
            self.ops.push(Op { action, cost: u64::from(items) * work.cost, timed: self.timed });
        }
    }

    /// Runs `kernel` over as many workgroups as `groups` then says. `launch.row_groups` is the most in a row.
    pub(crate) fn dispatch_indirect(
        &mut self,
        kernel: &Bound,
        params: &impl Uniform,
        groups: &wgpu::Buffer,
        cost: u64,
    ) {
        let (params, launch) =
            (bytemuck::bytes_of(params).to_vec(), Launch { row_groups: self.most_groups, ..Launch::default() });
        let action =
            Action::Dispatch { kernel: kernel.clone(), params, launch, groups: Groups::Indirect(groups.clone()) };
        self.ops.push(Op { action, cost, timed: self.timed });
    }

    pub(crate) fn clear(&mut self, buffer: &wgpu::Buffer) {
        self.ops.push(Op { action: Action::Clear(buffer.clone()), cost: buffer.size(), timed: false });
    }

    /// Copies `bytes` from `offset` in `from` to the start of `to`.
    pub(crate) fn copy(&mut self, from: &wgpu::Buffer, offset: u64, to: &wgpu::Buffer, bytes: u64) {
        let action = Action::Copy { from: from.clone(), offset, to: to.clone(), bytes };
        self.ops.push(Op { action, cost: bytes, timed: false });
    }

    /// Fixes the commands and their uniforms, to be recorded any number of times into a caller's encoder.
    pub(crate) fn bake(self, gpu: &Gpu) -> Baked {
        let mut contents = slots(&self.ops);
        contents.resize(contents.len().max(SLOT), 0);
        let usage = wgpu::BufferUsages::UNIFORM;
        let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &contents,
            usage,
        });
        Baked { ops: self.ops, uniforms: gpu.bind_uniforms(&buffer) }
    }
}

/// A batch with a uniform buffer of its own.
pub(crate) struct Baked {
    ops: Vec<Op>,
    uniforms: wgpu::BindGroup,
}

impl Baked {
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        encode(&self.ops, &self.uniforms, encoder, None);
    }
}

/// The uniforms of `ops`: two slots each.
pub(super) fn slots(ops: &[Op]) -> Vec<u8> {
    let mut bytes = vec![0; ops.len() * 2 * SLOT];
    for (op, pair) in ops.iter().zip(bytes.chunks_mut(2 * SLOT)) {
        if let Action::Dispatch { params, launch, .. } = &op.action {
            pair[..size_of::<Launch>()].copy_from_slice(bytemuck::bytes_of(launch));
            pair[SLOT..][..params.len()].copy_from_slice(params);
        }
    }
    bytes
}

/// Records `ops`, whose [`slots`] are in `uniforms`. Dispatches share a compute pass unless they are timed.
pub(super) fn encode(
    ops: &[Op],
    uniforms: &wgpu::BindGroup,
    encoder: &mut wgpu::CommandEncoder,
    mut timer: Option<&mut Timer>,
) {
    let joins = |op: &Op| !op.timed && matches!(op.action, Action::Dispatch { .. });
    let first_span = timer.as_ref().map_or(0, |timer| timer.names.len());
    let mut slot = 0;
    for run in ops.chunk_by(|a, b| joins(a) && joins(b)) {
        match &run[0].action {
            Action::Clear(buffer) => encoder.clear_buffer(buffer, 0, None),
            Action::Copy { from, offset, to, bytes } => encoder.copy_buffer_to_buffer(from, *offset, to, 0, *bytes),
            Action::Dispatch { kernel, .. } => {
                let timestamp_writes =
                    timer.as_deref_mut().filter(|_| run[0].timed).and_then(|timer| timer.span(kernel.name));
                let mut pass =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                for (index, op) in run.iter().enumerate() {
                    let Action::Dispatch { kernel, groups, .. } = &op.action else { continue };
                    let offset = (slot + index) * 2 * SLOT;
                    pass.set_pipeline(&kernel.pipeline);
                    pass.set_bind_group(0, uniforms, &[offset as u32, (offset + SLOT) as u32]);
                    pass.set_bind_group(1, &kernel.buffers, &[]);
                    match groups {
                        Groups::Known([x, y, z]) => pass.dispatch_workgroups(*x, *y, *z),
                        Groups::Indirect(buffer) => pass.dispatch_workgroups_indirect(buffer, 0),
                    }
                }
            }
        }
        slot += run.len();
    }
    if let Some(timer) = timer {
        timer.resolve(encoder, first_span);
    }
}
