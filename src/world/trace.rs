//! The first agents of each flock and colony, with what a plot needs to know of them.

use std::f64::consts::TAU;

use glam::DVec2;

use super::running::World;
use crate::error::Result;
use crate::land::{SAND, WALL, WATER};
use crate::math::ONE;
use crate::scene::{Agent, Color, ColorBy, Edges, FlockSettings, Rect};
use crate::systems::flock::{AgentRecord, Appearance, Attributes, Body};

/// One agent, as a plot sees it on one tick.
pub(crate) struct Traced {
    pub id: u32,
    /// The agent's position in the world, in points.
    pub position: DVec2,
    pub color: Color,
    /// The width of the agent's trail, in points; `None` if it has no size of its own, as in a colony.
    pub width: Option<f64>,
    /// Whether the agent was born on this tick, perhaps with the id of one that died on it.
    pub is_new: bool,
}

/// The traced agents of one flock or colony.
pub(crate) struct Crowd {
    /// The living agents, in order of id.
    pub agents: Vec<Traced>,
    /// The rectangle that the agents wrap around, or `None` if they bounce off its edges.
    pub torus: Option<Rect>,
    /// The rectangle outside which the agents are out of sight, if the edges are open.
    pub window: Option<Rect>,
    /// Whether the agents' colours come from a picture or a rule, and so are not limited to a palette.
    pub has_any_colors: bool,
}

/// Returns the stop of the palette that is nearest to the agent's colour, or the flock's `color` if it uses no palette.
fn palette_color(flock: &FlockSettings, agent: &Agent, attributes: &Attributes) -> Color {
    let velocity = agent.velocity;
    let stops = flock.palette.len() as f64;
    let along = |share: f64| flock.palette[(share.clamp(0.0, 1.0) * (stops - 1.0)).round() as usize];
    match flock.color_by {
        ColorBy::Heading => {
            let turns = libm::atan2(velocity.y, velocity.x) / TAU;
            flock.palette[(turns * stops).round().rem_euclid(stops) as usize]
        }
        ColorBy::Speed => along((velocity.length() - flock.min_speed) / (flock.max_speed - flock.min_speed)),
        ColorBy::Id => flock.palette[(f64::from(agent.id) * stops / f64::from(flock.pool_size())) as usize],
        ColorBy::Age if attributes.ticks_left == 0 => along(0.0),
        ColorBy::Age => {
            let age = f64::from(attributes.age);
            along(age / (age + f64::from(attributes.ticks_left)))
        }
        ColorBy::Panic => along(f64::from(attributes.panic) / f64::from(ONE)),
        _ => flock.color,
    }
}

impl World {
    /// Returns the agents of each flock and colony whose ids are under `id_limit`, always in the same order.
    pub(crate) async fn trace(&mut self, id_limit: u32) -> Result<Vec<Crowd>> {
        let mut crowds = Vec::new();
        for flock in 0..self.scene.flocks.len() {
            crowds.push(self.trace_flock(flock, id_limit).await?);
        }
        #[cfg(feature = "colonies")]
        crowds.extend(self.trace_colonies(id_limit).await?);
        Ok(crowds)
    }

    /// Returns the names of the things that a picture of this world shows and a trace leaves out.
    pub(crate) fn untraced(&self) -> Vec<&'static str> {
        let has_cells = match &self.systems.terrain {
            Some(terrain) => [WALL, SAND, WATER].iter().any(|&material| terrain.state.has_had(material)),
            None => false,
        };
        let things = [
            ("terrain", has_cells),
            ("layers", !self.scene.layers.is_empty()),
            ("scent", self.scene.scents.iter().any(|scent| scent.settings.brightness > 0.0)),
            ("nests, food and pheromone", !self.scene.colonies.ants.is_empty()),
            ("depots", !self.scene.colonies.depots.is_empty()),
        ];
        things.into_iter().filter_map(|(name, is_there)| is_there.then_some(name)).collect()
    }

    /// Returns `bounds` if the world's edges wrap.
    pub(super) fn torus(&self, bounds: Rect) -> Option<Rect> {
        (self.scene.world.edges == Edges::Wrap).then_some(bounds)
    }

    /// Returns a flock's living agents whose ids are under `id_limit`, in order of id.
    async fn first_records(&mut self, flock: usize, id_limit: u32) -> Result<Vec<AgentRecord>> {
        if self.scene.flocks[flock].directed {
            let mut records = self.systems.flocks.records(&mut self.backend, flock).await?;
            records.retain(|record| record.body.id < id_limit);
            return Ok(records);
        }
        let mut records = Vec::new();
        let keep_first = |bodies: &[Body]| {
            for &body in bodies.iter().filter(|body| body.id < id_limit) {
                records.push(AgentRecord { body, ..AgentRecord::default() });
            }
        };
        self.systems.flocks.read(&mut self.backend, flock, keep_first).await?;
        records.sort_by_key(|record| record.body.id);
        Ok(records)
    }

    async fn trace_flock(&mut self, flock: usize, id_limit: u32) -> Result<Crowd> {
        let records = self.first_records(flock, id_limit).await?;
        let (systems, mut context) = self.split();
        let appearances = systems.flocks.appearances(&mut context, flock, &records).await?;
        let state = &self.systems.flocks.states[flock];
        let settings = &self.scene.flocks[flock].settings;
        let color_mask = self.scene.mask(&settings.color_mask);
        let has_bands = !settings.palette_blend || !settings.palette_weights.0.is_empty();
        // An agent that has shrunk to nothing leaves no line.
        let shown = records.iter().zip(appearances).filter(|(_, appearance)| appearance.growth > 0.0);
        let traced = |(AgentRecord { body, attributes }, appearance): (&AgentRecord, Appearance)| {
            let agent = state.units.agent(body);
            let color = match settings.color_by {
                ColorBy::Fixed => settings.color,
                ColorBy::Home | ColorBy::Density | ColorBy::Random => appearance.color,
                ColorBy::Mask => {
                    Color(color_mask.map_or([0; 4], |mask| mask.image.color_at(mask.in_image(agent.position))))
                }
                ColorBy::Rule => Color(attributes.color.to_le_bytes()),
                _ if has_bands => appearance.color,
                _ => palette_color(settings, &agent, attributes),
            };
            let share = if settings.trail_width > 0.0 { settings.trail_width } else { 1.0 };
            let width = Some(settings.size * share * appearance.growth);
            let is_new = self.scene.flocks[flock].directed && attributes.age == 0;
            Traced { id: body.id, position: agent.position, color, width, is_new }
        };
        Ok(Crowd {
            agents: shown.map(traced).collect(),
            torus: self.torus(settings.bounds),
            window: (self.scene.world.edges == Edges::Open).then_some(settings.bounds),
            has_any_colors: matches!(settings.color_by, ColorBy::Home | ColorBy::Mask | ColorBy::Rule),
        })
    }
}
