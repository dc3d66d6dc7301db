//! The view: it steps a world, keeps its trails, and makes frames.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::bloom::Bloom;
use super::canvases::{Canvases, RenderTarget};
use super::composite::Composite;
use super::delivery::{Picture, Sent};
use super::frame::Frame;
use super::layers::{Canvas, Op};
use super::linear::{Alpha, Linear};
use super::warp::Warp;
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::gpu::block_on;
use crate::raster::{Glow, Lens, Projection, Stroke, Tint};
use crate::scene::{Blend, Fit, ResolvedTerrain, ScentSettings, Sprite, Vector};
use crate::systems::flock::{Marking, Paint};
use crate::systems::terrain::Shading;
use crate::world::World;

/// The most pixels on a side.
const LONGEST_SIDE: u32 = 20_000;
/// Trails are laid during this many half-lives at the end of the preroll. Older ones would not show.
const PREROLL_HALF_LIVES: f64 = 20.0;

/// A picture of one world, at one size.
///
/// Trails are history, so the view must see every tick: step the world through it.
///
/// ```
/// use throng::{Device, Fit, Scene, View, World};
///
/// let mut scene = Scene::built_in("boids")?;
/// scene.set("flock.birds.count", 500)?;
/// let mut world = World::on(&scene, Device::cpu())?;
/// let mut view = View::new(&mut world, [320, 180], Fit::Contain)?;
/// view.step(&mut world, 30)?;
/// assert_eq!(view.frame(&mut world)?.rgba().len(), 320 * 180 * 4);
/// # Ok::<(), throng::Error>(())
/// ```
pub struct View {
    world: u64,
    /// Through the lens that the trails were last laid with.
    pub(super) projection: Projection,
    /// In place of the scene's camera.
    lens: Option<Lens>,
    pub(super) blends: Vec<Blend>,
    pub(super) canvases: Canvases,
    /// What is to be done to the canvases. It is run before the world moves on, and all together, so that the CPU
    /// can fuse it.
    queued: Vec<Op>,
    /// Each flock's colours, and the revision of the world's parameters that they were mixed for.
    paints: Vec<Arc<Paint>>,
    painted_at: Option<u64>,
    #[cfg(feature = "colonies")]
    pub(super) painters: Vec<crate::colony::Painter>,
    /// The world's clock when trails were last laid, and how often it had been restored by then.
    pub(super) laid: u64,
    pub(super) restorations: u64,
    /// Whether the trail canvases may hold anything.
    pub(super) has_trails: bool,
    /// The pictures that are on their way to the host, and how many have arrived.
    pub(super) sent: VecDeque<Sent>,
    pub(super) received: usize,
    /// The memory of earlier frames.
    pub(super) spare: Vec<Vec<u8>>,
}

pub(super) fn blends_of(world: &World) -> Vec<Blend> {
    let glows =
        |blend: &Blend| *blend == Blend::Add && !(world.scene.scents.is_empty() && world.scene.colonies.is_empty());
    let used = |blend: &Blend| glows(blend) || world.scene.flocks.iter().any(|flock| flock.settings.blend == *blend);
    [Blend::Add, Blend::Over].into_iter().filter(used).collect()
}

pub(crate) fn check_size(size @ [width, height]: [u32; 2]) -> Result<()> {
    if size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Ok(());
    }
    Err(Error::input(format!("the frame is {width}x{height}, but each side must be from 1 to {LONGEST_SIDE} pixels")))
}

impl View {
    /// A view of `world` with no trails yet, `size` pixels wide and high.
    pub fn new(world: &mut World, size: [u32; 2], fit: Fit) -> Result<Self> {
        Self::of_rows(world, size, fit, 0..size[1])
    }

