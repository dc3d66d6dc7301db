//! A swarm's arrays, how it starts, and its state as a whole.

use async_trait::async_trait;
use glam::IVec2;

use super::body::{
    Belief, DEAD, FINE_CELL, FINE_CELL_BITS, HUNT, Mite, RESERVED, SLOTS_PER_CELL, STILL, TANK, WANDER,
    WAY_TO_ANGLE_BITS, WHOLE_STEP, first_slot_index,
};
use super::combat::{BOLTS_PER_TANK, BURSTS_PER_TANK, Bolt, Burst, Gun, Tally};
use super::cpu::Scratch;
use super::gpu::Passes;
use super::params::{MiteParams, TankParams};
use crate::colony::{
    Array, Board, Claims, Colony, ColonyPlan, ColonyStart, ColonyTick, Flood, Ground, NOWHERE, Part, cell_under,
    cells_of, unpack,
};
use crate::error::{Error, Result};
use crate::gpu::Backend;
use crate::math::{Key, Purpose, random};
use crate::record::{Reader, ensure_valid};
use crate::scene::{Named, Resolved};
use crate::stats::ColonyStats;
use crate::system::{Context, Saved};
#[cfg(feature = "export")]
use {
    super::drawing::pose_of_mite,
    crate::colony::{DrawParams, Pose},
};

/// The most ticks that a swarm can run for, because a stamp has 32 bits.
const LAST_TICK: u64 = u32::MAX as u64 - 1;
/// The slots in each cell: the mites', and one for a tank.
const HOLDERS_PER_CELL: usize = SLOTS_PER_CELL as usize + 1;
/// How many cells are searched round every nest for its mites' first slots.
const SEARCH_CELLS_PER_NEST: usize = 256;
/// How many more cells are searched round a nest for each of its mites.
const SEARCH_CELLS_PER_MITE: usize = 32;
/// The furthest that a bolt can have flown, in 256ths of a cell: the limit of a tank's `bolt_range`.
const MAX_FLOWN: i32 = 100 * FINE_CELL;
/// More than the length of any Q15 unit vector, with its rounding.
const MAX_UNIT_LENGTH: f64 = 32_800.0;

/// What the host knows of a tank after each tick.
#[derive(Clone, Copy)]
pub(crate) struct TankReport {
    /// The packed cell that the tank is making for, or [`NOWHERE`].
    pub goal: u32,
    /// The tank's position, in 256ths of a cell.
    pub at: IVec2,
}

impl TankReport {
    pub(super) fn of(body: &Mite) -> Self {
        Self { goal: body.record, at: body.fine() }
    }
}

/// One `[mites.NAME]` table's mites, and the tanks that fight them.
pub(crate) struct Swarm {
    /// The swarm's index among the scene's swarms.
    pub(super) index: usize,
    /// The parameters that the swarm was built with. Only the board and the counts stay up to date.
    pub(super) layout: MiteParams,
    /// The mites and then the tanks. On a GPU they are in order of id; the CPU may sort the mites by cell.
    pub(super) mites: Array<Mite>,
    /// For each slot: 0, or the index of the body that holds it plus one, with [`RESERVED`] until the body arrives.
    pub(super) holders: Array<u32>,
    /// For each mite's slot, the stamp of the record of the mite that is in it, or 0. With it, gossip finds the newest
    /// record in a 3x3 from three contiguous runs.
    pub(super) stamps: Array<u32>,
    /// Packed cells: the nests, and then the stops of each tank's patrol.
    pub(super) waypoints: Array<u32>,
    /// For each mite, the greatest message that it has been sent on this tick, or 0.
    pub(super) inbox: Array<u32>,
    /// For each mite, the belief that gossip worked out and that `walk` adopts.
    pub(super) next_beliefs: Array<Belief>,
    /// For each cell, the stamp of the last tick on which a route field to it was requested.
    pub(super) last_requested: Array<u32>,
    /// Each tank's parameters.
    pub(super) tank_params: Array<TankParams>,
    /// Each tank's gun.
    pub(super) guns: Array<Gun>,
    /// A pool of [`BOLTS_PER_TANK`] for each tank.
    pub(super) bolts: Array<Bolt>,
    /// A ring buffer of [`BURSTS_PER_TANK`] for each tank.
    pub(super) bursts: Array<Burst>,
    /// Each tank's best target and kills.
    pub(super) tallies: Array<Tally>,
    /// The packed cell of each nest, on the host.
    pub nests: Vec<u32>,
    /// Each tank's goal and position after the last tick, on the host.
    pub tanks: Vec<TankReport>,
    /// The host's copy of `tank_params`, which saves writing them on ticks when they have not changed.
    host_tank_params: Vec<TankParams>,
    /// Working space for the CPU device.
    pub(super) scratch: Scratch,
    /// The passes on a GPU; `None` on the CPU device.
    passes: Option<Passes>,
}

