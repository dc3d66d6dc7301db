//! A view's canvases on the CPU device.
//!
//! A pass over a whole canvas waits on memory. So passes that keep to their own rows are fused: a thread takes one
//! band of rows through all of them while that is in its cache.

use std::collections::VecDeque;

use fearless_simd::{Level, dispatch};
use glam::{UVec2, UVec4};
use rayon::prelude::*;

use super::bloom::Bloom;
use super::composite::Composite;
use super::delivery::Picture;
use super::layers::{LayerDrawing, Side};
use super::ops::{Canvas, Op};
use super::warp::Warp;
use crate::raster::{
    Band, BandPainter, Pixel, band_rows, faded, faded_word, resolve_density, resolve_ink, words, words_mut,
};
use crate::scene::Blend;
use crate::systems::terrain::Relief;
use crate::world::Systems;

/// The canvas that scent is added to, and that bloom is made from.
const LIGHT: Canvas = Canvas::Frame(Blend::Add);
/// The Q32 fraction that leaves a trail as it is.
const KEEP_ALL: u32 = u32::MAX;

/// A view's canvases in the host's memory.
pub(super) struct CpuCanvases {
    /// The size of each canvas, in pixels.
    size: UVec2,
    /// The pixels of each canvas, by [`Canvas::index`]. The canvases of a blend that the scene lacks are empty.
    canvases: [Vec<Pixel>; 5],
    /// The canvas of each side's layers. It is empty while none of them shows.
    layers: [Vec<Pixel>; 2],
    /// Bloom's small image of the frame's light, if it was made while that was drawn and is still up to date.
    small: Option<Vec<UVec4>>,
    /// The picture that was last composited in linear light. It starts empty.
    pub linear: Vec<[u16; 4]>,
    /// The weighted sums for a mean of linear pictures. They start empty.
    #[cfg(feature = "export")]
    pub sums: Vec<[u32; 4]>,
    /// The sums for a picture of high dynamic range. They start empty.
    #[cfg(feature = "export")]
    pub hdr_sums: Vec<UVec4>,
    /// The pictures that have been sent and not yet received, oldest first.
    pub finished: VecDeque<Picture>,
}

/// The same band of rows of every canvas, which one thread draws on.
struct CanvasBands<'a> {
    /// The band of each canvas, by [`Canvas::index`].
    canvases: [&'a mut [Pixel]; 5],
    /// The row of the canvases at which the band starts.
    first_row: usize,
}

impl Op {
    /// Returns whether each band of the result depends on that band of the canvases alone, so that the operation can be
    /// fused with others.
    fn is_row_local(&self) -> bool {
        match self {
            Self::TrailToFrame { warp, .. } => !warp.moves(),
            Self::FrameToTrail(_) | Self::Glow { .. } | Self::Layers(..) => false,
            Self::Clear(_) | Self::Fade { .. } | Self::Draw { .. } | Self::Stamp { .. } | Self::ResolveInk { .. } => {
                true
            }
        }
    }
}

