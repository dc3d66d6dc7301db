//! The figures of depots and their snatchers. `shaders/depots/figures.wgsl` is the twin of the pieces that follow the
//! simulation: a forge's glow, the levels of the slots, and the snatchers.

use glam::{DVec2, UVec4};

use super::depot::{DepotRecord, FORGE, Snatcher};
use super::params::Blueprint;
use super::system::{DepotSystem, MAX_DEPOT_SIDE};
use crate::colony::{DeviceFigures, Figures, NOWHERE, pack, unpack};
use crate::gpu::uniform;
use crate::math::{ONE, angle_of, direction, unit};
use crate::raster::linear;
use crate::scene::Resolved;

/// Where a cell is fewer pixels across than this, a depot is a plain box with no bars and no snatchers.
const MIN_DETAIL_PIXELS: f64 = 3.0;
/// How much smaller than its footprint a depot is drawn, in cells, so that neighbours do not touch.
const BOX_GAP: f64 = 0.2;
/// The radius of the corners of a depot's box, in cells.
pub(super) const BOX_ROUNDING: f64 = 0.25;
/// The radius of the corners of a slot's bar, in cells.
pub(super) const BAR_ROUNDING: f64 = 0.06;
/// How far a snatcher's arm starts from the middle of the cell that it is mounted on, in cells.
pub(super) const ARM_START: f64 = 0.45;

uniform! {
    /// How one depot looks in a frame. Lengths are in cells.
    struct DepotFigure {
        /// The colour of the depot's kind, in linear light.
        color: UVec4,
        middle: DVec2,
        box_size: DVec2,
        /// The size of a slot's bar.
        bar_size: DVec2,
        /// The distance between the middles of two bars.
        bar_spacing: f64,
        /// The depot's index in the pool.
        depot: u32,
        /// How many bars show: one for each slot, or none from afar.
        bars: u32,
        /// The index of the depot's first snatcher in the pool. Its others follow.
        first_snatcher: u32,
        /// How many snatchers show: all of the depot's, or none from afar.
        snatchers: u32,
        ..pad 2
    }
}

impl DepotFigure {
    /// Returns how far the middle of the bar of slot number `index` is to the right of the depot's.
    fn bar_x(&self, index: usize) -> f64 {
        (index as f64 + 0.5 - f64::from(self.bars) / 2.0) * self.bar_spacing
    }
}

/// Shapes one depot into a frame's [`Figures`].
struct DepotShaper<'a, 'b> {
    figures: &'a mut Figures<'b>,
    figure: &'a DepotFigure,
    system: &'a DepotSystem,
    depot: &'a DepotRecord,
    blueprint: &'a Blueprint,
    /// Each item's colour, in linear light.
    item_colors: &'a [UVec4],
}

impl DepotSystem {
    /// Adds the depots in view. On a GPU it returns the pieces that follow the simulation, for the device to shape.
    pub(super) fn add_depots(
        &self,
        scene: &Resolved,
        figures: &mut Figures,
        item_colors: &[UVec4],
    ) -> Option<DeviceFigures> {
        let mut left_to_device = Vec::new();
        for figure in self.figures_in_view(scene, figures) {
            let depot = &self.host_depots[figure.depot as usize];
            let blueprint = &self.host_blueprints[depot.blueprint as usize];
            let mut shaper = DepotShaper { figures, figure: &figure, system: self, depot, blueprint, item_colors };
            shaper.add_box();
            if !self.slots.is_on_gpu() {
                shaper.add_moving_pieces();
            } else if figure.bars > 0 || blueprint.role == FORGE {
                left_to_device.push(figure);
            }
        }
        // A glow, a level for each bar, and an arm and a hand for each snatcher.
        let pieces = left_to_device.iter().map(|figure| 1 + figure.bars + 2 * figure.snatchers).max()?;
        Some(DeviceFigures::new(&left_to_device, pieces, MAX_DEPOT_SIDE.into()))
    }

    /// Returns how each depot looks, of those that may show in the frame of `figures`.
    fn figures_in_view(&self, scene: &Resolved, figures: &Figures) -> Vec<DepotFigure> {
        let is_detailed = figures.cell_pixels() >= MIN_DETAIL_PIXELS;
        let kinds = &scene.colonies.depots;
        let colors: Vec<_> = kinds.iter().map(|kind| linear(kind.settings.color)).collect();
        let snatcher_counts: Vec<_> = kinds.iter().map(|kind| kind.settings.snatchers().len() as u32).collect();
        let mut in_view = Vec::new();
        let mut snatchers_so_far = 0;
        for (depot, index) in self.host_depots.iter().zip(0..) {
            let kind = depot.blueprint as usize;
            let Blueprint { slot_count, reach, .. } = self.host_blueprints[kind];
            let first_snatcher = snatchers_so_far;
            snatchers_so_far += snatcher_counts[kind];
            let footprint = unpack(depot.size).as_dvec2();
            let furthest_piece = footprint.max_element() + f64::from(2 * reach);
            if !depot.is_placed() || !figures.may_show(depot.middle(), furthest_piece) {
                continue;
            }
            let box_size = footprint - BOX_GAP;
            let bar_space = 0.7 * box_size / DVec2::new(slot_count.into(), 1.0);
            in_view.push(DepotFigure {
                color: colors[kind],
                middle: depot.middle(),
                box_size,
                bar_size: DVec2::new(0.75 * bar_space.x, bar_space.y),
                bar_spacing: bar_space.x,
                depot: index,
                bars: if is_detailed { slot_count } else { 0 },
                first_snatcher,
                snatchers: if is_detailed { snatcher_counts[kind] } else { 0 },
                ..DepotFigure::default()
            });
        }
        in_view
    }
}

