//! How ants, pheromone, food and nests are drawn. Twin of `shaders/ants/drawing.wgsl`.

use glam::{IVec2, UVec4};

use super::ant::Ant;
use super::chunks::offset_of;
use super::colony::AntColony;
use super::gpu::DRAWING;
use super::nests::INHABITED;
use crate::colony::{
    Crowd, DeviceFigures, DrawList, DrawParams, Drawable, Figures, Ground, Layer, Limb, Pose, pack, unpack,
};
use crate::gpu::Shader;
use crate::math::{Key, random};
use crate::raster::gradient;
use crate::scene::Resolved;

/// The number of colours that nests take. The crowd's palette holds them for ants with food, and then dimmed for the
/// ants that search.
pub(super) const NEST_HUES: u32 = 16;
/// How many hues apart consecutive nests are. It is coprime to [`NEST_HUES`], so every hue is used.
pub(super) const NEST_HUE_STEP: u32 = 7;
/// How far the swing of an ant's legs advances in a tick, in 65,536ths of a cycle.
pub(super) const GAIT_PER_TICK: u32 = 21_000;
/// The [`Layer::kind`] of the pheromone.
pub(super) const PHEROMONE_LAYER: u32 = 0;
/// The [`Layer::kind`] of the food.
const FOOD_LAYER: u32 = 1;
/// The [`Layer::level`] of both layers.
const LAYER_LEVEL: f64 = 0.2;
/// A bound on how far an ant goes in a tick, in cells: a diagonal step, rounded up.
const MAX_STEP: f64 = 1.5;
/// The least size at which a nest is drawn, as a share of the frame's height.
const MIN_NEST_SHARE: f64 = 1.0 / 400.0;
/// The least size at which a nest is drawn, in cells.
const MIN_NEST_CELLS: f64 = 2.0;

/// Returns the index of the hue of the nest in `slot`. Consecutive nests are far apart in colour.
#[inline(always)]
fn nest_hue(slot: u32) -> u32 {
    slot * NEST_HUE_STEP % NEST_HUES
}

/// Returns a function from a nest's slot to its colour, in linear light.
#[cfg(feature = "export")]
pub(crate) fn nest_color(palette: &[crate::scene::Color]) -> impl Fn(u32) -> UVec4 {
    let hues: [UVec4; NEST_HUES as usize] = gradient(palette, false);
    move |slot| hues[nest_hue(slot) as usize]
}

/// Returns the pose of the ant that has this `id`, if it is awake.
#[inline(always)]
pub(super) fn pose_of_ant(params: &DrawParams, id: u32, ant: Ant) -> Option<Pose> {
    if !ant.is_awake() {
        return None;
    }
    // Each ant keeps a random place within its cell, so that those in one cell do not hide each other.
    let hash = random(Key::default(), id);
    let jitter = unpack(hash & 0x00ff_00ff);
    // A pose is in 256ths of a cell, and 65,536ths of a turn.
    Some(Pose {
        at: unpack(ant.cell) * 256 + jitter,
        stride: ant.last_step() * 256,
        heading: ant.bearing() << 13,
        shade: nest_hue(ant.nest()) + NEST_HUES * u32::from(ant.load() == 0),
        gait: hash.wrapping_add(params.now.wrapping_mul(GAIT_PER_TICK)),
    })
}

impl Drawable for AntColony {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let settings = &scene.colonies.ants[self.index].settings;
        let hues: [UVec4; NEST_HUES as usize] = gradient(&settings.palette, false);
        let dimming = |shade: usize| if shade < hues.len() { 1.0 } else { settings.searchers };
        let crowd = Crowd {
            count: self.layout.pool,
            slots_per_cell: 0,
            size: settings.size,
            speed: MAX_STEP,
            brightness: settings.brightness,
            palette: std::array::from_fn(|shade| (hues[shade % hues.len()].as_dvec4() * dimming(shade)).as_uvec4()),
            own_words: UVec4::ZERO,
            limbs: Limb::INSECT,
        };
        let trails = Layer {
            kind: PHEROMONE_LAYER,
            palette: settings.trail_palette.clone(),
            brightness: settings.trail_brightness,
            level: LAYER_LEVEL,
            crisp: false,
        };
        let food = Layer {
            kind: FOOD_LAYER,
            palette: vec![settings.food_color],
            brightness: settings.food_brightness,
            level: LAYER_LEVEL,
            crisp: false,
        };
        DrawList { crowd, layers: vec![trails, food] }
    }

    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, id: u32) -> Option<Pose> {
        pose_of_ant(params, id, self.ants[id as usize])
    }

    #[inline(always)]
    fn amount_in(&self, params: &DrawParams, _: &Ground, at: IVec2) -> u32 {
        let offset = offset_of(&params.board, pack(at)) as usize;
        let amount_q8 = if params.layer == PHEROMONE_LAYER {
            u32::from(self.pheromone[offset])
        } else {
            u32::from(self.food[offset]).min(255)
        };
        256 * amount_q8
    }

    fn figures(&self, scene: &Resolved, figures: &mut Figures) -> Option<DeviceFigures> {
        let settings = &scene.colonies.ants[self.index].settings;
        let hues: [UVec4; NEST_HUES as usize] = gradient(&settings.palette, false);
        let size = figures.cells_in(MIN_NEST_SHARE).max(MIN_NEST_CELLS);
        for (nest, slot) in self.host_nests.iter().zip(0..).filter(|(nest, _)| nest.status == INHABITED) {
            let middle = unpack(nest.cell).as_dvec2() + 0.5;
            let mut pen = figures.pen(middle, 0, size, hues[nest_hue(slot) as usize]);
            // A bright ring around a dim disc.
            pen.ring([0.0; 2], 0.7, 0.08, 2.0);
            pen.ring([0.0; 2], 0.45, 0.0, 0.5);
        }
        None
    }
}