impl CanvasBands<'_> {
    /// Borrows the bands of two different canvases at once.
    fn pair(&mut self, first: Canvas, second: Canvas) -> [&mut [Pixel]; 2] {
        let [first, second] = self.canvases.get_disjoint_mut([first.index(), second.index()]).expect("they differ");
        [first, second]
    }

    /// Runs a row-local `op` on this band. It comes with a `painter` if it draws a flock.
    fn run(&mut self, op: &Op, painter: Option<&BandPainter>) {
        match *op {
            Op::Clear(canvas) => self.canvases[canvas.index()].fill(Pixel::ZERO),
            Op::Fade { keep: KEEP_ALL, .. } | Op::FrameToTrail(_) | Op::Glow { .. } | Op::Layers(..) => {}
            Op::Fade { blend, keep } => {
                let trail = words_mut(self.canvases[Canvas::Trail(blend).index()]);
                dispatch!(Level::new(), _ => for word in trail {
                    *word = faded_word(*word, keep);
                });
            }
            Op::TrailToFrame { blend, keep, .. } => {
                let [trail, frame] = self.pair(Canvas::Trail(blend), Canvas::Frame(blend));
                if keep == KEEP_ALL {
                    frame.copy_from_slice(trail);
                    return;
                }
                dispatch!(Level::new(), _ => for (word, &old) in words_mut(frame).iter_mut().zip(words(trail)) {
                    *word = faded_word(old, keep);
                });
            }
            Op::Draw { onto, .. } | Op::Stamp { onto, .. } => {
                if let Some(painter) = painter {
                    painter(Band { pixels: self.canvases[onto.index()], first_row: self.first_row as i32 });
                }
            }
            Op::ResolveInk { onto, fallback, is_density } => {
                let [accumulated, resolved] = self.pair(Canvas::InkAccum, onto);
                dispatch!(Level::new(), _ => for (accumulated, resolved) in accumulated.iter_mut().zip(resolved) {
                    if *accumulated != Pixel::ZERO {
                        let sum = std::mem::take(accumulated);
                        *resolved = match is_density {
                            true => resolve_density(sum, *resolved, fallback),
                            false => resolve_ink(sum, *resolved, fallback),
                        };
                    }
                });
            }
        }
    }
}

impl CpuCanvases {
    /// Allocates the canvases that are `in_use`.
    pub(super) fn new(size: UVec2, in_use: &[Canvas]) -> Self {
        let pixels = |canvas: Canvas| if in_use.contains(&canvas) { size.element_product() } else { 0 };
        Self {
            size,
            canvases: Canvas::ALL.map(|canvas| bytemuck::zeroed_vec(pixels(canvas) as usize)),
            layers: Default::default(),
            small: None,
            linear: Vec::new(),
            #[cfg(feature = "export")]
            sums: Vec::new(),
            #[cfg(feature = "export")]
            hdr_sums: Vec::new(),
            finished: VecDeque::new(),
        }
    }

    /// Returns the pixels of a canvas. The caller may change them, so bloom's small image is discarded.
    pub(super) fn pixels_mut(&mut self, canvas: Canvas) -> &mut Vec<Pixel> {
        self.small = None;
        &mut self.canvases[canvas.index()]
    }

    /// Runs `ops` in order. If they finish a frame that has a `bloom`, its small image is made on the way.
    pub(super) fn run(&mut self, systems: &Systems, ops: &[Op], bloom: Option<&Bloom>) {
        if !matches!(ops, [Op::Layers(..)]) {
            self.small = None;
        }
        let mut runs = ops.chunk_by(|a, b| a.is_row_local() && b.is_row_local()).peekable();
        while let Some(run) = runs.next() {
            match run[0] {
                Op::TrailToFrame { blend, keep, warp } if warp.moves() => self.warp(blend, keep, &warp),
                Op::FrameToTrail(blend) => {
                    self.canvases.swap(Canvas::Trail(blend).index(), Canvas::Frame(blend).index())
                }
                Op::Glow { scent, ref glow } => {
                    glow.draw(&systems.scents.on_cpu()[scent].amounts, self.pixels_mut(LIGHT))
                }
                Op::Layers(side, ref layers) => self.draw_layers(side, layers),
                _ => {
                    let is_last = runs.peek().is_none();
                    self.run_in_bands(systems, run, if is_last { bloom } else { None });
                }
            }
        }
    }

