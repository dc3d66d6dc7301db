//! A mask as pixels in the world, and points spread evenly over it.

use glam::{DVec2, UVec2};

use super::look::Fit;
use super::mask::{Channel, MaskSettings};
use super::setting::Rect;
use super::shape::Shape;

/// The most pixels on a side. The weights of them all just fit a `u32`.
pub(super) const LONGEST_SIDE: u32 = 4096;
/// A tone this near to the ground's is a JPEG's noise, not ink.
const NOISE: u8 = 12;

/// sRGB with straight alpha, row by row.
pub(crate) struct Picture {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}

pub(crate) struct MaskImage {
    pub area: Rect,
    pub picture: Picture,
    /// Each pixel's weight, up to 255; then the sums of 2x2 squares of the level before, down to one.
    levels: Vec<(UVec2, Vec<u32>)>,
}

fn cells(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

fn luma(&[red, green, blue, _]: &[u8; 4]) -> u8 {
    ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8) as u8
}

impl Picture {
    /// The size that has `aspect`'s proportions and the most pixels.
    pub(super) fn finest(aspect: DVec2) -> UVec2 {
        (aspect * f64::from(LONGEST_SIDE) / aspect.max_element()).round().max(DVec2::ONE).as_uvec2()
    }

    fn at(&self, pixel: UVec2) -> [u8; 4] {
        self.pixels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    fn natural_channel(&self) -> Channel {
        let on_border = |at: &UVec2| at.min_element() == 0 || (at + 1).cmpeq(self.size).any();
        let mut border: Vec<_> = cells(self.size).filter(on_border).map(|at| luma(&self.at(at))).collect();
        border.sort_unstable();
        match (border[border.len() / 4], border[border.len() * 3 / 4]) {
            _ if self.pixels.iter().any(|pixel| pixel[3] < 128) => Channel::Alpha,
            (224.., _) => Channel::Dark,
            (_, ..32) => Channel::Light,
            _ => Channel::All,
        }
    }

    fn weights(&self, channel: Channel) -> Vec<u32> {
        let channel = if channel == Channel::Auto { self.natural_channel() } else { channel };
        let weigh = |pixel: &[u8; 4]| {
            let shown = |tone: u8| if tone <= NOISE { 0 } else { u32::from(tone) * u32::from(pixel[3]) / 255 };
            match channel {
                Channel::Dark => shown(255 - luma(pixel)),
                Channel::Light => shown(luma(pixel)),
                Channel::Alpha => pixel[3].into(),
                Channel::All | Channel::Auto => 255,
            }
        };
        self.pixels.iter().map(weigh).collect()
    }
}

impl MaskImage {
    /// `aspect` is the picture's proportions before it was rounded to pixels.
    pub(super) fn of_picture(picture: Picture, aspect: DVec2, settings: &MaskSettings, world: DVec2) -> Option<Self> {
        let size = aspect * settings.fit.scale(aspect, settings.size);
        let (area, mut weights) =
            (Rect { origin: settings.position - size / 2.0, size }, picture.weights(settings.channel));
        let frame = Rect { origin: settings.position - settings.size / 2.0, size: settings.size };
        let shows =
            |point: DVec2| Rect::from(world).contains(point) && (settings.fit != Fit::Cover || frame.contains(point));
        for (weight, pixel) in weights.iter_mut().zip(cells(picture.size)) {
            *weight *= u32::from(shows(area.centre_of(pixel, picture.size)));
        }
        let image = Self::new(area, picture, weights);
        Some(if settings.invert { image.inverted(world) } else { image }).filter(|image| image.total() > 0)
    }

    /// `None` if the shape has no area.
    pub(super) fn of_shape(shape: &Shape, settings: &MaskSettings, world: DVec2) -> Option<Self> {
        let (from, to, radius) = match *shape {
            Shape::Disc([x, y, radius]) => (DVec2::new(x, y), DVec2::new(x, y), radius),
            Shape::Line([x, y, x2, y2, width]) => (DVec2::new(x, y), DVec2::new(x2, y2), width / 2.0),
            Shape::Rect([x, y, width, height]) => (DVec2::new(x, y), DVec2::new(x + width, y + height), 0.0),
            Shape::Mask(_) => return None,
        };
        let area = Some(Rect { origin: from.min(to) - radius, size: (from - to).abs() + 2.0 * radius })
            .filter(|area| area.area() > 0.0)?;
        let size = (Picture::finest(area.size) / 2).max(UVec2::ONE);
        let pixel = |pixel: UVec2| {
            let (at, along) = (area.centre_of(pixel, size) - from, to - from);
            let share =
                if along == DVec2::ZERO { 0.0 } else { (at.dot(along) / along.length_squared()).clamp(0.0, 1.0) };
            let inside = matches!(shape, Shape::Rect(_)) || (at - along * share).length() <= radius;
            [255, 255, 255, 255 * u8::from(inside)]
        };
        let (position, channel) = (area.origin + area.size / 2.0, Channel::Alpha);
        let placed = MaskSettings { position, size: area.size, fit: Fit::Stretch, channel, ..settings.clone() };
        Self::of_picture(Picture { size, pixels: cells(size).map(pixel).collect() }, area.size, &placed, world)
    }

