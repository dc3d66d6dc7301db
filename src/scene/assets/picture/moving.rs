//! A mask that moves: the grid that its pictures are fitted to, and their weights.

use glam::{DVec2, UVec2};
use image::{ImageBuffer, Rgba, RgbaImage, imageops};

use super::channel::weight;
use super::footage::Footage;
use crate::error::Diagnostic;
use crate::scene::assets::files::Loader;
use crate::scene::assets::mask_grid::MaskGrid;
use crate::scene::assets::mask_image::{HALF_WEIGHT, MaskImage, Placement, Stage, Window};
use crate::scene::schema::setting::Rect;
use crate::scene::schema::table::Table;
use crate::scene::tables::look::Fit;
use crate::scene::tables::mask::{Channel, MaskSettings};
use crate::scene::timeline::pixels::Pixels;

/// What stays the same while a mask's picture changes.
pub(crate) struct MovingMask {
    /// The grid of pixels over the mask's box.
    placement: Placement,
    /// The pixels that lie in the world.
    shown: Window,
    pub(super) settings: MaskSettings,
    /// The frames of the mask's `file`, if it has one.
    pub footage: Option<Footage>,
}

/// Returns the picture that `rgba` holds, fitted to a grid of another `size`. What it leaves bare is clear.
pub(crate) fn resized(rgba: &[u8], own_size: UVec2, size: UVec2, fit: Fit) -> RgbaImage {
    let source = ImageBuffer::<Rgba<u8>, _>::from_raw(own_size.x, own_size.y, rgba).expect("the bytes are whole rows");
    let scale = fit.scale(own_size.as_dvec2(), size.as_dvec2());
    let kept = (size.as_dvec2() / scale).round().as_uvec2().clamp(UVec2::ONE, own_size);
    let drawn = (own_size.as_dvec2() * scale).round().as_uvec2().clamp(UVec2::ONE, size);
    let cut_off = (own_size - kept) / 2;
    let middle = imageops::crop_imm(&source, cut_off.x, cut_off.y, kept.x, kept.y);
    let margin = (size - drawn) / 2;
    let mut fitted = RgbaImage::new(size.x, size.y);
    imageops::replace(&mut fitted, &imageops::thumbnail(&*middle, drawn.x, drawn.y), margin.x.into(), margin.y.into());
    fitted
}

impl MovingMask {
    /// Lays out the mask's grid, and reads its file if it has one.
    pub(crate) fn new(
        table: &Table,
        settings: &MaskSettings,
        stage: Stage,
        tick_rate: u32,
        loader: &mut Loader,
    ) -> Result<Self, Diagnostic> {
        if settings.channel == Channel::Figure {
            let mistake = table.mistake("channel", "is \"figure\", which is only for a still picture");
            return Err(mistake.with_help("use \"light\", \"dark\" or \"alpha\", and a `threshold`"));
        }
        let size = settings.size * f64::from(settings.resolution) / settings.size.max_element();
        let placement = Placement {
            area: Rect { origin: settings.position - settings.size / 2.0, size: settings.size },
            size: size.round().max(DVec2::ONE).as_uvec2(),
        };
        let shown = placement.window(&stage.frames());
        let mut mask = Self { placement, shown, settings: settings.clone(), footage: None };
        if !settings.file.is_empty() {
            let footage = Footage::read(&mask, tick_rate, loader);
            mask.footage = Some(footage.map_err(|error| error.about(table.path("file")))?);
        }
        Ok(mask)
    }

    /// Returns the columns and rows of the mask's grid.
    pub(crate) fn size(&self) -> UVec2 {
        self.placement.size
    }

    /// Returns the weight of each pixel of a picture in colour.
    fn weights(&self, rgba: &[u8]) -> impl Iterator<Item = u8> {
        let channel = if self.settings.channel == Channel::Auto { Channel::Light } else { self.settings.channel };
        let flipped_bits = if self.settings.invert { 255 } else { 0 };
        rgba.as_chunks().0.iter().map(move |&color| weight(channel, color) ^ flipped_bits)
    }

    /// Returns `pixels` at the size of the grid, and as a silhouette if the mask has a `threshold`. Fitting the result
    /// again changes nothing.
    pub(crate) fn fitted(&self, pixels: &Pixels) -> crate::Result<Pixels> {
        let own_size = UVec2::from(pixels.size());
        let stays_in_color = !pixels.is_silhouette() && self.settings.threshold == 0.0;
        if own_size == self.size() && (stays_in_color || pixels.is_silhouette()) {
            return Ok(pixels.clone());
        }
        let mut rgba = pixels.rgba()?;
        if own_size != self.size() {
            rgba = resized(&rgba, own_size, self.size(), self.settings.fit).into_raw().into();
        }
        if stays_in_color {
            return Pixels::new(self.size().into(), rgba);
        }
        let is_there: Vec<bool> = if pixels.is_silhouette() {
            rgba.as_chunks().0.iter().map(|&[_, _, _, alpha]| alpha >= HALF_WEIGHT).collect()
        } else {
            let least = (255.0 * self.settings.threshold).ceil() as u8;
            self.weights(&rgba).map(|weight| weight >= least).collect()
        };
        Ok(Pixels::silhouette(self.size(), &is_there))
    }

    /// Returns the mask as `pixels` make it, which must have been [`fitted`](Self::fitted).
    pub(crate) fn image(&self, pixels: &Pixels) -> Result<MaskImage, Diagnostic> {
        let rgba = pixels.rgba()?;
        let words = rgba.as_chunks().0.iter().map(|&color| u32::from_le_bytes(color));
        let size = self.size();
        let mut grid = if pixels.is_silhouette() {
            let color = u32::from_le_bytes(self.settings.color.0);
            let colors = words.clone().map(|word| word & color).collect();
            MaskGrid { size, colors, weights: words.map(|word| word & 255).collect() }
        } else {
            MaskGrid { size, colors: words.collect(), weights: self.weights(&rgba).map(u32::from).collect() }
        };
        if !self.shown.holds(UVec2::ZERO) || !self.shown.holds(size - 1) {
            for (weight, index) in grid.weights.iter_mut().zip(0..) {
                *weight *= u32::from(self.shown.holds(UVec2::new(index % size.x, index / size.x)));
            }
        }
        Ok(MaskImage::moving(self.placement, grid))
    }

    /// Returns the mask as it is before any picture has come.
    pub(crate) fn blank_image(&self) -> MaskImage {
        let zeros = vec![0; self.size().element_product() as usize];
        MaskImage::moving(self.placement, MaskGrid { size: self.size(), colors: zeros.clone(), weights: zeros })
    }
}
