//! What a plot needs to know of how some agents are drawn.

use glam::UVec2;

use super::attributes::AgentRecord;
use super::style::{Stylist, Subject};
use super::styling::{Drawing, StyleTables};
use super::system::Flocks;
use crate::appearance::palette::{band_at, band_ends};
use crate::appearance::ramps::UNIT_GROWTH;
use crate::appearance::sources::PALETTE_COLUMN;
use crate::error::Result;
use crate::math::ONE;
use crate::raster::{Projection, TickPart};
use crate::scene::{Color, ColorBy, Fit};
use crate::system::Context;

/// How one agent is drawn.
pub(crate) struct Appearance {
    /// What the flock's `size` is multiplied by.
    pub growth: f64,
    /// The colour of its home; or else that of the band of the palette that it is in.
    pub color: Color,
}

impl Flocks {
    /// Returns the appearance of each of `records`, which are agents of `flock`.
    pub(crate) async fn appearances(
        &self,
        context: &mut Context<'_>,
        flock: usize,
        records: &[AgentRecord],
    ) -> Result<Vec<Appearance>> {
        let scene = context.scene;
        let resolved = &scene.flocks[flock];
        let settings = &resolved.settings;
        let state = &self.states[flock];
        // Neither a growth nor a colour depends on the frame, so any will do.
        let projection = &Projection::new(scene.world.size.xy, UVec2::ONE, Fit::Contain, 0..1)?;
        let tick_part = TickPart { until: 1.0, head: true, seconds: 0.0, ribbon: None };
        let drawing =
            Drawing { scene, flock: resolved, state, projection, clock: context.clock, tick_part, handed_over: None };
        let tables = &StyleTables::new(scene, resolved, false);
        let style = &drawing.style(tables, settings.size);

        let goes_by_density = style.density.cells.x != 0;
        let bodies = if goes_by_density { self.bodies(context.backend, flock).await? } else { Vec::new() };
        let of_rule = match resolved.rule_shapes {
            [true, _] => self.on_gpu()[flock].read_accumulators(context.backend.gpu_stream()).await?,
            _ => Vec::new(),
        };
        let stylist = Stylist { style, tables, homes: &[], densities: &style.density.count(&bodies) };
        let spawner = state.spawner(scene, &resolved.name, 0);
        let home_color = |id: u32| match state.home_masks(scene) {
            [Some(mask), _] if resolved.morphs && !mask.is_moving() => {
                Color(state.home_colors[id as usize].to_le_bytes())
            }
            [Some(mask), _] => Color(spawner.site(mask, id).color),
            [None, _] if resolved.morphs => settings.color,
            [None, _] => Color::default(),
        };
        let ends = band_ends(settings);
        let appearance = |AgentRecord { body, attributes }: &AgentRecord| {
            let subject = &Subject { body, attributes, seed: style.variation.seed_of(body.id, attributes) };
            let growth = stylist.growth(subject, of_rule.get(body.id as usize).map_or(0, |shape| shape.pull.x));
            let share = f64::from(stylist.share(PALETTE_COLUMN, subject)) / f64::from(ONE);
            let color = if settings.color_by == ColorBy::Home {
                home_color(body.id)
            } else {
                settings.palette[band_at(&ends, share)]
            };
            Appearance { growth: f64::from(growth) / f64::from(UNIT_GROWTH), color }
        };
        Ok(records.iter().map(appearance).collect())
    }
}
