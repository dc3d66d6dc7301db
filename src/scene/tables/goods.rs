//! `[goods]`: what all depots and carriers share, and the limits on their totals.

use super::colonies::{BRIGHTNESS, HORIZON, MAX_BODIES};
use super::depots::{ItemColors, MAX_ITEMS};
use super::kinds::Kind;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits, check_total};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::schema::color::Color;
use crate::scene::schema::parameter::Fallback::Is;
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::ANY;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;

/// The most depots of all kinds together.
const MAX_DEPOTS: u64 = 4_000_000;
/// The most stops of all carriers together. Each stop has a route field.
const MAX_STOPS: u64 = 4096;

table! {
    /// What all of a scene's depots and carriers share.
    #[doc(alias = "items", alias = "logistics")]
    Goods
}

impl Goods {
    /// Creates the default settings for depots and carriers.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Scene {
    /// Replaces what depots and carriers share.
    #[must_use]
    pub fn goods(self, goods: Goods) -> Self {
        self.with_table(Kind::Goods.table(), goods.values)
    }
}

parameters! {
    GoodsSettings for Goods, |goods| &mut goods.values => {
        /// The colours of items. Those that it leaves out get one each from the palette "aurora".
        live colors(Value): ItemColors = Is("{}"), "", ANY;
        /// The colour of an empty carrier.
        live empty_color(impl Into<String>): Color = Is("\"#27395c\""), "", ANY;
        /// A carrier's length in the picture.
        live size(f64): f64 = Is("0.8"), "cells", 0.0..=16.0;
        /// How far from the middle of its cell a carrier may be drawn, so that a stream has a width.
        live lanes(f64): f64 = Is("0.5"), "cells", 0.0..=16.0;
        /// How brightly carriers are drawn.
        live brightness(f64): f64 = Is("1"), "", BRIGHTNESS;
        /// The longest way to a stop that a field holds; 0 is no bound.
        fixed horizon(u32): u32 = Is("0"), "cells", HORIZON;
    }
}

impl Limits for GoodsSettings {
    /// Checks the totals over all depots and carriers.
    fn check_fixed(&self, scene: &Resolved, _: &Table) -> Checked {
        let mut depots = 0;
        let mut movers = 0;
        let mut stops = 0;
        for Named { settings, .. } in &scene.colonies.depots {
            depots += u64::from(settings.capacity);
            movers += u64::from(settings.capacity) * settings.snatchers().len() as u64;
        }
        for Named { settings, .. } in &scene.colonies.carriers {
            movers += u64::from(settings.count);
            stops += settings.stops.len() as u64;
        }
        check_total("kinds of item", scene.colonies.items().len() as u64, MAX_ITEMS as u64)?;
        check_total("stops", stops, MAX_STOPS)?;
        check_total("depots' worth of capacity", depots, MAX_DEPOTS)?;
        check_total("snatchers and carriers", movers, MAX_BODIES.into())
    }

    fn check_live(&self, scene: &Resolved, table: &Table) -> Checked {
        for item in self.colors.keys() {
            scene.colonies.check_item(table, "colors", item)?;
        }
        Ok(())
    }
}
