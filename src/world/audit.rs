//! The audit: the host repeats a sample of a GPU's steering, on a sample of ticks.

use std::time::{Duration, Instant};

use super::backend::Backend;
use super::running::World;
use crate::error::{Error, Result};
use crate::land::Land;
use crate::systems::flock::{Body, TickParams, audit};

/// A tick is audited only while audits have taken under this share of the time so far.
const SHARE: f64 = 0.02;

/// What an audit has covered. Which ticks it takes depends on the clock on the wall, and no result depends on that.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Ticks on which every flock was checked.
    pub ticks: u64,
    /// Agents whose step the host repeated.
    pub agents: u64,
    /// The time that it took.
    pub spent: Duration,
    began: Instant,
}

impl Audit {
    #[cfg(feature = "export")]
    pub(crate) fn begin() -> Self {
        Self { ticks: 0, agents: 0, spent: Duration::ZERO, began: Instant::now() }
    }

    pub(super) fn is_due(&mut self) -> bool {
        let due = self.spent <= self.began.elapsed().mul_f64(SHARE);
        self.ticks += u64::from(due);
        due
    }
}

impl World {
    /// Steps one flock, and checks it. Forces are checked too; other accumulators are taken from the device as they are.
    pub(super) fn step_audited(&mut self, flock: usize, tick_params: &TickParams) -> Result<()> {
        let (units, layout) = (self.flocks[flock].units, self.routes.table.layout);
        // The GPU's own work would be waited for sooner or later, so it is no cost of the audit.
        self.wait()?;
        let began = Instant::now();
        let before = self.backend.bodies(flock, units.capacity)?;
        let (cells, currents) = (self.backend.cells()?, self.backend.currents()?);
        let mut fields = vec![0; if tick_params.steering.follow == 0 { 0 } else { layout.start_of(layout.slots) }];
        if tick_params.steering.follow != 0 {
            layout.put(
                &mut fields,
                tick_params.steering.collision.slot,
                &self.backend.field(tick_params.steering.collision.slot)?,
            );
        }
        let (reading, Backend::Gpu(on)) = (began.elapsed(), &mut self.backend) else {
            return self.backend.step_flock(flock, tick_params);
        };
        on.steer(flock, tick_params)?;
        on.stream.finish()?;
        let (began, mut after) = (Instant::now(), Vec::with_capacity(before.len()));
        on.flocks[flock].read(&mut on.stream, |bodies| after.extend_from_slice(bodies))?;
        let has_pre_step = tick_params.around_step().is_some_and(|effect_params| effect_params.has_pre_step());
        let accumulators = if has_pre_step { on.flocks[flock].read_accumulators(&mut on.stream)? } else { Vec::new() };
        let land = Land { cells: &cells, currents: &currents, fields: &fields };
        let outcome = audit(&units, tick_params, land, [before, after], &accumulators);
        on.post_step(flock, tick_params)?;
        let agents = outcome.map_err(|(expected, found)| {
            let show = |body: Body| format!("at {} moving {}", units.agent(&body).position, units.agent(&body).velocity);
            Error::Device(format!(
                "the audit failed on {} (driver {}): on tick {} agent {} of flock `{}` should be {}, and is {}; render on \
                 the device `cpu`, and please report this driver",
                self.device().name(),
                self.device().driver(),
                self.signed_tick() + 1.0,
                expected.id,
                self.scene.flocks[flock].name,
                show(expected),
                found.map_or("missing".into(), show),
            ))
        })?;
        if let Some(audit) = &mut self.audit {
            (audit.agents, audit.spent) = (audit.agents + agents, audit.spent + reading + began.elapsed());
        }
        Ok(())
    }
}
