//! The pool of nests: founding and abandoning them. Each has its own stretch of the pool of ants.

use super::ant::{AWAKE, Ant};
use super::colony::AntColony;
use crate::colony::Link;
use crate::error::Result;
use crate::gpu::uniform;
use crate::math::random;

pub(crate) const VACANT: u32 = 0;
pub(super) const THRIVING: u32 = 1;
pub(crate) const ABANDONED: u32 = 2;

uniform! {
    struct Nest {
        cell: u32,
        status: u32,
    }
}

impl AntColony {
    fn brood(&self, nest: usize) -> std::ops::Range<usize> {
        let size = self.ants.length() / self.sites.len();
        nest * size..(nest + 1) * size
    }

    /// A nest's ants on its cell, facing every way. Those from the id `end` on sleep.
    pub(super) fn hatch(&self, nest: usize, end: u32) -> impl Iterator<Item = Ant> {
        let (cell, key) = (self.sites[nest].cell, self.layout.choice_key);
        let state = move |id: u32| (nest as u32) << 16 | if id < end { AWAKE | random(key, !id) >> 29 } else { 0 };
        self.brood(nest).map(move |id| Ant { cell, state: state(id as u32) })
    }

    /// Founds a nest in the first slot that is vacant, or whose ants have all come home for good.
    pub(crate) fn found(&mut self, link: &mut Link, cell: u32) -> Result<Option<usize>> {
        for nest in 0..self.sites.len() {
            if self.sites[nest].status != THRIVING
                && !self.ants.read_range(link, self.brood(nest))?.iter().any(Ant::is_awake)
            {
                self.sites[nest] = Nest { cell, status: THRIVING };
                self.ants.write(link, self.brood(nest).start, &self.hatch(nest, u32::MAX).collect::<Vec<_>>())?;
                return self.nests.write(link, 0, &self.sites).map(|()| Some(nest));
            }
        }
        Ok(None)
    }

    /// Abandons the thriving nest that is nearest to a cell; of equals, the first.
    pub(crate) fn abandon(&mut self, link: &mut Link, cell: u32) -> Result<Option<usize>> {
        let thriving = self.sites.iter().enumerate().filter(|(_, nest)| nest.status == THRIVING);
        let nearest = thriving
            .min_by_key(|(_, nest)| self.layout.board.offset_to(cell, nest.cell).length_squared())
            .map(|(slot, _)| slot);
        nearest.into_iter().for_each(|nest| self.sites[nest].status = ABANDONED);
        self.nests.write(link, 0, &self.sites).map(|()| nearest)
    }

    /// The cells that need a field.
    pub(crate) fn residents(&self) -> Vec<u32> {
        self.sites.iter().filter(|nest| nest.status != VACANT).map(|nest| nest.cell).collect()
    }
}
