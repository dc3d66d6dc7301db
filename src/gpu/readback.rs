//! Bringing a buffer back to the host while later work runs.

use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::Pod;
use futures_channel::oneshot;

use super::device::Gpu;
use super::stream::Stream;
use super::wait::{Later, ready};
use crate::error::Result;

/// Bytes at the start of a staging buffer, for the device's count of passes.
const HEADER: usize = 16;
/// The most bytes that wait in staging buffers to be collected. More than that are read at once, a piece at a time.
const MAX_SET_ASIDE: usize = 256 << 20;

/// A staging buffer that can be used again and again.
pub(crate) struct Readback {
    staging: wgpu::Buffer,
    submission: Option<wgpu::SubmissionIndex>,
    /// Gets the outcome of mapping the buffer. It is there from `begin` until the buffer is unmapped again.
    mapping: Option<oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>>,
    /// How many passes the device should have run by the copy.
    passes: u32,
}

impl Readback {
    pub(crate) fn new(gpu: &Gpu, bytes: usize) -> Result<Self> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = gpu.guard(|| Ok(gpu.buffer("readback", (HEADER + bytes) as u64, usage)))?;
        Ok(Self { staging, submission: None, mapping: None, passes: 0 })
    }

    /// Starts copying `bytes` from `offset` in `buffer`, after the commands so far.
    pub(crate) fn begin(
        &mut self,
        stream: &mut Stream,
        buffer: &wgpu::Buffer,
        offset: usize,
        bytes: usize,
    ) -> Result<()> {
        // The last copy is still mapped if the future that was to finish it was dropped.
        if self.mapping.take().is_some() {
            self.staging.unmap();
        }
        // A pass of its own makes the count differ from any that the staging buffer still holds.
        stream.batch.empty_pass();
        stream.batch.copy_to(buffer, offset as u64, &self.staging, HEADER as u64, bytes as u64);
        stream.batch.copy(&stream.counter.buffer, 0, &self.staging, 4);
        stream.submit()?;
        stream.transferred += bytes as u64;
        self.submission = stream.last_submission();
        self.passes = stream.counter.recorded;
        let (sender, receiver) = oneshot::channel();
        self.mapping = Some(receiver);
        stream.gpu.guard(|| {
            self.staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            Ok(())
        })
    }

    /// Waits for that copy alone, and fills `into` from it. It fails if the device has left out any pass before it.
    pub(crate) async fn finish(&mut self, gpu: &Gpu, into: &mut [u8]) -> Result<()> {
        gpu.wait(self.submission.take()).await?;
        if let Some(mapping) = &mut self.mapping {
            // A failure shows when the range is asked for.
            _ = mapping.await;
        }
        self.mapping = None;
        let passes: u32 = gpu.guard(|| {
            let mapped = self.staging.get_mapped_range(..).map_err(|error| gpu.failure(error))?;
            let passes = bytemuck::pod_read_unaligned(&mapped[..4]);
            into.copy_from_slice(&mapped[HEADER..][..into.len()]);
            drop(mapped);
            self.staging.unmap();
            Ok(passes)
        })?;
        if passes == self.passes {
            return Ok(());
        }
        Err(gpu.failure(format_args!(
            "the driver dropped work without reporting it, as it may when it runs out of memory or time: it ran \
             {passes} of {} passes",
            self.passes
        )))
    }
}

impl Stream {
    /// Waits for the commands so far, and fails if the device has left out any pass.
    #[cfg(feature = "export")]
    pub(crate) async fn check_passes(&mut self) -> Result<()> {
        self.read::<u32>(&self.counter.buffer.clone(), 0..1).await.map(drop)
    }

    /// The elements of `buffer` in `range`, after the commands so far.
    pub(crate) async fn read<T: Pod + Send>(&mut self, buffer: &wgpu::Buffer, range: Range<usize>) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(range.len());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        let piece_bytes = self.piece_bytes();
        let mut readback = Readback::new(&self.gpu, bytes.len().min(piece_bytes))?;
        for (index, piece) in bytes.chunks_mut(piece_bytes).enumerate() {
            readback.begin(self, buffer, range.start * size_of::<T>() + index * piece_bytes, piece.len())?;
            readback.finish(&self.gpu, piece).await?;
        }
        Ok(data)
    }

    /// Copies the first `length` elements of `buffer` aside, after the commands so far. It waits for them only if
    /// too much is set aside already.
    pub(crate) async fn read_later<T: Pod + Send>(
        &mut self,
        buffer: &wgpu::Buffer,
        length: usize,
    ) -> Result<Later<Vec<T>>> {
        let total = length * size_of::<T>();
        let piece_bytes = self.piece_bytes();
        self.set_aside.retain(|copy| copy.strong_count() > 0);
        let waiting: usize = self.set_aside.iter().filter_map(Weak::upgrade).map(|bytes| *bytes).sum();
        if waiting + total > MAX_SET_ASIDE {
            return Ok(ready(self.read(buffer, 0..length).await?));
        }
        let entry = Arc::new(total);
        self.set_aside.push(Arc::downgrade(&entry));
        let mut readbacks = Vec::new();
        for offset in (0..total).step_by(piece_bytes) {
            let bytes = piece_bytes.min(total - offset);
            let mut readback = Readback::new(&self.gpu, bytes)?;
            readback.begin(self, buffer, offset, bytes)?;
            readbacks.push(readback);
        }
        let gpu = self.gpu.clone();
        Ok(Box::pin(async move {
            let mut data = bytemuck::zeroed_vec(length);
            let pieces = bytemuck::cast_slice_mut::<T, u8>(&mut data).chunks_mut(piece_bytes);
            for (mut readback, piece) in readbacks.into_iter().zip(pieces) {
                readback.finish(&gpu, piece).await?;
            }
            drop(entry);
            Ok(data)
        }))
    }
}
