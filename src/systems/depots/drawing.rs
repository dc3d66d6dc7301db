//! How depots, snatchers and carriers are drawn. Its `pose_of` is the twin of `shaders/depots/drawing.wgsl`.

use async_trait::async_trait;
use glam::{DVec2, UVec4};

use super::depot::{DepotRecord, FORGE, Slot, Snatcher};
use super::gpu::DRAWING;
use super::params::Blueprint;
use super::system::DepotSystem;
use crate::colony::{Crowd, DrawList, DrawParams, Drawable, Figures, Limb, NOWHERE, Pose, pack, unpack};
use crate::error::Result;
use crate::gpu::{Backend, Shader};
use crate::math::{Key, ONE, angle_of, direction, random, scaled, unit};
use crate::raster::{gradient, linear};
use crate::scene::{MAX_ITEMS, Resolved, aurora};

/// Where a cell is fewer pixels across than this, a depot is a plain box with no snatchers.
const MIN_DETAIL_PIXELS: f64 = 3.0;
/// A bound on how far a carrier goes in a tick, in cells.
const MAX_STEP: f64 = 2.0;
/// How much smaller than its footprint a depot is drawn, in cells, so that neighbours do not touch.
const BOX_GAP: f64 = 0.2;
/// The radius of the corners of a depot's box, in cells.
const BOX_ROUNDING: f64 = 0.25;
/// The radius of the corners of a slot's bar, in cells.
const BAR_ROUNDING: f64 = 0.06;
/// How far a snatcher's arm starts from the middle of the cell that it is mounted on, in cells.
const ARM_START: f64 = 0.45;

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

#[async_trait]
impl Drawable for DepotSystem {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let goods = &scene.colonies.goods;
        // The furthest that a carrier is drawn from its path, in 256ths of a cell. `pose_of` finds it in `knobs.x`.
        let max_lane_offset = (256.0 * goods.lanes) as u32;
        let crowd = Crowd {
            count: self.layout.carriers,
            slots_per_cell: 0,
            size: goods.size,
            speed: MAX_STEP,
            brightness: goods.brightness,
            palette: cargo_colors(scene),
            knobs: UVec4::X * max_lane_offset,
            limbs: Limb::CART,
        };
        DrawList { crowd, layers: Vec::new() }
    }

    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, id: u32) -> Option<Pose> {
        let carrier = &self.carriers[id as usize];
        // Each carrier keeps a random offset from its path. The distance is uniform, so they are densest near the path.
        let hash = random(Key::default(), id);
        let lane_distance = ((hash >> 16) * params.knobs.x) >> 16;
        let lane_offset = scaled(direction(hash), lane_distance as i32);
        // A pose is in 256ths of a cell, and 65,536ths of a turn.
        let cell_middle = unpack(carrier.cell) * 256 + 128;
        Some(Pose {
            at: cell_middle + carrier.offset_from_cell() + lane_offset,
            stride: carrier.last_step,
            heading: (carrier.bearing & 7) << 13,
            shade: if carrier.held == 0 { MAX_ITEMS as u32 } else { carrier.item },
            gait: 0,
        })
    }

    async fn figures(&self, backend: &mut Backend, scene: &Resolved, figures: &mut Figures) -> Result<()> {
        let slots = self.slots.read(backend).await?;
        let item_colors = cargo_colors(scene);
        let depot_colors: Vec<_> = scene.colonies.depots.iter().map(|kind| linear(kind.settings.color)).collect();
        for depot in self.host_depots.iter().filter(|depot| depot.is_placed()) {
            let blueprint = &self.host_blueprints[depot.blueprint as usize];
            let color = depot_colors[depot.blueprint as usize];
            depot.draw(figures, blueprint, &slots[depot.slot_range(blueprint)], color, &item_colors);
        }
        if figures.cell_pixels() >= MIN_DETAIL_PIXELS {
            let snatchers = self.snatchers.read(backend).await?;
            for snatcher in snatchers.iter().filter(|snatcher| snatcher.reached_cell != NOWHERE) {
                let color = depot_colors[self.host_depots[snatcher.depot as usize].blueprint as usize];
                self.draw_snatcher(figures, snatcher, color, item_colors[self.item_of(snatcher)]);
            }
        }
        Ok(())
    }
}

