//! Time per pass, by timestamp queries.
//!
//! Metal allows a device only 32 query sets, so all the streams of a device share one. Each submission copies its own
//! timestamps out before the next can write over them.

use super::device::Gpu;

/// The most *spans*, or timed dispatches, in one measurement.
const MAX_SPANS: u32 = 512;
/// The size of one span: a start and an end timestamp, of eight bytes each.
const SPAN_BYTES: u64 = 16;

/// The timestamps of one stream's timed dispatches.
pub(super) struct Timer {
    /// The device's one query set.
    queries: wgpu::QuerySet,
    /// The timestamps of one submission.
    resolved: wgpu::Buffer,
    /// The start and end of each span, as a pair of `u64`, in the order of `names`.
    pub timestamps: wgpu::Buffer,
    /// The label of each span's kernel.
    pub names: Vec<&'static str>,
}

impl Timer {
    /// Creates a timer, or returns `None` if the device has no timestamp queries.
    pub(super) fn new(gpu: &Gpu) -> Option<Self> {
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_SPANS };
        let bytes = u64::from(MAX_SPANS) * SPAN_BYTES;
        Some(Self {
            queries: gpu.queries.get_or_init(|| gpu.device.create_query_set(&descriptor)).clone(),
            resolved: gpu.buffer("resolved", bytes, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
            timestamps: gpu.storage("timestamps", bytes),
            names: Vec::new(),
        })
    }

    /// Adds a span, and returns the timestamp writes for its pass. Returns `None` once there are [`MAX_SPANS`].
    pub(super) fn next_span(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let index = self.names.len() as u32;
        if index >= MAX_SPANS {
            return None;
        }
        self.names.push(name);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }

    /// Copies out the timestamps of the spans from `first` on, which `encoder` has just recorded.
    pub(super) fn resolve(&self, encoder: &mut wgpu::CommandEncoder, first: usize) {
        let first = first as u32;
        let end = self.names.len() as u32;
        if first < end {
            encoder.resolve_query_set(&self.queries, 2 * first..2 * end, &self.resolved, 0);
            let offset = u64::from(first) * SPAN_BYTES;
            let bytes = u64::from(end - first) * SPAN_BYTES;
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.timestamps, offset, bytes);
        }
    }
}