    fn new(area: Rect, picture: Picture, weights: Vec<u32>) -> Self {
        let mut levels = vec![(picture.size, weights)];
        while let Some((size, weights)) = levels.last().filter(|(size, _)| *size != UVec2::ONE) {
            let half = (size + 1) / 2;
            let mut sums = vec![0; half.element_product() as usize];
            cells(*size).zip(weights).for_each(|(at, weight)| sums[(at.y / 2 * half.x + at.x / 2) as usize] += weight);
            levels.push((half, sums));
        }
        Self { area, picture, levels }
    }

    fn inverted(&self, world: DVec2) -> Self {
        let (area, size) = (Rect::from(world), Picture::finest(world));
        let under = || cells(size).map(|pixel| self.pixel_at(area.centre_of(pixel, size)));
        let pixels = under().map(|pixel| pixel.map_or([255; 4], |pixel| self.color(pixel))).collect();
        Self::new(
            area,
            Picture { size, pixels },
            under().map(|pixel| 255 - pixel.map_or(0, |pixel| self.weight(0, pixel))).collect(),
        )
    }

    fn weight(&self, level: usize, at: UVec2) -> u32 {
        let (size, weights) = &self.levels[level];
        if at.cmplt(*size).all() { weights[(at.y * size.x + at.x) as usize] } else { 0 }
    }

    fn total(&self) -> u32 {
        self.weight(self.levels.len() - 1, UVec2::ZERO)
    }

    fn pixel_at(&self, point: DVec2) -> Option<UVec2> {
        let at = (point - self.area.origin) / self.area.size * self.picture.size.as_dvec2();
        self.area.contains(point).then(|| at.as_uvec2().min(self.picture.size - 1))
    }

    /// Opaque: how much of the mask is there shows in how many agents are.
    fn color(&self, pixel: UVec2) -> [u8; 4] {
        let [red, green, blue, _] = self.picture.at(pixel);
        [red, green, blue, 255]
    }

    /// The picture's own colour and alpha; nothing outside it.
    pub(crate) fn color_at(&self, point: DVec2) -> [u8; 4] {
        self.pixel_at(point).map_or([0; 4], |pixel| self.picture.at(pixel))
    }

    /// For each cell of a grid over the world, whether the mask is more than half there anywhere in it.
    pub(crate) fn cover(&self, world: DVec2, grid: UVec2) -> Vec<bool> {
        let solid = |pixel: &UVec2| self.weight(0, *pixel) > 128;
        let under = |cell: UVec2| self.pixel_at(Rect::from(world).centre_of(cell, grid)).filter(solid).is_some();
        let mut cover: Vec<_> = cells(grid).map(under).collect();
        let finer = (self.area.size / self.picture.size.as_dvec2()).cmplt(world / grid.as_dvec2()).any();
        for pixel in cells(self.picture.size).take_while(|_| finer).filter(solid) {
            let cell =
                (self.area.centre_of(pixel, self.picture.size) / world * grid.as_dvec2()).as_uvec2().min(grid - 1);
            cover[(cell.y * grid.x + cell.x) as usize] = true;
        }
        cover
    }

    /// The point `along` of the way through the mask's weight, in 2^-32, and its colour. The way is a Hilbert curve,
    /// so even steps give evenly spread points, and no stroke is too thin to get its share. `within` places the point
    /// inside its pixel.
    pub(crate) fn point(&self, along: u32, within: DVec2) -> (DVec2, [u8; 4]) {
        let (mut rest, mut at) = (((u64::from(along) * u64::from(self.total())) >> 32) as u32, UVec2::ZERO);
        let mut order = [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X];
        for level in (0..self.levels.len() - 1).rev() {
            let mut quarter = 0;
            while let Some(beyond) = rest.checked_sub(self.weight(level, 2 * at + order[quarter])) {
                (rest, quarter) = (beyond, quarter + 1);
            }
            at = 2 * at + order[quarter];
            match quarter {
                0 => order.swap(1, 3),
                3 => order.swap(0, 2),
                _ => {}
            }
        }
        (self.area.origin + (at.as_dvec2() + within) / self.picture.size.as_dvec2() * self.area.size, self.color(at))
    }
}
