//! A mask as pixels in the world, and points spread evenly over it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{DAffine2, DVec2, UVec2};

use super::mask_grid::MaskGrid;
use super::mask_quantiles::{PIXEL_BITS, Quantiles};
use super::mask_tree::{MaskTree, Square, Texel, Texels};
use crate::scene::schema::setting::Rect;
use crate::scene::schema::shape::Shape;
use crate::scene::tables::mask::MaskSettings;

/// The most pixels on a side.
pub(super) const LONGEST_SIDE: u32 = 4096;
/// A pixel is solid if its weight is above this, unless the picture has paler ink.
pub(super) const HALF_WEIGHT: u8 = 128;
const WHITE: [u8; 4] = [255; 4];

/// Returns the size in pixels that has `aspect`'s proportions, with `LONGEST_SIDE` on its longer side.
pub(super) fn finest(aspect: DVec2) -> UVec2 {
    (aspect * f64::from(LONGEST_SIDE) / aspect.max_element()).round().max(DVec2::ONE).as_uvec2()
}

/// The world that a mask is built for.
#[derive(Clone, Copy)]
pub(crate) struct Stage {
    /// The world's size.
    pub world: DVec2,
    /// Whether the parts of the mask that lie outside the world are left out.
    pub crops: bool,
}

impl Stage {
    /// Returns the rectangles that a mask is cropped to: the world, or none.
    pub(super) fn frames(self) -> Vec<Rect> {
        if self.crops { vec![self.world.into()] } else { Vec::new() }
    }
}

/// A grid of pixels over a rectangle of the world.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub area: Rect,
    pub size: UVec2,
}

/// A rectangle of pixels: its columns, and its rows.
pub(super) struct Window([Range<u32>; 2]);

impl Placement {
    fn centre_of(&self, pixel: UVec2) -> DVec2 {
        self.area.centre_of(pixel, self.size)
    }

    /// Returns the pixel under `point`, or the nearest.
    fn nearest_pixel(&self, point: DVec2) -> UVec2 {
        ((point - self.area.origin) / self.area.size * self.size.as_dvec2()).as_uvec2().min(self.size - 1)
    }

    /// Returns a point for each column (`axis` 0) or row (1), whose coordinate on that axis is the middle of its
    /// pixels.
    fn centres(&self, axis: usize) -> impl Iterator<Item = DVec2> {
        (0..self.size[axis]).map(|line| self.centre_of(UVec2::splat(line)))
    }

    /// Returns the pixels whose middles are inside every one of `frames`.
    pub(super) fn window(&self, frames: &[Rect]) -> Window {
        Window([0, 1].map(|axis| {
            let is_before = |at: &DVec2| frames.iter().any(|frame| at[axis] < frame.origin[axis]);
            let is_within = |at: &DVec2| frames.iter().all(|frame| at[axis] <= (frame.origin + frame.size)[axis]);
            let start = self.centres(axis).take_while(is_before).count() as u32;
            let end = self.centres(axis).take_while(is_within).count() as u32;
            start..end
        }))
    }
}

impl Window {
    pub(crate) fn holds(&self, pixel: UVec2) -> bool {
        self.0[0].contains(&pixel.x) && self.0[1].contains(&pixel.y)
    }

    pub(super) fn holds_all(&self, square: Square) -> bool {
        self.holds(square.corner) && self.holds(square.last())
    }

    fn holds_none(&self, square: Square) -> bool {
        (0..2).any(|axis| square.last()[axis] < self.0[axis].start || square.corner[axis] >= self.0[axis].end)
    }

    /// Whether the window's edge passes through `square`.
    pub(super) fn cuts(&self, square: Square) -> bool {
        !self.holds_all(square) && !self.holds_none(square)
    }
}

/// The pixels of a shape: those within `radius` of the segment between `from` and `to`; or, with no radius, the whole
/// placement.
struct ShapeTexels {
    placement: Placement,
    shown: Window,
    color: [u8; 4],
    from: DVec2,
    to: DVec2,
    radius: Option<f64>,
}

impl ShapeTexels {
    fn distance_to(&self, point: DVec2) -> f64 {
        let at = point - self.from;
        let along = self.to - self.from;
        let share = if along == DVec2::ZERO { 0.0 } else { (at.dot(along) / along.length_squared()).clamp(0.0, 1.0) };
        (at - along * share).length()
    }
}

impl Texels for ShapeTexels {
    fn size(&self) -> UVec2 {
        self.placement.size
    }