/// Writes each living body into `holders`, at the slot that it is in and at any that it has reserved.
pub(super) fn write_holders(board: &Board, bodies: &[Mite], holders: &mut [u32]) {
    for (body, holder) in bodies.iter().zip(1..).filter(|(body, _)| body.mode != DEAD) {
        holders[body.slot_index(board, body.cell)] = holder;
        if let Some(ahead) = body.ahead(board) {
            holders[body.slot_index(board, ahead)] = RESERVED | holder;
        }
    }
}

/// Returns the bodies that a swarm starts with, in order of id.
///
/// Each nest's mites take the free slots nearest to it, and each tank takes the free cell nearest to its start. Mites
/// that there is no room for start dead, and due to revive.
fn initial_agents(params: &MiteParams, ground: &Ground, nests: &[u32], tank_starts: &[u32]) -> Result<Vec<Mite>> {
    let board = &params.board;
    let new_body = |id: u32, cell: u32, mode: u32| {
        let facing = if mode == TANK { 0 } else { random(params.choice_key, !id) >> 30 };
        let heading_and_stride = facing << WAY_TO_ANGLE_BITS;
        Mite { cell, heading_and_stride, way: STILL, progress: 0, record: NOWHERE, stamp: 0, mode, id }
    };
    let mut bodies: Vec<_> =
        (0..params.mite_count).map(|id| new_body(id, nests[id as usize % nests.len()], DEAD)).collect();
    let mut flood = Flood::new(board);
    let mut taken = vec![false; HOLDERS_PER_CELL * board.area() as usize];

    for (&nest, first_id) in nests.iter().zip(0..params.mite_count) {
        // For each quarter of a cell, a stack of the nest's mites that need it, with the lowest id on top.
        let mut waiting = [const { Vec::new() }; SLOTS_PER_CELL as usize];
        for id in (first_id..params.mite_count).step_by(nests.len()).rev() {
            waiting[bodies[id as usize].slot() as usize].push(id);
        }
        let mites_per_nest = params.mite_count.div_ceil(params.nest_count) as usize;
        flood.walk(ground, nest, SEARCH_CELLS_PER_NEST + SEARCH_CELLS_PER_MITE * mites_per_nest, |cell| {
            for (ids, is_taken) in waiting.iter_mut().zip(&mut taken[first_slot_index(board, cell)..]) {
                if !*is_taken && let Some(id) = ids.pop() {
                    bodies[id as usize] = new_body(id, cell, WANDER);
                    *is_taken = true;
                }
            }
            waiting.iter().any(|ids| !ids.is_empty())
        });
    }

    for (&start, id) in tank_starts.iter().zip(params.mite_count..) {
        flood.walk(ground, start, usize::MAX, |cell| {
            let tank = new_body(id, cell, TANK);
            let was_taken = std::mem::replace(&mut taken[tank.slot_index(board, cell)], true);
            if !was_taken {
                bodies.push(tank);
            }
            was_taken
        });
        if bodies.len() == id as usize {
            return Err(Error::input(format!("the tank in cell {} has no free cell to start in", unpack(start))));
        }
    }
    Ok(bodies)
}

impl Swarm {
    /// Returns the bytes of each of a swarm's larger arrays.
    pub(crate) fn bytes(params: &MiteParams, on_gpu: bool) -> Vec<u64> {
        let body_count = u64::from(params.body_count());
        let word_per_cell = 4 * u64::from(params.board.area());
        let mites = size_of::<Mite>() as u64 * body_count;
        // A belief, an inbox and a word of the report, for each body.
        let working_space = (size_of::<Belief>() as u64 + 4 + 4) * body_count;
        let holders = HOLDERS_PER_CELL as u64 * word_per_cell;
        let stamps = u64::from(SLOTS_PER_CELL) * word_per_cell;
        let last_requested = word_per_cell;
        let mut arrays = vec![mites, working_space, holders, stamps, last_requested];
        if on_gpu {
            arrays.extend(Claims::bytes(params.body_count()));
        }
        arrays
    }

