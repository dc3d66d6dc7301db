//! *Stamps*: marks that each have a size, an angle and a frame of their own. Twin of `shaders/raster/stamp.wgsl`, and of
//! the passes that draw them.

use fearless_simd::{Level, dispatch};
use glam::{IVec2, UVec2, UVec4};

use super::bands::{Band, Bands};
use super::brush::Brush;
use super::fish::Fish;
use super::fronts::Fronts;
use super::mark::Mark;
use super::pixel::{unpacked, widened};
use crate::gpu::uniform;
use crate::scene::SpriteLevels;

/// The largest radius of a stamp, in subpixels.
pub(crate) const MAX_STAMP_RADIUS: i32 = 1023 * 256;

uniform! {
    /// One agent, ready to draw. Lengths are in subpixels.
    struct Stamp {
        head: IVec2,
        tail: IVec2,
        /// Linear light with premultiplied alpha, at 16 bits a channel.
        color: UVec2,
        /// Half of its size. At 0 it is not drawn.
        radius: i32,
        /// The way that it faces, as a Q14 unit vector in two `i16`.
        heading: u32,
        /// The frame of its sprite, or where a fish's tail is in its beat.
        frame: u32,
        /// A stamp of a higher order is drawn in front. It is from 1 to 2^30.
        order: u32,
    }
}

uniform! {
    /// What all the stamps of one pass share.
    struct Stamper {
        /// The brush of the largest stamp.
        brush: Brush,
        /// The colour of a pixel of wet ink whose sum has overflowed.
        fallback: UVec4,
        /// 1 if the stamps differ in size, so that the brush must be resized for each.
        is_sized: u32,
        ..pad 3
    }
}

/// What stamps are drawn as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StampKind {
    /// Dots and ribbons.
    Marks,
    Fish,
    /// Sprites that are summed, in no order.
    Sprites,
    /// Sprites that cover each other, in order.
    OrderedSprites,
}

impl Stamp {
    /// Returns the colour, with channels up to 65,536.
    #[inline(always)]
    pub(super) fn light(&self) -> UVec4 {
        widened(unpacked(self.color))
    }

    /// Returns the heading as a Q15 unit vector.
    #[inline(always)]
    pub(super) fn facing(&self) -> IVec2 {
        IVec2::new((self.heading << 16) as i32 >> 16, self.heading as i32 >> 16) * 2
    }

    #[inline(always)]
    fn mark(&self) -> Mark {
        Mark { head: self.head, tail: self.tail, color: self.light() }
    }

    #[inline(always)]
    fn fish(&self) -> Fish {
        Fish { centre: self.head, heading: self.facing(), beat: self.frame, color: self.light(), id: self.order }
    }
}

impl Stamper {
    #[inline(always)]
    fn brush_for(&self, stamp: &Stamp) -> Brush {
        if self.is_sized == 0 { self.brush } else { self.brush.resized(stamp.radius) }
    }
}

impl<R: Fn(&Stamp) -> i32 + Sync> Bands<'_, Stamp, R> {
    /// Draws the stamps that reach `band`. `sprite` must be given if they are sprites.
    pub(crate) fn draw_stamps(&self, band: Band, stamper: &Stamper, kind: StampKind, sprite: Option<&SpriteLevels>) {
        match (kind, sprite) {
            (StampKind::Fish, _) => self.draw_fish_stamps(band, stamper),
            (StampKind::Sprites, Some(sprite)) => self.draw_sprites(band, stamper, sprite),
            (StampKind::OrderedSprites, Some(sprite)) => self.draw_ordered_sprites(band, stamper, sprite),
            _ if stamper.is_sized != 0 => self.draw_sized_marks(band, stamper),
            _ => self.draw_marks(band, |stamps, marks| {
                for (i, stamp) in stamps.iter().enumerate() {
                    marks.set(i, stamp.mark());
                }
            }),
        }
    }

    fn draw_sized_marks(&self, band: Band, stamper: &Stamper) {
        self.visit_nearby(&mut self.clip(band), |band, stamps| {
            dispatch!(Level::new(), _ => for stamp in stamps {
                let brush = stamper.brush_for(stamp);
                if brush.broad == 0 {
                    band.draw::<false>(&brush, &stamp.mark());
                } else {
                    band.draw::<true>(&brush, &stamp.mark());
                }
            });
        });
    }

    fn draw_fish_stamps(&self, band: Band, stamper: &Stamper) {
        let band = &mut self.clip(band);
        let mut owners = vec![0; band.pixels.len()];
        self.visit_nearby(band, |band, stamps| {
            for stamp in stamps {
                band.draw_fish::<false>(&stamper.brush_for(stamp), &mut owners, &stamp.fish());
            }
        });
        self.visit_nearby(band, |band, stamps| {
            for stamp in stamps {
                band.draw_fish::<true>(&stamper.brush_for(stamp), &mut owners, &stamp.fish());
            }
        });
    }

    fn draw_sprites(&self, band: Band, stamper: &Stamper, sprite: &SpriteLevels) {
        self.visit_nearby(&mut self.clip(band), |band, stamps| {
            dispatch!(Level::new(), _ => for stamp in stamps {
                band.add_sprite(&stamper.brush, sprite, stamp);
            });
        });
    }

    fn draw_ordered_sprites(&self, band: Band, stamper: &Stamper, sprite: &SpriteLevels) {
        let band = &mut self.clip(band);
        let mut fronts = Fronts::new(band.pixels.len());
        self.visit_nearby(band, |band, stamps| {
            dispatch!(Level::new(), _ => for stamp in stamps {
                fronts.add(band, &stamper.brush, sprite, stamp);
            });
        });
        dispatch!(Level::new(), _ => fronts.flatten(band.pixels, stamper.fallback));
    }
}
