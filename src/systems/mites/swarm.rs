//! A swarm's arrays, how it starts, and its state as a whole.

use async_trait::async_trait;
use glam::IVec2;

use super::body::{DEAD, HUNT, Mite, RESERVED, STILL, TANK, Thought, WANDER, WHOLE_STEP};
use super::combat::{BOLTS, BURSTS, Bolt, Burst, Gun};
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

/// A record's stamp has 32 bits.
const LAST_TICK: u64 = u32::MAX as u64 - 1;

/// What the host knows of a tank after each tick.
#[derive(Clone, Copy)]
pub(crate) struct TankReport {
    pub goal: u32,
    /// In 256ths of a cell.
    pub at: IVec2,
}

impl TankReport {
    pub(super) fn of(body: &Mite) -> Self {
        Self { goal: body.record, at: body.fine() }
    }
}

pub(crate) struct Swarm {
    /// Its place among the scene's swarms, and its rules as it was built.
    pub(super) index: usize,
    pub(super) layout: MiteParams,
    /// Mites, then tanks. On a GPU they are in order of id; the CPU may sort the mites by cell.
    pub(super) mites: Array<Mite>,
    /// For each slot: who holds it, and the stamp of the record of whoever is in it.
    pub(super) holders: Array<u32>,
    pub(super) news: Array<u32>,
    /// Cells: the nests, then the tanks' patrols.
    pub(super) places: Array<u32>,
    pub(super) inbox: Array<u32>,
    pub(super) thoughts: Array<Thought>,
    /// For each cell, the stamp of the last tick on which a field to it was called for.
    pub(super) asked: Array<u32>,
    pub(super) tank_params: Array<TankParams>,
    pub(super) guns: Array<Gun>,
    pub(super) bolts: Array<Bolt>,
    pub(super) bursts: Array<Burst>,
    /// For each tank: its best target during a tick, and its kills.
    pub(super) tallies: Array<[u32; 2]>,
    pub nests: Vec<u32>,
    pub tanks: Vec<TankReport>,
    ordered: Vec<TankParams>,
    pub(super) scratch: Scratch,
    passes: Option<Passes>,
}

/// Writes each living body into the slots that it holds.
pub(super) fn seat(board: &Board, bodies: &[Mite], holders: &mut [u32]) {
    for (body, holder) in bodies.iter().zip(1..).filter(|(body, _)| body.mode != DEAD) {
        holders[body.berth(board, body.cell)] = holder;
        body.ahead(board).into_iter().for_each(|ahead| holders[body.berth(board, ahead)] = RESERVED | holder);
    }
}

/// Each nest's mites in the free slots nearest to it, and each tank in the nearest free cell. Mites that there is no
/// room for start dead, and due to revive.
fn initial_agents(params: &MiteParams, ground: &Ground, nests: &[u32], tanks: &[u32]) -> Result<Vec<Mite>> {
    let body = |id: u32, cell: u32, mode: u32| {
        let pose = if mode == TANK { 0 } else { random(params.choice_key, !id) >> 30 << 14 };
        Mite { cell, pose, way: STILL, progress: 0, record: NOWHERE, stamp: 0, mode, id }
    };
    let mut bodies: Vec<_> = (0..params.count).map(|id| body(id, nests[id as usize % nests.len()], DEAD)).collect();
    let (mut flood, mut taken) = (Flood::new(&params.board), vec![false; 5 * params.board.area() as usize]);
    for (nest, first) in nests.iter().zip(0..params.count) {
        let mut waiting = [const { Vec::new() }; 4];
        (first..params.count)
            .step_by(nests.len())
            .rev()
            .for_each(|id| waiting[bodies[id as usize].slot() as usize].push(id));
        flood.walk(ground, *nest, 256 + 32 * params.count.div_ceil(params.nests) as usize, |cell| {
            for (ids, taken) in waiting.iter_mut().zip(&mut taken[4 * params.board.index_of(cell) as usize..]) {
                if let Some(id) = ids.pop_if(|_| !*taken) {
                    (bodies[id as usize], *taken) = (body(id, cell, WANDER), true);
                }
            }
            waiting.iter().any(|ids| !ids.is_empty())
        });
    }
    for (&start, id) in tanks.iter().zip(params.count..) {
        flood.walk(ground, start, usize::MAX, |cell| {
            let was_taken = std::mem::replace(&mut taken[body(id, cell, TANK).berth(&params.board, cell)], true);
            bodies.extend((!was_taken).then(|| body(id, cell, TANK)));
            was_taken
        });
        if bodies.len() == id as usize {
            return Err(Error::input(format!("the tank in cell {} has no free cell to start in", unpack(start))));
        }
    }
    Ok(bodies)
}

