//! Where the world lies in the frame.

use std::str::FromStr;

use glam::{DVec2, IVec2, UVec2};

use crate::error::{Error, Result};

/// Subpixels in a pixel.
pub(super) const SUBPIXELS: i32 = 256;
/// The most pixels that the world may span, seen or not. It keeps subpixel coordinates well inside an `i32`.
const LONGEST_WORLD: f64 = (1 << 20) as f64;

/// What happens when the frame's aspect ratio is not the world's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// All of the world shows, with bars of background beside it.
    #[default]
    Contain,
    /// The world fills the frame, and what sticks out is cropped.
    Cover,
    /// The world is stretched to the frame. Marks stay round.
    Stretch,
}

impl FromStr for Fit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "contain" => Ok(Self::Contain),
            "cover" => Ok(Self::Cover),
            "stretch" => Ok(Self::Stretch),
            _ => Err(Error::input(format!("the fit is `{name}`, but must be contain, cover or stretch"))),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    pub frame: UVec2,
    /// Pixels in a point, on each axis.
    scale: DVec2,
    /// The pixel at the world's origin.
    origin: DVec2,
}

impl Projection {
    pub(crate) fn new(world: DVec2, frame: UVec2, fit: Fit) -> Result<Self> {
        let stretch = frame.as_dvec2() / world;
        let scale = match fit {
            Fit::Contain => DVec2::splat(stretch.min_element()),
            Fit::Cover => DVec2::splat(stretch.max_element()),
            Fit::Stretch => stretch,
        };
        let span = (world * scale).max_element();
        if span > LONGEST_WORLD {
            return Err(Error::input(format!(
                "to cover the frame, the world would span {span:.0} pixels, and the limit is {LONGEST_WORLD}"
            )));
        }
        Ok(Self { frame, scale, origin: (frame.as_dvec2() - world * scale) / 2.0 })
    }

    /// For sizes, which have no axis.
    pub(crate) fn pixels_per_point(&self) -> f64 {
        self.scale.element_product().sqrt()
    }

    pub(crate) fn subpixels_per_point(&self) -> DVec2 {
        self.scale * f64::from(SUBPIXELS)
    }

    pub(crate) fn subpixel(&self, point: DVec2) -> IVec2 {
        ((self.origin + point * self.scale) * f64::from(SUBPIXELS)).round().as_ivec2()
    }
}
