//! Where the world lies in the frame.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};

use crate::error::{Error, Result};
use crate::scene::Fit;

/// Subpixels in a pixel.
pub(super) const SUBPIXELS: i32 = 256;
/// The most pixels that the world may span, seen or not. It keeps subpixel coordinates well inside an `i32`.
const LONGEST_WORLD: f64 = (1 << 20) as f64;
const MIN_ZOOM: f64 = 0.01;

/// Where a camera looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub position: DVec2,
    pub zoom: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    pub frame: UVec2,
    pub fit: Fit,
    pub lens: Lens,
    world: DVec2,
    /// The first row of the frame that the canvas holds, and the one after the last.
    rows: [u32; 2],
    /// Pixels in a point, on each axis.
    scale: DVec2,
    /// The frame's pixel at the world's origin.
    origin: DVec2,
}

impl Projection {
    /// With the whole world in view.
    pub(crate) fn new(world: DVec2, frame: UVec2, fit: Fit, rows: Range<u32>) -> Result<Self> {
        let (scale, lens) = (fit.scale(world, frame.as_dvec2()), Lens { position: world / 2.0, zoom: 1.0 });
        let span = (world * scale).max_element();
        if span > LONGEST_WORLD {
            return Err(Error::input(format!(
                "to cover the frame, the world would span {span:.0} pixels, and the limit is {LONGEST_WORLD}"
            )));
        }
        Ok(Self { frame, fit, lens, world, rows: [rows.start, rows.end], scale, origin: DVec2::ZERO }.through(lens))
    }

    /// The camera stays within half a world of the world, and zooms no further than coordinates allow.
    pub(crate) fn through(&self, Lens { position, zoom }: Lens) -> Self {
        let fitted = self.fit.scale(self.world, self.frame.as_dvec2());
        let zoom = zoom.max(MIN_ZOOM).min(LONGEST_WORLD / (self.world * fitted).max_element());
        let lens = Lens { position: position.max(-0.5 * self.world).min(1.5 * self.world), zoom };
        Self {
            lens,
            scale: fitted * zoom,
            origin: self.frame.as_dvec2() / 2.0 - lens.position * (fitted * zoom),
            ..*self
        }
    }

    pub(crate) fn rows(&self) -> Range<u32> {
        self.rows[0]..self.rows[1]
    }

    /// The size of the canvas.
    pub(crate) fn canvas(&self) -> UVec2 {
        UVec2::new(self.frame.x, self.rows[1] - self.rows[0])
    }

    /// For sizes, which have no axis.
    pub(crate) fn pixels_per_point(&self) -> f64 {
        self.scale.element_product().sqrt()
    }

    pub(crate) fn subpixels_per_point(&self) -> DVec2 {
        self.scale * f64::from(SUBPIXELS)
    }

    /// In the frame.
    pub(crate) fn pixel(&self, point: DVec2) -> DVec2 {
        self.origin + point * self.scale
    }

    pub(crate) fn point(&self, pixel: DVec2) -> DVec2 {
        (pixel - self.origin) / self.scale
    }

    /// On the canvas. It is rounded in the frame, so that strips join.
    pub(crate) fn subpixel(&self, point: DVec2) -> IVec2 {
        (self.pixel(point) * f64::from(SUBPIXELS)).round().as_ivec2() - IVec2::new(0, self.rows[0] as i32 * SUBPIXELS)
    }
}