    fn texel(&self, pixel: UVec2) -> Texel {
        let is_inside = self.radius.is_none_or(|radius| self.distance_to(self.placement.centre_of(pixel)) <= radius);
        let [red, green, blue, alpha] = self.color;
        Texel {
            color: [red, green, blue, alpha * u8::from(is_inside)],
            weight: 255 * u8::from(is_inside && self.shown.holds(pixel)),
        }
    }

    fn is_even(&self, square: Square) -> bool {
        let [first, last] = [square.corner, square.last()].map(|pixel| self.placement.centre_of(pixel));
        // The margin is for rounding, which is relative to the coordinates.
        let reach = 0.51 * first.distance(last) + 1e-14 * (self.from.length() + self.to.length());
        let misses_rim = |radius: f64| (self.distance_to(first.midpoint(last)) - radius).abs() > reach;
        !self.shown.cuts(square) && self.radius.is_none_or(misses_rim)
    }
}

/// The pixels of an inverted mask: all of the world that is not in `mask`.
struct InverseTexels<'a> {
    placement: Placement,
    mask: &'a MaskImage,
    /// The pixels that lie on the mask's picture.
    on_mask: Window,
    /// Whether the mask is a file, and so has colours of its own. Text is clear black between its letters.
    has_colors: bool,
}

impl InverseTexels<'_> {
    /// Returns the mask's own pixel that lies under `pixel` of the inverse.
    fn under(&self, pixel: UVec2) -> UVec2 {
        self.mask.placement.nearest_pixel(self.placement.centre_of(pixel))
    }
}

impl Texels for InverseTexels<'_> {
    fn size(&self) -> UVec2 {
        self.placement.size
    }

    fn texel(&self, pixel: UVec2) -> Texel {
        if !self.on_mask.holds(pixel) {
            return Texel { color: self.mask.beyond, weight: 255 };
        }
        let texel = self.mask.tree().texel(self.under(pixel));
        let color = if self.has_colors { opaque(texel.color) } else { self.mask.beyond };
        Texel { color, weight: 255 - texel.weight }
    }

    fn is_even(&self, square: Square) -> bool {
        self.on_mask.holds_none(square)
            || self.on_mask.holds_all(square)
                && self.mask.tree().is_even(self.under(square.corner), self.under(square.last()))
    }
}

fn opaque([red, green, blue, _]: [u8; 4]) -> [u8; 4] {
    [red, green, blue, 255]
}

/// A mask's pixels, and where they lie in the world.
pub(crate) struct MaskImage {
    /// A number that no other image in the process has, by which what was made from it is known to be current.
    pub id: u64,
    pub(super) placement: Placement,
    /// The pixels as a quadtree and as a plain grid. A still mask starts with the tree, and a moving one with the grid.
    /// The other is made when it is first needed.
    tree: OnceLock<MaskTree>,
    grid: OnceLock<Arc<MaskGrid>>,
    /// What spreads points over the picture of a moving mask. A still mask has none.
    quantiles: Option<Quantiles>,
    /// A pixel whose weight is above this is solid: it makes walls and goals.
    solid_above: u8,
    /// The colour of the world outside the picture, if the mask is inverted.
    pub(super) beyond: [u8; 4],
    pub(super) is_inverted: bool,
}

fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl MaskImage {
    fn still(placement: Placement, tree: MaskTree, solid_above: u8, beyond: [u8; 4]) -> Self {
        let tree = tree.into();
        Self {
            id: next_id(),
            placement,
            tree,
            grid: OnceLock::new(),
            quantiles: None,
            solid_above,
            beyond,
            is_inverted: false,
        }
    }

    /// Builds one picture of a moving mask. It may cover nothing.
    #[cfg(feature = "masks")]
    pub(super) fn moving(placement: Placement, grid: MaskGrid) -> Self {
        Self {
            id: next_id(),
            placement,
            tree: OnceLock::new(),
            quantiles: Some(Quantiles::new(&grid)),
            grid: Arc::new(grid).into(),
            solid_above: HALF_WEIGHT,
            beyond: WHITE,
            is_inverted: false,
        }
    }

    /// Builds a mask from its pixels, inverted if `settings` say so; `None` if it covers nothing.
    pub(super) fn new(
        placement: Placement,
        texels: &impl Texels,
        solid_above: u8,
        settings: &MaskSettings,
        world: DVec2,
    ) -> Option<Self> {
        let beyond = if settings.file.is_empty() { opaque(settings.color.0) } else { WHITE };
        let image = Self::still(placement, MaskTree::new(texels), solid_above, beyond);
        let image = if settings.invert { image.inverted(world, !settings.file.is_empty()) } else { image };
        (image.tree().weight() > 0).then_some(image)
    }

    /// Builds the mask of a shape; `None` if it covers nothing.
    pub(crate) fn of_shape(shape: &Shape, settings: &MaskSettings, stage: Stage) -> Option<Self> {
        let (from, to, radius) = match *shape {
            Shape::Disc([x, y, radius]) => (DVec2::new(x, y), DVec2::new(x, y), Some(radius)),
            Shape::Line([x, y, x2, y2, width]) => (DVec2::new(x, y), DVec2::new(x2, y2), Some(width / 2.0)),
            Shape::Rect([x, y, width, height]) => (DVec2::new(x, y), DVec2::new(x + width, y + height), None),
            Shape::Mask(_) => return None,
        };
        let margin = radius.unwrap_or(0.0);
        let area = Rect { origin: from.min(to) - margin, size: (from - to).abs() + 2.0 * margin };
        if area.area() <= 0.0 {
            return None;
        }
        let drawn = Placement { area, size: (finest(area.size) / 2).max(UVec2::ONE) };
        // It is placed by its middle, as a picture is. Digests depend on how that rounds.
        let origin = area.origin + area.size / 2.0 - area.size / 2.0;
        let placement = Placement { area: Rect { origin, ..area }, ..drawn };
        let shown = placement.window(&stage.frames());
        let texels = ShapeTexels { placement: drawn, shown, color: settings.color.0, from, to, radius };
        Self::new(placement, &texels, HALF_WEIGHT, settings, stage.world)
    }

    fn inverted(&self, world: DVec2, has_colors: bool) -> Self {
        let placement = Placement { area: world.into(), size: finest(world) };
        let on_mask = placement.window(&[self.placement.area]);
        let texels = InverseTexels { placement, mask: self, on_mask, has_colors };
        let solid_above = if self.solid_above == HALF_WEIGHT { HALF_WEIGHT } else { 254 - self.solid_above };
        Self { is_inverted: true, ..Self::still(placement, MaskTree::new(&texels), solid_above, self.beyond) }
    }

    pub(super) fn tree(&self) -> &MaskTree {
        self.tree.get_or_init(|| MaskTree::new(&**self.grid()))
    }

    /// Returns what spreads points over the picture, if it is a moving mask's.
    pub(crate) fn quantiles(&self) -> Option<&Quantiles> {
        self.quantiles.as_ref()
    }

    /// Whether this is a picture of a moving mask in which there is next to nothing.
    pub(crate) fn is_blank(&self) -> bool {
        self.quantiles().is_some_and(|quantiles| quantiles.is_blank)
    }

    /// Returns the rectangle that the picture lies on.
    pub(crate) fn area(&self) -> Rect {
        self.placement.area
    }

    /// Returns the mask as a grid that a shader can read.
    pub(crate) fn grid(&self) -> &Arc<MaskGrid> {
        self.grid.get_or_init(|| Arc::new(MaskGrid::new(self)))
    }

    /// Returns the memory that the mask takes.
    pub(crate) fn bytes(&self) -> u64 {
        self.tree().bytes()
    }

    /// Returns the picture's own colour and alpha at `point`; all zero outside the picture.
    pub(crate) fn color_at(&self, point: DVec2) -> [u8; 4] {
        if self.placement.area.contains(point) {
            self.tree().texel(self.placement.nearest_pixel(point)).color
        } else {
            [0; 4]
        }
    }

    /// Returns how much of the mask is at `point`, from 0 to 1.
    pub(crate) fn strength_at(&self, point: DVec2) -> f64 {
        let weight = || self.tree().texel(self.placement.nearest_pixel(point)).weight;
        if self.placement.area.contains(point) { f64::from(weight()) / 255.0 } else { 0.0 }
    }

    /// Returns the share that is not solid of the pixels that have any weight.
    pub(crate) fn faint_share(&self) -> f64 {
        let mut faint = 0;
        let mut solid = 0;
        self.tree().each_square(|square, texel| match texel.weight {
            0 => {}
            weight if weight > self.solid_above => solid += square.side * square.side,
            _ => faint += square.side * square.side,
        });
        f64::from(faint) / f64::from(faint + solid)
    }

    /// Returns, for each cell of a `grid` over the `world`, row by row, whether any of the mask in it is solid.
    pub(crate) fn cover(&self, world: DVec2, grid: UVec2) -> Vec<bool> {
        let picture = self.placement;
        let cells = Placement { area: world.into(), size: grid };
        let is_finer = (picture.area.size / picture.size.as_dvec2()).cmplt(world / grid.as_dvec2()).any();
        let Window(on_picture) = cells.window(&[picture.area]);
        // For each axis: the pixel under each cell's middle, and the cell under each pixel's.
        let pixel_of =
            [0, 1].map(|axis| cells.centres(axis).map(|at| picture.nearest_pixel(at)[axis]).collect::<Vec<_>>());
        let cell_of =
            [0, 1].map(|axis| picture.centres(axis).map(|at| cells.nearest_pixel(at)[axis]).collect::<Vec<_>>());

        let mut cover = vec![false; grid.element_product() as usize];
        self.tree().each_square(|square, texel| {
            if texel.weight <= self.solid_above {
                return;
            }
            let pixels = |axis: usize| square.corner[axis]..square.corner[axis] + square.side;
            let centred_in_square = |axis: usize| {
                let first_at = |pixel: u32| pixel_of[axis].partition_point(|&under| under < pixel) as u32;
                first_at(pixels(axis).start).max(on_picture[axis].start)
                    ..first_at(pixels(axis).end).min(on_picture[axis].end)
            };
            let columns = centred_in_square(0);
            for row in centred_in_square(1) {
                for column in columns.clone() {
                    cover[(row * grid.x + column) as usize] = true;
                }
            }
            let under_square = |axis: usize| {
                let cells = &cell_of[axis][pixels(axis).start as usize..pixels(axis).end as usize];
                cells.chunk_by(|a, b| a == b).map(|run| run[0])
            };
            // A stroke may be thinner than a cell, and miss its middle.
            if is_finer {
                for row in under_square(1) {
                    for column in under_square(0) {
                        cover[(row * grid.x + column) as usize] = true;
                    }
                }
            }
        });
        cover
    }

    /// Does what [`cover`](Self::cover) does, for a mask that `pose` takes to another place in the world.
    pub(crate) fn cover_in_pose(&self, pose: DAffine2, world: DVec2, grid: UVec2) -> Vec<bool> {
        let cells = Placement { area: world.into(), size: grid };
        let picture = self.placement;
        let to_picture = pose.inverse();
        let is_solid = |index: u32| {
            let point = to_picture.transform_point2(cells.centre_of(UVec2::new(index % grid.x, index / grid.x)));
            picture.area.contains(point) && self.tree().texel(picture.nearest_pixel(point)).weight > self.solid_above
        };
        let mut cover: Vec<bool> = (0..grid.element_product()).map(is_solid).collect();
        // A stroke may be thinner than a cell, and miss its middle.
        self.tree().each_square(|square, texel| {
            let point = pose.transform_point2(picture.centre_of(square.corner + square.side / 2));
            if texel.weight > self.solid_above && cells.area.contains(point) {
                let cell = cells.nearest_pixel(point);
                cover[(cell.y * grid.x + cell.x) as usize] = true;
            }
        });
        cover
    }

    /// Returns the point that is `along` of the way through the mask's weight, in 2^-32, and its colour. The way is a
    /// Hilbert curve, so even steps give evenly spread points, and no stroke is too thin to get its share. `within`
    /// places the point inside its pixel. The colour is opaque: how much of the mask is there shows in how many agents
    /// are.
    ///
    /// In a moving mask the way runs from left to right, and `within.y` picks the place in that column.
    pub(crate) fn point(&self, along: u32, within: DVec2) -> (DVec2, [u8; 4]) {
        if let Some(quantiles) = self.quantiles() {
            return self.point_at(quantiles.place(UVec2::new(along, libm::ldexp(within.y, 32) as u32)));
        }
        let weight = (u64::from(along) * u64::from(self.tree().weight())) >> 32;
        let pixel = self.tree().pixel_along(weight as u32);
        let Placement { area, size } = self.placement;
        let point = area.origin + (pixel.as_dvec2() + within) / size.as_dvec2() * area.size;
        (point, opaque(self.tree().texel(pixel).color))
    }

    /// Returns the point at a `place` that [`Quantiles::place`] gave, and its colour.
    pub(crate) fn point_at(&self, place: UVec2) -> (DVec2, [u8; 4]) {
        let Placement { area, size } = self.placement;
        let point = area.origin + place.as_dvec2() / (size << PIXEL_BITS).as_dvec2() * area.size;
        (point, opaque(self.grid().texel(place >> PIXEL_BITS).color))
    }
}
