//! Filling a view's canvases: laying trails, and drawing one moment of the world.

use super::bloom::Bloom;
use super::camera3d::projection_of_layer;
use super::composite::Composite;
use super::layers::Side;
use super::linear::Linear;
use super::ops::{Canvas, Op};
use super::picture::View;
use super::warp::Warp;
use crate::error::{Error, Result};
use crate::raster::{ColorMap, Glow, Projection, TickPart};
use crate::scene::{Blend, ScentSettings};
use crate::systems::terrain::Shading;
use crate::world::World;

/// Trails are laid during this many half-lives at the end of the preroll. Older ones would not show.
const PREROLL_HALF_LIVES: f64 = 20.0;

/// Converts a fraction from 0 to 1 to Q32. A fraction of 1 saturates to `u32::MAX`.
fn to_q32(fraction: f64) -> u32 {
    libm::ldexp(fraction, 32) as u32
}

impl View {
    /// Returns the fraction of a trail that is left after `ticks`. The look's `trail` is its half-life in seconds.
    fn fade_factor(world: &World, ticks: f64) -> f64 {
        libm::exp2(-ticks / (world.scene.look.trail * f64::from(world.scene.world.tick_rate)))
    }

    /// Brings the trails up to the world's clock: fades them, reprojects them if the camera has moved, and draws each
    /// agent's ribbon for the last tick.
    pub(super) async fn lay_trails(&mut self, world: &mut World) -> Result<()> {
        let ticks = world.clock - self.trails_clock;
        self.trails_clock = world.clock;
        let visible_ticks = PREROLL_HALF_LIVES * world.scene.look.trail * f64::from(world.scene.world.tick_rate);
        let preroll_left = world.preroll.saturating_sub(world.clock);
        if ticks == 0 || preroll_left as f64 > visible_ticks || world.clock < self.trails_from {
            return Ok(());
        }

        #[cfg(feature = "3d")]
        if world.scene.world.is_3d() {
            return self.keep_knots(world);
        }

        let had_trails = self.has_trails;
        self.has_trails = world.scene.look.trail > 0.0;
        let projection = self.projection_at(world, 1.0);
        let warp = Warp::new(&self.projection, &projection);
        self.projection = projection;
        if !self.has_trails {
            return Ok(());
        }

        let keep = to_q32(Self::fade_factor(world, ticks as f64));
        for &blend in &self.blends {
            if !had_trails {
                self.queued.push(Op::Clear(Canvas::Trail(blend)));
            } else if warp.moves() {
                // A warp cannot be done in place, so it goes by way of the frame.
                self.queued.push(Op::TrailToFrame { blend, keep, warp });
                self.queued.push(Op::FrameToTrail(blend));
            } else {
                self.queued.push(Op::Fade { blend, keep });
            }
        }
        let tick_part = TickPart { until: 1.0, head: false, seconds: 0.0, ribbon: Some(Self::fade_factor(world, 1.0)) };
        self.draw_agents(world, &projection, Canvas::Trail, tick_part).await
    }

    /// Draws a moment, as [`frame_at`](Self::frame_at) describes it, onto the frame's canvases, ready to composite.
    pub(crate) async fn draw_at(&mut self, world: &mut World, tick: u64, fraction: f64) -> Result<Composite> {
        if !(0.0..1.0).contains(&fraction) {
            return Err(Error::input(format!(
                "the fraction of a tick is {fraction}, but must be at least 0 and under 1"
            )));
        }
        self.check_world(world)?;
        let has_passed =
            || Error::input(format!("tick {tick} and {fraction} has passed: the world is at tick {}", world.tick()));
        let is_mid_tick = fraction > 0.0;
        let end_tick = tick.saturating_add(u64::from(is_mid_tick));
        let ticks = end_tick.checked_sub(world.tick()).ok_or_else(has_passed)?;
        // Part of the last tick can be shown only until its trails are laid.
        if is_mid_tick && ticks == 0 && self.trails_clock == world.clock {
            return Err(has_passed());
        }
        self.advance_to(world, world.clock_after(ticks)?).await?;
        #[cfg(feature = "export")]
        self.draw_each_flock(world, fraction).await?;
        self.draw(world, fraction).await
    }

