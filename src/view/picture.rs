//! The view: it steps a world, aims at it, and returns frames. `drawing.rs` fills its canvases.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

use glam::{DVec2, UVec2};

use super::camera3d::Camera3d;
use super::canvases::{Canvases, RenderTarget};
use super::delivery::{Picture, PictureKind};
use super::flocks::{CachedTables, Handover, parts_to_draw};
use super::frame::Frame;
use super::layers::Layers;
use super::linear::Alpha;
use super::ops::Op;
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::gpu::block_on;
use crate::raster::{Lens, Projection, TickPart};
use crate::scene::{Blend, Fit, Sprite, Vector};
use crate::systems::flock::Drawing;
use crate::world::World;

/// The most pixels on a side of a frame.
const MAX_SIDE: u32 = 20_000;
/// The furthest from the origin that a 3D camera can be made to look, in points.
const FURTHEST_TARGET: f64 = 1e12;

/// A clock that no world reaches.
pub(super) const NEVER: u64 = u64::MAX;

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
    /// The id of the world that the view was made for.
    world_id: u64,
    /// The map from the world to the canvases, through the lens that the trails were last laid with.
    pub(super) projection: Projection,
    /// The lens that [`look_at`](Self::look_at) has set in place of the scene's camera, if any.
    pub(crate) lens_override: Option<Lens>,
    /// The blends that the scene draws with. Only these have canvases.
    pub(super) blends: Vec<Blend>,
    pub(super) canvases: Canvases,
    /// The operations that have yet to be run on the canvases. They are run before the world moves on, and all
    /// together, so that the CPU can fuse them.
    pub(super) queued: Vec<Op>,
    /// Each flock's tables, as they were last made.
    pub(super) style_tables: Vec<Option<CachedTables>>,
    pub(super) layers: Layers,
    /// The view's part in closing a loop, if it has one.
    pub(crate) handover: Option<Handover>,
    /// The painter of each colony.
    #[cfg(feature = "colonies")]
    pub(super) painters: Vec<crate::colony::Painter>,
    /// The painter of each flock, if the world is 3D.
    pub(super) painters_3d: Option<Vec<crate::systems::flock3d::Painter>>,
    pub(super) camera_3d: Camera3d,
    /// The world's clock when trails were last laid.
    pub(super) trails_clock: u64,
    /// How often the world had been restored when the view last saw it.
    pub(super) restorations: u64,
    /// The clock before which no trails are laid. At [`NEVER`], the view only steps the world and follows its camera.
    pub(crate) trails_from: u64,
    /// The index of the one flock that the view shows, on nothing. It is `None` if the view shows everything.
    pub(super) only_flock: Option<usize>,
    /// A view of each flock alone, which is drawn whenever this one is; or none.
    pub(super) flock_views: Vec<View>,
    /// Whether the trail canvases may hold anything.
    pub(super) has_trails: bool,
    /// The pictures that are on their way to the host, oldest first.
    pub(super) in_flight: VecDeque<PictureKind>,
    /// How many pictures have been taken. It says which slot of the readback ring is next.
    pub(super) received: usize,
    /// The pixel buffers of earlier frames, to be reused.
    pub(super) spare_buffers: Vec<Vec<u8>>,
}

/// Returns the blends that a world's scene draws with: light, ink, both or neither.
pub(super) fn blends_in_use(world: &World) -> Vec<Blend> {
    let scene = &world.scene;
    // Scent and colonies are always drawn as light.
    let has_other_light = !scene.scents.is_empty() || !scene.colonies.is_empty();
    let is_used = |&blend: &Blend| {
        (blend == Blend::Add && has_other_light) || scene.flocks.iter().any(|flock| flock.settings.blend == blend)
    };
    [Blend::Add, Blend::Over].into_iter().filter(is_used).collect()
}

/// Refuses a frame with a side of zero, or of more than [`MAX_SIDE`] pixels.
pub(crate) fn check_size(size @ [width, height]: [u32; 2]) -> Result<()> {
    if size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(Error::input(format!("the frame is {width}x{height}, but each side must be from 1 to {MAX_SIDE} pixels")))
}

impl View {
    /// Makes a view of `world` with no trails yet, `size` pixels wide and high.
    pub fn new(world: &mut World, size: [u32; 2], fit: Fit) -> Result<Self> {
        Self::of_rows(world, size, fit, 0..size[1])
    }

    /// Makes a view that holds only some `rows` of the frame. They come out as they would in the whole frame.
    pub(crate) fn of_rows(world: &mut World, size: [u32; 2], fit: Fit, rows: Range<u32>) -> Result<Self> {
        check_size(size)?;
        let projection = Projection::new(world.scene.world.size.xy, size.into(), fit, rows)?;
        Self::through(world, projection, None)
    }