    /// A view that holds only some rows of the frame. They come out as they would in the whole.
    pub(crate) fn of_rows(world: &mut World, size: [u32; 2], fit: Fit, rows: Range<u32>) -> Result<Self> {
        check_size(size)?;
        let (projection, blends) = (Projection::new(world.scene.world.size, size.into(), fit, rows)?, blends_of(world));
        let (most, pixels) = (Canvases::most_pixels(world, &blends), projection.canvas().element_product());
        if most < pixels.into() {
            let fits = (UVec2::from(size).as_dvec2() * (most as f64 / f64::from(pixels)).sqrt()).as_uvec2();
            let refusal = Diagnostic::new(format!(
                "a frame of {}x{} does not fit on {}",
                size[0],
                size[1],
                world.device().name()
            ));
            return Err(refusal
                .of_kind(ErrorKind::TooLarge)
                .with_help(format!("{}x{} would; a still PNG can be any size", fits.x, fits.y))
                .into());
        }
        #[cfg_attr(not(feature = "colonies"), expect(unused_mut))]
        let mut view = Self {
            world: world.id,
            canvases: Canvases::new(world, &projection, &blends)?,
            projection,
            lens: None,
            blends,
            queued: Vec::new(),
            paints: Vec::new(),
            painted_at: None,
            #[cfg(feature = "colonies")]
            painters: Vec::new(),
            laid: world.clock,
            restorations: world.restorations,
            has_trails: false,
            sent: VecDeque::new(),
            received: 0,
            spare: Vec::new(),
        };
        #[cfg(feature = "colonies")]
        view.create_painters(world)?;
        Ok(view)
    }

    /// Does [`World::warm_up`], and compiles every pipeline that drawing could need as well.
    pub fn warm_up(&mut self, world: &mut World) -> Result<()> {
        self.check_world(world)?;
        world.warm_up()?;
        let fish: Vec<bool> = world.scene.flocks.iter().map(|flock| flock.settings.sprite == Sprite::Fish).collect();
        match self.canvases.on(world) {
            RenderTarget::Cpu(..) => Ok(()),
            RenderTarget::Gpu(canvases, stream, systems) => canvases.warm_up(stream, systems, |flock| fish[flock]),
        }
    }

