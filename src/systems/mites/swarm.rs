//! A swarm's arrays, how it starts, and its state as a whole.

use glam::IVec2;

use super::body::{DEAD, Mite, RESERVED, STILL, TANK, Thought, WANDER, WHOLE_STEP};
use super::combat::{BOLTS, BURSTS, Bolt, Burst, Gun};
use super::cpu::Scratch;
use super::gpu::Passes;
use super::params::{MiteParams, TankParams};
use crate::colony::{
    Array, Board, Claims, Colony, Flood, Ground, GroundBindings, Link, NOWHERE, Part, cell_under, cells_of, unpack,
};
use crate::error::{Error, Result};
use crate::math::{Key, Purpose, random};
use crate::record::{Reader, ensure_valid};
use crate::scene::{Named, Resolved};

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

    /// `ground` has the first cells, whatever the device.
    pub(crate) fn new(
        link: &mut Link,
        scene: &Resolved,
        index: usize,
        ground: &Ground,
        bindings: Option<&GroundBindings>,
    ) -> Result<Self> {
        let (Named { name, settings }, layout) = (&scene.colonies.mites[index], MiteParams::new(scene, index, 0));
        let cell = |&point| cell_under(&layout.board, scene.world.size, point);
        let nests =
            cells_of(&settings.nests, ground, scene.world.size, Key::new(scene.top.seed, name, 0, Purpose::Sites));
        let patrols = scene.colonies.tanks_of(index).flat_map(|tank| &tank.settings.patrol.0).map(cell);
        let starts: Vec<_> = scene.colonies.tanks_of(index).map(|tank| cell(&tank.settings.position)).collect();
        let [count, tanks, area] = [layout.count, layout.tanks, layout.board.area()].map(|number| number as usize);
        let mut swarm = Self {
            index,
            layout,
            mites: Array::new(link, "mites", count + tanks),
            holders: Array::new(link, "holders", 5 * area),
            news: Array::new(link, "news", 4 * area),
            places: Array::holding(link, "places", &nests.iter().copied().chain(patrols).collect::<Vec<_>>())?,
            inbox: Array::new(link, "inbox", count),
            thoughts: Array::new(link, "thoughts", count),
            asked: Array::new(link, "asked", area),
            tank_params: Array::new(link, "tank_params", tanks),
            guns: Array::new(link, "guns", tanks),
            bolts: Array::new(link, "bolts", tanks * BOLTS as usize),
            bursts: Array::new(link, "bursts", tanks * BURSTS as usize),
            tallies: Array::new(link, "tallies", tanks),
            nests,
            tanks: Vec::new(),
            ordered: Vec::new(),
            scratch: Scratch::default(),
            passes: None,
        };
        swarm.passes = link
            .as_ref()
            .zip(bindings)
            .map(|(stream, ground)| Passes::new(stream, &swarm, &layout, ground))
            .transpose()?;
        swarm.write_tank_params(link, &layout, scene)?;
        let bodies = initial_agents(&layout, ground, &swarm.nests, &starts)?;
        swarm.load(link, &bodies, &swarm.holders_of(&bodies)?)?;
        Ok(swarm)
    }

    /// Who holds each slot. It fails if two of `bodies` claim one.
    fn holders_of(&self, bodies: &[Mite]) -> Result<Vec<u32>> {
        let mut holders = vec![0; self.holders.length()];
        seat(&self.layout.board, bodies, &mut holders);
        let held: usize =
            bodies.iter().filter(|body| body.mode != DEAD).map(|body| 1 + usize::from(body.way != STILL)).sum();
        ensure_valid(holders.iter().filter(|&&holder| holder != 0).count() == held)?;
        Ok(holders)
    }

    fn load(&mut self, link: &mut Link, bodies: &[Mite], holders: &[u32]) -> Result<()> {
        let board = &self.layout.board;
        let mut news = vec![0; self.news.length()];
        bodies.iter().filter(|body| body.mode < DEAD).for_each(|mite| news[mite.berth(board, mite.cell)] = mite.stamp);
        (self.tanks, self.scratch) =
            (bodies[self.layout.count as usize..].iter().map(TankReport::of).collect(), Scratch::default());
        self.asked.clear(link);
        self.holders.write(link, 0, holders)?;
        self.news.write(link, 0, &news)?;
        self.mites.write(link, 0, bodies)
    }

    fn write_tank_params(&mut self, link: &mut Link, params: &MiteParams, scene: &Resolved) -> Result<()> {
        let tank_params = params.params_of_tanks(scene, self.index);
        if bytemuck::cast_slice::<_, u32>(&tank_params) != bytemuck::cast_slice::<_, u32>(&self.ordered) {
            self.tank_params.write(link, 0, &tank_params)?;
        }
        self.ordered = tank_params;
        Ok(())
    }

    /// Combat, gossip and motion. Returns the cells that mites want fields to, in no particular order.
    pub(crate) fn begin(
        &mut self,
        link: &mut Link,
        scene: &Resolved,
        params: &MiteParams,
        ground: &Ground,
    ) -> Result<Vec<u32>> {
        self.write_tank_params(link, params, scene)?;
        let Some((passes, stream)) = self.passes.as_mut().zip(link.as_mut()) else {
            return Ok(self.begin_on_cpu(params, ground));
        };
        let (tanks, wanted) = passes.begin(stream, params)?;
        self.tanks = tanks;
        Ok(wanted)
    }

    /// The cells whose fields come first: nests, in up to half of the table, and then the tanks' goals.
    pub(crate) fn residents(&self) -> Vec<u32> {
        let nests = self.nests.iter().copied().take(self.layout.board.table.slots as usize / 2);
        nests.chain(self.tanks.iter().map(|tank| tank.goal)).collect()
    }

    /// The rounds in which bodies at rest claim slots.
    pub(crate) fn finish(&mut self, link: &mut Link, params: &MiteParams, ground: &Ground) {
        match self.passes.as_ref().zip(link.as_mut()) {
            Some((passes, stream)) => passes.finish(stream, params),
            None => self.finish_on_cpu(params, ground),
        }
    }

    /// Mites and then tanks, in order of id.
    pub(crate) fn bodies(&self, link: &mut Link) -> Result<Vec<Mite>> {
        let mut by_id = vec![Mite::default(); self.mites.length()];
        self.mites
            .read(link)?
            .iter()
            .for_each(|body| by_id.get_mut(body.id as usize).into_iter().for_each(|place| *place = *body));
        Ok(by_id)
    }

    /// One tank's body, its turret's angle and its kills.
    pub(crate) fn tank(&self, link: &mut Link, tank: usize) -> Result<(Mite, u32, u32)> {
        let (index, own) = (self.layout.count as usize + tank, tank..tank + 1);
        let body = self.mites.read_range(link, index..index + 1)?[0];
        Ok((body, self.guns.read_range(link, own.clone())?[0].turret, self.tallies.read_range(link, own)?[0][1]))
    }

    pub(crate) fn kills(&self, link: &mut Link) -> Result<u64> {
        Ok(self.tallies.read(link)?.iter().map(|&[_, kills]| u64::from(kills)).sum())
    }

    fn is_sound(&self, body: &Mite, id: u32) -> bool {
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

impl Colony for Swarm {
    fn save(&self, link: &mut Link) -> Result<Vec<Part>> {
        Ok(vec![
            Part::new("mite", &self.bodies(link)?),
            Part::new("gun", &self.guns.read(link)?),
            Part::new("bolt", &self.bolts.read(link)?),
            Part::new("burst", &self.bursts.read(link)?),
            Part::new("tally", &self.tallies.read(link)?),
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
}

/// A swarm's state from a checkpoint, known to be sound.
pub(crate) struct SavedSwarm {
    bodies: Vec<Mite>,
    holders: Vec<u32>,
    guns: Vec<Gun>,
    bolts: Vec<Bolt>,
    bursts: Vec<Burst>,
    tallies: Vec<[u32; 2]>,
}

impl Swarm {
    pub(crate) fn decode(&self, from: &mut Reader) -> Result<SavedSwarm> {
        let bodies = self.mites.listed(from)?;
        let guns = self.guns.listed(from)?;
        let bolts = self.bolts.listed(from)?;
        let bursts = self.bursts.listed(from)?;
        let tallies = self.tallies.listed(from)?;
        let near = |at: IVec2, cells: i32| {
            self.layout.board.holds((at >> 8u32) - (at >> 8u32).clamp(IVec2::splat(-cells), IVec2::splat(cells)))
        };
        let flies = |bolt: &Bolt| {
            near(bolt.origin, 1) && (0..=100 * 256).contains(&bolt.flown) && bolt.along.as_dvec2().length() < 32_800.0
        };
        ensure_valid(bodies.iter().zip(0..).all(|(body, id)| self.is_sound(body, id)))?;
        ensure_valid(bolts.iter().all(flies))?;
        ensure_valid(guns.iter().all(|gun| gun.next_burst < BURSTS && gun.turret <= 0xffff))?;
        ensure_valid(tallies.iter().all(|[aim, _]| *aim == 0))?;
        Ok(SavedSwarm { holders: self.holders_of(&bodies)?, bodies, guns, bolts, bursts, tallies })
    }

    pub(crate) fn restore(&mut self, link: &mut Link, saved: SavedSwarm) -> Result<()> {
        self.load(link, &saved.bodies, &saved.holders)?;
        self.guns.write(link, 0, &saved.guns)?;
        self.bolts.write(link, 0, &saved.bolts)?;
        self.bursts.write(link, 0, &saved.bursts)?;
        self.tallies.write(link, 0, &saved.tallies)
    }
}
