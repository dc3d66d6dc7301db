//! A list of GPU commands with their uniforms, not yet encoded.

use wgpu::util::DeviceExt;

use super::device::Gpu;
use super::kernel::Bound;
use super::pass_counter::PassCounter;
use super::timer::Timer;
use super::uniform::{Uniform, uniform};

/// Threads in a workgroup. WGSL has it under the same name.
pub(crate) const GROUP_SIZE: u32 = 256;
/// Bytes in a *slot*, the room for one uniform. It is a multiple of every device's offset alignment.
pub(crate) const SLOT: usize = 768;
/// Bytes of uniform memory for one command, which has two slots. A dispatch puts `launch` and `params` in them.
pub(super) const OP_BYTES: usize = 2 * SLOT;
/// The [`Work::cost`] of an item that has little to do.
const LIGHT_COST: u64 = 200;
/// The most items in one dispatch, whatever the budget allows.
const MAX_DISPATCH_ITEMS: u64 = 1 << 30;

uniform! {
    /// The range of items that one dispatch covers. It is the uniform `launch` of every pass.
    struct Launch {
        /// The index of the first item.
        first: u32,
        /// One past the index of the last item.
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
    /// How many items there are. Each gets a thread.
    pub items: u32,
    /// Roughly the most instructions that one item takes.
    pub cost: u64,
    /// Threads that share each item, along z.
    pub slices: u32,
}

impl Work {
    /// Returns the size of a dispatch whose items each have little to do.
    pub(crate) fn light(items: u32) -> Self {
        Self::costing(items, LIGHT_COST)
    }

    /// Returns the size of a dispatch whose items each take at most about `cost` instructions.
    pub(crate) fn costing(items: u32, cost: u64) -> Self {
        Self { items, cost, slices: 1 }
    }
}

/// How many workgroups a dispatch has along x, y and z.
enum Groups {
    /// The counts are known on the host.
    Direct([u32; 3]),
    /// The counts are the first three words of this buffer when the dispatch runs.
    Indirect(wgpu::Buffer),
}

/// What one command does.
enum Action {
    Dispatch {
        kernel: Bound,
        params: Vec<u8>,
        launch: Launch,
        groups: Groups,
    },
    Clear {
        buffer: wgpu::Buffer,
        bytes: u64,
    },
    Copy {
        from: wgpu::Buffer,
        offset: u64,
        to: wgpu::Buffer,
        to_offset: u64,
        bytes: u64,
    },
    /// A write that is small enough to travel in the command's own slots.
    Upload {
        to: wgpu::Buffer,
        offset: u64,
        data: Vec<u8>,
    },
    /// A compute pass with no dispatch of its own, for the [`PassCounter`] to count.
    EmptyPass,
}

/// One command of a [`Batch`].
pub(super) struct Op {
    action: Action,
    /// Roughly the most instructions that the whole command takes.
    pub cost: u64,
    /// Whether the command gets a compute pass of its own, with timestamps.
    pub timed: bool,
}

/// Commands in the order that they will run.
pub(crate) struct Batch {
    pub(super) ops: Vec<Op>,
    /// Whether dispatches added now are timed.
    pub(super) timed: bool,
    /// The device's limit on workgroups along one axis of a dispatch.
    max_groups: u32,
    /// Roughly the most instructions in one dispatch, from [`Gpu::budget`].
    budget: u64,
}

impl Batch {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            ops: Vec::new(),
            timed: false,
            max_groups: gpu.limits.max_compute_workgroups_per_dimension,
            budget: gpu.budget(),
        }
    }

    /// Runs `kernel` over the items, in as many dispatches as keep each within the budget.
    pub(crate) fn dispatch(&mut self, kernel: &Bound, params: &impl Uniform, work: Work) {
        let max_items = u64::from(self.max_groups).pow(2) * u64::from(GROUP_SIZE);
        let affordable_items = self.budget / work.cost.max(1);
        let span = affordable_items.min(max_items).clamp(1, MAX_DISPATCH_ITEMS) as u32;
        let span = span.next_multiple_of(GROUP_SIZE);
        for first in (0..work.items).step_by(span as usize) {
            let items = span.min(work.items - first);
            // A device limits the workgroups along each axis, so a long dispatch is folded into rows.
            let groups = items.div_ceil(GROUP_SIZE);
            let rows = groups.div_ceil(self.max_groups);
            let row_groups = groups.div_ceil(rows);
            let slices = work.slices.min(self.max_groups);
            let action = Action::Dispatch {
                kernel: kernel.clone(),
                params: bytemuck::bytes_of(params).to_vec(),
                launch: Launch { first, end: first + items, row_groups, slices },
                groups: Groups::Direct([row_groups, rows, slices]),
            };
            self.ops.push(Op { action, cost: u64::from(items) * work.cost, timed: self.timed });
        }
    }

    /// Runs `kernel` over the workgroups that the buffer `groups` names when the dispatch runs. The shader's
    /// `launch.row_groups` is the device's limit on workgroups in a row.
    pub(crate) fn dispatch_indirect(
        &mut self,
        kernel: &Bound,
        params: &impl Uniform,
        groups: &wgpu::Buffer,
        cost: u64,
    ) {
        let action = Action::Dispatch {
            kernel: kernel.clone(),
            params: bytemuck::bytes_of(params).to_vec(),
            launch: Launch { row_groups: self.max_groups, ..Launch::default() },
            groups: Groups::Indirect(groups.clone()),
        };
        self.ops.push(Op { action, cost, timed: self.timed });
    }

    /// Zeroes all of `buffer`.
    pub(crate) fn clear(&mut self, buffer: &wgpu::Buffer) {
        self.clear_start(buffer, buffer.size());
    }

    /// Zeroes the first `bytes` of `buffer`.
    pub(crate) fn clear_start(&mut self, buffer: &wgpu::Buffer, bytes: u64) {
        self.ops.push(Op { action: Action::Clear { buffer: buffer.clone(), bytes }, cost: bytes, timed: false });
    }

    /// Copies `bytes` from `offset` in `from` to the start of `to`.
    pub(crate) fn copy(&mut self, from: &wgpu::Buffer, offset: u64, to: &wgpu::Buffer, bytes: u64) {
        self.copy_to(from, offset, to, 0, bytes);
    }

    /// Copies `bytes` from `offset` in `from` to `to_offset` in `to`.
    pub(crate) fn copy_to(&mut self, from: &wgpu::Buffer, offset: u64, to: &wgpu::Buffer, to_offset: u64, bytes: u64) {
        let action = Action::Copy { from: from.clone(), offset, to: to.clone(), to_offset, bytes };
        self.ops.push(Op { action, cost: bytes, timed: false });
    }

    /// Writes at most [`OP_BYTES`] at `offset` in `to`.
    pub(super) fn upload(&mut self, to: &wgpu::Buffer, offset: u64, data: &[u8]) {
        let action = Action::Upload { to: to.clone(), offset, data: data.into() };
        self.ops.push(Op { action, cost: 0, timed: false });
    }

    /// Makes sure that there is a compute pass at this point, even if nothing is dispatched.
    pub(super) fn empty_pass(&mut self) {
        self.ops.push(Op { action: Action::EmptyPass, cost: 0, timed: false });
    }

    /// Fixes the commands and their uniforms, to be recorded any number of times into a caller's encoder.
    pub(crate) fn bake(self, gpu: &Gpu) -> Baked {
        let mut contents = slot_bytes(&self.ops);
        contents.resize(contents.len().max(SLOT), 0);
        let usage = wgpu::BufferUsages::UNIFORM;
        let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents: &contents, usage };
        Baked { ops: self.ops, slots: Slots::new(gpu, gpu.device.create_buffer_init(&descriptor)) }
    }
}

