//! Counting compute passes on the device.
//!
//! Metal reports work that ran out of memory or time as done. So each pass ends by adding one to a word on the device,
//! and every readback brings that word along, to be compared with the number of passes that the host has submitted.

use super::device::Gpu;
use super::kernel::Bound;
use super::shader::{Shader, shader};
use crate::error::Result;

/// The shader that adds one to the count. It has no `params`: `u32` stands for that, as a type without a layout.
pub(crate) const COUNT_PASS: Shader = shader!("count", u32, ["gpu/count_pass"]);
/// The size of the count on the device, which is one word.
pub(super) const COUNTER_BYTES: usize = size_of::<u32>();

/// The count of a stream's compute passes, kept on both the device and the host.
pub(super) struct PassCounter {
    /// One word: how many passes the device has run. It wraps.
    pub buffer: wgpu::Buffer,
    /// How many passes the host has recorded. It wraps.
    pub recorded: u32,
    kernel: Bound,
}

impl PassCounter {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let buffer = gpu.storage("passes", COUNTER_BYTES as u64);
        let kernel = gpu.kernel(&COUNT_PASS, &[])?.bind(&[("passes", &buffer)]);
        Ok(Self { buffer, recorded: 0, kernel })
    }

    /// Counts `pass`, by adding a last dispatch to it. The pass must have bind group 0 set.
    pub(super) fn count(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.kernel.pipeline);
        pass.set_bind_group(1, &self.kernel.buffers, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.recorded = self.recorded.wrapping_add(1);
    }
}
