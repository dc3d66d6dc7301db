//! The fixed table of fields, keyed by goal.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::weighting::{MAX_WEIGHTED_DISTANCE, Weighting};
use crate::error::Result;
use crate::land::{DIAGONAL, FieldLayout, STEP, UNREACHED};
use crate::record::{Reader, Writer};

/// Words in a field's header, as [`Job::header`] lists them.
pub(crate) const HEADER_WORDS: usize = 4;
/// The longest distance that any field keeps. It leaves room for one more step, so that a sum never reaches the values
/// that mark unreached and blocked cells.
const MAX_DISTANCE: u32 = UNREACHED - DIAGONAL - 1;
/// The last word of a straight field's header. Any other has 1 there if it has diagonals, and else 0.
pub(super) const STRAIGHT_FIELD: u32 = 2;
/// In a checkpoint, the bit beside a field's `diagonals` that says that its weighting follows.
const HAS_WEIGHTING: u32 = 2;

/// All that decides a field, besides the walls. Routes with equal specs share a slot.
#[derive(Debug, PartialEq)]
pub(crate) struct FieldSpec {
    /// The goal's cells, as column and row. They are sorted, and each comes once.
    pub goal: Vec<[u32; 2]>,
    /// Whether diagonal steps are allowed, where they cut no corner.
    pub diagonals: bool,
    /// The longest distance that is kept, in units of which a straight step is [`STEP`].
    pub limit: u32,
    /// The first column and row that the field can reach. They may be outside the grid.
    low: IVec2,
    /// How many columns and rows the field can reach, from `low`. It is no larger than the grid.
    pub reach: IVec2,
    /// `None` if every step costs the same, and goes from cell to cell.
    pub weighting: Option<Arc<Weighting>>,
}

/// A range of columns or of rows. On a torus it may cross the edge.
struct Span {
    first: i32,
    length: i32,
}

/// Returns the shortest span that holds all `coordinates`, on an axis of `side` cells.
fn span_of(mut coordinates: Vec<i32>, side: i32, wraps: bool) -> Span {
    coordinates.sort_unstable();
    let first = coordinates.first().copied().unwrap_or(0);
    let last = coordinates.last().copied().unwrap_or(0);
    let mut shortest = Span { first, length: last - first + 1 };
    if wraps {
        // A span that crosses the edge leaves out the gap between two neighbouring coordinates.
        for &[before, after] in coordinates.array_windows() {
            let length = side - (after - before) + 1;
            if length < shortest.length {
                shortest = Span { first: after, length };
            }
        }
    }
    shortest
}

impl FieldSpec {
    /// Makes the spec of the field that leads to `goal`. `horizon` is the longest distance to keep, in cells.
    pub(crate) fn new(
        mut goal: Vec<[u32; 2]>,
        diagonals: bool,
        horizon: Option<f64>,
        grid: IVec2,
        wraps: bool,
    ) -> Arc<Self> {
        goal.sort_unstable();
        goal.dedup();
        let horizon_distance = horizon.map_or(f64::MAX, |cells| cells * f64::from(STEP));
        let limit = (horizon_distance as u32).min(MAX_DISTANCE);
        let [x, y] = [0, 1].map(|axis| span_of(goal.iter().map(|cell| cell[axis] as i32).collect(), grid[axis], wraps));
        let margin = (limit / STEP) as i32;
        Arc::new(Self {
            goal,
            diagonals,
            limit,
            low: IVec2::new(x.first, y.first) - margin,
            reach: (IVec2::new(x.length, y.length) + 2 * margin).min(grid),
            weighting: None,
        })
    }

    /// Returns this spec with its steps weighed.
    pub(crate) fn weighted(&self, weighting: &Arc<Weighting>) -> Arc<Self> {
        let limit = self.limit.min(MAX_WEIGHTED_DISTANCE);
        Arc::new(Self { goal: self.goal.clone(), limit, weighting: Some(weighting.clone()), ..*self })
    }
}

