//! Turns a directed flock's live settings into the fixed-point parameters of one tick's effects.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::super::attributes::AgentRecord;
use super::super::forces::{Force, ForceTable};
use super::super::morph::Morph;
use super::super::params::goal;
use super::super::spawn::{Spawner, Sweep};
use super::super::units::Units;
use super::birds::Birds;
use super::drift::Drift;
use super::gather::Gathering;
use super::post_step::PostStep;
use super::pre_step::{Reaction, Sniff};
use super::query_grid::{QuerySpec, Reason};
use super::rule::RuleParams;
use super::rule_inputs::{RuleInput, inputs_of};
use crate::land::{FULL_SCENT, Overlay};
use crate::math::{Factor, Key, ONE, Purpose, to_q15};
use crate::scene::{FlowMap, ForceSettings, Kind, RelationSettings, Resolved, ResolvedFlock};
use crate::steering::{SPEED_MARGIN, births_due, homing, interleaved};
use crate::user_rule::rule_weight;

/// The most that gathering adds to the trail that an agent draws in a tick, as a share of the bounds' longer side.
const MAX_HOMING_SHARE: f64 = 1.0 / 32.0;
/// The same during a morph, in which agents can cross the world in a few ticks.
const MAX_MORPHING_SHARE: f64 = 1.0 / 8.0;

/// The parameters of one flock's effects for one tick: its pre-step, forces, post-step and new agents.
pub(crate) struct EffectParams {
    /// Each reaction, with the index of its query grid.
    pub(super) reactions: Vec<(usize, Reaction)>,
    pub(in super::super) forces: Arc<ForceTable>,
    /// The keys that birds steer by, with the index of their query grid.
    pub(super) birds: Option<(usize, Birds)>,
    pub(super) sniff: Option<Sniff>,
    pub(super) drift: Option<Drift>,
    /// The directions of the field that the flock follows, if they are a picture's.
    pub(super) flow_map: Option<Arc<FlowMap>>,
    /// The parameters of the user's rule, with the index of its query grid.
    pub(super) rule: Option<(usize, RuleParams)>,
    pub(super) post_step: PostStep,
    /// The agents that the emitters add. The device gives them the lowest free ids, and drops those that do not fit.
    pub(in super::super) newborn: Vec<AgentRecord>,
    /// The index of the scent that the flock smells.
    pub smells: Option<usize>,
    /// The index of the scent that the flock lays.
    pub lays: Option<usize>,
    /// The highest speed that this tick's displacements can show, in points a second.
    pub(in super::super) fastest: f64,
    /// Whether this tick leaves the attributes alone, as if the flock were not directed. They catch up when they are
    /// next needed.
    pub skips_attributes: bool,
}

impl EffectParams {
    /// Returns whether any pass before the step adds to the steering.
    pub(crate) fn has_pre_step(&self) -> bool {
        !self.reactions.is_empty()
            || self.birds.is_some()
            || self.sniff.is_some()
            || self.drift.is_some()
            || self.rule.is_some()
    }

    /// Returns whether, for agents with no lifetime, this tick would only age them and record their displacements.
    pub(in super::super) fn only_ages(&self) -> bool {
        !self.has_pre_step()
            && self.newborn.is_empty()
            && !self.post_step.gathering.is_on()
            && self.post_step.deposit == 0
    }

    /// Returns the indices of the query grids that this flock searches. They must be built before any flock steps.
    pub(crate) fn query_grids(&self) -> impl Iterator<Item = usize> {
        let of_rule =
            self.rule.iter().filter(|(_, rule)| rule.has_neighbour_term != 0).map(|(query_grid, _)| *query_grid);
        let of_birds = self.birds.iter().filter(|(_, birds)| birds.looks()).map(|(query_grid, _)| *query_grid);
        self.reactions.iter().map(|(query_grid, _)| *query_grid).chain(of_rule).chain(of_birds)
    }
}

