//! A directed flock's live parameters as the integers that one tick runs on.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::super::attributes::AgentRecord;
use super::super::forces::{Force, ForceTable};
use super::super::params::goal;
use super::super::spawn::Spawner;
use super::super::units::Units;
use super::post_step::PostStep;
use super::pre_step::{Reaction, Sniff};
use super::query_grid::{QuerySpec, Reason};
use super::rule::RuleParams;
use crate::land::{FULL_SCENT, Overlay};
use crate::math::{Factor, Key, ONE, Purpose, to_q15};
use crate::scene::{FlockSettings, ForceSettings, Kind, RelationSettings, Resolved, ResolvedFlock};

/// At a `gather` of one half, the way home shrinks by e to the minus this in a second.
const HOMING_RATE: f64 = 2.0;
/// A gathering agent's trail is drawn for at most this share of the bounds in a tick.
const LONGEST_STRIDE: f64 = 1.0 / 32.0;

/// What a device must do round one flock's step.
pub(crate) struct EffectParams {
    /// Each with the index of its query grid.
    pub(super) reactions: Vec<(usize, Reaction)>,
    pub(in super::super) forces: Arc<ForceTable>,
    pub(super) sniff: Option<Sniff>,
    pub(super) rule: Option<(usize, RuleParams)>,
    pub(super) post_step: PostStep,
    pub(in super::super) newborn: Vec<AgentRecord>,
    /// The indices of the scents that it smells and lays.
    pub smells: Option<usize>,
    pub lays: Option<usize>,
    /// The most speed that this tick's strides can have, in points a second.
    pub(in super::super) fastest: f64,
    /// Whether this tick leaves the agents' attributes alone, as if the flock were plain. They catch up when next needed.
    pub skips_attributes: bool,
}

impl EffectParams {
    /// Whether any pass before the step adds to the steering.
    pub(crate) fn has_pre_step(&self) -> bool {
        !self.reactions.is_empty() || self.sniff.is_some() || self.rule.is_some()
    }

    /// Whether all that it would do to agents who cannot die is to age them and note their strides.
    pub(in super::super) fn only_ages(&self) -> bool {
        !self.has_pre_step() && self.newborn.is_empty() && self.post_step.homing == 0 && self.post_step.deposit == 0
    }

    /// The query grids that must be built before any flock steps.
    pub(crate) fn query_grids(&self) -> impl Iterator<Item = usize> {
        let of_rule = self.rule.iter().filter(|(_, rule)| rule.looks != 0).map(|(query_grid, _)| *query_grid);
        self.reactions.iter().map(|(query_grid, _)| *query_grid).chain(of_rule)
    }
}

/// The part of a directed flock that lives on the host.
#[derive(Clone)]
pub(in super::super) struct Effects {
    /// Each with its index among all of the scene's.
    queries: Vec<(usize, QuerySpec)>,
    /// Whether it has ever had cause to panic. Until then, panic costs nothing.
    pub frightened: bool,
    /// For each of the scene's emitters, the part of an agent that is owed, in 2^-32.
    pub owed: Vec<u32>,
    /// Whether its rule has a term for each neighbour.
    looks: bool,
    /// Kept for as long as the forces stay the same.
    forces: Arc<ForceTable>,
}