impl DepotShaper<'_, '_> {
    /// Returns the colour of the item in the depot's slot number `index`.
    fn item_color(&self, index: usize) -> UVec4 {
        self.item_colors[self.blueprint.slot_specs[index].item as usize]
    }

    /// Returns the colour of the bar of the depot's slot number `index`.
    fn bar_color(&self, index: usize) -> UVec4 {
        if self.depot.is_blocked(index) { self.figure.color } else { self.item_color(index) }
    }

    /// Adds the depot's box. From close by it has an outline, a mark on the side that it faces, and a dim bar for each
    /// slot.
    fn add_box(&mut self) {
        let DepotFigure { color, middle, box_size, bar_size, bars, .. } = *self.figure;
        let is_detailed = bars > 0;
        let mut pen = self.figures.pen(middle, 0, 1.0, color);
        let fill_gain = if is_detailed { 0.05 } else { 0.4 };
        pen.slab([0.0; 2], box_size.into(), BOX_ROUNDING, 0.0, fill_gain);
        if !is_detailed {
            return;
        }

        let footprint = unpack(self.depot.size).as_dvec2();
        let outline_width = 0.05 + 0.01 * footprint.min_element();
        pen.slab([0.0; 2], box_size.into(), BOX_ROUNDING, outline_width, 1.2);

        // A quarter turn is 2^14.
        let front = direction(self.depot.facing << 14).as_dvec2() / f64::from(ONE);
        let mark_middle = front * box_size / 2.0;
        let mark_size = 0.18 * front.abs() + 0.35 * front.perp().abs() * footprint;
        pen.slab(mark_middle.into(), mark_size.into(), 0.09, 0.0, 1.5);

        for index in 0..bars as usize {
            let bar_color = self.bar_color(index);
            let mut pen = self.figures.pen(middle, 0, 1.0, bar_color);
            pen.slab([self.figure.bar_x(index), 0.0], bar_size.into(), BAR_ROUNDING, 0.0, 0.07);
        }
    }

    /// Adds the pieces that follow the simulation. Only the CPU device calls this.
    fn add_moving_pieces(&mut self) {
        if self.blueprint.role == FORGE {
            self.add_glow();
        }
        for index in 0..self.figure.bars as usize {
            self.add_level(index);
        }
        let snatchers = &self.system.snatchers[self.figure.first_snatcher as usize..][..self.figure.snatchers as usize];
        for snatcher in snatchers.iter().filter(|snatcher| snatcher.reached_cell != NOWHERE) {
            self.add_snatcher(snatcher);
        }
    }

    /// Adds a forge's glow, which is in the colour of its last slot's item, and brighter as its batch goes on.
    fn add_glow(&mut self) {
        let progress = self.system.slots[self.depot.first_slot as usize].progress;
        let share_done = (f64::from(progress) / f64::from(self.blueprint.batch_ticks.max(1))).min(1.0);
        let color = self.item_color(self.blueprint.slot_count as usize - 1);
        let mut pen = self.figures.pen(self.figure.middle, 0, 1.0, color);
        pen.slab([0.0; 2], self.figure.box_size.into(), BOX_ROUNDING, 0.0, 0.5 * (share_done * share_done));
    }

    /// Adds the full part of the bar of the depot's slot number `index`. It fills from the bottom.
    fn add_level(&mut self, index: usize) {
        let count = self.system.slots[self.depot.first_slot as usize + index].count;
        let share_full = f64::from(count) / f64::from(self.blueprint.slot_specs[index].stack);
        let DVec2 { x: width, y: height } = self.figure.bar_size;
        let centre = [self.figure.bar_x(index), (1.0 - share_full) * height / 2.0];
        let color = self.bar_color(index);
        let mut pen = self.figures.pen(self.figure.middle, 0, 1.0, color);
        pen.slab(centre, [width, share_full * height], BAR_ROUNDING, 0.0, 0.9);
    }

    /// Adds a snatcher as an arm from its depot's edge toward the cell that it last reached for.
    fn add_snatcher(&mut self, snatcher: &Snatcher) {
        let board = &self.system.layout.board;
        let corner = unpack(self.depot.corner);
        // The arm is mounted on the depot's nearest cell. On a torus, `reached` may be off the grid.
        let reached = corner + board.offset_to(self.depot.corner, snatcher.reached_cell);
        let mount = reached.clamp(corner, corner + unpack(self.depot.size) - 1);
        let span = board.offset_to(pack(mount), snatcher.reached_cell);

        let whole_swing = f64::from(self.blueprint.swing_ticks + 1);
        let share_left = if snatcher.swing_left == 0 {
            0.0
        } else {
            ((f64::from(snatcher.swing_left) + self.figures.lag) / whole_swing).min(1.0)
        };
        let is_full = snatcher.held > 0;
        let swings_outward = is_full == (snatcher.gives != 0);
        let extension = if swings_outward { 1.0 - share_left } else { share_left };
        // The hand stops short of the middle of the other cell, and eases there by smoothstep.
        let travel = (span.as_dvec2().length() - 0.8).max(0.0);
        let hand = ARM_START + travel * extension * extension * (3.0 - 2.0 * extension);

        let hand_color = if is_full { self.item_color(snatcher.slot as usize) } else { self.figure.color };
        let hand_radius = if is_full { 0.28 } else { 0.13 };
        let mut pen = self.figures.pen(mount.as_dvec2() + 0.5, angle_of(unit(span)), 1.0, self.figure.color);
        pen.ray(ARM_START, hand, 0.1, 0.9);
        pen.color = hand_color;
        pen.ring([hand, 0.0], hand_radius, 0.0, 2.5);
    }
}