    /// Width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.projection.frame.into()
    }

    /// Looks at `position` with `zoom`, whatever the scene's camera does.
    pub fn look_at(&mut self, position: impl Into<Vector>, zoom: f64) -> Result<()> {
        let position = position.into().0;
        if !(position.is_finite() && zoom > 0.0) {
            return Err(Error::input(format!("the position {position} must be finite, and the zoom {zoom} above 0")));
        }
        self.lens = Some(Lens { position, zoom });
        Ok(())
    }

    /// Goes back to the scene's camera.
    pub fn follow_camera(&mut self) {
        self.lens = None;
    }

    /// The point of the world under a place in the frame, which is in pixels from the top left corner.
    pub fn point_at(&self, world: &World, pixel: impl Into<Vector>) -> DVec2 {
        self.projected(world, 1.0).point(pixel.into().0)
    }

    /// The place in the frame of a point of the world.
    pub fn pixel_of(&self, world: &World, point: impl Into<Vector>) -> DVec2 {
        self.projected(world, 1.0).pixel(point.into().0)
    }

    /// Steps `world`, laying trails on every tick. Any preroll runs first, and leaves its trails too.
    pub fn step(&mut self, world: &mut World, ticks: u64) -> Result<()> {
        block_on(self.step_async(world, ticks))
    }

    /// The async form of [`step`](Self::step).
    pub async fn step_async(&mut self, world: &mut World, ticks: u64) -> Result<()> {
        self.advance_to(world, world.clock_after(ticks)?).await?;
        self.lay_trails(world).await?;
        self.run_queued(world, None).await?;
        world.backend.flush().await
    }

    /// The world as it stands.
    pub fn frame(&mut self, world: &mut World) -> Result<Frame> {
        block_on(self.frame_async(world))
    }

    /// The async form of [`frame`](Self::frame).
    pub async fn frame_async(&mut self, world: &mut World) -> Result<Frame> {
        self.frame_at_async(world, world.tick(), 0.0).await
    }

    /// The world at `tick` and `fraction` of the next, which must not be before where the world stands. It is stepped
    /// to the first whole tick from then, and agents are drawn part of the way through their last step.
    pub fn frame_at(&mut self, world: &mut World, tick: u64, fraction: f64) -> Result<Frame> {
        block_on(self.frame_at_async(world, tick, fraction))
    }

    /// The async form of [`frame_at`](Self::frame_at).
    pub async fn frame_at_async(&mut self, world: &mut World, tick: u64, fraction: f64) -> Result<Frame> {
        let composite = self.draw_at(world, tick, fraction).await?;
        if composite.is_opaque() {
            self.begin_frame(world, &composite)?;
            let Picture::Opaque(frame) = self.take_picture(world).await? else { unreachable!("a frame was begun") };
            return Ok(frame);
        }
        self.composite_linear(world, &composite, None)?;
        Ok(Frame::new(self.size(), self.read_linear(world, &composite).await?.bytes(Alpha::Straight)))
    }

    /// One tick. Its trails are left to be laid, since a frame may yet show only part of it.
    pub(crate) async fn advance(&mut self, world: &mut World, timed: bool) -> Result<()> {
        self.lay_trails(world).await?;
        self.run_queued(world, None).await?;
        Box::pin(world.advance(timed)).await
    }

    /// Refuses another world. One that was restored without this view has left its trails behind.
    pub(super) fn check_world(&mut self, world: &mut World) -> Result<()> {
        if world.id != self.world {
            return Err(Error::input("this view was made for another world"));
        }
        if std::mem::replace(&mut self.restorations, world.restorations) != world.restorations {
            (self.laid, self.has_trails) = (world.clock, false);
        }
        Ok(())
    }

    async fn advance_to(&mut self, world: &mut World, clock: u64) -> Result<()> {
        self.check_world(world)?;
        world.check_whole()?;
        while world.clock < clock {
            self.advance(world, world.clock + 1 == clock).await?;
        }
        Ok(())
    }

    /// As the camera is, `until` of the way through the last tick.
    fn projected(&self, world: &World, until: f64) -> Projection {
        let (before, now) = (&world.camera_before, &world.scene.camera);
        let behind = 1.0 - until;
        let lens = Lens {
            position: now.position + (before.position - now.position) * behind,
            zoom: now.zoom + (before.zoom - now.zoom) * behind,
        };
        self.projection.through(self.lens.unwrap_or(lens))
    }

    /// What is left of a trail after `ticks`.
    fn fading(world: &World, ticks: f64) -> f64 {
        libm::exp2(-ticks / (world.scene.look.trail * f64::from(world.scene.world.tick_rate)))
    }

    async fn lay_trails(&mut self, world: &mut World) -> Result<()> {
        let ticks = world.clock - std::mem::replace(&mut self.laid, world.clock);
        let memory = PREROLL_HALF_LIVES * world.scene.look.trail * f64::from(world.scene.world.tick_rate);
        if ticks == 0 || world.preroll.saturating_sub(world.clock) as f64 > memory {
            return Ok(());
        }
        let had_trails = std::mem::replace(&mut self.has_trails, world.scene.look.trail > 0.0);
        let (projection, keep) = (self.projected(world, 1.0), share(Self::fading(world, ticks as f64)));
        let warp = Warp::new(&std::mem::replace(&mut self.projection, projection), &projection);
        for blend in self.blends.iter().copied().filter(|_| self.has_trails) {
            match (had_trails, warp.moves()) {
                (false, _) => self.queued.push(Op::Clear(Canvas::Trail(blend))),
                (true, false) => self.queued.push(Op::Fade { blend, keep }),
                (true, true) => self.queued.extend([Op::Start { blend, keep, warp }, Op::Keep(blend)]),
            }
        }
        let stroke = Stroke { until: 1.0, head: false, seconds: 0.0, ribbon: Some(Self::fading(world, 1.0)) };
        if self.has_trails { self.draw_agents(world, &projection, Canvas::Trail, stroke).await } else { Ok(()) }
    }

    /// Draws a moment, as [`frame_at`](Self::frame_at) describes it, onto the frame's canvases, ready to composite.
    pub(crate) async fn draw_at(&mut self, world: &mut World, tick: u64, fraction: f64) -> Result<Composite> {
        if !(0.0..1.0).contains(&fraction) {
            return Err(Error::input(format!(
                "the fraction of a tick is {fraction}, but must be at least 0 and under 1"
            )));
        }
        self.check_world(world)?;
        let past =
            || Error::input(format!("tick {tick} and {fraction} has passed: the world is at tick {}", world.tick()));
        let ticks = tick.saturating_add((fraction > 0.0).into()).checked_sub(world.tick()).ok_or_else(past)?;
        if fraction > 0.0 && ticks == 0 && self.laid == world.clock {
            return Err(past());
        }
        self.advance_to(world, world.clock_after(ticks)?).await?;
        if fraction == 0.0 {
            self.lay_trails(world).await?;
        }
        let (until, trails) = (if fraction == 0.0 { 1.0 } else { fraction }, world.scene.look.trail > 0.0);
        let (projection, unlaid) =
            (self.projected(world, until), (trails && self.laid < world.clock).then(|| Self::fading(world, until)));
        for &blend in &self.blends {
            let start =
                Op::Start { blend, keep: share(unlaid.unwrap_or(1.0)), warp: Warp::new(&self.projection, &projection) };
            self.queued.push(if trails && self.has_trails { start } else { Op::Clear(Canvas::Frame(blend)) });
        }
        for scent in 0..world.scene.scents.len() {
            let ScentSettings { ref palette, brightness, level, cells, .. } = world.scene.scents[scent].settings;
            if brightness > 0.0 {
                let tint = Tint { palette, brightness, level, crisp: false };
                let glow = Box::new(Glow::new(&tint, world.scene.world.size.into(), cells, &projection));
                self.queued.push(Op::Glow { scent, glow });
            }
        }
        let seconds = (world.clock as f64 - 1.0 + until) / f64::from(world.tick_rate());
        self.draw_agents(world, &projection, Canvas::Frame, Stroke { until, head: true, seconds, ribbon: unlaid })
            .await?;
        let shading =
            |terrain: &ResolvedTerrain| Shading::new(&terrain.settings, &world.scene.world, &projection, seconds);
        let shading = world.scene.terrain.as_ref().map(shading).unwrap_or_default();
        let composite = Composite::new(&world.scene.look, &projection, shading);
        self.run_queued(world, Some(&composite.bloom)).await?;
        Ok(composite)
    }

    /// `bloom` is the frame's, if nothing else will be drawn on it.
    pub(super) async fn run_queued(&mut self, world: &mut World, bloom: Option<&Bloom>) -> Result<()> {
        let ops = std::mem::take(&mut self.queued);
        self.canvases.on(world).run(&ops, bloom).await
    }

    /// Composites what was drawn, short of encoding it. `small` is the whole frame's, for a view of some rows.
    pub(crate) fn composite_linear(
        &mut self,
        world: &mut World,
        composite: &Composite,
        small: Option<&[glam::UVec4]>,
    ) -> Result<()> {
        self.canvases.on(world).composite_linear(composite, small)
    }

    /// Waits for the picture that was composited in linear light.
    pub(crate) async fn read_linear(&mut self, world: &mut World, composite: &Composite) -> Result<Linear> {
        self.canvases.on(world).read_linear(composite).await
    }

    /// Draws every flock, in order of name, onto its blend's canvas; and the colonies onto the light.
    async fn draw_agents(
        &mut self,
        world: &mut World,
        projection: &Projection,
        canvas: fn(Blend) -> Canvas,
        stroke: Stroke,
    ) -> Result<()> {
        if self.painted_at.replace(world.revision) != Some(world.revision) {
            self.paints = world.scene.flocks.iter().map(|flock| Arc::new(Paint::new(&flock.settings))).collect();
        }
        for (flock, paint) in self.paints.iter().enumerate() {
            let settings = &world.scene.flocks[flock].settings;
            let marking =
                Box::new(Marking::new(settings, &world.systems.flocks.states[flock], &world.scene, projection, stroke));
            let (onto, ink) = (canvas(settings.blend), settings.blend == Blend::Over);
            self.queued.push(Op::Draw {
                flock,
                onto: if ink { Canvas::InkAccum } else { onto },
                marking,
                paint: paint.clone(),
            });
            if ink {
                self.queued.push(Op::ResolveInk { onto, fallback: paint.mean() });
            }
        }
        #[cfg(feature = "colonies")]
        self.draw_colonies(world, projection, canvas(Blend::Add), stroke).await?;
        Ok(())
    }
}

/// A number from 0 to 1 as a share of 2^32.
fn share(fraction: f64) -> u32 {
    libm::ldexp(fraction, 32) as u32
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("View").field("size", &self.size()).field("fit", &self.projection.fit).finish_non_exhaustive()
    }
}
