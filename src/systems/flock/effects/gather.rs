//! Gathering: the pull of each agent's home, and its way there in a morph. Twin of `shaders/effects/gather.wgsl`.
//!
//! On its way, an agent covers in each tick the share of the distance left that its ease calls for. So it needs no record
//! of where it set off, it arrives on time from anywhere, and its own steering still shows.

use std::f64::consts::TAU;

use glam::IVec2;

use super::super::attributes::Home;
use super::super::body::Body;
use super::super::morph::{Morph, MorphClock, eased};
use super::super::steer::Space;
use super::super::units::Units;
use super::params::TickContext;
use crate::appearance::variation::{VARY_ARC, Variation};
use crate::gpu::uniform;
use crate::land::Affine;
use crate::math::{ONE, mul_q15, to_q15};
use crate::scene::ResolvedMask;
use crate::steering::homing;

/// The clamp on each part of a displacement, which keeps the length of their sum from overflowing.
pub(super) const MAX_COMPONENT: i32 = 1 << 28;
/// The most that the way left is turned in one tick, in Q15 radians.
pub(super) const MAX_BEND: i32 = ONE / 2;

uniform! {
    /// How a flock is pulled to its homes in one tick.
    struct Gathering {
        /// Takes a home to where its mask is now. It is all zero if the mask lies where its image does.
        pose: Affine,
        /// The same, for the former homes.
        former_pose: Affine,
        morph: MorphClock,
        variation: Variation,
        /// The Q15 share of the way home that an agent is moved. At 1 it also comes to rest.
        homing: i32,
        /// The same, for an agent that waits in its former home.
        former_homing: i32,
        /// The index of the first former home.
        first_former: u32,
        /// How far the way home bends in all, in Q15 radians.
        arc: i32,
        /// The ticks that an agent takes to get home from its birth.
        newborn_ticks: u32,
        /// An agent under this age is on its way home from its birth. The world's first agents never are.
        newborn_below: u32,
        ..pad 2
    }
}

/// What gathering does to one agent in one tick.
pub(super) struct Pull {
    /// How far it is moved, in units of position.
    pub offset: IVec2,
    /// Whether it is then exactly home, and at rest.
    pub rests: bool,
}

#[inline(always)]
pub(super) fn bounded(offset: IVec2) -> IVec2 {
    offset.clamp(IVec2::splat(-MAX_COMPONENT), IVec2::splat(MAX_COMPONENT))
}

#[inline(always)]
fn share_of(offset: IVec2, share_q15: i32) -> IVec2 {
    offset.map(|component| mul_q15(component, share_q15))
}

/// Returns the pose of `mask` as a map of a flock's positions, or all zeros if its homes are right as they are.
fn pose_of(mask: Option<&ResolvedMask>, units: &Units) -> Affine {
    mask.map(|mask| Affine::of_pose(mask, units.to_points())).unwrap_or_default()
}

impl Gathering {
    /// `morph` is given if the flock morphs.
    pub(super) fn new(now: &TickContext, morph: Option<&Morph>) -> Self {
        let flock = &now.flock.settings;
        let homing = to_q15(homing(now.scene, flock, now.dt()));
        let plain = Self { pose: pose_of(now.scene.mask(&flock.form), &now.units), homing, ..Self::default() };
        let Some(morph) = morph else { return plain };
        let [_, former] = morph.masks(now.scene);
        let mut clock = morph.clock(now.scene, flock, now.clock as f64 + 1.0);
        clock.is_on &= u32::from(homing | morph.former_homing != 0);
        let newborn_ticks = (flock.morph * now.scene.timing.tick_rate).clamp(1.0, ONE.into()) as u32;
        Self {
            newborn_ticks,
            newborn_below: if homing == 0 { 0 } else { now.clock.min(newborn_ticks.into()) as u32 },
            former_pose: pose_of(former, &now.units),
            morph: clock,
            variation: Variation::new(now.scene, now.flock),
            former_homing: morph.former_homing,
            first_former: now.units.capacity,
            arc: to_q15(flock.morph_arc / 360.0 * TAU),
            ..plain
        }
    }

    /// Whether any agent is pulled in this tick.
    pub(super) fn is_on(&self) -> bool {
        self.homing != 0 || self.morph.is_on != 0
    }

    /// Returns where a `home` is, once its mask's `pose` has moved it.
    #[inline(always)]
    fn place_of(space: &Space, home: &Home, pose: &Affine) -> IVec2 {
        if pose.is_set() { space.inside(pose.apply(home.position)) } else { home.position }
    }

    /// Returns the pull on an agent of this `age` that has just moved by `step`.
    #[inline(always)]
    pub(super) fn pull(&self, space: &Space, homes: &[Home], body: &Body, age: u32, step: IVec2) -> Pull {
        let home = &homes[body.id as usize];
        let place = Self::place_of(space, home, &self.pose);
        let mut to_home = space.offset(body.position, place);
        let held = |way: IVec2, homing: i32| Pull { offset: share_of(way, homing), rests: homing == ONE };
        let is_newborn = age < self.newborn_below;
        if self.morph.is_on == 0 && !is_newborn {
            return held(to_home, self.homing);
        }
        let mut before = self.morph.progress(self.morph.before, home.delay);
        let mut now = self.morph.progress(self.morph.now, home.delay);
        let mut former_homing = self.former_homing;
        if is_newborn {
            before = before.min(((age << 15) / self.newborn_ticks) as i32);
            now = now.min((((age + 1) << 15) / self.newborn_ticks) as i32);
            former_homing = 0;
        }
        let former_place = Self::place_of(space, &homes[(self.first_former + body.id) as usize], &self.former_pose);
        if now == 0 {
            return held(space.offset(body.position, former_place), former_homing);
        }
        if before == ONE || self.homing == 0 {
            return held(to_home, self.homing);
        }
        if now == ONE {
            return Pull { offset: to_home, rests: self.homing == ONE };
        }
        if former_homing != 0 {
            // On a torus the shortest way may be over an edge, which would tear the form. This one stays on the screen.
            let expected = share_of(place - former_place, ONE - eased(before));
            to_home = expected + space.offset(space.inside(body.position + expected), place);
        }
        // What a smoothstep has left at `p` is (1 - p)^2 (1 + 2p). This is the ratio of that, now to before.
        let ratio = (((ONE - now) as u32) << 15) / (ONE - before) as u32;
        let keep = ((ratio * ratio) >> 15) * (ONE + 2 * now) as u32 / (ONE + 2 * before) as u32;
        let kept = share_of(to_home, (keep as i32).min(ONE));
        // Each agent bends from half of the arc to one and a half times it.
        let own_arc = (self.arc >> 1) + mul_q15(self.arc, self.variation.share(body.id, VARY_ARC));
        let bend = mul_q15(own_arc, eased(now) - eased(before)).clamp(-MAX_BEND, MAX_BEND);
        // The agent's own motion dies away as it arrives.
        let undone = share_of(bounded(step), eased(now));
        Pull { offset: bounded(to_home - kept) - bounded(share_of(kept, bend).perp()) - undone, rests: false }
    }
}
