//! The part of a flock that lives on the host, whichever device steps it.

use std::ops::Range;
use std::sync::LazyLock;

use glam::DVec2;

use super::attributes::{AgentRecord, Home};
use super::collision::Surroundings;
use super::effects::{EffectParams, Effects, PostStep, QuerySpec, RuleParams, TickContext};
use super::forces::ForceTable;
use super::homes::NewHomes;
use super::morph::Morph;
use super::params::{Moment, SteerParams};
use super::spawn::Spawner;
use super::units::Units;
use crate::error::Result;
use crate::land::{Land, NoisePhase};
use crate::math::{Key, Purpose};
use crate::record::{Reader, Writer, ensure_valid};
use crate::scene::{Resolved, ResolvedMask};

/// All that a device needs to step a flock once.
pub(crate) struct TickParams {
    pub steering: SteerParams,
    /// The parameters of the flock's effects, or `None` unless it is directed.
    pub effect_params: Option<EffectParams>,
}

impl TickParams {
    /// Returns the forces that act in the step, which are none unless the flock is directed.
    pub(super) fn forces(&self) -> &ForceTable {
        static NONE: LazyLock<ForceTable> = LazyLock::new(ForceTable::default);
        self.effect_params.as_ref().map_or(&NONE, |effect_params| &effect_params.forces)
    }

    /// Returns the parameters of the pre-step and the post-step, or `None` if this tick has neither.
    pub(crate) fn active_effects(&self) -> Option<&EffectParams> {
        self.effect_params.as_ref().filter(|effect_params| !effect_params.skips_attributes)
    }
}

/// The host's part of one flock.
#[derive(Clone)]
pub(crate) struct FlockState {
    /// The flock's index among the scene's flocks.
    index: usize,
    pub units: Units,
    /// How far the flow field has evolved, in 2^-32 of a renewal. It is a sum because `flow_speed` is live.
    pub flow_phase: u128,
    /// An upper bound on how fast any agent moved on the last tick, in points a second. It is 0 if agents have been
    /// placed since, so that they leave no trail.
    pub last_top_speed: f64,
    /// How many agents are alive. For a directed flock this is out of date, and only the device knows.
    pub count: u32,
    /// The `flow_speed` at the start, which a scene that loops keeps to.
    first_flow_speed: f64,
    /// The names of the masks whose homes the device holds: the present ones, and the former. Each may be empty.
    forms: [String; 2],
    /// The ids of those masks' images.
    form_images: [Option<u64>; 2],
    /// The colour of each id's home, if the flock morphs. Its homes take too long to make again for each tick of a plot.
    #[cfg(feature = "export")]
    pub(super) home_colors: std::sync::Arc<[u32]>,
    /// The host's part of the effects, or `None` unless the flock is directed.
    effects: Option<Effects>,
    /// Whether any agent may have a lifetime.
    has_lifetimes: bool,
    /// How many ticks have skipped the attributes since they were last brought up to date.
    skipped_ticks: u32,
}

impl FlockState {
    pub(crate) fn new(scene: &Resolved, index: usize, queries: &[QuerySpec]) -> Self {
        let flock = &scene.flocks[index];
        Self {
            index,
            units: Units::new(&flock.settings, &scene.world),
            flow_phase: 0,
            last_top_speed: 0.0,
            count: flock.settings.count,
            first_flow_speed: flock.settings.flow_speed,
            forms: Default::default(),
            form_images: [None; 2],
            #[cfg(feature = "export")]
            home_colors: [].into(),
            has_lifetimes: flock.settings.lifetime > 0.0,
            skipped_ticks: 0,
            effects: flock.directed.then(|| Effects::new(scene, index, queries)),
        }
    }

