//! A flock's draw passes on a GPU, bound to one view's canvases.

use std::collections::HashMap;

use super::SHARED;
use super::gpu::GpuFlock;
use super::marks::MarkParams;
use super::stamp_painter::StampPainter;
use super::styling::Stamping;
use crate::appearance::palette::ColorTable;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Shader, Stream, Tuner, Variant, flags, shader};
use crate::raster::{BROAD, FRONT_BYTES, INK};
use crate::scene::{Blend, FlockSettings, Resolved, ResolvedFlock, Sprite};

flags! {
    /// The flock has attributes.
    DIRECTED,
    /// The second pass of drawing fish, which paints each pixel's owner.
    pub(super) PAINTS,
}

pub(super) const DOTS: Shader = shader!("draw", MarkParams, ["flock/dots", "flock/slot_order", "raster/unmerged"],
    flags: [BROAD, INK, DIRECTED], uses: [SHARED]);
pub(super) const MERGED_DOTS: Shader = Shader { files: &["flock/dots", "flock/tile_order", "raster/merged"], ..DOTS };
pub(super) const DRAW_FISH: Shader = shader!("draw", MarkParams, ["flock/draw_fish", "raster/unmerged"],
    flags: [BROAD, INK, DIRECTED, PAINTS], uses: [SHARED]);

/// The most pixels that a mark may visit and still be merged in a workgroup's hash table. Each pixel takes a few loop
/// iterations to find its entry, and lavapipe allows a thread 65,535 in all. The pixels of larger marks are too far
/// apart to gain from merging anyway.
const MAX_MERGED_VISITS: u32 = 1024;

/// The words for each pixel with which a view's flocks put their marks in order. Those that no flock needs are stubs.
#[derive(Clone)]
pub(crate) struct OrderBuffers {
    pub(super) pixels: u32,
    /// Which fish is in front.
    pub(super) owners: wgpu::Buffer,
    /// The foremost sprites: their ranks, their reds and greens, and their blues and coverages.
    fronts: [wgpu::Buffer; 3],
}

impl OrderBuffers {
    /// Returns the bytes that they take for each pixel in `scene`: those of the owners, and those of the fronts.
    pub(crate) fn bytes_per_pixel(scene: &Resolved) -> [u64; 2] {
        let has_fish = scene.flocks_2d().iter().any(|flock| flock.settings.sprite.is(Sprite::Fish));
        let is_ordered = |flock: &ResolvedFlock| flock.sprite.is_some() && flock.settings.blend == Blend::Over;
        [4 * u64::from(has_fish), 3 * FRONT_BYTES * u64::from(scene.flocks_2d().iter().any(is_ordered))]
    }

    pub(crate) fn new(gpu: &Gpu, scene: &Resolved, pixels: u32) -> Self {
        let [owners, fronts] = Self::bytes_per_pixel(scene).map(|bytes| bytes * u64::from(pixels));
        Self {
            pixels,
            owners: gpu.storage("owners", owners),
            fronts: [(); 3].map(|()| gpu.storage("fronts", fronts / 3)),
        }
    }

    pub(super) fn bindings(&self) -> [(&str, &wgpu::Buffer); 4] {
        let [ranks, low, high] = &self.fronts;
        [("owners", &self.owners), ("ranks", ranks), ("reds_and_greens", low), ("blues_and_coverages", high)]
    }
}

/// One of the pipelines that draw a flock.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DrawPass {
    /// Draws small marks. The alternative variant merges their pixels within each workgroup first.
    Fine(Variant),
    /// Draws marks whose brush is broad.
    Broad,
    /// Finds which fish is in front on each pixel.
    FishOwners,
    /// Paints each pixel with the fish that is in front there.
    FishPaint,
}

/// The pipelines that have been needed so far, and what they are bound to.
struct DrawPasses {
    /// The shader flags that all of this flock's passes have.
    flags: Vec<Flag>,
    canvases: Vec<wgpu::Buffer>,
    order_buffers: OrderBuffers,
    /// The flock's [`ColorTable`].
    palette: wgpu::Buffer,
    /// The bindings of each compiled pass, indexed by canvas and then by page of agents.
    bound: HashMap<DrawPass, Vec<Vec<Bound>>>,
}

impl DrawPasses {
    /// Returns the bindings of `pass` by canvas and page, and compiles it if this is its first use.
    fn get(&mut self, gpu: &Gpu, flock: &GpuFlock, pass: DrawPass) -> Result<&[Vec<Bound>]> {
        if !self.bound.contains_key(&pass) {
            let (shader, flag) = match pass {
                DrawPass::Fine(Variant::Plain) => (&DOTS, None),
                DrawPass::Fine(Variant::Alternative) => (&MERGED_DOTS, None),
                DrawPass::Broad => (&DOTS, Some(BROAD)),
                DrawPass::FishOwners => (&DRAW_FISH, None),
                DrawPass::FishPaint => (&DRAW_FISH, Some(PAINTS)),
            };
            let kernel = gpu.kernel(shader, &[&self.flags, flag.as_slice()].concat())?;
            let onto = |canvas| {
                let own = [
                    ("palette", &self.palette),
                    ("canvas", canvas),
                    ("owners", &self.order_buffers.owners),
                    ("starts", flock.starts()),
                ];
                flock.pages().map(|page| kernel.bind(&[&page.buffers[..], &own].concat())).collect()
            };
            let bound = gpu.guard(|| Ok(self.canvases.iter().map(onto).collect()))?;
            self.bound.insert(pass, bound);
        }
        Ok(&self.bound[&pass])
    }

