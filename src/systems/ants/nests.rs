//! The pool of nests: founding and abandoning them. Each has its own stretch of the pool of ants.

use super::ant::{AWAKE, Ant};
use super::colony::AntColony;
use crate::error::Result;
use crate::gpu::Backend;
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
        let size = self.ants.len() / self.sites.len();
        nest * size..(nest + 1) * size
    }

    /// A nest's ants on its cell, facing every way. Those from the id `end` on sleep.
    pub(super) fn hatch(&self, nest: usize, end: u32) -> impl Iterator<Item = Ant> {
        let (cell, key) = (self.sites[nest].cell, self.layout.choice_key);
        let state = move |id: u32| (nest as u32) << 16 | if id < end { AWAKE | random(key, !id) >> 29 } else { 0 };
        self.brood(nest).map(move |id| Ant { cell, state: state(id as u32) })
    }

    /// Founds a nest in the first slot that is vacant, or whose ants have all come home for good.
    pub(crate) async fn found(&mut self, backend: &mut Backend, cell: u32) -> Result<Option<usize>> {
        for nest in 0..self.sites.len() {
            if self.sites[nest].status != THRIVING
                && !self.ants.read_range(backend, self.brood(nest)).await?.iter().any(Ant::is_awake)
            {
                self.sites[nest] = Nest { cell, status: THRIVING };
                let ants: Vec<_> = self.hatch(nest, u32::MAX).collect();
                self.ants.write(backend, self.brood(nest).start, &ants).await?;
                return self.nests.write(backend, 0, &self.sites).await.map(|()| Some(nest));
            }
        }
        Ok(None)
    }

    /// Abandons the thriving nest that is nearest to a cell; of equals, the first.
    pub(crate) async fn abandon(&mut self, backend: &mut Backend, cell: u32) -> Result<Option<usize>> {
        let thriving = self.sites.iter().enumerate().filter(|(_, nest)| nest.status == THRIVING);
        let nearest = thriving
            .min_by_key(|(_, nest)| self.layout.board.offset_to(cell, nest.cell).length_squared())
            .map(|(slot, _)| slot);
        nearest.into_iter().for_each(|nest| self.sites[nest].status = ABANDONED);
        self.nests.write(backend, 0, &self.sites).await.map(|()| nearest)
    }
}