impl Swarm {
    /// The sizes of its larger arrays.
    pub(crate) fn bytes(params: &MiteParams, on_gpu: bool) -> Vec<u64> {
        let (bodies, area) = (params.count + params.tanks, u64::from(params.board.area()));
        let own = [32 * u64::from(bodies), 20 * u64::from(bodies), 20 * area, 16 * area, 4 * area];
        own.into_iter().chain(Claims::bytes(bodies).into_iter().filter(|_| on_gpu)).collect()
    }

    /// Who holds each slot. It fails if two of `bodies` claim one.
    fn holders_of(&self, bodies: &[Mite]) -> Result<Vec<u32>> {
        let mut holders = vec![0; self.holders.len()];
        seat(&self.layout.board, bodies, &mut holders);
        let held: usize =
            bodies.iter().filter(|body| body.mode != DEAD).map(|body| 1 + usize::from(body.way != STILL)).sum();
        ensure_valid(holders.iter().filter(|&&holder| holder != 0).count() == held)?;
        Ok(holders)
    }

    async fn load(&mut self, backend: &mut Backend, bodies: &[Mite], holders: &[u32]) -> Result<()> {
        let board = &self.layout.board;
        let mut news = vec![0; self.news.len()];
        bodies.iter().filter(|body| body.mode < DEAD).for_each(|mite| news[mite.berth(board, mite.cell)] = mite.stamp);
        (self.tanks, self.scratch) =
            (bodies[self.layout.count as usize..].iter().map(TankReport::of).collect(), Scratch::default());
        self.asked.clear(backend);
        self.holders.write(backend, 0, holders).await?;
        self.news.write(backend, 0, &news).await?;
        self.mites.write(backend, 0, bodies).await
    }

    async fn write_tank_params(&mut self, backend: &mut Backend, params: &MiteParams, scene: &Resolved) -> Result<()> {
        let tank_params = params.params_of_tanks(scene, self.index);
        if bytemuck::cast_slice::<_, u32>(&tank_params) != bytemuck::cast_slice::<_, u32>(&self.ordered) {
            self.tank_params.write(backend, 0, &tank_params).await?;
        }
        self.ordered = tank_params;
        Ok(())
    }

    /// Mites and then tanks, in order of id.
    pub(crate) async fn bodies(&self, backend: &mut Backend) -> Result<Vec<Mite>> {
        let mut by_id = vec![Mite::default(); self.mites.len()];
        for body in self.mites.read(backend).await?.iter() {
            if let Some(place) = by_id.get_mut(body.id as usize) {
                *place = *body;
            }
        }
        Ok(by_id)
    }

    /// One tank's body, its turret's angle and its kills.
    pub(crate) async fn tank(&self, backend: &mut Backend, tank: usize) -> Result<(Mite, u32, u32)> {
        let index = self.layout.count as usize + tank;
        let body = self.mites.read_range(backend, index..index + 1).await?[0];
        let turret = self.guns.read_range(backend, tank..tank + 1).await?[0].turret;
        let [_, kills] = self.tallies.read_range(backend, tank..tank + 1).await?[0];
        Ok((body, turret, kills))
    }

    fn is_valid(&self, body: &Mite, id: u32) -> bool {
        let (board, tank) =
            (&self.layout.board, id.checked_sub(self.layout.count).map(|tank| self.ordered[tank as usize]));
        let in_step =
            if body.mode == DEAD { body.way == STILL } else { body.way <= STILL && body.progress < WHOLE_STEP };
        body.id == id
            && tank.map_or(body.mode <= DEAD, |tank| body.mode == TANK && body.stamp < tank.stops.max(1))
            && board.holds(unpack(body.cell))
            && (body.record == NOWHERE || board.holds(unpack(body.record)))
            && in_step
            && body.ahead(board) != Some(NOWHERE)
    }
}