    /// Records `pass` for every page of the flock, onto the canvas with this index.
    fn run(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        pass: DrawPass,
        params: &MarkParams,
        canvas: usize,
    ) -> Result<()> {
        for (bound, page) in self.get(&stream.gpu, flock, pass)?[canvas].iter().zip(flock.pages()) {
            stream.batch.dispatch(bound, params, params.brush.work(page.slots));
        }
        Ok(())
    }
}

/// Draws one flock into one view's canvases.
pub(crate) struct Painter {
    passes: DrawPasses,
    /// Picks the faster variant for fine marks: index 0 for trails, which have no heads, and 1 for marks with heads.
    tuners: [Tuner; 2],
    /// The palette that the device holds.
    uploaded_colors: Option<Box<ColorTable>>,
    /// What draws the flock as stamps, once it has been styled.
    stamp_painter: Option<StampPainter>,
}

impl Painter {
    /// Returns a painter that has compiled nothing yet.
    pub(crate) fn new(
        gpu: &Gpu,
        flock: &GpuFlock,
        settings: &FlockSettings,
        canvases: &[wgpu::Buffer],
        order_buffers: &OrderBuffers,
    ) -> Self {
        let mut flags = Vec::new();
        if settings.blend == Blend::Over {
            flags.push(INK);
        }
        if flock.directed {
            flags.push(DIRECTED);
        }
        let passes = DrawPasses {
            flags,
            canvases: canvases.into(),
            order_buffers: order_buffers.clone(),
            palette: gpu.storage("palette", size_of::<ColorTable>() as u64),
            bound: HashMap::new(),
        };
        let tuner = || Tuner::new(flock.kernels, settings.pool_size(), Variant::Alternative);
        Self { passes, tuners: [tuner(), tuner()], uploaded_colors: None, stamp_painter: None }
    }

    /// Compiles every pipeline that a change of the camera or of the flock's size could call for.
    pub(crate) fn warm_up(&mut self, gpu: &Gpu, flock: &GpuFlock, has_fish: bool) -> Result<()> {
        self.passes.get(gpu, flock, DrawPass::Fine(self.tuners[0].chosen()))?;
        self.passes.get(gpu, flock, DrawPass::Broad)?;
        if has_fish {
            self.passes.get(gpu, flock, DrawPass::FishOwners)?;
            self.passes.get(gpu, flock, DrawPass::FishPaint)?;
        }
        Ok(())
    }

    fn stamp_painter(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        stamping: &Stamping,
    ) -> Result<&mut StampPainter> {
        let DrawPasses { flags, canvases, order_buffers, .. } = &self.passes;
        let sprite = stamping.tables.sprite.as_deref();
        Ok(match &mut self.stamp_painter {
            Some(painter) => painter,
            missing @ None => missing.insert(StampPainter::new(stream, flock, flags, sprite, canvases, order_buffers)?),
        })
    }

    /// Compiles the pipelines that `stamping` needs.
    pub(crate) fn warm_up_stamps(&mut self, stream: &mut Stream, flock: &GpuFlock, stamping: &Stamping) -> Result<()> {
        self.stamp_painter(stream, flock, stamping)?.prepare(&stream.gpu, flock, stamping)
    }

    /// Records the passes that draw a styled `flock` once, onto the canvas with this index.
    pub(crate) fn stamp(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        stamping: &Stamping,
        canvas: usize,
    ) -> Result<()> {
        self.stamp_painter(stream, flock, stamping)?.draw(stream, flock, stamping, canvas)
    }

    /// Records the passes that draw `flock` once, onto the canvas with this index.
    pub(crate) async fn draw(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        params: &MarkParams,
        colors: &ColorTable,
        canvas: usize,
    ) -> Result<()> {
        if self.uploaded_colors.as_deref() != Some(colors) {
            stream.write(&self.passes.palette, 0, &colors.0)?;
            self.uploaded_colors = Some(Box::new(*colors));
        }
        if params.fish != 0 {
            stream.batch.clear(&self.passes.order_buffers.owners);
        }
        let mut run = |stream: &mut Stream, pass: DrawPass| self.passes.run(stream, flock, pass, params, canvas);
        if params.fish != 0 {
            run(stream, DrawPass::FishOwners)?;
            run(stream, DrawPass::FishPaint)
        } else if params.brush.broad != 0 {
            run(stream, DrawPass::Broad)
        } else if params.brush.visits > MAX_MERGED_VISITS {
            run(stream, DrawPass::Fine(Variant::Plain))
        } else {
            let tuner = &mut self.tuners[params.brush.head as usize];
            // A trial waits in the middle of a drawing, and a future that was dropped there would lose the rest of it.
            if !crate::gpu::is_blocking() {
                return run(stream, DrawPass::Fine(tuner.chosen()));
            }
            tuner.run(stream, |stream, variant| run(stream, DrawPass::Fine(variant))).await
        }
    }
}
