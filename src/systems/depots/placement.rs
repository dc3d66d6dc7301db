//! Where depots stand, and the links between them. The host does this work, and only when something changes.

use glam::{DVec2, IVec2, Vec2Swizzles};
use rayon::prelude::*;

use super::depot::{DepotRecord, MAX_LINKS, Slot, Snatcher, owner_depot, pack_owner};
use super::params::{Blueprint, DepotParams};
use super::system::DepotSystem;
use crate::colony::{BEARINGS, Board, NOWHERE, cell_under, pack, unpack};
use crate::error::{Diagnostic, Result};
use crate::gpu::Backend;
use crate::scene::{DepotSettings, Named, Resolved};

/// The ways that a depot can face, a quarter turn apart.
pub(super) const FACINGS: u32 = 4;

/// What a command does to the depot at a point.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// Places a new depot, given the index of its blueprint and its [`DepotRecord::facing`].
    Build(usize, u32),
    /// Removes the depot, and scraps the items in it.
    Demolish,
    /// Turns the depot a quarter turn clockwise.
    Turn,
    /// Sets the depot's [`DepotRecord::blocked`], a bit for each slot.
    Block(u32),
}

/// A cell of another depot that is within a depot's reach. These sort nearest first, by their fields in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LinkCandidate {
    /// The squared distance from the nearest cell of the footprint, in cells.
    from_edge: i32,
    /// The squared distance from the middle of the footprint, in half cells.
    from_middle: i32,
    /// The cell's index, row by row, in the footprint grown by the reach.
    place: i32,
    /// The cell's word of [`DepotSystem::owners`].
    owner: u32,
    /// Whether the cell is beyond the side that the depot faces.
    is_ahead: bool,
}

impl DepotRecord {
    /// Returns a depot that waits in the pool to be built.
    pub(super) fn unplaced(blueprint: u32, first_slot: u32) -> Self {
        Self { corner: NOWHERE, blueprint, first_slot, ..Self::default() }
    }

    /// Returns the column and row of each cell of the footprint. A depot that is not placed has none.
    fn cells(&self) -> impl Iterator<Item = IVec2> {
        let corner = unpack(self.corner);
        let size = if self.is_placed() { unpack(self.size) } else { IVec2::ZERO };
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| corner + IVec2::new(x, y)))
    }

    /// Returns the middle of the footprint, in cells.
    pub(crate) fn middle(&self) -> DVec2 {
        unpack(self.corner).as_dvec2() + unpack(self.size).as_dvec2() / 2.0
    }

    /// Returns this depot placed with its `middle`, in cells, moved in from any edge of the grid that it would cross.
    pub(super) fn placed(self, board: &Board, settings: &DepotSettings, middle: DVec2, facing: u32) -> Self {
        let is_horizontal = facing.is_multiple_of(2);
        let size = if is_horizontal { settings.size.as_ivec2() } else { settings.size.yx().as_ivec2() };
        // Halves round up when facing left or right and down otherwise, so that four turns come back to the start.
        let rounding = if is_horizontal { 0.5 } else { 0.499 };
        let corner = (middle - size.as_dvec2() / 2.0 + rounding).floor().as_ivec2();
        let corner = corner.min(board.table.grid - size).max(IVec2::ZERO);
        Self { corner: pack(corner), size: pack(size), facing, ..self }
    }

    /// Links this depot to the nearest cell of each of the nearest [`MAX_LINKS`] depots within `reach`. All of its
    /// snatchers share the links, so none has to search the grid.
    fn update_links(&mut self, board: &Board, reach: i32, owners: &[u32]) {
        let size = unpack(self.size);
        let box_size = size + 2 * reach;
        // A quarter turn is two bearings.
        let forward = BEARINGS[2 * self.facing as usize];
        let this_owner = owners[board.index_of(self.corner) as usize];
        let mut candidates = Vec::new();
        for place in 0..box_size.element_product() {
            let from_corner = IVec2::new(place % box_size.x, place / box_size.x) - reach;
            let cell = board.cell_at(unpack(self.corner) + from_corner);
            if cell == NOWHERE {
                continue;
            }
            let owner = owners[board.index_of(cell) as usize];
            if owner == 0 || owner == this_owner {
                continue;
            }
            let beyond_edge = from_corner - from_corner.clamp(IVec2::ZERO, size - 1);
            candidates.push(LinkCandidate {
                from_edge: beyond_edge.length_squared(),
                from_middle: (2 * from_corner + 1 - size).length_squared(),
                place,
                owner,
                is_ahead: beyond_edge.dot(forward) > 0,
            });
        }
        candidates.sort_unstable();

        self.links = Default::default();
        self.links_ahead = 0;
        self.links_behind = 0;
        let mut linked_owners = Vec::new();
        for LinkCandidate { place, owner, is_ahead, .. } in candidates {
            let link = linked_owners.len();
            if link >= MAX_LINKS as usize || linked_owners.contains(&owner) {
                continue;
            }
            bytemuck::bytes_of_mut(&mut self.links)[link] = place as u8;
            if is_ahead {
                self.links_ahead |= 1 << link;
            } else {
                self.links_behind |= 1 << link;
            }
            linked_owners.push(owner);
        }
    }
}

