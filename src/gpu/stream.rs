//! A stream of commands to a GPU. Commands are queued, and go in short submissions of which few are ever in flight.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use bytemuck::Pod;

use super::batch::{self, Batch, OP_BYTES, Op, Slots};
use super::device::Gpu;
use super::pass_counter::PassCounter;
use super::timer::Timer;
use crate::error::Result;

/// The most commands in one submission.
const MAX_OPS: usize = 256;
/// The most unfinished submissions after a flush: enough to keep the GPU busy, and few enough that the host notices an
/// interrupt soon.
const MAX_IN_FLIGHT: usize = 3;
/// The most bytes in one piece of a transfer.
const PIECE_BYTES: usize = 1 << 24;
/// An upload waits for the GPU after each piece of more than this many bytes.
const LARGE_PIECE_BYTES: usize = PIECE_BYTES / 16;

/// An ordered stream of commands to one GPU, with the uploads and readbacks between them.
pub(crate) struct Stream {
    pub gpu: Arc<Gpu>,
    /// The commands that have not been submitted yet.
    pub batch: Batch,
    /// The uniforms of one submission. Each submission writes over the last one's.
    slots: Slots,
    /// The submissions that may be unfinished, oldest first.
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    /// The timer of dispatches, or `None` if the device has no timestamp queries.
    timer: Option<Timer>,
    pub(super) counter: PassCounter,
    /// The bytes that have gone to the device or come back.
    pub(super) transferred: u64,
    /// How many readbacks have begun.
    #[cfg(test)]
    pub readbacks: u64,
    /// The size in bytes of each unfinished [`read_later`](Self::read_later). An entry dies when its read is finished
    /// or dropped.
    pub(super) deferred_reads: Vec<Weak<usize>>,
}