/// A swarm's state from a checkpoint, known to be valid.
struct SavedSwarm {
    bodies: Vec<Mite>,
    holders: Vec<u32>,
    guns: Vec<Gun>,
    bolts: Vec<Bolt>,
    bursts: Vec<Burst>,
    tallies: Vec<[u32; 2]>,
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
        let cell = |&point| cell_under(&layout.board, scene.world.size, point);
        let nests =
            cells_of(&settings.nests, ground, scene.world.size, Key::new(scene.top.seed, name, 0, Purpose::Sites));
        let mut places = nests.clone();
        places.extend(scene.colonies.tanks_of(index).flat_map(|tank| &tank.settings.patrol.0).map(cell));
        let starts: Vec<_> = scene.colonies.tanks_of(index).map(|tank| cell(&tank.settings.position)).collect();
        let [count, tanks, area] = [layout.count, layout.tanks, layout.board.area()].map(|number| number as usize);
        let mut swarm = Self {
            index,
            layout,
            mites: Array::new(backend, "mites", count + tanks)?,
            holders: Array::new(backend, "holders", 5 * area)?,
            news: Array::new(backend, "news", 4 * area)?,
            places: Array::holding(backend, "places", &places).await?,
            inbox: Array::new(backend, "inbox", count)?,
            thoughts: Array::new(backend, "thoughts", count)?,
            asked: Array::new(backend, "asked", area)?,
            tank_params: Array::new(backend, "tank_params", tanks)?,
            guns: Array::new(backend, "guns", tanks)?,
            bolts: Array::new(backend, "bolts", tanks * BOLTS as usize)?,
            bursts: Array::new(backend, "bursts", tanks * BURSTS as usize)?,
            tallies: Array::new(backend, "tallies", tanks)?,
            nests,
            tanks: Vec::new(),
            ordered: Vec::new(),
            scratch: Scratch::default(),
            passes: None,
        };
        if let Some(ground) = bindings {
            let stream = backend.gpu_stream();
            swarm.passes = Some(stream.gpu.guard(|| Passes::new(stream, &swarm, &layout, ground))?);
        }
        swarm.write_tank_params(backend, &layout, scene).await?;
        let bodies = initial_agents(&layout, ground, &swarm.nests, &starts)?;
        swarm.load(backend, &bodies, &swarm.holders_of(&bodies)?).await?;
        Ok(swarm)
    }

    /// Nests take up to half of the table, and then come the tanks' goals.
    fn residents(&self) -> Vec<u32> {
        let nests = self.nests.iter().copied().take(self.layout.board.table.slots as usize / 2);
        nests.chain(self.tanks.iter().map(|tank| tank.goal)).collect()
    }

    /// First come combat, gossip and motion, which call for route fields. Once those are made, bodies at rest claim slots.
    async fn step(&mut self, context: &mut Context, mut tick: ColonyTick<'_>) -> Result<()> {
        if context.clock >= LAST_TICK {
            return Err(Error::input(format!("a world with mites runs for {LAST_TICK} ticks at most")));
        }
        let params = MiteParams::new(context.scene, self.index, context.clock);
        self.write_tank_params(context.backend, &params, context.scene).await?;
        let mut wanted = match &mut self.passes {
            None => self.begin_on_cpu(&params, &tick.ground()),
            Some(passes) => {
                let (tanks, wanted) = passes.begin(context.backend.gpu_stream(), &params).await?;
                self.tanks = tanks;
                wanted
            }
        };
        tick.update_routes(context.backend, &self.residents(), &mut wanted).await?;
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

    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)> {
        let words = [&self.holders, &self.news, &self.places, &self.inbox, &self.asked].map(Array::binding);
        let tanks = [
            self.tank_params.binding(),
            self.guns.binding(),
            self.bolts.binding(),
            self.bursts.binding(),
            self.tallies.binding(),
        ];
        words.into_iter().chain(tanks).chain([self.mites.binding(), self.thoughts.binding()]).flatten().collect()
    }

    async fn decode(&self, _backend: &mut Backend, from: &mut Reader) -> Result<Saved> {
        let bodies = self.mites.decode(from)?;
        let guns = self.guns.decode(from)?;
        let bolts = self.bolts.decode(from)?;
        let bursts = self.bursts.decode(from)?;
        let tallies = self.tallies.decode(from)?;
        let near = |at: IVec2, cells: i32| {
            self.layout.board.holds((at >> 8u32) - (at >> 8u32).clamp(IVec2::splat(-cells), IVec2::splat(cells)))
        };
        let flies = |bolt: &Bolt| {
            near(bolt.origin, 1) && (0..=100 * 256).contains(&bolt.flown) && bolt.along.as_dvec2().length() < 32_800.0
        };
        ensure_valid(bodies.iter().zip(0..).all(|(body, id)| self.is_valid(body, id)))?;
        ensure_valid(bolts.iter().all(flies))?;
        ensure_valid(guns.iter().all(|gun| gun.next_burst < BURSTS && gun.turret <= 0xffff))?;
        ensure_valid(tallies.iter().all(|[aim, _]| *aim == 0))?;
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
        stats.kills += tallies.iter().map(|&[_, kills]| u64::from(kills)).sum::<u64>();
        Ok(())
    }
}
