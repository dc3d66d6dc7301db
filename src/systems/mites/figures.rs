//! A swarm's figures: its nests, and its tanks with their bolts and bursts. `shaders/mites/figures.wgsl` is the twin of
//! [`TankShaper`].

use glam::{DVec2, IVec2, UVec4};

use super::body::{FINE_CELL, Mite, WHOLE_STEP};
use super::combat::{BOLTS_PER_TANK, BURSTS_PER_TANK, Bolt, Burst, DEATH, Gun, bolts_of};
use super::swarm::Swarm;
use crate::colony::{DeviceFigures, Figures, Pen, pack, unpack};
use crate::gpu::uniform;
use crate::math::{ONE, angle_of, mix64};
use crate::raster::linear;
use crate::scene::Resolved;

/// Nests are drawn only if a cell is at least this many pixels wide.
const MIN_NEST_PIXELS: f64 = 4.0;
/// The angle that a nest's square is turned by, to make a diamond: an eighth of a turn.
const NEST_ANGLE: u32 = 0x2000;
/// The least length that a tank of one cell is drawn with, as a share of the frame's height.
const MIN_TANK_SHARE: f64 = 1.0 / 110.0;
/// The number of links in each of a tank's tracks.
pub(super) const TRACK_LINKS: u32 = 6;
/// How long a gun recoils for, in seconds.
pub(super) const RECOIL_SECONDS: f64 = 0.2;
/// The length of a bolt's longest tail, in cells.
const BOLT_LENGTH: f64 = 4.0;
/// How long a burst shows for, in seconds.
const BURST_SECONDS: f64 = 0.45;
/// The number of rays that fly out of a burst.
pub(super) const BURST_RAYS: u32 = 7;

/// The slabs of a hull: its fill, its outline, and two tracks with their links.
pub(super) const HULL_PIECES: u32 = 2 + 2 * (1 + TRACK_LINKS);
/// The slabs of a tank: its hull's, its turret, its barrel and its muzzle flash.
pub(super) const TANK_PIECES: u32 = HULL_PIECES + 3;
/// The slabs of a bolt: its head and two tails.
pub(super) const BOLT_PIECES: u32 = 3;
/// The slabs of a burst: its rays, and a ring or a cell.
pub(super) const BURST_PIECES: u32 = BURST_RAYS + 1;

uniform! {
    /// How one tank and its fire look in a frame.
    struct TankFigure {
        /// The colour of the tank, its bolts and their sparks, in linear light.
        color: UVec4,
        /// The colour of the burst of a mite that dies.
        death_color: UVec4,
        /// How much tanks and their fire are enlarged to stay visible from afar. It is at least 1.
        magnification: f64,
        /// The tank's length as it is drawn, in cells.
        size: f64,
        /// A burst's unit of length, in cells.
        burst_size: f64,
        /// How far a bolt flies between the moment that the frame shows and the end of the tick, in cells.
        bolt_lag: f64,
        /// Ticks a second.
        tick_rate: f64,
        /// The tank's index among the swarm's tanks.
        index: u32,
        /// The tank's index among the swarm's bodies.
        body: u32,
    }
}

uniform! {
    /// How a burst looks at one age.
    struct BurstPhase {
        /// How far the burst has spread, from 0 to 1.
        spread: f64,
        /// The burst's brightness, from 1 to 0.
        glow: f64,
        /// Where a ray starts, as a share of where it ends.
        tail_share: f64,
        /// Which way the cell that was struck is jolted, from -1 to 1.
        shudder: f64,
    }
}

/// Returns the seconds from the start of a tick to the moment that a frame shows, `ticks` whole ticks after its end.
fn seconds_after(ticks: u32, lag: f64, tick_rate: f64) -> f64 {
    (f64::from(ticks) + 1.0 - lag) / tick_rate
}

impl BurstPhase {
    /// Returns how a burst looks in a frame that is `ticks` after it began, or `None` if it is over.
    fn after(ticks: u32, lag: f64, tick_rate: f64) -> Option<Self> {
        // As a share of the burst's life.
        let age = seconds_after(ticks, lag, tick_rate) / BURST_SECONDS;
        let remaining = 1.0 - age;
        // It spreads with a cubic ease-out, and fades with a quadratic one.
        (age < 1.0).then(|| Self {
            spread: 1.0 - remaining * remaining * remaining,
            glow: remaining * remaining,
            tail_share: 0.5 + age / 2.0,
            shudder: libm::sin(20.0 * age),
        })
    }
}

