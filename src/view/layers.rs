//! A view's layers: which are drawn where, and their pictures at the size that they are shown.
//!
//! The layers behind the agents share one canvas, and those in front another. A canvas is drawn again only when one of its
//! layers has changed, so a still sky costs a frame almost nothing.

use std::sync::Arc;

use glam::DAffine2;

use crate::raster::{Artwork, Gradient, LayerParams, Projection};
use crate::scene::{Fit, Kind, LayerSettings, Rect, Resolved, ResolvedMask, Texture};

/// The levels of a picture to an octave of size.
const LEVELS_AN_OCTAVE: f64 = 2.0;
/// The smallest level: a pixel of the frame for all of any picture.
const SMALLEST_LEVEL: f64 = -24.0;
/// How many levels of each picture are kept, so that one that pulses is not filtered again on every beat.
const LEVELS_KEPT: usize = 3;

/// Which of the two canvases of layers is meant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Behind,
    Front,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Behind, Self::Front];

    /// Whether `scene` has a layer on this side.
    pub(super) fn is_used(self, scene: &Resolved) -> bool {
        scene.layers.iter().any(|layer| layer.settings.front == (self == Self::Front))
    }
}

/// One layer, ready to draw.
#[derive(Clone)]
pub(super) struct LayerDrawing {
    /// The layer's index in the scene.
    pub index: usize,
    pub params: LayerParams,
    pub gradient: Gradient,
    pub picture: Option<Arc<Texture>>,
}

impl PartialEq for LayerDrawing {
    fn eq(&self, other: &Self) -> bool {
        let [picture, other_picture] = [self, other].map(|layer| layer.picture.as_ref().map(Arc::as_ptr));
        self.params == other.params && self.gradient == other.gradient && picture == other_picture
    }
}

/// A mask's picture, filtered for one range of sizes.
struct Level {
    /// The id of the mask's image.
    image: u64,
    level: i32,
    texture: Arc<Texture>,
}

/// What a view keeps of its layers from frame to frame.
#[derive(Default)]
pub(super) struct Layers {
    /// For each layer, the levels of its picture that were last used, newest last.
    pictures: Vec<Vec<Level>>,
    /// What each side's canvas holds, if that is known.
    pub drawn: [Option<Arc<[LayerDrawing]>>; 2],
}

/// Returns the part of a mask's picture that is shown: all of it, unless it is cropped to cover its box.
fn shown_part(mask: &ResolvedMask) -> Rect {
    let area = mask.image.area();
    let is_cropped = mask.settings.fit == Fit::Cover && mask.settings.shape.is_none() && !mask.settings.invert;
    let size = if is_cropped { mask.settings.size.min(area.size) } else { area.size };
    Rect { origin: area.origin + (area.size - size) / 2.0, size }
}

impl Layers {
    /// Returns the picture of the layer with this `index`, filtered for how large `to_pixels` shows its `mask`.
    fn picture(&mut self, index: usize, mask: &ResolvedMask, to_pixels: DAffine2) -> Arc<Texture> {
        let pixel = mask.image.area().size / mask.image.size().as_dvec2();
        let matrix = to_pixels.matrix2;
        let magnification = (matrix.x_axis.length() * pixel.x).max(matrix.y_axis.length() * pixel.y);
        let level = (LEVELS_AN_OCTAVE * libm::log2(magnification)).round().clamp(SMALLEST_LEVEL, 0.0) as i32;

        self.pictures.resize_with(self.pictures.len().max(index + 1), Vec::new);
        let kept = &mut self.pictures[index];
        kept.retain(|known| known.image == mask.image.id);
        let picture = match kept.iter().position(|known| known.level == level) {
            Some(place) => kept.remove(place).texture,
            None => Arc::new(mask.image.artwork(libm::exp2(f64::from(level) / LEVELS_AN_OCTAVE))),
        };
        kept.push(Level { image: mask.image.id, level, texture: picture.clone() });
        kept.drain(..kept.len().saturating_sub(LEVELS_KEPT));
        picture
    }

    /// Returns the visible layers of one `side`, as they are at `tick`. That may lie inside the last tick.
    pub(super) fn of_side(
        &mut self,
        side: Side,
        scene: &Resolved,
        projection_of: impl Fn(&LayerSettings) -> Projection,
        tick: f64,
    ) -> Arc<[LayerDrawing]> {
        let mut drawings = Vec::new();
        for (index, named) in scene.layers.iter().enumerate() {
            let layer = &named.settings;
            let on_curve = scene.on_curve(&Kind::Layer.named(&named.name).path("opacity"), tick);
            let opacity = on_curve.and_then(|opacity| opacity.as_f64()).unwrap_or(layer.opacity);
            if layer.front != (side == Side::Front) || opacity == 0.0 {
                continue;
            }
            let projection = &projection_of(layer);
            let mut picture = None;
            let mut artwork = None;
            if let Some(mask) = scene.mask(&layer.mask) {
                let pose = mask.pose_on_curves(scene, tick).unwrap_or_default();
                let texture = self.picture(index, mask, projection.to_pixels() * pose);
                artwork = Some(Artwork { pose, area: mask.image.area(), shown: shown_part(mask), size: texture.size });
                picture = Some(texture);
            }
            let params = LayerParams::new(layer, artwork.as_ref(), projection);
            drawings.push(LayerDrawing { index, params, gradient: Gradient::new(layer, opacity), picture });
        }
        drawings.into()
    }
}
