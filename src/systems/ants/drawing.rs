//! What ants look like. `pose` and `amount` are twins of `shaders/ants/drawing.wgsl`.

use async_trait::async_trait;
use glam::{IVec2, UVec4};

use super::chunks::offset_of;
use super::colony::AntColony;
use super::gpu::DRAWING;
use super::nests::THRIVING;
use crate::colony::{Crowd, DrawList, DrawParams, Drawable, Figures, Ground, Layer, Limb, Pose, pack, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::gpu::Shader;
use crate::math::{Key, random};
use crate::raster::gradient;
use crate::scene::Resolved;

/// The palette has so many colours of nests for ants with food, and then the same for the others.
pub(super) const HUES: u32 = 16;
const PHEROMONE: u32 = 0;
const FOOD: u32 = 1;
/// A nest is drawn at least this share of the frame's height across.
const MIN_NEST: f64 = 1.0 / 400.0;

/// Nests that follow each other are far apart in colour.
#[inline(always)]
fn hue_of(nest: u32) -> u32 {
    nest * 7 % HUES
}

/// A function from a nest's slot to its colour, in linear light.
#[cfg(feature = "export")]
pub(crate) fn nest_color(palette: &[crate::scene::Color]) -> impl Fn(u32) -> UVec4 {
    let hues: [UVec4; HUES as usize] = gradient(palette, false);
    move |nest| hues[hue_of(nest) as usize]
}

#[async_trait]
impl Drawable for AntColony {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let settings = &scene.colonies.ants[self.index].settings;
        let hues: [UVec4; HUES as usize] = gradient(&settings.palette, false);
        let share = |shade: usize| if shade < hues.len() { 1.0 } else { settings.searchers };
        let crowd = Crowd {
            count: self.layout.pool,
            slots_per_cell: 0,
            size: settings.size,
            speed: 1.5,
            brightness: settings.brightness,
            palette: std::array::from_fn(|shade| (hues[shade % hues.len()].as_dvec4() * share(shade)).as_uvec4()),
            knobs: UVec4::ZERO,
            limbs: Limb::INSECT,
        };
        let trails = Layer {
            kind: PHEROMONE,
            palette: settings.trail_palette.clone(),
            brightness: settings.trail_brightness,
            level: 0.2,
            crisp: false,
        };
        let food = Layer {
            kind: FOOD,
            palette: vec![settings.food_color],
            brightness: settings.food_brightness,
            level: 0.2,
            crisp: false,
        };
        DrawList { crowd, layers: vec![trails, food] }
    }

    /// Each ant keeps a place of its own within a cell, so that those in one cell do not hide each other.
    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, id: u32) -> Option<Pose> {
        let (ant, own) = (Some(self.ants[id as usize]).filter(|ant| ant.is_awake())?, random(Key::default(), id));
        Some(Pose {
            at: unpack(ant.cell) * 256 + unpack(own & 0x00ff_00ff),
            stride: ant.stride() * 256,
            heading: ant.bearing() << 13,
            shade: hue_of(ant.nest()) + HUES * u32::from(ant.load() == 0),
            gait: own.wrapping_add(params.now.wrapping_mul(21_000)),
        })
    }

    #[inline(always)]
    fn amount_in(&self, params: &DrawParams, _: &Ground, at: IVec2) -> u32 {
        let offset = offset_of(&params.board, pack(at)) as usize;
        256 * if params.layer == PHEROMONE {
            self.pheromone[offset].into()
        } else {
            u32::from(self.food[offset]).min(255)
        }
    }

    async fn figures(&self, _: &mut Backend, scene: &Resolved, figures: &mut Figures) -> Result<()> {
        let settings = &scene.colonies.ants[self.index].settings;
        let (hues, size): ([UVec4; HUES as usize], _) =
            (gradient(&settings.palette, false), figures.cells_in(MIN_NEST).max(2.0));
        for (nest, slot) in self.sites.iter().zip(0..).filter(|(nest, _)| nest.status == THRIVING) {
            let mut pen = figures.pen(unpack(nest.cell).as_dvec2() + 0.5, 0, size, hues[hue_of(slot) as usize]);
            pen.ring([0.0; 2], 0.7, 0.08, 2.0);
            pen.ring([0.0; 2], 0.45, 0.0, 0.5);
        }
        Ok(())
    }
}
