//! The part of a 3D flock that lives on the host, whichever device steps it.

use glam::DVec3;

use super::body::{AgentRecord, Home};
use super::forces::Force;
use super::params::{Phases, SteerParams, TickContext};
use super::post_step::PostStep;
use super::react::{QuerySpec, Reaction};
use super::rule::RuleParams;
use super::spawn::Spawner;
use super::units::Units;
use crate::error::Result;
use crate::land::NoisePhase;
use crate::record::{Reader, Writer, ensure_valid};
use crate::scene::{EmitterSettings, Kind, Named, Resolved};
use crate::steering::{births_due, interleaved};
use crate::user_rule::rule_weight;

/// The drift of a wander point, in degrees, that counts as reaching a wholly new place.
const WANDER_RENEWAL: f64 = 90.0;

/// All that a device needs to step a flock once.
pub(crate) struct TickParams {
    pub(super) steering: SteerParams,
    pub(super) forces: Vec<Force>,
    /// Each reaction, with the index of its query grid.
    pub(super) reactions: Vec<(usize, Reaction)>,
    pub(super) rule: Option<RuleParams>,
    /// `None` unless the flock is directed.
    pub(super) post_step: Option<PostStep>,
    /// The agents that the emitters add. The device gives them the lowest free ids, and drops those that do not fit.
    pub(super) newborn: Vec<AgentRecord>,
}

/// What an emitter carries from one tick to the next.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct EmitterState {
    /// Where it was on the last tick, in points.
    position: DVec3,
    /// The fraction of an agent that it has yet to add, in 2^-32.
    owed: u32,
    padding: u32,
}

/// The host's part of one flock.
#[derive(Clone)]
pub(super) struct FlockState {
    /// The flock's index among the scene's flocks.
    index: usize,
    pub units: Units,
    /// How far the flow field has evolved, in 2^-32 of a renewal. It is a sum because `flow_speed` is live.
    flow_phase: u128,
    /// The `flow_speed` at the start, which a scene that loops keeps to.
    first_flow_speed: f64,
    /// How often the wander points have been renewed, with 32 bits of fraction.
    wander_phase: u64,
    /// The state of each of the flock's emitters.
    emitters: Vec<EmitterState>,
    /// The name of the form whose homes the device holds. It may be empty.
    form: String,
    /// The id of that form's image, if it is a mask.
    form_image: Option<u64>,
}

fn emitters_of<'a>(scene: &'a Resolved, flock: &'a str) -> impl Iterator<Item = &'a Named<EmitterSettings>> {
    scene.emitters.iter().filter(move |emitter| emitter.settings.flock == flock)
}

impl FlockState {
    pub(super) fn new(scene: &Resolved, index: usize) -> Self {
        let flock = &scene.flocks[index];
        let at_start = |emitter: &Named<EmitterSettings>| EmitterState {
            position: emitter.settings.position.to_dvec3(),
            owed: 0,
            padding: 0,
        };
        Self {
            index,
            units: Units::new(&flock.settings, &scene.world),
            flow_phase: 0,
            first_flow_speed: flock.settings.flow_speed,
            wander_phase: 0,
            emitters: emitters_of(scene, &flock.name).map(at_start).collect(),
            form: String::new(),
            form_image: None,
        }
    }

    pub(super) fn at<'a>(&'a self, scene: &'a Resolved, clock: u64) -> TickContext<'a> {
        TickContext { scene, flock: &scene.flocks[self.index], units: &self.units, clock }
    }

    /// Returns the spawner of the agents that the flock starts with, and of their homes.
    pub(super) fn first_spawner<'a>(&'a self, scene: &'a Resolved) -> Spawner<'a> {
        Spawner::new(self.at(scene, 0), &scene.flocks[self.index].name, 0)
    }

    /// Returns each id's home, if the flock's `form` or its picture has changed since this was last called.
    pub(super) fn new_homes(&mut self, scene: &Resolved) -> Option<Vec<Home>> {
        let form = &scene.flocks[self.index].settings.form;
        let image = scene.mask(form).map(|mask| mask.image.id);
        if form.is_empty() || (*form == self.form && image == self.form_image) {
            return None;
        }
        self.form_image = image;
        self.form.clone_from(form);
        Some(self.first_spawner(scene).homes(form))
    }

