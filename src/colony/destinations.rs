//! A colony's fields: a fixed table, keyed by the cell that each leads to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ground::{Board, Entry, NOWHERE, unpack};
use crate::math::mix64;
use crate::routing::{FieldSpec, Job, Table};

pub(crate) struct Destinations {
    board: Board,
    diagonals: bool,
    pub table: Table,
    held: BTreeMap<u32, (Arc<FieldSpec>, Entry)>,
    /// Counts the changes to which cells are solid.
    walls: u64,
}

impl Destinations {
    pub(crate) fn new(board: Board, diagonals: bool) -> Self {
        Self { board, diagonals, table: Table::new(board.table), held: BTreeMap::new(), walls: 0 }
    }

    /// Which cells get a field, and whether each is resident. Residents come first, in the order given; then the
    /// `others` that have a field already; then the rest, in an order that favours no part of the world.
    pub(crate) fn choose(&self, residents: &[u32], others: &mut [u32]) -> Vec<[u32; 2]> {
        others.sort_by_cached_key(|&cell| (!self.held.contains_key(&cell), mix64(cell.into())));
        let (mut chosen, room) = (BTreeMap::new(), self.board.table.slots as usize);
        for (&cell, resident) in residents.iter().map(|cell| (cell, 1)).chain(others.iter().map(|cell| (cell, 0))) {
            if chosen.len() < room && cell != NOWHERE {
                chosen.entry(cell).or_insert(resident);
            }
        }
        chosen.into_iter().map(Into::into).collect()
    }

    /// What `choose` last gave.
    pub(crate) fn chosen(&self) -> impl Iterator<Item = [u32; 2]> {
        self.held.values().map(|(_, entry)| [entry.cell, entry.resident])
    }

    /// Frees every field but those `chosen`, and gives the new ones slots. Returns the directory.
    pub(crate) fn hold(&mut self, chosen: &[[u32; 2]]) -> Vec<Entry> {
        let Board { table, horizon, .. } = self.board;
        let mut before = std::mem::take(&mut self.held);
        let kept: Vec<_> = chosen.iter().map(|[cell, _]| before.remove(cell)).collect();
        kept.iter().flatten().for_each(|(_, entry)| self.table.keep_slot(entry.slot));
        for (&[cell, resident], kept) in chosen.iter().zip(kept) {
            let (spec, slot) = kept.map(|(spec, entry)| (spec, entry.slot)).unwrap_or_else(|| {
                let (goal, horizon) =
                    (vec![unpack(cell).as_uvec2().into()], (horizon != NOWHERE).then_some(horizon.into()));
                let spec = FieldSpec::new(goal, self.diagonals, horizon, table.grid, table.wraps != 0);
                (spec.clone(), self.table.want(&spec).unwrap_or(NOWHERE))
            });
            self.held.insert(cell, (spec, Entry { cell, slot, resident }));
        }
        self.table.sweep();
        let blank = std::iter::repeat(Entry { cell: NOWHERE, slot: NOWHERE, resident: 0 });
        self.held.values().map(|(_, entry)| *entry).chain(blank).take(table.slots as usize).collect()
    }

    /// The fields that are new, or all of them if the walls have `changed`.
    pub(crate) fn jobs(&mut self, changed: bool) -> Vec<Job> {
        self.walls += u64::from(changed);
        self.held.values().filter_map(|(_, entry)| self.table.job(entry.slot, self.walls)).collect()
    }
}
