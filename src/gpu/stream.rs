//! A world's way to its GPU: commands gather, and go in short submissions of which few are ever in flight.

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

    /// Submits what has gathered, if it is enough for a submission.
    pub(crate) fn flush_if_full(&mut self) -> Result<()> {
        let full = submission_length(&self.batch.ops, self.gpu.budget()) < self.batch.ops.len();
        if full { self.flush() } else { Ok(()) }
    }

    /// Submits all that has gathered.
    pub(crate) fn flush(&mut self) -> Result<()> {
        let (gpu, ops) = (self.gpu.clone(), std::mem::take(&mut self.batch.ops));
        let mut rest = ops.as_slice();
        while let Some(ops) = rest.split_off(..submission_length(rest, gpu.budget())).filter(|ops| !ops.is_empty()) {
            if self.in_flight.len() >= MAX_IN_FLIGHT {
                pollster::block_on(gpu.wait(self.in_flight.pop_front()))?;
            }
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
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.flush()?;
        self.in_flight.clear();
        pollster::block_on(self.gpu.wait(None))
    }

    pub(super) fn last_submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.in_flight.back().cloned()
    }

    /// Writes `data` from element `first` of `buffer`, after the commands so far and before any later ones.
    pub(crate) fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, first: usize, data: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        if bytes.len() <= OP_BYTES {
            if !bytes.is_empty() {
                self.batch.upload(buffer, (first * size_of::<T>()) as u64, bytes);
            }
            return Ok(());
        }
        self.flush()?;
        self.transferred += bytes.len() as u64;
        let gpu = self.gpu.clone();
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            gpu.guard(|| {
                gpu.queue.write_buffer(buffer, (first * size_of::<T>() + index * PIECE) as u64, piece);
                Ok(gpu.submit(None))
            })?;
            if piece.len() > PIECE / 16 {
                self.finish()?;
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
    pub(crate) fn times(&mut self) -> Result<Vec<(&'static str, f64)>> {
        self.set_timed(false);
        self.flush()?;
        let Some(timer) = self.timer.as_ref().filter(|timer| !timer.names.is_empty()) else { return Ok(Vec::new()) };
        let (names, timestamps) = (timer.names.clone(), timer.timestamps.clone());
        let stamps: Vec<[u64; 2]> = self.read(&timestamps, 0..names.len())?;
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
