//! From a route's settings to what a step costs on each cell.

use std::sync::Arc;

use glam::UVec2;

use crate::land::STEP;
use crate::routing::Weighting;
use crate::scene::{Resolved, RouteSettings};

/// Returns how the steps of `route` are weighed on a `grid` of cells, with its `cost_mask` where that is now. Returns
/// `None` if they are not.
pub(super) fn weighting_of(scene: &Resolved, route: &RouteSettings, grid: UVec2) -> Option<Arc<Weighting>> {
    if !route.is_weighted() {
        return None;
    }
    let cell_size = scene.world.size.xy / grid.as_dvec2();
    let mut ground = Vec::new();
    if let Some(mask) = scene.mask(&route.cost_mask) {
        // The cheapest ground costs a plain step, so no way reaches further than the horizon allows for.
        let plain = f64::from(STEP) / route.cost.min(1.0);
        let to_image = mask.pose().unwrap_or_default().inverse();
        for index in 0..grid.element_product() {
            let middle = (UVec2::new(index % grid.x, index / grid.x).as_dvec2() + 0.5) * cell_size;
            let strength = mask.image.strength_at(to_image.transform_point2(middle));
            ground.push(((plain * (1.0 + (route.cost - 1.0) * strength)).round() as u32).max(STEP));
        }
    }
    let clearance = route.clearance_in_cells(cell_size);
    Some(Arc::new(Weighting { straight: route.straight, clearance, ground }))
}
