//! The audit: the host repeats a sample of a GPU's steering, on a sample of ticks.

use std::time::Duration;

use web_time::Instant;

use super::running::World;
use crate::error::{Error, Result};
use crate::land::Land;
use crate::systems::flock::{Body, Mismatch, TickParams, audit};
#[cfg(feature = "3d")]
use crate::systems::flock3d;

/// A tick is audited only while audits have taken under this share of the time so far.
const MAX_TIME_SHARE: f64 = 0.02;

/// What an audit has covered. Which ticks it takes depends on wall-clock time, and no result depends on that.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(alias = "spot_check")]
pub struct Audit {
    /// Ticks on which every flock was checked.
    pub ticks: u64,
    /// Agents whose step the host repeated.
    pub agents: u64,
    /// The time that the audit has taken.
    pub spent: Duration,
    /// When auditing was turned on.
    began: Instant,
}

impl Audit {
    #[cfg(feature = "export")]
    pub(crate) fn begin() -> Self {
        Self { ticks: 0, agents: 0, spent: Duration::ZERO, began: Instant::now() }
    }

    /// Returns whether this tick is to be audited, and counts it if so.
    pub(super) fn begin_tick(&mut self) -> bool {
        let is_due = self.spent <= self.began.elapsed().mul_f64(MAX_TIME_SHARE);
        self.ticks += u64::from(is_due);
        is_due
    }
}

/// A copy on the host of what a flock reads of the terrain and routes.
#[derive(Default)]
struct LandCopy {
    cells: Vec<u8>,
    currents: Vec<u32>,
    fields: Vec<u32>,
}

impl World {
    /// Steps one flock on a GPU, and checks a sample of it on the host. The check covers forces, but takes what the
    /// pre-step added to the steering from the device, on trust.
    pub(super) async fn step_audited(&mut self, flock: usize, params: &TickParams) -> Result<()> {
        // The GPU's own work would be waited for sooner or later, so it is no cost of the audit.
        self.wait_async().await?;
        let began = Instant::now();
        let before = self.systems.flocks.bodies(&mut self.backend, flock).await?;
        let copy = self.copy_land(params).await?;
        let time_before_step = began.elapsed();

        let flocks = &mut self.systems.flocks;
        let stream = self.backend.gpu_stream();
        flocks.step_on_gpu(stream, flock, params).await?;
        stream.finish().await?;

        let began = Instant::now();
        let on_gpu = &flocks.on_gpu()[flock];
        let mut after = Vec::with_capacity(before.len());
        on_gpu.read(stream, |bodies| after.extend_from_slice(bodies)).await?;
        let has_pre_step = params.active_effects().is_some_and(|effects| effects.has_pre_step());
        let accumulators = if has_pre_step { on_gpu.read_accumulators(stream).await? } else { Vec::new() };
        let land = Land { cells: &copy.cells, currents: &copy.currents, fields: &copy.fields };
        let outcome = audit(&flocks.states[flock].units, params, land, before, &after, &accumulators);
        flocks.post_step_on_gpu(stream, flock, params).await?;

        let agents = outcome.map_err(|mismatch| self.audit_failure(flock, mismatch))?;
        if let Some(audit) = &mut self.audit {
            audit.agents += agents;
            audit.spent += time_before_step + began.elapsed();
        }
        Ok(())
    }

    /// Does the same for one flock of a 3D world.
    #[cfg(feature = "3d")]
    pub(super) async fn step_audited_3d(&mut self, flock: usize, params: &flock3d::TickParams) -> Result<()> {
        let audited = self.systems.flocks3d.step_audited(self.backend.gpu_stream(), flock, params).await?;
        if let Some((id, states)) = audited.mismatch {
            return Err(self.failure_of(flock, id, states));
        }
        if let Some(audit) = &mut self.audit {
            audit.agents += audited.agents;
            audit.spent += audited.spent;
        }
        Ok(())
    }

    /// Reads the terrain, and the one route field that a flock with these `params` follows.
    async fn copy_land(&mut self, params: &TickParams) -> Result<LandCopy> {
        let Some(terrain) = &self.systems.terrain else { return Ok(LandCopy::default()) };
        let cells = terrain.read_cells(&mut self.backend).await?;
        let currents = terrain.read_currents(&mut self.backend).await?;
        let mut fields = Vec::new();
        if params.steering.follow != 0 {
            let layout = self.systems.routes.state.table.layout;
            let slot = params.steering.collision.slot;
            let field = self.systems.routes.read_field(&mut self.backend, slot).await?;
            fields.resize(layout.start_of(layout.slots), 0);
            layout.put(&mut fields, slot, &field);
        }
        Ok(LandCopy { cells, currents, fields })
    }

    /// Returns the error that reports an agent that the GPU stepped wrongly.
    fn audit_failure(&self, flock: usize, Mismatch { expected, actual }: Mismatch) -> Error {
        let show = |body: Body| {
            let agent = self.systems.flocks.states[flock].units.agent(&body);
            format!("at {} moving {}", agent.position, agent.velocity)
        };
        self.failure_of(flock, expected.id, [show(expected), actual.map_or("missing".into(), show)])
    }

    /// Returns the error for an agent whose state should be as `expected`, and is not.
    fn failure_of(&self, flock: usize, id: u32, [expected, actual]: [String; 2]) -> Error {
        Error::Device(format!(
            "the audit failed on {} (driver {}): on tick {} agent {id} of flock `{}` should be {expected}, and is {actual}; render on \
             the device `cpu`, and please report this driver",
            self.device().name(),
            self.device().driver(),
            self.signed_tick() + 1.0,
            self.scene.flocks[flock].name,
        ))
    }
}
