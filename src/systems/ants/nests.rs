//! The pool of nests: founding and abandoning them. Each slot owns an equal range of the pool of ants.

use std::ops::Range;

use super::ant::{AWAKE, Ant, NEST_SHIFT};
use super::colony::AntColony;
use crate::error::Result;
use crate::gpu::{Backend, uniform};
use crate::math::random;

/// The status of a slot that has never had a nest.
pub(crate) const VACANT: u32 = 0;
/// The status of a nest whose ants forage.
pub(super) const INHABITED: u32 = 1;
/// The status of a nest whose ants walk home and fall asleep. Once they all have, its slot can be used again.
pub(crate) const ABANDONED: u32 = 2;

uniform! {
    /// One slot of the pool of nests.
    struct Nest {
        /// The packed cell that the nest is in.
        cell: u32,
        /// [`VACANT`], [`INHABITED`] or [`ABANDONED`].
        status: u32,
    }
}

impl AntColony {
    /// Returns the ids of the ants that belong to the nest in `slot`.
    fn ant_ids(&self, slot: usize) -> Range<usize> {
        let ants_per_nest = self.ants.len() / self.host_nests.len();
        slot * ants_per_nest..(slot + 1) * ants_per_nest
    }

    /// Returns new ants for the nest in `slot`, on its cell and facing random ways. Those whose ids are `first_asleep`
    /// or more are asleep.
    pub(super) fn spawn_ants(&self, slot: usize, first_asleep: u32) -> impl Iterator<Item = Ant> {
        let cell = self.host_nests[slot].cell;
        let key = self.layout.choice_key;
        self.ant_ids(slot).map(move |id| {
            let id = id as u32;
            let mut state = (slot as u32) << NEST_SHIFT;
            if id < first_asleep {
                // The top three bits of a draw. The first tick has the same key, so the counter is not the id itself.
                let bearing = random(key, !id) >> 29;
                state |= AWAKE | bearing;
            }
            Ant { cell, state }
        })
    }

    /// Founds a nest in the first slot that is vacant, or that is abandoned with all of its ants asleep. Returns that
    /// slot, or `None` if there is no such slot.
    pub(crate) async fn found_nest(&mut self, backend: &mut Backend, cell: u32) -> Result<Option<usize>> {
        for slot in 0..self.host_nests.len() {
            if self.host_nests[slot].status == INHABITED {
                continue;
            }
            let ids = self.ant_ids(slot);
            let any_awake = self.ants.read_range(backend, ids.clone()).await?.iter().any(Ant::is_awake);
            if any_awake {
                continue;
            }
            self.host_nests[slot] = Nest { cell, status: INHABITED };
            let ants: Vec<_> = self.spawn_ants(slot, u32::MAX).collect();
            self.ants.write(backend, ids.start, &ants).await?;
            self.nests.write(backend, 0, &self.host_nests).await?;
            return Ok(Some(slot));
        }
        Ok(None)
    }

    /// Abandons the inhabited nest that is nearest to `cell`, and returns its slot. A tie goes to the lowest slot.
    pub(crate) async fn abandon_nest(&mut self, backend: &mut Backend, cell: u32) -> Result<Option<usize>> {
        let inhabited = self.host_nests.iter().enumerate().filter(|(_, nest)| nest.status == INHABITED);
        let nearest = inhabited
            .min_by_key(|(_, nest)| self.layout.board.offset_to(cell, nest.cell).length_squared())
            .map(|(slot, _)| slot);
        if let Some(slot) = nearest {
            self.host_nests[slot].status = ABANDONED;
        }
        self.nests.write(backend, 0, &self.host_nests).await?;
        Ok(nearest)
    }
}
