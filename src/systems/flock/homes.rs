//! Each agent's home in a mask. Homes are made on the host, so every device gets the same ones. Those in a
//! moving mask are the job of `moving_homes.rs`.
//!
//! A plain flock takes them in the order of a Hilbert curve. Between two masks that order jumps, which would crack a
//! morph into slabs. So a flock that morphs sorts them into columns, and each column from top to bottom: the
//! Knothe-Rosenblatt rearrangement, under which neighbours in one form are neighbours in the next.

use glam::DVec2;
use rayon::prelude::*;

use super::attributes::Home;
use super::moving_homes::MovingHomes;
use super::spawn::Spawner;
use crate::math::{GOLDEN, fraction, random, to_q15};
use crate::scene::{Quantiles, ResolvedMask, StaggerBy};

/// How far a home is shaken before it is sorted, as a share of the form's width or height. Where a form must part, as
/// between two letters, it then parts in a spray, and not along a cut.
const SHUFFLE: f64 = 0.09;
/// The share of an agent's delay that is chance, which softens the front of a stagger.
pub(super) const RANDOM_DELAY: f64 = 0.12;
/// The furthest that a home in a mask that moves is from the corner of its arena, in units of position.
const FURTHEST: f64 = ((1 << 30) - 1) as f64;

/// A home for each id, to replace those that a device holds.
pub(super) enum NewHomes<'a> {
    /// The homes themselves, to write from the index `first`.
    Listed { first: u32, homes: Vec<Home> },
    /// A picture of a moving mask, in which the device finds them.
    Moving { params: MovingHomes, quantiles: &'a Quantiles, colors: &'a [u32] },
}

/// A point of a mask's image, and its colour.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub point: DVec2,
    pub color: [u8; 4],
}

/// Returns the least corner and the size of the box round `sites`. Neither side is zero.
fn extent(sites: &[Site]) -> (DVec2, DVec2) {
    let low = sites.iter().fold(DVec2::INFINITY, |low, site| low.min(site.point));
    let high = sites.iter().fold(DVec2::NEG_INFINITY, |high, site| high.max(site.point));
    (low, (high - low).max(DVec2::splat(f64::MIN_POSITIVE)))
}

impl Spawner<'_> {
    /// Returns the site in `mask` that the agent `id` has in a flock that does not morph, or in a moving mask.
    pub(super) fn site(&self, mask: &ResolvedMask, id: u32) -> Site {
        let within = DVec2::new(fraction(random(self.keys.x, id)), fraction(random(self.keys.y, id)));
        let (point, color) = match mask.image.quantiles() {
            Some(quantiles) => mask.image.point_at(self.moving_place(quantiles, id)),
            None => mask.image.point(id.wrapping_mul(GOLDEN), within),
        };
        Site { point, color }
    }

    /// Returns the site in `mask` of every id, in order.
    pub(super) fn sites(&self, mask: &ResolvedMask) -> Vec<Site> {
        let sites: Vec<Site> = (0..self.units.capacity).into_par_iter().map(|id| self.site(mask, id)).collect();
        if self.flock.morphs && !mask.is_moving() && !sites.is_empty() { self.rearranged(&sites) } else { sites }
    }

    /// Hands out `sites` to the ids so that each id has much the same place in any form.
    fn rearranged(&self, sites: &[Site]) -> Vec<Site> {
        let (_, size) = extent(sites);
        // The difference of two even draws is most often small.
        let shake = |bits: u32| fraction(bits) - fraction(bits << 16);
        let shaken = |(index, site): (usize, &Site)| {
            let [x, y] = [self.keys.heading, self.keys.life].map(|key| shake(random(key, index as u32)));
            (site.point + DVec2::new(x, y) * size * SHUFFLE, index)
        };
        let mut order: Vec<(DVec2, usize)> = sites.par_iter().enumerate().map(shaken).collect();
        let along = |axis: usize| {
            move |a: &(DVec2, usize), b: &(DVec2, usize)| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
        };
        order.par_sort_unstable_by(along(0));
        order.par_chunks_mut(sites.len().isqrt()).for_each(|column| column.sort_unstable_by(along(1)));

        // In this order, any run of ids is spread evenly over the form.
        let mut ids: Vec<u32> = (0..sites.len() as u32).collect();
        ids.par_sort_unstable_by_key(|id| id.wrapping_mul(GOLDEN));
        let mut by_id = vec![Site::default(); sites.len()];
        for (id, (_, index)) in ids.into_iter().zip(order) {
            by_id[id as usize] = sites[index];
        }
        by_id
    }

    /// Returns the home in `mask` of every id, in order. The mask's pose is still to be applied to them.
    pub(super) fn homes(&self, mask: &ResolvedMask) -> Vec<Home> {
        let sites = self.sites(mask);
        let (low, size) = extent(&sites);
        let from_middle = |site: &Site| site.point.distance(low + size / 2.0);
        let radius = sites.iter().map(from_middle).fold(f64::MIN_POSITIVE, f64::max);
        let units = self.units;
        let home = |(id, site): (usize, &Site)| {
            let chance = fraction(random(self.keys.life, !(id as u32)));
            let place = match self.flock.settings.stagger_by {
                StaggerBy::X => (site.point.x - low.x) / size.x,
                StaggerBy::Y => (site.point.y - low.y) / size.y,
                StaggerBy::Radius => from_middle(site) / radius,
                StaggerBy::Random => chance,
            };
            // The pose may bring a point of the image into the arena from outside it.
            let unwrapped = || {
                (site.point * units.per_point - units.origin.as_dvec2()).map(|at| at.round().clamp(-FURTHEST, FURTHEST))
            };
            Home {
                position: if mask.is_posed { unwrapped().as_ivec2() } else { units.position(site.point) },
                color: u32::from_le_bytes(site.color),
                delay: to_q15(place + (chance - place) * RANDOM_DELAY),
            }
        };
        sites.par_iter().enumerate().map(home).collect()
    }
}
