//! `[scent.NAME]`: grids that agents lay scent on and steer by.

use glam::UVec2;

use super::kinds::Kind;
use super::terrain::MAX_SIDE;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::{Colors, Palette};
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::ANY;
use crate::scene::schema::table::Table;

table! {
    /// A grid over the world that agents lay scent on and steer by.
    #[doc(alias = "pheromone", alias = "physarum")]
    Scent
}

impl Scent {
    /// Creates a layer of scent with the default grid, of about a cell to a point.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Scene {
    /// Adds a layer of scent, or replaces the one of that name.
    #[must_use]
    pub fn scent(self, name: &str, scent: Scent) -> Self {
        self.with_table(Kind::Scent.named(name), scent.values)
    }
}

parameters! {
    ScentSettings for Scent, |scent| &mut scent.values => {
        /// Columns and rows; 33 million cells at most.
        fixed cells([u32; 2]): UVec2 = Derived("one to a point, from 256 to 2048 along the longer side"), "", 1.0..=MAX_SIDE as f64;
        /// How fast each cell takes on the mean of those round it, up to once a tick.
        live diffusion(f64): f64 = Is("10"), "1/s", 0.0..=1e4;
        /// How fast scent is lost: in a second it falls to e to the minus this.
        live evaporation(f64): f64 = Is("2"), "1/s", 0.0..=1e4;
        /// How brightly the layer is drawn; 0 hides it.
        live brightness(f64): f64 = Is("0"), "", 0.0..=16.0;
        /// The colours of more and more scent.
        live palette(impl Into<Palette>): Colors = Is("\"ember\""), "", ANY;
        /// The amount in a cell that shows the middle of the palette.
        live level(f64): f64 = Is("1"), "", 1e-3..=2000.0;
    }
}

/// Reads every layer of scent, and fills in its defaults.
pub(crate) fn resolve(resolver: &mut Resolver, world: &WorldSettings) -> Result<Vec<Named<ScentSettings>>, Diagnostic> {
    resolver.named(Kind::Scent, |scent: &mut ScentSettings, _, given| {
        default!(scent.cells, given, world.grid(world.size.xy.max_element().clamp(256.0, 2048.0)));
        Ok(())
    })
}

impl Limits for ScentSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_grid(table, self.cells)
    }
}
