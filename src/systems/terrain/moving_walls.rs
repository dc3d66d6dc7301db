//! Walls that follow moving masks.

use glam::UVec2;

use crate::error::Result;
use crate::land::{Stencil, WALL, material_of};
use crate::record::{Reader, Writer};
use crate::scene::{Fill, MaskState, Material, Resolved, ResolvedMask, Shape};

/// Returns the moving mask that `fill` makes a wall of, if it does.
pub(super) fn moving_wall<'a>(scene: &'a Resolved, fill: &Fill) -> Option<&'a ResolvedMask> {
    let Shape::Mask(name) = &fill.shape else { return None };
    scene.mask(name).filter(|mask| mask.is_moving() && fill.material.is_none_or(|material| material == Material::Wall))
}

/// The cells that have stopped being wall, and those that have become it.
pub(super) struct WallChange {
    pub freed: Stencil,
    pub walled: Stencil,
}

/// Which cells are walls because of moving masks.
#[derive(Clone)]
pub(super) struct MovingWalls {
    size: UVec2,
    /// Whether each cell was a wall at the start without them. Those are never cleared.
    is_fixed: Vec<bool>,
    /// Whether a mask holds each cell now.
    pub is_held: Vec<bool>,
    /// The masks as they were when `is_held` was found. It is empty after a restore.
    mask_states: Vec<MaskState>,
}

fn masks_of(scene: &Resolved) -> impl Iterator<Item = &ResolvedMask> {
    let fills = scene.terrain.iter().flat_map(|terrain| &terrain.settings.shapes);
    fills.filter_map(|fill| moving_wall(scene, fill))
}

impl MovingWalls {
    /// Returns the walls at the start, if the scene has any that move. `cells` hold the rest of the terrain.
    pub(super) fn new(scene: &Resolved, size: UVec2, cells: &[u8]) -> Option<Self> {
        masks_of(scene).next()?;
        let is_fixed = cells.iter().map(|&cell| material_of(cell) == WALL).collect();
        let mut walls = Self { size, is_fixed, is_held: vec![false; cells.len()], mask_states: Vec::new() };
        walls.follow(scene);
        Some(walls)
    }

    /// Brings the walls up to date with the masks. Returns what has changed, if anything has.
    pub(super) fn follow(&mut self, scene: &Resolved) -> Option<WallChange> {
        let mask_states: Vec<_> = masks_of(scene).map(ResolvedMask::state).collect();
        if mask_states == self.mask_states {
            return None;
        }
        self.mask_states = mask_states;
        let mut is_held = vec![false; self.is_held.len()];
        for mask in masks_of(scene) {
            for (index, is_covered) in mask.cover(scene.world.size.xy, self.size).into_iter().enumerate() {
                is_held[index] |= is_covered && !self.is_fixed[index];
            }
        }
        let was_held = std::mem::replace(&mut self.is_held, is_held);
        let only_in = |these: &[bool], others: &[bool]| {
            let cover: Vec<bool> = these.iter().zip(others).map(|(this, other)| this & !other).collect();
            Stencil::of_cover(&cover, self.size.x)
        };
        (was_held != self.is_held)
            .then(|| WallChange { freed: only_in(&was_held, &self.is_held), walled: only_in(&self.is_held, &was_held) })
    }

    pub(super) fn save(&self, to: &mut Writer) {
        to.list(&self.is_held.iter().map(|&is_held| u8::from(is_held)).collect::<Vec<_>>());
    }

    pub(super) fn restore(&mut self, from: &mut Reader) -> Result<()> {
        self.is_held = from.list_of::<u8>(self.is_held.len())?.into_iter().map(|flag| flag != 0).collect();
        self.mask_states.clear();
        Ok(())
    }
}
