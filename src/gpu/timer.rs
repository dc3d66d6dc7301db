//! Time per pass, by timestamp queries.
//!
//! Metal allows a device only 32 query sets, so all the streams of a device share one. Each submission copies its own
//! timestamps out before the next can write over them.

use super::device::Gpu;

/// The most dispatches that one measurement covers.
const SPANS: u32 = 512;
/// A start and an end, of eight bytes each.
const SPAN_BYTES: u64 = 16;

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    /// The timestamps of one submission.
    resolved: wgpu::Buffer,
    /// A pair of `u64` for each name.
    pub timestamps: wgpu::Buffer,
    pub names: Vec<&'static str>,
}

impl Timer {
    /// `None` where the device has no timestamps.
    pub(super) fn new(gpu: &Gpu) -> Option<Self> {
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * SPANS };
        let bytes = u64::from(SPANS) * SPAN_BYTES;
        Some(Self {
            queries: gpu.queries.get_or_init(|| gpu.device.create_query_set(&descriptor)).clone(),
            resolved: gpu.buffer("resolved", bytes, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
            timestamps: gpu.storage("timestamps", bytes),
            names: Vec::new(),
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

    /// Copies out the timestamps of the spans from `first` on, which `encoder` has just recorded.
    pub(super) fn resolve(&self, encoder: &mut wgpu::CommandEncoder, first: usize) {
        let (first, end) = (first as u32, self.names.len() as u32);
        if first < end {
            encoder.resolve_query_set(&self.queries, 2 * first..2 * end, &self.resolved, 0);
            let (offset, bytes) = (u64::from(first) * SPAN_BYTES, u64::from(end - first) * SPAN_BYTES);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.timestamps, offset, bytes);
        }
    }
}
