//! The camera's transform from the world's points to a frame's pixels.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};

use crate::error::{Error, Result};
use crate::scene::Fit;

/// Subpixels along a pixel's side.
pub(super) const SUBPIXELS: i32 = 256;
/// The most pixels that the world may span, seen or not. It keeps subpixel coordinates well inside an `i32`.
const MAX_WORLD_PIXELS: f64 = (1 << 20) as f64;
const MIN_ZOOM: f64 = 0.01;

/// Where a camera looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    /// The point at the middle of the frame.
    pub position: DVec2,
    /// The magnification. At 1 the world is fitted to the frame.
    pub zoom: f64,
}

/// Where the world lies in a frame, and which of the frame's rows a canvas holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    /// The size of the whole frame, in pixels.
    pub frame: UVec2,
    pub fit: Fit,
    pub lens: Lens,
    /// The size of the world, in points.
    world: DVec2,
    /// The first row of the frame that the canvas holds, and the one after the last.
    rows: [u32; 2],
    /// Pixels in a point, on each axis.
    scale: DVec2,
    /// The frame's pixel at the world's origin.
    origin: DVec2,
}

impl Projection {
    /// Fits the world to the frame, centred and with no zoom. The canvas holds the frame's `rows`.
    pub(crate) fn new(world: DVec2, frame: UVec2, fit: Fit, rows: Range<u32>) -> Result<Self> {
        let scale = fit.scale(world, frame.as_dvec2());
        let span = (world * scale).max_element();
        if span > MAX_WORLD_PIXELS {
            return Err(Error::input(format!(
                "to cover the frame, the world would span {span:.0} pixels, and the limit is {MAX_WORLD_PIXELS}"
            )));
        }
        let lens = Lens { position: world / 2.0, zoom: 1.0 };
        let unplaced = Self { frame, fit, lens, world, rows: [rows.start, rows.end], scale, origin: DVec2::ZERO };
        Ok(unplaced.through(lens))
    }

    /// Returns this projection as seen through another lens. The camera is kept within half a world of the world's
    /// edges, and zooms no further than coordinates allow.
    pub(crate) fn through(&self, Lens { position, zoom }: Lens) -> Self {
        let fitted = self.fit.scale(self.world, self.frame.as_dvec2());
        let zoom = zoom.max(MIN_ZOOM).min(MAX_WORLD_PIXELS / (self.world * fitted).max_element());
        let lens = Lens { position: position.max(-0.5 * self.world).min(1.5 * self.world), zoom };
        let scale = fitted * zoom;
        let origin = self.frame.as_dvec2() / 2.0 - lens.position * scale;
        Self { lens, scale, origin, ..*self }
    }

    /// Returns the rows of the frame that the canvas holds.
    pub(crate) fn rows(&self) -> Range<u32> {
        self.rows[0]..self.rows[1]
    }

    /// Returns the size of the canvas, in pixels.
    pub(crate) fn canvas(&self) -> UVec2 {
        UVec2::new(self.frame.x, self.rows[1] - self.rows[0])
    }

    /// Returns the geometric mean of the two axes' scales. It is for sizes, which have no axis.
    pub(crate) fn pixels_per_point(&self) -> f64 {
        self.scale.element_product().sqrt()
    }

    /// Returns the scale on each axis.
    pub(crate) fn subpixels_per_point(&self) -> DVec2 {
        self.scale * f64::from(SUBPIXELS)
    }

    /// Returns where the canvas starts in the frame, in subpixels.
    pub(crate) fn canvas_corner(&self) -> IVec2 {
        IVec2::new(0, self.rows[0] as i32 * SUBPIXELS)
    }

    /// Converts a point of the world to pixels of the frame.
    pub(crate) fn pixel(&self, point: DVec2) -> DVec2 {
        self.origin + point * self.scale
    }

    /// Converts pixels of the frame to a point of the world.
    pub(crate) fn point(&self, pixel: DVec2) -> DVec2 {
        (pixel - self.origin) / self.scale
    }

    /// Converts a point of the world to subpixels of the canvas. The rounding is done in the whole frame, so that
    /// strips join.
    pub(crate) fn subpixel(&self, point: DVec2) -> IVec2 {
        let in_frame = (self.pixel(point) * f64::from(SUBPIXELS)).round().as_ivec2();
        in_frame - self.canvas_corner()
    }
}
