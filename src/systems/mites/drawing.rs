//! How a swarm is drawn. `pose_of` and `amount_in` are twins of `shaders/mites/drawing.wgsl`.

use async_trait::async_trait;
use glam::{DVec2, IVec2, UVec4};

use super::body::{CARRY, DEAD, FINE_CELL, HUNT, Mite, SLOTS_PER_CELL, WHOLE_STEP, first_slot_index, occupant};
use super::combat::{BURSTS_PER_TANK, Bolt, Burst, DEATH, Gun, bolts_of};
use super::gpu::DRAWING;
use super::swarm::Swarm;
use crate::colony::{Crowd, DrawList, DrawParams, Drawable, Figures, Ground, Layer, Limb, NOWHERE, Pose, pack, unpack};
use crate::error::Result;
use crate::gpu::{Backend, Shader};
use crate::land::{STEP, UNREACHED};
use crate::math::{ONE, angle_of, mix64};
use crate::raster::{gradient, linear};
use crate::scene::{MiteOverlay, Resolved, TankSettings};

/// The number of shades for hunters, from old news to new. They come first in the palette.
pub(super) const HUNTER_SHADES: u32 = 20;
/// The number of shades for wanderers, from old news to new. They follow the hunters', and the couriers' shade is last.
pub(super) const WANDERER_SHADES: u32 = 11;

/// The layer that shows how many of each cell's slots are held.
pub(super) const OCCUPANCY_LAYER: u32 = MiteOverlay::Occupancy as u32;
/// The layer that shows how new the newest record in each cell is.
const BELIEF_LAYER: u32 = MiteOverlay::Belief as u32;
/// The layer that shows the route fields that mites have requested.
pub(super) const ROUTES_LAYER: u32 = MiteOverlay::Routes as u32;
/// What each held slot adds to the occupancy layer: 0.75, in Q16.
pub(super) const AMOUNT_PER_HOLDER: u32 = 49_152;
/// The steps between the contours of the routes layer.
pub(super) const CONTOUR_STEPS: u32 = 6;

/// Nests are drawn only if a cell is at least this many pixels wide.
const MIN_NEST_PIXELS: f64 = 4.0;
/// The angle that a nest's square is turned by, to make a diamond: an eighth of a turn.
const NEST_ANGLE: u32 = 0x2000;
/// The least length that a tank of one cell is drawn with, as a share of the frame's height.
const MIN_TANK_SHARE: f64 = 1.0 / 110.0;
/// The number of links in each of a tank's tracks.
const TRACK_LINKS: i32 = 6;
/// How long a gun recoils for, in seconds.
const RECOIL_SECONDS: f64 = 0.2;
/// How long a burst shows for, in seconds.
const BURST_SECONDS: f64 = 0.45;
/// The number of rays that fly out of a burst.
const BURST_RAYS: u64 = 7;

/// Returns how new the record with `stamp` is, in Q8.
///
/// It is 256 for this tick's, 128 at the age of the swarm's `freshness` setting, and tends to 0. It is 0 for no memory.
#[inline(always)]
fn freshness(params: &DrawParams, stamp: u32) -> u32 {
    if stamp == 0 {
        return 0;
    }
    let half_fresh_age = params.knobs.x;
    let age = params.now.wrapping_sub(stamp).min(1 << 30);
    (half_fresh_age << 8) / (half_fresh_age + age)
}

