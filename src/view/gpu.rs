//! A view's canvases on a GPU.

use glam::UVec4;

use super::bloom::{BRIGHTEST, Bloom, Blur};
use super::composite::{Composite, TABLES, WHITE};
#[cfg(feature = "export")]
use super::exposure::Share;
use super::layers::{Canvas, Op};
use super::warp::Warp;
use crate::error::Result;
use crate::gpu::{Bound, Readback, Shader, Stream, Work, flags, shader, uniform};
use crate::land;
use crate::raster::{self, Projection};
use crate::scene::{Blend, Resolved, ResolvedFlock, Sprite};
use crate::systems::flock::{GpuFlock, Painter};
use crate::systems::scent::glow_pass;
use crate::systems::terrain::ReliefPass;
use crate::world::Systems;

/// Frames that can be on their way back at once.
pub(crate) const RING: usize = 3;

uniform! {
    struct LayerParams {
        warp: Warp,
        fallback: UVec4,
        keep: u32,
        ..pad 3
    }
}

flags! {
    /// The blur goes down columns, and not along rows.
    DOWNWARD,
    /// The scene has a canvas of light.
    LIGHT,
    /// The scene has a canvas of ink.
    INK,
    /// The scene has terrain.
    TERRAIN,
}

#[cfg(test)]
pub(crate) const SHADERS: &[&Shader] = &[
    &FADE,
    &WARP,
    &RESOLVE_INK,
    &SHRINK,
    &BLUR,
    &COMPOSITE,
    #[cfg(feature = "export")]
    &EXPOSURE,
];
const FADE: Shader = shader!("fade", LayerParams, ["view/fade"], uses: [raster::SHARED]);
const WARP: Shader = shader!("fade", LayerParams, ["view/warp"], uses: [raster::SHARED]);
const RESOLVE_INK: Shader = shader!("dry", LayerParams, ["view/resolve_ink"], uses: [raster::SHARED]);
const SHRINK: Shader = shader!("bloom", Bloom, ["view/shrink"], uses: [raster::SHARED], constants: [BRIGHTEST]);
const BLUR: Shader = shader!("bloom", Blur, ["view/blur"], flags: [DOWNWARD]);
const COMPOSITE: Shader = shader!("develop", Composite, ["view/composite"],
    flags: [LIGHT, INK, TERRAIN], uses: [raster::SHARED, land::SHARED], constants: [WHITE]);

#[cfg(feature = "export")]
const EXPOSURE: Shader = shader!("exposure", Share, ["view/exposure"]);

fn bloom_work(bloom: &Bloom) -> Work {
    Work::costing(bloom.size.element_product(), 50_000)
}

pub(super) struct GpuCanvases {
    pub pixels: u32,
    /// By [`Canvas::index`]. Those of a blend that the scene lacks are stubs.
    canvases: [wgpu::Buffer; 5],
    /// By the canvas that each changes: a trail is faded, a frame is started, and ink is dried onto either.
    renew: [Bound; 4],
    resolve_ink: [Bound; 4],
    painters: Vec<Painter>,
    /// `None` if the scene has no light.
    bloom: Option<[Bound; 3]>,
    relief: Option<ReliefPass>,
    composite: Bound,
    glows: Vec<Bound>,
    small: wgpu::Buffer,
    /// Bytes, in rows that may be padded to 256; or else two words a pixel.
    pub picture: wgpu::Buffer,
    /// The sums for a mean of pictures, and the pass that adds `picture` to them; made when first needed.
    #[cfg(feature = "export")]
    exposure: Option<(wgpu::Buffer, Bound)>,
    /// Filled as it is first used. Each has the bytes a pixel that it has room for.
    ring: Vec<(Readback, usize)>,
}

