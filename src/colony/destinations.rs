//! Which cells a colony has route fields to: a table of fixed size, keyed by the cell that each field leads to.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::ground::{Board, Entry, NOWHERE, unpack};
use crate::math::mix64;
use crate::routing::{FieldSpec, Job, Table};

/// A cell that is chosen to have a route field. Checkpoints and the digest hold these two words.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct Destination {
    /// The packed cell that the field leads to.
    pub cell: u32,
    /// 1 if the cell is one of the colony's residents, which are given fields first; else 0.
    pub resident: u32,
}

/// The assignment of a colony's destinations to the slots of its table of route fields.
pub(crate) struct Destinations {
    board: Board,
    /// Whether the fields allow diagonal steps.
    diagonals: bool,
    pub table: Table,
    /// The entry of each field that has a slot, keyed by the cell that it leads to.
    assigned: BTreeMap<u32, Entry>,
    /// Counts the changes to which cells are solid.
    obstacle_version: u64,
}

impl Destinations {
    pub(super) fn new(board: Board, diagonals: bool) -> Self {
        Self { board, diagonals, table: Table::new(board.table), assigned: BTreeMap::new(), obstacle_version: 0 }
    }

    /// Returns the destinations that there is room for, in order of cell.
    ///
    /// The `residents` have priority, in the order given. Then come the `others` that have a field already, and then
    /// the rest in order of hash, which favours no part of the world.
    pub(super) fn choose(&self, residents: &[u32], others: &mut [u32]) -> Vec<Destination> {
        others.sort_by_cached_key(|&cell| (!self.assigned.contains_key(&cell), mix64(cell.into())));
        let residents = residents.iter().map(|&cell| Destination { cell, resident: 1 });
        let others = others.iter().map(|&cell| Destination { cell, resident: 0 });
        let capacity = self.board.table.slots as usize;
        let mut chosen = BTreeMap::new();
        for destination in residents.chain(others) {
            if chosen.len() < capacity && destination.cell != NOWHERE {
                chosen.entry(destination.cell).or_insert(destination);
            }
        }
        chosen.into_values().collect()
    }

    /// Returns the destinations that have a field now, in order of cell.
    pub(super) fn chosen(&self) -> impl Iterator<Item = Destination> {
        self.assigned.values().map(|entry| Destination { cell: entry.cell, resident: entry.resident })
    }

    /// Frees every field but those `chosen`, and gives the new ones slots. Returns the directory.
    pub(super) fn assign_slots(&mut self, chosen: &[Destination]) -> Vec<Entry> {
        let mut previous = std::mem::take(&mut self.assigned);
        let kept: Vec<_> = chosen.iter().map(|destination| previous.remove(&destination.cell)).collect();
        // These are marked first, so that no new field takes one of their slots.
        for entry in kept.iter().flatten() {
            self.table.keep_slot(entry.slot);
        }
        for (&Destination { cell, resident }, kept) in chosen.iter().zip(kept) {
            let slot = match kept {
                Some(entry) => entry.slot,
                None => self.table.want(&self.spec_of(cell)).unwrap_or(NOWHERE),
            };
            self.assigned.insert(cell, Entry { cell, slot, resident });
        }
        self.table.sweep();

        let entries = self.assigned.values().copied();
        let padding = std::iter::repeat(Entry { cell: NOWHERE, slot: NOWHERE, resident: 0 });
        entries.chain(padding).take(self.board.table.slots as usize).collect()
    }

    /// Describes the field that leads to `cell`.
    fn spec_of(&self, cell: u32) -> Arc<FieldSpec> {
        let Board { table, horizon, .. } = self.board;
        let goal = vec![unpack(cell).as_uvec2().into()];
        let horizon = (horizon != NOWHERE).then_some(horizon.into());
        FieldSpec::new(goal, self.diagonals, horizon, table.grid, table.wraps != 0)
    }

    /// Returns the jobs that solve the fields that are new, or all of them if the `obstacles_changed`.
    pub(super) fn jobs(&mut self, obstacles_changed: bool) -> Vec<Job> {
        self.obstacle_version += u64::from(obstacles_changed);
        self.assigned.values().filter_map(|entry| self.table.job(entry.slot, self.obstacle_version)).collect()
    }
}