/// The state of a directed flock's effects that lives on the host, whichever device steps it.
#[derive(Clone)]
pub(in super::super) struct Effects {
    /// The query grids that this flock searches, each with its index among all of the scene's.
    queries: Vec<(usize, QuerySpec)>,
    /// Whether any of the flock's relations has ever had `fear`. Until then, panic costs nothing.
    pub frightened: bool,
    /// For each of the scene's emitters, the fraction of an agent that is carried to the next tick, in 2^-32.
    pub owed: Vec<u32>,
    /// Where each of the flock's `continuous` emitters was on the last tick.
    pub emitter_positions: Vec<DVec2>,
    /// The last change of form, if the flock morphs.
    pub morph: Option<Morph>,
    /// What the user's rule reads of the scene.
    rule_inputs: Arc<[RuleInput]>,
    /// Whether the user's rule defines `neighbour`.
    has_neighbour_term: bool,
    /// The last tick's table, which is rebuilt only when a force changes.
    forces: Arc<ForceTable>,
}

/// What an [`EffectParams`] is computed from: the scene and the flock at one tick.
pub(in super::super) struct TickContext<'a> {
    pub scene: &'a Resolved,
    pub flock: &'a ResolvedFlock,
    pub units: Units,
    pub clock: u64,
}

impl TickContext<'_> {
    pub(super) fn key(&self, tick: u64, purpose: Purpose) -> Key {
        Key::new(self.scene.top.seed, &self.flock.name, tick, purpose)
    }

    /// Returns the relations in which this flock is the one that reacts.
    fn relations(&self) -> impl Iterator<Item = &RelationSettings> {
        self.scene
            .relations
            .iter()
            .map(|relation| &relation.settings)
            .filter(|relation| relation.flock == self.flock.name)
    }

    /// Returns the forces that act on this flock, and are not zero.
    fn forces(&self) -> impl Iterator<Item = &ForceSettings> {
        let acts = |force: &&ForceSettings| {
            force.acts_on(&self.flock.name) && (force.attract != force.repel || force.swirl != 0.0)
        };
        self.scene.forces.iter().map(|force| &force.settings).filter(acts)
    }

    /// Returns the index of the scent with this name, and the map from the flock's positions to its cells.
    fn scent(&self, name: &str) -> Option<(usize, Overlay)> {
        let index = self.scene.scents.iter().position(|scent| scent.name == name)?;
        Some((index, self.units.overlay(self.scene.world.size.xy, self.scene.scents[index].settings.cells)))
    }

    /// Returns the flock's forces in fixed point. `share` turns a weight into a Q15 share of the total.
    fn integer_forces(&self, share: impl Fn(f64) -> i32) -> Vec<Force> {
        let integers = |force: &ForceSettings| {
            let range = (force.range * self.units.per_point / 2.0).round().clamp(1.0, f64::from(1 << 30));
            Force {
                position: goal(force.position.xy, &self.units),
                range: range as i32,
                to_share: Factor::new(f64::from(ONE) / range),
                attract: share(force.attract - force.repel),
                swirl: share(force.swirl),
            }
        };
        self.forces().map(integers).collect()
    }

    /// Returns how the flock steers by the scent whose cells `scent` finds.
    fn sniff(&self, scent: Overlay, share: impl Fn(f64) -> i32) -> Sniff {
        let flock = &self.flock.settings;
        let (sine, cosine) = libm::sincos(flock.sniff_angle.to_radians());
        let max_distance = f64::from(self.units.size.min_element()) / 2.0;
        Sniff {
            space: self.units.space(),
            scent,
            turn: IVec2::new(to_q15(cosine), to_q15(sine)),
            tie_key: self.key(self.clock, Purpose::Sniff),
            distance: (flock.sniff_distance * self.units.per_point).min(max_distance) as i32,
            weight: share(flock.sniff.abs()),
            invert: if flock.sniff < 0.0 { u32::MAX } else { 0 },
            _pad: [0],
        }
    }

    /// Returns the length of a tick, in seconds.
    pub(super) fn dt(&self) -> f64 {
        1.0 / self.units.tick_rate
    }
}

