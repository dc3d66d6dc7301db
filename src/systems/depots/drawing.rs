//! What depots and carriers look like. `pose` is the twin of `shaders/depots/drawing.wgsl`.

use async_trait::async_trait;
use glam::{DVec2, UVec4};

use super::depot::{Building, FORGE, Slot};
use super::gpu::DRAWING;
use super::plan::Blueprint;
use super::snatcher::Snatcher;
use super::system::DepotSystem;
use crate::colony::{Crowd, DrawList, DrawParams, Drawable, Figures, Limb, NOWHERE, Pose, pack, unpack};
use crate::error::Result;
use crate::gpu::Backend;
use crate::gpu::Shader;
use crate::math::{Key, angle_of, direction, random, scaled, unit};
use crate::raster::{gradient, linear};
use crate::scene::{MAX_ITEMS, Resolved, aurora};

/// Where a cell is fewer pixels than this, a depot is a plain box.
const DETAILED: f64 = 3.0;

/// Each item's colour, and last an empty carrier's.
pub(crate) fn cargo_colors(scene: &Resolved) -> [UVec4; MAX_ITEMS + 1] {
    let (goods, items, hues): (_, _, [UVec4; MAX_ITEMS]) =
        (&scene.colonies.goods, scene.colonies.items(), gradient(&aurora(), true));
    let of_item = |index: usize| {
        Some(goods.colors.get(*items.get(index)?).map_or(hues[index * MAX_ITEMS / items.len()], |&color| linear(color)))
    };
    std::array::from_fn(|index| of_item(index).unwrap_or(linear(goods.empty_color)))
}

#[async_trait]
impl Drawable for DepotSystem {
    fn drawing(&self) -> [&'static Shader; 3] {
        DRAWING
    }

    fn draw_list(&self, scene: &Resolved) -> DrawList {
        let goods = &scene.colonies.goods;
        let crowd = Crowd {
            count: self.layout.carriers,
            slots_per_cell: 0,
            size: goods.size,
            speed: 2.0,
            brightness: goods.brightness,
            palette: cargo_colors(scene),
            knobs: UVec4::X * (256.0 * goods.lanes) as u32,
            limbs: Limb::CART,
        };
        DrawList { crowd, layers: Vec::new() }
    }

    /// Each carrier keeps a place of its own beside the way, most of them near it.
    #[inline(always)]
    fn pose_of(&self, params: &DrawParams, id: u32) -> Option<Pose> {
        let (carrier, own) = (&self.carriers[id as usize], random(Key::default(), id));
        let lane = scaled(direction(own), (((own >> 16) * params.knobs.x) >> 16) as i32);
        Some(Pose {
            at: unpack(carrier.cell) * 256 + 128 + carrier.within() + lane,
            stride: carrier.stride,
            heading: (carrier.bearing & 7) << 13,
            shade: if carrier.held == 0 { MAX_ITEMS as u32 } else { carrier.item },
            gait: 0,
        })
    }

    async fn figures(&self, backend: &mut Backend, scene: &Resolved, figures: &mut Figures) -> Result<()> {
        let (slots, items) = (self.slots.read(backend).await?, cargo_colors(scene));
        let colors: Vec<_> = scene.colonies.depots.iter().map(|kind| linear(kind.settings.color)).collect();
        let color = |depot: &Building| colors[depot.blueprint as usize];
        for depot in self.buildings.iter().filter(|depot| depot.corner != NOWHERE) {
            let blueprint = &self.plans[depot.blueprint as usize];
            depot.shape(
                figures,
                blueprint,
                &slots[depot.first_slot as usize..][..blueprint.slots as usize],
                (color(depot), &items),
            );
        }
        if figures.cell_pixels() >= DETAILED {
            let snatchers = self.snatchers.read(backend).await?;
            for snatcher in snatchers.iter().filter(|snatcher| snatcher.aim != NOWHERE) {
                let depot = &self.buildings[snatcher.depot as usize];
                let item = items[self.plans[depot.blueprint as usize].bins[snatcher.slot as usize].x as usize];
                self.shape_arm(figures, depot, snatcher, [color(depot), item]);
            }
        }
        Ok(())
    }
}