impl Swarm {
    /// Adds each nest as an outline with a faint fill, unless the cells are too small to show it.
    pub(super) fn add_nests(&self, scene: &Resolved, figures: &mut Figures) {
        if figures.cell_pixels() < MIN_NEST_PIXELS {
            return;
        }
        let settings = &scene.colonies.mites[self.index].settings;
        let color = linear(settings.color);
        for &nest in &self.nests {
            let mut pen = figures.pen(unpack(nest).as_dvec2() + 0.5, NEST_ANGLE, 1.0, color);
            pen.slab([0.0; 2], [1.1; 2], 0.2, 0.05, settings.brightness);
            pen.slab([0.0; 2], [1.1; 2], 0.2, 0.0, 0.08 * settings.brightness);
        }
    }

    /// Adds the tanks, their bolts and their bursts. On a GPU it returns them instead, for the device to shape.
    pub(super) fn add_tanks(&self, scene: &Resolved, figures: &mut Figures) -> Option<DeviceFigures> {
        let tanks = self.tank_figures(scene, figures);
        if self.mites.is_on_gpu() {
            let tick_rate = tanks.first()?.tick_rate;
            let phases: Vec<_> = (0..).map_while(|ticks| BurstPhase::after(ticks, figures.lag, tick_rate)).collect();
            let pieces = TANK_PIECES + BOLTS_PER_TANK * BOLT_PIECES + BURSTS_PER_TANK * BURST_PIECES;
            let longest = tanks.iter().map(|tank| tank.size).fold(BOLT_LENGTH, f64::max);
            return Some(DeviceFigures::new(&tanks, pieces, longest).with_table(&phases));
        }

        let grid = self.layout.board.table.grid.as_dvec2();
        let wraps = self.layout.board.table.wraps != 0;
        let bursts_by_tank = self.bursts.host().chunks(BURSTS_PER_TANK as usize);
        for (tank, bursts) in tanks.iter().zip(bursts_by_tank) {
            let mut shaper = TankShaper { figures, tank, grid, wraps };
            shaper.add_tank(&self.mites[tank.body as usize], &self.guns[tank.index as usize]);
            for bolt in self.bolts[bolts_of(tank.index)].iter().filter(|bolt| bolt.along != IVec2::ZERO) {
                shaper.add_bolt(bolt);
            }
            for burst in bursts.iter().filter(|burst| burst.kind != 0) {
                shaper.add_burst(burst);
            }
        }
        None
    }

    /// Returns how each tank looks in the frame of `figures`.
    fn tank_figures(&self, scene: &Resolved, figures: &Figures) -> Vec<TankFigure> {
        let palette = &scene.colonies.mites[self.index].settings.palette;
        let tick_rate = f64::from(scene.world.tick_rate);
        let magnification = figures.cells_in(MIN_TANK_SHARE).max(1.0);
        let tanks = scene.colonies.tanks_of(self.index).zip(0..).map(|(tank, index)| TankFigure {
            color: linear(tank.settings.color),
            death_color: linear(palette[palette.len() / 2]),
            magnification,
            size: tank.settings.size * magnification,
            burst_size: magnification.sqrt(),
            bolt_lag: tank.settings.bolt_speed / tick_rate * figures.lag,
            tick_rate,
            index,
            body: self.layout.mite_count + index,
        });
        tanks.collect()
    }
}

/// Shapes one tank, its bolts and its bursts into a frame's [`Figures`], on the CPU device.
struct TankShaper<'a, 'b> {
    figures: &'a mut Figures<'b>,
    tank: &'a TankFigure,
    /// The grid's size, in cells.
    grid: DVec2,
    /// Whether the grid is a torus.
    wraps: bool,
}

/// Draws the hull's fill and outline, and then the tracks, whose links go round once in a step.
fn draw_hull(mut pen: Pen, body: &Mite) {
    pen.slab([0.0; 2], [0.92, 0.58], 0.1, 0.0, 0.1);
    pen.slab([0.0; 2], [0.92, 0.58], 0.1, 0.04, 1.2);
    let links = f64::from(TRACK_LINKS);
    let links_rolled = f64::from(body.progress) * links / f64::from(WHOLE_STEP);
    for side in [-0.41, 0.41] {
        pen.slab([0.0, side], [1.04, 0.2], 0.07, 0.0, 0.22);
        for link in 0..TRACK_LINKS {
            let along = (f64::from(link) - links_rolled).rem_euclid(links) / links - 0.5;
            pen.slab([0.94 * along, side], [0.05, 0.18], 0.0, 0.0, 0.9);
        }
    }
}

