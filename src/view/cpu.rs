//! A view's canvases on the CPU device.

use fearless_simd::{Level, dispatch};
use glam::{UVec2, UVec4};
use rayon::prelude::*;

use super::develop::Develop;
use super::layers::{Canvas, Op};
use crate::raster::{Pixel, dried, faded, faded_word, words, words_mut};
use crate::scene::Blend;
use crate::systems::terrain::Relief;
use crate::world::OnCpu;

/// Pixels in one task.
const TASK: usize = 1 << 14;

/// By [`Canvas::index`]. Those of a blend that the scene lacks are empty.
pub(super) struct CpuCanvases([Vec<Pixel>; 5]);

impl CpuCanvases {
    pub(super) fn new(pixels: usize, blends: &[Blend]) -> Self {
        Self(Canvas::ALL.map(|canvas| vec![Pixel::ZERO; if blends.contains(&canvas.blend()) { pixels } else { 0 }]))
    }

    /// Calls `change` on each stretch of `from`, with the same stretch of `onto`.
    fn pairs(&mut self, from: Canvas, onto: Canvas, change: impl Fn(&mut [Pixel], &mut [Pixel]) + Sync) {
        let Ok([from, onto]) = self.0.get_disjoint_mut([from.index(), onto.index()]) else { return };
        from.par_chunks_mut(TASK).zip(onto.par_chunks_mut(TASK)).for_each(|(from, onto)| change(from, onto));
    }

    pub(super) fn of(&mut self, canvas: Canvas) -> &mut Vec<Pixel> {
        &mut self.0[canvas.index()]
    }

    pub(super) fn run(&mut self, on: &OnCpu, op: Op) {
        match op {
            Op::Clear(canvas) => {
                self.0[canvas.index()].par_chunks_mut(TASK).for_each(|pixels| pixels.fill(Pixel::ZERO))
            }
            Op::Fade { keep: u32::MAX, .. } => {}
            Op::Fade { blend, keep } => self.0[Canvas::Trail(blend).index()].par_chunks_mut(TASK).for_each(|pixels| {
                dispatch!(Level::new(), _ => for word in words_mut(pixels) {
                    *word = faded_word(*word, keep);
                });
            }),
            Op::Keep(blend) => self.0.swap(Canvas::Trail(blend).index(), Canvas::Frame(blend).index()),
            Op::Glow { scent, glow } => glow.draw(&on.scents[scent].amounts, self.of(Canvas::Frame(Blend::Add))),
            Op::Start { blend, keep, warp } if warp.moves() => {
                let Ok([trail, frame]) =
                    self.0.get_disjoint_mut([Canvas::Trail(blend).index(), Canvas::Frame(blend).index()])
                else {
                    return;
                };
                frame.par_chunks_mut(warp.size.x as usize).enumerate().for_each(|(y, row)| {
                    row.iter_mut()
                        .zip(0..)
                        .for_each(|(pixel, x)| *pixel = faded(warp.sample(trail, UVec2::new(x, y as u32)), keep));
                });
            }
            Op::Start { blend, keep: u32::MAX, .. } => {
                self.pairs(Canvas::Trail(blend), Canvas::Frame(blend), |trail, frame| frame.copy_from_slice(trail))
            }
            Op::Start { blend, keep, .. } => self.pairs(Canvas::Trail(blend), Canvas::Frame(blend), |trail, frame| {
                dispatch!(Level::new(), _ => for (word, &old) in words_mut(frame).iter_mut().zip(words(trail)) {
                    *word = faded_word(old, keep);
                });
            }),
            Op::Draw { flock, onto, marking, paint } => {
                on.flocks[flock].draw(marking, paint, &mut self.0[onto.index()])
            }
            Op::Dry { onto, fallback } => self.pairs(Canvas::Wet, onto, |wet, dry| {
                dispatch!(Level::new(), _ => for (wet, dry) in wet.iter_mut().zip(dry) {
                    if *wet != Pixel::ZERO {
                        *dry = dried(std::mem::take(wet), *dry, fallback);
                    }
                });
            }),
        }
    }

    pub(super) fn develop<T: Send>(
        &self,
        on: &OnCpu,
        develop: &Develop,
        small: Option<&[UVec4]>,
        pixels: &mut [T],
        encode: impl Fn(&[UVec4], u32, &mut [T]) + Sync,
    ) {
        let frames = [Blend::Add, Blend::Over].map(|blend| &self.0[Canvas::Frame(blend).index()][..]);
        let relief =
            on.terrain.as_ref().map(|terrain| Relief::new(&develop.shading, terrain.cells(), develop.bloom.frame.x));
        develop.picture(relief.as_ref(), frames, small, pixels, encode);
    }
}