impl GpuCanvases {
    pub(super) fn new(
        stream: &mut Stream,
        systems: &Systems,
        projection: &Projection,
        blends: &[Blend],
        scene: &Resolved,
    ) -> Result<Self> {
        let flocks = systems.flocks.on_gpu();
        let terrain = systems.terrain.as_ref().map(|terrain| terrain.arrays.gpu());
        let scents = systems.scents.on_gpu();
        let gpu = stream.gpu.clone();
        let pixels = projection.canvas().element_product();
        let bytes = |canvas: Canvas| if blends.contains(&canvas.blend()) { 16 * u64::from(pixels) } else { 0 };
        let canvases = Canvas::ALL.map(|canvas| gpu.storage("canvas", bytes(canvas)));
        let of = |canvas: Canvas| &canvases[canvas.index()];
        let (fade, start, resolve_ink) =
            (gpu.kernel(&FADE, &[])?, gpu.kernel(&WARP, &[])?, gpu.kernel(&RESOLVE_INK, &[])?);
        let renew = std::array::from_fn(|index| match Canvas::ALL[index] {
            Canvas::Frame(blend) => start.bind(&[("trail", of(Canvas::Trail(blend))), ("canvas", &canvases[index])]),
            _ => fade.bind(&[("canvas", &canvases[index])]),
        });
        let has_fish = scene.flocks.iter().any(|flock| flock.settings.sprite == Sprite::Fish);
        let owners = gpu.storage("owners", 4 * u64::from(pixels) * u64::from(has_fish));
        let painter = |(flock, scene): (&GpuFlock, &ResolvedFlock)| {
            Painter::new(&gpu, flock, &scene.settings, &canvases, &owners)
        };
        let relief = gpu.storage(
            "relief",
            scene.terrain.as_ref().map_or(0, |terrain| 4 * u64::from(terrain.settings.cells.element_product())),
        );

        let texels = u64::from(Bloom::size_for(projection.frame).element_product());
        let (small, across) = (gpu.storage("bloom", 16 * texels), gpu.storage("bloom across", 32 * texels));
        let (tables, picture) = (
            gpu.storage("tables", 4 * TABLES.len() as u64),
            gpu.storage("picture", (8 * u64::from(pixels)).max(256 * u64::from(projection.canvas().y))),
        );
        stream.write(&tables, 0, &TABLES)?;
        let (light, ink) = (of(Canvas::Frame(Blend::Add)), of(Canvas::Frame(Blend::Over)));
        let buffers = [
            ("light", light),
            ("ink", ink),
            ("small", &small),
            ("tables", &tables),
            ("picture", &picture),
            ("relief", &relief),
        ];
        let bloom = [
            gpu.kernel(&SHRINK, &[])?.bind(&buffers),
            gpu.kernel(&BLUR, &[])?.bind(&[("source", &small), ("blurred", &across)]),
            gpu.kernel(&BLUR, &[DOWNWARD])?.bind(&[("source", &across), ("blurred", &small)]),
        ];
        let flags: Vec<_> = blends
            .iter()
            .map(|&blend| if blend == Blend::Add { LIGHT } else { INK })
            .chain(terrain.as_ref().map(|_| TERRAIN))
            .collect();
        Ok(Self {
            pixels,
            renew,
            resolve_ink: std::array::from_fn(|index| {
                resolve_ink.bind(&[("accumulated", of(Canvas::InkAccum)), ("canvas", &canvases[index])])
            }),
            painters: flocks.iter().zip(&scene.flocks).map(painter).collect(),
            bloom: blends.contains(&Blend::Add).then_some(bloom),
            relief: terrain.as_ref().map(|terrain| terrain.relief_pass(stream, &relief)).transpose()?,
            composite: gpu.kernel(&COMPOSITE, &flags)?.bind(&buffers),
            #[cfg(feature = "export")]
            exposure: None,
            ring: Vec::new(),
            glows: scents.iter().map(|scent| glow_pass(&gpu, scent, light)).collect::<Result<_>>()?,
            small,
            canvases,
            picture,
        })
    }

    pub(super) fn warm_up(
        &mut self,
        stream: &Stream,
        systems: &Systems,
        has_fish: impl Fn(usize) -> bool,
    ) -> Result<()> {
        for (index, (painter, flock)) in self.painters.iter_mut().zip(systems.flocks.on_gpu()).enumerate() {
            painter.warm_up(&stream.gpu, flock, has_fish(index))?;
        }
        Ok(())
    }

    pub(super) fn of(&self, canvas: Canvas) -> &wgpu::Buffer {
        &self.canvases[canvas.index()]
    }

