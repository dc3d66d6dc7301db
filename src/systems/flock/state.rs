//! The part of a flock that lives on the host, whichever device steps it.

use std::ops::Range;
use std::sync::LazyLock;

use super::direct::{Aftermath, Direction, Director, Moment, RuleParams, Watch};
use super::footing::Surroundings;
use super::forces::ForceTable;
use super::marks::shows_traits;
use super::rules::Rules;
use super::spawn::Nursery;
use super::traits::{Home, Member};
use super::units::Units;
use crate::error::Result;
use crate::land::Land;
use crate::math::{Key, Purpose};
use crate::record::{Reader, Writer};
use crate::scene::Resolved;

/// All that a device needs to step a flock once.
pub(crate) struct Orders {
    pub rules: Rules,
    pub direction: Option<Direction>,
}

impl Orders {
    pub(super) fn forces(&self) -> &ForceTable {
        static NONE: LazyLock<ForceTable> = LazyLock::new(ForceTable::default);
        self.direction.as_ref().map_or(&NONE, |direction| &direction.forces)
    }

    /// What is to be done before and after the step; `None` if the step is all.
    pub(crate) fn around_step(&self) -> Option<&Direction> {
        self.direction.as_ref().filter(|direction| !direction.skips_traits)
    }
}

#[derive(Clone)]
pub(crate) struct FlockState {
    /// Its place among the scene's flocks.
    index: usize,
    pub units: Units,
    /// How far the flow field has evolved, in 2^-32 of a renewal. It is a sum because `flow_speed` is live.
    pub flow_phase: u128,
    /// The most speed that the last tick's step had, in points a second; 0 if agents were placed, not moved.
    pub moved_at: f64,
    /// How many agents there are, unless it is directed; then only the device knows.
    pub count: u32,
    /// The mask whose homes the device holds.
    form: String,
    director: Option<Director>,
    /// Whether any agent may have a lifetime.
    has_mortals: bool,
    /// Ticks that have left the traits on the device behind.
    skipped_ticks: u32,
}

impl FlockState {
    pub(crate) fn new(scene: &Resolved, index: usize, watches: &[Watch]) -> Self {
        let flock = &scene.flocks[index];
        Self {
            index,
            units: Units::new(&flock.settings, &scene.world),
            flow_phase: 0,
            moved_at: 0.0,
            count: flock.settings.count,
            form: String::new(),
            has_mortals: flock.settings.lifetime > 0.0,
            skipped_ticks: 0,
            director: flock.directed.then(|| Director::new(scene, index, watches)),
        }
    }

