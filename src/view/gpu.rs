//! A view's canvases on a GPU.

use glam::UVec4;

use super::bloom::{BRIGHTEST, Bloom, Blur};
use super::composite::{Composite, HDR_LIMIT, TABLES, WHITE};
#[cfg(feature = "export")]
use super::exposure::Share;
use super::gpu_layers::GpuLayers;
use super::layers::Side;
use super::ops::{Canvas, Op};
use super::warp::Warp;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Readback, Shader, Stream, Work, flags, shader, uniform};
use crate::land;
use crate::raster::{self, Pixel, Projection};
use crate::scene::{Blend, Resolved};
use crate::systems::flock::{OrderBuffers, Painter, Stamping};
use crate::systems::scent::glow_pass;
use crate::systems::terrain::ReliefPass;
use crate::world::Systems;

/// Slots in the *readback ring*: how many pictures can be on their way to the host at once.
pub(crate) const RING: usize = 3;
/// The size of one pixel of a canvas.
pub(super) const CANVAS_PIXEL_BYTES: u64 = size_of::<Pixel>() as u64;
/// Roughly the most instructions that one texel takes in a pass of bloom.
const BLOOM_TEXEL_COST: u64 = 50_000;

uniform! {
    /// The uniform of the passes that fade, warp and resolve ink. Each reads only the members that its [`Op`] has.
    struct OpParams {
        warp: Warp,
        /// The colour of a pixel of wet ink whose sum has overflowed.
        fallback: UVec4,
        /// The fraction of the trail that is left, in Q32.
        keep: u32,
        /// 1 if the wet ink is optical density.
        is_density: u32,
        ..pad 2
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
    /// The scene has layers behind the agents.
    BEHIND,
    /// The scene has layers in front of the agents.
    IN_FRONT,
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
    #[cfg(feature = "export")]
    &JOIN,
    &raster::LAYER,
];
const FADE: Shader = shader!("fade", OpParams, ["view/fade"], uses: [raster::SHARED]);
const WARP: Shader = shader!("fade", OpParams, ["view/warp"], uses: [raster::SHARED, land::AFFINE_SHARED]);
const RESOLVE_INK: Shader = shader!("dry", OpParams, ["view/resolve_ink"], uses: [raster::SHARED]);
const SHRINK: Shader = shader!("bloom", Bloom, ["view/shrink"], uses: [raster::SHARED], constants: [BRIGHTEST]);
const BLUR: Shader = shader!("bloom", Blur, ["view/blur"], flags: [DOWNWARD]);
const COMPOSITE: Shader = shader!("develop", Composite, ["view/composite"],
    flags: [LIGHT, INK, TERRAIN, BEHIND, IN_FRONT], uses: [raster::SHARED, land::SHARED], constants: [WHITE, HDR_LIMIT]);

#[cfg(feature = "export")]
const EXPOSURE: Shader = shader!("exposure", Share, ["view/exposure"]);
#[cfg(feature = "export")]
const JOIN: Shader = shader!("join", OpParams, ["view/join"], flags: [INK], uses: [raster::SHARED]);

/// Returns the size of one pass over bloom's small image.
fn bloom_work(bloom: &Bloom) -> Work {
    Work::costing(bloom.size.element_product(), BLOOM_TEXEL_COST)
}

/// A view's canvases on a GPU, with the passes that draw and composite them.
pub(super) struct GpuCanvases {
    /// How many pixels each canvas has.
    pub pixel_count: u32,
    /// The buffer of each canvas, by [`Canvas::index`]. The canvases of a blend that the scene lacks are stubs.
    canvases: [wgpu::Buffer; 5],
    /// The pass that fades onto each trail or frame, by [`Canvas::index`]. A trail is faded in place, and a frame gets a
    /// faded and warped copy of its trail.
    fade: [Bound; 4],
    /// The pass that lays wet ink over each trail or frame, by [`Canvas::index`].
    resolve_ink: [Bound; 4],
    /// The painter of each flock.
    painters: Vec<Painter>,
    layers: GpuLayers,
    /// The passes of bloom, or `None` if the scene has no light.
    bloom: Option<BloomPasses>,
    /// The pass that prepares the terrain's relief for `composite`, or `None` if the scene has no terrain.
    relief: Option<ReliefPass>,
    /// The pass that composites the frame's canvases into `picture`.
    composite: Bound,
    /// What that pass reads, for making another like it.
    #[cfg(feature = "export")]
    composite_inputs: CompositeInputs,
    /// The sums for a picture of high dynamic range. They are allocated when first needed.
    #[cfg(feature = "export")]
    hdr: Option<Exposure>,
    /// The pass that draws each layer of scent.
    glows: Vec<Bound>,
    /// Bloom's small image, which is blurred in place.
    small: wgpu::Buffer,
    /// The composited picture. It is either sRGB bytes, in rows that may be padded to 256 bytes, or linear light at two
    /// words a pixel.
    pub picture: wgpu::Buffer,
    /// The sums for a mean of pictures. They are allocated when first needed.
    #[cfg(feature = "export")]
    exposure: Option<Exposure>,
    /// The readback ring. It grows to [`RING`] slots as they are first used.
    ring: Vec<RingSlot>,
}

/// The passes of bloom, in order.
struct BloomPasses {
    /// Downsamples the frame's light to the small image.
    shrink: Bound,
    /// Blurs the small image along its rows.
    blur_across: Bound,
    /// Blurs the result down its columns, back into the small image.
    blur_down: Bound,
}

/// The parts of a scene that compositing takes in, and their buffers.
struct CompositeInputs {
    flags: Vec<Flag>,
    buffers: [(&'static str, wgpu::Buffer); 7],
}

impl CompositeInputs {
    /// Returns the pass that composites into `picture`. Any terrain is left out unless it `has_terrain`.
    fn pass(&self, gpu: &Gpu, picture: &wgpu::Buffer, has_terrain: bool) -> Result<Bound> {
        let flags: Vec<_> = self.flags.iter().copied().filter(|&flag| has_terrain || flag != TERRAIN).collect();
        let inputs = self.buffers.iter().map(|(name, buffer)| (*name, buffer));
        let buffers: Vec<_> = inputs.chain([("picture", picture)]).collect();
        Ok(gpu.kernel(&COMPOSITE, &flags)?.bind(&buffers))
    }
}

/// A sum of pictures in linear light.
#[cfg(feature = "export")]
struct Exposure {
    /// Four words for each pixel.
    sums: wgpu::Buffer,
    /// The pass that adds the canvases' own picture to `sums`.
    add_own: Bound,
}

/// One slot of the readback ring.
struct RingSlot {
    readback: Readback,
    /// The most bytes for each pixel that `readback` has room for.
    pixel_bytes: usize,
}

impl BloomPasses {
    fn new(gpu: &Gpu, light: &wgpu::Buffer, small: &wgpu::Buffer, small_bytes: u64) -> Result<Self> {
        // Between the two blurs there are two images: the narrow one and the wide one.
        let across = gpu.storage("bloom across", 2 * small_bytes);
        Ok(Self {
            shrink: gpu.kernel(&SHRINK, &[])?.bind(&[("light", light), ("small", small)]),
            blur_across: gpu.kernel(&BLUR, &[])?.bind(&[("source", small), ("blurred", &across)]),
            blur_down: gpu.kernel(&BLUR, &[DOWNWARD])?.bind(&[("source", &across), ("blurred", small)]),
        })
    }
}

impl GpuCanvases {
    pub(super) fn new(
        stream: &mut Stream,
        systems: &Systems,
        projection: &Projection,
        blends: &[Blend],
        scene: &Resolved,
    ) -> Result<Self> {
        let gpu = stream.gpu.clone();
        let terrain = systems.terrain.as_ref().map(|terrain| terrain.arrays.gpu());
        let pixel_count = projection.canvas().element_product();
        let pixels = u64::from(pixel_count);

        // The canvases, and the passes from one to another.
        let in_use = Canvas::in_use(scene, blends);
        let bytes = |canvas: Canvas| if in_use.contains(&canvas) { CANVAS_PIXEL_BYTES * pixels } else { 0 };
        let canvases = Canvas::ALL.map(|canvas| gpu.storage("canvas", bytes(canvas)));
        let buffer = |canvas: Canvas| &canvases[canvas.index()];
        let light = buffer(Canvas::Frame(Blend::Add));
        let fade_kernel = gpu.kernel(&FADE, &[])?;
        let warp_kernel = gpu.kernel(&WARP, &[])?;
        let ink_kernel = gpu.kernel(&RESOLVE_INK, &[])?;
        let fade = std::array::from_fn(|index| match Canvas::ALL[index] {
            Canvas::Frame(blend) => {
                warp_kernel.bind(&[("trail", buffer(Canvas::Trail(blend))), ("canvas", &canvases[index])])
            }
            _ => fade_kernel.bind(&[("canvas", &canvases[index])]),
        });
        let resolve_ink = std::array::from_fn(|index| {
            ink_kernel.bind(&[("accumulated", buffer(Canvas::InkAccum)), ("canvas", &canvases[index])])
        });

        // Flocks and scent.
        let order_buffers = OrderBuffers::new(&gpu, scene, pixel_count);
        let mut painters = Vec::new();
        for (flock, resolved) in systems.flocks.on_gpu().iter().zip(&scene.flocks) {
            painters.push(Painter::new(&gpu, flock, &resolved.settings, &canvases, &order_buffers));
        }
        let mut glows = Vec::new();
        for scent in systems.scents.on_gpu() {
            glows.push(glow_pass(&gpu, scent, light)?);
        }

        // Terrain and bloom.
        let cell_count = scene.terrain.as_ref().map_or(0, |terrain| terrain.settings.cells.element_product());
        let relief = gpu.storage("relief", 4 * u64::from(cell_count));
        let relief_pass = terrain.map(|terrain| terrain.relief_pass(stream, &relief)).transpose()?;
        let texels = u64::from(Bloom::size_for(projection.frame).element_product());
        let small_bytes = size_of::<UVec4>() as u64 * texels;
        let small = gpu.storage("bloom", small_bytes);
        let bloom = BloomPasses::new(&gpu, light, &small, small_bytes)?;

        // Compositing.
        let tables = gpu.storage("tables", 4 * TABLES.len() as u64);
        stream.write(&tables, 0, &TABLES)?;
        let linear_bytes = size_of::<[u16; 4]>() as u64 * pixels;
        // In a very narrow frame, padded rows of sRGB bytes take more room than linear light.
        let padded_bytes = u64::from(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT) * u64::from(projection.canvas().y);
        let picture = gpu.storage("picture", linear_bytes.max(padded_bytes));
        let mut flags: Vec<_> = blends.iter().map(|&blend| if blend == Blend::Add { LIGHT } else { INK }).collect();
        let parts = [
            (TERRAIN, terrain.is_some()),
            (BEHIND, Side::Behind.is_used(scene)),
            (IN_FRONT, Side::Front.is_used(scene)),
        ];
        flags.extend(parts.into_iter().filter_map(|(flag, is_there)| is_there.then_some(flag)));
        let layers = GpuLayers::new(&gpu, scene, pixel_count);
        let inputs = [
            ("light", light),
            ("ink", buffer(Canvas::Frame(Blend::Over))),
            ("small", &small),
            ("tables", &tables),
            ("relief", &relief),
            ("layers_behind", &layers.canvases[Side::Behind as usize]),
            ("layers_in_front", &layers.canvases[Side::Front as usize]),
        ];
        let composite_inputs = CompositeInputs { flags, buffers: inputs.map(|(name, buffer)| (name, buffer.clone())) };
        let composite = composite_inputs.pass(&gpu, &picture, true)?;

        Ok(Self {
            pixel_count,
            canvases,
            fade,
            resolve_ink,
            painters,
            layers,
            bloom: blends.contains(&Blend::Add).then_some(bloom),
            relief: relief_pass,
            composite,
            #[cfg(feature = "export")]
            composite_inputs,
            #[cfg(feature = "export")]
            hdr: None,
            glows,
            small,
            picture,
            #[cfg(feature = "export")]
            exposure: None,
            ring: Vec::new(),
        })
    }

    /// Compiles every pipeline that drawing one `flock` could need, and those of its `stampings` if it is styled.
    pub(super) fn warm_up(
        &mut self,
        stream: &mut Stream,
        systems: &Systems,
        flock: usize,
        has_fish: bool,
        stampings: &[Stamping],
    ) -> Result<()> {
        let painter = &mut self.painters[flock];
        let flock = &systems.flocks.on_gpu()[flock];
        for stamping in stampings {
            painter.warm_up_stamps(stream, flock, stamping)?;
        }
        painter.warm_up(&stream.gpu, flock, has_fish)
    }

    /// Adds the frame of one `blend` of `other` to these canvases' own.
    #[cfg(feature = "export")]
    pub(super) fn join(&self, stream: &mut Stream, blend: Blend, other: &Self) -> Result<()> {
        let frame = Canvas::Frame(blend);
        let kernel = stream.gpu.kernel(&JOIN, if blend == Blend::Over { &[INK] } else { &[] })?;
        let pass =
            stream.gpu.guard(|| Ok(kernel.bind(&[("canvas", self.buffer(frame)), ("other", other.buffer(frame))])))?;
        stream.batch.dispatch(&pass, &OpParams::default(), Work::light(self.pixel_count));
        Ok(())
    }

    pub(super) fn buffer(&self, canvas: Canvas) -> &wgpu::Buffer {
        &self.canvases[canvas.index()]
    }

    /// Adds the commands of `op` to the stream.
    pub(super) async fn run(&mut self, stream: &mut Stream, systems: &Systems, op: &Op) -> Result<()> {
        let batch = &mut stream.batch;
        let work = Work::light(self.pixel_count);
        let blank = OpParams::default();
        match *op {
            Op::Clear(canvas) => batch.clear(self.buffer(canvas)),
            Op::Fade { blend, keep } => {
                let pass = &self.fade[Canvas::Trail(blend).index()];
                batch.dispatch(pass, &OpParams { keep, ..blank }, work);
            }
            Op::TrailToFrame { blend, keep, warp } => {
                let pass = &self.fade[Canvas::Frame(blend).index()];
                batch.dispatch(pass, &OpParams { keep, warp, ..blank }, work);
            }
            Op::FrameToTrail(blend) => {
                let bytes = CANVAS_PIXEL_BYTES * u64::from(self.pixel_count);
                batch.copy(self.buffer(Canvas::Frame(blend)), 0, self.buffer(Canvas::Trail(blend)), bytes);
            }
            Op::Glow { scent, ref glow } => batch.dispatch(&self.glows[scent], &**glow, work),
            Op::Draw { flock, onto, ref params, ref tables } => {
                let on_gpu = &systems.flocks.on_gpu()[flock];
                self.painters[flock].draw(stream, on_gpu, params, &tables.colors, onto.index()).await?
            }
            Op::Stamp { flock, onto, ref stamping } => {
                self.painters[flock].stamp(stream, &systems.flocks.on_gpu()[flock], stamping, onto.index())?
            }
            Op::Layers(side, ref layers) => self.layers.draw(stream, side, layers)?,
            Op::ResolveInk { onto, fallback, is_density } => batch.dispatch(
                &self.resolve_ink[onto.index()],
                &OpParams { fallback, is_density: is_density.into(), ..blank },
                work,
            ),
        }
        Ok(())
    }

    /// Downsamples the frame's light to bloom's small image, if the scene has light.
    fn shrink(&self, stream: &mut Stream, bloom: &Bloom) {
        if let Some(passes) = &self.bloom {
            stream.batch.dispatch(&passes.shrink, bloom, bloom_work(bloom));
        }
    }

    /// Downsamples the frame's light to bloom's small image, and reads that back.
    #[cfg(feature = "export")]
    pub(super) async fn read_small(&self, stream: &mut Stream, bloom: &Bloom) -> Result<Vec<UVec4>> {
        self.shrink(stream, bloom);
        stream.read(&self.small, 0..bloom.size.element_product() as usize).await
    }

    /// Composites the frame's canvases into `picture`. If they hold only some rows of the frame, `small` must be the
    /// whole frame's small image for bloom.
    pub(super) fn composite(&self, stream: &mut Stream, composite: &Composite, small: Option<&[UVec4]>) -> Result<()> {
        self.composite_by(&self.composite, stream, composite, small)
    }

    /// Composites the frame's canvases, and adds the result to the sums for a picture of high dynamic range.
    #[cfg(feature = "export")]
    pub(super) fn add_hdr_sample(
        &mut self,
        stream: &mut Stream,
        composite: &Composite,
        has_terrain: bool,
    ) -> Result<()> {
        let gpu = &stream.gpu;
        let hdr = match &mut self.hdr {
            Some(hdr) => hdr,
            missing @ None => missing.insert(gpu.guard(|| {
                let sums = gpu.storage("hdr", CANVAS_PIXEL_BYTES * u64::from(self.pixel_count));
                let add_own = self.composite_inputs.pass(gpu, &sums, has_terrain)?;
                Ok(Exposure { sums, add_own })
            })?),
        };
        let pass = hdr.add_own.clone();
        self.composite_by(&pass, stream, composite, None)
    }

    /// Returns the sums for a picture of high dynamic range, which must have had a sample, and zeroes them.
    #[cfg(feature = "export")]
    pub(super) async fn take_hdr_sums(&self, stream: &mut Stream) -> Result<Vec<UVec4>> {
        let buffer = &self.hdr.as_ref().expect("a sample has been added").sums;
        let sums = stream.read(buffer, 0..self.pixel_count as usize).await?;
        stream.batch.clear(buffer);
        Ok(sums)
    }

    /// Makes the bloom and the relief, and then runs a `pass` that composites.
    fn composite_by(
        &self,
        pass: &Bound,
        stream: &mut Stream,
        composite: &Composite,
        small: Option<&[UVec4]>,
    ) -> Result<()> {
        let bloom = &composite.bloom;
        if let Some(passes) = &self.bloom
            && bloom.strength != 0
        {
            match small {
                Some(small) => stream.write(&self.small, 0, small)?,
                None => self.shrink(stream, bloom),
            }
            let blur = Blur::new(bloom);
            stream.batch.dispatch(&passes.blur_across, &blur, bloom_work(bloom));
            stream.batch.dispatch(&passes.blur_down, &blur, bloom_work(bloom));
        }
        if let Some(relief) = &self.relief {
            relief.record_columns(stream, composite.shading.columns(composite.bloom.frame.x));
        }
        stream.batch.dispatch(pass, composite, Work::light(self.pixel_count));
        Ok(())
    }

    /// Adds a linear picture to the sums for a mean: `other` if that is given, and else these canvases' own.
    #[cfg(feature = "export")]
    pub(super) fn add_to_mean(
        &mut self,
        stream: &mut Stream,
        share: &Share,
        other: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let gpu = &stream.gpu;
        let bind = |picture, sums: &_| Ok(gpu.kernel(&EXPOSURE, &[])?.bind(&[("picture", picture), ("sums", sums)]));
        let exposure = match &mut self.exposure {
            Some(exposure) => exposure,
            missing @ None => missing.insert(gpu.guard(|| {
                let sums = gpu.storage("exposure", size_of::<[u32; 4]>() as u64 * u64::from(self.pixel_count));
                let add_own = bind(&self.picture, &sums)?;
                Ok(Exposure { sums, add_own })
            })?),
        };
        let pass = match other {
            Some(picture) => gpu.guard(|| bind(picture, &exposure.sums))?,
            None => exposure.add_own.clone(),
        };
        stream.batch.dispatch(&pass, share, Work::light(self.pixel_count));
        Ok(())
    }

    /// Starts reading back `picture`, at `pixel_bytes` for each pixel, through one `slot` of the ring.
    pub(super) fn send(&mut self, stream: &mut Stream, slot: usize, pixel_bytes: usize) -> Result<()> {
        let bytes = pixel_bytes * self.pixel_count as usize;
        let allocate = || Readback::new(&stream.gpu, bytes).map(|readback| RingSlot { readback, pixel_bytes });
        if slot >= self.ring.len() {
            self.ring.push(allocate()?);
        } else if self.ring[slot].pixel_bytes < pixel_bytes {
            self.ring[slot] = allocate()?;
        }
        self.ring[slot].readback.begin(stream, &self.picture, 0, bytes)
    }

    /// Waits for the picture that was sent through `slot`, and fills `into` with it.
    pub(super) async fn receive(&mut self, stream: &Stream, slot: usize, into: &mut [u8]) -> Result<()> {
        self.ring[slot].readback.finish(&stream.gpu, into).await
    }
}
