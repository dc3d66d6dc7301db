//! Time per pass, by timestamp queries.

use super::device::Gpu;

/// The most dispatches that one measurement covers.
const SPANS: u32 = 512;

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    pub names: Vec<&'static str>,
}

impl Timer {
    /// `None` where the device has no timestamps.
    pub(super) fn new(gpu: &Gpu) -> Option<Self> {
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * SPANS };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = gpu.buffer("timestamps", u64::from(SPANS) * 16, usage);
            Self { queries: gpu.device.create_query_set(&descriptor), resolved, names: Vec::new() }
        })
    }

    /// The timestamps for one more pass, while there is room.
    pub(super) fn span(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let index = Some(self.names.len() as u32).filter(|&index| index < SPANS)?;
        self.names.push(name);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }

    /// Submits a copy of the timestamps, a pair of `u64` for each name, into the buffer returned.
    pub(super) fn resolve(&self, gpu: &Gpu) -> wgpu::Buffer {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.queries, 0..2 * self.names.len() as u32, &self.resolved, 0);
        gpu.queue.submit([encoder.finish()]);
        self.resolved.clone()
    }
}