#[async_trait]
impl Drawable for Swarm {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let settings = &scene.colonies.mites[self.index].settings;
        let half_fresh_age = ((settings.freshness * f64::from(scene.world.tick_rate)) as u32).max(1);
        let hunters: [_; HUNTER_SHADES as usize] = gradient(&settings.palette, false);
        let wanderers: [_; WANDERER_SHADES as usize] = gradient(&[settings.color, settings.gone_color], false);
        let mut shades = hunters.into_iter().chain(wanderers);
        let crowd = Crowd {
            count: settings.count,
            slots_per_cell: SLOTS_PER_CELL,
            size: settings.size,
            speed: 1.0,
            brightness: settings.brightness,
            palette: std::array::from_fn(|_| shades.next().unwrap_or(linear(settings.courier_color))),
            knobs: UVec4::new(half_fresh_age, 0, 0, 0),
            limbs: Limb::INSECT,
        };
        let overlay = (settings.overlay != MiteOverlay::None).then(|| Layer {
            kind: settings.overlay as u32,
            palette: settings.palette.clone(),
            brightness: settings.overlay_brightness,
            level: 1.0,
            crisp: true,
        });
        DrawList { crowd, layers: overlay.into_iter().collect() }
    }

    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, item: u32) -> Option<Pose> {
        // The items are all of the mites, or else the slots in view.
        let index = if params.cells_per_texel == 0 {
            item as usize
        } else {
            let cell = params.board.cell_at(params.texel_corner(item / SLOTS_PER_CELL));
            if cell == NOWHERE {
                return None;
            }
            let slot = (item % SLOTS_PER_CELL) as usize;
            occupant(self.holders[first_slot_index(&params.board, cell) + slot])?
        };
        let mite = &self.mites[index];
        let fresh = freshness(params, mite.stamp);
        let shade = match mite.mode {
            DEAD => return None,
            HUNT => (fresh * (HUNTER_SHADES - 1)) >> 8,
            CARRY => HUNTER_SHADES + WANDERER_SHADES,
            _ => HUNTER_SHADES + ((fresh * fresh * (WANDERER_SHADES - 1)) >> 16),
        };
        Some(Pose {
            at: mite.fine(),
            stride: mite.stride(),
            heading: mite.heading(),
            shade,
            // The legs go through two cycles in a step, and one in a quarter turn.
            gait: 2 * mite.progress + 4 * mite.heading(),
        })
    }

    fn amount_in(&self, params: &DrawParams, ground: &Ground, at: IVec2) -> u32 {
        let first = first_slot_index(&params.board, pack(at));
        let slots = first..first + SLOTS_PER_CELL as usize;
        match params.layer {
            OCCUPANCY_LAYER => {
                let held = self.holders[slots].iter().filter(|&&holder| holder != 0).count();
                AMOUNT_PER_HOLDER * held as u32
            }
            BELIEF_LAYER => {
                let newest = self.stamps[slots].iter().copied().fold(0, u32::max);
                4 * freshness(params, newest).pow(2)
            }
            _ => {
                let requested = ground.directory.iter().filter(|entry| entry.resident == 0);
                let nearest = requested.map(|entry| ground.distance_in(entry.slot, at)).fold(UNREACHED, u32::min);
                if nearest == UNREACHED {
                    return 0;
                }
                // The amount fades with distance. Bands, like a map's contours, show which way is down.
                let steps = nearest / STEP;
                let band = 8 - steps % CONTOUR_STEPS;
                (1 << 17) * band / (steps + 6)
            }
        }
    }

    async fn figures(&self, backend: &mut Backend, scene: &Resolved, figures: &mut Figures) -> Result<()> {
        let settings = &scene.colonies.mites[self.index].settings;
        if figures.cell_pixels() >= MIN_NEST_PIXELS {
            let color = linear(settings.color);
            for &nest in &self.nests {
                // An outline, and a faint fill.
                let mut pen = figures.pen(unpack(nest).as_dvec2() + 0.5, NEST_ANGLE, 1.0, color);
                pen.slab([0.0; 2], [1.1; 2], 0.2, 0.05, settings.brightness);
                pen.slab([0.0; 2], [1.1; 2], 0.2, 0.0, 0.08 * settings.brightness);
            }
        }

        let bodies = self.mites.read_range(backend, self.layout.mite_count as usize..self.mites.len()).await?;
        let guns = self.guns.read(backend).await?;
        let bolts = self.bolts.read(backend).await?;
        let bursts = self.bursts.read(backend).await?;
        let death_color = linear(settings.palette[settings.palette.len() / 2]);
        let mut tank_figures = TankFigures {
            figures,
            tick_rate: f64::from(scene.world.tick_rate),
            grid: self.layout.board.table.grid.as_dvec2(),
            wraps: self.layout.board.table.wraps != 0,
        };
        for (index, tank) in scene.colonies.tanks_of(self.index).map(|tank| &tank.settings).enumerate() {
            tank_figures.add_tank(tank, &bodies[index], &guns[index]);
            for bolt in bolts[bolts_of(index as u32)].iter().filter(|bolt| bolt.along != IVec2::ZERO) {
                tank_figures.add_bolt(tank, bolt);
            }
            let own_bursts = &bursts[index * BURSTS_PER_TANK as usize..][..BURSTS_PER_TANK as usize];
            for burst in own_bursts.iter().filter(|burst| burst.kind != 0) {
                let color = if burst.kind == DEATH { death_color } else { linear(tank.color) };
                tank_figures.add_burst(burst, color);
            }
        }
        Ok(())
    }
}

/// Shapes tanks, their bolts and their bursts into a frame's [`Figures`].
struct TankFigures<'a, 'b> {
    figures: &'a mut Figures<'b>,
    /// Ticks a second.
    tick_rate: f64,
    /// The grid's size, in cells.
    grid: DVec2,
    /// Whether the grid is a torus.
    wraps: bool,
}

impl TankFigures<'_, '_> {
    /// Converts a fine position to cells, and wraps it onto a torus.
    fn in_cells(&self, fine: DVec2) -> DVec2 {
        let at = fine / f64::from(FINE_CELL);
        if self.wraps { at.rem_euclid(self.grid) } else { at }
    }

    /// Returns the seconds from the start of the tick with `stamp` to the moment that the frame shows.
    fn seconds_since(&self, stamp: u32) -> f64 {
        (f64::from(self.figures.now.wrapping_sub(stamp)) + 1.0 - self.figures.lag) / self.tick_rate
    }

