//! Where depots stand, and the links between them. This is the host's work, and is done only when something changes.

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::depot::{Building, MAX_LINKS, Slot, owned_by};
use super::plan::{Blueprint, DepotParams};
use super::snatcher::Snatcher;
use super::system::DepotSystem;
use crate::colony::{BEARINGS, Board, NOWHERE, cell_under, pack, unpack};
use crate::error::{Diagnostic, Result};
use crate::gpu::Backend;
use crate::scene::{DepotSettings, Named, Resolved};

/// What a command does at a point.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// A blueprint, and its facing.
    Build(usize, u32),
    Demolish,
    Turn,
    /// A bit for each slot.
    Block(u32),
}

impl Building {
    fn cells(&self) -> impl Iterator<Item = IVec2> {
        let (corner, size) =
            (unpack(self.corner), if self.corner == NOWHERE { IVec2::ZERO } else { unpack(self.size) });
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| corner + IVec2::new(x, y)))
    }

    /// In cells.
    pub(crate) fn middle(&self) -> DVec2 {
        unpack(self.corner).as_dvec2() + unpack(self.size).as_dvec2() / 2.0
    }

    /// This depot with its middle at a place in cells, moved in from any edge that it would cross.
    pub(super) fn placed(self, board: &Board, settings: &DepotSettings, middle: DVec2, facing: u32) -> Self {
        let size =
            if facing.is_multiple_of(2) { settings.size } else { glam::UVec2::new(settings.size.y, settings.size.x) }
                .as_ivec2();
        // Halves round one way for wide depots and the other for tall ones, so that four turns come back to the start.
        let nudge = if facing.is_multiple_of(2) { 0.5 } else { 0.499 };
        let corner =
            (middle - size.as_dvec2() / 2.0 + nudge).floor().as_ivec2().min(board.table.grid - size).max(IVec2::ZERO);
        Self { corner: pack(corner), size: pack(size), facing, ..self }
    }

    /// Looks round itself once, for all of its snatchers. It keeps the nearest cell of each of the nearest depots.
    fn link(&mut self, board: &Board, reach: i32, owners: &[u32]) {
        let (size, forward) = (unpack(self.size), BEARINGS[2 * self.facing as usize]);
        let (span, own) = (size + 2 * reach, owners[board.index_of(self.corner) as usize]);
        let mut found: Vec<_> = (0..span.element_product())
            .filter_map(|place| {
                let at = IVec2::new(place % span.x, place / span.x) - reach;
                let cell = Some(board.cell_at(unpack(self.corner) + at)).filter(|&cell| cell != NOWHERE)?;
                let (owner, beyond) = (owners[board.index_of(cell) as usize], at - at.clamp(IVec2::ZERO, size - 1));
                (owner != 0 && owner != own).then(|| {
                    (
                        (beyond.length_squared(), (2 * at + 1 - size).length_squared()),
                        place,
                        owner,
                        beyond.dot(forward) > 0,
                    )
                })
            })
            .collect();
        found.sort_unstable();
        let mut linked = Vec::new();
        (self.links, self.ahead, self.behind) = Default::default();
        for (_, place, owner, is_ahead) in found {
            if linked.len() < MAX_LINKS && !linked.contains(&owner) {
                bytemuck::bytes_of_mut(&mut self.links)[linked.len()] = place as u8;
                *if is_ahead { &mut self.ahead } else { &mut self.behind } |= 1 << linked.len();
                linked.push(owner);
            }
        }
    }
}

/// Each cell's owner, with every depot linked; `None` if some depot has no room.
pub(super) fn build_owner_map(board: &Board, blueprints: &[Blueprint], depots: &mut [Building]) -> Option<Vec<u32>> {
    let mut owners = vec![0; board.area() as usize];
    for (index, depot) in depots.iter().enumerate() {
        for at in depot.cells() {
            let owner =
                board.holds(at).then(|| &mut owners[board.index_of(pack(at)) as usize]).filter(|owner| **owner == 0);
            *owner? = depot.blueprint << 24 | (index as u32 + 1);
        }
    }
    let placed = depots.par_iter_mut().filter(|depot| depot.corner != NOWHERE);
    placed.for_each(|depot| depot.link(board, blueprints[depot.blueprint as usize].reach as i32, &owners));
    Some(owners)
}

