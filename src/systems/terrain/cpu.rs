//! Terrain on the CPU device.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use glam::IVec2;
use rayon::prelude::*;

use super::grains::{Blocks, Sweep, WINDOW, current_after, step_block};
use super::sleep::{Stamps, TILE_HEIGHT, TILE_WIDTH};
use super::state::{Action, TerrainState};
use crate::land::{CURRENT_BITS, EMPTY, WALL, WATER, currents_size, material_of, pack_current, unpack_current};
use crate::scene::TerrainSettings;

/// Rows in one task.
const TASK: usize = 2 * TILE_HEIGHT as usize;
const SEGMENT: usize = TILE_WIDTH as usize;

pub(crate) struct CpuTerrain {
    /// The first holds the terrain between steps.
    grids: [Vec<u8>; 2],
    pub currents: Vec<u32>,
    pub moving: u64,
    pub(super) shared: Shared,
}

/// What all the threads of a pass use.
pub(super) struct Shared {
    width: usize,
    sticky: Vec<u8>,
    /// What stands for the rows beyond the top and the bottom.
    walls: Vec<u8>,
    pub stamps: Stamps,
    /// Cells that water has moved in each tile of the currents this tick.
    flux: Vec<[AtomicI32; 2]>,
}

impl CpuTerrain {
    pub(crate) const BYTES_A_CELL: u64 = 4;

    pub(crate) fn new(state: &TerrainState, settings: &TerrainSettings, cells: Vec<u8>) -> Self {
        let (width, tiles, sweep) =
            (state.size.x as usize, currents_size(state.size).element_product() as usize, state.sweep(settings, 0));
        let shared = Shared {
            width,
            sticky: (0..cells.len() as u32).into_par_iter().map(|index| sweep.is_sticky(index).into()).collect(),
            walls: vec![WALL; width],
            stamps: Stamps::new(state.size),
            flux: (0..tiles).map(|_| Default::default()).collect(),
        };
        Self { grids: [cells.clone(), cells], currents: vec![0; tiles], moving: 0, shared }
    }

    pub(crate) fn cells(&self) -> &[u8] {
        &self.grids[0]
    }

    /// Everything wakes.
    pub(crate) fn restore(&mut self, state: &TerrainState, cells: &[u8], currents: &[u32]) {
        self.grids.iter_mut().for_each(|grid| grid.copy_from_slice(cells));
        self.currents.copy_from_slice(currents);
        self.shared.stamps.wake_all(state.step());
    }

    pub(crate) fn run(&mut self, action: &Action) {
        let (shared, [first, second]) = (&self.shared, &mut self.grids);
        match action {
            Action::Dab { dab, stencil, .. } => {
                for at in stencil.cells(dab.size.x) {
                    let index = at.y * dab.size.x + at.x;
                    let cell = dab.apply(index, first[index as usize]);
                    if cell != first[index as usize] {
                        (first[index as usize], second[index as usize]) = (cell, cell);
                        shared.stamps.wake([at.x as usize; 2], [at.y as usize; 2], dab.step);
                    }
                }
            }
            Action::Fall(sweep) => {
                let moved = if sweep.second == 0 {
                    shared.fall(sweep, first, second)
                } else {
                    shared.fall(sweep, second, first)
                };
                self.moving = if sweep.counts == 0 { self.moving } else { moved };
            }
            Action::Level(sweep) if sweep.second == 0 => shared.level(sweep, first, second),
            Action::Level(sweep) => shared.level(sweep, second, first),
            Action::Currents => {
                for (current, flux) in self.currents.iter_mut().zip(&mut self.shared.flux) {
                    let flux = IVec2::from(flux.each_mut().map(|axis| std::mem::take(axis.get_mut())));
                    if *current != 0 || flux != IVec2::ZERO {
                        *current = pack_current(current_after(unpack_current(*current), flux));
                    }
                }
            }
        }
    }
}

