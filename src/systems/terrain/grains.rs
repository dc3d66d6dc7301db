//! The rules of falling sand and water. Twin of `grains.wgsl`, `level.wgsl`, `dab.wgsl` and `currents.wgsl` in
//! `shaders/terrain/`.
//!
//! Grains fall by a block cellular automaton on a Margolus neighbourhood: each pass cuts the grid into 2x2 blocks, and
//! moves grains only within a block, so no cell is contested. Water is also levelled along rows.

use glam::{IVec2, UVec2};

use crate::gpu::uniform;
use crate::land::{EMPTY, SAND, WATER, is_solid, material_of};
use crate::math::{Key, random};

/// Cells in a *window*: the stretch of a row within which water is levelled. Windows shift by half on every step, so
/// water levels to within a cell over any 128.
pub(super) const WINDOW: u32 = 256;
/// The bits of a cell that hold its shade.
const SHADE_MASK: u8 = 0b1111_1100;
/// A grain crowds into the gap beside it if this bit of its shade matches the salt's: one time in 2.
const CROWD_MASK: u8 = 0b0000_0100;
/// A falling grain frays to the side if these bits of its shade match the salt's: one time in 32.
const FRAY_MASK: u8 = 0b1111_1000;
/// The strongest current on either axis, which fits an `i16`.
const MAX_CURRENT: i32 = 32_767;

uniform! {
    /// The parameters of one pass of a step, whether it makes grains fall or levels water.
    struct Sweep {
        /// The number of columns and rows of cells.
        size: UVec2,
        /// The key that picks where each row's blocks start. It changes every second step.
        blocks_key: Key,
        /// The key that picks the sticky cells. It never changes.
        friction_key: Key,
        /// The key for levelling and for each row's salt. It changes every step.
        level_key: Key,
        /// A cell is sticky if its hash is under this. Sand does not roll from a sticky cell.
        friction: u32,
        /// 1 if the left and right edges join.
        wraps: u32,
        /// The step's number. Its low bits choose the shifts of blocks and windows.
        step: u32,
        /// 0 or 1: which of the step's two passes of this kind.
        second: u32,
        /// 1 if there has ever been water, whose moves make currents.
        wet: u32,
        /// 1 if this pass counts the grains that move.
        counts: u32,
        ..pad 2
    }
}

uniform! {
    /// What painting, erasing, a source or a drain does to each cell of its stencil.
    struct Dab {
        /// The number of columns and rows of cells.
        size: UVec2,
        /// The key that picks the cells to act on.
        chance_key: Key,
        /// The key that picks the shades of new grains.
        shade_key: Key,
        /// What the cells become.
        material: u32,
        /// A bit for each material that the dab replaces.
        replaces: u32,
        /// The dab acts on a cell whose hash is at most this.
        chance: u32,
        /// The step that the tiles which change are stamped with.
        step: u32,
        /// The length of the stencil's longest run.
        longest: u32,
        ..pad 1
    }
}

impl Dab {
    /// Returns what `cell`, which is at `index` in the grid, becomes.
    pub(super) fn apply(&self, index: u32, cell: u8) -> u8 {
        let replaceable = (self.replaces >> material_of(cell)) & 1 != 0;
        if !replaceable || random(self.chance_key, index) > self.chance {
            cell
        } else {
            grain(self.material as u8, self.shade_key, index)
        }
    }
}

/// Returns a new cell of `material`, with a random shade.
pub(super) fn grain(material: u8, key: Key, index: u32) -> u8 {
    if material == EMPTY { EMPTY } else { material | (random(key, index) as u8 & SHADE_MASK) }
}

/// Returns whether the cell `upper` would trade places with `lower`. Sand and water sink through air, and sand through
/// water.
#[inline(always)]
fn sinks(upper: u8, lower: u8) -> bool {
    let (upper, lower) = (material_of(upper), material_of(lower));
    ((upper >= SAND) & (lower == EMPTY)) | ((upper == SAND) & (lower == WATER))
}

/// Applies the Margolus rule to one block: `a` and `b` over `c` and `d`. `sticky` is for the cells of `a` and `b`.
///
/// A grain falls if it can. If neither can, one may roll down the diagonal, unless something solid is beside it or it
/// is sand in a sticky cell. Both cannot want to, so neither side is favoured.
///
/// Where one can fall, a grain's shade and `salt` may send it down the diagonal instead: gaps then spread into a funnel
/// as they rise, and streams fray. Chance picks only which move is made, never whether there is one.
#[inline(always)]
pub(super) fn step_block([a, b, c, d]: [u8; 4], sticky: [bool; 2], salt: u8) -> [u8; 4] {
    let left = sinks(a, c);
    let right = sinks(b, d);
    let goes_diagonally = |grain: u8, beside: u8, into: u8, [falls, beside_falls]: [bool; 2], sticky: bool| {
        let rolls =
            !(falls | beside_falls) & sinks(grain, into) & !is_solid(beside) & !(sticky & (material_of(grain) == SAND));
        let crowds_in =
            beside_falls & !falls & (material_of(grain) == material_of(beside)) & ((grain ^ salt) & CROWD_MASK == 0);
        let frays = falls & (beside == EMPTY) & (into == EMPTY) & ((grain ^ salt) & FRAY_MASK == 0);
        rolls | crowds_in | frays
    };
    let rightward = goes_diagonally(a, b, d, [left, right], sticky[0]);
    let leftward = goes_diagonally(b, a, c, [right, left], sticky[1]);
    let [left, right] = [left, right].map(|falls| falls & !(rightward | leftward));
    // Swapping by XOR with a mask needs no branch, so a loop over blocks vectorises.
    let swap = |one: u8, other: u8, wanted: bool| (one ^ other) & u8::from(wanted).wrapping_neg();
    let ac = swap(a, c, left);
    let bd = swap(b, d, right);
    let ad = swap(a, d, rightward);
    let bc = swap(b, c, leftward);
    [a ^ ac ^ ad, b ^ bd ^ bc, c ^ ac ^ bc, d ^ bd ^ ad]
}