impl Effects {
    pub(in super::super) fn new(scene: &Resolved, flock: usize, queries: &[QuerySpec]) -> Self {
        let ResolvedFlock { name, rule, morphs, .. } = &scene.flocks[flock];
        let rule = rule.as_ref();
        let emitters = scene.emitters.iter().map(|emitter| &emitter.settings);
        let continuous = emitters.filter(|emitter| emitter.continuous && emitter.flock == *name);
        Self {
            queries: queries.iter().copied().enumerate().filter(|(_, query)| query.observer == flock).collect(),
            frightened: false,
            emitter_positions: continuous.map(|emitter| emitter.position.xy).collect(),
            morph: morphs.then(Morph::default),
            rule_inputs: rule.map(|rule| inputs_of(scene, rule)).unwrap_or_default().into(),
            forces: Arc::default(),
            owed: vec![0; scene.emitters.len()],
            has_neighbour_term: rule.is_some_and(|rule| crate::scene::defines(&rule.text, "neighbour")),
        }
    }

    /// Updates `frightened`, and returns the sum of the magnitudes of the weights that the effects add to the flock's
    /// own.
    pub(in super::super) fn weight(&mut self, now: &TickContext) -> f64 {
        self.frightened |= now.relations().any(|relation| relation.fear > 0.0);
        let relations =
            now.relations().flat_map(|relation| [relation.chase, relation.avoid, relation.fear, relation.align]);
        let forces = now.forces().flat_map(|force| [force.attract - force.repel, force.swirl]);
        let panic = if self.frightened { now.flock.settings.panic } else { 0.0 };
        let own = [now.flock.settings.sniff, rule_weight(now.flock, now.units.tick_rate), panic];
        relations.chain(forces).chain(own).map(f64::abs).sum()
    }

    /// Returns the index of the query grid of the user's rule, and the rule's parameters. `total` is the sum of the
    /// magnitudes of all the flock's weights.
    pub(in super::super) fn rule(&self, now: &TickContext, total: f64) -> Option<(usize, RuleParams)> {
        let (query_grid, query) = self.queries.iter().find(|(_, query)| query.reason == Reason::Rule)?;
        Some((*query_grid, RuleParams::new(now, query.grid, total, self.has_neighbour_term, &self.rule_inputs)))
    }

    /// Returns the parameters of this tick, and advances the emitters. `total` is the sum of the magnitudes of all the
    /// flock's weights.
    pub(in super::super) fn params_for(&mut self, now: &TickContext, total: f64) -> EffectParams {
        let units = &now.units;
        let flock = &now.flock.settings;
        let dt = now.dt();
        let share = |weight: f64| to_q15(weight / total);

        let top_speed = if self.frightened {
            (flock.max_speed * flock.panic_speed).min(flock.speed_ceiling)
        } else {
            flock.max_speed
        };
        let speed_bonus = units.speed(top_speed) - units.speed(flock.max_speed);
        let mut reactions = Vec::new();
        for (query_grid, query) in &self.queries {
            if let Some(reaction) = self.reaction(now, query, speed_bonus, share) {
                reactions.push((*query_grid, reaction));
            }
        }

        let forces = now.integer_forces(share);
        if forces != self.forces.forces {
            self.forces = Arc::new(ForceTable::new(units.space(), forces));
        }

        let smelt = now.scent(&flock.smells).filter(|_| flock.sniff != 0.0);
        let laid = now.scent(&flock.lays).filter(|_| flock.deposit != 0.0);
        let even_deposit = || 2 * (flock.deposit * dt * f64::from(FULL_SCENT) / 2.0).round() as u32;
        let gathering = Gathering::new(now, self.morph.as_ref());
        let is_morphing = gathering.morph.is_on != 0;
        let homing_share =
            if is_morphing { MAX_MORPHING_SHARE } else { homing(now.scene, flock, dt).min(MAX_HOMING_SHARE) };
        let fastest = if flock.momentum { flock.speed_ceiling } else { top_speed };
        let max_displacement = fastest * dt + flock.bounds.size.max_element() * homing_share;
        let birds_grid = self.queries.iter().find(|(_, query)| query.reason == Reason::Birds);
        EffectParams {
            reactions,
            birds: birds_grid.and_then(|(index, query)| Some((*index, Birds::new(now, query.grid, share)?))),
            forces: self.forces.clone(),
            sniff: smelt.map(|(_, scent)| now.sniff(scent, share)),
            drift: Drift::new(now, share),
            flow_map: now.scene.field(&flock.flow_field).and_then(|field| field.map.clone()),
            rule: self.rule(now, total),
            post_step: PostStep {
                space: units.space(),
                scent: laid.map(|(_, scent)| scent).unwrap_or_default(),
                step_shift: units.step_shift,
                gathering,
                max_displacement: (max_displacement * units.per_point).min(f64::from(1 << 29)) as i32,
                deposit: if laid.is_some() { even_deposit() } else { 0 },
                ticks: 1,
                _pad: [0; 3],
            },
            skips_attributes: false,
            newborn: self.emit(now),
            smells: smelt.map(|(index, _)| index),
            lays: laid.map(|(index, _)| index),
            fastest: SPEED_MARGIN * max_displacement / dt,
        }
    }