/// One tick's surroundings, for working out a [`EffectParams`].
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

    fn relations(&self) -> impl Iterator<Item = &RelationSettings> {
        self.scene
            .relations
            .iter()
            .map(|relation| &relation.settings)
            .filter(|relation| relation.flock == self.flock.name)
    }

    fn forces(&self) -> impl Iterator<Item = &ForceSettings> {
        let acts = |force: &&ForceSettings| {
            force.acts_on(&self.flock.name) && (force.attract != force.repel || force.swirl != 0.0)
        };
        self.scene.forces.iter().map(|force| &force.settings).filter(acts)
    }

    /// The weight that stands for the strongest force that a rule can usefully give.
    pub(super) fn rule_weight(&self) -> f64 {
        let FlockSettings { max_force, max_speed, .. } = self.flock.settings;
        if self.flock.rule.is_some() && max_speed > 0.0 {
            (max_force / max_speed).min(2.0 * self.units.tick_rate)
        } else {
            0.0
        }
    }

    fn scent(&self, name: &str) -> Option<(usize, Overlay)> {
        let index = self.scene.scents.iter().position(|scent| scent.name == name)?;
        Some((index, self.units.overlay(self.scene.world.size, self.scene.scents[index].settings.cells)))
    }

    /// `share` turns a weight into a Q15 share of the total.
    fn integer_forces(&self, share: impl Fn(f64) -> i32) -> Vec<Force> {
        let integers = |force: &ForceSettings| {
            let range = (force.range * self.units.per_point / 2.0).round().clamp(1.0, f64::from(1 << 30));
            Force {
                position: goal(force.position, &self.units),
                range: range as i32,
                to_share: Factor::new(32768.0 / range),
                attract: share(force.attract - force.repel),
                swirl: share(force.swirl),
            }
        };
        self.forces().map(integers).collect()
    }
}

impl Effects {
    pub(in super::super) fn new(scene: &Resolved, flock: usize, queries: &[QuerySpec]) -> Self {
        Self {
            queries: queries.iter().copied().enumerate().filter(|(_, query)| query.observer == flock).collect(),
            frightened: false,
            forces: Arc::default(),
            owed: vec![0; scene.emitters.len()],
            looks: scene.flocks[flock].rule.as_ref().is_some_and(|rule| crate::scene::defines(&rule.text, "neighbour")),
        }
    }

    /// The sum of the sizes of the weights that it adds to the flock's own.
    pub(in super::super) fn weight(&mut self, now: &TickContext) -> f64 {
        self.frightened |= now.relations().any(|relation| relation.fear > 0.0);
        let relations =
            now.relations().flat_map(|relation| [relation.chase, relation.avoid, relation.fear, relation.align]);
        let forces = now.forces().flat_map(|force| [force.attract - force.repel, force.swirl]);
        let own =
            [now.flock.settings.sniff, now.rule_weight(), if self.frightened { now.flock.settings.panic } else { 0.0 }];
        relations.chain(forces).chain(own).map(f64::abs).sum()
    }

    /// What the flock's rule runs with, and its query grid. `total` is the sum of the sizes of all weights.
    pub(in super::super) fn rule(&self, now: &TickContext, total: f64) -> Option<(usize, RuleParams)> {
        let (query_grid, query) = self.queries.iter().find(|(_, query)| query.reason == Reason::Rule)?;
        Some((*query_grid, RuleParams::new(now, query.grid, total, self.looks)))
    }

