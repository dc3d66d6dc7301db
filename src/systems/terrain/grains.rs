//! How grains move. Twin of `shaders/terrain/grains.wgsl` and `level.wgsl`.

use glam::{IVec2, UVec2};

use crate::gpu::uniform;
use crate::land::{EMPTY, SAND, WATER, is_solid, material_of};
use crate::math::{Key, random};

/// Water is levelled in windows of this many cells of a row, which shift by half on every step. So it levels to
/// within a cell over any 128.
pub(super) const WINDOW: u32 = 256;

uniform! {
    /// One pass of a step.
    struct Sweep {
        size: UVec2,
        /// Changes every second step, and picks where each row's blocks start.
        blocks_key: Key,
        friction_key: Key,
        level_key: Key,
        /// A place is sticky if its hash is under this.
        friction: u32,
        wraps: u32,
        /// Its low bits choose the shifts of blocks and windows.
        step: u32,
        /// 0 or 1: which of the step's two passes of this kind.
        second: u32,
        /// Whether there is water, whose moves make currents.
        wet: u32,
        /// Whether this pass counts the grains that move.
        counts: u32,
        ..pad 2
    }
}

uniform! {
    /// What painting, erasing, a source or a drain does to each cell of its stencil.
    struct Dab {
        size: UVec2,
        chance_key: Key,
        shade_key: Key,
        material: u32,
        /// A bit for each material that it replaces.
        replaces: u32,
        /// It acts on a cell whose hash is at most this.
        chance: u32,
        step: u32,
        /// The stencil's longest run.
        longest: u32,
        ..pad 1
    }
}

impl Dab {
    pub(super) fn apply(&self, index: u32, cell: u8) -> u8 {
        if self.replaces >> material_of(cell) & 1 == 0 || random(self.chance_key, index) > self.chance {
            cell
        } else {
            grain(self.material as u8, self.shade_key, index)
        }
    }
}

/// A new cell of `material`, with a shade of its own.
pub(super) fn grain(material: u8, key: Key, index: u32) -> u8 {
    if material == EMPTY { EMPTY } else { material | random(key, index) as u8 & !3 }
}

#[inline(always)]
fn sinks(upper: u8, lower: u8) -> bool {
    let (upper, lower) = (material_of(upper), material_of(lower));
    (upper >= SAND) & (lower == EMPTY) | (upper == SAND) & (lower == WATER)
}

/// One block: the upper row, then the lower. A grain falls if it can; if neither can, one may roll down the diagonal,
/// unless something solid is beside it or it is sand in a sticky place. Both cannot want to, so neither side is
/// favoured.
///
/// Where just one can fall, its shade and `salt` may send a grain down the diagonal instead: gaps then spread into a
/// funnel as they rise, and streams fray. Chance picks only which move is made, never whether there is one.
#[inline(always)]
pub(super) fn step_block([a, b, c, d]: [u8; 4], sticky: [bool; 2], salt: u8) -> [u8; 4] {
    let (left, right) = (sinks(a, c), sinks(b, d));
    let slants = |grain: u8, beside: u8, into: u8, [falls, beside_falls]: [bool; 2], sticky: bool| {
        let rolls =
            !(falls | beside_falls) & sinks(grain, into) & !is_solid(beside) & !(sticky & (material_of(grain) == SAND));
        let crowds_in =
            beside_falls & !falls & (material_of(grain) == material_of(beside)) & ((grain ^ salt) & 0b100 == 0);
        let frays = falls & (beside == EMPTY) & (into == EMPTY) & ((grain ^ salt) & 0b1111_1000 == 0);
        rolls | crowds_in | frays
    };
    let (rightward, leftward) = (slants(a, b, d, [left, right], sticky[0]), slants(b, a, c, [right, left], sticky[1]));
    let [left, right] = [left, right].map(|falls| falls & !(rightward | leftward));
    // Swapping by masks leaves no branch in the way of vectors.
    let swap = |one: u8, other: u8, wanted: bool| (one ^ other) & u8::from(wanted).wrapping_neg();
    let (ac, bd, ad, bc) = (swap(a, c, left), swap(b, d, right), swap(a, d, rightward), swap(b, c, leftward));
    [a ^ ac ^ ad, b ^ bd ^ bc, c ^ ac ^ bc, d ^ bd ^ ad]
}

/// How one row of blocks is cut.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    /// The first block starts at column `-shift`.
    pub shift: usize,
    /// Whether the first block takes the last column as its left half.
    pub seam: bool,
    /// This row's luck on this pass.
    pub salt: u8,
}

impl Sweep {
    /// Over two steps a row has both shifts. An odd ring cannot be cut into pairs two ways, so it takes four.
    pub(super) fn blocks(&self, row: u32) -> Blocks {
        let shift = (random(self.blocks_key, 2 * row + self.second) ^ self.step) & 1;
        let seam = shift == 1 && self.wraps != 0 && self.size.x > 1 && (self.size.x & 1 == 0 || self.step & 2 != 0);
        Blocks { shift: shift as usize, seam, salt: (random(self.level_key, 2 * row + self.second) >> 8) as u8 }
    }

    pub(super) fn is_sticky(&self, index: u32) -> bool {
        random(self.friction_key, index) < self.friction
    }

    /// The columns of one window of a row, in the order that this pass scans them.
    pub(super) fn window(&self, row: u32, window: u32) -> Window {
        let (width, shift) = (self.size.x, (self.step & 1) * (WINDOW / 2));
        let (first, end) = if self.wraps == 0 {
            ((window * WINDOW).saturating_sub(shift), ((window + 1) * WINDOW - shift).min(width))
        } else {
            let shift = shift.min(width / 2);
            (window * WINDOW + shift, ((window + 1) * WINDOW).min(width) + shift)
        };
        let rightward = (random(self.level_key, row) ^ self.second) & 1 == 0;
        Window { first, length: end.saturating_sub(first), width, rightward }
    }

    /// Levels one window. Where a run of water ends at an empty cell and has water on top of it, one covered cell of
    /// the run moves to that end. What was above then falls, so every move lowers the water, and it comes to rest.
    /// `rows` are the one above, this one, and the one below; `moved` gets the two places in the window.
    pub(super) fn level(&self, row: u32, window: Window, rows: [&[u8]; 3], mut moved: impl FnMut(u32, u32)) {
        let (mut best, mut donor, mut supported) = (0, 0, false);
        for place in 0..window.length {
            let x = window.column(place);
            let [above, here, below] = rows.map(|cells| material_of(cells[x as usize]));
            if here == WATER {
                supported = below != EMPTY;
                if supported && above == WATER {
                    let lot = random(self.level_key, (row + 1) << 16 | x) | 1;
                    if lot > best {
                        (best, donor) = (lot, place);
                    }
                }
            } else {
                if here == EMPTY && best != 0 && supported && above != WATER {
                    moved(donor, place);
                }
                best = 0;
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub first: u32,
    pub length: u32,
    width: u32,
    pub rightward: bool,
}

impl Window {
    #[inline(always)]
    pub(super) fn column(&self, place: u32) -> u32 {
        let x = self.first + if self.rightward { place } else { self.length - 1 - place };
        if x >= self.width { x - self.width } else { x }
    }
}

/// A tile's current after a tick in which water moved `flux` cells in it. It fades by an eighth a tick, to nothing.
pub(super) fn current_after(current: IVec2, flux: IVec2) -> IVec2 {
    (((current.abs() * 7) >> 3u32) * current.signum() + 2 * flux).clamp(IVec2::splat(-32_767), IVec2::splat(32_767))
}
