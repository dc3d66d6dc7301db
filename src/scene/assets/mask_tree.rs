//! A mask's pixels as a region quadtree. An even square is one node, so memory follows the detail and not the size.

use glam::UVec2;

/// The quarters of a square, in the order that they are stored.
const QUARTERS: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];

/// One pixel of a mask. Beyond the picture's edge it is all zero.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Texel {
    /// sRGB with straight alpha.
    pub color: [u8; 4],
    /// How much of the mask is there.
    pub weight: u8,
}

/// What is in a square.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// The same pixel all over.
    Even(Texel),
    /// A square of 2x2, by its place in [`MaskTree::pixels`].
    Pixels(u32),
    /// A larger square, by its place in [`MaskTree::quarters`].
    Quarters(u32),
}

#[derive(Clone, Copy, PartialEq)]
struct Node {
    /// The sum of the square's weights.
    weight: u32,
    content: Content,
}

/// A square of pixels, whose side is a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    pub corner: UVec2,
    pub side: u32,
}

/// The pixels that a tree is built from.
pub(super) trait Texels {
    fn size(&self) -> UVec2;
    fn texel(&self, pixel: UVec2) -> Texel;
    /// Whether a square inside the picture is known to be the same all over. It is never wrong to say no.
    fn is_even(&self, square: Square) -> bool;
}

/// A mask's pixels as a region quadtree, in which each node knows the sum of its weights.
pub(super) struct MaskTree {
    pub size: UVec2,
    root: Node,
    quarters: Vec<[Node; 4]>,
    pixels: Vec<[Texel; 4]>,
}

impl Square {
    /// Returns the pixel opposite the square's corner.
    pub(crate) fn last(self) -> UVec2 {
        self.corner + (self.side - 1)
    }

    /// Returns the quarter `which`, one of `QUARTERS`.
    fn quarter(self, which: UVec2) -> Self {
        Self { corner: self.corner + which * (self.side / 2), side: self.side / 2 }
    }
}

impl Node {
    fn even(texel: Texel, side: u32) -> Self {
        Self { weight: u32::from(texel.weight) * side * side, content: Content::Even(texel) }
    }
}

impl MaskTree {
    /// The most bytes that a pixel takes, in a picture with no two neighbours alike.
    #[cfg(feature = "masks")]
    pub(super) const MAX_BYTES_A_PIXEL: u64 = 9;

    /// Builds the tree of a picture. That has up to 4,096 pixels a side, so that the sum of its weights fits a `u32`.
    pub(crate) fn new(source: &impl Texels) -> Self {
        let root = Node::even(Texel::default(), 1);
        let mut tree = Self { size: source.size(), root, quarters: Vec::new(), pixels: Vec::new() };
        tree.root = tree.build(source, tree.whole());
        tree.quarters.shrink_to_fit();
        tree.pixels.shrink_to_fit();
        tree
    }

    /// Returns the square of the root, which may reach beyond the picture.
    fn whole(&self) -> Square {
        Square { corner: UVec2::ZERO, side: self.size.max_element().next_power_of_two() }
    }

    /// Returns the node for `square`, having stored those inside it.
    fn build(&mut self, source: &impl Texels, square: Square) -> Node {
        let size = self.size;
        let texel = |pixel: UVec2| if pixel.cmplt(size).all() { source.texel(pixel) } else { Texel::default() };
        let is_outside = square.corner.cmpge(size).any();
        let is_inside = square.last().cmplt(size).all();
        if square.side == 1 || is_outside || (is_inside && source.is_even(square)) {
            return Node::even(texel(square.corner), square.side);
        }
        if square.side == 2 {
            let pixels = QUARTERS.map(|which| texel(square.corner + which));
            if pixels == [pixels[0]; 4] {
                return Node::even(pixels[0], 2);
            }
            self.pixels.push(pixels);
            let weight = pixels.iter().map(|pixel| u32::from(pixel.weight)).sum();
            return Node { weight, content: Content::Pixels(self.pixels.len() as u32 - 1) };
        }
        let quarters = QUARTERS.map(|which| self.build(source, square.quarter(which)));
        let weight = quarters.iter().map(|quarter| quarter.weight).sum();
        // Only even quarters can be equal, since each of the others has a place of its own.
        if quarters == [quarters[0]; 4] {
            return Node { weight, ..quarters[0] };
        }
        self.quarters.push(quarters);
        Node { weight, content: Content::Quarters(self.quarters.len() as u32 - 1) }
    }

    fn quarter_of(&self, node: Node, which: UVec2) -> Node {
        let place = (2 * which.y + which.x) as usize;
        match node.content {
            Content::Even(_) => Node { weight: node.weight / 4, ..node },
            Content::Pixels(index) => Node::even(self.pixels[index as usize][place], 1),
            Content::Quarters(index) => self.quarters[index as usize][place],
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        (size_of_val(&self.quarters[..]) + size_of_val(&self.pixels[..])) as u64
    }

    /// Returns the sum of all weights.
    pub(crate) fn weight(&self) -> u32 {
        self.root.weight
    }

    pub(super) fn texel(&self, pixel: UVec2) -> Texel {
        let mut node = self.root;
        let mut side = self.whole().side;
        loop {
            if let Content::Even(texel) = node.content {
                return texel;
            }
            side /= 2;
            node = self.quarter_of(node, (pixel & side).min(UVec2::ONE));
        }
    }

    /// Whether every pixel in the rectangle from `first` to `last` is the same.
    pub(super) fn is_even(&self, first: UVec2, last: UVec2) -> bool {
        let texel = self.texel(first);
        let is_apart = |square: Square| square.corner.cmpgt(last).any() || square.last().cmplt(first).any();
        self.all_squares(self.root, self.whole(), &is_apart, &mut |_, other| other == texel)
    }

    /// Visits the even squares that the picture is made of.
    pub(super) fn each_square(&self, mut visit: impl FnMut(Square, Texel)) {
        let is_outside = |square: Square| square.corner.cmpge(self.size).any();
        self.all_squares(self.root, self.whole(), &is_outside, &mut |square, texel| {
            visit(square, texel);
            true
        });
    }

    /// Whether `holds` is true of every even square in `node` that is not to be skipped.
    fn all_squares(
        &self,
        node: Node,
        square: Square,
        skips: &impl Fn(Square) -> bool,
        holds: &mut impl FnMut(Square, Texel) -> bool,
    ) -> bool {
        match node.content {
            _ if skips(square) => true,
            Content::Even(texel) => holds(square, texel),
            _ => QUARTERS
                .iter()
                .all(|&which| self.all_squares(self.quarter_of(node, which), square.quarter(which), skips, holds)),
        }
    }

    /// Returns the pixel at which a Hilbert curve through the picture has passed so much `weight`, which is under the
    /// total.
    pub(super) fn pixel_along(&self, mut weight: u32) -> UVec2 {
        let mut node = self.root;
        let mut square = self.whole();
        let mut order = [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X];
        while square.side > 1 {
            let mut turn = 0;
            while let Some(beyond) = weight.checked_sub(self.quarter_of(node, order[turn]).weight) {
                weight = beyond;
                turn += 1;
            }
            node = self.quarter_of(node, order[turn]);
            square = square.quarter(order[turn]);
            // The curve is mirrored in its first and last quarters, each across a diagonal.
            match turn {
                0 => order.swap(1, 3),
                3 => order.swap(0, 2),
                _ => {}
            }
        }
        square.corner
    }
}
