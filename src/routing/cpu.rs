//! Route fields on the CPU device: Dijkstra's algorithm, with a thread for each field.

use glam::{BVec2, IVec2};
use rayon::prelude::*;

use super::marching::march;
use super::table::{HEADER_WORDS, Job};
use crate::land::{BLOCKED, DIAGONAL, FieldLayout, STEP, UNREACHED, is_solid};

/// A table's fields in the host's memory, and the obstacles that they are solved over.
pub(crate) struct CpuRoutes {
    layout: FieldLayout,
    /// All fields, as [`FieldLayout`] lays them out.
    pub fields: Vec<u32>,
    /// The value that each cell of the grid starts a solve with: [`BLOCKED`] if it is solid, and else [`UNREACHED`].
    initial: Vec<u32>,
}

impl CpuRoutes {
    pub(crate) fn new(layout: FieldLayout) -> Self {
        Self {
            layout,
            fields: vec![0; layout.start_of(layout.slots)],
            initial: vec![UNREACHED; layout.grid.element_product() as usize],
        }
    }

    /// Records which of the terrain's `cells` are solid, and returns whether that has changed.
    pub(crate) fn update_obstacles(&mut self, cells: &[u8]) -> bool {
        let mut changed = false;
        for (initial, &cell) in self.initial.iter_mut().zip(cells) {
            let updated = if is_solid(cell) { BLOCKED } else { UNREACHED };
            changed |= *initial != updated;
            *initial = updated;
        }
        changed
    }

    /// Returns the obstacle mask: for each cell, 1 if it was solid at the last update and else 0.
    #[cfg(feature = "colonies")]
    pub(crate) fn solids(&self) -> Vec<u32> {
        self.initial.iter().map(|&initial| (initial == BLOCKED).into()).collect()
    }

    /// Returns a slot's header, followed by its window.
    pub(crate) fn read(&self, slot: u32) -> Vec<u32> {
        let header = &self.fields[HEADER_WORDS * slot as usize..][..HEADER_WORDS];
        let window = &self.fields[self.layout.start_of(slot)..][..self.layout.area()];
        [header, window].concat()
    }

    /// Writes what [`read`](Self::read) returned.
    pub(crate) fn write(&mut self, slot: u32, field: &[u32]) {
        self.layout.put(&mut self.fields, slot, field);
    }

    /// Solves the field of each job.
    pub(crate) fn solve(&mut self, jobs: &[Job]) {
        let layout = &self.layout;
        let initial = &self.initial;
        let (headers, windows) = self.fields.split_at_mut(layout.start_of(0));
        let (headers, _) = headers.as_chunks_mut();
        for job in jobs {
            headers[job.slot as usize] = job.header();
        }
        windows.par_chunks_mut(layout.area()).enumerate().for_each_init(Queues::default, |queues, (slot, window)| {
            let Some(job) = jobs.iter().find(|job| job.slot as usize == slot) else { return };
            reset_window(layout, job.corner, initial, window);
            if let Some(weighting) = &job.spec.weighting {
                march(layout, job, weighting, initial, window)
            } else if job.spec.diagonals {
                dijkstra::<true>(layout, job, window, queues)
            } else {
                dijkstra::<false>(layout, job, window, queues)
            }
        });
    }
}

/// Fills `window` with the part of the grid `initial` that starts at `corner`, wrapping round the grid's edges.
fn reset_window(layout: &FieldLayout, corner: IVec2, initial: &[u32], window: &mut [u32]) {
    let grid = layout.grid;
    for (row, y) in window.chunks_mut(layout.extent.x as usize).zip(corner.y..) {
        let grid_row = &initial[(y % grid.y * grid.x) as usize..][..grid.x as usize];
        let (before_corner, from_corner) = grid_row.split_at(corner.x as usize);
        let (unwrapped, wrapped) = row.split_at_mut(from_corner.len().min(row.len()));
        unwrapped.copy_from_slice(&from_corner[..unwrapped.len()]);
        wrapped.copy_from_slice(&before_corner[..wrapped.len()]);
    }
}

/// A cell that waits in a queue of the search.
#[derive(Clone, Copy)]
struct Entry {
    /// The cell's distance when it was queued.
    cost: u32,
    /// The cell's column and row in the window.
    cell: [u16; 2],
}

/// The first-in, first-out queues of one thread's search. Their memory is reused from field to field.
#[derive(Default)]
struct Queues {
    /// The goal's cells, and those that were reached by a straight step.
    straight: Vec<Entry>,
    /// The cells that were reached by a diagonal step.
    diagonal: Vec<Entry>,
}

/// Solves one `window` by Dijkstra's algorithm. With only two costs of step, a queue for each stays in order of
/// distance, and no heap is needed.
fn dijkstra<const DIAGONALS: bool>(layout: &FieldLayout, job: &Job, window: &mut [u32], queues: &mut Queues) {
    let extent = layout.extent;
    let width = extent.x as usize;
    let height = extent.y as usize;
    let limit = job.spec.limit;
    let relax = |window: &mut [u32], queue: &mut Vec<Entry>, [x, y]: [usize; 2], cost: u32| {
        let known = &mut window[y * width + x];
        // Adding 1 wraps `BLOCKED` round to 0, which no cost is under.
        if cost + 1 < known.wrapping_add(1) && cost <= limit {
            *known = cost;
            queue.push(Entry { cost, cell: [x as u16, y as u16] });
        }
    };

    let Queues { straight, diagonal } = queues;
    straight.clear();
    diagonal.clear();
    for seed in job.seeds(layout) {
        relax(window, straight, seed.as_usizevec2().into(), 0);
    }

    // The neighbours beyond the window's edges. Where the window does not wrap, a cell on the edge stands in for its
    // missing neighbour, and cannot improve on itself.
    let wraps = extent.cmpeq(layout.grid) & BVec2::splat(layout.wraps != 0);
    let last = extent - 1;
    let before_first = IVec2::select(wraps, last, IVec2::ZERO).as_usizevec2();
    let after_last = IVec2::select(wraps, IVec2::ZERO, last).as_usizevec2();

    let mut straight_head = 0;
    let mut diagonal_head = 0;
    loop {
        // Pop the nearer of the two queues' heads. A tie goes to the straight one.
        let next_straight = straight.get(straight_head);
        let next_diagonal = if DIAGONALS { diagonal.get(diagonal_head) } else { None };
        let Entry { cost, cell } = match (next_straight, next_diagonal) {
            (_, Some(&entry)) if next_straight.is_none_or(|other| entry.cost < other.cost) => {
                diagonal_head += 1;
                entry
            }
            (Some(&entry), _) => {
                straight_head += 1;
                entry
            }
            (None, _) => return,
        };
        let [x, y] = cell.map(usize::from);
        // A shorter path may have reached the cell since it was queued.
        if DIAGONALS && window[y * width + x] != cost {
            continue;
        }
        let left = if x == 0 { before_first.x } else { x - 1 };
        let right = if x + 1 == width { after_last.x } else { x + 1 };
        let above = if y == 0 { before_first.y } else { y - 1 };
        let below = if y + 1 == height { after_last.y } else { y + 1 };
        for neighbour in [[left, y], [right, y], [x, above], [x, below]] {
            relax(window, straight, neighbour, cost + STEP);
        }
        if DIAGONALS {
            for [column, row] in [[left, above], [right, above], [left, below], [right, below]] {
                // A diagonal step may not cut a blocked corner.
                if window[y * width + column] != BLOCKED && window[row * width + x] != BLOCKED {
                    relax(window, diagonal, [column, row], cost + DIAGONAL);
                }
            }
        }
    }
}
