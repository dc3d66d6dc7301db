//! A flock on the CPU device.

use fearless_simd::Level;
use rayon::prelude::*;

use super::body::Body;
use super::lanes;
use super::marks::{Marking, Paint, fish_of, marks_of};
use super::neighbours::{Census, Near, Sorted};
use super::rules::Rules;
use super::units::Units;
use crate::hash::Grid;
use crate::land::Land;
use crate::raster::{Bands, Pixel};

/// Agents in one task.
const TASK: usize = 4096;

pub(crate) struct CpuFlock {
    /// In the order of the last sort, which keeps the next one's memory traffic local.
    bodies: Vec<Body>,
    spare: Vec<Body>,
    /// The bucket of each body.
    keys: Vec<u32>,
    pub(super) sorted: Sorted,
    grid: Grid,
    /// Whether the last tick sorted.
    searched: bool,
    pub(super) level: Level,
}

impl CpuFlock {
    pub(crate) fn bytes(units: &Units) -> u64 {
        let per_agent = 2 * size_of::<Body>() + size_of::<Near>() + 2 * size_of::<u32>() + 1;
        u64::from(units.capacity) * per_agent as u64 + 4 * u64::from(units.grid.buckets)
    }

    pub(crate) fn new(units: &Units, bodies: Vec<Body>) -> Self {
        let mut flock = Self {
            spare: vec![Body::default(); bodies.len()],
            keys: Vec::new(),
            sorted: Sorted::new(bodies.len(), &units.grid),
            bodies: Vec::new(),
            grid: units.grid,
            searched: false,
            level: Level::new(),
        };
        flock.set_bodies(bodies);
        flock
    }

    pub(crate) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    pub(crate) fn set_bodies(&mut self, bodies: Vec<Body>) {
        bodies.par_iter().map(|body| self.grid.bucket_at(body.position)).collect_into_vec(&mut self.keys);
        self.bodies = bodies;
    }

    /// Moves the agents into cell order.
    pub(super) fn sort(&mut self, rules: &Rules) {
        let Sorted { buckets, near, .. } = &mut self.sorted;
        buckets.sort(&self.keys);
        let tasks =
            self.spare.par_chunks_mut(TASK).zip(near.par_chunks_mut(TASK)).zip(buckets.order().par_chunks(TASK));
        tasks.for_each(|((sorted, near), order)| {
            let (grid, bodies) = (self.grid, self.bodies.as_slice());
            for ((body, near), &index) in sorted.iter_mut().zip(near).zip(order) {
                *body = bodies[index as usize];
                *near = Near { position: grid.near_of(body.position), velocity: body.coarse_velocity() };
            }
        });
        std::mem::swap(&mut self.bodies, &mut self.spare);
        self.sorted.draw_samples(rules, &self.bodies);
    }

    pub(crate) fn tick(&mut self, rules: &Rules, land: Land) {
        self.searched = rules.is_social();
        if self.searched {
            self.sort(rules);
        }
        let sorted = self.searched.then_some(&self.sorted);
        let tasks = self.bodies.par_chunks_mut(TASK).zip(self.keys.par_chunks_mut(TASK));
        tasks.for_each(|(bodies, keys)| lanes::step(self.level, rules, land, sorted, bodies, keys));
    }

    pub(crate) fn census(&self) -> Census {
        let searchers = if self.searched { self.sorted.near.as_slice() } else { &[] };
        searchers.par_iter().map(|me| self.sorted.census(&self.grid, me)).sum()
    }

    pub(crate) fn draw(&self, marking: &Marking, paint: &Paint, canvas: &mut [Pixel]) {
        let bands = Bands::new(&marking.brush, &self.bodies, |body| marking.row(body));
        if marking.fish == 0 {
            bands.draw_marks(
                canvas,
                #[inline(always)]
                |bodies, marks| marks_of(marking, paint, bodies, marks),
            );
        } else {
            bands.draw_fish(canvas, |bodies| fish_of(marking, paint, bodies));
        }
    }
}
