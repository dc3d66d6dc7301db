//! The part of the terrain that lives on the host, whichever device steps it.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::grains::{Dab, Sweep, grain};
use super::moving_walls::{MovingWalls, moving_wall};
use super::rooms;
use crate::error::Result;
use crate::land::{EMPTY, SAND, Stencil, WATER, material_of};
use crate::math::{Key, Purpose};
use crate::record::{Reader, Writer};
use crate::scene::{Edges, Fill, Material, Resolved, ResolvedTerrain, TerrainSettings};

const EVERYTHING: u32 = 0b1111;
const GRAINS: u32 = 1 << SAND | 1 << WATER;

/// One thing that a device does to the grid.
pub(crate) enum Action {
    /// `tap` is the stencil's place among the sources and drains, if it is one of them.
    Dab {
        dab: Dab,
        stencil: Arc<Stencil>,
        tap: Option<usize>,
    },
    Fall(Sweep),
    Level(Sweep),
    /// Turns the tick's flux into currents.
    Currents,
}

/// A source or a drain.
#[derive(Clone)]
struct Tap {
    stencil: Arc<Stencil>,
    material: u8,
    replaces: u32,
    chance: u32,
}

#[derive(Clone)]
pub(crate) struct TerrainState {
    pub size: UVec2,
    seed: u64,
    world: DVec2,
    wraps: bool,
    tick_rate: f64,
    taps: Vec<Tap>,
    pub(super) moving_walls: Option<MovingWalls>,
    /// Steps so far, in 2^-32. It is a sum because `fall_speed` is live.
    pub progress: u128,
    /// A bit for each material that there has ever been. What there is none of costs nothing.
    seen: u32,
}

impl TerrainState {
    /// Returns the state, and the cells that the terrain starts with.
    pub(crate) fn new(scene: &Resolved, ResolvedTerrain { settings, map }: &ResolvedTerrain) -> (Self, Vec<u8>) {
        let size = settings.cells;
        let wraps = scene.world.edges == Edges::Wrap;
        let tick_rate = scene.world.tick_rate.into();
        let mut state = Self {
            size,
            seed: scene.top.seed,
            world: scene.world.size.xy,
            wraps,
            tick_rate,
            taps: Vec::new(),
            moving_walls: None,
            progress: 0,
            seen: 0,
        };
        let mut cells = vec![EMPTY; size.element_product() as usize];
        let key = state.key(0, Purpose::Grain);
        for ((cell, &material), index) in cells.iter_mut().zip(map.iter().flat_map(|map| &map.cells)).zip(0..) {
            *cell = grain(material as u8, key, index);
        }
        let walls = |room| rooms::walls(size, room, settings.doorway, wraps, state.key(0, Purpose::Doorways));
        for index in settings.room().into_iter().flat_map(walls).map(|at| at.y * size.x + at.x) {
            cells[index as usize] = grain(Material::Wall as u8, key, index);
        }
        for fill in settings.shapes.iter().filter(|fill| moving_wall(scene, fill).is_none()) {
            for index in Stencil::new(&fill.shape, scene, size).cells(size.x).map(|at| at.y * size.x + at.x) {
                cells[index as usize] = grain(fill.material.unwrap_or(Material::Wall) as u8, key, index);
            }
        }
        state.moving_walls = MovingWalls::new(scene, size, &cells);
        let held_flags = state.moving_walls.iter().flat_map(|walls| &walls.is_held);
        for (index, _) in (0..).zip(held_flags).filter(|(_, is_held)| **is_held) {
            cells[index as usize] = grain(Material::Wall as u8, key, index);
        }
        let tap = |fill: &Fill, material: u8, replaces: u32, rate: f64| {
            let stencil = Arc::new(Stencil::new(&fill.shape, scene, size));
            Tap {
                chance: libm::ldexp(rate / tick_rate / f64::from(stencil.area()), 32) as u32,
                stencil,
                material,
                replaces,
            }
        };
        let sources = settings
            .sources
            .iter()
            .map(|fill| tap(fill, fill.material.map_or(SAND, |material| material as u8), 1 << EMPTY, fill.rate()));
        let drains = (settings.drains.iter()).map(|fill| {
            tap(
                fill,
                EMPTY,
                fill.material.map_or(GRAINS, |material| 1 << material as u8),
                fill.rate.unwrap_or(f64::INFINITY),
            )
        });
        state.taps = sources.chain(drains).filter(|tap| tap.chance > 0).collect();
        let materials = cells.iter().map(|&cell| material_of(cell)).chain(state.taps.iter().map(|tap| tap.material));
        state.seen = materials.fold(0, |seen, material| seen | 1 << material);
        (state, cells)
    }