impl Shared {
    fn add_flux(&self, x: usize, y: usize, axis: usize, cells: i32) {
        let across = self.width.div_ceil(1 << CURRENT_BITS);
        self.flux[(y >> CURRENT_BITS) * across + (x >> CURRENT_BITS)][axis].fetch_add(cells, Relaxed);
    }

    /// Returns how many grains moved. The first pass pairs rows from the top, and the second from the row below.
    fn fall(&self, sweep: &Sweep, from: &[u8], to: &mut [u8]) -> u64 {
        let (width, height, skip) = (self.width, sweep.size.y as usize, sweep.second as usize);
        // A row with no partner stays as it is.
        let paired = skip * width..(skip + (height - skip) / 2 * 2) * width;
        to[..paired.start].copy_from_slice(&from[..paired.start]);
        to[paired.end..].copy_from_slice(&from[paired.end..]);
        if !self.stamps.rows_are_awake(0..height, sweep.step) {
            return 0;
        }
        let band = |(band, rows): (usize, &mut [u8])| {
            dispatch!(Level::new(), _ => {
                let mut moved = 0;
                for (pair, rows) in rows.chunks_exact_mut(2 * width).enumerate() {
                    let y = skip + band * TASK + 2 * pair;
                    if self.stamps.rows_are_awake(y..y + 2, sweep.step) {
                        moved += self.fall_pair(sweep, y, &from[y * width..][..2 * width], rows);
                    }
                }
                moved
            })
        };
        to[paired].par_chunks_mut(TASK * width).enumerate().map(band).sum()
    }

    #[inline(always)]
    fn fall_pair(&self, sweep: &Sweep, y: usize, from: &[u8], to: &mut [u8]) -> u64 {
        let (width, Blocks { shift, seam, salt }) = (self.width, sweep.blocks(y as u32));
        let ((upper, lower), (new_upper, new_lower)) = (from.split_at(width), to.split_at_mut(width));
        let (sticky, limit) = (&self.sticky[y * width..][..width], width - usize::from(seam));
        let whole = shift..limit - (limit - shift) % 2;
        let mut moved = 0;
        // Every move changes one cell of the lower row.
        let mut note = |first: usize, before: &[u8], after: &[u8], columns: [usize; 2]| {
            let changed = before.iter().zip(after).map(|(before, after)| u8::from(before != after)).sum::<u8>();
            if changed > 0 {
                moved += u64::from(changed);
                self.stamps.wake(columns, [y, y + 1], sweep.step);
                for (x, (&before, &after)) in (first..).zip(before.iter().zip(after)).take_while(|_| sweep.wet != 0) {
                    if before == EMPTY && material_of(after) == WATER {
                        self.add_flux(x, y + 1, 1, 1);
                    }
                }
            }
        };
        for first in whole.clone().step_by(SEGMENT) {
            let span = first..whole.end.min(first + SEGMENT);
            if self.stamps.is_awake([first, span.end - 1], [y, y + 1], sweep.step) {
                let rows = [&upper[span.clone()], &lower[span.clone()]];
                step_blocks(
                    rows,
                    &sticky[span.clone()],
                    salt,
                    [&mut new_upper[span.clone()], &mut new_lower[span.clone()]],
                );
                note(first, rows[1], &new_lower[span.clone()], [first, span.end - 1]);
            }
        }
        // The blocks at the two ends may lack a column, which then counts as wall.
        let ends =
            [[seam.then_some(limit), (shift == 1).then_some(0)], [(whole.end < limit).then_some(whole.end), None]];
        for columns in ends {
            let [[a, b], [c, d]] = [upper, lower].map(|row| columns.map(|x| x.map_or(WALL, |x| row[x])));
            let [a, b, c, d] = step_block([a, b, c, d], columns.map(|x| x.is_some_and(|x| sticky[x] != 0)), salt);
            for (x, cells) in columns.into_iter().zip([[a, c], [b, d]]) {
                let Some(x) = x else { continue };
                (new_upper[x], new_lower[x]) = cells.into();
                note(x, &lower[x..=x], &cells[1..], columns.map(|other| other.unwrap_or(x)));
            }
        }
        moved
    }

