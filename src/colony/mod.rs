//! What the systems that walk the terrain's cells share: their arrays, the ground, claims, and being drawn.

mod array;
mod claims;
mod compass;
mod draw_params;
mod figures;
mod ground;
mod painter;
mod sites;

use bytemuck::Pod;
use glam::IVec2;

pub(crate) use array::{Array, Link};
pub(crate) use claims::{Bid, Claims, Sharing, resolve_claims};
pub(crate) use compass::{BEARINGS, STAY};
pub(crate) use draw_params::{Crowd, DrawList, DrawParams, Layer, Limb, Pose};
pub(crate) use figures::Figures;
pub(crate) use ground::{Board, Entry, Ground, GroundBindings, NOWHERE, pack, unpack};
pub(crate) use painter::{DrawContext, Painter};
pub(crate) use sites::{Flood, cell_under, cells_of};

use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Shader};
use crate::scene::Resolved;

/// What the files of `shaders/colony` take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::land::SHARED, crate::raster::SHARED],
    constants: [NOWHERE, STAY, crate::math::GOLDEN, ground::FURTHEST, draw_params::SAMPLES],
    structs: [Entry, Pose, Limb, crate::raster::Slab, claims::Claim],
};

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 4] = [&claims::INSERT, &claims::AWARD, &claims::NARROW, &painter::FIGURES];

/// One list of a colony's state, in an order that no device has a say in.
pub(crate) struct Part {
    /// What one item is called.
    pub noun: &'static str,
    /// Words in an item.
    pub width: usize,
    pub words: Vec<u32>,
}

impl Part {
    pub(crate) fn new<T: Pod>(noun: &'static str, items: &[T]) -> Self {
        Self { noun, width: size_of::<T>() / 4, words: bytemuck::cast_slice(items).into() }
    }
}

/// What a world needs of any colony.
pub(crate) trait Colony: Drawable {
    /// All of its state, which its own `decode` reads back.
    fn save(&self, link: &mut Link) -> Result<Vec<Part>>;
    /// Its buffers, by their names in WGSL.
    fn bindings(&self) -> Vec<(&'static str, &wgpu::Buffer)>;
}

/// What a view needs of it.
pub(crate) trait Drawable: Sync {
    /// The passes that draw its crowd as marks and as limbs, and that sample its layers.
    fn drawing(&self) -> [&'static Shader; 3];
    /// What it shows now.
    fn draw_list(&self, scene: &Resolved) -> DrawList;
    /// Adds what there are few enough of to be shaped on the host.
    fn figures(&self, link: &mut Link, scene: &Resolved, figures: &mut Figures) -> Result<()>;
    /// One of the crowd, if it shows.
    fn pose_of(&self, params: &DrawParams, item: u32) -> Option<Pose>;
    /// A cell of the draw parameters's layer, where 65,536 is 1. It is under 2^24.
    fn amount_in(&self, _params: &DrawParams, _ground: &Ground, _at: IVec2) -> u32 {
        0
    }
}

/// One of a colony's passes, bound to its buffers, its ground and any `others`.
pub(crate) fn bind(
    gpu: &Gpu,
    (shader, flags): (&Shader, &[Flag]),
    colony: &dyn Colony,
    ground: &GroundBindings,
    others: &[(&str, &wgpu::Buffer)],
) -> Result<Bound> {
    let ways = [("route_fields", &ground.fields), ("directory", &ground.directory)];
    Ok(gpu
        .kernel(shader, flags)?
        .bind_with(&[&colony.bindings(), &ways[..], others].concat(), &[("cells", &ground.cells)]))
}

/// Makes a colony's [`Drawable::drawing`] from the file that gives `pose_of` and `amount_in`, and what that takes from Rust.
macro_rules! drawing_passes {
    ($file:literal, $shared:path) => {[
        &drawing_passes!(pass "colony/marks", $file, $shared),
        &drawing_passes!(pass "colony/limbs", $file, $shared),
        &drawing_passes!(pass "colony/layer", $file, $shared),
    ]};
    (pass $main:literal, $file:literal, $shared:path) => {
        $crate::gpu::shader!("draw", $crate::colony::DrawParams, [$main, $file, "raster/unmerged"],
            flags: [$crate::raster::BROAD, $crate::raster::INK], uses: [$shared])
    };
}
pub(crate) use drawing_passes;
