//! What depots and carriers show. Its `pose_of` is the twin of `shaders/depots/drawing.wgsl`.

use glam::UVec4;

use super::carrier::Carrier;
use super::gpu::{DRAWING, SHAPING};
use super::system::DepotSystem;
use crate::colony::{Crowd, DeviceFigures, DrawList, DrawParams, Drawable, Figures, Limb, Pose, unpack};
use crate::gpu::Shader;
use crate::math::{Key, direction, random, scaled};
use crate::raster::{gradient, linear};
use crate::scene::{MAX_ITEMS, Resolved, aurora};

/// A bound on how far a carrier goes in a tick, in cells.
const MAX_STEP: f64 = 2.0;

/// Returns each item's colour in linear light. The entries after the last item are the colour of an empty carrier.
pub(crate) fn cargo_colors(scene: &Resolved) -> [UVec4; MAX_ITEMS + 1] {
    let goods = &scene.colonies.goods;
    let items = scene.colonies.items();
    let default_hues: [UVec4; MAX_ITEMS] = gradient(&aurora(), true);
    std::array::from_fn(|index| {
        let Some(&name) = items.get(index) else { return linear(goods.empty_color) };
        match goods.colors.get(name) {
            Some(&color) => linear(color),
            None => default_hues[index * MAX_ITEMS / items.len()],
        }
    })
}

/// Returns the pose of the carrier that has this `id`.
#[inline(always)]
pub(super) fn pose_of_carrier(params: &DrawParams, id: u32, carrier: &Carrier) -> Pose {
    // Each carrier keeps a random offset from its path. The distance is uniform, so they are densest near the path.
    let hash = random(Key::default(), id);
    let lane_distance = ((hash >> 16) * params.own_words.x) >> 16;
    let lane_offset = scaled(direction(hash), lane_distance as i32);
    // A pose is in 256ths of a cell, and 65,536ths of a turn.
    let cell_middle = unpack(carrier.cell) * 256 + 128;
    Pose {
        at: cell_middle + carrier.offset_from_cell() + lane_offset,
        stride: carrier.last_step,
        heading: (carrier.bearing & 7) << 13,
        shade: if carrier.held == 0 { MAX_ITEMS as u32 } else { carrier.item },
        gait: 0,
    }
}

impl Drawable for DepotSystem {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let goods = &scene.colonies.goods;
        // The furthest that a carrier is drawn from its path, in 256ths of a cell. `pose_of` finds it in `own_words.x`.
        let max_lane_offset = (256.0 * goods.lanes) as u32;
        let crowd = Crowd {
            count: self.layout.carriers,
            slots_per_cell: 0,
            size: goods.size,
            speed: MAX_STEP,
            brightness: goods.brightness,
            palette: cargo_colors(scene),
            own_words: UVec4::X * max_lane_offset,
            limbs: Limb::CART,
        };
        DrawList { crowd, layers: Vec::new() }
    }

    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, id: u32) -> Option<Pose> {
        Some(pose_of_carrier(params, id, &self.carriers[id as usize]))
    }

    fn shaping(&self) -> Option<&'static Shader> {
        (self.layout.depots > 0).then_some(&SHAPING)
    }

    fn figures(&self, scene: &Resolved, figures: &mut Figures) -> Option<DeviceFigures> {
        self.add_depots(scene, figures, &cargo_colors(scene))
    }
}
