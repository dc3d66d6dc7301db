//! The view: it steps a world, keeps its trails, and makes frames.

use std::collections::VecDeque;

use glam::UVec2;

use super::cpu::CpuCanvases;
use super::develop::Develop;
use super::frame::Frame;
use super::gpu::{GpuCanvases, RING};
use super::layers::{Canvas, Op};
use crate::error::{Diagnostic, Error, Result};
use crate::raster::{Fit, Projection};
use crate::scene::{Blend, ResolvedTerrain};
use crate::systems::flock::{Marking, Paint, Stroke};
use crate::systems::terrain::Shading;
use crate::world::{Backend, World};

/// The most pixels on a side.
const LONGEST_SIDE: u32 = 16_384;
/// Trails are laid during this many half-lives at the end of the preroll. Older ones would not show.
const PREROLL_HALF_LIVES: f64 = 20.0;

enum Canvases {
    Cpu(CpuCanvases, VecDeque<Frame>),
    Gpu(Box<GpuCanvases>),
}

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
    projection: Projection,
    blends: Vec<Blend>,
    canvases: Canvases,
    /// Each flock's colours, and how many commands the world had taken when they were mixed.
    paints: Vec<Paint>,
    painted_at: Option<u64>,
    /// The world's clock when trails were last laid.
    laid: u64,
    /// Whether the trail canvases may hold anything.
    has_trails: bool,
    /// Frames begun and frames taken.
    sent: usize,
    received: usize,
}

impl View {
    /// A view of `world` with no trails yet, `size` pixels wide and high.
    pub fn new(world: &mut World, size: [u32; 2], fit: Fit) -> Result<Self> {
        let ([width, height], frame) = (size, UVec2::from(size));
        if frame.min_element() == 0 || frame.max_element() > LONGEST_SIDE {
            return Err(Error::input(format!(
                "the frame is {width}x{height}, but each side must be from 1 to {LONGEST_SIDE} pixels"
            )));
        }
        let projection = Projection::new(world.scene.world.size, frame, fit)?;
        let used = |blend: &Blend| world.scene.flocks.iter().any(|flock| flock.settings.blend == *blend);
        let blends: Vec<_> = [Blend::Add, Blend::Over].into_iter().filter(used).collect();
        let canvases = Canvas::ALL.iter().filter(|canvas| blends.contains(&canvas.blend())).count() as u64;
        let by_memory = world.device().memory().map(|bytes| bytes / (16 * canvases + 8 * RING as u64));
        let by_binding = world.device().gpu().map(|gpu| gpu.largest_binding() / 16);
        if let Some(most) =
            by_memory.into_iter().chain(by_binding).min().filter(|&most| most < frame.element_product().into())
        {
            let fits = (frame.as_dvec2() * (most as f64 / f64::from(frame.element_product())).sqrt()).as_uvec2();
            let refusal =
                Diagnostic::new(format!("a frame of {width}x{height} does not fit on {}", world.device().name()));
            return Err(refusal.with_help(format!("{}x{} would", fits.x, fits.y)).into());
        }
        let canvases = match &mut world.backend {
            Backend::Cpu(_) => {
                Canvases::Cpu(CpuCanvases::new(frame.element_product() as usize, &blends), VecDeque::new())
            }
            Backend::Gpu(on) => Canvases::Gpu(Box::new(
                on.stream.gpu.clone().guard(|| GpuCanvases::new(on, frame, &blends, &world.scene))?,
            )),
        };
        let laid = world.clock;
        Ok(Self {
            world: world.id,
            projection,
            blends,
            canvases,
            paints: Vec::new(),
            painted_at: None,
            laid,
            has_trails: false,
            sent: 0,
            received: 0,
        })
    }