    /// Runs row-local `ops` in parallel, a band of rows to a thread. With a `bloom`, each band is then downsampled too.
    fn run_in_bands(&mut self, systems: &Systems, ops: &[Op], bloom: Option<&Bloom>) {
        let flocks = systems.flocks.on_cpu();
        let painters = ops.iter().map(|op| match op {
            Op::Draw { flock, params, tables, .. } => Some(flocks[*flock].painter(params, &tables.colors)),
            Op::Stamp { flock, stamping, .. } => Some(flocks[*flock].stamp_painter(stamping)),
            _ => None,
        });
        let painters: Vec<Option<BandPainter>> = painters.collect();
        let agents = flocks.iter().map(|flock| flock.bodies().len()).sum();
        let rows = band_rows(self.size, agents);
        let mut chunks = self.canvases.each_mut().map(|canvas| canvas.chunks_mut(rows * self.size.x as usize));
        let bands: Vec<CanvasBands> = (0..self.size.y as usize)
            .step_by(rows)
            .map(|first_row| CanvasBands {
                canvases: chunks.each_mut().map(|rest| rest.next().unwrap_or_default()),
                first_row,
            })
            .collect();
        let bloom_sums = bloom.filter(|bloom| bloom.strength != 0).map(|bloom| (bloom, bloom.blank_sums()));
        bands.into_par_iter().with_max_len(1).for_each(|mut band| {
            for (op, painter) in ops.iter().zip(&painters) {
                band.run(op, painter.as_ref());
            }
            if let Some((bloom, sums)) = &bloom_sums {
                bloom.add_rows(band.canvases[LIGHT.index()], band.first_row, sums);
            }
        });
        self.small = bloom_sums.map(|(bloom, sums)| bloom.means(sums));
    }

    /// Drops bloom's small image, since the frame's light has changed.
    #[cfg(feature = "export")]
    pub(super) fn forget_bloom(&mut self) {
        self.small = None;
    }

    /// Replaces the canvas of one `side` with these `layers`.
    fn draw_layers(&mut self, side: Side, layers: &[LayerDrawing]) {
        let canvas = &mut self.layers[side as usize];
        canvas.clear();
        for layer in layers {
            canvas.resize(self.size.element_product() as usize, Pixel::ZERO);
            layer.params.draw(&layer.gradient, layer.picture.as_deref(), canvas);
        }
    }

    /// Starts the frame as a copy of the trail, faded, and reprojected for a camera that has moved.
    fn warp(&mut self, blend: Blend, keep: u32, warp: &Warp) {
        let indices = [Canvas::Trail(blend).index(), Canvas::Frame(blend).index()];
        let [trail, frame] = self.canvases.get_disjoint_mut(indices).expect("they differ");
        frame.par_chunks_mut(warp.size.x as usize).enumerate().for_each(|(y, row)| {
            for (pixel, x) in row.iter_mut().zip(0..) {
                *pixel = faded(warp.sample(trail, UVec2::new(x, y as u32)), keep);
            }
        });
    }

    /// Composites the frame's canvases as [`composite`](Self::composite) does, and adds the result to `hdr_sums`.
    #[cfg(feature = "export")]
    pub(super) fn add_hdr_sample(&mut self, systems: Option<&Systems>, composite: &Composite) {
        let mut sums = std::mem::take(&mut self.hdr_sums);
        sums.resize(self.size.element_product() as usize, UVec4::ZERO);
        self.composite(systems, composite, None, &mut sums, |colors, _, run| {
            for (sum, color) in run.iter_mut().zip(colors) {
                *sum += *color;
            }
        });
        self.hdr_sums = sums;
    }

    /// Composites the frame's canvases into `pixels`, over any terrain that `systems` have. [`Composite::run`] describes
    /// the other arguments.
    pub(super) fn composite<T: Send>(
        &self,
        systems: Option<&Systems>,
        composite: &Composite,
        small: Option<&[UVec4]>,
        pixels: &mut [T],
        encode: impl Fn(&[UVec4], UVec2, &mut [T]) + Sync,
    ) {
        let frames = [Blend::Add, Blend::Over].map(|blend| &self.canvases[Canvas::Frame(blend).index()][..]);
        let cells = systems.and_then(|systems| systems.terrain.as_ref()).map(|terrain| terrain.arrays.cpu().cells());
        let relief = cells.map(|cells| Relief::new(&composite.shading, cells, composite.bloom.frame.x));
        composite.run(
            relief.as_ref(),
            frames,
            self.layers.each_ref().map(Vec::as_slice),
            small.or(self.small.as_deref()),
            pixels,
            encode,
        );
    }
}