impl DepotSystem {
    /// Draws a snatcher as an arm from its depot's edge toward the cell that it last reached for.
    fn draw_snatcher(&self, figures: &mut Figures, snatcher: &Snatcher, color: UVec4, item_color: UVec4) {
        let board = &self.layout.board;
        let depot = &self.host_depots[snatcher.depot as usize];
        let corner = unpack(depot.corner);
        // The arm is mounted on the depot's nearest cell. On a torus, `reached` may be off the grid.
        let reached = corner + board.offset_to(depot.corner, snatcher.reached_cell);
        let mount = reached.clamp(corner, corner + unpack(depot.size) - 1);
        let span = board.offset_to(pack(mount), snatcher.reached_cell);

        let whole_swing = f64::from(self.host_blueprints[depot.blueprint as usize].swing_ticks + 1);
        let share_left = if snatcher.swing_left == 0 {
            0.0
        } else {
            ((f64::from(snatcher.swing_left) + figures.lag) / whole_swing).min(1.0)
        };
        let is_full = snatcher.held > 0;
        let swings_outward = is_full == (snatcher.gives != 0);
        let extension = if swings_outward { 1.0 - share_left } else { share_left };
        // The hand stops short of the middle of the other cell, and eases there by smoothstep.
        let travel = (span.as_dvec2().length() - 0.8).max(0.0);
        let hand = ARM_START + travel * extension * extension * (3.0 - 2.0 * extension);

        let mut pen = figures.pen(mount.as_dvec2() + 0.5, angle_of(unit(span)), 1.0, color);
        pen.ray(ARM_START, hand, 0.1, 0.9);
        pen.color = if is_full { item_color } else { color };
        let hand_radius = if is_full { 0.28 } else { 0.13 };
        pen.ring([hand, 0.0], hand_radius, 0.0, 2.5);
    }
}

impl DepotRecord {
    /// Draws the depot as a box. From close by it has an outline, a mark on the side that it faces, and a bar for each
    /// of its `slots`.
    fn draw(&self, figures: &mut Figures, blueprint: &Blueprint, slots: &[Slot], color: UVec4, item_colors: &[UVec4]) {
        let is_detailed = figures.cell_pixels() >= MIN_DETAIL_PIXELS;
        let footprint = unpack(self.size).as_dvec2();
        let box_size = footprint - BOX_GAP;
        let mut pen = figures.pen(self.middle(), 0, 1.0, color);
        let fill_gain = if is_detailed { 0.05 } else { 0.4 };
        pen.slab([0.0; 2], box_size.into(), BOX_ROUNDING, 0.0, fill_gain);

        // A forge glows in the colour of its last slot's item, brighter as its batch goes on.
        if blueprint.role == FORGE {
            let share_done = f64::from(slots[0].progress) / f64::from(blueprint.batch_ticks.max(1));
            pen.color = item_colors[blueprint.slot_specs[slots.len() - 1].item as usize];
            pen.slab([0.0; 2], box_size.into(), BOX_ROUNDING, 0.0, 0.5 * share_done.min(1.0).powi(2));
        }
        if !is_detailed {
            return;
        }

        pen.color = color;
        let outline_width = 0.05 + 0.01 * footprint.min_element();
        pen.slab([0.0; 2], box_size.into(), BOX_ROUNDING, outline_width, 1.2);

        // A quarter turn is 2^14.
        let front = direction(self.facing << 14).as_dvec2() / f64::from(ONE);
        let mark_middle = front * box_size / 2.0;
        let mark_size = 0.18 * front.abs() + 0.35 * front.perp().abs() * footprint;
        pen.slab(mark_middle.into(), mark_size.into(), 0.09, 0.0, 1.5);

        // Each bar is a dim track that fills from the bottom.
        let bar_space = 0.7 * box_size / DVec2::new(slots.len() as f64, 1.0);
        let width = 0.75 * bar_space.x;
        let height = bar_space.y;
        for (index, (slot, spec)) in slots.iter().zip(blueprint.slot_specs).enumerate() {
            let x = (index as f64 + 0.5 - slots.len() as f64 / 2.0) * bar_space.x;
            let share_full = f64::from(slot.count) / f64::from(spec.stack);
            pen.color = if self.is_blocked(index) { color } else { item_colors[spec.item as usize] };
            pen.slab([x, 0.0], [width, height], BAR_ROUNDING, 0.0, 0.07);
            pen.slab([x, (1.0 - share_full) * height / 2.0], [width, share_full * height], BAR_ROUNDING, 0.0, 0.9);
        }
    }
}