    fn key(&self, tick: u64, purpose: Purpose) -> Key {
        Key::new(self.seed, "terrain", tick, purpose)
    }

    pub(super) fn tap_stencils(&self) -> impl Iterator<Item = &Stencil> {
        self.taps.iter().map(|tap| &*tap.stencil)
    }

    pub(crate) fn save(&self, to: &mut Writer) {
        to.put(&self.progress).put(&self.seen);
        if let Some(walls) = &self.moving_walls {
            walls.save(to);
        }
    }

    pub(crate) fn restore(&mut self, from: &mut Reader) -> Result<()> {
        self.progress = from.get()?;
        self.seen = from.get()?;
        self.moving_walls.as_mut().map_or(Ok(()), |walls| walls.restore(from))
    }

    /// The next step's number, as the stamps of sleeping tiles count.
    pub(super) fn step(&self) -> u32 {
        (self.progress >> 32) as u32
    }

    /// Whether solid cells can come and go by themselves.
    pub(crate) fn has_sand(&self) -> bool {
        self.has_had(SAND)
    }

    /// Whether there has ever been any of a material, or a source of it.
    pub(crate) fn has_had(&self, material: u8) -> bool {
        self.seen & 1 << material != 0
    }

    fn dab(&self, tap: &Tap, index: Option<usize>, clock: u64) -> Action {
        let dab = Dab {
            size: self.size,
            chance_key: Key::new(self.seed, &index.unwrap_or(0).to_string(), clock, Purpose::Pour),
            shade_key: self.key(clock, Purpose::Grain),
            material: tap.material.into(),
            replaces: tap.replaces,
            chance: tap.chance,
            step: self.step(),
            longest: tap.stencil.longest(),
            _pad: [0],
        };
        Action::Dab { dab, stencil: tap.stencil.clone(), tap: index }
    }

    /// Puts `material` in place of `only`, or of anything, all over `stencil`.
    pub(crate) fn paint(&mut self, material: Material, only: Option<Material>, stencil: Stencil, clock: u64) -> Action {
        self.seen |= 1 << material as u8;
        let replaces = only.map_or(EVERYTHING, |only| 1 << only as u8);
        self.dab(&Tap { stencil: Arc::new(stencil), material: material as u8, replaces, chance: u32::MAX }, None, clock)
    }

    pub(super) fn sweep(&self, settings: &TerrainSettings, step: u64) -> Sweep {
        Sweep {
            size: self.size,
            blocks_key: self.key(step >> 1, Purpose::Blocks),
            friction_key: self.key(0, Purpose::Friction),
            level_key: self.key(step, Purpose::Level),
            friction: libm::ldexp(settings.friction, 32) as u32,
            wraps: self.wraps.into(),
            step: step as u32,
            wet: self.seen >> WATER & 1,
            ..Sweep::default()
        }
    }

    /// What the device must do on the tick that starts at `clock`.
    pub(crate) fn begin_tick(&mut self, settings: &TerrainSettings, clock: u64) -> Vec<Action> {
        if self.seen & GRAINS == 0 {
            return Vec::new();
        }
        let mut actions: Vec<_> =
            self.taps.iter().enumerate().map(|(index, tap)| self.dab(tap, Some(index), clock)).collect();
        let first = (self.progress >> 32) as u64;
        let cells_a_tick = settings.fall_speed * f64::from(self.size.y) / self.world.y / self.tick_rate;
        self.progress += libm::ldexp(cells_a_tick / 2.0, 32).round() as u128;
        let end = (self.progress >> 32) as u64;
        let wet = self.has_had(WATER);
        for step in first..end {
            let sweep = self.sweep(settings, step);
            actions.extend([
                Action::Fall(sweep),
                Action::Fall(Sweep { second: 1, counts: (step + 1 == end).into(), ..sweep }),
            ]);
            if wet {
                actions.extend([0, 1].map(|second| Action::Level(Sweep { second, ..sweep })));
            }
        }
        actions.extend(wet.then_some(Action::Currents));
        actions
    }
}
