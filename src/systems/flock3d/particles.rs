//! A 3D flock's agents as particles, with their own colour and size. Fog and focus are left to whatever draws them.

use rayon::prelude::*;

use super::body::AgentRecord;
use super::style::{Stylist, Subject};
use super::styling::{Drawing, Tables};
use super::system::Flocks3d;
use crate::appearance::particle::{Particle, age_at, straight_color};
use crate::appearance::ramps::UNIT_GROWTH;
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::math::ONE;
use crate::scene::ColorBy;

impl Flocks3d {
    /// Returns the living agents of a `drawing`, in order of id.
    pub(crate) async fn particles(&self, backend: &mut Backend, drawing: &Drawing<'_>) -> Result<Vec<Particle>> {
        let records = self.records_later(backend, drawing.flock).await?.await?;
        let flock = &drawing.scene.flocks[drawing.flock];
        let settings = &flock.settings;
        let units = &self.states[drawing.flock].units;
        let homes = match &self.arrays {
            _ if settings.color_by != ColorBy::Home || !flock.directed => Vec::new(),
            OnDevice::Cpu(on) => on.flocks[drawing.flock].homes.clone(),
            OnDevice::Gpu(on) => {
                backend.gpu_stream().read(&on.flocks[drawing.flock].homes, 0..units.capacity as usize).await?
            }
        };
        let style = &drawing.heads(units);
        let tables = &Tables::new(settings);
        let stylist = Stylist { style, tables, attributes: &[], homes: &homes, newer: &[], older: &[] };

        let particle = |&AgentRecord { ref body, attributes }: &AgentRecord| {
            let position = stylist.head(body, &attributes);
            let subject = &Subject { body, attributes, seen: style.perspective.in_view(position) };
            let opacity = settings.opacity as f32 * stylist.opacity(subject) as f32 / ONE as f32;
            let ticks = if flock.directed { attributes.age.into() } else { drawing.clock };
            Particle {
                id: body.id,
                position: units.point(position.as_dvec3()).as_vec3(),
                velocity: units.agent(body).velocity_3d().as_vec3(),
                step: (stylist.last_step(body, &attributes).as_dvec3() / units.per_point).as_vec3(),
                color: straight_color(stylist.color(subject), opacity),
                age: age_at(ticks, drawing.until, units.tick_rate),
                size: (settings.size * f64::from(stylist.growth(subject)) / f64::from(UNIT_GROWTH)) as f32,
            }
        };
        Ok(records.par_iter().map(particle).collect())
    }
}