    /// Does the host's part of the tick that starts at `clock`, and returns what the device needs for its part.
    pub(super) fn begin_tick(&mut self, scene: &Resolved, clock: u64, queries: &[QuerySpec]) -> TickParams {
        let units = self.units;
        let now = TickContext { scene, flock: &scene.flocks[self.index], units: &units, clock };
        let settings = &now.flock.settings;
        let relations = || {
            scene
                .relations
                .iter()
                .map(|relation| &relation.settings)
                .filter(|relation| relation.flock == now.flock.name)
        };
        let forces = || {
            let all = scene.forces.iter().map(|force| &force.settings);
            all.filter(|force| force.acts_on(&now.flock.name) && (force.attract != force.repel || force.swirl != 0.0))
        };
        let can_panic = relations().any(|relation| relation.fear > 0.0);
        let of_relations =
            relations().flat_map(|relation| [relation.chase, relation.avoid, relation.fear, relation.align]);
        let of_forces = forces().flat_map(|force| [force.attract - force.repel, force.swirl]);
        let own =
            [settings.total_weight(), rule_weight(now.flock, units.tick_rate), f64::from(can_panic) * settings.panic];
        let total_weight: f64 = own.into_iter().chain(of_relations).chain(of_forces).map(f64::abs).sum();

        let own_queries = queries.iter().enumerate().filter(|(_, query)| query.observer == self.index);
        let reactions: Vec<_> = own_queries
            .filter_map(|(index, query)| Some((index, Reaction::new(scene, query, total_weight)?)))
            .collect();
        let forces: Vec<_> = forces().map(|force| Force::new(force, &units, total_weight)).collect();
        let rule = RuleParams::new(&now, total_weight);
        let steering = SteerParams {
            forces: forces.len() as u32,
            has_pre_step: (!reactions.is_empty() || rule.is_some()).into(),
            ..SteerParams::new(&now, self.advance_phases(&now), total_weight, can_panic)
        };
        let post_step = now.flock.directed.then(|| PostStep::new(&now));
        TickParams { steering, forces, reactions, rule, post_step, newborn: self.emit(now) }
    }

    /// Returns the phases of this tick, and moves them on to the next.
    fn advance_phases(&mut self, now: &TickContext) -> Phases {
        let settings = &now.flock.settings;
        let flow = match now.scene.timing.loop_ticks {
            Some(_) => NoisePhase::at(now.scene, now.clock, self.first_flow_speed, 0.0),
            None => NoisePhase::of_fixed_point(self.flow_phase),
        };
        let phases = Phases { flow, wander: (self.wander_phase >> 16) as u32 };
        let drift = settings.wander_rate / WANDER_RENEWAL;
        self.flow_phase = self.flow_phase.wrapping_add(libm::ldexp(settings.flow_speed * now.dt(), 32).round() as u128);
        self.wander_phase = self.wander_phase.wrapping_add(libm::ldexp(drift * drift * now.dt(), 32).round() as u64);
        phases
    }

    /// Returns this tick's new agents.
    fn emit(&mut self, now: TickContext) -> Vec<AgentRecord> {
        let mut born = Vec::new();
        for (Named { name, settings }, state) in emitters_of(now.scene, &now.flock.name).zip(&mut self.emitters) {
            if now.scene.timing.loop_ticks.is_some() && now.scene.repeating_tick(now.clock) == 0 {
                // Each lap starts with half an agent owed, so that its births round to the nearest.
                state.owed = 1 << 31;
            }
            let rate = if now.scene.is_blank_area(&settings.area) { 0.0 } else { settings.rate };
            let count = births_due(rate * now.dt(), now.units.capacity, &mut state.owed);
            let position = settings.position.to_dvec3();
            let back = std::mem::replace(&mut state.position, position) - position;
            let name = format!("{}.{name}", Kind::Emitter.word());
            let mut spawner = Spawner::new(now, &name, now.scene.repeating_tick(now.clock)).of_emitter(settings);
            spawner.sweep = settings.continuous.then_some((back, count));
            born.push((0..count).map(|index| spawner.record(index)).collect());
        }
        interleaved(born, now.units.capacity)
    }

    /// Returns the words of the digest that cover this state.
    pub(super) fn words(&self) -> Vec<u64> {
        [&[self.flow_phase as u64, self.wander_phase], bytemuck::cast_slice(&self.emitters)].concat()
    }

    pub(super) fn save(&self, to: &mut Writer) {
        to.put(&self.flow_phase).put(&self.wander_phase).list(&self.emitters);
    }

    /// Returns this state with what [`save`](Self::save) wrote in it.
    pub(super) fn restored(&self, from: &mut Reader) -> Result<Self> {
        let state = Self {
            flow_phase: from.get()?,
            wander_phase: from.get()?,
            emitters: from.list_of(self.emitters.len())?,
            ..self.clone()
        };
        ensure_valid(state.emitters.iter().all(|emitter| emitter.position.is_finite()))?;
        Ok(state)
    }
}
