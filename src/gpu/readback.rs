//! Bringing a buffer back to the host while later work runs.

use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::Pod;
use futures_channel::oneshot;

use super::device::Gpu;
use super::pass_counter::COUNTER_BYTES;
use super::stream::Stream;
use super::wait::{Later, ready};
use crate::error::Result;

/// Bytes at the start of a staging buffer, for the device's count of passes.
const HEADER_BYTES: usize = 16;
/// The most bytes that [`Stream::read_later`] leaves waiting in staging buffers. A read that would go over this is done
/// at once, a piece at a time.
const MAX_DEFERRED_BYTES: usize = 256 << 20;

/// A reusable staging buffer, through which one copy at a time comes back to the host.
pub(crate) struct Readback {
    staging: wgpu::Buffer,
    /// The submission that holds the copy, from `begin` until `finish`.
    submission: Option<wgpu::SubmissionIndex>,
    /// Gets the outcome of mapping the buffer. It is there from `begin` until the buffer is unmapped again.
    mapping: Option<oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>>,
    /// How many passes the device should have run when it makes the copy.
    expected_passes: u32,
}

impl Readback {
    /// Creates a staging buffer for copies of up to `bytes`.
    pub(crate) fn new(gpu: &Gpu, bytes: usize) -> Result<Self> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = gpu.guard(|| Ok(gpu.buffer("readback", (HEADER_BYTES + bytes) as u64, usage)))?;
        Ok(Self { staging, submission: None, mapping: None, expected_passes: 0 })
    }

    /// Starts copying `bytes` from `offset` in `buffer`, after the commands so far.
    pub(crate) fn begin(
        &mut self,
        stream: &mut Stream,
        buffer: &wgpu::Buffer,
        offset: usize,
        bytes: usize,
    ) -> Result<()> {
        // If the future that was to finish the last copy was dropped, another thread may be mapping that buffer now.
        if self.mapping.is_some() {
            *self = Self::new(&stream.gpu, self.staging.size() as usize - HEADER_BYTES)?;
        }
        // A pass of its own makes the count differ from any that the staging buffer still holds.
        stream.batch.empty_pass();
        stream.batch.copy_to(buffer, offset as u64, &self.staging, HEADER_BYTES as u64, bytes as u64);
        stream.batch.copy(&stream.counter.buffer, 0, &self.staging, COUNTER_BYTES as u64);
        stream.submit()?;
        stream.transferred += bytes as u64;
        #[cfg(test)]
        {
            stream.readbacks += 1;
        }
        self.submission = stream.last_submission();
        self.expected_passes = stream.counter.recorded;
        let (sender, receiver) = oneshot::channel();
        self.mapping = Some(receiver);
        stream.gpu.guard(|| {
            self.staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            Ok(())
        })
    }

    /// Waits for the copy that [`begin`](Self::begin) started, and fills `into` from it. Later commands are not waited
    /// for. It fails if the device has left out any pass before the copy.
    pub(crate) async fn finish(&mut self, gpu: &Gpu, into: &mut [u8]) -> Result<()> {
        gpu.wait(self.submission.take()).await?;
        if let Some(mapping) = &mut self.mapping {
            // A failure shows when the range is asked for.
            _ = mapping.await;
        }
        self.mapping = None;
        let passes: u32 = gpu.guard(|| {
            let mapped = self.staging.get_mapped_range(..).map_err(|error| gpu.failure(error))?;
            let passes = bytemuck::pod_read_unaligned(&mapped[..COUNTER_BYTES]);
            into.copy_from_slice(&mapped[HEADER_BYTES..][..into.len()]);
            drop(mapped);
            self.staging.unmap();
            Ok(passes)
        })?;
        if passes == self.expected_passes {
            return Ok(());
        }
        Err(gpu.failure(format_args!(
            "the driver dropped work without reporting it, as it may when it runs out of memory or time: it ran \
             {passes} of {} passes",
            self.expected_passes
        )))
    }
}

impl Stream {
    /// Waits for the commands so far, and fails if the device has left out any pass.
    #[cfg(feature = "export")]
    pub(crate) async fn check_passes(&mut self) -> Result<()> {
        let counter = self.counter.buffer.clone();
        self.read::<u32>(&counter, 0..1).await?;
        Ok(())
    }

    /// Reads back the elements of `buffer` in `range`, after the commands so far. It waits for them.
    pub(crate) async fn read<T: Pod + Send>(&mut self, buffer: &wgpu::Buffer, range: Range<usize>) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(range.len());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        let piece_bytes = self.piece_bytes();
        let mut readback = Readback::new(&self.gpu, bytes.len().min(piece_bytes))?;
        for (index, piece) in bytes.chunks_mut(piece_bytes).enumerate() {
            let offset = range.start * size_of::<T>() + index * piece_bytes;
            readback.begin(self, buffer, offset, piece.len())?;
            readback.finish(&self.gpu, piece).await?;
        }
        Ok(data)
    }

    /// Starts reading back the first `length` elements of `buffer`, after the commands so far. It waits for them only
    /// if the deferred reads would go over [`MAX_DEFERRED_BYTES`].
    pub(crate) async fn read_later<T: Pod + Send>(
        &mut self,
        buffer: &wgpu::Buffer,
        length: usize,
    ) -> Result<Later<Vec<T>>> {
        let total_bytes = length * size_of::<T>();
        let piece_bytes = self.piece_bytes();
        self.deferred_reads.retain(|read| read.strong_count() > 0);
        let deferred_bytes: usize = self.deferred_reads.iter().filter_map(Weak::upgrade).map(|bytes| *bytes).sum();
        if deferred_bytes + total_bytes > MAX_DEFERRED_BYTES {
            return Ok(ready(self.read(buffer, 0..length).await?));
        }
        let reservation = Arc::new(total_bytes);
        self.deferred_reads.push(Arc::downgrade(&reservation));
        let mut readbacks = Vec::new();
        for offset in (0..total_bytes).step_by(piece_bytes) {
            let bytes = piece_bytes.min(total_bytes - offset);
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
            drop(reservation);
            Ok(data)
        }))
    }
}
