//! A scene with a `world.loop`: which of its flocks repeat by themselves, and how long they take to settle.

use super::resolved::{Resolved, ResolvedFlock};
use crate::scene::tables::flock::{ColorBy, FlockSettings, Sprite};
use crate::scene::tables::kinds::Kind;
use crate::scene::timeline::command::Command;

/// A flock whose agents live longer than this many seconds would take too long to settle into its loop.
const LONGEST_LIFE: f64 = 300.0;
/// After this many half-lives, nothing is left in a trail's 32 bits.
const TRAIL_HALF_LIVES: f64 = 32.0;
/// The most seconds that are run for the sake of trails.
const LONGEST_TRAIL: f64 = 30.0;
/// How many standard deviations of room a pool needs above the mean number of its living agents.
const POOL_DEVIATIONS: f64 = 5.0;

/// How much of its pool the default rate fills in a scene that loops. A full pool drops births, which would not repeat.
const SHARE_OF_POOL: f64 = 0.75;

/// Returns how many agents can be alive on average in a `pool` that must never fill. A small pool needs a larger share of
/// room, since chance counts for more there.
pub(crate) fn safe_population(pool: f64) -> f64 {
    // This solves `mean + POOL_DEVIATIONS * sqrt(mean) = pool`.
    let root = (pool + POOL_DEVIATIONS * POOL_DEVIATIONS / 4.0).sqrt() - POOL_DEVIATIONS / 2.0;
    (SHARE_OF_POOL * pool).min(0.9 * root * root)
}

/// The extremes of one flock, through its curves and the scene's events.
#[derive(Clone, Copy, Default)]
struct Extremes {
    /// Whether it is ever in a state in which a life does not follow from its birth alone.
    has_history: bool,
    longest_life: f64,
    longest_mean_life: f64,
    has_life_spread: bool,
    /// The sum of its emitters' highest rates, in agents a second.
    rate: f64,
}

/// Whether each agent dies, and until then depends on nothing but its birth and the time.
fn lives_alone(flock: &FlockSettings) -> bool {
    let depends_on_id = !flock.form.is_empty() || flock.color_by == ColorBy::Id || flock.sprite.is(Sprite::Fish);
    flock.lifetime > 0.0 && flock.lifetime <= LONGEST_LIFE && !flock.is_social() && flock.sniff == 0.0 && !depends_on_id
}

impl Resolved {
    /// Returns the tick of the loop that `clock` falls on; or `clock` itself, in a scene that does not loop. What is
    /// random takes its tick from this.
    pub(crate) fn repeating_tick(&self, clock: u64) -> u64 {
        match self.timing.loop_ticks {
            Some(length) => (clock % length + length - self.preroll() % length) % length,
            None => clock,
        }
    }

    fn extremes_of_flocks(&self) -> Vec<Extremes> {
        let mut all = vec![Extremes::default(); self.flocks.len()];
        self.each_state(Kind::Flock, [], |scene, table| {
            let Ok(index) = scene.index(Kind::Flock, &table.name) else { return };
            let flock = &scene.flocks[index].settings;
            let extremes = &mut all[index];
            extremes.has_history |= !lives_alone(flock);
            extremes.longest_life = extremes.longest_life.max(flock.lifetime);
            extremes.longest_mean_life = extremes.longest_mean_life.max(flock.mean_lifetime());
            extremes.has_life_spread |= flock.lifetime_spread > 0.0;
        });
        let mut rates = vec![0.0; self.emitters.len()];
        self.each_state(Kind::Emitter, [], |scene, table| {
            if let Ok(index) = scene.index(Kind::Emitter, &table.name) {
                rates[index] = scene.emitters[index].settings.rate.max(rates[index]);
            }
        });
        for (emitter, rate) in self.emitters.iter().zip(rates) {
            if let Ok(flock) = self.index(Kind::Flock, &emitter.settings.flock) {
                all[flock].rate += rate;
            }
        }
        all
    }

    /// Whether anything but its own emitters and the scene's curves decides what becomes of a flock's agents.
    fn is_entangled(&self, flock: &ResolvedFlock) -> bool {
        let name = &flock.name;
        let is_related = self.relations.iter().any(|relation| {
            relation.settings.flock == *name || (relation.settings.other == *name && relation.settings.eat > 0.0)
        });
        let is_edited_by_id = self.events.iter().any(|event| match &event.command {
            Command::Spawn(edited, ..) | Command::SetAgents(edited, _) => edited == name,
            _ => false,
        });
        flock.rule.is_some() || self.terrain.is_some() || is_related || is_edited_by_id
    }

    /// Marks the flocks that close by themselves, and lengthens the preroll until they and their trails have settled.
    pub(super) fn prepare_loop(&mut self) {
        let Some(loop_ticks) = self.timing.loop_ticks else { return };
        let tick_rate = self.timing.tick_rate;
        let mut seconds_to_settle: f64 = 0.0;
        for (index, extremes) in self.extremes_of_flocks().into_iter().enumerate() {
            let flock = &self.flocks[index];
            let mean_living = extremes.rate * (extremes.longest_mean_life + 1.0 / tick_rate);
            let scatter = if extremes.has_life_spread { POOL_DEVIATIONS * mean_living.sqrt() } else { 1.0 };
            let is_simple = !extremes.has_history && !self.is_entangled(flock);
            let may_fill = mean_living + scatter > flock.settings.pool_size().into();
            // The first agents take up room for one lifetime, and the births that they crowd out are missed for another.
            let generations = if flock.settings.count > 0 { 2.0 } else { 1.0 };
            // In 3D an agent varies by its id, which does not come round with the lap.
            self.flocks[index].closure = match (is_simple && !self.world.is_3d(), may_fill) {
                (false, _) => Closure::HandsOver,
                (true, true) => Closure::NeedsCapacity((mean_living + scatter).ceil() as u64),
                (true, false) => Closure::Closes,
            };
            if is_simple {
                seconds_to_settle = seconds_to_settle.max(generations * extremes.longest_life);
            }
        }
        let mut half_life: f64 = 0.0;
        self.each_state(Kind::Look, [], |scene, _| half_life = half_life.max(scene.look.trail));
        let for_trails = (TRAIL_HALF_LIVES * half_life).min(LONGEST_TRAIL);
        // What an event or a morph has begun in one lap is still going on in the next.
        let carries_over = !self.events.is_empty() || self.flocks.iter().any(|flock| flock.morphs);
        let for_last_lap = if carries_over { loop_ticks } else { 0 };
        let to_settle = ((seconds_to_settle + for_trails) * tick_rate).ceil() as u64 + for_last_lap;
        // Emitters fall into step with the loop only at the start of a lap.
        let needed = if self.emitters.is_empty() { to_settle } else { to_settle.next_multiple_of(loop_ticks) };
        // One tick more, since an emitter's first tick has no position before it.
        self.preroll_ticks = self.preroll_ticks.max(needed + 1);
    }
}

/// How a flock gets from the end of a loop to its start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Closure {
    /// It is then as it was at the start.
    Closes,
    /// It would close if its pool had room for so many agents. As it is, it hands over.
    NeedsCapacity(u64),
    /// In a film, its agents give way one by one to those of the start.
    HandsOver,
}