/// A finished batch with a uniform buffer of its own, which can be recorded any number of times.
pub(crate) struct Baked {
    ops: Vec<Op>,
    slots: Slots,
}

impl Baked {
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        encode(&self.ops, &self.slots, encoder, None, None);
    }
}

/// A buffer of uniform slots, and the bind group 0 that reads it at dynamic offsets.
pub(super) struct Slots {
    pub buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Slots {
    pub(super) fn new(gpu: &Gpu, buffer: wgpu::Buffer) -> Self {
        Self { group: gpu.bind_uniforms(&buffer), buffer }
    }
}

/// Returns the contents of the uniform slots of `ops`: [`OP_BYTES`] for each.
pub(super) fn slot_bytes(ops: &[Op]) -> Vec<u8> {
    let mut bytes = vec![0; ops.len() * OP_BYTES];
    for (op, slots) in ops.iter().zip(bytes.chunks_mut(OP_BYTES)) {
        match &op.action {
            Action::Dispatch { params, launch, .. } => {
                slots[..size_of::<Launch>()].copy_from_slice(bytemuck::bytes_of(launch));
                slots[SLOT..][..params.len()].copy_from_slice(params);
            }
            Action::Upload { data, .. } => slots[..data.len()].copy_from_slice(data),
            Action::Clear { .. } | Action::Copy { .. } | Action::EmptyPass => {}
        }
    }
    bytes
}

/// Records `ops`, whose uniforms are in `slots`. Dispatches share a compute pass unless they are timed.
pub(super) fn encode(
    ops: &[Op],
    slots: &Slots,
    encoder: &mut wgpu::CommandEncoder,
    mut timer: Option<&mut Timer>,
    mut counter: Option<&mut PassCounter>,
) {
    let shares_pass = |op: &Op| !op.timed && matches!(op.action, Action::Dispatch { .. } | Action::EmptyPass);
    let first_span = timer.as_ref().map_or(0, |timer| timer.names.len());
    let mut run_offset = 0;
    for run in ops.chunk_by(|a, b| shares_pass(a) && shares_pass(b)) {
        match &run[0].action {
            Action::Clear { buffer, bytes } => encoder.clear_buffer(buffer, 0, Some(*bytes)),
            Action::Copy { from, offset, to, to_offset, bytes } => {
                encoder.copy_buffer_to_buffer(from, *offset, to, *to_offset, *bytes)
            }
            Action::Upload { to, offset, data } => {
                encoder.copy_buffer_to_buffer(&slots.buffer, run_offset as u64, to, *offset, data.len() as u64)
            }
            Action::Dispatch { .. } | Action::EmptyPass => {
                let timestamp_writes = match (&run[0].action, &mut timer) {
                    (Action::Dispatch { kernel, .. }, Some(timer)) if run[0].timed => timer.next_span(kernel.name),
                    _ => None,
                };
                let mut pass =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                for (op, slot) in run.iter().zip((run_offset..).step_by(OP_BYTES)) {
                    pass.set_bind_group(0, &slots.group, &[slot as u32, (slot + SLOT) as u32]);
                    let Action::Dispatch { kernel, groups, .. } = &op.action else { continue };
                    pass.set_pipeline(&kernel.pipeline);
                    pass.set_bind_group(1, &kernel.buffers, &[]);
                    match groups {
                        Groups::Direct([x, y, z]) => pass.dispatch_workgroups(*x, *y, *z),
                        Groups::Indirect(buffer) => pass.dispatch_workgroups_indirect(buffer, 0),
                    }
                }
                if let Some(counter) = &mut counter {
                    counter.count(&mut pass);
                }
            }
        }
        run_offset += run.len() * OP_BYTES;
    }
    if let Some(timer) = timer {
        timer.resolve(encoder, first_span);
    }
}