    /// Width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.projection.frame.into()
    }

    /// Steps `world`, laying trails on every tick. Any preroll runs first, and leaves its trails too.
    pub fn step(&mut self, world: &mut World, ticks: u64) -> Result<()> {
        self.advance_to(world, world.clock_after(ticks)?)?;
        self.lay_trails(world)?;
        world.flush()
    }

    /// The world as it stands.
    pub fn frame(&mut self, world: &mut World) -> Result<Frame> {
        self.step(world, 0)?;
        self.begin_frame(world, 1.0)?;
        self.take_frame(world)
    }

    /// The world at `tick` and `fraction` of the next, which must not be before where the world stands. It is stepped
    /// to the first whole tick from then, and agents are drawn part of the way through their last step.
    pub fn frame_at(&mut self, world: &mut World, tick: u64, fraction: f64) -> Result<Frame> {
        self.begin_frame_at(world, tick, fraction)?;
        self.take_frame(world)
    }

    pub(crate) fn begin_frame_at(&mut self, world: &mut World, tick: u64, fraction: f64) -> Result<()> {
        if !(0.0..1.0).contains(&fraction) {
            return Err(Error::input(format!(
                "the fraction of a tick is {fraction}, but must be at least 0 and under 1"
            )));
        }
        let past =
            || Error::input(format!("tick {tick} and {fraction} has passed: the world is at tick {}", world.tick()));
        let ticks = tick.saturating_add((fraction > 0.0).into()).checked_sub(world.tick()).ok_or_else(past)?;
        if fraction > 0.0 && ticks == 0 && self.laid == world.clock {
            return Err(past());
        }
        self.advance_to(world, world.clock_after(ticks)?)?;
        if fraction == 0.0 {
            self.lay_trails(world)?;
        }
        self.begin_frame(world, if fraction == 0.0 { 1.0 } else { fraction })
    }

    /// One tick. Its trails are left to be laid, since a frame may yet show only part of it.
    pub(crate) fn advance(&mut self, world: &mut World, timed: bool) -> Result<()> {
        self.lay_trails(world)?;
        world.advance(timed)
    }

    fn advance_to(&mut self, world: &mut World, clock: u64) -> Result<()> {
        if world.id != self.world {
            return Err(Error::input("this view was made for another world"));
        }
        while world.clock < clock {
            self.advance(world, world.clock + 1 == clock)?;
        }
        Ok(())
    }

    /// What is left of a trail after `ticks`.
    fn fading(world: &World, ticks: f64) -> f64 {
        libm::exp2(-ticks / (world.scene.look.trail * f64::from(world.scene.world.tick_rate)))
    }

    fn lay_trails(&mut self, world: &mut World) -> Result<()> {
        let ticks = world.clock - std::mem::replace(&mut self.laid, world.clock);
        let memory = PREROLL_HALF_LIVES * world.scene.look.trail * f64::from(world.scene.world.tick_rate);
        if ticks == 0 || world.preroll.saturating_sub(world.clock) as f64 > memory {
            return Ok(());
        }
        let had_trails = std::mem::replace(&mut self.has_trails, world.scene.look.trail > 0.0);
        for blend in self.blends.clone().into_iter().filter(|_| had_trails) {
            self.run(world, Op::Fade { blend, keep: share(Self::fading(world, ticks as f64)) })?;
        }
        let stroke = Stroke { until: 1.0, head: false, seconds: 0.0, ribbon: Some(Self::fading(world, 1.0)) };
        if self.has_trails { self.draw(world, Canvas::Trail, stroke) } else { Ok(()) }
    }

    /// Draws the moment `until` of the way through the last tick, and starts it on its way to the host.
    fn begin_frame(&mut self, world: &mut World, until: f64) -> Result<()> {
        let trails = world.scene.look.trail > 0.0;
        let unlaid = (trails && self.laid < world.clock).then(|| Self::fading(world, until));
        for blend in self.blends.clone() {
            let start = Op::Start { blend, keep: share(unlaid.unwrap_or(1.0)) };
            self.run(world, if trails && self.has_trails { start } else { Op::Clear(Canvas::Frame(blend)) })?;
        }
        let seconds = (world.clock as f64 - 1.0 + until) / f64::from(world.tick_rate());
        self.draw(world, Canvas::Frame, Stroke { until, head: true, seconds, ribbon: unlaid })?;
        let shading =
            |terrain: &ResolvedTerrain| Shading::new(&terrain.settings, &world.scene.world, &self.projection, seconds);
        let shading = world.scene.terrain.as_ref().map(shading).unwrap_or_default();
        let (develop, size) = (Develop::new(&world.scene.look, &self.projection, shading), self.size());
        match (&mut self.canvases, &mut world.backend) {
            (Canvases::Cpu(canvases, ready), Backend::Cpu(on)) => {
                let mut frame = Frame::blank(size);
                canvases.develop(on, &develop, &mut frame.rgba);
                ready.push_back(frame);
            }
            (Canvases::Gpu(canvases), Backend::Gpu(on)) => {
                canvases.develop(&mut on.stream, &develop);
                canvases.send(&mut on.stream, self.sent % RING)?;
            }
            _ => unreachable!("a view is on its world's device"),
        }
        self.sent += 1;
        Ok(())
    }

    /// Frames begun and not yet taken. There can be [`RING`] at most.
    #[cfg(feature = "export")]
    pub(crate) fn frames_waiting(&self) -> usize {
        self.sent - self.received
    }

    /// The oldest frame that has been begun.
    pub(crate) fn take_frame(&mut self, world: &World) -> Result<Frame> {
        let (slot, size) = (self.received % RING, self.size());
        self.received += 1;
        match (&mut self.canvases, &world.backend) {
            (Canvases::Gpu(canvases), Backend::Gpu(on)) => {
                let mut frame = Frame::blank(size);
                canvases.receive(&on.stream, slot, &mut frame.rgba).map(|()| frame)
            }
            (Canvases::Cpu(_, ready), _) => Ok(ready.pop_front().expect("a frame was begun")),
            _ => unreachable!("a view is on its world's device"),
        }
    }

    /// Draws every flock, in order of name, onto its blend's canvas.
    fn draw(&mut self, world: &mut World, canvas: fn(Blend) -> Canvas, stroke: Stroke) -> Result<()> {
        if self.painted_at.replace(world.revision) != Some(world.revision) {
            self.paints = world.scene.flocks.iter().map(|flock| Paint::new(&flock.settings)).collect();
        }
        for flock in 0..self.paints.len() {
            let (settings, paint) = (&world.scene.flocks[flock].settings, self.paints[flock]);
            let marking = Marking::new(settings, &world.flocks[flock], &world.scene.look, &self.projection, stroke);
            let (onto, ink) = (canvas(settings.blend), settings.blend == Blend::Over);
            self.run(
                world,
                Op::Draw { flock, onto: if ink { Canvas::Wet } else { onto }, marking: &marking, paint: &paint },
            )?;
            if ink {
                self.run(world, Op::Dry { onto, fallback: paint.mean() })?;
            }
        }
        Ok(())
    }

    fn run(&mut self, world: &mut World, op: Op) -> Result<()> {
        match (&mut self.canvases, &mut world.backend) {
            (Canvases::Cpu(canvases, _), Backend::Cpu(on)) => {
                canvases.run(&on.flocks, op);
                Ok(())
            }
            (Canvases::Gpu(canvases), Backend::Gpu(on)) => canvases.run(&mut on.stream, op),
            _ => unreachable!("a view is on its world's device"),
        }
    }
}

/// A number from 0 to 1 as a share of 2^32.
fn share(fraction: f64) -> u32 {
    libm::ldexp(fraction, 32) as u32
}