    fn moment<'a>(&self, scene: &'a Resolved, clock: u64) -> Moment<'a> {
        Moment { scene, flock: &scene.flocks[self.index], units: self.units, clock }
    }

    /// One that makes agents as the flock's own `spawn` does. `name` and `tick` choose the random numbers.
    pub(crate) fn nursery<'a>(&'a self, scene: &'a Resolved, name: &str, tick: u64) -> Nursery<'a> {
        Nursery::new(scene, &scene.flocks[self.index], &self.units, name, tick)
    }

    /// The agents that it starts with, among these ids.
    pub(crate) fn founders(&self, scene: &Resolved, rules: &Rules, land: Land, ids: Range<u32>) -> Vec<Member> {
        self.nursery(scene, &scene.flocks[self.index].name, 0).founders(rules, land, ids)
    }

    /// Every id's home, if the form has changed since this was last called.
    pub(crate) fn new_homes(&mut self, scene: &Resolved) -> Option<Vec<Home>> {
        let flock = &scene.flocks[self.index];
        let mask = scene.mask(&flock.settings.form).filter(|_| self.form != flock.settings.form)?;
        self.form.clone_from(&flock.settings.form);
        Some(self.nursery(scene, &flock.name, 0).homes(mask))
    }

    /// A function from an id to the colour of its home, which is clear if the flock has had no form.
    #[cfg(feature = "export")]
    pub(crate) fn home_colors<'a>(&'a self, scene: &'a Resolved) -> impl Fn(u32) -> crate::scene::Color + 'a {
        let nursery = self.nursery(scene, &scene.flocks[self.index].name, 0);
        let form = scene.mask(&self.form);
        move |id| crate::scene::Color(form.map_or(0, |mask| nursery.home(mask, id).color).to_le_bytes())
    }

    /// The rules for the tick that starts at `clock`, counted from the spawn. `total` is the sum of all weights' sizes.
    pub(crate) fn rules(&self, scene: &Resolved, clock: u64, total: f64, around: Option<&Surroundings>) -> Rules {
        let flock = &scene.flocks[self.index];
        let key = |tick: u64, purpose: Purpose| Key::new(scene.top.seed, &flock.name, tick, purpose);
        Rules::new(&flock.settings, &self.units, (clock, self.flow_phase), total, around, key)
    }

    /// What its rule, if it has one, colours the agents with at `clock`.
    pub(crate) fn rule_params(&self, scene: &Resolved, clock: u64) -> Option<RuleParams> {
        Some(self.director.as_ref()?.rule(&self.moment(scene, clock), 1.0)?.1)
    }

    /// The orders for the tick that starts at `clock`; and the host's own part of the tick is done.
    pub(crate) fn begin_tick(&mut self, scene: &Resolved, clock: u64, around: Option<&Surroundings>) -> Orders {
        let (now, settings) = (self.moment(scene, clock), &scene.flocks[self.index].settings);
        let total = settings.total_weight() + self.director.as_mut().map_or(0.0, |director| director.weight(&now));
        let rules = self.rules(scene, clock, total, around);
        let mut direction = self.director.as_mut().map(|director| director.direct(&now, total));
        if let Some(direction) = &mut direction {
            self.note_members(&direction.newborn);
            direction.skips_traits = direction.only_ages() && !self.has_mortals && !shows_traits(settings);
            self.skipped_ticks = self.skipped_ticks.saturating_add(direction.skips_traits.into());
        }
        self.flow_phase += libm::ldexp(settings.flow_speed / self.units.tick_rate, 32).round() as u128;
        // The margin covers the rounding of a capped speed.
        let capped = f64::from(rules.max_speed + rules.max_speed / 1000 + 3) / self.units.per_speed;
        self.moved_at = direction.iter().fold(capped, |fastest, direction| fastest.max(direction.fastest));
        Orders { rules, direction }
    }

    /// Must be told of every agent that is added after the start.
    pub(crate) fn note_members(&mut self, members: &[Member]) {
        self.has_mortals |= members.iter().any(|member| member.traits.left != 0);
    }

    /// Must be told when `members`, with their own traits, replace all the agents.
    pub(crate) fn note_replacement(&mut self, members: &[Member]) {
        self.count = members.len() as u32;
        self.has_mortals = false;
        self.skipped_ticks = 0;
        self.note_members(members);
    }

    pub(super) fn traits_are_behind(&self) -> bool {
        self.skipped_ticks > 0
    }

    /// Whether the marks need the traits, as the flock is now set.
    pub(crate) fn shows_traits(&self, scene: &Resolved) -> bool {
        shows_traits(&scene.flocks[self.index].settings)
    }

    /// What the device must now do to bring the traits up to date, if they are behind.
    pub(crate) fn catch_up(&mut self) -> Option<Aftermath> {
        let ticks = std::mem::take(&mut self.skipped_ticks);
        (ticks > 0).then(|| Aftermath::catching_up(self.units.step_shift, ticks))
    }

    /// The words that it adds to the digest besides `flow_phase`, which are none unless it is directed.
    pub(crate) fn memory(&self) -> Vec<u32> {
        let of = |director: &Director| [&[director.frightened.into()], &director.owed[..]].concat();
        self.director.as_ref().map(of).unwrap_or_default()
    }

    pub(crate) fn save(&self, to: &mut Writer) {
        to.put(&self.flow_phase).put(&self.moved_at).list(&self.memory());
    }

    pub(crate) fn restore(&mut self, from: &mut Reader) -> Result<()> {
        (self.flow_phase, self.moved_at) = (from.get()?, from.get()?);
        let memory: Vec<u32> = from.list_of(self.memory().len())?;
        if let Some(director) = &mut self.director {
            (director.frightened, director.owed) = (memory[0] != 0, memory[1..].into());
        }
        Ok(())
    }
}
