//! A flock's draw passes on a GPU, bound to one view's canvases.

use super::gpu::GpuFlock;
use super::marks::{Marking, PALETTE_SIZE, Paint};
use crate::error::Result;
use crate::gpu::{Bound, Gpu, Shader, Stream, shader};
use crate::scene::{Blend, FlockSettings, Sprite};

pub(super) const DOTS: Shader = shader!("draw", Marking, 
    ["land/overlay", "flock/body", "flock/traits", "raster/mark", "flock/marks", "flock/dots"],
    flags: [BROAD, INK, DIRECTED], constants: [PALETTE_SIZE]);
pub(super) const SHOAL: Shader = shader!("draw", Marking,
    ["land/overlay", "flock/body", "flock/traits", "raster/mark", "raster/fish", "flock/marks", "flock/shoal"],
    flags: [BROAD, INK, DIRECTED, PAINTS], constants: [PALETTE_SIZE]);

/// One kernel, for each canvas and each page, with the page's agents.
type Passes = Vec<Vec<(Bound, u32)>>;

pub(crate) struct Painter {
    /// For fine marks and broad ones; then, for fish, to find who is in front and to paint.
    passes: Vec<Passes>,
    owners: wgpu::Buffer,
    palette: wgpu::Buffer,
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
    ) -> Result<Self> {
        let (palette, ink) =
            (gpu.storage("palette", size_of::<Paint>() as u64), if settings.blend == Blend::Over { "INK" } else { "" });
        let passes = |(shader, flag): (&Shader, &str)| -> Result<Passes> {
            let kernel = gpu.kernel(shader, &[flag, ink, if flock.directed { "DIRECTED" } else { "" }])?;
            let onto = |canvas| {
                let own = [("palette", &palette), ("canvas", canvas), ("owners", owners)];
                flock.pages().map(|(page, agents)| (kernel.bind(&[&page[..], &own].concat()), agents)).collect()
            };
            Ok(canvases.iter().map(onto).collect())
        };
        let kernels = [(&DOTS, ""), (&DOTS, "BROAD"), (&SHOAL, ""), (&SHOAL, "PAINTS")].into_iter();
        let passes =
            kernels.take(if settings.sprite == Sprite::Fish { 4 } else { 2 }).map(passes).collect::<Result<_>>()?;
        Ok(Self { passes, owners: owners.clone(), palette, loaded: None })
    }

    pub(crate) fn draw(&mut self, stream: &mut Stream, marking: &Marking, paint: &Paint, canvas: usize) -> Result<()> {
        if self.loaded.as_deref() != Some(paint) {
            stream.write(&self.palette, 0, &paint.0)?;
            self.loaded = Some(Box::new(*paint));
        }
        let chosen = if marking.fish == 0 {
            &self.passes[marking.brush.broad as usize..][..1]
        } else {
            stream.batch.clear(&self.owners);
            &self.passes[2..]
        };
        for (pass, agents) in chosen.iter().flat_map(|passes| &passes[canvas]) {
            stream.batch.dispatch(pass, marking, marking.brush.work(*agents));
        }
        Ok(())
    }
}
