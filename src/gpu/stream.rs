//! A stream of commands to a GPU. Commands gather, and go in short submissions of which few are ever in flight.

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
/// Enough to keep the GPU busy, and few enough that the host notices an interrupt soon.
const MAX_IN_FLIGHT: usize = 3;
/// The most bytes in one piece of a transfer.
const PIECE: usize = 1 << 24;

pub(crate) struct Stream {
    pub gpu: Arc<Gpu>,
    pub batch: Batch,
    slots: Slots,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    timer: Option<Timer>,
    pub(super) counter: PassCounter,
    pub(super) transferred: u64,
    /// The bytes of each copy that has been set aside for the host. An entry dies when its copy is collected.
    pub(super) set_aside: Vec<Weak<usize>>,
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
            set_aside: Vec::new(),
        })
    }

    /// Does a [`flush`](Self::flush) if enough has gathered for a submission.
    pub(crate) async fn flush_if_full(&mut self) -> Result<()> {
        let is_full = submission_length(&self.batch.ops, self.gpu.budget()) < self.batch.ops.len();
        if is_full { self.flush().await } else { Ok(()) }
    }

    /// Submits all that has gathered, and waits until no more than [`MAX_IN_FLIGHT`] submissions are unfinished.
    pub(crate) async fn flush(&mut self) -> Result<()> {
        self.submit()?;
        if self.in_flight.len() > MAX_IN_FLIGHT {
            let latest_to_wait_for = self.in_flight.drain(..self.in_flight.len() - MAX_IN_FLIGHT).next_back();
            self.gpu.wait(latest_to_wait_for).await?;
        }
        Ok(())
    }

    /// Submits all that has gathered, and does not wait.
    pub(crate) fn submit(&mut self) -> Result<()> {
        let gpu = self.gpu.clone();
        let gathered = std::mem::take(&mut self.batch.ops);
        let mut rest = gathered.as_slice();
        while !rest.is_empty() {
            let (ops, later) = rest.split_at(submission_length(rest, gpu.budget()));
            rest = later;
            let submission = gpu.guard(|| {
                gpu.queue.write_buffer(&self.slots.buffer, 0, &batch::slots(ops));
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                batch::encode(ops, &self.slots, &mut encoder, self.timer.as_mut(), Some(&mut self.counter));
                Ok(gpu.submit(Some(encoder.finish())))
            })?;
            self.in_flight.push_back(submission);
            self.transferred += (ops.len() * OP_BYTES) as u64;
        }
        Ok(())
    }

    /// Submits all that has gathered, and waits until the GPU has done it.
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
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            self.write(buffer, first * size_of::<T>() + index * PIECE, piece)?;
            if piece.len() > PIECE / 16 {
                self.finish().await?;
            }
        }
        Ok(())
    }

    /// Transfers go in pieces of this size, so that staging memory stays small.
    pub(super) fn piece_bytes(&self) -> usize {
        (PIECE as u64).min(self.gpu.limits.max_buffer_size / 2) as usize & !15
    }

    /// The bytes of arrays and of uniforms that have gone to the device or come back.
    pub(crate) fn transferred(&self) -> u64 {
        self.transferred
    }

    /// Starts timing dispatches, in place of those timed before, or stops.
    pub(crate) fn set_timed(&mut self, timed: bool) {
        let Some(timer) = &mut self.timer else { return };
        self.batch.timed = timed;
        if timed {
            timer.names.clear();
            self.batch.ops.iter_mut().for_each(|op| op.timed = false);
        }
    }

    /// Stops timing, and gives the name and milliseconds of each dispatch timed; none where timestamps do not work.
    pub(crate) async fn times(&mut self) -> Result<Vec<(&'static str, f64)>> {
        self.set_timed(false);
        self.submit()?;
        let Some(timer) = self.timer.as_ref().filter(|timer| !timer.names.is_empty()) else { return Ok(Vec::new()) };
        let names = timer.names.clone();
        let timestamps = timer.timestamps.clone();
        let stamps: Vec<[u64; 2]> = self.read(&timestamps, 0..names.len()).await?;
        let ms_per_tick = f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let spans = stamps.iter().map(|[start, end]| end.saturating_sub(*start) as f64 * ms_per_tick);
        let times: Vec<_> = names.into_iter().zip(spans).collect();
        Ok(if times.iter().any(|(_, ms)| *ms > 0.0) { times } else { Vec::new() })
    }
}

/// How many of `ops` go in the next submission.
fn submission_length(ops: &[Op], budget: u64) -> usize {
    let mut cost = 0;
    let fits = |op: &&Op| {
        let first = cost == 0;
        cost += op.cost;
        first || cost <= budget
    };
    ops.iter().take(MAX_OPS).take_while(fits).count()
}
