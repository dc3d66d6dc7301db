//! The canvases of a view, and what can be done to them, whichever device holds them.

use std::sync::Arc;

use glam::UVec4;

use super::warp::Warp;
use crate::raster::Glow;
use crate::scene::Blend;
use crate::systems::flock::{Marking, Paint};

/// Each of the two blends keeps its own history.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Canvas {
    Trail(Blend),
    /// The trail, with the heads and the part of a tick that one frame shows.
    Frame(Blend),
    /// One flock's ink, before it is put over what is there.
    InkAccum,
}

impl Canvas {
    pub(super) const ALL: [Self; 5] = [
        Self::Trail(Blend::Add),
        Self::Frame(Blend::Add),
        Self::Trail(Blend::Over),
        Self::Frame(Blend::Over),
        Self::InkAccum,
    ];

    pub(super) fn index(self) -> usize {
        match self {
            Self::Trail(blend) => 2 * blend as usize,
            Self::Frame(blend) => 2 * blend as usize + 1,
            Self::InkAccum => 4,
        }
    }

    pub(super) fn blend(self) -> Blend {
        match self {
            Self::Trail(blend) | Self::Frame(blend) => blend,
            Self::InkAccum => Blend::Over,
        }
    }
}

/// `keep` is a share of 2^32.
pub(super) enum Op {
    Clear(Canvas),
    Fade {
        blend: Blend,
        keep: u32,
    },
    /// Starts the frame from the faded trail.
    Start {
        blend: Blend,
        keep: u32,
        warp: Warp,
    },
    /// Makes the frame the trail.
    Keep(Blend),
    /// Adds a layer of scent to the frame's light.
    Glow {
        scent: usize,
        glow: Box<Glow>,
    },
    Draw {
        flock: usize,
        onto: Canvas,
        marking: Box<Marking>,
        paint: Arc<Paint>,
    },
    ResolveInk {
        onto: Canvas,
        fallback: UVec4,
    },
}
