//! Counting compute passes on the device.
//!
//! Metal reports work that ran out of memory or time as done. So each pass ends by adding one to a word on the device,
//! and every readback brings that word along, to be compared with the number of passes that the host has submitted.

use super::device::Gpu;
use super::kernel::Bound;
use super::shader::{Shader, shader};
use crate::error::Result;

/// It has no `params`, which a type without a layout stands for.
pub(crate) const COUNT_PASS: Shader = shader!("count", u32, ["gpu/count_pass"]);

pub(super) struct PassCounter {
    /// Holds the passes that the device has run.
    pub buffer: wgpu::Buffer,
    /// The passes that the host has recorded. Both counts wrap.
    pub recorded: u32,
    kernel: Bound,
}

impl PassCounter {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let buffer = gpu.storage("passes", 4);
        let kernel = gpu.kernel(&COUNT_PASS, &[])?.bind(&[("passes", &buffer)]);
        Ok(Self { buffer, recorded: 0, kernel })
    }

    /// Makes this the last dispatch of `pass`, whose uniforms are bound.
    pub(super) fn count(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.kernel.pipeline);
        pass.set_bind_group(1, &self.kernel.buffers, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.recorded = self.recorded.wrapping_add(1);
    }
}