    /// Draws the world onto the frame's canvases: a `fraction` of the way through its last tick, or with 0 as it stands.
    pub(super) async fn draw(&mut self, world: &mut World, fraction: f64) -> Result<Composite> {
        let is_mid_tick = fraction > 0.0;
        if !is_mid_tick {
            self.lay_trails(world).await?;
        }

        // Start the frame from the trails. If they lack the last tick, the frame gets its own ribbons for the part of
        // that which it shows, and the trails are faded by as much.
        let until = if is_mid_tick { fraction } else { 1.0 };
        let projection = self.projection_at(world, until);
        let shows_trails = world.scene.look.trail > 0.0;
        let needs_ribbons = shows_trails && self.trails_clock < world.clock;
        let ribbon = needs_ribbons.then(|| Self::fade_factor(world, until));
        let keep = to_q32(ribbon.unwrap_or(1.0));
        let warp = Warp::new(&self.projection, &projection);
        for &blend in &self.blends {
            if shows_trails && self.has_trails {
                self.queued.push(Op::TrailToFrame { blend, keep, warp });
            } else {
                self.queued.push(Op::Clear(Canvas::Frame(blend)));
            }
        }

        if self.only_flock.is_none() {
            self.draw_scents(world, &projection, until);
        }
        let seconds = (world.clock as f64 - 1.0 + until) / f64::from(world.tick_rate());
        let tick_part = TickPart { until, head: true, seconds, ribbon };
        self.draw_agents(world, &projection, Canvas::Frame, tick_part).await?;

        let shading = match &world.scene.terrain {
            Some(terrain) => Shading::new(&terrain.settings, &world.scene.world, &projection, seconds),
            None => Shading::default(),
        };
        let composite = Composite::new(&world.scene.look, &projection, shading);
        self.run_queued(world, Some(&composite.bloom)).await?;
        self.draw_layers(world, &projection, until).await?;
        Ok(composite)
    }

    /// Runs the queued operations on the canvases. Give the frame's `bloom` if nothing else will be drawn on it.
    pub(super) async fn run_queued(&mut self, world: &mut World, bloom: Option<&Bloom>) -> Result<()> {
        let ops = std::mem::take(&mut self.queued);
        self.canvases.target(world).run(&ops, bloom).await
    }

    /// Composites what was drawn into linear light, and leaves that on the device. If the view holds only some rows of
    /// the frame, `small` must be the whole frame's small image for bloom.
    pub(crate) fn composite_linear(
        &mut self,
        world: &mut World,
        composite: &Composite,
        small: Option<&[glam::UVec4]>,
    ) -> Result<()> {
        self.canvases.target(world).composite_linear(composite, small)
    }

    /// Waits for the picture that was composited in linear light.
    pub(crate) async fn read_linear(&mut self, world: &mut World, composite: &Composite) -> Result<Linear> {
        self.canvases.target(world).read_linear(composite).await
    }

    /// Brings the canvases of layers up to date, for the moment `until` of the way through the last tick.
    async fn draw_layers(&mut self, world: &mut World, projection: &Projection, until: f64) -> Result<()> {
        let is_composited = self.only_flock.is_none() && self.handover.is_none_or(|handover| handover.arrives);
        let size = world.scene.world.size;
        let eye = size.z.map(|_| self.eye_at(world, until));
        let projection_of =
            |layer: &_| eye.map_or(*projection, |eye| projection_of_layer(layer, projection, &eye, size.to_dvec3()));
        for side in Side::BOTH {
            if !is_composited || !side.is_used(&world.scene) {
                continue;
            }
            let layers = self.layers.of_side(side, &world.scene, projection_of, world.signed_tick() - 1.0 + until);
            // It is forgotten meanwhile, in case this future is dropped.
            if self.layers.drawn[side as usize].take().as_ref() != Some(&layers) {
                self.canvases.target(world).run(&[Op::Layers(side, layers.clone())], None).await?;
            }
            self.layers.drawn[side as usize] = Some(layers);
        }
        Ok(())
    }

    /// Draws every visible layer of scent onto the frame's light.
    fn draw_scents(&mut self, world: &World, projection: &Projection, until: f64) {
        let presence = self.handover.map_or(1.0, |handover| handover.presence(world, until));
        for (index, scent) in world.scene.scents.iter().enumerate() {
            let ScentSettings { ref palette, brightness, level, cells, .. } = scent.settings;
            let brightness = brightness * presence;
            if brightness > 0.0 {
                let color_map = ColorMap { palette, brightness, level, crisp: false };
                let glow = Box::new(Glow::new(&color_map, world.scene.world.size.xy.into(), cells, projection));
                self.queued.push(Op::Glow { scent: index, glow });
            }
        }
    }

    /// Draws every flock, in order of name, and then the colonies, which are light. `canvas` picks the trail or the
    /// frame of a blend.
    async fn draw_agents(
        &mut self,
        world: &mut World,
        projection: &Projection,
        canvas: fn(Blend) -> Canvas,
        tick_part: TickPart,
    ) -> Result<()> {
        #[cfg(feature = "3d")]
        if world.scene.world.is_3d() {
            return self.draw_flocks_3d(world, tick_part.until).await;
        }
        self.draw_flocks(world, projection, canvas, tick_part);
        #[cfg(feature = "colonies")]
        self.draw_colonies(world, projection, canvas(Blend::Add), tick_part).await?;
        Ok(())
    }
}
