//! The fixed table of fields, keyed by goal.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use crate::error::Result;
use crate::land::{DIAGONAL, FieldLayout, STEP, UNREACHED};
use crate::record::{Reader, Writer};

/// What decides a field, besides the walls. Routes with equal ones share a slot.
#[derive(Debug, PartialEq)]
pub(crate) struct FieldSpec {
    /// Sorted, each once.
    pub goal: Vec<[u32; 2]>,
    pub diagonals: bool,
    /// The longest distance that is kept.
    pub limit: u32,
    /// The cells that the field can reach: the first, and how many on each axis.
    low: IVec2,
    pub reach: IVec2,
}

/// The first of some coordinates and how far they span, the short way round if the axis wraps.
fn span_of(mut values: Vec<i32>, side: i32, wraps: bool) -> (i32, i32) {
    values.sort_unstable();
    let (first, last) = (values.first().copied().unwrap_or(0), values.last().copied().unwrap_or(0));
    let round = values.array_windows().filter(|_| wraps).map(|[before, after]| (*after, side - (after - before) + 1));
    round.fold((first, last - first + 1), |best, other| if other.1 < best.1 { other } else { best })
}

impl FieldSpec {
    /// `horizon` is in cells.
    pub(crate) fn new(
        mut goal: Vec<[u32; 2]>,
        diagonals: bool,
        horizon: Option<f64>,
        grid: IVec2,
        wraps: bool,
    ) -> Arc<Self> {
        goal.sort_unstable();
        goal.dedup();
        // Room for one more step, so that a sum never reaches the values that mark cells.
        let limit = (horizon.map_or(f64::MAX, |cells| cells * f64::from(STEP)) as u32).min(UNREACHED - DIAGONAL - 1);
        let [x, y] = [0, 1].map(|axis| span_of(goal.iter().map(|cell| cell[axis] as i32).collect(), grid[axis], wraps));
        let margin = (limit / STEP) as i32;
        Arc::new(Self {
            goal,
            diagonals,
            limit,
            low: IVec2::new(x.0, y.0) - margin,
            reach: (IVec2::new(x.1, y.1) + 2 * margin).min(grid),
        })
    }
}

/// A field to solve.
pub(crate) struct Job {
    pub slot: u32,
    pub spec: Arc<FieldSpec>,
    /// The cell at the corner of the slot's window.
    pub corner: IVec2,
}

impl Job {
    pub(crate) fn header(&self) -> [u32; 4] {
        [self.corner.x as u32, self.corner.y as u32, self.spec.limit, self.spec.diagonals.into()]
    }

    /// The goal's cells, from the window's corner.
    pub(crate) fn seeds(&self, layout: &FieldLayout) -> impl Iterator<Item = IVec2> {
        self.spec.goal.iter().map(|&cell| layout.wrapped(UVec2::from(cell).as_ivec2() - self.corner))
    }
}

#[derive(Clone)]
struct Slot {
    spec: Arc<FieldSpec>,
    wanted: bool,
    pinned: bool,
    /// The version of the walls that it was solved for.
    solved: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct Table {
    pub layout: FieldLayout,
    slots: Vec<Option<Slot>>,
    pub peak: u32,
}

impl Table {
    pub(crate) fn new(layout: FieldLayout) -> Self {
        Self { layout, slots: (0..layout.slots).map(|_| None).collect(), peak: 0 }
    }

    pub(crate) fn live(&self) -> u32 {
        self.slots.iter().flatten().count() as u32
    }

    fn get(&mut self, slot: u32) -> Option<&mut Slot> {
        self.slots.get_mut(slot as usize)?.as_mut()
    }

    /// Keeps the field through the next sweep, if it is in the table.
    pub(crate) fn keep(&mut self, spec: &Arc<FieldSpec>) -> Option<u32> {
        let holds = |slot: &Slot| Arc::ptr_eq(&slot.spec, spec) || slot.spec == *spec;
        let index = self.slots.iter().position(|slot| slot.as_ref().is_some_and(holds))? as u32;
        self.get(index).map(|slot| slot.wanted = true).map(|()| index)
    }