impl DepotSystem {
    /// Refuses a scene whose depots cannot all stand where it puts them.
    pub(crate) fn check_sites(scene: &Resolved) -> Result<()> {
        let board = DepotParams::new(scene, 0).board;
        let (per_point, mut taken) =
            (board.table.grid.as_dvec2() / scene.world.size, vec![false; board.area() as usize]);
        for Named { name, settings } in &scene.colonies.depots {
            let mut take =
                |at| board.holds(at) && !std::mem::replace(&mut taken[board.index_of(pack(at)) as usize], true);
            let placed =
                |at: &DVec2| Building::default().placed(&board, settings, at * per_point, settings.facing as u32);
            if let Some(at) = settings.at.0.iter().find(|at| !placed(at).cells().all(&mut take)) {
                let path = format!("depot.{name}.at");
                let crowded = Diagnostic::new(format!("`{path}` puts a depot at {at}, where it has no room"));
                return Err(crowded.with_help("it overlaps another, or is larger than the grid").about(path).into());
            }
        }
        Ok(())
    }

    /// Takes up a new layout, unless some depot in it has no room. Returns whether it did.
    pub(super) async fn lay_out(&mut self, backend: &mut Backend, mut depots: Vec<Building>) -> Result<bool> {
        let Some(owners) = build_owner_map(&self.layout.board, &self.plans, &mut depots) else { return Ok(false) };
        self.owners.write(backend, 0, &owners).await?;
        self.depots.write(backend, 0, &depots).await?;
        self.buildings = depots;
        Ok(true)
    }

    /// The depot that stands on a cell.
    pub(crate) async fn depot_in(&self, backend: &mut Backend, cell: u32) -> Result<Option<usize>> {
        let index = self.layout.board.index_of(cell) as usize;
        Ok(Some(self.owners.read_range(backend, index..index + 1).await?[0]).filter(|&owner| owner != 0).map(owned_by))
    }

    /// Moves all that a depot and its snatchers hold into the scrap.
    async fn scrap(&mut self, backend: &mut Backend, index: usize) -> Result<()> {
        let (depot, blueprint) = (self.buildings[index], self.plans[self.buildings[index].blueprint as usize]);
        let mut slots = self
            .slots
            .read_range(backend, depot.first_slot as usize..(depot.first_slot + blueprint.slots) as usize)
            .await?
            .into_owned();
        for (slot, bin) in slots.iter_mut().zip(blueprint.bins) {
            self.scrapped[bin.x as usize] += u64::from(slot.count);
            *slot = Slot { count: 0, progress: 0, ..*slot };
        }
        let mut snatchers = self.snatchers.read(backend).await?.into_owned();
        for snatcher in snatchers.iter_mut().filter(|snatcher| snatcher.depot as usize == index) {
            self.scrapped[blueprint.bins[snatcher.slot as usize].x as usize] += u64::from(snatcher.held);
            *snatcher = Snatcher { held: 0, swinging: 0, link: 0, aim: NOWHERE, ..*snatcher };
        }
        self.slots.write(backend, depot.first_slot as usize, &slots).await?;
        self.snatchers.write(backend, 0, &snatchers).await
    }

    /// Does nothing where there is no depot to change, none to spare, or no room.
    pub(crate) async fn change(
        &mut self,
        backend: &mut Backend,
        scene: &Resolved,
        point: DVec2,
        change: Change,
    ) -> Result<()> {
        let (board, mut depots) = (self.layout.board, self.buildings.clone());
        let found = match change {
            Change::Build(blueprint, _) => {
                depots.iter().position(|depot| depot.blueprint as usize == blueprint && depot.corner == NOWHERE)
            }
            _ => self.depot_in(backend, cell_under(&board, scene.world.size, point)).await?,
        };
        let Some(index) = found else { return Ok(()) };
        let (depot, settings) = (depots[index], &scene.colonies.depots[depots[index].blueprint as usize].settings);
        depots[index] = match change {
            Change::Build(_, facing) => {
                let middle =
                    point.clamp(DVec2::ZERO, scene.world.size) * board.table.grid.as_dvec2() / scene.world.size;
                Building { blocked: settings.blocked.0, ..depot }.placed(&board, settings, middle, facing)
            }
            Change::Demolish => {
                self.scrap(backend, index).await?;
                Building {
                    corner: NOWHERE,
                    blueprint: depot.blueprint,
                    first_slot: depot.first_slot,
                    ..Building::default()
                }
            }
            Change::Turn => depot.placed(&board, settings, depot.middle(), (depot.facing + 1) % 4),
            Change::Block(blocked) => Building { blocked, ..depot },
        };
        self.lay_out(backend, depots).await.map(drop)
    }
}