/// Draws the turret, the barrel and the muzzle flash. The `recoil` falls from 1 to 0 after a shot.
fn draw_gun(mut pen: Pen, recoil: f64) {
    pen.ring([-0.06 * recoil, 0.0], 0.2, 0.0, 1.1);
    pen.ray(0.22, 0.72 - 0.22 * recoil, 0.1, 2.5);
    if recoil > 0.5 {
        pen.ring([0.85, 0.0], 0.4 * (recoil - 0.4), 0.0, 9.0);
    }
}

impl TankShaper<'_, '_> {
    /// Converts a fine position to cells, and wraps it onto a torus.
    fn in_cells(&self, fine: DVec2) -> DVec2 {
        let at = fine / f64::from(FINE_CELL);
        if self.wraps { at.rem_euclid(self.grid) } else { at }
    }

    fn add_tank(&mut self, body: &Mite, gun: &Gun) {
        let TankFigure { size, color, tick_rate, .. } = *self.tank;
        let at = self.in_cells(body.fine().as_dvec2() - body.stride().as_dvec2() * self.figures.lag);
        draw_hull(self.figures.pen(at, body.heading(), size, color), body);

        let seconds = seconds_after(self.figures.now.wrapping_sub(gun.last_shot), self.figures.lag, tick_rate);
        let recoil = if gun.last_shot == 0 { 0.0 } else { (1.0 - seconds / RECOIL_SECONDS).max(0.0) };
        draw_gun(self.figures.pen(at, gun.turret, size, color), recoil);
    }

    /// Adds a bolt's bright head, and its two longer and fainter tails.
    fn add_bolt(&mut self, bolt: &Bolt) {
        let flown_cells = (f64::from(bolt.flown) / f64::from(FINE_CELL) - self.tank.bolt_lag).max(0.0);
        let fine_offset = bolt.along.as_dvec2() * flown_cells / f64::from(ONE / FINE_CELL);
        let at = self.in_cells(bolt.origin.as_dvec2() + fine_offset);
        let mut pen = self.figures.pen(at, angle_of(bolt.along), 1.0, self.tank.color);
        for (length, width, gain) in [(0.7, 0.12, 9.0), (1.8, 0.07, 2.0), (BOLT_LENGTH, 0.04, 0.8)] {
            pen.ray(-flown_cells.min(length), 0.0, width * self.tank.magnification, gain);
        }
    }

    /// Adds a burst's rays, and a death's ring or the cell that a spark struck.
    fn add_burst(&mut self, burst: &Burst) {
        let ticks = self.figures.now.wrapping_sub(burst.stamp);
        let Some(phase) = BurstPhase::after(ticks, self.figures.lag, self.tank.tick_rate) else { return };
        let color = if burst.kind == DEATH { self.tank.death_color } else { self.tank.color };
        let at = self.in_cells(burst.at.as_dvec2());
        let size = self.tank.burst_size;
        for ray in 0..BURST_RAYS {
            // The hash's low bits are the ray's angle, and its top byte varies the ray's length.
            let hash = mix64(u64::from(pack(burst.at & 0xffff)) << 8 | u64::from(ray));
            let tip = phase.spread * (0.5 + (hash >> 56) as f64 / 350.0);
            let tail = tip * phase.tail_share;
            self.figures.pen(at, hash as u32, size, color).ray(tail, tip, 0.035, 4.0 * phase.glow);
        }
        if burst.kind == DEATH {
            let radius = 0.15 + 0.55 * phase.spread;
            let stroke = 0.015 + 0.06 * phase.glow;
            self.figures.pen(at, 0, size, color).ring([0.0; 2], radius, stroke, 2.5 * phase.glow);
            return;
        }
        // The cell that was struck shudders along the line of the blow.
        let middle = burst.struck.as_dvec2() * f64::from(FINE_CELL) + f64::from(FINE_CELL / 2);
        let jolt = (middle - burst.at.as_dvec2()) * 0.35 * phase.glow * phase.shudder;
        let at = self.in_cells(middle + jolt);
        self.figures.pen(at, 0, 1.0, color).slab([0.0; 2], [1.0; 2], 0.06, 0.0, 0.5 * phase.glow);
    }
}