    #[cfg(feature = "colonies")]
    #[cfg(feature = "colonies")]
    pub(crate) fn keep_slot(&mut self, slot: u32) {
        self.get(slot).into_iter().for_each(|slot| slot.wanted = true);
    }

    /// The field's slot: its own, a free one, or one that nobody has asked for since the last sweep.
    pub(crate) fn want(&mut self, spec: &Arc<FieldSpec>) -> Option<u32> {
        self.keep(spec).or_else(|| {
            let unwanted =
                || self.slots.iter().position(|slot| slot.as_ref().is_some_and(|slot| !slot.wanted && !slot.pinned));
            let index = self.slots.iter().position(Option::is_none).or_else(unwanted)?;
            self.slots[index] = Some(Slot { spec: spec.clone(), wanted: true, pinned: false, solved: None });
            Some(index as u32)
        })
    }

    pub(crate) fn pin(&mut self, slot: u32, pinned: bool) -> Option<()> {
        self.get(slot).map(|slot| slot.pinned = pinned)
    }

    /// Frees the slots that are neither pinned nor wanted since the last sweep.
    pub(crate) fn sweep(&mut self) {
        for slot in &mut self.slots {
            slot.take_if(|slot| !std::mem::take(&mut slot.wanted) && !slot.pinned);
        }
        self.peak = self.peak.max(self.live());
    }

    /// Between ticks, every field in a world's table is solved, and none is wanted or pinned.
    pub(crate) fn save(&self, to: &mut Writer) {
        to.put(&self.peak);
        for spec in self.slots.iter().map(|slot| slot.as_ref().map(|slot| &*slot.spec)) {
            to.put(&u32::from(spec.is_some()));
            if let Some(FieldSpec { goal, diagonals, limit, low, reach }) = spec {
                to.list(goal).put(&u32::from(*diagonals)).put(limit).put(low).put(reach);
            }
        }
    }

    pub(crate) fn restore(&mut self, from: &mut Reader, walls: u64) -> Result<()> {
        self.peak = from.get()?;
        for slot in &mut self.slots {
            *slot = None;
            if from.get::<u32>()? != 0 {
                let spec = FieldSpec {
                    goal: from.list()?,
                    diagonals: from.get::<u32>()? != 0,
                    limit: from.get()?,
                    low: from.get()?,
                    reach: from.get()?,
                };
                *slot = Some(Slot { spec: Arc::new(spec), wanted: false, pinned: false, solved: Some(walls) });
            }
        }
        Ok(())
    }

    pub(crate) fn is_solved(&self, slot: u32) -> bool {
        self.slots.get(slot as usize).and_then(Option::as_ref).is_some_and(|slot| slot.solved.is_some())
    }

    /// The work of solving a slot for this version of the walls, unless that is done.
    pub(crate) fn job(&mut self, index: u32, walls: u64) -> Option<Job> {
        let FieldLayout { grid, extent, wraps, .. } = self.layout;
        let slot = self.get(index).filter(|slot| slot.solved != Some(walls))?;
        slot.solved = Some(walls);
        let low =
            if wraps == 0 { slot.spec.low.clamp(IVec2::ZERO, grid - extent) } else { slot.spec.low.rem_euclid(grid) };
        Some(Job { slot: index, spec: slot.spec.clone(), corner: IVec2::select(extent.cmpeq(grid), IVec2::ZERO, low) })
    }
}

impl FieldLayout {
    /// Every cell's distance in cells, row by row, from one slot's header and window.
    pub(crate) fn unpack(&self, header_and_window: &[u32]) -> Vec<Option<f64>> {
        let alone = Self { slots: 1, ..*self };
        let cells = (0..self.grid.y).flat_map(|y| (0..self.grid.x).map(move |x| IVec2::new(x, y)));
        cells
            .map(|cell| alone.distance(header_and_window, 0, cell))
            .map(|cost| (cost < UNREACHED).then(|| f64::from(cost) / f64::from(STEP)))
            .collect()
    }
}
