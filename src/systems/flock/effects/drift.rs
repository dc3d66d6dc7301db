//! The last of the pre-step: following a shared field, and each agent's own top speed. Twin of
//! `shaders/effects/drift.wgsl`.

use glam::IVec2;

use super::super::attributes::{Attributes, SteerAccumulator};
use super::super::body::Body;
use super::params::TickContext;
use crate::appearance::variation::{VARY_SPEED, Variation};
use crate::gpu::uniform;
use crate::land::FlowReader;
use crate::math::{mul_q15, unit};

uniform! {
    /// What a flock's `flow_field` and `speed_spread` do in one tick.
    struct Drift {
        field: FlowReader,
        variation: Variation,
        /// The weight along the field, as a Q15 share of the flock's total. It is zero if there is no field.
        flow: i32,
        /// The most by which an agent's top speed is lower, in units of velocity.
        speed_spread: i32,
    }
}

impl Drift {
    /// Returns the drift of this tick, if there is any. `share` turns a weight into a Q15 share of the total.
    pub(super) fn new(now: &TickContext, share: impl Fn(f64) -> i32) -> Option<Self> {
        let flock = &now.flock.settings;
        let mut drift = Self {
            variation: Variation::new(now.scene, now.flock),
            speed_spread: (f64::from(now.units.speed(flock.max_speed)) * flock.speed_spread) as i32,
            ..Self::default()
        };
        if let Some(field) = now.scene.field(&flock.flow_field) {
            drift.field =
                FlowReader::new(now.scene, field, now.clock, now.units.to_points(), now.units.size.as_dvec2());
            drift.flow = share(flock.flow);
        }
        (drift.flow | drift.speed_spread != 0).then_some(drift)
    }

    /// Adds to one agent's steering. `directions` are those of the field's picture.
    #[inline(always)]
    pub(super) fn apply(&self, directions: &[u32], body: &Body, attributes: &Attributes, sums: &mut SteerAccumulator) {
        if self.flow != 0 {
            let way = self.field.facing(self.field.read(directions, body.position), unit(body.facing()));
            sums.pull += way * self.flow;
            sums.drag += if way == IVec2::ZERO { 0 } else { self.flow };
        }
        let slowness = self.variation.share(self.variation.seed_of(body.id, attributes), VARY_SPEED);
        sums.speed_bonus -= mul_q15(self.speed_spread, slowness);
    }
}
