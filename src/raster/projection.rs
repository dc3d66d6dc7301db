//! The camera's transform from the world's points to a frame's pixels.

use std::ops::Range;

use glam::{DAffine2, DMat2, DVec2, IVec2, UVec2};

use crate::error::{Error, Result};
use crate::land::Affine;
use crate::math::unit_at_degrees;
use crate::scene::Fit;

/// Subpixels along a pixel's side.
pub(crate) const SUBPIXELS: i32 = 256;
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
    /// How far the picture is turned, in degrees clockwise; `None` for a camera that stays upright.
    pub angle: Option<f64>,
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
        let lens = Lens { position: world / 2.0, zoom: 1.0, angle: None };
        let unplaced = Self { frame, fit, lens, world, rows: [rows.start, rows.end], scale, origin: DVec2::ZERO };
        Ok(unplaced.through(lens))
    }

    /// Returns this projection as seen through another lens. The camera is kept within half a world of the world's
    /// edges, and zooms no further than coordinates allow.
    pub(crate) fn through(&self, Lens { position, zoom, angle }: Lens) -> Self {
        let fitted = self.fit.scale(self.world, self.frame.as_dvec2());
        let zoom = zoom.max(MIN_ZOOM).min(MAX_WORLD_PIXELS / (self.world * fitted).max_element());
        let lens = Lens { position: position.max(-0.5 * self.world).min(1.5 * self.world), zoom, angle };
        let scale = fitted * zoom;
        let origin = self.frame.as_dvec2() / 2.0 - lens.position * scale;
        Self { lens, scale, origin, ..*self }
    }

    /// Returns this projection with the world fitted to the frame in another way.
    pub(crate) fn with_fit(&self, fit: Fit) -> Self {
        Self { fit, ..*self }.through(self.lens)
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

    /// Returns the map from the frame as an upright camera would show it to the frame as it is, in pixels.
    fn turning(&self) -> DAffine2 {
        let x_axis = unit_at_degrees(self.lens.angle.unwrap_or(0.0));
        let matrix = DMat2::from_cols(x_axis, x_axis.perp());
        let middle = self.frame.as_dvec2() / 2.0;
        DAffine2::from_mat2_translation(matrix, middle - matrix * middle)
    }

    /// Returns the map from points of the world to pixels of the whole frame.
    pub(crate) fn to_pixels(self) -> DAffine2 {
        self.turning() * DAffine2::from_translation(self.origin) * DAffine2::from_scale(self.scale)
    }

    /// Returns the map from points of the world to subpixels of the whole frame.
    pub(crate) fn to_subpixels(self) -> DAffine2 {
        DAffine2::from_scale(DVec2::splat(SUBPIXELS.into())) * self.to_pixels()
    }

    /// Returns the size of the whole frame, in subpixels.
    pub(crate) fn frame_subpixels(&self) -> DVec2 {
        self.frame.as_dvec2() * f64::from(SUBPIXELS)
    }

    /// Returns in fixed point a `map` of the whole frame's subpixels, as one of the canvas's.
    pub(crate) fn on_canvas(&self, map: DAffine2) -> Affine {
        Affine::new(map, DVec2::ZERO, self.frame_subpixels()).rebased(self.canvas_corner(), self.canvas_corner())
    }

    /// Returns the map from the canvas's subpixels to those that an upright camera would have; none if this is one.
    pub(crate) fn to_upright(self) -> Affine {
        let upright = self.through(Lens { angle: None, ..self.lens });
        let map = || self.on_canvas(upright.to_subpixels() * self.to_subpixels().inverse());
        self.lens.angle.map(|_| map()).unwrap_or_default()
    }

    /// Converts a point of the world to pixels of the frame.
    pub(crate) fn pixel(&self, point: DVec2) -> DVec2 {
        self.turning().transform_point2(self.origin + point * self.scale)
    }

    /// Converts pixels of the frame to a point of the world.
    pub(crate) fn point(&self, pixel: DVec2) -> DVec2 {
        (self.turning().inverse().transform_point2(pixel) - self.origin) / self.scale
    }

    /// Converts a point of the world to subpixels of the canvas, as an upright camera shows it. The rounding is done in
    /// the whole frame, so that strips join.
    pub(crate) fn subpixel(&self, point: DVec2) -> IVec2 {
        let in_frame = ((self.origin + point * self.scale) * f64::from(SUBPIXELS)).round().as_ivec2();
        in_frame.saturating_sub(self.canvas_corner())
    }
}