/// How one pair of rows is cut into blocks.
#[derive(Clone, Copy)]
pub(super) struct BlockRow {
    /// 0 or 1. The first block starts at column `-shift`.
    pub shift: usize,
    /// Whether the first block wraps round, and takes the last column as its left half.
    pub seam: bool,
    /// Random bits for this row and pass, which [`step_block`] compares with grains' shades.
    pub salt: u8,
}

impl Sweep {
    /// Returns how `row` and the one below it are cut into blocks on this pass.
    ///
    /// Over two steps a row has both shifts. A row that wraps and has an odd width cannot be cut into pairs two ways,
    /// so it takes four steps.
    pub(super) fn blocks(&self, row: u32) -> BlockRow {
        let shift = (random(self.blocks_key, 2 * row + self.second) ^ self.step) & 1;
        let seam = shift == 1 && self.wraps != 0 && self.size.x > 1 && (self.size.x & 1 == 0 || self.step & 2 != 0);
        let salt = (random(self.level_key, 2 * row + self.second) >> 8) as u8;
        BlockRow { shift: shift as usize, seam, salt }
    }

    /// Returns whether the cell at `index` holds sand back from rolling.
    pub(super) fn is_sticky(&self, index: u32) -> bool {
        random(self.friction_key, index) < self.friction
    }

    /// Returns window number `window` of `row`. It is empty past the end of the row.
    pub(super) fn window(&self, row: u32, window: u32) -> Window {
        let width = self.size.x;
        let shift = (self.step & 1) * (WINDOW / 2);
        let (first, end) = if self.wraps == 0 {
            ((window * WINDOW).saturating_sub(shift), ((window + 1) * WINDOW - shift).min(width))
        } else {
            let shift = shift.min(width / 2);
            (window * WINDOW + shift, ((window + 1) * WINDOW).min(width) + shift)
        };
        let rightward = (random(self.level_key, row) ^ self.second) & 1 == 0;
        Window { first, length: end.saturating_sub(first), width, rightward }
    }

    /// Levels the water in one window. `rows` are the one above, this one, and the one below. Each move is reported as
    /// `on_move(donor, gap)`, with two places in the window.
    ///
    /// Where a run of water ends at an empty cell and has water on top of it, one covered cell of the run, the *donor*,
    /// moves to that end. What was above then falls, so every move lowers the water, and it comes to rest.
    pub(super) fn level(&self, row: u32, window: Window, rows: [&[u8]; 3], mut on_move: impl FnMut(u32, u32)) {
        // The donor is the cell of this run with the highest random priority. `best` is 0 while there is none.
        let mut best = 0;
        let mut donor = 0;
        // Whether the run's last cell so far has something under it.
        let mut supported = false;
        for place in 0..window.length {
            let x = window.column(place);
            let [above, here, below] = rows.map(|cells| material_of(cells[x as usize]));
            if here == WATER {
                supported = below != EMPTY;
                if supported && above == WATER {
                    let priority = random(self.level_key, (row + 1) << 16 | x) | 1;
                    if priority > best {
                        best = priority;
                        donor = place;
                    }
                }
            } else {
                if here == EMPTY && best != 0 && supported && above != WATER {
                    on_move(donor, place);
                }
                best = 0;
            }
        }
    }
}

/// A stretch of one row, and the direction in which a pass scans it.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// The leftmost column. On a torus the window may go on past the last column, into the first.
    pub first: u32,
    pub length: u32,
    /// Columns in the grid.
    width: u32,
    pub rightward: bool,
}

impl Window {
    /// Returns the column of the cell that the scan reaches after `place` others.
    #[inline(always)]
    pub(super) fn column(&self, place: u32) -> u32 {
        let x = self.first + if self.rightward { place } else { self.length - 1 - place };
        if x >= self.width { x - self.width } else { x }
    }
}

/// Returns a tile's current after a tick in which water moved `flux` cells in it. A current fades by an eighth a tick,
/// to nothing.
pub(super) fn current_after(current: IVec2, flux: IVec2) -> IVec2 {
    let faded = ((current.abs() * 7) >> 3u32) * current.signum();
    (faded + 2 * flux).clamp(IVec2::splat(-MAX_CURRENT), IVec2::splat(MAX_CURRENT))
}
