//! What a swarm looks like. `pose` and `amount` are twins of `shaders/mites/drawing.wgsl`.

use async_trait::async_trait;
use glam::{DVec2, IVec2, UVec4};

use super::body::{CARRY, DEAD, HUNT, Mite, resident};
use super::combat::{BOLTS, BURSTS, Bolt, Burst, DEATH, Gun};
use super::gpu::DRAWING;
use super::swarm::Swarm;
use crate::colony::{Crowd, DrawList, DrawParams, Drawable, Figures, Ground, Layer, Limb, NOWHERE, Pose, pack, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::gpu::Shader;
use crate::land::{STEP, UNREACHED};
use crate::math::{angle_of, mix64};
use crate::raster::{gradient, linear};
use crate::scene::{MiteOverlay, Resolved, TankSettings};

/// The palette has hunters, from old news to new; then wanderers, likewise; then the courier.
pub(super) const HUNTERS: u32 = 20;
pub(super) const WANDERERS: u32 = 11;
/// A tank is drawn at least this share of the frame's height long.
const MIN_TANK: f64 = 1.0 / 110.0;
/// In seconds.
const BURST_LIFE: f64 = 0.45;
const RECOIL: f64 = 0.2;

/// From 256 for news of this tick, through 128 at the draw parameters's `freshness`, toward 0.
#[inline(always)]
fn freshness(params: &DrawParams, stamp: u32) -> u32 {
    if stamp == 0 { 0 } else { (params.knobs.x << 8) / (params.knobs.x + params.now.wrapping_sub(stamp).min(1 << 30)) }
}

#[async_trait]
impl Drawable for Swarm {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let (settings, rate) = (&scene.colonies.mites[self.index].settings, f64::from(scene.world.tick_rate));
        let hunters: [_; HUNTERS as usize] = gradient(&settings.palette, false);
        let wanderers: [_; WANDERERS as usize] = gradient(&[settings.color, settings.gone_color], false);
        let mut shades = hunters.into_iter().chain(wanderers);
        let crowd = Crowd {
            count: settings.count,
            slots_per_cell: 4,
            size: settings.size,
            speed: 1.0,
            brightness: settings.brightness,
            palette: std::array::from_fn(|_| shades.next().unwrap_or(linear(settings.courier_color))),
            knobs: UVec4::X * ((settings.freshness * rate) as u32).max(1),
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
        let index = if params.grain == 0 {
            item as usize
        } else {
            let cell = Some(params.board.cell_at(params.texel_at(item / 4))).filter(|&cell| cell != NOWHERE)?;
            resident(self.holders[(4 * params.board.index_of(cell) + item % 4) as usize])?
        };
        let mite = &self.mites[index];
        let fresh = freshness(params, mite.stamp);
        let shade = match mite.mode {
            DEAD => return None,
            HUNT => (fresh * (HUNTERS - 1)) >> 8,
            CARRY => HUNTERS + WANDERERS,
            _ => HUNTERS + ((fresh * fresh * (WANDERERS - 1)) >> 16),
        };
        Some(Pose {
            at: mite.fine(),
            stride: mite.stride(),
            heading: mite.heading(),
            shade,
            gait: 2 * mite.progress + 4 * mite.heading(),
        })
    }

    fn amount_in(&self, params: &DrawParams, ground: &Ground, at: IVec2) -> u32 {
        let first = 4 * params.board.index_of(pack(at)) as usize;
        match params.layer {
            1 => 49_152 * self.holders[first..][..4].iter().filter(|&&holder| holder != 0).count() as u32,
            2 => 4 * freshness(params, self.news[first..][..4].iter().copied().fold(0, u32::max)).pow(2),
            _ => {
                let called_for = ground.directory.iter().filter(|entry| entry.resident == 0);
                let nearest = called_for.map(|entry| ground.distance_in(entry.slot, at)).fold(UNREACHED, u32::min);
                // Bands, like a map's contours, show which way is down.
                if nearest == UNREACHED { 0 } else { (1 << 17) * (8 - nearest / STEP % 6) / (nearest / STEP + 6) }
            }
        }
    }

    async fn figures(&self, backend: &mut Backend, scene: &Resolved, figures: &mut Figures) -> Result<()> {
        let (settings, rate) = (&scene.colonies.mites[self.index].settings, f64::from(scene.world.tick_rate));
        if figures.cell_pixels() >= 4.0 {
            let color = linear(settings.color);
            for &nest in &self.nests {
                let mut pen = figures.pen(unpack(nest).as_dvec2() + 0.5, 0x2000, 1.0, color);
                pen.slab([0.0; 2], [1.1; 2], 0.2, 0.05, settings.brightness);
                pen.slab([0.0; 2], [1.1; 2], 0.2, 0.0, 0.08 * settings.brightness);
            }
        }
        let bodies = self.mites.read_range(backend, self.layout.count as usize..self.mites.len()).await?;
        let (guns, bolts, bursts) =
            (self.guns.read(backend).await?, self.bolts.read(backend).await?, self.bursts.read(backend).await?);
        let hot = linear(settings.palette[settings.palette.len() / 2]);
        let mut artist = Artist {
            figures,
            rate,
            grid: self.layout.board.table.grid.as_dvec2(),
            wraps: self.layout.board.table.wraps != 0,
        };
        for (index, tank) in scene.colonies.tanks_of(self.index).map(|tank| &tank.settings).enumerate() {
            artist.tank(tank, &bodies[index], &guns[index]);
            let flying =
                bolts[index * BOLTS as usize..][..BOLTS as usize].iter().filter(|bolt| bolt.along != IVec2::ZERO);
            flying.for_each(|bolt| artist.bolt(tank, bolt));
            let begun = bursts[index * BURSTS as usize..][..BURSTS as usize].iter().filter(|burst| burst.kind != 0);
            begun.for_each(|burst| artist.burst(burst, if burst.kind == DEATH { hot } else { linear(tank.color) }));
        }
        Ok(())
    }
}

struct Artist<'a, 'b> {
    figures: &'a mut Figures<'b>,
    rate: f64,
    grid: DVec2,
    wraps: bool,
}

impl Artist<'_, '_> {
    /// From a fine position to cells, on the grid.
    fn place(&self, fine: DVec2) -> DVec2 {
        if self.wraps { (fine / 256.0).rem_euclid(self.grid) } else { fine / 256.0 }
    }

    /// In seconds.
    fn since(&self, stamp: u32) -> f64 {
        (f64::from(self.figures.now.wrapping_sub(stamp)) + 1.0 - self.figures.lag) / self.rate
    }

    /// What the shapes of tanks and their fire are scaled by.
    fn scale(&self) -> f64 {
        self.figures.cells_in(MIN_TANK).max(1.0)
    }

    fn tank(&mut self, tank: &TankSettings, body: &Mite, gun: &Gun) {
        let at = self.place(body.fine().as_dvec2() - body.stride().as_dvec2() * self.figures.lag);
        let kick = if gun.fired == 0 { 0.0 } else { (1.0 - self.since(gun.fired) / RECOIL).max(0.0) };
        let (size, color) = (tank.size * self.scale(), linear(tank.color));
        let mut hull = self.figures.pen(at, body.heading(), size, color);
        hull.slab([0.0; 2], [0.92, 0.58], 0.1, 0.0, 0.1);
        hull.slab([0.0; 2], [0.92, 0.58], 0.1, 0.04, 1.2);
        for side in [-0.41, 0.41] {
            hull.slab([0.0, side], [1.04, 0.2], 0.07, 0.0, 0.22);
            for link in 0..6 {
                let along = (f64::from(link) - f64::from(body.progress) * 6.0 / 65536.0).rem_euclid(6.0) / 6.0 - 0.5;
                hull.slab([0.94 * along, side], [0.05, 0.18], 0.0, 0.0, 0.9);
            }
        }
        let mut turret = self.figures.pen(at, gun.turret, size, color);
        turret.ring([-0.06 * kick, 0.0], 0.2, 0.0, 1.1);
        turret.ray(0.22, 0.72 - 0.22 * kick, 0.1, 2.5);
        if kick > 0.5 {
            turret.ring([0.85, 0.0], 0.4 * (kick - 0.4), 0.0, 9.0);
        }
    }

    fn bolt(&mut self, tank: &TankSettings, bolt: &Bolt) {
        let flown = (f64::from(bolt.flown) / 256.0 - tank.bolt_speed / self.rate * self.figures.lag).max(0.0);
        let (at, width) = (self.place(bolt.origin.as_dvec2() + bolt.along.as_dvec2() * flown / 128.0), self.scale());
        let mut pen = self.figures.pen(at, angle_of(bolt.along), 1.0, linear(tank.color));
        for (length, girth, gain) in [(0.7, 0.12, 9.0), (1.8, 0.07, 2.0), (4.0, 0.04, 0.8)] {
            pen.ray(-flown.min(length), 0.0, girth * width, gain);
        }
    }

    fn burst(&mut self, burst: &Burst, color: UVec4) {
        let age = self.since(burst.stamp) / BURST_LIFE;
        if age >= 1.0 {
            return;
        }
        let (at, size, left) = (self.place(burst.at.as_dvec2()), self.scale().sqrt(), 1.0 - age);
        let (spread, glow) = (1.0 - left * left * left, left * left);
        for ray in 0..7 {
            let chance = mix64(u64::from(pack(burst.at & 0xffff)) << 8 | ray);
            let far = spread * (0.5 + (chance >> 56) as f64 / 350.0);
            self.figures.pen(at, chance as u32, size, color).ray(far * (0.5 + age / 2.0), far, 0.035, 4.0 * glow);
        }
        if burst.kind == DEATH {
            return self.figures.pen(at, 0, size, color).ring(
                [0.0; 2],
                0.15 + 0.55 * spread,
                0.015 + 0.06 * glow,
                2.5 * glow,
            );
        }
        // The wall shudders along the line of the blow.
        let middle = burst.struck.as_dvec2() * 256.0 + 128.0;
        let jolt = (middle - burst.at.as_dvec2()) * 0.35 * glow * libm::sin(20.0 * age);
        let at = self.place(middle + jolt);
        self.figures.pen(at, 0, 1.0, color).slab([0.0; 2], [1.0; 2], 0.06, 0.0, 0.5 * glow);
    }
}
