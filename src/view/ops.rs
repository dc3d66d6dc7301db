//! The canvases of a view, and what can be done to them, whichever device holds them.

use std::sync::Arc;

use glam::UVec4;

use super::layers::{LayerDrawing, Side};
use super::warp::Warp;
use crate::raster::Glow;
use crate::scene::{Blend, Resolved};
use crate::systems::flock::{MarkParams, Stamping, StyleTables};

/// Names one of a view's canvases. Light (`Blend::Add`) and ink (`Blend::Over`) each have a trail and a frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Canvas {
    /// The fading marks of earlier ticks, which last from frame to frame.
    Trail(Blend),
    /// The trail, with the heads and the part of a tick that one frame shows.
    Frame(Blend),
    /// One flock's wet ink, while it is summed and before it is laid over a trail or a frame.
    InkAccum,
}

impl Canvas {
    /// Every canvas, in order of [`index`](Self::index).
    pub(super) const ALL: [Self; 5] = [
        Self::Trail(Blend::Add),
        Self::Frame(Blend::Add),
        Self::Trail(Blend::Over),
        Self::Frame(Blend::Over),
        Self::InkAccum,
    ];

    /// Returns the canvas's place in a device's array of canvases.
    pub(super) fn index(self) -> usize {
        match self {
            Self::Trail(blend) => 2 * blend as usize,
            Self::Frame(blend) => 2 * blend as usize + 1,
            Self::InkAccum => 4,
        }
    }

    /// Returns the canvases that a `scene` with these `blends` needs. A 3D one keeps its trails on none.
    pub(super) fn in_use(scene: &Resolved, blends: &[Blend]) -> Vec<Self> {
        let is_used = |canvas: &Self| {
            blends.contains(&canvas.blend()) && !(scene.world.is_3d() && matches!(canvas, Self::Trail(_)))
        };
        Self::ALL.into_iter().filter(is_used).collect()
    }

    /// Returns the blend that the canvas serves.
    fn blend(self) -> Blend {
        match self {
            Self::Trail(blend) | Self::Frame(blend) => blend,
            Self::InkAccum => Blend::Over,
        }
    }
}

/// One operation on the canvases, which a view queues and a device runs.
pub(super) enum Op {
    /// Sets a canvas to zero.
    Clear(Canvas),
    /// Fades the trail in place.
    Fade {
        blend: Blend,
        /// The fraction of the trail that is left, in Q32.
        keep: u32,
    },
    /// Starts the frame as a copy of the trail, faded and warped.
    TrailToFrame {
        blend: Blend,
        /// The fraction of the trail that is left, in Q32.
        keep: u32,
        warp: Warp,
    },
    /// Replaces the trail with the frame, and may leave anything in the frame.
    FrameToTrail(Blend),
    /// Adds a layer of scent to the frame's light.
    Glow {
        /// The layer's index in the world.
        scent: usize,
        glow: Box<Glow>,
    },
    /// Draws a flock's marks or fish.
    Draw {
        /// The flock's index in the world.
        flock: usize,
        onto: Canvas,
        params: Box<MarkParams>,
        tables: Arc<StyleTables>,
    },
    /// Draws a styled flock.
    Stamp {
        /// The flock's index in the world.
        flock: usize,
        onto: Canvas,
        stamping: Box<Stamping>,
    },
    /// Replaces one side's canvas of layers.
    Layers(Side, Arc<[LayerDrawing]>),
    /// Lays the wet ink of [`Canvas::InkAccum`] over a canvas, and clears it.
    ResolveInk {
        onto: Canvas,
        /// The colour of a pixel whose sum has overflowed.
        fallback: UVec4,
        /// Whether it was summed as optical density, and not as coats.
        is_density: bool,
    },
}
