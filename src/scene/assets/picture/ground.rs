//! The ground that a logo stands on: a colour, or a gradient, that is found along the picture's edge.

use glam::{DMat3, DVec3, UVec2};

use super::Picture;
use super::backdrop::Backdrop;

/// A colour this near to the ground's is a JPEG's noise, not ink. Distances are the largest difference in a channel.
pub(super) const NOISE: u8 = 12;
/// Ink this far from the ground counts in full, however much further other ink is.
const FULL_CONTRAST: u8 = 96;
/// A level from which a colour is taken for white.
pub(super) const PALE: u8 = 224;
/// A frame is thinner than the picture's shorter side divided by this.
const FRAMES_ACROSS: u32 = 16;
/// Likewise for a hairline, as a screenshot or a loose crop has.
const HAIRLINES_ACROSS: u32 = 80;
/// The most pixels that are looked at along each side, to judge a picture.
const SAMPLES: u32 = 512;

/// Some pixels, evenly over a picture.
fn samples(size: UVec2) -> impl Iterator<Item = UVec2> {
    lines(size.y).flat_map(move |y| lines(size.x).map(move |x| UVec2::new(x, y)))
}

fn lines(length: u32) -> impl Iterator<Item = u32> {
    (0..length).step_by(length.div_ceil(SAMPLES) as usize)
}

pub(super) fn is_opaque(color: [u8; 4]) -> bool {
    color[3] >= 128
}

/// The outermost opaque pixels of some rows and columns.
fn outline(picture: &Picture) -> Vec<UVec2> {
    let size = picture.size;
    let mut outline = Vec::new();
    let mut add_ends = |length: u32, pixel: &dyn Fn(u32) -> UVec2| {
        let mut opaque = (0..length).map(pixel).filter(|&at| picture.is_opaque_at(at));
        outline.extend(opaque.next());
        outline.extend(opaque.next_back());
    };
    lines(size.y).for_each(|y| add_ends(size.x, &|x| UVec2::new(x, y)));
    lines(size.x).for_each(|x| add_ends(size.y, &|y| UVec2::new(x, y)));
    outline
}

/// The colour of a ground at each pixel.
enum Surface {
    /// Times (x, y, 1), it gives the colour.
    Plane(DMat3),
    Curved(Backdrop),
}

pub(super) struct Ground {
    surface: Surface,
    /// The distance from the surface's colour at which ink counts in full.
    full: u8,
    /// So many pixels along the picture's edge are the remains of a crop, and neither ground nor ink.
    margin: u32,
}

fn homogeneous(pixel: UVec2) -> DVec3 {
    pixel.as_dvec2().extend(1.0)
}

impl Ground {
    fn of_plane(plane: DMat3) -> Self {
        Self { surface: Surface::Plane(plane), full: FULL_CONTRAST, margin: 0 }
    }

    /// The median colour of `pixels`.
    fn flat(picture: &Picture, pixels: &[UVec2]) -> Self {
        let median = |channel: usize| {
            let mut levels: Vec<u8> = pixels.iter().map(|&at| picture.at(at)[channel]).collect();
            levels.sort_unstable();
            f64::from(levels.get(levels.len() / 2).copied().unwrap_or(0))
        };
        Self::of_plane(DMat3::from_cols(DVec3::ZERO, DVec3::ZERO, DVec3::from_array(std::array::from_fn(median))))
    }

    /// The gradient that is nearest to `pixels`, by least squares.
    fn sloping(picture: &Picture, pixels: &[UVec2]) -> Option<Self> {
        let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
        let moments: DMat3 = pixels.iter().map(|&at| outer(homogeneous(at), homogeneous(at))).sum();
        let colors: DMat3 = pixels.iter().map(|&at| outer(picture.rgb_at(at), homogeneous(at))).sum();
        Some(colors * moments.inverse()).filter(DMat3::is_finite).map(Self::of_plane)
    }

    /// The ground inside a frame of this colour, which is less than `inset` pixels thick: one other colour runs just
    /// within it, and has ink on it.
    fn inside_frame(&self, picture: &Picture, inset: u32) -> Option<Self> {
        let inner = picture.size.saturating_sub(UVec2::splat(2 * inset));
        if inner.min_element() <= 2 * inset {
            return None;
        }
        let across = lines(inner.x).flat_map(|x| [UVec2::new(x, 0), UVec2::new(x, inner.y - 1)]);
        let down = lines(inner.y).flat_map(|y| [UVec2::new(0, y), UVec2::new(inner.x - 1, y)]);
        let ring: Vec<UVec2> = across.chain(down).map(|at| at + inset).collect();
        let ground = Self::flat(picture, &ring);
        let is_bare = |&at: &UVec2| picture.is_opaque_at(at) && ground.distance(picture, at) <= NOISE;
        let inside_of_frame = ring.iter().filter(|at| is_bare(at) && self.distance(picture, **at) > 2 * NOISE).count();
        if 5 * inside_of_frame < 4 * ring.len() {
            return None;
        }
        // The middle, since a frame's round corners reach further in than its sides.
        let middle = || samples(inner - 2 * inset).map(|at| at + 2 * inset);
        let inked = middle().filter(|at| !is_bare(at)).count();
        (50 * inked > middle().count()).then_some(ground)
    }