    /// Makes a view that draws nothing, and so costs nothing. It knows the camera for a frame of this `size`.
    #[cfg(feature = "export")]
    pub(crate) fn blind(world: &mut World, size: [u32; 2], fit: Fit) -> Result<Self> {
        Ok(Self { trails_from: NEVER, ..Self::of_rows(world, size, fit, 0..1)? })
    }

    /// Has the view lay no more trails.
    #[cfg(feature = "export")]
    pub(crate) fn stop_trails(&mut self) {
        self.trails_from = NEVER;
    }

    /// Makes a view through a `projection`, of `only_flock` if that is given.
    pub(super) fn through(world: &mut World, projection: Projection, only_flock: Option<usize>) -> Result<Self> {
        let size: [u32; 2] = projection.frame.into();
        let blends = match only_flock {
            Some(flock) => vec![world.scene.flocks[flock].settings.blend],
            None => blends_in_use(world),
        };
        let pixels = projection.canvas().element_product();
        let max_pixels = Canvases::max_pixels(world, &blends);
        if u64::from(pixels) > max_pixels {
            let scale = (max_pixels as f64 / f64::from(pixels)).sqrt();
            let largest = (UVec2::from(size).as_dvec2() * scale).as_uvec2();
            let [width, height] = size;
            let message = format!("a frame of {width}x{height} does not fit on {}", world.device().name());
            let help = format!("{}x{} would; a still PNG can be any size", largest.x, largest.y);
            return Err(Diagnostic::new(message).of_kind(ErrorKind::TooLarge).with_help(help).into());
        }
        #[cfg_attr(not(any(feature = "3d", feature = "colonies")), expect(unused_mut))]
        let mut view = Self {
            world_id: world.id,
            canvases: Canvases::new(world, &projection, &blends)?,
            projection,
            lens_override: None,
            blends,
            queued: Vec::new(),
            style_tables: vec![None; world.scene.flocks.len()],
            layers: Layers::default(),
            handover: None,
            #[cfg(feature = "colonies")]
            painters: Vec::new(),
            painters_3d: None,
            camera_3d: Camera3d::default(),
            trails_clock: world.clock,
            restorations: world.restorations,
            trails_from: 0,
            only_flock,
            flock_views: Vec::new(),
            has_trails: false,
            in_flight: VecDeque::new(),
            received: 0,
            spare_buffers: Vec::new(),
        };
        #[cfg(feature = "colonies")]
        if only_flock.is_none() {
            view.create_painters(world)?;
        }
        #[cfg(feature = "3d")]
        view.create_painters_3d(world)?;
        Ok(view)
    }

    /// Does [`World::warm_up`], and compiles every pipeline that drawing could need as well.
    pub fn warm_up(&mut self, world: &mut World) -> Result<()> {
        self.check_world(world)?;
        world.warm_up()?;
        let projection = self.projection_at(world, 1.0);
        let ribbon = (world.scene.look.trail > 0.0).then_some(1.0);
        for flock in 0..world.scene.flocks_2d().len() {
            let whole =
                self.drawing(world, flock, &projection, TickPart { until: 1.0, head: true, seconds: 0.0, ribbon });
            let tables = self.tables_for(flock, &whole, world.revision);
            let has_fish = whole.flock.settings.sprite.is(Sprite::Fish);
            let parts = parts_to_draw(&whole.flock.settings, whole.tick_part).into_iter().filter(|_| whole.is_styled());
            let stampings: Vec<_> = parts.map(|tick_part| Drawing { tick_part, ..whole }.stamping(&tables)).collect();
            if let RenderTarget::Gpu { canvases, stream, systems } = self.canvases.target(world) {
                canvases.warm_up(stream, systems, flock, has_fish, &stampings)?;
            }
        }
        Ok(())
    }