    /// Returns the flock's reaction to one query grid, or `None` if it has none on this tick. `share` turns a weight
    /// into a Q15 share of the total.
    fn reaction(
        &self,
        now: &TickContext,
        query: &QuerySpec,
        speed_bonus: i32,
        share: impl Fn(f64) -> i32,
    ) -> Option<Reaction> {
        let flock = &now.flock.settings;
        let blank = Reaction { grid: query.grid, speed_bonus, ..Reaction::default() };
        match query.reason {
            Reason::Eaten => Some(Reaction { kills: 1, ..blank }),
            Reason::Panic => self.frightened.then(|| Reaction {
                spreads_panic: 1,
                contagion: to_q15(flock.contagion),
                panic_decay: to_q15(libm::exp2(-now.dt() / flock.calm)).min(ONE - 1),
                panic: share(flock.panic),
                ..blank
            }),
            Reason::Relation(index) => {
                let RelationSettings { chase, avoid, fear, align, .. } = now.scene.relations[index].settings;
                let has_weight = [chase, avoid, fear, align] != [0.0; 4];
                has_weight.then(|| Reaction {
                    chase: share(chase),
                    avoid: share(avoid),
                    fear: share(fear),
                    align: share(align),
                    frightens: u32::from(fear > 0.0),
                    ..blank
                })
            }
            Reason::Rule | Reason::Birds => None,
        }
    }

    /// Returns this tick's new agents.
    fn emit(&mut self, now: &TickContext) -> Vec<AgentRecord> {
        let mut born = Vec::new();
        let tick = now.scene.repeating_tick(now.clock);
        if now.scene.timing.loop_ticks.is_some() && tick == 0 {
            // Each lap starts with half an agent owed, so that its births round to the nearest.
            self.owed.fill(1 << 31);
        }
        let mut last_positions = self.emitter_positions.iter_mut();
        for (emitter, owed) in now.scene.emitters.iter().zip(&mut self.owed) {
            let settings = &emitter.settings;
            if settings.flock != now.flock.name {
                continue;
            }
            let name = format!("{}.{}", Kind::Emitter.word(), emitter.name);
            let rate = if now.scene.is_blank_area(&settings.area) { 0.0 } else { settings.rate };
            let count = births_due(rate / now.units.tick_rate, now.units.capacity, owed);
            let last_position = if settings.continuous { last_positions.next() } else { None };
            let back = last_position.map(|last| std::mem::replace(last, settings.position.xy) - settings.position.xy);
            let spawner = Spawner {
                sweep: back.map(|back| Sweep { back, count }),
                area: &settings.area,
                offset: settings.position.xy,
                speed: settings.speed,
                fan: DVec2::new(settings.direction - settings.spread / 2.0, settings.spread) / 360.0,
                head_start: now.dt(),
                ..Spawner::new(now.scene, now.flock, &now.units, &name, tick)
            };
            born.push((0..count).map(|index| spawner.record(index)).collect());
        }
        interleaved(born, now.units.capacity)
    }
}