    fn level(&self, sweep: &Sweep, from: &[u8], to: &mut [u8]) {
        let (width, height) = (self.width, sweep.size.y as usize);
        if !self.stamps.rows_are_awake(0..height, sweep.step) {
            return;
        }
        to.par_chunks_mut(width).enumerate().with_min_len(TASK).for_each(|(y, new)| {
            let around = [y.saturating_sub(1), (y + 1).min(height - 1)];
            let rows = [y.wrapping_sub(1), y, y + 1]
                .map(|y| if y < height { &from[y * width..][..width] } else { &self.walls });
            for window in (0..=sweep.size.x.div_ceil(WINDOW))
                .map(|window| sweep.window(y as u32, window))
                .filter(|window| window.length > 0)
            {
                let (first, end) = (window.first as usize, (window.first + window.length) as usize);
                let spans = [first.min(width)..end.min(width), first.saturating_sub(width)..end.saturating_sub(width)];
                let awake = |span: &std::ops::Range<usize>| {
                    span.clone()
                        .step_by(SEGMENT)
                        .any(|x| self.stamps.is_awake([x, (x + SEGMENT).min(span.end) - 1], around, sweep.step))
                };
                if !spans.iter().any(awake) {
                    continue;
                }
                spans.iter().for_each(|span| new[span.clone()].copy_from_slice(&rows[1][span.clone()]));
                // Nothing moves unless the window has both water and a gap.
                let kinds = spans
                    .iter()
                    .flat_map(|span| &rows[1][span.clone()])
                    .fold([false; 2], |[wet, gap], &cell| [wet | (material_of(cell) == WATER), gap | (cell == EMPTY)]);
                if kinds == [true; 2] {
                    sweep.level(y as u32, window, rows, |donor, gap| {
                        let [from, to] = [donor, gap].map(|place| window.column(place) as usize);
                        new.swap(from, to);
                        self.stamps.wake([from, to], [y; 2], sweep.step);
                        (donor..gap).for_each(|place| {
                            self.add_flux(window.column(place) as usize, y, 0, if window.rightward { 1 } else { -1 })
                        });
                    });
                }
            }
        });
    }
}

/// Settles the blocks of two rows of even length, up to a segment.
#[inline(always)]
fn step_blocks([upper, lower]: [&[u8]; 2], sticky: &[u8], salt: u8, [new_upper, new_lower]: [&mut [u8]; 2]) {
    // A block to a lane, and a column of fixed length for each corner, is the form that the compiler vectorises.
    let split = |row: &[u8]| {
        let whole: [u8; SEGMENT] =
            row.try_into().unwrap_or_else(|_| std::array::from_fn(|x| row.get(x).copied().unwrap_or(WALL)));
        let (pairs, mut sides) = (whole.as_chunks().0, [[0; SEGMENT / 2]; 2]);
        for (i, &pair) in pairs.iter().enumerate() {
            (sides[0][i], sides[1][i]) = (u16::from_le_bytes(pair) as u8, (u16::from_le_bytes(pair) >> 8) as u8);
        }
        sides
    };
    let ([a, b], [c, d], [left, right], mut settled) =
        (split(upper), split(lower), split(sticky), [[0; SEGMENT / 2]; 2]);
    for i in 0..SEGMENT / 2 {
        let [a, b, c, d] = step_block([a[i], b[i], c[i], d[i]], [left[i] != 0, right[i] != 0], salt).map(u16::from);
        (settled[0][i], settled[1][i]) = ((a | b << 8).to_le(), (c | d << 8).to_le());
    }
    for (row, settled) in [new_upper, new_lower].into_iter().zip(&settled) {
        match <&mut [u8; SEGMENT]>::try_from(&mut *row) {
            Ok(whole) => *whole = bytemuck::cast(*settled),
            Err(_) => row.copy_from_slice(&bytemuck::bytes_of(settled)[..row.len()]),
        }
    }
}