/// A field to solve.
#[derive(Clone)]
pub(crate) struct Job {
    pub slot: u32,
    pub spec: Arc<FieldSpec>,
    /// The cell at the corner of the slot's window.
    pub corner: IVec2,
}

impl Job {
    /// Returns the field's header: the x and y of its window's corner, its longest distance, and whether it has
    /// diagonals or is straight.
    pub(crate) fn header(&self) -> [u32; HEADER_WORDS] {
        let is_straight = self.spec.weighting.as_ref().is_some_and(|weighting| weighting.straight);
        let moves = if is_straight { STRAIGHT_FIELD } else { self.spec.diagonals.into() };
        [self.corner.x as u32, self.corner.y as u32, self.spec.limit, moves]
    }

    /// Returns the goal's cells, counted from the window's corner.
    pub(crate) fn seeds(&self, layout: &FieldLayout) -> impl Iterator<Item = IVec2> {
        self.spec.goal.iter().map(|&cell| layout.wrapped(UVec2::from(cell).as_ivec2() - self.corner))
    }
}

/// A slot of the table that holds a field.
#[derive(Clone)]
struct Slot {
    spec: Arc<FieldSpec>,
    /// Whether the field has been asked for since the last sweep.
    wanted: bool,
    /// Whether the field stays in the table even when it is not wanted.
    pinned: bool,
    /// The version of the walls that the field was solved for, or `None` if it is not solved yet.
    solved_for: Option<u64>,
}

/// The host's record of which field each slot holds. Slots are freed by mark and sweep: [`want`](Self::want) marks a
/// field, and [`sweep`](Self::sweep) frees the unmarked.
#[derive(Clone)]
pub(crate) struct Table {
    pub layout: FieldLayout,
    /// Each slot's field, or `None` if the slot is free.
    slots: Vec<Option<Slot>>,
    /// The most fields that the table has held after any sweep.
    pub peak: u32,
}

impl Table {
    pub(crate) fn new(layout: FieldLayout) -> Self {
        Self { layout, slots: vec![None; layout.slots as usize], peak: 0 }
    }

    /// Returns how many fields the table holds.
    pub(crate) fn live(&self) -> u32 {
        self.slots.iter().flatten().count() as u32
    }

    fn slot_mut(&mut self, slot: u32) -> Option<&mut Slot> {
        self.slots.get_mut(slot as usize)?.as_mut()
    }

    /// Marks the field of `spec` as wanted, and returns its slot. Returns `None` if it is not in the table.
    pub(crate) fn keep(&mut self, spec: &Arc<FieldSpec>) -> Option<u32> {
        let holds = |slot: &Slot| Arc::ptr_eq(&slot.spec, spec) || slot.spec == *spec;
        let index = self.slots.iter().position(|slot| slot.as_ref().is_some_and(holds))? as u32;
        self.slot_mut(index)?.wanted = true;
        Some(index)
    }

    /// Marks the field in `slot` as wanted, if there is one.
    #[cfg(feature = "colonies")]
    pub(crate) fn keep_slot(&mut self, slot: u32) {
        if let Some(slot) = self.slot_mut(slot) {
            slot.wanted = true;
        }
    }

    /// Marks the field of `spec` as wanted, adding it if need be, and returns its slot.
    ///
    /// A new field takes a free slot, or else evicts one that is neither wanted nor pinned. Returns `None` if there is
    /// no such slot.
    pub(crate) fn want(&mut self, spec: &Arc<FieldSpec>) -> Option<u32> {
        if let Some(index) = self.keep(spec) {
            return Some(index);
        }
        let is_evictable = |slot: &Option<Slot>| slot.as_ref().is_some_and(|slot| !slot.wanted && !slot.pinned);
        let free = self.slots.iter().position(Option::is_none);
        let index = free.or_else(|| self.slots.iter().position(is_evictable))?;
        self.slots[index] = Some(Slot { spec: spec.clone(), wanted: true, pinned: false, solved_for: None });
        Some(index as u32)
    }

