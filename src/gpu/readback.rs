//! Bringing a buffer back to the host while later work runs.

use super::device::Gpu;
use super::stream::Stream;
use crate::error::Result;

/// A staging buffer that can be used again and again.
pub(crate) struct Readback {
    staging: wgpu::Buffer,
    submission: Option<wgpu::SubmissionIndex>,
}

impl Readback {
    pub(crate) fn new(gpu: &Gpu, bytes: usize) -> Result<Self> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        gpu.guard(|| Ok(Self { staging: gpu.buffer("readback", bytes.max(4) as u64, usage), submission: None }))
    }

    /// Starts copying `bytes` from `offset` in `buffer`, after the commands so far.
    pub(crate) fn begin(
        &mut self,
        stream: &mut Stream,
        buffer: &wgpu::Buffer,
        offset: usize,
        bytes: usize,
    ) -> Result<()> {
        stream.batch.copy(buffer, offset as u64, &self.staging, bytes as u64);
        stream.flush()?;
        self.submission = stream.last_submission();
        stream.gpu.guard(|| {
            // A failure shows when the range is asked for.
            self.staging.map_async(wgpu::MapMode::Read, .., drop);
            Ok(())
        })
    }

    /// Waits for that copy alone, and fills `into` from it.
    pub(crate) fn finish(&mut self, gpu: &Gpu, into: &mut [u8]) -> Result<()> {
        pollster::block_on(gpu.wait(self.submission.take()))?;
        gpu.guard(|| {
            let mapped = self.staging.get_mapped_range(..).map_err(|error| gpu.failure(error))?;
            into.copy_from_slice(&mapped[..into.len()]);
            drop(mapped);
            self.staging.unmap();
            Ok(())
        })
    }
}