/// Returns each cell's word of [`DepotSystem::owners`], and updates the links of every placed depot. Returns `None`,
/// and changes nothing, if some depot overlaps another or leaves the grid.
pub(super) fn build_owner_map(board: &Board, blueprints: &[Blueprint], depots: &mut [DepotRecord]) -> Option<Vec<u32>> {
    let mut owners = vec![0; board.area() as usize];
    for (index, depot) in depots.iter().enumerate() {
        for at in depot.cells() {
            if !board.contains(at) {
                return None;
            }
            let owner = &mut owners[board.index_of(pack(at)) as usize];
            if *owner != 0 {
                return None;
            }
            *owner = pack_owner(index, depot.blueprint);
        }
    }
    let placed = depots.par_iter_mut().filter(|depot| depot.is_placed());
    placed.for_each(|depot| depot.update_links(board, blueprints[depot.blueprint as usize].reach as i32, &owners));
    Some(owners)
}

impl DepotSystem {
    /// Refuses a scene whose depots cannot all stand where it puts them.
    pub(crate) fn check_sites(scene: &Resolved) -> Result<()> {
        let board = DepotParams::new(scene, 0).board;
        let cells_per_point = board.table.grid.as_dvec2() / scene.world.size.xy;
        let mut occupied = vec![false; board.area() as usize];
        let mut try_occupy = |at: IVec2| {
            board.contains(at) && !std::mem::replace(&mut occupied[board.index_of(pack(at)) as usize], true)
        };
        for Named { name, settings } in &scene.colonies.depots {
            for at in &settings.at.0 {
                let middle = at * cells_per_point;
                let depot = DepotRecord::default().placed(&board, settings, middle, settings.facing as u32);
                if !depot.cells().all(&mut try_occupy) {
                    let path = format!("depot.{name}.at");
                    let no_room = Diagnostic::new(format!("`{path}` puts a depot at {at}, where it has no room"));
                    return Err(no_room
                        .with_help("it overlaps another, or is larger than the grid")
                        .about(path)
                        .into());
                }
            }
        }
        Ok(())
    }

    /// Replaces the pool of depots, and rebuilds the owner map and the links. Does nothing if some depot has no room.
    pub(super) async fn set_depots(&mut self, backend: &mut Backend, mut depots: Vec<DepotRecord>) -> Result<()> {
        let Some(owners) = build_owner_map(&self.layout.board, &self.host_blueprints, &mut depots) else {
            return Ok(());
        };
        self.owners.write(backend, 0, &owners).await?;
        self.depots.write(backend, 0, &depots).await?;
        self.host_depots = depots;
        Ok(())
    }

    /// Returns the index of the depot that stands on a packed cell, if any does.
    async fn depot_on(&self, backend: &mut Backend, cell: u32) -> Result<Option<usize>> {
        let index = self.layout.board.index_of(cell) as usize;
        let owner = self.owners.read_range(backend, index..index + 1).await?[0];
        Ok((owner != 0).then(|| owner_depot(owner)))
    }

    /// Empties the slots and snatchers of the depot that has this `index`, and counts their items as scrapped.
    async fn scrap_items(&mut self, backend: &mut Backend, index: usize) -> Result<()> {
        let depot = self.host_depots[index];
        let blueprint = self.host_blueprints[depot.blueprint as usize];
        let mut slots = self.slots.read_range(backend, depot.slot_range(&blueprint)).await?.into_owned();
        for (slot, spec) in slots.iter_mut().zip(blueprint.slot_specs) {
            self.scrapped[spec.item as usize] += u64::from(slot.count);
            *slot = Slot { count: 0, progress: 0, ..*slot };
        }
        let mut snatchers = self.snatchers.read(backend).await?.into_owned();
        for snatcher in snatchers.iter_mut().filter(|snatcher| snatcher.depot as usize == index) {
            let item = blueprint.slot_specs[snatcher.slot as usize].item;
            self.scrapped[item as usize] += u64::from(snatcher.held);
            *snatcher = Snatcher { held: 0, swing_left: 0, link: 0, reached_cell: NOWHERE, ..*snatcher };
        }
        self.slots.write(backend, depot.first_slot as usize, &slots).await?;
        self.snatchers.write(backend, 0, &snatchers).await
    }

    /// Carries out a command at `point`, which is in points.
    ///
    /// It does nothing if there is no depot there to change, if the pool has none to spare, or if there is no room.
    pub(crate) async fn apply_change(
        &mut self,
        backend: &mut Backend,
        scene: &Resolved,
        point: DVec2,
        change: Change,
    ) -> Result<()> {
        let board = self.layout.board;
        let world_size = scene.world.size.xy;
        let mut depots = self.host_depots.clone();
        let found = match change {
            Change::Build(blueprint, _) => {
                depots.iter().position(|depot| depot.blueprint as usize == blueprint && !depot.is_placed())
            }
            _ => self.depot_on(backend, cell_under(&board, world_size, point)).await?,
        };
        let Some(index) = found else { return Ok(()) };
        let depot = depots[index];
        let settings = &scene.colonies.depots[depot.blueprint as usize].settings;
        depots[index] = match change {
            Change::Build(_, facing) => {
                let middle = point.clamp(DVec2::ZERO, world_size) * board.table.grid.as_dvec2() / world_size;
                DepotRecord { blocked: settings.blocked.0, ..depot }.placed(&board, settings, middle, facing)
            }
            Change::Demolish => {
                self.scrap_items(backend, index).await?;
                DepotRecord::unplaced(depot.blueprint, depot.first_slot)
            }
            Change::Turn => depot.placed(&board, settings, depot.middle(), (depot.facing + 1) % FACINGS),
            Change::Block(blocked) => DepotRecord { blocked, ..depot },
        };
        self.set_depots(backend, depots).await
    }
}