    /// Pins or unpins the field in `slot`. Returns `None` if the slot is free.
    pub(crate) fn pin(&mut self, slot: u32, pinned: bool) -> Option<()> {
        self.slot_mut(slot)?.pinned = pinned;
        Some(())
    }

    /// Frees the slots that are neither pinned nor wanted, and unmarks the rest.
    pub(crate) fn sweep(&mut self) {
        for entry in &mut self.slots {
            match entry {
                Some(slot) if slot.wanted || slot.pinned => slot.wanted = false,
                _ => *entry = None,
            }
        }
        self.peak = self.peak.max(self.live());
    }

    /// Writes the table to a checkpoint. The specs are enough: between ticks, every field in a world's table is solved,
    /// and none is wanted or pinned.
    pub(crate) fn save(&self, to: &mut Writer) {
        to.put(&self.peak);
        for slot in &self.slots {
            to.put(&u32::from(slot.is_some()));
            if let Some(slot) = slot {
                let FieldSpec { goal, diagonals, limit, low, reach, weighting } = &*slot.spec;
                let flags = u32::from(*diagonals) | if weighting.is_some() { HAS_WEIGHTING } else { 0 };
                to.list(goal).put(&flags).put(limit).put(low).put(reach);
                if let Some(weighting) = weighting {
                    weighting.save(to);
                }
            }
        }
    }

    /// Reads what [`save`](Self::save) wrote. Every field then counts as solved for `walls_version`.
    pub(crate) fn restore(&mut self, from: &mut Reader, walls_version: u64) -> Result<()> {
        self.peak = from.get()?;
        for slot in &mut self.slots {
            *slot = None;
            if from.get::<u32>()? != 0 {
                let goal = from.list()?;
                let flags: u32 = from.get()?;
                let spec = FieldSpec {
                    goal,
                    diagonals: flags & 1 != 0,
                    limit: from.get()?,
                    low: from.get()?,
                    reach: from.get()?,
                    weighting: if flags & HAS_WEIGHTING == 0 { None } else { Some(Weighting::restore(from)?.into()) },
                };
                *slot =
                    Some(Slot { spec: Arc::new(spec), wanted: false, pinned: false, solved_for: Some(walls_version) });
            }
        }
        Ok(())
    }

    /// Returns whether `slot` holds a field that has been solved, for any version of the walls.
    pub(crate) fn is_solved(&self, slot: u32) -> bool {
        self.slots.get(slot as usize).and_then(Option::as_ref).is_some_and(|slot| slot.solved_for.is_some())
    }

    /// Returns the job that solves a slot for `walls_version`, and records the slot as solved. Returns `None` if the
    /// slot is free, or is solved for that version already.
    pub(crate) fn job(&mut self, index: u32, walls_version: u64) -> Option<Job> {
        let FieldLayout { grid, extent, wraps, .. } = self.layout;
        let slot = self.slot_mut(index).filter(|slot| slot.solved_for != Some(walls_version))?;
        slot.solved_for = Some(walls_version);
        let low =
            if wraps == 0 { slot.spec.low.clamp(IVec2::ZERO, grid - extent) } else { slot.spec.low.rem_euclid(grid) };
        // On an axis where the window is the whole grid, it starts at zero.
        let corner = IVec2::select(extent.cmpeq(grid), IVec2::ZERO, low);
        Some(Job { slot: index, spec: slot.spec.clone(), corner })
    }
}

impl FieldLayout {
    /// Returns every cell's distance in cells, row by row, from one slot's header and window. A cell with no path to
    /// the goal has `None`.
    pub(crate) fn unpack(&self, header_and_window: &[u32]) -> Vec<Option<f64>> {
        let one_slot = Self { slots: 1, ..*self };
        let cells = (0..self.grid.y).flat_map(|y| (0..self.grid.x).map(move |x| IVec2::new(x, y)));
        cells
            .map(|cell| one_slot.distance(header_and_window, 0, cell))
            .map(|cost| (cost < UNREACHED).then(|| f64::from(cost) / f64::from(STEP)))
            .collect()
    }
}
