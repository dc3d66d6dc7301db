//! A flock's agents as particles, with the colour and size that they are drawn with.

use glam::IVec2;
use rayon::prelude::*;

use super::attributes::{AgentRecord, Home};
use super::steer::step_of;
use super::style::{Stylist, Subject};
use super::styling::{Drawing, StyleTables};
use super::system::Flocks;
use crate::appearance::particle::{Particle, age_at, straight_color};
use crate::appearance::presence::HandedOver;
use crate::appearance::ramps::UNIT_GROWTH;
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::math::{ONE, mul_q15};
use crate::raster::{Projection, TickPart};
use crate::scene::{Blend, ColorBy};
use crate::steering::reflect;
use crate::system::Context;

impl Flocks {
    /// Returns the homes that the device holds for a flock. There are `count` of them.
    async fn homes(&self, backend: &mut Backend, flock: usize, count: usize) -> Result<Vec<Home>> {
        match &self.arrays {
            OnDevice::Cpu(on) => Ok(on.flocks[flock].homes().into()),
            OnDevice::Gpu(on) => on.flocks[flock].read_homes(backend.gpu_stream(), count).await,
        }
    }

    /// Returns a flock's living agents as they were `until` of the way through the last tick, in order of id.
    pub(crate) async fn particles(
        &mut self,
        context: &mut Context<'_>,
        flock: usize,
        projection: &Projection,
        until: f64,
        handed_over: Option<HandedOver>,
    ) -> Result<Vec<Particle>> {
        let records = self.records(context.backend, flock).await?;
        let Context { scene, clock, .. } = *context;
        let resolved = &scene.flocks[flock];
        let settings = &resolved.settings;
        let state = &self.states[flock];
        let units = &state.units;
        let tick_part = TickPart { until, head: true, seconds: 0.0, ribbon: None };
        let drawing = Drawing { scene, flock: resolved, state, projection, clock, tick_part, handed_over };
        let tables = &StyleTables::new(scene, resolved, true);
        let style = &drawing.style(tables, settings.size);

        let homes = if settings.color_by == ColorBy::Home && resolved.directed {
            self.homes(context.backend, flock, units.capacity as usize * (1 + usize::from(resolved.morphs))).await?
        } else {
            Vec::new()
        };
        let of_rule = match resolved.rule_shapes {
            [true, _] => self.on_gpu()[flock].read_accumulators(context.backend.gpu_stream()).await?,
            _ => Vec::new(),
        };
        let goes_by_density = style.density.cells.x != 0;
        let bodies = if goes_by_density { records.iter().map(|record| record.body).collect() } else { Vec::new() };
        let stylist = Stylist { style, tables, homes: &homes, densities: &style.density.count(&bodies) };
        // The style has the opacity of ink alone. That of light is in the brush.
        let flock_opacity = if settings.blend == Blend::Add { settings.opacity as f32 } else { 1.0 };
        let in_points = |length: IVec2| (length.as_dvec2() / units.per_point).as_vec2().extend(0.0);

        let particle = |AgentRecord { body, attributes }: &AgentRecord| {
            let subject = &Subject { body, attributes, seed: style.variation.seed_of(body.id, attributes) };
            let step =
                if resolved.directed { attributes.displacement } else { step_of(body.velocity(), style.step_shift) };
            let back = body.position - step.map(|length| mul_q15(length, style.head_lag));
            let position = if units.wraps() {
                back.rem_euclid(units.size)
            } else {
                IVec2::new(reflect(back.x, units.size.x), reflect(back.y, units.size.y))
            };
            let growth = stylist.growth(subject, of_rule.get(body.id as usize).map_or(0, |shape| shape.pull.x));
            let opacity = flock_opacity * stylist.opacity(subject) as f32 / ONE as f32;
            Particle {
                id: body.id,
                position: in_points(position + units.origin),
                velocity: units.agent(body).velocity.as_vec2().extend(0.0),
                step: in_points(step),
                color: straight_color(stylist.color(subject), opacity),
                age: age_at(if resolved.directed { attributes.age.into() } else { clock }, until, units.tick_rate),
                size: (settings.size * f64::from(growth) / f64::from(UNIT_GROWTH)) as f32,
            }
        };
        Ok(records.par_iter().map(particle).collect())
    }
}