    /// Returns how much tanks and their fire are enlarged to stay visible from afar. It is at least 1.
    fn magnification(&self) -> f64 {
        self.figures.cells_in(MIN_TANK_SHARE).max(1.0)
    }

    fn add_tank(&mut self, tank: &TankSettings, body: &Mite, gun: &Gun) {
        let at = self.in_cells(body.fine().as_dvec2() - body.stride().as_dvec2() * self.figures.lag);
        let size = tank.size * self.magnification();
        let color = linear(tank.color);

        // The hull's fill and outline, and then the tracks, whose links go round once in a step.
        let mut hull = self.figures.pen(at, body.heading(), size, color);
        hull.slab([0.0; 2], [0.92, 0.58], 0.1, 0.0, 0.1);
        hull.slab([0.0; 2], [0.92, 0.58], 0.1, 0.04, 1.2);
        let links = f64::from(TRACK_LINKS);
        let links_rolled = f64::from(body.progress) * links / f64::from(WHOLE_STEP);
        for side in [-0.41, 0.41] {
            hull.slab([0.0, side], [1.04, 0.2], 0.07, 0.0, 0.22);
            for link in 0..TRACK_LINKS {
                let along = (f64::from(link) - links_rolled).rem_euclid(links) / links - 0.5;
                hull.slab([0.94 * along, side], [0.05, 0.18], 0.0, 0.0, 0.9);
            }
        }

        // The turret, the barrel and the muzzle flash. The recoil falls from 1 to 0 after a shot.
        let recoil =
            if gun.last_shot == 0 { 0.0 } else { (1.0 - self.seconds_since(gun.last_shot) / RECOIL_SECONDS).max(0.0) };
        let mut turret = self.figures.pen(at, gun.turret, size, color);
        turret.ring([-0.06 * recoil, 0.0], 0.2, 0.0, 1.1);
        turret.ray(0.22, 0.72 - 0.22 * recoil, 0.1, 2.5);
        if recoil > 0.5 {
            turret.ring([0.85, 0.0], 0.4 * (recoil - 0.4), 0.0, 9.0);
        }
    }

    fn add_bolt(&mut self, tank: &TankSettings, bolt: &Bolt) {
        let lag_cells = tank.bolt_speed / self.tick_rate * self.figures.lag;
        let flown_cells = (f64::from(bolt.flown) / f64::from(FINE_CELL) - lag_cells).max(0.0);
        let fine_offset = bolt.along.as_dvec2() * flown_cells / f64::from(ONE / FINE_CELL);
        let at = self.in_cells(bolt.origin.as_dvec2() + fine_offset);
        let magnification = self.magnification();
        // A bright head, and two longer and fainter tails.
        let mut pen = self.figures.pen(at, angle_of(bolt.along), 1.0, linear(tank.color));
        for (length, width, gain) in [(0.7, 0.12, 9.0), (1.8, 0.07, 2.0), (4.0, 0.04, 0.8)] {
            pen.ray(-flown_cells.min(length), 0.0, width * magnification, gain);
        }
    }

    fn add_burst(&mut self, burst: &Burst, color: UVec4) {
        // As a share of the burst's life.
        let age = self.seconds_since(burst.stamp) / BURST_SECONDS;
        if age >= 1.0 {
            return;
        }
        let at = self.in_cells(burst.at.as_dvec2());
        let size = self.magnification().sqrt();
        let remaining = 1.0 - age;
        // It spreads with a cubic ease-out, and fades with a quadratic one.
        let spread = 1.0 - remaining * remaining * remaining;
        let glow = remaining * remaining;
        for ray in 0..BURST_RAYS {
            // The hash's low bits are the ray's angle, and its top byte varies the ray's length.
            let hash = mix64(u64::from(pack(burst.at & 0xffff)) << 8 | ray);
            let tip = spread * (0.5 + (hash >> 56) as f64 / 350.0);
            let tail = tip * (0.5 + age / 2.0);
            self.figures.pen(at, hash as u32, size, color).ray(tail, tip, 0.035, 4.0 * glow);
        }
        if burst.kind == DEATH {
            let radius = 0.15 + 0.55 * spread;
            let stroke = 0.015 + 0.06 * glow;
            self.figures.pen(at, 0, size, color).ring([0.0; 2], radius, stroke, 2.5 * glow);
            return;
        }
        // The cell that was struck shudders along the line of the blow.
        let middle = burst.struck.as_dvec2() * f64::from(FINE_CELL) + f64::from(FINE_CELL / 2);
        let jolt = (middle - burst.at.as_dvec2()) * 0.35 * glow * libm::sin(20.0 * age);
        let at = self.in_cells(middle + jolt);
        self.figures.pen(at, 0, 1.0, color).slab([0.0; 2], [1.0; 2], 0.06, 0.0, 0.5 * glow);
    }
}