    pub(in super::super) fn params_for(&mut self, now: &TickContext, total: f64) -> EffectParams {
        let (TickContext { scene, units, .. }, flock, dt) = (now, &now.flock.settings, 1.0 / now.units.tick_rate);
        let share = |weight: f64| to_q15(weight / total);
        let top = if self.frightened {
            (flock.max_speed * flock.panic_speed).min(flock.speed_ceiling)
        } else {
            flock.max_speed
        };
        let speed_bonus = units.speed(top) - units.speed(flock.max_speed);
        let reaction = |&(query_grid, QuerySpec { reason, grid, .. }): &(usize, QuerySpec)| {
            let blank = Reaction { grid, speed_bonus, ..Reaction::default() };
            let reaction = match reason {
                Reason::Eaten => Some(Reaction { kills: 1, ..blank }),
                Reason::Panic => self.frightened.then(|| Reaction {
                    spreads: 1,
                    contagion: to_q15(flock.contagion),
                    lingers: to_q15(libm::exp2(-dt / flock.calm)).min(ONE - 1),
                    panic: share(flock.panic),
                    ..blank
                }),
                Reason::Relation(index) => {
                    let RelationSettings { chase, avoid, fear, align, .. } = scene.relations[index].settings;
                    let (frightens, weights) = (u32::from(fear > 0.0), [chase, avoid, fear, align]);
                    let [chase, avoid, fear, align] = weights.map(share);
                    (weights != [0.0; 4]).then_some(Reaction { chase, avoid, fear, align, frightens, ..blank })
                }
                Reason::Rule => None,
            };
            Some((query_grid, reaction?))
        };
        let (smelt, laid) = (
            now.scent(&flock.smells).filter(|_| flock.sniff != 0.0),
            now.scent(&flock.lays).filter(|_| flock.deposit != 0.0),
        );
        let (sine, cosine) = libm::sincos(flock.sniff_angle.to_radians());
        let sniff = smelt.map(|(_, scent)| Sniff {
            space: units.space(),
            scent,
            turn: IVec2::new(to_q15(cosine), to_q15(sine)),
            tie_key: now.key(now.clock, Purpose::Sniff),
            distance: (flock.sniff_distance * units.per_point).min(f64::from(units.size.min_element()) / 2.0) as i32,
            weight: share(flock.sniff.abs()),
            flip: if flock.sniff < 0.0 { u32::MAX } else { 0 },
            _pad: [0],
        });
        // The pull grows without bound toward 1, so an agent's distance from home shrinks smoothly to nothing.
        let homing = if now.flock.settings.form.is_empty() {
            0.0
        } else {
            -libm::expm1(-dt * HOMING_RATE * flock.gather / (1.0 - flock.gather))
        };
        let longest = top * dt + flock.bounds.size.max_element() * homing.min(LONGEST_STRIDE);
        let forces = now.integer_forces(share);
        if forces != self.forces.forces {
            self.forces = Arc::new(ForceTable::new(units.space(), forces));
        }
        EffectParams {
            reactions: self.queries.iter().filter_map(reaction).collect(),
            forces: self.forces.clone(),
            sniff,
            rule: self.rule(now, total),
            post_step: PostStep {
                space: units.space(),
                scent: laid.map(|(_, scent)| scent).unwrap_or_default(),
                step_shift: units.step_shift,
                homing: to_q15(homing),
                longest: (longest * units.per_point).min(f64::from(1 << 29)) as i32,
                deposit: laid.map_or(0, |_| 2 * (flock.deposit * dt * f64::from(FULL_SCENT) / 2.0).round() as u32),
                ticks: 1,
                _pad: [0; 2],
            },
            skips_attributes: false,
            newborn: self.emit(now),
            smells: smelt.map(|(index, _)| index),
            lays: laid.map(|(index, _)| index),
            fastest: 1.001 * longest / dt,
        }
    }

    /// This tick's newborn, with the emitters taking turns, so that each gets its share of a pool that is nearly full.
    fn emit(&mut self, now: &TickContext) -> Vec<AgentRecord> {
        let mut born = Vec::new();
        for (emitter, owed) in now
            .scene
            .emitters
            .iter()
            .zip(&mut self.owed)
            .filter(|(emitter, _)| emitter.settings.flock == now.flock.name)
        {
            let settings = &emitter.settings;
            let due = u64::from(*owed)
                + libm::ldexp((settings.rate / now.units.tick_rate).min(now.units.capacity.into()), 32).ceil() as u64;
            *owed = due as u32;
            let spawner = Spawner {
                area: &settings.area,
                offset: settings.position,
                speed: settings.speed,
                fan: DVec2::new(settings.direction - settings.spread / 2.0, settings.spread) / 360.0,
                head_start: 1.0 / now.units.tick_rate,
                ..Spawner::new(
                    now.scene,
                    now.flock,
                    &now.units,
                    &format!("{}.{}", Kind::Emitter.word(), emitter.name),
                    now.clock,
                )
            };
            let count = (due >> 32) as u32;
            let turn = |index: u32| ((u64::from(index) << 32) + (1 << 31)) / u64::from(count);
            born.extend((0..count).map(|index| (turn(index), spawner.record(index))));
        }
        born.sort_by_key(|(turn, _)| *turn);
        born.into_iter().take(now.units.capacity as usize).map(|(_, record)| record).collect()
    }
}
