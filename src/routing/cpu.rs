//! Route fields on the CPU device: a thread to a field.

use glam::IVec2;
use rayon::prelude::*;

use super::table::Job;
use crate::land::{BLOCKED, DIAGONAL, FieldLayout, STEP, UNREACHED, is_solid};

pub(crate) struct CpuRoutes {
    layout: FieldLayout,
    pub fields: Vec<u32>,
    /// What each cell of the grid starts a solve as.
    blank: Vec<u32>,
}

impl CpuRoutes {
    pub(crate) fn new(layout: FieldLayout) -> Self {
        Self {
            layout,
            fields: vec![0; layout.start_of(layout.slots)],
            blank: vec![UNREACHED; layout.grid.element_product() as usize],
        }
    }

    /// Takes note of which cells are solid, and says whether that has changed.
    pub(crate) fn update_obstacles(&mut self, cells: &[u8]) -> bool {
        let mut changed = false;
        for (blank, &cell) in self.blank.iter_mut().zip(cells) {
            let now = if is_solid(cell) { BLOCKED } else { UNREACHED };
            changed |= std::mem::replace(blank, now) != now;
        }
        changed
    }

    /// For each cell, 1 if it was solid when the obstacles were last updated.
    #[cfg(feature = "colonies")]
    pub(crate) fn solids(&self) -> Vec<u32> {
        self.blank.iter().map(|&blank| (blank == BLOCKED).into()).collect()
    }

    pub(crate) fn read(&self, slot: u32) -> Vec<u32> {
        [&self.fields[4 * slot as usize..][..4], &self.fields[self.layout.start_of(slot)..][..self.layout.area()]]
            .concat()
    }

    /// The reverse of `read`.
    pub(crate) fn write(&mut self, slot: u32, field: &[u32]) {
        self.layout.put(&mut self.fields, slot, field);
    }

    pub(crate) fn solve(&mut self, jobs: &[Job]) {
        let (layout, blank) = (&self.layout, &self.blank);
        let (headers, windows) = self.fields.split_at_mut(layout.start_of(0));
        jobs.iter().for_each(|job| headers.as_chunks_mut().0[job.slot as usize] = job.header());
        windows.par_chunks_mut(layout.area()).enumerate().for_each_init(Default::default, |queues, (slot, field)| {
            let Some(job) = jobs.iter().find(|job| job.slot as usize == slot) else { return };
            for (row, y) in field.chunks_mut(layout.extent.x as usize).zip(job.corner.y..) {
                let source = &blank[(y % layout.grid.y * layout.grid.x) as usize..][..layout.grid.x as usize];
                let (before, after) = source.split_at(job.corner.x as usize);
                let (first, rest) = row.split_at_mut(after.len().min(row.len()));
                first.copy_from_slice(&after[..first.len()]);
                rest.copy_from_slice(&before[..rest.len()]);
            }
            if job.spec.diagonals {
                flood::<true>(layout, job, field, queues)
            } else {
                flood::<false>(layout, job, field, queues)
            }
        });
    }
}

/// A distance, and its cell's column and row.
type Entry = (u32, [u16; 2]);

/// Dijkstra's search. With only two costs of step, a queue for each stays in order, and no heap is needed.
fn flood<const DIAGONALS: bool>(layout: &FieldLayout, job: &Job, field: &mut [u32], queues: &mut [Vec<Entry>; 2]) {
    let (extent, limit, mut heads) = (layout.extent, job.spec.limit, [0; 2]);
    let (width, [straight, slanting]) = (extent.x as usize, queues);
    let reach = |field: &mut [u32], queue: &mut Vec<Entry>, [x, y]: [usize; 2], cost: u32| {
        let known = &mut field[y * width + x];
        // Adding 1 takes a solid cell round to 0, which nothing is under.
        if cost + 1 < known.wrapping_add(1) && cost <= limit {
            *known = cost;
            queue.push((cost, [x as u16, y as u16]));
        }
    };
    straight.clear();
    slanting.clear();
    job.seeds(layout).for_each(|seed| reach(field, straight, seed.as_usizevec2().into(), 0));
    // Where there is no neighbour a cell stands in for it, and cannot improve on itself.
    let [before, after] = [extent - 1, IVec2::ZERO];
    let ring = extent.cmpeq(layout.grid) & glam::BVec2::splat(layout.wraps != 0);
    let (before, after) =
        (IVec2::select(ring, before, after).as_usizevec2(), IVec2::select(ring, after, before).as_usizevec2());
    loop {
        let (queue, &(cost, cell)) = match (straight.get(heads[0]), slanting.get(heads[1]).filter(|_| DIAGONALS)) {
            (Some(a), Some(b)) if b.0 < a.0 => (1, b),
            (Some(a), _) => (0, a),
            (None, Some(b)) => (1, b),
            (None, None) => return,
        };
        heads[queue] += 1;
        let [x, y] = cell.map(usize::from);
        if DIAGONALS && field[y * width + x] != cost {
            continue;
        }
        let columns = [if x == 0 { before.x } else { x - 1 }, if x + 1 == width { after.x } else { x + 1 }];
        let rows = [if y == 0 { before.y } else { y - 1 }, if y + 1 == extent.y as usize { after.y } else { y + 1 }];
        for next in [[columns[0], y], [columns[1], y], [x, rows[0]], [x, rows[1]]] {
            reach(field, straight, next, cost + STEP);
        }
        if DIAGONALS {
            for [column, row] in
                [[columns[0], rows[0]], [columns[1], rows[0]], [columns[0], rows[1]], [columns[1], rows[1]]]
            {
                if field[y * width + column] != BLOCKED && field[row * width + x] != BLOCKED {
                    reach(field, slanting, [column, row], cost + DIAGONAL);
                }
            }
        }
    }
}