impl DepotSystem {
    /// From the depot's edge toward the cell that it last reached for.
    fn shape_arm(&self, figures: &mut Figures, depot: &Building, snatcher: &Snatcher, [color, item]: [UVec4; 2]) {
        let (corner, swing) = (unpack(depot.corner), f64::from(self.plans[depot.blueprint as usize].swing + 1));
        let aim = corner + self.layout.board.offset_to(depot.corner, snatcher.aim);
        let base = aim.clamp(corner, corner + unpack(depot.size) - 1);
        let left =
            if snatcher.swinging == 0 { 0.0 } else { ((f64::from(snatcher.swinging) + figures.lag) / swing).min(1.0) };
        let outward = (snatcher.held > 0) == (snatcher.gives != 0);
        let (span, out) =
            (self.layout.board.offset_to(pack(base), snatcher.aim), if outward { 1.0 - left } else { left });
        let hand = 0.45 + (span.as_dvec2().length() - 0.8).max(0.0) * out * out * (3.0 - 2.0 * out);
        let mut pen = figures.pen(base.as_dvec2() + 0.5, angle_of(unit(span)), 1.0, color);
        pen.ray(0.45, hand, 0.1, 0.9);
        pen.color = if snatcher.held > 0 { item } else { color };
        pen.ring([hand, 0.0], if snatcher.held > 0 { 0.28 } else { 0.13 }, 0.0, 2.5);
    }
}

impl Building {
    /// An outline with a mark on the side that it faces, a bar for each slot, and the glow of a forge at work.
    fn shape(&self, figures: &mut Figures, blueprint: &Blueprint, slots: &[Slot], (color, items): (UVec4, &[UVec4])) {
        let (size, detailed) = (unpack(self.size).as_dvec2(), figures.cell_pixels() >= DETAILED);
        let (inside, done) = (size - 0.2, f64::from(slots[0].progress) / f64::from(blueprint.period.max(1)));
        let mut pen = figures.pen(self.middle(), 0, 1.0, color);
        pen.slab([0.0; 2], inside.into(), 0.25, 0.0, if detailed { 0.05 } else { 0.4 });
        if blueprint.role == FORGE {
            pen.color = items[blueprint.bins[slots.len() - 1].x as usize];
            pen.slab([0.0; 2], inside.into(), 0.25, 0.0, 0.5 * done.min(1.0).powi(2));
        }
        if !detailed {
            return;
        }
        pen.color = color;
        pen.slab([0.0; 2], inside.into(), 0.25, 0.05 + 0.01 * size.min_element(), 1.2);
        let front = direction(self.facing << 14).as_dvec2() / 32768.0;
        pen.slab(
            (front * inside / 2.0).into(),
            (0.18 * front.abs() + 0.35 * front.perp().abs() * size).into(),
            0.09,
            0.0,
            1.5,
        );
        let bar = 0.7 * inside / DVec2::new(slots.len() as f64, 1.0);
        for (index, (slot, bin)) in slots.iter().zip(blueprint.bins).enumerate() {
            let (x, full) =
                ((index as f64 + 0.5 - slots.len() as f64 / 2.0) * bar.x, f64::from(slot.count) / f64::from(bin.y));
            pen.color = if self.blocked >> index & 1 == 0 { items[bin.x as usize] } else { color };
            pen.slab([x, 0.0], [0.75 * bar.x, bar.y], 0.06, 0.0, 0.07);
            pen.slab([x, (1.0 - full) * bar.y / 2.0], [0.75 * bar.x, full * bar.y], 0.06, 0.0, 0.9);
        }
    }
}