    /// Returns the `holders` that go with `bodies`. It fails if two bodies hold one slot.
    fn holders_of(&self, bodies: &[Mite]) -> Result<Vec<u32>> {
        let mut holders = vec![0; self.holders.len()];
        write_holders(&self.layout.board, bodies, &mut holders);
        let living = bodies.iter().filter(|body| body.mode != DEAD);
        let expected: usize = living.map(|body| 1 + usize::from(body.way != STILL)).sum();
        let held = holders.iter().filter(|&&holder| holder != 0).count();
        ensure_valid(held == expected)?;
        Ok(holders)
    }

    /// Replaces the bodies and their `holders`, and rebuilds all that is derived from them.
    async fn load(&mut self, backend: &mut Backend, bodies: &[Mite], holders: &[u32]) -> Result<()> {
        let mut stamps = vec![0; self.stamps.len()];
        for mite in bodies.iter().filter(|body| body.mode < DEAD) {
            stamps[mite.slot_index(&self.layout.board, mite.cell)] = mite.stamp;
        }
        self.tanks = bodies[self.layout.mite_count as usize..].iter().map(TankReport::of).collect();
        self.scratch = Scratch::default();
        self.last_requested.clear(backend);
        self.holders.write(backend, 0, holders).await?;
        self.stamps.write(backend, 0, &stamps).await?;
        self.mites.write(backend, 0, bodies).await
    }

    /// Writes the tanks' parameters to the device, if they have changed.
    async fn write_tank_params(&mut self, backend: &mut Backend, params: &MiteParams, scene: &Resolved) -> Result<()> {
        let tank_params = params.params_of_tanks(scene, self.index);
        if bytemuck::cast_slice::<_, u32>(&tank_params) != bytemuck::cast_slice::<_, u32>(&self.host_tank_params) {
            self.tank_params.write(backend, 0, &tank_params).await?;
        }
        self.host_tank_params = tank_params;
        Ok(())
    }

    /// Returns the mites and then the tanks, in order of id. On a GPU this waits for a readback.
    pub(crate) async fn bodies(&self, backend: &mut Backend) -> Result<Vec<Mite>> {
        let mut by_id = vec![Mite::default(); self.mites.len()];
        for body in self.mites.read(backend).await?.iter() {
            if let Some(entry) = by_id.get_mut(body.id as usize) {
                *entry = *body;
            }
        }
        Ok(by_id)
    }

    /// Returns one tank's body, its turret's angle and its kills. On a GPU this waits for readbacks.
    pub(crate) async fn tank(&self, backend: &mut Backend, tank: usize) -> Result<(Mite, u32, u32)> {
        let index = self.layout.mite_count as usize + tank;
        let body = self.mites.read_range(backend, index..index + 1).await?[0];
        let turret = self.guns.read_range(backend, tank..tank + 1).await?[0].turret;
        let kills = self.tallies.read_range(backend, tank..tank + 1).await?[0].kills;
        Ok((body, turret, kills))
    }

    /// Returns whether `body`, from a checkpoint, is a possible state of the body with this `id`.
    fn is_valid_body(&self, body: &Mite, id: u32) -> bool {
        let board = &self.layout.board;
        let is_valid_mode = match id.checked_sub(self.layout.mite_count) {
            Some(tank) => body.mode == TANK && body.stamp < self.host_tank_params[tank as usize].stop_count.max(1),
            None => body.mode <= DEAD,
        };
        let is_valid_step =
            if body.mode == DEAD { body.way == STILL } else { body.way <= STILL && body.progress < WHOLE_STEP };
        body.id == id
            && is_valid_mode
            && board.contains(unpack(body.cell))
            && (body.record == NOWHERE || board.contains(unpack(body.record)))
            && is_valid_step
            && body.ahead(board) != Some(NOWHERE)
    }

