//! How a swarm is drawn. `pose_of` and `amount_in` are twins of `shaders/mites/drawing.wgsl`.

use glam::{IVec2, UVec4};

use super::body::{CARRY, DEAD, HUNT, Mite, SLOTS_PER_CELL, first_slot_index, occupant};
use super::gpu::{DRAWING, SHAPING};
use super::swarm::Swarm;
use crate::colony::{
    Crowd, DeviceFigures, DrawList, DrawParams, Drawable, Figures, Ground, Layer, Limb, NOWHERE, Pose, pack,
};
use crate::gpu::Shader;
use crate::land::{STEP, UNREACHED};
use crate::raster::{gradient, linear};
use crate::scene::{MiteOverlay, Resolved};

/// The number of shades for hunters, from old news to new. They come first in the palette.
pub(super) const HUNTER_SHADES: u32 = 20;
/// The number of shades for wanderers, from old news to new. They follow the hunters', and the couriers' shade is last.
pub(super) const WANDERER_SHADES: u32 = 11;

/// The layer that shows how many of each cell's slots are held.
pub(super) const OCCUPANCY_LAYER: u32 = MiteOverlay::Occupancy as u32;
/// The layer that shows how new the newest record in each cell is.
const BELIEF_LAYER: u32 = MiteOverlay::Belief as u32;
/// The layer that shows the route fields that mites have requested.
pub(super) const ROUTES_LAYER: u32 = MiteOverlay::Routes as u32;
/// What each held slot adds to the occupancy layer: 0.75, in Q16.
pub(super) const AMOUNT_PER_HOLDER: u32 = 49_152;
/// The steps between the contours of the routes layer.
pub(super) const CONTOUR_STEPS: u32 = 6;

/// Returns how new the record with `stamp` is, in Q8.
///
/// It is 256 for this tick's, 128 at the age of the swarm's `freshness` setting, and tends to 0. It is 0 for no memory.
#[inline(always)]
fn freshness(params: &DrawParams, stamp: u32) -> u32 {
    if stamp == 0 {
        return 0;
    }
    let half_fresh_age = params.own_words.x;
    let age = params.now.wrapping_sub(stamp).min(1 << 30);
    (half_fresh_age << 8) / (half_fresh_age + age)
}

/// Returns the pose of a mite, if it is alive.
#[inline(always)]
pub(super) fn pose_of_mite(params: &DrawParams, mite: &Mite) -> Option<Pose> {
    let fresh = freshness(params, mite.stamp);
    let shade = match mite.mode {
        DEAD => return None,
        HUNT => (fresh * (HUNTER_SHADES - 1)) >> 8,
        CARRY => HUNTER_SHADES + WANDERER_SHADES,
        _ => HUNTER_SHADES + ((fresh * fresh * (WANDERER_SHADES - 1)) >> 16),
    };
    Some(Pose {
        at: mite.fine(),
        stride: mite.stride(),
        heading: mite.heading(),
        shade,
        // The legs go through two cycles in a step, and one in a quarter turn.
        gait: 2 * mite.progress + 4 * mite.heading(),
    })
}

impl Drawable for Swarm {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let settings = &scene.colonies.mites[self.index].settings;
        let half_fresh_age = ((settings.freshness * f64::from(scene.world.tick_rate)) as u32).max(1);
        let hunters: [_; HUNTER_SHADES as usize] = gradient(&settings.palette, false);
        let wanderers: [_; WANDERER_SHADES as usize] = gradient(&[settings.color, settings.gone_color], false);
        let mut shades = hunters.into_iter().chain(wanderers);
        let crowd = Crowd {
            count: settings.count,
            slots_per_cell: SLOTS_PER_CELL,
            size: settings.size,
            speed: 1.0,
            brightness: settings.brightness,
            palette: std::array::from_fn(|_| shades.next().unwrap_or(linear(settings.courier_color))),
            own_words: UVec4::new(half_fresh_age, 0, 0, 0),
            limbs: Limb::INSECT,
        };
        let overlay = (settings.overlay != MiteOverlay::None).then(|| Layer {
            kind: settings.overlay as u32,
            palette: settings.palette.clone(),
            brightness: settings.overlay_brightness,
            level: 1.0,
            crisp: true,
        });
        DrawList { crowd, layers: overlay.into_iter().collect() }
    }

    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, item: u32) -> Option<Pose> {
        // The items are all of the mites, or else the slots in view.
        let index = if params.cells_per_texel == 0 {
            item as usize
        } else {
            let cell = params.board.cell_at(params.texel_corner(item / SLOTS_PER_CELL));
            if cell == NOWHERE {
                return None;
            }
            let slot = (item % SLOTS_PER_CELL) as usize;
            occupant(self.holders[first_slot_index(&params.board, cell) + slot])?
        };
        pose_of_mite(params, &self.mites[index])
    }

    fn amount_in(&self, params: &DrawParams, ground: &Ground, at: IVec2) -> u32 {
        let first = first_slot_index(&params.board, pack(at));
        let slots = first..first + SLOTS_PER_CELL as usize;
        match params.layer {
            OCCUPANCY_LAYER => {
                let held = self.holders[slots].iter().filter(|&&holder| holder != 0).count();
                AMOUNT_PER_HOLDER * held as u32
            }
            BELIEF_LAYER => {
                let newest = self.stamps[slots].iter().copied().fold(0, u32::max);
                4 * freshness(params, newest).pow(2)
            }
            _ => {
                let requested = ground.directory.iter().filter(|entry| entry.resident == 0);
                let nearest = requested.map(|entry| ground.distance_in(entry.slot, at)).fold(UNREACHED, u32::min);
                if nearest == UNREACHED {
                    return 0;
                }
                // The amount fades with distance. Bands, like a map's contours, show which way is down.
                let steps = nearest / STEP;
                let band = 8 - steps % CONTOUR_STEPS;
                (1 << 17) * band / (steps + 6)
            }
        }
    }

    fn shaping(&self) -> Option<&'static Shader> {
        (self.layout.tank_count > 0).then_some(&SHAPING)
    }

    fn figures(&self, scene: &Resolved, figures: &mut Figures) -> Option<DeviceFigures> {
        self.add_nests(scene, figures);
        self.add_tanks(scene, figures)
    }
}
