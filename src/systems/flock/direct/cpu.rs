//! Directing on the CPU device.

use rayon::prelude::*;

use super::super::body::Body;
use super::super::traits::{Home, Member, Nudge, Traits};
use super::aftermath::Aftermath;
use super::lookout::CpuLookout;
use super::orders::Direction;

/// Agents in one task.
const TASK: usize = 1024;

/// `traits` and `nudges` are in the order of the flock's bodies; the rest is by id.
pub(in super::super) struct CpuDirector {
    pub traits: Vec<Traits>,
    spare: Vec<Traits>,
    pub nudges: Vec<Nudge>,
    pub homes: Vec<Home>,
    pub tints: Vec<u32>,
    alive: Vec<bool>,
    /// While ticks skip the traits, those stay in the order that they had, and this is each id's place among them.
    /// Otherwise it is empty.
    parked: Vec<u32>,
}

impl CpuDirector {
    pub(in super::super) const BYTES_AN_AGENT: usize =
        2 * size_of::<Traits>() + size_of::<Nudge>() + size_of::<Home>() + size_of::<u32>() + 1;

    pub(in super::super) fn new(capacity: usize) -> Self {
        Self {
            traits: Vec::with_capacity(capacity),
            spare: Vec::with_capacity(capacity),
            nudges: Vec::with_capacity(capacity),
            homes: vec![Home::default(); capacity],
            tints: Vec::new(),
            alive: vec![false; capacity],
            parked: Vec::with_capacity(capacity),
        }
    }

    pub(in super::super) fn clear(&mut self) {
        self.traits.clear();
        self.parked.clear();
        self.alive.fill(false);
    }

    pub(in super::super) fn add(&mut self, member: &Member) {
        self.traits.push(member.traits);
        self.alive[member.body.id as usize] = true;
    }

    /// Takes out the traits of the body at `index`, whose id is `id`, as `swap_remove` does.
    pub(in super::super) fn remove(&mut self, index: usize, id: u32) {
        self.traits.swap_remove(index);
        self.alive[id as usize] = false;
    }

    /// Stops following `bodies` from one order to the next, until [`catch_up`](Self::catch_up).
    pub(in super::super) fn park(&mut self, bodies: &[Body]) {
        if self.parked.is_empty() {
            self.parked.resize(self.alive.len(), 0);
            for (body, place) in bodies.iter().zip(0..) {
                self.parked[body.id as usize] = place;
            }
        }
    }

    /// Brings parked traits into the order of `bodies`, and up to date.
    pub(in super::super) fn catch_up(&mut self, aftermath: &Aftermath, bodies: &[Body]) {
        let caught_up = |body: &Body| {
            let mut traits = self.traits[self.parked[body.id as usize] as usize];
            aftermath.settle(&[], &mut body.clone(), &mut traits);
            traits
        };
        bodies.par_iter().map(caught_up).collect_into_vec(&mut self.spare);
        std::mem::swap(&mut self.traits, &mut self.spare);
        self.parked.clear();
    }

    /// Follows the bodies into a new order, unless the traits are parked.
    pub(in super::super) fn reorder(&mut self, order: &[u32]) {
        if !self.parked.is_empty() {
            return;
        }
        order.par_iter().map(|&index| self.traits[index as usize]).collect_into_vec(&mut self.spare);
        std::mem::swap(&mut self.traits, &mut self.spare);
    }

    pub(in super::super) fn nudge(
        &mut self,
        direction: &Direction,
        bodies: &[Body],
        lookouts: &[CpuLookout],
        smelt: &[u32],
    ) {
        let nudge = |(body, traits): (&Body, &mut Traits)| {
            let mut nudge = Nudge::default();
            direction
                .reactions
                .iter()
                .for_each(|(lookout, reaction)| reaction.react(&lookouts[*lookout], body, traits, &mut nudge));
            direction.sniff.iter().for_each(|sniff| sniff.sniff(smelt, body, &mut nudge));
            nudge
        };
        bodies.par_iter().zip(&mut self.traits).with_min_len(TASK).map(nudge).collect_into_vec(&mut self.nudges);
    }

    pub(in super::super) fn finish(&mut self, direction: &Direction, bodies: &mut Vec<Body>, fresh: &mut [u32]) {
        let aftermath = &direction.aftermath;
        let agents = bodies.par_iter_mut().zip(&mut self.traits).with_min_len(TASK);
        agents.for_each(|(body, traits)| aftermath.settle(&self.homes, body, traits));
        for index in (0..bodies.len()).rev() {
            if bodies[index].is_dead() {
                self.remove(index, bodies.swap_remove(index).id & !Body::DEAD);
            }
        }
        for body in bodies.iter().take_while(|_| aftermath.deposit != 0) {
            let cell = &mut fresh[aftermath.scent.index(body.position)];
            *cell = cell.saturating_add(aftermath.deposit);
        }
        let free = (0..).zip(&mut self.alive).filter(|(_, alive)| !**alive);
        for (member, (id, alive)) in direction.newborn.iter().zip(free) {
            *alive = true;
            bodies.push(Body { id, ..member.body });
            self.traits.push(member.traits);
        }
    }
}