    fn tick_context<'a>(&self, scene: &'a Resolved, clock: u64) -> TickContext<'a> {
        TickContext { scene, flock: &scene.flocks[self.index], units: self.units, clock }
    }

    /// Returns a spawner that makes agents as the flock's own `spawn` does. `name` and `tick` seed it.
    pub(crate) fn spawner<'a>(&'a self, scene: &'a Resolved, name: &str, tick: u64) -> Spawner<'a> {
        Spawner::new(scene, &scene.flocks[self.index], &self.units, name, tick)
    }

    /// Returns the agents that the flock starts with, among these ids.
    pub(crate) fn initial_agents(
        &self,
        scene: &Resolved,
        steering: &SteerParams,
        land: Land,
        ids: Range<u32>,
    ) -> Vec<AgentRecord> {
        self.spawner(scene, &scene.flocks[self.index].name, 0).initial_agents(steering, land, ids)
    }

    /// Returns the last change of form, if the flock morphs.
    pub(super) fn morph(&self) -> Option<&Morph> {
        self.effects.as_ref()?.morph.as_ref()
    }

    pub(super) fn morph_mut(&mut self) -> Option<&mut Morph> {
        self.effects.as_mut()?.morph.as_mut()
    }

    /// Returns the masks whose homes the device holds: the present ones, and the former.
    pub(super) fn home_masks<'a>(&self, scene: &'a Resolved) -> [Option<&'a ResolvedMask>; 2] {
        self.forms.each_ref().map(|name| scene.mask(name))
    }

    /// Notes any change of form at `clock`, or of a form's picture. Returns the homes that have changed: each id's, and in
    /// a flock that morphs each id's former one.
    pub(super) fn new_homes<'a>(&mut self, scene: &'a Resolved, clock: u64) -> Vec<NewHomes<'a>> {
        let flock = &scene.flocks[self.index];
        let masks = match (self.morph_mut(), scene.mask(&flock.settings.form)) {
            (Some(morph), _) => {
                morph.update(scene, &flock.settings, clock);
                morph.masks(scene)
            }
            (None, Some(form)) => [Some(form), None],
            (None, None) => return Vec::new(),
        };
        let mut changes = Vec::new();
        for (set, mask) in masks.into_iter().enumerate() {
            let image = mask.map(|mask| mask.image.id);
            if std::mem::replace(&mut self.form_images[set], image) == image {
                continue;
            }
            self.forms[set] = mask.map(|mask| mask.name.clone()).unwrap_or_default();
            let first = set as u32 * self.units.capacity;
            let spawner = self.spawner(scene, &flock.name, 0);
            if let Some(mask) = mask
                && let Some(quantiles) = mask.image.quantiles()
            {
                let params = spawner.moving_homes(mask, quantiles, first);
                changes.push(NewHomes::Moving { params, quantiles, colors: &mask.image.grid().colors });
                continue;
            }
            let blank = || vec![Home::default(); self.units.capacity as usize];
            let homes = mask.map_or_else(blank, |mask| spawner.homes(mask));
            #[cfg(feature = "export")]
            if flock.morphs && set == 0 {
                self.home_colors = homes.iter().map(|home| home.color).collect();
            }
            changes.push(NewHomes::Listed { first, homes });
        }
        changes
    }

    /// Returns the steering for the tick that starts at `clock`, counted from the spawn. `total_weight` is the sum
    /// of the magnitudes of all the flock's weights.
    pub(crate) fn steering(
        &self,
        scene: &Resolved,
        clock: u64,
        total_weight: f64,
        surroundings: Option<&Surroundings>,
    ) -> SteerParams {
        let flock = &scene.flocks[self.index];
        let key = |tick: u64, purpose: Purpose| Key::new(scene.top.seed, &flock.name, tick, purpose);
        let loops = scene.timing.loop_ticks.is_some();
        let flow_phase = if loops {
            NoisePhase::at(scene, clock, self.first_flow_speed, 0.0)
        } else {
            NoisePhase::of_fixed_point(self.flow_phase)
        };
        let moment = Moment { clock: scene.repeating_tick(clock), flow_phase, loops };
        SteerParams::new(&flock.settings, &self.units, moment, total_weight, surroundings, key)
    }

    /// Returns the parameters with which the flock's rule, if it has one, colours the agents at `clock`.
    pub(crate) fn rule_params(&self, scene: &Resolved, clock: u64) -> Option<RuleParams> {
        // Colouring does not steer, so any total weight will do.
        let (_query_grid, params) = self.effects.as_ref()?.rule(&self.tick_context(scene, clock), 1.0)?;
        Some(params)
    }

    /// Does the host's part of the tick that starts at `clock`, and returns what the device needs for its part.
    pub(crate) fn begin_tick(
        &mut self,
        scene: &Resolved,
        clock: u64,
        surroundings: Option<&Surroundings>,
    ) -> TickParams {
        let now = self.tick_context(scene, clock);
        let settings = &scene.flocks[self.index].settings;
        let effects_weight = self.effects.as_mut().map_or(0.0, |effects| effects.weight(&now));
        let total_weight = settings.total_weight() + effects_weight;
        let steering = self.steering(scene, clock, total_weight, surroundings);
        let mut effect_params = self.effects.as_mut().map(|effects| effects.params_for(&now, total_weight));
        if let Some(effect_params) = &mut effect_params {
            self.note_added(&effect_params.newborn);
            effect_params.skips_attributes =
                effect_params.only_ages() && !self.has_lifetimes && !self.shows_attributes(scene);
            self.skipped_ticks = self.skipped_ticks.saturating_add(effect_params.skips_attributes.into());
        }
        self.flow_phase += libm::ldexp(settings.flow_speed / self.units.tick_rate, 32).round() as u128;
        // The margin of a thousandth and three units covers the rounding of a capped speed.
        let half_gravity = steering.flight.half_gravity.abs().element_sum();
        let top_speed = if settings.momentum { steering.flight.ceiling } else { steering.max_speed } + half_gravity;
        self.last_top_speed = f64::from(top_speed + top_speed / 1000 + 3) / self.units.per_speed;
        if let Some(effect_params) = &effect_params {
            self.last_top_speed = self.last_top_speed.max(effect_params.fastest);
        }
        TickParams { steering, effect_params }
    }

    /// Notes whether any of `records` has a lifetime. It must be called with every agent that is added after the start.
    pub(crate) fn note_added(&mut self, records: &[AgentRecord]) {
        self.has_lifetimes |= records.iter().any(|record| record.attributes.ticks_left != 0);
    }

    /// Notes that `records`, with their own attributes, have replaced all the agents.
    pub(crate) fn note_replacement(&mut self, records: &[AgentRecord]) {
        self.count = records.len() as u32;
        self.has_lifetimes = false;
        self.skipped_ticks = 0;
        self.note_added(records);
    }

    /// Returns whether ticks have skipped the attributes, so that they must catch up before they are read.
    pub(super) fn attributes_are_behind(&self) -> bool {
        self.skipped_ticks > 0
    }

    /// Returns whether drawing needs the attributes, with the flock's present settings.
    pub(crate) fn shows_attributes(&self, scene: &Resolved) -> bool {
        let flock = &scene.flocks[self.index];
        flock.has_seeds || flock.settings.key_that_shows_attributes().is_some()
    }

    /// Returns the post-step that brings the attributes up to date, if they are behind. The caller must run it.
    pub(crate) fn catch_up(&mut self) -> Option<PostStep> {
        let ticks = std::mem::take(&mut self.skipped_ticks);
        (ticks > 0).then(|| PostStep::catching_up(self.units.step_shift, ticks))
    }

    /// Returns the host's state of a directed flock's effects, as words. A plain flock has none.
    pub(crate) fn effect_words(&self) -> Vec<u32> {
        let Some(effects) = &self.effects else { return Vec::new() };
        let positions = bytemuck::cast_slice(&effects.emitter_positions);
        let morph = bytemuck::cast_slice(effects.morph.as_slice());
        [&[effects.frightened.into()], &effects.owed[..], positions, morph].concat()
    }

    pub(crate) fn save(&self, to: &mut Writer) {
        to.put(&self.flow_phase).put(&self.last_top_speed).list(&self.effect_words());
    }

    /// Reads what [`save`](Self::save) wrote at `clock`.
    pub(crate) fn restore(&mut self, from: &mut Reader, scene: &Resolved, clock: u64) -> Result<()> {
        self.flow_phase = from.get()?;
        self.last_top_speed = from.get()?;
        let effect_words: Vec<u32> = from.list_of(self.effect_words().len())?;
        let Some(effects) = &mut self.effects else { return Ok(()) };
        let words = &mut Reader(bytemuck::cast_slice(&effect_words));
        effects.frightened = words.get::<u32>()? != 0;
        for owed in &mut effects.owed {
            *owed = words.get()?;
        }
        for position in &mut effects.emitter_positions {
            *position = words.get::<DVec2>()?;
            ensure_valid(position.is_finite())?;
        }
        if let Some(morph) = &mut effects.morph {
            *morph = words.get()?;
            ensure_valid(morph.is_valid(scene, clock))?;
        }
        Ok(())
    }
}
