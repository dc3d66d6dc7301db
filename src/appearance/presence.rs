//! How much of an agent shows, as it is born, dies or is handed over in a loop. Twin of
//! `shaders/appearance/presence.wgsl`.

use crate::gpu::uniform;
use crate::math::{Factor, ONE, mul_q15, to_q15};

/// Each agent takes one part in so many of a handover to fade.
pub(crate) const HANDOVER_STEEPNESS: i32 = 6;

/// How far a loop has got in handing a flock over, agent by agent.
#[derive(Clone, Copy)]
pub(crate) struct HandedOver {
    /// From 0 to 1.
    pub share: f64,
    /// Whether these are the agents that appear, and not those that vanish.
    pub arrives: bool,
}

uniform! {
    /// The fading of a flock's agents, for one drawing.
    struct Presence {
        /// Converts ticks to a Q15 share of `fade`.
        to_fade: Factor,
        /// The ticks over which an agent fades in after its birth, and out before its death.
        fade: u32,
        /// How far a loop's handover has got, in Q15. At 0 it has not begun.
        handover: i32,
        /// 1 if agents appear in the handover, and 0 if they vanish.
        arrives: u32,
        ..pad 3
    }
}

impl Presence {
    pub(crate) fn new(fade_ticks: f64, handed_over: Option<HandedOver>) -> Self {
        let fade = fade_ticks.round();
        // The last agent to begin its fade must have time to end it.
        let handover_span = 1.0 + 1.0 / f64::from(HANDOVER_STEEPNESS);
        Self {
            to_fade: Factor::new(f64::from(ONE) / fade.max(1.0)),
            fade: fade as u32,
            handover: handed_over.map_or(0, |handed_over| to_q15(handed_over.share * handover_span)),
            arrives: handed_over.is_some_and(|handed_over| handed_over.arrives).into(),
            _pad: [0; 3],
        }
    }

    /// Returns the Q15 share of an agent that shows. `turn` is its own Q15 moment in a handover.
    #[inline(always)]
    pub(crate) fn of(&self, age: u32, ticks_left: u32, turn: i32) -> i32 {
        let until_death = if ticks_left == 0 { self.fade } else { ticks_left };
        let nearest_end = age.min(self.fade).min(until_death);
        let faded = if nearest_end == self.fade { ONE } else { self.to_fade.scale(nearest_end) as i32 };
        let handed_over = ((self.handover - turn) * HANDOVER_STEEPNESS).clamp(0, ONE);
        mul_q15(faded, if self.arrives == 0 { ONE - handed_over } else { handed_over })
    }
}

/// Returns the Q15 share of its life that an agent has lived, or 0 if it has no lifetime.
#[inline(always)]
pub(crate) fn share_of_life(age: u32, ticks_left: u32) -> i32 {
    if ticks_left == 0 {
        return 0;
    }
    let life = age.wrapping_add(ticks_left).max(1);
    let shift = life.ilog2().saturating_sub(15);
    (((age.min(life) >> shift) << 15) / (life >> shift)) as i32
}