    /// Returns whether `bolt`, from a checkpoint, is a possible state of a bolt.
    fn is_valid_bolt(&self, bolt: &Bolt) -> bool {
        // A tank that is crossing the seam of a torus fires from up to one cell off the grid.
        let origin = bolt.origin >> FINE_CELL_BITS;
        let one_cell_inward = origin - origin.clamp(IVec2::NEG_ONE, IVec2::ONE);
        self.layout.board.contains(one_cell_inward)
            && (0..=MAX_FLOWN).contains(&bolt.flown)
            && bolt.along.as_dvec2().length() < MAX_UNIT_LENGTH
    }
}

/// A swarm's state from a checkpoint, known to be valid.
struct SavedSwarm {
    bodies: Vec<Mite>,
    holders: Vec<u32>,
    guns: Vec<Gun>,
    bolts: Vec<Bolt>,
    bursts: Vec<Burst>,
    tallies: Vec<Tally>,
}

#[async_trait]
impl Colony for Swarm {
    fn plans(scene: &Resolved, on_gpu: bool) -> Vec<ColonyPlan> {
        let plan = |index: usize| {
            let name = &scene.colonies.mites[index].name;
            let params = MiteParams::new(scene, index, 0);
            ColonyPlan {
                path: format!("mites.{name}"),
                title: format!("mites `{name}`"),
                board: params.board,
                diagonals: false,
                arrays: Self::bytes(&params, on_gpu),
            }
        };
        (0..scene.colonies.mites.len()).map(plan).collect()
    }

    async fn new(backend: &mut Backend, start: ColonyStart<'_>) -> Result<Self> {
        let ColonyStart { scene, index, ref ground, bindings } = start;
        let Named { name, settings } = &scene.colonies.mites[index];
        let layout = MiteParams::new(scene, index, 0);
        let cell_of = |&point| cell_under(&layout.board, scene.world.size.xy, point);
        let sites_key = Key::new(scene.top.seed, name, 0, Purpose::Sites);
        let nests = cells_of(&settings.nests, ground, scene.world.size.xy, sites_key);
        let mut waypoints = nests.clone();
        waypoints.extend(scene.colonies.tanks_of(index).flat_map(|tank| &tank.settings.patrol.0).map(cell_of));
        let tank_starts: Vec<_> = scene.colonies.tanks_of(index).map(|tank| cell_of(&tank.settings.position)).collect();

        let mite_count = layout.mite_count as usize;
        let tank_count = layout.tank_count as usize;
        let area = layout.board.area() as usize;
        let mut swarm = Self {
            index,
            layout,
            mites: Array::new(backend, "mites", mite_count + tank_count)?,
            holders: Array::new(backend, "holders", HOLDERS_PER_CELL * area)?,
            stamps: Array::new(backend, "stamps", SLOTS_PER_CELL as usize * area)?,
            waypoints: Array::holding(backend, "waypoints", &waypoints).await?,
            inbox: Array::new(backend, "inbox", mite_count)?,
            next_beliefs: Array::new(backend, "next_beliefs", mite_count)?,
            last_requested: Array::new(backend, "last_requested", area)?,
            tank_params: Array::new(backend, "tank_params", tank_count)?,
            guns: Array::new(backend, "guns", tank_count)?,
            bolts: Array::new(backend, "bolts", tank_count * BOLTS_PER_TANK as usize)?,
            bursts: Array::new(backend, "bursts", tank_count * BURSTS_PER_TANK as usize)?,
            tallies: Array::new(backend, "tallies", tank_count)?,
            nests,
            tanks: Vec::new(),
            host_tank_params: Vec::new(),
            scratch: Scratch::default(),
            passes: None,
        };
        if let Some(ground) = bindings {
            let stream = backend.gpu_stream();
            swarm.passes = Some(stream.gpu.guard(|| Passes::new(stream, &swarm, &layout, ground))?);
        }
        swarm.write_tank_params(backend, &layout, scene).await?;
        let bodies = initial_agents(&layout, ground, &swarm.nests, &tank_starts)?;
        let holders = swarm.holders_of(&bodies)?;
        swarm.load(backend, &bodies, &holders).await?;
        Ok(swarm)
    }

    /// Returns as many nests as fill half of the table of route fields, and then the tanks' goals.
    fn residents(&self) -> Vec<u32> {
        let nests = self.nests.iter().copied().take(self.layout.board.table.slots as usize / 2);
        nests.chain(self.tanks.iter().map(|tank| tank.goal)).collect()
    }

