//! The parameters of the picture.

use std::str::FromStr;

use glam::DVec2;

use crate::error::{Error, Result};
use crate::scene::schema::color::Color;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, FAR, Setting, choice};
use crate::scene::schema::value::Vector;

table! {
    /// How a world is drawn. Nothing here moves an agent.
    Look
}

impl Look {
    /// The default look: light on a dark ground, with no trails.
    pub fn new() -> Self {
        Self::default()
    }
}

choice! {
    /// How any amount of light is fitted into a pixel. Ink and the background never pass through it.
    Tone {
        /// A short shoulder, with strong contrast.
        Film = "film",
        /// A long shoulder: dense places keep their detail, and turn white only at 16 times full.
        Soft = "soft",
        /// None: light adds, and clips at full.
        Linear = "linear",
    }
}

parameters! {
    LookSettings for Look, |look| &mut look.values => {
        /// The colour behind everything. It may be "transparent".
        live background(impl Into<String>): Color = Is("\"#05060a\""), "", ANY;
        /// The half-life of trails; 0 is none.
        live trail(f64): f64 = Is("0"), "seconds", 0.0..=1e6;
        /// What added light is multiplied by as it is laid down.
        live exposure(f64): f64 = Derived("what suits the density, size, speed and trail"), "", 0.0..=500.0;
        /// The share of added light that also spreads as a glow.
        live bloom(f64): f64 = Is("0.2"), "", 0.0..=4.0;
        /// How far the glow reaches, up to a fifth of the frame.
        live bloom_radius(f64): f64 = Derived("a fortieth of the world's longer side"), "points", 0.0..=FAR;
        /// The curve from light to pixels.
        live tone(Tone): Tone = Is("\"film\""), "", ANY;
        /// Whether fine noise hides the steps in smooth gradients.
        live dither(bool): bool = Is("true"), "", ANY;
    }
}

choice! {
    /// How something is fitted to a box of other proportions: a world to a frame, or a picture to a mask's box.
    Fit {
        /// All of it shows, with bars beside it.
        Contain = "contain",
        /// It fills the box, and what sticks out is cropped.
        Cover = "cover",
        /// It is stretched to the box. Marks stay round.
        Stretch = "stretch",
    }
}

impl Fit {
    pub(crate) fn scale(self, size: DVec2, room: DVec2) -> DVec2 {
        match self {
            Self::Contain => DVec2::splat((room / size).min_element()),
            Self::Cover => DVec2::splat((room / size).max_element()),
            Self::Stretch => room / size,
        }
    }
}

impl FromStr for Fit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        (Self::read(&name.into(), &ANY))
            .map_err(|_| Error::input(format!("the fit is `{name}`, but must be contain, cover or stretch")))
    }
}

table! {
    /// Which part of the world the picture shows. Nothing here moves an agent.
    Camera
}

impl Camera {
    /// One that shows the whole world.
    pub fn new() -> Self {
        Self::default()
    }
}

parameters! {
    CameraSettings for Camera, |camera| &mut camera.values => {
        /// The point in the middle of the frame.
        live position(impl Into<Vector>): DVec2 = Derived("the middle of the world"), "points", -FAR..=FAR;
        /// At 1 the world fits the frame. It stops where the world would span a million pixels.
        live zoom(f64): f64 = Is("1"), "", 0.01..=1000.0;
        /// The name of a tank that the position goes after.
        live follow(impl Into<String>): String = Is("\"\""), "", ANY;
        /// How far behind that tank it is.
        live lag(f64): f64 = Is("0.6"), "seconds", 0.0..=1000.0;
    }
}
