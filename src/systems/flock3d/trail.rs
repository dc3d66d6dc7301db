//! A 3D flock's trails. They are kept in the world and not on a canvas, so they are right wherever the camera goes.
//!
//! Every few ticks, each agent's position is kept as a *knot*. A trail is the straight pieces between its knots.

use std::collections::VecDeque;

use glam::IVec3;

use super::SHARED;
use super::gpu::Pool;
use super::system::Flocks3d;
use crate::error::{Error, Result};
use crate::gpu::{Backend, Gpu, OnDevice, Shader, Work, check_memory, ready, shader, uniform};
use crate::record::{PendingWriter, Reader, ensure_valid};
use crate::scene::Resolved;

/// The knots that the trails of one flock share, unless it is very large or very small.
const KNOTS_IN_FLOCK: u32 = 1 << 21;
/// The half-lives after which a trail has faded to nothing.
const HALF_LIVES: f64 = 5.0;

pub(super) const KEEP_KNOTS: Shader = shader!("trail", Pool, ["flock3d/keep_knots"], uses: [SHARED], structs: [Knot]);

uniform! {
    /// Where one agent was. It is all zero if the id was free.
    struct Knot {
        position: IVec3,
        is_alive: u32,
    }
}

impl Knot {
    #[inline(always)]
    pub(super) fn position_if_alive(&self) -> Option<IVec3> {
        (self.is_alive != 0).then_some(self.position)
    }
}

/// Every id's knot at one moment.
pub(super) type Knots = OnDevice<Vec<Knot>, wgpu::Buffer>;

/// The knots of one flock, each with the clock that it was kept at, newest first.
#[derive(Default)]
pub(crate) struct Trail(pub(super) VecDeque<(u64, Knots)>);

/// A trail from a checkpoint, which has been checked.
pub(crate) struct SavedTrail(Vec<(u64, Vec<Knot>)>);

/// Returns the most knots in one trail of a flock of this `capacity`.
fn max_knots(capacity: u32) -> usize {
    (KNOTS_IN_FLOCK / capacity.max(1)).clamp(12, 128) as usize
}

/// Returns how many ticks a trail lasts.
fn length_of(scene: &Resolved) -> f64 {
    HALF_LIVES * scene.look.trail * scene.timing.tick_rate
}

/// Returns the strength of a trail where it is so many `ticks` old, from 1 down to 0.
pub(super) fn strength_after(scene: &Resolved, ticks: f64) -> f64 {
    let at_end = libm::exp2(-HALF_LIVES);
    ((libm::exp2(-HALF_LIVES * ticks / length_of(scene)) - at_end) / (1.0 - at_end)).max(0.0)
}

fn allocate(gpu: &Gpu, capacity: u32) -> Result<wgpu::Buffer> {
    gpu.guard(|| Ok(gpu.storage("knots", u64::from(capacity) * size_of::<Knot>() as u64)))
}

impl Trail {
    /// Keeps a knot for each agent of `flock`, if one is due at `clock`. A flock that shows no trail loses its knots.
    pub(crate) fn keep(
        &mut self,
        backend: &mut Backend,
        scene: &Resolved,
        flocks: &Flocks3d,
        flock: usize,
        clock: u64,
    ) -> Result<()> {
        let length = length_of(scene);
        if length == 0.0 || scene.flocks[flock].settings.trail_width == 0.0 {
            self.0.clear();
            return Ok(());
        }
        let capacity = flocks.states[flock].units.capacity;
        let max_knots = max_knots(capacity);
        // One knot is spare for the piece at the head, and one for a short piece at the seam of a loop.
        let interval = (length / (max_knots - 2) as f64).ceil() as u64;
        if !scene.repeating_tick(clock).is_multiple_of(interval) {
            return Ok(());
        }
        let showing = self.0.iter().take_while(|(kept, _)| ((clock - kept) as f64) < length).count();
        let spare = self.0.drain((showing + 1).min(max_knots - 1).min(self.0.len())..).next().map(|(_, knots)| knots);
        let knots = match &flocks.arrays {
            OnDevice::Cpu(on) => {
                if spare.is_none() {
                    let too_large = |why| Error::input(format!("the trails of `{}`: {why}", scene.flocks[flock].name));
                    check_memory(u64::from(capacity) * size_of::<Knot>() as u64).map_err(too_large)?;
                }
                let mut knots = vec![Knot::default(); capacity as usize];
                for body in &on.flocks[flock].bodies {
                    knots[body.id as usize] = Knot { position: body.position, is_alive: 1 };
                }
                OnDevice::Cpu(knots)
            }
            OnDevice::Gpu(on) => {
                let stream = backend.gpu_stream();
                let gpu = &stream.gpu;
                let knots = spare.map_or_else(|| allocate(gpu, capacity), |knots| Ok(knots.gpu().clone()))?;
                let buffers = [("bodies", &on.flocks[flock].bodies), ("knots", &knots)];
                let pass = gpu.guard(|| Ok(gpu.kernel(&KEEP_KNOTS, &[])?.bind(&buffers)))?;
                stream.batch.dispatch(&pass, &Pool { capacity }, Work::light(capacity));
                OnDevice::Gpu(knots)
            }
        };
        self.0.push_front((clock, knots));
        Ok(())
    }

    /// Adds the trail of a flock of this `capacity` to a checkpoint.
    pub(crate) async fn save(&self, backend: &mut Backend, capacity: u32, to: &mut PendingWriter) -> Result<()> {
        to.now.list(&self.0.iter().map(|(clock, _)| *clock).collect::<Vec<u64>>());
        for (_, knots) in &self.0 {
            to.list_later(match knots {
                OnDevice::Cpu(knots) => ready(knots.clone()),
                OnDevice::Gpu(knots) => backend.gpu_stream().read_later(knots, capacity as usize).await?,
            });
        }
        Ok(())
    }
}

impl SavedTrail {
    /// Reads what [`Trail::save`] wrote of `flock`, by the time that the world's clock was at `clock`.
    pub(crate) fn read(from: &mut Reader, flocks: &Flocks3d, flock: usize, clock: u64) -> Result<Self> {
        let units = &flocks.states[flock].units;
        let clocks: Vec<u64> = from.list()?;
        ensure_valid(
            clocks.len() <= max_knots(units.capacity)
                && clocks.is_sorted_by(|a, b| a > b)
                && clocks.iter().all(|&kept| kept <= clock),
        )?;
        let mut saved = Vec::new();
        for kept in clocks {
            let knots: Vec<Knot> = from.list_of(units.capacity as usize)?;
            ensure_valid(knots.iter().all(|knot| units.space.holds(knot.position)))?;
            saved.push((kept, knots));
        }
        Ok(Self(saved))
    }

    /// Puts the knots on a device.
    pub(crate) async fn into_trail(self, backend: &mut Backend) -> Result<Trail> {
        let mut trail = Trail::default();
        for (clock, knots) in self.0 {
            let knots = match backend.stream() {
                None => OnDevice::Cpu(knots),
                Some(stream) => {
                    let buffer = allocate(&stream.gpu, knots.len() as u32)?;
                    stream.upload(&buffer, 0, &knots).await?;
                    OnDevice::Gpu(buffer)
                }
            };
            trail.0.push_back((clock, knots));
        }
        Ok(trail)
    }
}