    pub(super) async fn run(&mut self, stream: &mut Stream, systems: &Systems, op: &Op) -> Result<()> {
        let batch = &mut stream.batch;
        let work = Work::light(self.pixels);
        let blank = LayerParams::default();
        match *op {
            Op::Clear(canvas) => batch.clear(self.of(canvas)),
            Op::Fade { blend, keep } => {
                batch.dispatch(&self.renew[Canvas::Trail(blend).index()], &LayerParams { keep, ..blank }, work)
            }
            Op::Start { blend, keep, warp } => {
                batch.dispatch(&self.renew[Canvas::Frame(blend).index()], &LayerParams { keep, warp, ..blank }, work)
            }
            Op::Keep(blend) => {
                batch.copy(self.of(Canvas::Frame(blend)), 0, self.of(Canvas::Trail(blend)), 16 * u64::from(self.pixels))
            }
            Op::Glow { scent, ref glow } => batch.dispatch(&self.glows[scent], &**glow, work),
            Op::Draw { flock, onto, ref marking, ref paint } => {
                self.painters[flock].draw(stream, &systems.flocks.on_gpu()[flock], marking, paint, onto.index()).await?
            }
            Op::ResolveInk { onto, fallback } => {
                batch.dispatch(&self.resolve_ink[onto.index()], &LayerParams { fallback, ..blank }, work)
            }
        }
        Ok(())
    }

    fn shrink(&self, stream: &mut Stream, bloom: &Bloom) {
        self.bloom.iter().for_each(|[shrink, ..]| stream.batch.dispatch(shrink, bloom, bloom_work(bloom)));
    }

    #[cfg(feature = "export")]
    pub(super) async fn small(&self, stream: &mut Stream, bloom: &Bloom) -> Result<Vec<UVec4>> {
        self.shrink(stream, bloom);
        stream.read(&self.small, 0..bloom.size.element_product() as usize).await
    }

    /// `small` is the whole frame's, if the canvases hold only some rows.
    pub(super) fn composite(&self, stream: &mut Stream, composite: &Composite, small: Option<&[UVec4]>) -> Result<()> {
        let bloom = &composite.bloom;
        if let Some([_, blurs @ ..]) = self.bloom.as_ref().filter(|_| bloom.strength != 0) {
            match small {
                Some(small) => stream.write(&self.small, 0, small)?,
                None => self.shrink(stream, bloom),
            }
            let blur = Blur::new(bloom);
            blurs.iter().for_each(|pass| stream.batch.dispatch(pass, &blur, bloom_work(bloom)));
        }
        if let Some(relief) = &self.relief {
            relief.record_columns(stream, composite.shading.columns(composite.bloom.frame.x));
        }
        stream.batch.dispatch(&self.composite, composite, Work::light(self.pixels));
        Ok(())
    }

    /// Adds the linear picture, or that of `other` canvases, to the sums for a mean.
    #[cfg(feature = "export")]
    pub(super) fn add_to_mean(
        &mut self,
        stream: &mut Stream,
        share: &Share,
        other: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let gpu = &stream.gpu;
        let bind = |picture, sums: &_| Ok(gpu.kernel(&EXPOSURE, &[])?.bind(&[("picture", picture), ("sums", sums)]));
        let (sums, own) = match &mut self.exposure {
            Some(exposure) => exposure,
            none => none.insert(gpu.guard(|| {
                let sums = gpu.storage("exposure", 16 * u64::from(self.pixels));
                Ok((sums.clone(), bind(&self.picture, &sums)?))
            })?),
        };
        let pass = other.map_or_else(|| Ok(own.clone()), |other| gpu.guard(|| bind(other, sums)))?;
        stream.batch.dispatch(&pass, share, Work::light(self.pixels));
        Ok(())
    }

    /// Starts bringing the picture back through one slot of the ring.
    pub(super) fn send(&mut self, stream: &mut Stream, slot: usize, pixel_bytes: usize) -> Result<()> {
        let bytes = pixel_bytes * self.pixels as usize;
        let fresh = || Readback::new(&stream.gpu, bytes).map(|readback| (readback, pixel_bytes));
        match self.ring.get_mut(slot) {
            None => self.ring.push(fresh()?),
            Some(too_small) if too_small.1 < pixel_bytes => *too_small = fresh()?,
            Some(_) => {}
        }
        self.ring[slot].0.begin(stream, &self.picture, 0, bytes)
    }

    pub(super) async fn receive(&mut self, stream: &Stream, slot: usize, rgba: &mut [u8]) -> Result<()> {
        self.ring[slot].0.finish(&stream.gpu, rgba).await
    }
}