    /// Returns the frame's width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.projection.frame.into()
    }

    /// Looks at `position` with `zoom`, upright, whatever the scene's camera does. In a 3D world the camera stays where
    /// it stands, and turns to the position.
    pub fn look_at(&mut self, position: impl Into<Vector>, zoom: f64) -> Result<()> {
        let point = position.into();
        let position = point.xy;
        if !(point.to_dvec3().is_finite() && zoom > 0.0) {
            return Err(Error::input(format!("the position {position} must be finite, and the zoom {zoom} above 0")));
        }
        match (&self.painters_3d, point.z) {
            (None, _) => self.lens_override = Some(Lens { position, zoom, angle: None }),
            (Some(_), Some(_)) => {
                self.camera_3d.target =
                    Some((point.to_dvec3().clamp_length_max(FURTHEST_TARGET), zoom.clamp(0.01, 1000.0)))
            }
            (Some(_), None) => return Err(Error::input(format!("the position {position} needs a z in a 3D world"))),
        }
        Ok(())
    }

    /// Goes back to the scene's camera.
    pub fn follow_camera(&mut self) {
        self.lens_override = None;
        self.camera_3d = Camera3d { target: None, orbit: None, ..self.camera_3d };
    }

    /// Returns the point of the world under a place in the frame, which is in pixels from the top left corner. In a
    /// 3D world it is the x and y of [`point_at_3d`](Self::point_at_3d).
    pub fn point_at(&self, world: &World, pixel: impl Into<Vector>) -> DVec2 {
        if world.scene.world.is_3d() {
            return self.point_at_3d(world, pixel).truncate();
        }
        self.projection_at(world, 1.0).point(pixel.into().xy)
    }

    /// Returns where a point of the world is in the frame, in pixels from the top left corner. In a 3D world, one
    /// that is not ahead of the camera gives NaN.
    pub fn pixel_of(&self, world: &World, point: impl Into<Vector>) -> DVec2 {
        if world.scene.world.is_3d() {
            return self.eye_at(world, 1.0).pixel(point.into().to_dvec3());
        }
        self.projection_at(world, 1.0).pixel(point.into().xy)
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

    /// Does what [`World::step_with`] does, and lays trails on every tick.
    pub fn step_with(
        &mut self,
        world: &mut World,
        ticks: u64,
        mut before_tick: impl FnMut() -> ControlFlow<()>,
    ) -> Result<bool> {
        let end = world.clock_after(ticks)?;
        while world.clock < end {
            if before_tick().is_break() {
                return Ok(false);
            }
            block_on(self.advance_to(world, world.clock + 1))?;
        }
        self.step(world, 0).map(|()| true)
    }

    /// Draws the world as it stands, and returns the frame.
    pub fn frame(&mut self, world: &mut World) -> Result<Frame> {
        block_on(self.frame_async(world))
    }

    /// The async form of [`frame`](Self::frame).
    pub async fn frame_async(&mut self, world: &mut World) -> Result<Frame> {
        self.frame_at_async(world, world.tick(), 0.0).await
    }

    /// Draws the world at `tick` and `fraction` of the next, and returns the frame.
    ///
    /// That moment must not be before where the world stands. The world is stepped to the first whole tick from then,
    /// and agents are drawn part of the way through their last step.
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
        let linear = self.read_linear(world, &composite).await?;
        Ok(Frame::new(self.size(), linear.bytes(Alpha::Straight)))
    }

    /// Steps the world by one tick, whose passes are timed if `timed` is set. That tick's trails are not laid yet,
    /// since a frame may show only part of it.
    pub(crate) async fn advance(&mut self, world: &mut World, timed: bool) -> Result<()> {
        self.lay_trails(world).await?;
        self.run_queued(world, None).await?;
        #[cfg(feature = "export")]
        self.lay_trails_of_flocks(world).await?;
        Box::pin(world.advance(timed)).await
    }

    /// Refuses any world but the view's own. If that has been restored without this view, the trails are dropped.
    pub(super) fn check_world(&mut self, world: &mut World) -> Result<()> {
        if world.id != self.world_id {
            return Err(Error::input("this view was made for another world"));
        }
        if self.restorations != world.restorations {
            self.restorations = world.restorations;
            self.trails_clock = world.clock;
            self.has_trails = false;
            for view in &mut self.flock_views {
                view.trails_clock = world.clock;
                view.has_trails = false;
            }
            for painter in self.painters_3d.iter_mut().flatten() {
                painter.trail = Default::default();
            }
        }
        Ok(())
    }

    /// Steps the world until it reaches `clock`. The last tick is timed, and its trails are not laid yet.
    pub(super) async fn advance_to(&mut self, world: &mut World, clock: u64) -> Result<()> {
        self.check_world(world)?;
        world.check_whole()?;
        while world.clock < clock {
            let is_last = world.clock + 1 == clock;
            self.advance(world, is_last).await?;
        }
        Ok(())
    }

    /// Returns the projection through the camera as it was `until` of the way through the last tick, from 0 to 1.
    pub(super) fn projection_at(&self, world: &World, until: f64) -> Projection {
        if world.scene.world.is_3d() {
            return self.projection;
        }
        let before = &world.camera_before;
        let now = &world.scene.camera;
        let behind = 1.0 - until;
        let lens = Lens {
            position: now.position.xy + (before.position.xy - now.position.xy) * behind,
            zoom: now.zoom + (before.zoom - now.zoom) * behind,
            angle: world.scene.camera_turns().then(|| now.angle + shortest_turn(now.angle, before.angle) * behind),
        };
        self.projection.through(self.lens_override.unwrap_or(lens))
    }
}

/// Returns the turn from one angle to another by the shorter way, in degrees. A curve can jump by a whole turn, as at the
/// seam of a loop.
pub(super) fn shortest_turn(from: f64, to: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("View").field("size", &self.size()).field("fit", &self.projection.fit).finish_non_exhaustive()
    }
}
