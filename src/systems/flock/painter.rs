//! A flock's draw passes on a GPU, bound to one view's canvases.

use std::collections::HashMap;

use super::SHARED;
use super::gpu::GpuFlock;
use super::marks::{Marking, Paint};
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Shader, Stream, Tuner, Variant, flags, shader};
use crate::raster::{BROAD, INK};
use crate::scene::{Blend, FlockSettings};

flags! {
    /// The flock has attributes.
    DIRECTED,
    /// The second pass of drawing fish, which paints each pixel's owner.
    PAINTS,
}

pub(super) const DOTS: Shader = shader!("draw", Marking, ["flock/dots", "flock/slot_order", "raster/unmerged"],
    flags: [BROAD, INK, DIRECTED], uses: [SHARED]);
pub(super) const MERGED_DOTS: Shader = Shader { files: &["flock/dots", "flock/tile_order", "raster/merged"], ..DOTS };
pub(super) const DRAW_FISH: Shader = shader!("draw", Marking, ["flock/draw_fish", "raster/unmerged"], flags: [BROAD, INK, DIRECTED, PAINTS], uses: [SHARED]);

/// A merged pixel takes a few turns of a loop to find its place, and lavapipe allows a thread 65,535 in all. Marks
/// that visit more pixels than this are too far apart to gain from merging anyway.
const MAX_MERGED_VISITS: u32 = 1024;

/// One of the pipelines that draw a flock.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    Fine(Variant),
    Broad,
    /// Finds which fish is in front on each pixel.
    FishOwners,
    FishPaint,
}

/// The pipelines that have been needed so far, and what they are bound to.
struct Passes {
    flags: Vec<Flag>,
    canvases: Vec<wgpu::Buffer>,
    owners: wgpu::Buffer,
    palette: wgpu::Buffer,
    /// For each canvas, for each page of agents.
    bound: HashMap<Pass, Vec<Vec<Bound>>>,
}

impl Passes {
    /// Compiles the pass if this is its first use.
    fn get(&mut self, gpu: &Gpu, flock: &GpuFlock, pass: Pass) -> Result<&[Vec<Bound>]> {
        if !self.bound.contains_key(&pass) {
            let (shader, flag) = match pass {
                Pass::Fine(Variant::Plain) => (&DOTS, None),
                Pass::Fine(Variant::Alternative) => (&MERGED_DOTS, None),
                Pass::Broad => (&DOTS, Some(BROAD)),
                Pass::FishOwners => (&DRAW_FISH, None),
                Pass::FishPaint => (&DRAW_FISH, Some(PAINTS)),
            };
            let kernel = gpu.kernel(shader, &[&self.flags, flag.as_slice()].concat())?;
            let onto = |canvas| {
                let own = [
                    ("palette", &self.palette),
                    ("canvas", canvas),
                    ("owners", &self.owners),
                    ("starts", flock.starts()),
                ];
                flock.pages().map(|(page, _)| kernel.bind(&[&page[..], &own].concat())).collect()
            };
            let bound = gpu.guard(|| Ok(self.canvases.iter().map(onto).collect()))?;
            self.bound.insert(pass, bound);
        }
        Ok(&self.bound[&pass])
    }

    fn run(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        pass: Pass,
        marking: &Marking,
        canvas: usize,
    ) -> Result<()> {
        for (bound, (_, agents)) in self.get(&stream.gpu, flock, pass)?[canvas].iter().zip(flock.pages()) {
            stream.batch.dispatch(bound, marking, marking.brush.work(agents));
        }
        Ok(())
    }
}

pub(crate) struct Painter {
    passes: Passes,
    /// For fine marks without heads, which are trails, and for those with.
    tuners: [Tuner; 2],
    loaded: Option<Box<Paint>>,
}

impl Painter {
    /// `owners` has a word for each pixel, if the flock is of fish.
    pub(crate) fn new(
        gpu: &Gpu,
        flock: &GpuFlock,
        settings: &FlockSettings,
        canvases: &[wgpu::Buffer],
        owners: &wgpu::Buffer,
    ) -> Self {
        let flags = [(settings.blend == Blend::Over).then_some(INK), flock.directed.then_some(DIRECTED)];
        let passes = Passes {
            flags: flags.into_iter().flatten().collect(),
            canvases: canvases.into(),
            owners: owners.clone(),
            palette: gpu.storage("palette", size_of::<Paint>() as u64),
            bound: HashMap::new(),
        };
        let tuner = || Tuner::new(flock.kernels, settings.room(), Variant::Alternative);
        Self { passes, tuners: [tuner(), tuner()], loaded: None }
    }

    /// Compiles every pipeline that a change of the camera or of the flock's size could call for.
    pub(crate) fn warm_up(&mut self, gpu: &Gpu, flock: &GpuFlock, has_fish: bool) -> Result<()> {
        let fish = [Pass::FishOwners, Pass::FishPaint].into_iter().filter(|_| has_fish);
        for pass in [Pass::Fine(self.tuners[0].chosen()), Pass::Broad].into_iter().chain(fish) {
            self.passes.get(gpu, flock, pass)?;
        }
        Ok(())
    }

    pub(crate) async fn draw(
        &mut self,
        stream: &mut Stream,
        flock: &GpuFlock,
        marking: &Marking,
        paint: &Paint,
        canvas: usize,
    ) -> Result<()> {
        if self.loaded.as_deref() != Some(paint) {
            stream.write(&self.passes.palette, 0, &paint.0)?;
            self.loaded = Some(Box::new(*paint));
        }
        if marking.fish != 0 {
            stream.batch.clear(&self.passes.owners);
        }
        let mut run = |stream: &mut Stream, pass: Pass| self.passes.run(stream, flock, pass, marking, canvas);
        if marking.fish != 0 {
            run(stream, Pass::FishOwners)?;
            run(stream, Pass::FishPaint)
        } else if marking.brush.broad != 0 {
            run(stream, Pass::Broad)
        } else if marking.brush.visits > MAX_MERGED_VISITS {
            run(stream, Pass::Fine(Variant::Plain))
        } else {
            self.tuners[marking.brush.head as usize]
                .run(stream, |stream, variant| run(stream, Pass::Fine(variant)))
                .await
        }
    }
}