impl Stream {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        Ok(Self {
            gpu: gpu.clone(),
            batch: Batch::new(gpu),
            slots: Slots::new(gpu, gpu.buffer("uniforms", (MAX_OPS * OP_BYTES) as u64, usage)),
            in_flight: VecDeque::new(),
            timer: Timer::new(gpu),
            counter: PassCounter::new(gpu)?,
            transferred: 0,
            #[cfg(test)]
            readbacks: 0,
            deferred_reads: Vec::new(),
        })
    }

    /// Does a [`flush`](Self::flush) if more commands are pending than one submission holds.
    pub(crate) async fn flush_if_full(&mut self) -> Result<()> {
        let is_full = submission_length(&self.batch.ops, self.gpu.budget()) < self.batch.ops.len();
        if is_full { self.flush().await } else { Ok(()) }
    }

    /// Submits all pending commands, and waits until no more than [`MAX_IN_FLIGHT`] submissions are unfinished.
    pub(crate) async fn flush(&mut self) -> Result<()> {
        self.submit()?;
        if self.in_flight.len() > MAX_IN_FLIGHT {
            let excess = self.in_flight.len() - MAX_IN_FLIGHT;
            let latest_to_wait_for = self.in_flight.drain(..excess).next_back();
            self.gpu.wait(latest_to_wait_for).await?;
        }
        Ok(())
    }

    /// Submits all pending commands, and does not wait.
    pub(crate) fn submit(&mut self) -> Result<()> {
        let gpu = self.gpu.clone();
        let pending = std::mem::take(&mut self.batch.ops);
        let mut rest = pending.as_slice();
        while !rest.is_empty() {
            let (ops, later) = rest.split_at(submission_length(rest, gpu.budget()));
            rest = later;
            let submission = gpu.guard(|| {
                gpu.queue.write_buffer(&self.slots.buffer, 0, &batch::slot_bytes(ops));
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                batch::encode(ops, &self.slots, &mut encoder, self.timer.as_mut(), Some(&mut self.counter));
                Ok(gpu.submit(Some(encoder.finish())))
            })?;
            self.in_flight.push_back(submission);
            self.transferred += (ops.len() * OP_BYTES) as u64;
        }
        Ok(())
    }

    /// Submits all pending commands, and waits until the GPU has run them.
    pub(crate) async fn finish(&mut self) -> Result<()> {
        self.submit()?;
        self.in_flight.clear();
        self.gpu.wait(None).await
    }

    pub(super) fn last_submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.in_flight.back().cloned()
    }

    /// Writes `data` from element `first` of `buffer`, after the commands so far and before any later ones. It does not
    /// wait, so the driver holds a copy for a while. Data that may be large goes by [`upload`](Self::upload).
    pub(crate) fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, first: usize, data: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        let offset = (first * size_of::<T>()) as u64;
        if bytes.len() <= OP_BYTES {
            if !bytes.is_empty() {
                self.batch.upload(buffer, offset, bytes);
            }
            return Ok(());
        }
        self.submit()?;
        self.transferred += bytes.len() as u64;
        self.gpu.guard(|| {
            self.gpu.queue.write_buffer(buffer, offset, bytes);
            self.gpu.submit(None);
            Ok(())
        })
    }

    /// Does a [`write`](Self::write) in pieces, and waits after each large one, so that staging memory stays small.
    pub(crate) async fn upload<T: Pod + Sync>(
        &mut self,
        buffer: &wgpu::Buffer,
        first: usize,
        data: &[T],
    ) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        for (index, piece) in bytes.chunks(PIECE_BYTES).enumerate() {
            self.write(buffer, first * size_of::<T>() + index * PIECE_BYTES, piece)?;
            if piece.len() > LARGE_PIECE_BYTES {
                self.finish().await?;
            }
        }
        Ok(())
    }

    /// Returns the most bytes in one piece of a readback, a multiple of 16. Pieces keep staging memory small.
    pub(super) fn piece_bytes(&self) -> usize {
        let bytes = (PIECE_BYTES as u64).min(self.gpu.limits.max_buffer_size / 2) as usize;
        bytes - bytes % 16
    }

    /// Returns the bytes of arrays and of uniforms that have gone to the device or come back.
    pub(crate) fn transferred(&self) -> u64 {
        self.transferred
    }

    /// Starts or stops timing dispatches. Starting discards the times so far.
    pub(crate) fn set_timed(&mut self, timed: bool) {
        let Some(timer) = &mut self.timer else { return };
        self.batch.timed = timed;
        if timed {
            timer.names.clear();
            for op in &mut self.batch.ops {
                op.timed = false;
            }
        }
    }

    /// Stops timing, and returns the label and milliseconds of each timed dispatch. The list is empty where timestamps
    /// do not work.
    pub(crate) async fn times(&mut self) -> Result<Vec<(&'static str, f64)>> {
        self.set_timed(false);
        self.submit()?;
        let Some(timer) = self.timer.as_ref().filter(|timer| !timer.names.is_empty()) else { return Ok(Vec::new()) };
        let names = timer.names.clone();
        let timestamps = timer.timestamps.clone();
        let stamps: Vec<[u64; 2]> = self.read(&timestamps, 0..names.len()).await?;
        let ms_per_unit = f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let spans = stamps.iter().map(|[start, end]| end.saturating_sub(*start) as f64 * ms_per_unit);
        let times: Vec<_> = names.into_iter().zip(spans).collect();
        Ok(if times.iter().any(|(_, ms)| *ms > 0.0) { times } else { Vec::new() })
    }
}

/// Returns how many of `ops` go in the next submission: as many as fit `budget`, up to [`MAX_OPS`]. The first command
/// that costs anything always goes, even if it is over the budget alone.
fn submission_length(ops: &[Op], budget: u64) -> usize {
    let mut cost = 0;
    let mut length = 0;
    for op in ops.iter().take(MAX_OPS) {
        let is_first_with_cost = cost == 0;
        cost += op.cost;
        if cost > budget && !is_first_with_cost {
            break;
        }
        length += 1;
    }
    length
}
