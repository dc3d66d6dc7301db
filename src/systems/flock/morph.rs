//! The timing of a morph: when a flock's form last changed, and how far each agent has got since. The shaders' part is
//! `shaders/flock/morph.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::gpu::uniform;
use crate::math::{ONE, mul_q15, to_q15};
use crate::scene::{FlockSettings, Kind, Resolved, ResolvedMask, Spawn};
use crate::steering::homing;

/// A stagger is at most this many times as long as each agent's own way, so that its Q15 ratio fits an `i32`.
const MAX_STAGGER_RATIO: f64 = 10_000.0;
/// The clock of a change that is long over.
const LONG_AGO: i64 = -(1 << 40);

/// The last change of a flock's form, or of whether it is held there. A checkpoint holds these bytes.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Morph {
    /// The world's clock at the change.
    began: i64,
    /// One more than the index of the mask that the agents have their homes in, or 0 if they have had none.
    form: u32,
    /// The same, for the homes that they had before the change.
    former: u32,
    /// 1 if the agents are pulled to their homes.
    is_held: u32,
    /// The Q15 homing as it is now.
    homing: i32,
    /// The Q15 homing of an agent that has yet to leave its former home.
    pub former_homing: i32,
    padding: u32,
}

uniform! {
    /// How long ago a morph began. Times are in Q15 multiples of the time that one agent takes.
    struct MorphClock {
        now: i32,
        /// As the tick began.
        before: i32,
        /// When the last agent sets off.
        stagger: i32,
        /// 1 until the last agent has arrived.
        is_on: u32,
    }
}

impl MorphClock {
    /// Returns how far, in Q15, an agent is at `time`. `delay` is its Q15 share of the stagger.
    #[inline(always)]
    pub(super) fn progress(&self, time: i32, delay: i32) -> i32 {
        (time - mul_q15(self.stagger, delay)).clamp(0, ONE)
    }
}

/// Returns the smoothstep of a Q15 `progress`.
#[inline(always)]
pub(super) fn eased(progress: i32) -> i32 {
    mul_q15(3 * ONE - 2 * progress, (progress * progress) >> 15)
}

impl Morph {
    /// Returns the masks of the agents' homes, and of their former homes.
    pub(super) fn masks<'a>(&self, scene: &'a Resolved) -> [Option<&'a ResolvedMask>; 2] {
        [self.form, self.former].map(|number| scene.masks.get(number.checked_sub(1)? as usize))
    }

    /// Whether this could be the state of a world of `scene` at `clock`.
    pub(super) fn is_valid(&self, scene: &Resolved, clock: u64) -> bool {
        let has_masks = self.form.max(self.former) as usize <= scene.masks.len();
        let has_shares = [self.homing, self.former_homing].iter().all(|share| (0..=ONE).contains(share));
        has_masks && has_shares && (LONG_AGO..=clock as i64).contains(&self.began)
    }

    /// Begins a morph at `clock`, if the flock's `form` has changed, or its `gather` has left or reached 0.
    pub(super) fn update(&mut self, scene: &Resolved, flock: &FlockSettings, clock: u64) {
        let named = scene.index(Kind::Mask, &flock.form).ok().map(|index| index as u32 + 1);
        let form = named.unwrap_or(self.form);
        let is_held = u32::from(named.is_some() && flock.gather > 0.0 && !scene.is_blank(&flock.form));
        if form != self.form || is_held != self.is_held {
            // Agents that are still on their way have no former home to wait in.
            // Nor have those whose form has gone blank.
            let [old_form, _] = self.masks(scene);
            let was_held = self.is_held != 0 && !old_form.is_some_and(|mask| mask.image.is_blank());
            let was_home = was_held && self.clock(scene, flock, clock as f64 + 1.0).is_on == 0;
            let is_start = clock == 0 && self.form == 0;
            let starts_home = is_start && flock.spawn == Spawn::Mask(flock.form.clone());
            *self = Self {
                began: if starts_home { LONG_AGO } else { clock as i64 },
                form,
                former: if is_start { form } else { self.form },
                is_held,
                former_homing: if was_home { self.homing } else { 0 },
                ..*self
            };
        }
        self.homing = to_q15(homing(scene, flock, 1.0 / scene.timing.tick_rate));
    }

    /// Frees the agents that are waiting for their turn to be let go. They would otherwise lose an impulse.
    pub(super) fn end_any_wait_to_leave(&mut self) {
        if self.is_held == 0 {
            self.former_homing = 0;
        }
    }

    /// Returns the morph's times when the world's clock, which need not be whole, reads `clock`.
    pub(super) fn clock(&self, scene: &Resolved, flock: &FlockSettings, clock: f64) -> MorphClock {
        let stagger = flock.stagger * scene.timing.tick_rate;
        let duration = (flock.morph * scene.timing.tick_rate).max(stagger / MAX_STAGGER_RATIO).max(1.0);
        let stagger = to_q15(stagger / duration);
        let time_at = |clock: f64| to_q15((clock - self.began as f64) / duration).clamp(0, stagger + ONE);
        let before = time_at(clock - 1.0);
        MorphClock { now: time_at(clock), before, stagger, is_on: (before < stagger + ONE).into() }
    }
}