    /// The ground inside a hairline of this colour, or else inside a frame. A wider pale edge is paper, and no frame.
    fn inside_edge(&self, picture: &Picture) -> Option<Self> {
        let side = picture.size.min_element();
        let margin = (side / HAIRLINES_ACROSS).max(1);
        if let Some(ground) = self.inside_frame(picture, margin) {
            return Some(Self { margin, ..ground });
        }
        let is_paper = self.color_at(UVec2::ZERO).min_element() >= f64::from(PALE);
        self.inside_frame(picture, side / FRAMES_ACROSS).filter(|_| !is_paper)
    }

    /// How many of `pixels` have its colour.
    fn fit(&self, picture: &Picture, pixels: &[UVec2]) -> usize {
        pixels.iter().filter(|&&at| self.distance(picture, at) <= NOISE).count()
    }

    /// The same, with most of the picture's ink counting in full.
    fn for_ink_of(self, picture: &Picture) -> Self {
        let mut inks: Vec<u8> =
            self.distances(picture).map(|(_, distance)| distance).filter(|&distance| distance > NOISE).collect();
        inks.sort_unstable();
        let full = inks.get(inks.len() * 3 / 4).map_or(FULL_CONTRAST, |&contrast| contrast.min(FULL_CONTRAST));
        Self { full, ..self }
    }

    /// The plain colour or even gradient along the picture's edge, or inside a frame there; and whether a logo stands
    /// on it.
    pub(super) fn even(picture: &Picture) -> (Self, bool) {
        let outline = outline(picture);
        let fit = |ground: &Self| ground.fit(picture, &outline);
        let flat = Self::flat(picture, &outline);
        let edge = Self::sloping(picture, &outline).filter(|sloping| fit(sloping) > fit(&flat)).unwrap_or(flat);
        let fits = 3 * fit(&edge) >= 2 * outline.len();
        let ground = edge.inside_edge(picture).unwrap_or(edge).for_ink_of(picture);
        let bears_logo = fits && ground.bears_logo(picture);
        (ground, bears_logo)
    }

    /// A radial gradient or one of many colours, if a logo stands on it, clear of the edge.
    pub(super) fn curved(picture: &Picture) -> Option<Self> {
        let outline = outline(picture);
        let ground = Self { surface: Surface::Curved(Backdrop::of(picture)), full: FULL_CONTRAST, margin: 0 };
        let fits = 20 * ground.fit(picture, &outline) >= 19 * outline.len();
        fits.then(|| ground.for_ink_of(picture)).filter(|ground| ground.bears_logo(picture))
    }

    /// The ground that a logo stands on, or else the even one.
    pub(super) fn of(picture: &Picture) -> Self {
        match Self::even(picture) {
            (ground, true) => ground,
            (ground, false) => Self::curved(picture).unwrap_or(ground),
        }
    }

    fn color_at(&self, pixel: UVec2) -> DVec3 {
        match &self.surface {
            Surface::Plane(plane) => *plane * homogeneous(pixel),
            Surface::Curved(backdrop) => backdrop.at(pixel),
        }
    }

    pub(super) fn distance(&self, picture: &Picture, pixel: UVec2) -> u8 {
        let from_edge = pixel.min(picture.size - 1 - pixel).min_element();
        if from_edge < self.margin {
            0
        } else {
            (picture.rgb_at(pixel) - self.color_at(pixel)).abs().max_element() as u8
        }
    }

    /// Some opaque pixels, each with its distance from the ground.
    pub(super) fn distances(&self, picture: &Picture) -> impl Iterator<Item = (UVec2, u8)> {
        samples(picture.size).filter(|&at| picture.is_opaque_at(at)).map(|at| (at, self.distance(picture, at)))
    }

    /// How much of the figure a colour at this `distance` is, up to 255.
    pub(super) fn weight(&self, distance: u8) -> u8 {
        let least = NOISE.max(self.full / 3);
        (u32::from(distance.saturating_sub(least)) * 255 / u32::from(self.full - least)).min(255) as u8
    }

    /// Whether a logo stands on it: something with crisp edges and few colours, which a photograph has not.
    fn bears_logo(&self, picture: &Picture) -> bool {
        /// Colours are counted with four bits a channel, and a logo is mostly of so many.
        const FEW_COLORS: usize = 24;
        let (mut bare, mut blurred, mut inked) = (0, 0, 0);
        let mut colors = vec![0; 1 << 12];
        for (at, distance) in self.distances(picture) {
            let [red, green, blue, _] = picture.at(at).map(|level| usize::from(level >> 4));
            match self.weight(distance) {
                0 => bare += 1,
                1..128 => blurred += 1,
                _ => {
                    inked += 1;
                    colors[red << 8 | green << 4 | blue] += 1;
                }
            }
        }
        colors.sort_unstable_by(|a, b| b.cmp(a));
        let in_few_colors: u32 = colors[..FEW_COLORS].iter().sum();
        let has_both = inked > 0 && 4 * bare >= inked;
        has_both && 4 * blurred <= inked && 4 * in_few_colors >= 3 * inked
    }
}
