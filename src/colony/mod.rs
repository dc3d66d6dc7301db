//! What mites, ants and depots share: arrays on either device, the grid, route fields, claims and drawing.

mod array;
mod claims;
mod compass;
mod destinations;
mod draw_params;
mod figure_passes;
mod figures;
mod ground;
mod kind;
mod painter;
mod route_cache;
mod sites;
#[cfg(test)]
mod soft_float_tests;

pub(crate) use array::Array;
pub(crate) use claims::{Bid, Claims, Sharing, resolve_claims};
pub(crate) use compass::{BEARINGS, STAY};
pub(crate) use draw_params::{Crowd, DrawList, DrawParams, Layer, Limb, Pose};
pub(crate) use figures::{DeviceFigures, FigureParams, Figures, Pen};
pub(crate) use ground::{Board, Entry, Ground, GroundBindings, NOWHERE, pack, unpack};
pub(crate) use kind::{Colony, ColonyPlan, ColonyStart, ColonyTick, Drawable, Part};
pub(crate) use painter::{DrawContext, HostCanvas, Painter};
pub(crate) use route_cache::{RouteCache, SavedRouteCache};
pub(crate) use sites::{Flood, cell_under, cells_of};

use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Shader};

/// What the files of `shaders/colony` take from Rust.
pub(crate) const SHARED: crate::gpu::Shared = crate::gpu::shared! {
    uses: [crate::land::SHARED, crate::raster::SHARED],
    constants: [
        NOWHERE, STAY, crate::math::GOLDEN, ground::MAX_CELLS_OFF_GRID,
        draw_params::TEXEL_SAMPLES, draw_params::LIMB_LENGTH_BITS, draw_params::MIN_LIMB_RADIUS,
        figures::MAX_SLAB_LENGTH, figures::SUBPIXEL_BITS,
    ],
    structs: [Entry, Pose, Limb, crate::raster::Slab, claims::Claim],
};

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 4] = [&claims::INSERT, &claims::AWARD, &claims::NARROW, &figure_passes::SLABS];

/// Returns one of a colony's passes, bound to its buffers, its ground and any `others`.
pub(crate) fn bind(
    gpu: &Gpu,
    shader: &Shader,
    flags: &[Flag],
    colony: &dyn Colony,
    ground: &GroundBindings,
    others: &[(&str, &wgpu::Buffer)],
) -> Result<Bound> {
    let routes = [("route_fields", &ground.fields), ("directory", &ground.directory)];
    let kernel = gpu.kernel(shader, flags)?;
    let buffers = [&colony.bindings(), &routes[..], others].concat();
    Ok(kernel.bind_with(&buffers, &[("cells", &ground.cells)]))
}

/// Makes the shaders that [`Drawable::drawing`] returns. `$file` is the WGSL file that defines the colony's `pose_of`
/// and `amount_in`, and `$shared` is what that file takes from Rust.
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