    /// Runs combat, gossip and movement; makes the route fields that those request; and lets bodies bid for slots.
    async fn step(&mut self, context: &mut Context, mut tick: ColonyTick<'_>) -> Result<()> {
        if context.clock >= LAST_TICK {
            return Err(Error::input(format!("a world with mites runs for {LAST_TICK} ticks at most")));
        }
        let params = MiteParams::new(context.scene, self.index, context.clock);
        self.write_tank_params(context.backend, &params, context.scene).await?;
        let mut requested = match &mut self.passes {
            None => self.begin_on_cpu(&params, &tick.ground()),
            Some(passes) => {
                let report = passes.begin(context.backend.gpu_stream(), &params).await?;
                self.tanks = report.tanks;
                report.requested
            }
        };
        tick.update_routes(context.backend, &self.residents(), &mut requested).await?;
        match &self.passes {
            None => self.finish_on_cpu(&params, &tick.ground()),
            Some(passes) => passes.finish(context.backend.gpu_stream(), &params),
        }
        Ok(())
    }

    async fn parts(&self, backend: &mut Backend) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("mite", &self.bodies(backend).await?),
            Part::new("gun", &self.guns.read(backend).await?),
            Part::new("bolt", &self.bolts.read(backend).await?),
            Part::new("burst", &self.bursts.read(backend).await?),
            Part::new("tally", &self.tallies.read(backend).await?),
        ])
    }

    #[cfg(feature = "export")]
    async fn poses(&self, backend: &mut Backend, params: &DrawParams) -> Result<Vec<(u32, Pose)>> {
        let bodies = self.bodies(backend).await?;
        let mites = &bodies[..self.layout.mite_count as usize];
        Ok(mites.iter().filter_map(|mite| Some((mite.id, pose_of_mite(params, mite)?))).collect())
    }

    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)> {
        let bindings = [
            self.holders.binding(),
            self.stamps.binding(),
            self.waypoints.binding(),
            self.inbox.binding(),
            self.last_requested.binding(),
            self.tank_params.binding(),
            self.guns.binding(),
            self.bolts.binding(),
            self.bursts.binding(),
            self.tallies.binding(),
            self.mites.binding(),
            self.next_beliefs.binding(),
        ];
        bindings.into_iter().flatten().collect()
    }

    async fn decode(&self, _backend: &mut Backend, from: &mut Reader) -> Result<Saved> {
        let bodies = self.mites.decode(from)?;
        let guns = self.guns.decode(from)?;
        let bolts = self.bolts.decode(from)?;
        let bursts = self.bursts.decode(from)?;
        let tallies = self.tallies.decode(from)?;
        ensure_valid(bodies.iter().zip(0..).all(|(body, id)| self.is_valid_body(body, id)))?;
        ensure_valid(bolts.iter().all(|bolt| self.is_valid_bolt(bolt)))?;
        ensure_valid(guns.iter().all(|gun| gun.next_burst < BURSTS_PER_TANK && gun.turret <= 0xffff))?;
        ensure_valid(tallies.iter().all(|tally| tally.best_target == 0))?;
        Ok(Saved::new(SavedSwarm { holders: self.holders_of(&bodies)?, bodies, guns, bolts, bursts, tallies }))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let saved: SavedSwarm = saved.into_inner();
        let backend = &mut *context.backend;
        self.load(backend, &saved.bodies, &saved.holders).await?;
        self.guns.write(backend, 0, &saved.guns).await?;
        self.bolts.write(backend, 0, &saved.bolts).await?;
        self.bursts.write(backend, 0, &saved.bursts).await?;
        self.tallies.write(backend, 0, &saved.tallies).await
    }

    async fn add_stats(&self, context: &mut Context, stats: &mut ColonyStats) -> Result<()> {
        for body in self.bodies(context.backend).await? {
            stats.alive += u64::from(body.mode < DEAD);
            stats.dead += u64::from(body.mode == DEAD);
            stats.hunting += u64::from(body.mode == HUNT);
        }
        let tallies = self.tallies.read(context.backend).await?;
        stats.kills += tallies.iter().map(|tally| u64::from(tally.kills)).sum::<u64>();
        Ok(())
    }
}
